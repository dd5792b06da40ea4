//! Why the timetable cannot place a leg. What to do about it depends on where the leg was written.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct LegProblem {
    pub cause: String,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// A name stands for several places. A stop's id or a route would tell which.
    TellStopsApart,
    /// No one trip makes the ride, which may need a change.
    SplitRide,
}

impl LegProblem {
    /// The cause, and then the caller's advice if there is a remedy.
    pub fn with_advice(&self, advice: fn(Remedy) -> &'static str) -> String {
        match self.remedy {
            Some(remedy) => format!("{}; {}", self.cause, advice(remedy)),
            None => self.cause.clone(),
        }
    }
}

impl From<String> for LegProblem {
    fn from(cause: String) -> Self {
        Self {
            cause,
            remedy: None,
        }
    }
}

/// With the advice for a subscription in the file or the API.
impl fmt::Display for LegProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.with_advice(|remedy| match remedy {
            Remedy::TellStopsApart => "give its id, or `routes`",
            Remedy::SplitRide => "for a ride with a change, give each part in `legs`",
        }))
    }
}

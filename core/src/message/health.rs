//! A feed's health in words.

use jiff::Timestamp;

use crate::polling::{Condition, Health};
use crate::transit::text;

impl Health {
    /// The condition in words that follow "The feed".
    pub fn describe(&self, now: Timestamp) -> String {
        let condition = self.describe_condition(now);
        if self.unreadable_entries == 0 || self.failing_since.is_some() {
            return condition;
        }
        let alerts = text::count(self.unreadable_entries, "unreadable alert");
        format!("{condition}; it has {alerts}")
    }

    fn describe_condition(&self, now: Timestamp) -> String {
        let since = |at: Option<Timestamp>| text::rough(now.duration_since(at.unwrap_or(now)));
        match self.condition(now) {
            Condition::Healthy => format!("was read {} ago", since(self.last_good_poll)),
            Condition::Waiting => "has not been read yet".to_owned(),
            Condition::Failing => format!("has been failing for {}", since(self.failing_since)),
            Condition::Frozen => format!(
                "has not changed its timestamp for {}, and may be frozen",
                since(self.seems_frozen_since())
            ),
            Condition::Stale => format!("has not been polled for {}", since(self.last_good_poll)),
            Condition::NoTimetable if self.timetable_error.is_some() => format!(
                "was read {} ago, but its timetable cannot be loaded",
                since(self.last_good_poll)
            ),
            Condition::NoTimetable => format!(
                "was read {} ago, but its timetable has not loaded yet",
                since(self.last_good_poll)
            ),
            Condition::Unwatched => {
                "is no longer watched, since its operator has left the configuration".to_owned()
            }
        }
    }
}

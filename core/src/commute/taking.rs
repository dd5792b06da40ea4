//! Another train than the usual one, for one way on one day.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use super::routine::{Occurrence, Way};
use super::subscription::Spec;
use super::window::{Days, Times, Window};
use crate::transit::Zone;

/// Written as "2027-01-04 07:57", or "back 2027-01-04 18:10".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Taking {
    /// The day of the way out.
    pub day: Date,
    pub way: Way,
    pub time: Time,
}

impl Taking {
    /// What takes the place of `usual`. A train just after midnight may replace one just before.
    pub fn in_place_of(self, usual: Occurrence, zone: &Zone) -> Option<Occurrence> {
        if (usual.day, usual.way) != (self.day, self.way) {
            return None;
        }
        let date = zone.local(usual.start).date();
        let dates = [-1, 0, 1].map(|days: i32| date.saturating_add(days.days()));
        let instants = dates.map(|date| zone.first_instant(date.to_datetime(self.time)));
        let instants = instants.into_iter().flatten();
        let leaves = instants.min_by_key(|at| usual.distance_to(*at))?;
        Some(Occurrence {
            times: Times::At(self.time),
            start: leaves,
            end: leaves,
            ..usual
        })
    }

    /// Of one day's usual occurrences, the index of the nearest, and what takes its place.
    pub fn among(self, usual: &[Occurrence], zone: &Zone) -> Option<(usize, Occurrence)> {
        let replaced =
            |(index, it): (usize, &Occurrence)| Some((index, self.in_place_of(*it, zone)?));
        let all = usual.iter().enumerate().filter_map(replaced);
        all.min_by_key(|(index, taken)| usual[*index].distance_to(taken.start))
    }
}

impl TryFrom<String> for Taking {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let lower = typed.trim().to_lowercase();
        let (way, window) = match lower.strip_prefix("back ") {
            Some(rest) => (Way::Back, rest),
            None => (Way::Out, lower.as_str()),
        };
        match Window::try_from(window.to_owned()) {
            Ok(Window {
                days: Days::Dated(day),
                times: Times::At(time),
            }) => Ok(Self { day, way, time }),
            _ => Err(format!(
                "\"{typed}\" is not a date and one time; write \"2027-01-04 07:57\" or \
                 \"back 2027-01-04 18:10\""
            )),
        }
    }
}

impl fmt::Display for Taking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = if self.way == Way::Back { "back " } else { "" };
        write!(f, "{way}{} {}", self.day, Times::At(self.time))
    }
}

impl From<Taking> for String {
    fn from(taking: Taking) -> Self {
        taking.to_string()
    }
}

impl Spec {
    pub(super) fn lacks_usual_times(&self, train: &Taking) -> bool {
        !self.has_windows() || self.windows(train.way).is_empty()
    }

    pub fn drop_trains_with_no_usual_times(&mut self) {
        let mut taking = std::mem::take(&mut self.taking);
        taking.retain(|train| !self.lacks_usual_times(train));
        self.taking = taking;
    }

    /// Keeps a train that stands for a way whose times are as they were in `before`.
    pub fn drop_trains_of_changed_ways(&mut self, before: &Self) {
        let mut taking = std::mem::take(&mut self.taking);
        taking.retain(|train| self.windows(train.way) == before.windows(train.way));
        self.taking = taking;
    }
}

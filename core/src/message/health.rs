//! A feed's health in words.

use jiff::Timestamp;

use crate::polling::{Condition, Health};
use crate::transit::text;

const NO_ALERTS: &str = "has only live times and no alerts";

impl Health {
    /// How an operator's feeds are doing, in sentences with no last full stop. Of several, those
    /// that are unwell are named. `whose` follows the word "feed".
    pub fn summary(&self, whose: &str, now: Timestamp) -> String {
        let count = self.feeds.len();
        if count == 0 || self.is_unwatched {
            return format!("The feed{whose} {}", self.describe(now));
        }
        let is_unwell = |feed: &Self| !feed.is_well(now) || feed.unreadable_entries > 0;
        let unwell = (1..).zip(&self.feeds).filter(|(_, feed)| is_unwell(feed));
        let mut sentences = Vec::from_iter(unwell.map(|(number, feed)| {
            format!("Feed {number} of the {count}{whose} {}", feed.describe(now))
        }));
        if sentences.is_empty() {
            let age = text::rough(now.duration_since(self.last_good_poll.unwrap_or(now)));
            sentences.push(format!("All {count} feeds{whose} were read within {age}"));
        }
        if self.lacks_timetable {
            sentences.push(format!("Its timetable {}", self.timetable_trouble()));
        }
        sentences.join(". ")
    }

    fn timetable_trouble(&self) -> &'static str {
        match self.timetable_error {
            Some(_) => "cannot be loaded",
            None => "has not loaded yet",
        }
    }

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
            Condition::NoTimetable if self.has_no_alerts => {
                format!(
                    "{NO_ALERTS}, and its timetable {}",
                    self.timetable_trouble()
                )
            }
            Condition::NoTimetable => format!(
                "was read {} ago, but its timetable {}",
                since(self.last_good_poll),
                self.timetable_trouble()
            ),
            Condition::NoAlerts => NO_ALERTS.to_owned(),
            Condition::Unwatched => {
                "is no longer watched, since its operator has left the configuration".to_owned()
            }
        }
    }
}

//! How a trip feed is doing, in words.

use jiff::Timestamp;

use crate::live::{LastTripPoll, TripCondition};
use crate::polling::Health;
use crate::transit::text;

impl TripCondition {
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Live => "live",
            Self::Unmatched => "unmatched",
            Self::Stale => "stale",
            Self::Failing => "failing",
        }
    }
}

impl Health {
    /// For a rider: that there may be no live times, if a trip feed is at fault.
    pub fn trip_warning(&self, name: &str, now: Timestamp) -> Option<String> {
        let is_at_fault = self.trip_condition(now)?.is_a_fault();
        is_at_fault
            .then(|| format!("⚠️ The live times of {name} are missing or cannot be trusted."))
    }

    /// A sentence with no full stop on each trip feed: "The trip feed was polled 5 s ago, ...".
    pub fn describe_trip_feeds(&self, now: Timestamp) -> Vec<String> {
        let describe = |(index, poll): (usize, &Option<LastTripPoll>)| {
            let state = poll.as_ref().map(|poll| poll.describe(now));
            let state = state.unwrap_or("is not polled, since nobody wants it now".to_owned());
            match self.trip_polls.len() {
                1 => format!("The trip feed {state}"),
                _ => format!("Trip feed {} {state}", index + 1),
            }
        };
        self.trip_polls.iter().enumerate().map(describe).collect()
    }
}

impl LastTripPoll {
    /// It follows "the trip feed".
    pub fn describe(&self, now: Timestamp) -> String {
        let ago = text::rough(now.duration_since(self.at));
        let (as_of, tally) = match &self.outcome {
            Ok(outcome) => outcome,
            Err(cause) => return format!("failed {ago} ago, so there are no live times: {cause}"),
        };
        let matched = format!(
            "{} of {} matched",
            tally.matched(),
            text::count(tally.total(), "trip")
        );
        match self.condition(now) {
            TripCondition::Stale => {
                let age = text::rough(self.at.duration_since(*as_of));
                format!("was {age} old when polled {ago} ago, so there are no live times")
            }
            TripCondition::Unmatched => format!("does not fit the timetable: {matched}"),
            TripCondition::Idle => format!("is not wanted now, and was last polled {ago} ago"),
            _ => format!("was polled {ago} ago, with {matched}"),
        }
    }
}

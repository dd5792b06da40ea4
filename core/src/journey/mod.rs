//! Finds the one or two changes that a rider would make between two places. It goes by the stop
//! patterns, or by those stretches of them that are running, and knows no streets or fares. Pure.

mod graph;
mod search;
mod stretch;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use graph::Graph;
use search::{COST_OF_A_CHANGE, Search};
pub use stretch::{Stretch, Stretches};

use crate::transit::{Namesakes, Pattern};

const MOST_OFFERED: usize = 3;
/// A way that takes this much longer than the best, or a quarter longer, is not offered.
const SLACK_SECONDS: u32 = 300;

/// The stations of one operator that riders take for one stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub operator: String,
    pub stations: Namesakes,
}

/// One vehicle, from one station to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Ride {
    pub operator: String,
    pub route: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Journey {
    /// A walk between two rides is not listed.
    pub rides: Vec<Ride>,
    /// With the waits and walks, and something more for each change.
    pub seconds: u32,
}

impl Graph<'_> {
    /// The best few, the best first. With `step_free`, no change is at a station that the timetable
    /// says a wheelchair cannot use.
    pub fn journeys(&self, from: &Place, to: &Place, step_free: bool) -> Vec<Journey> {
        let search = Search::new(self, from, to, step_free);
        let Some(best) = search.best(&BTreeSet::new()) else {
            return Vec::new();
        };
        let longest = best.seconds + SLACK_SECONDS.max(best.seconds / 4);
        let mut found = vec![best.clone()];
        for ride in &best.rides {
            let avoided = self.routes_making(ride);
            let other = search
                .best(&avoided)
                .filter(|other| other.seconds <= longest && other.rides.len() <= best.rides.len());
            found.extend(other.filter(|other| !found.iter().any(|it| it.has_stops_of(other))));
        }
        found.sort_by_key(|journey| journey.seconds);
        found.truncate(MOST_OFFERED);
        found
    }

    /// What `stretches_of` gives for each pattern of each route.
    pub fn stretches(&self, stretches_of: impl Fn(&str, &Pattern) -> Vec<Stretch>) -> Stretches {
        let lines = self.lines.iter();
        Stretches(
            lines
                .map(|line| stretches_of(line.route.1, line.pattern))
                .collect(),
        )
    }

    /// The best that keeps to the stretches, which must be this graph's, and is under way for no
    /// more than `most_seconds`.
    pub fn quickest_along(
        &self,
        [from, to]: [&Place; 2],
        step_free: bool,
        stretches: &Stretches,
        most_seconds: u32,
    ) -> Option<Journey> {
        let search = Search::new(self, from, to, step_free).along(&stretches.0, most_seconds);
        let best = search.best(&BTreeSet::new());
        best.filter(|journey| journey.seconds_under_way() <= most_seconds)
    }
}

impl Journey {
    /// Without what is added for each change.
    pub fn seconds_under_way(&self) -> u32 {
        let changes = self.rides.len().saturating_sub(1) as u32;
        self.seconds.saturating_sub(changes * COST_OF_A_CHANGE)
    }

    fn has_stops_of(&self, other: &Self) -> bool {
        let stops = |journey: &Self| {
            let rides = journey.rides.iter().cloned();
            Vec::from_iter(rides.map(|ride| (ride.operator, ride.from, ride.to)))
        };
        stops(self) == stops(other)
    }
}

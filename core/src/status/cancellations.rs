//! How many of a line's trips are cancelled. Operators often publish that with no alert.
//!
//! One makes the line's verdict minor, and half its trips disrupted. They are known only while
//! somebody wants the trip feed.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use crate::commute::Verdict;
use crate::live::{Board, State};
use crate::transit::{Network, Ride, text};

/// Trips count if they set out no longer than this before or after now.
const AROUND_NOW: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cancellations {
    cancelled: usize,
    trips: usize,
}

impl Cancellations {
    /// Of all the routes together. `None` if nothing that is still to arrive is cancelled.
    pub(super) fn of(
        routes: BTreeSet<String>,
        board: &Board,
        network: &Network,
        now: Timestamp,
    ) -> Option<Self> {
        let known = routes.iter().filter_map(|id| network.routes.get(id));
        let patterns = Vec::from_iter(known.flat_map(|route| &route.patterns));
        let firsts = patterns.iter().filter_map(|it| it.stations.first());
        let lasts = patterns.iter().filter_map(|it| it.stations.last());
        let end_to_end = Ride {
            origins: firsts.cloned().collect(),
            destinations: lasts.cloned().collect(),
            routes,
        };
        let mut passages = board.passages(&end_to_end, now - AROUND_NOW..now + AROUND_NOW);
        passages.retain(|passage| passage.arrives > now);
        let departures = board.departures(&end_to_end, &passages);
        // A run that passes where others turn back has several passages.
        let runs = passages.iter().map(|passage| passage.run);
        let states = BTreeMap::from_iter(runs.zip(departures.iter().map(|it| it.state)));
        let cancelled = states
            .values()
            .filter(|it| **it == State::Cancelled)
            .count();
        (cancelled > 0).then_some(Self {
            cancelled,
            trips: states.len(),
        })
    }

    pub fn verdict(self) -> Verdict {
        if 2 * self.cancelled >= self.trips {
            Verdict::Disrupted
        } else {
            Verdict::Minor
        }
    }

    pub fn sentence(self) -> String {
        let trips = text::count(self.trips, "trip");
        format!(
            "Cancelled: {} of {trips} now or within the hour.",
            self.cancelled
        )
    }
}

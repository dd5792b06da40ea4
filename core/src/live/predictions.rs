//! What one poll of a trip feed says, in the terms of one schedule.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::delays::Delays;
use super::extra::ExtraTrip;
use super::matching::Method;
use crate::transit::{Run, Schedule};

/// An older feed is no live data.
pub const FRESH_FOR: SignedDuration = SignedDuration::from_mins(5);

/// It names trips by their place in the schedule, so it is of no use with another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// In order of run, with each run once.
    pub(super) runs: Vec<(Run, Prediction)>,
    pub(super) extras: Vec<ExtraTrip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Prediction {
    Runs(Delays),
    Cancelled,
    /// It does not run, and is not to be listed.
    Deleted,
    /// By the extra trip that names this run.
    Replaced,
}

impl Predictions {
    pub(super) fn of(&self, run: Run) -> Option<&Prediction> {
        // Comparing numbers alone is much quicker, and most trips have one run.
        let trip = run.trip_number();
        let first = self
            .runs
            .partition_point(|(own, _)| own.trip_number() < trip);
        let mut of_trip = self.runs[first..]
            .iter()
            .take_while(|(own, _)| own.trip_number() == trip);
        of_trip.find(|(own, _)| *own == run).map(|(_, it)| it)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every list in predictions has a known length")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        postcard::from_bytes(bytes).map_err(|error| error.to_string())
    }
}

/// How a feed's trips were found in the timetable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub by_id: usize,
    /// By an id that the timetable spells otherwise.
    pub by_similar_id: usize,
    /// By route, direction and start time.
    pub by_start: usize,
    /// The feed says that they are extra, so the timetable need not have them.
    pub added: usize,
    pub unmatched: usize,
}

impl Tally {
    pub(super) fn count(&mut self, found_by: Option<Method>) {
        match found_by {
            Some(Method::Id) => self.by_id += 1,
            Some(Method::Start) => self.by_start += 1,
            Some(_) => self.by_similar_id += 1,
            None => self.unmatched += 1,
        }
    }

    pub fn matched(self) -> usize {
        self.by_id + self.by_similar_id + self.by_start + self.added
    }

    pub fn total(self) -> usize {
        self.matched() + self.unmatched
    }
}

/// One feed's latest predictions.
#[derive(Clone, Debug)]
pub struct Published {
    /// When the feed made them.
    pub as_of: Timestamp,
    pub predictions: Arc<Predictions>,
}

impl Published {
    pub fn is_fresh(&self, now: Timestamp) -> bool {
        now.duration_since(self.as_of) <= FRESH_FOR
    }
}

/// An operator's schedule, and what its trip feeds say of it. With no feeds there is no live data.
#[derive(Clone, Debug, Default)]
pub struct LiveTimes {
    pub schedule: Arc<Schedule>,
    pub feeds: Vec<Published>,
}

/// By operator id. One that has no schedule is left out.
pub type LiveByOperator = HashMap<String, LiveTimes>;

//! What the timetable promises a rider: for each departure, the train of every leg.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jiff::{SignedDuration, Timestamp};

use super::board::Board;
use crate::transit::{Passage, Ride};

/// Nobody waits longer for a train, so no more time than this can be lost.
pub const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(3);
/// A single time with no departure this near to it names no train.
pub const NEAREST_WITHIN: SignedDuration = SignedDuration::from_hours(1);
/// A train that was due this long before the rider comes may be late enough to be caught.
const LATE_TRAINS: SignedDuration = SignedDuration::from_hours(2);
const HOUR: i64 = 3600;

/// One ride of one operator during some hours. Riders who have it in common share one.
#[derive(Debug)]
pub struct Stage {
    pub key: StageKey,
    /// Listed when a rider first needs another train than their own.
    passages: OnceLock<Vec<Passage>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageKey {
    pub operator: String,
    pub ride: Ride,
    hours: Range<Timestamp>,
}

impl Stage {
    pub fn new(key: StageKey) -> Self {
        Self {
            key,
            passages: OnceLock::new(),
        }
    }

    pub(super) fn passages(&self, board: &Board) -> &[Passage] {
        let StageKey { ride, hours, .. } = &self.key;
        self.passages
            .get_or_init(|| board.passages(ride, hours.clone()))
    }
}

/// One leg as a rider makes it.
pub struct CourseLeg<'a> {
    pub operator: &'a str,
    pub board: &'a Board<'a>,
    pub ride: Ride,
    /// The least time from the arrival of the leg before to this one's departure.
    pub change: SignedDuration,
}

/// One way of a commute on one day.
#[derive(Debug, Default)]
pub struct Course {
    /// For each leg, with its `change`.
    pub(super) stages: Vec<(Arc<Stage>, SignedDuration)>,
    /// In order of leaving. Each has one passage for each leg.
    pub promises: Vec<Vec<Passage>>,
    /// That of the first promise.
    pub first_departure: Option<Timestamp>,
}

impl Course {
    /// If `start` is `end`, it is of the one departure nearest to that. `share` gives the stage
    /// for a key.
    pub fn new(
        legs: Vec<CourseLeg>,
        [start, end]: [Timestamp; 2],
        mut share: impl FnMut(StageKey) -> Arc<Stage>,
    ) -> Self {
        let Some((first, later)) = legs.split_first() else {
            return Self::default();
        };
        let departures = own_departures(first, start, end);
        let mut promises = Vec::from_iter(departures.into_iter().map(|passage| vec![passage]));
        for leg in later {
            add_connections(&mut promises, leg);
        }
        let last_arrival = promises.iter().flatten().map(|it| it.arrives).max();
        let first_departure = promises.iter().flatten().map(|it| it.leaves).min();
        let from = first_departure.unwrap_or(start) - LATE_TRAINS;
        let until = last_arrival.unwrap_or(end) + LONGEST_WAIT;
        let stage = |leg: CourseLeg| {
            let key = StageKey {
                operator: leg.operator.to_owned(),
                ride: leg.ride,
                hours: whole_hour(from, 0)..whole_hour(until, 1),
            };
            (share(key), leg.change)
        };
        Self {
            stages: legs.into_iter().map(stage).collect(),
            first_departure,
            promises,
        }
    }
}

fn whole_hour(at: Timestamp, later: i64) -> Timestamp {
    let hour = at.as_second().div_euclid(HOUR) + later;
    Timestamp::from_second(hour * HOUR).unwrap_or(at)
}

fn own_departures(leg: &CourseLeg, start: Timestamp, end: Timestamp) -> Vec<Passage> {
    let second = SignedDuration::from_secs(1);
    if start < end {
        return leg.board.passages(&leg.ride, start..end + second);
    }
    let around = start - NEAREST_WITHIN..start + NEAREST_WITHIN + second;
    let near = leg.board.passages(&leg.ride, around).into_iter();
    // Of two that are as near, the rider is still in time for the later.
    let distance = |it: &Passage| (it.leaves.duration_since(start).abs(), it.leaves < start);
    Vec::from_iter(near.min_by_key(distance))
}

/// Drops a promise that has no connection.
fn add_connections(promises: &mut Vec<Vec<Passage>>, leg: &CourseLeg) {
    let ready = |promise: &Vec<Passage>| Some(promise.last()?.arrives + leg.change);
    let all_ready = || promises.iter().filter_map(ready);
    let Some((first, last)) = all_ready().min().zip(all_ready().max()) else {
        return;
    };
    let passages = leg.board.passages(&leg.ride, first..last + LONGEST_WAIT);
    promises.retain_mut(|promise| {
        let ready = ready(promise).unwrap_or(first);
        let can_be_caught = |it: &&Passage| (ready..ready + LONGEST_WAIT).contains(&it.leaves);
        let connection = passages.iter().filter(can_be_caught);
        let connection = connection.min_by_key(|it| it.arrives);
        promise.extend(connection);
        connection.is_some()
    });
}

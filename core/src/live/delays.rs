//! Places a trip's stop updates on its calls, and carries each delay forward.

use serde::{Deserialize, Serialize};

use super::update::{StopRelationship, StopUpdate, TripUpdate};
use crate::transit::{Call, Network};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Delays {
    /// One for each call of the trip.
    pub calls: Vec<CallDelay>,
    /// The first call that the feed gives a time for, and its delay. Feeds drop passed stops.
    pub first: Option<(usize, i32)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct CallDelay {
    /// On arrival and on departure. `None` if it is not known.
    pub seconds: Option<[i32; 2]>,
    pub no_pickup: bool,
    pub no_drop_off: bool,
}

/// For each call, the update that is about it. An update that fits no call costs only itself.
pub(super) fn place<'u>(
    update: &TripUpdate<'u>,
    calls: &[Call],
    network: &Network,
) -> Vec<Option<&'u StopUpdate<'u>>> {
    let mut placed = vec![None; calls.len()];
    let mut next = 0;
    for stop in update.stops {
        if let Some(index) = find_call(stop, calls, next, network) {
            placed[index].get_or_insert(stop);
            next = index + 1;
        }
    }
    placed
}

/// `next` is the call after that of the last update, which tells a loop's two visits apart.
fn find_call(stop: &StopUpdate, calls: &[Call], next: usize, network: &Network) -> Option<usize> {
    let has_sequence = |call: &Call| stop.sequence.is_none_or(|it| it == call.sequence);
    if calls
        .get(next)
        .is_some_and(|call| call.stop == stop.stop_id && has_sequence(call))
    {
        return Some(next);
    }
    let by_sequence = stop.sequence.and_then(|sequence| {
        let found = calls.binary_search_by_key(&sequence, |call| call.sequence);
        found.ok()
    });
    let is_moved = !stop.assigned_stop_id.is_empty();
    if by_sequence.is_some_and(|index| is_moved || calls[index].stop == stop.stop_id) {
        return by_sequence;
    }
    if !network.stops.contains_key(stop.stop_id) {
        return by_sequence;
    }
    // Where the sequence and the id name different stations, the id is trusted.
    let station = network.station(stop.stop_id);
    let is_there = |index: &usize| network.station(calls[*index].stop) == station;
    let is_that_stop = |index: &usize| calls[*index].stop == stop.stop_id;
    let ahead = || next..calls.len();
    by_sequence
        .filter(is_there)
        .or_else(|| ahead().find(is_that_stop))
        .or_else(|| ahead().find(is_there))
        .or_else(|| (0..next).find(is_there))
}

/// `origin` is the POSIX time that the calls' times count from.
pub(super) fn carry(
    placed: &[Option<&StopUpdate>],
    trip_delay: Option<i32>,
    calls: &[Call],
    origin: i64,
) -> Delays {
    let mut delays = Delays {
        calls: Vec::with_capacity(calls.len()),
        first: None,
    };
    let mut carried = trip_delay;
    for (index, (call, stop)) in calls.iter().zip(placed).enumerate() {
        let mut own = CallDelay::default();
        let mut stated = None;
        if let Some(stop) = stop {
            let is_skipped = stop.relationship == StopRelationship::Skipped;
            own.no_pickup = is_skipped || stop.no_pickup;
            own.no_drop_off = is_skipped || stop.no_drop_off;
            match stop.relationship {
                StopRelationship::Scheduled => stated = stated_delays(stop, call, origin),
                StopRelationship::NoData => carried = None,
                StopRelationship::Skipped => {}
            }
        }
        if let Some([on_arrival, on_departure]) = stated {
            delays.first.get_or_insert((index, on_arrival));
            carried = Some(on_departure);
        }
        own.seconds = stated.or(carried.map(|delay| [delay; 2]));
        delays.calls.push(own);
    }
    delays
}

/// If only one of arrival and departure is given, the other takes the same delay.
fn stated_delays(stop: &StopUpdate, call: &Call, origin: i64) -> Option<[i32; 2]> {
    let on_arrival = stop.arrival.delay_from(origin + i64::from(call.arrival));
    let on_departure = stop
        .departure
        .delay_from(origin + i64::from(call.departure));
    Some([on_arrival.or(on_departure)?, on_departure.or(on_arrival)?])
}

//! Carries each of a trip's delays forward, to the next stop that has an update.

use serde::{Deserialize, Serialize};

use super::placing::Placed;
use super::update::{StopRelationship, StopUpdate};
use crate::transit::Call;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Delays {
    /// The trip's own, which holds up to its first update.
    of_trip: Option<i32>,
    /// The calls that have an update, by their indexes, in order.
    updated: Vec<(u32, CallDelay)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct CallDelay {
    /// On arrival and on departure. `None` if it is not known.
    pub seconds: Option<[i32; 2]>,
    pub no_pickup: bool,
    pub no_drop_off: bool,
    /// Its own update gave `seconds`.
    is_stated: bool,
}

impl Delays {
    /// `origin` is the POSIX time that the calls' times count from.
    pub fn new(placed: &[Placed], of_trip: Option<i32>, calls: &[Call], origin: i64) -> Self {
        let mut updated = Vec::with_capacity(placed.len());
        let mut carried = of_trip;
        for &Placed { call, stop } in placed {
            let mut stated = None;
            match stop.relationship {
                StopRelationship::Scheduled => stated = stated_delays(stop, &calls[call], origin),
                StopRelationship::NoData => carried = None,
                StopRelationship::Skipped => {}
            }
            if let Some([_, on_departure]) = stated {
                carried = Some(on_departure);
            }
            let is_skipped = stop.relationship == StopRelationship::Skipped;
            let delay = CallDelay {
                seconds: stated.or(carried.map(|delay| [delay; 2])),
                no_pickup: is_skipped || stop.no_pickup,
                no_drop_off: is_skipped || stop.no_drop_off,
                is_stated: stated.is_some(),
            };
            updated.push((call as u32, delay));
        }
        Self { of_trip, updated }
    }

    pub fn at(&self, call: usize) -> CallDelay {
        let count = self
            .updated
            .partition_point(|(own, _)| *own as usize <= call);
        let carried = match self.updated[..count].last() {
            Some((own, delay)) if *own as usize == call => return *delay,
            Some((_, delay)) => delay.seconds.map(|[_, on_departure]| on_departure),
            None => self.of_trip,
        };
        CallDelay {
            seconds: carried.map(|delay| [delay; 2]),
            ..CallDelay::default()
        }
    }

    /// The first delay that is stated, if the updates begin beyond a call. Feeds drop passed stops.
    pub fn beyond(&self, call: usize) -> Option<i32> {
        self.updated
            .first()
            .filter(|(own, _)| *own as usize > call)?;
        let (_, first) = self.updated.iter().find(|(_, delay)| delay.is_stated)?;
        first.seconds.map(|[on_arrival, _]| on_arrival)
    }

    /// The same times, as delays of a run that is due `seconds` earlier.
    pub fn later_by(mut self, seconds: i32) -> Self {
        let of_calls = self.updated.iter_mut().flat_map(|(_, it)| &mut it.seconds);
        for delay in of_calls.flatten().chain(&mut self.of_trip) {
            *delay = delay.saturating_add(seconds);
        }
        self
    }
}

/// If only one of arrival and departure is given, the other takes the same delay.
fn stated_delays(stop: &StopUpdate, call: &Call, origin: i64) -> Option<[i32; 2]> {
    let on_arrival = stop.arrival.delay_from(origin + i64::from(call.arrival));
    let on_departure = (stop.departure).delay_from(origin + i64::from(call.departure));
    Some([on_arrival.or(on_departure)?, on_departure.or(on_arrival)?])
}

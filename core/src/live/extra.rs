//! Trips whose calls the schedule does not hold: added ones, copies and replacements.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::delays::Delays;
use super::update::{Event, StopRelationship, StopUpdate};
use crate::transit::{Call, Network, Ride, Run};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ExtraTrip {
    pub id: String,
    /// Empty if the feed names none.
    pub route: String,
    pub replaces: Option<Run>,
    pub calls: Vec<ExtraCall>,
}

/// Each pair is the arrival and the departure, as POSIX times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ExtraCall {
    pub station: String,
    pub scheduled: Option<[i64; 2]>,
    pub expected: Option<[i64; 2]>,
    pub picks_up: bool,
    pub drops_off: bool,
}

impl ExtraCall {
    /// For a trip that lists its whole journey. Nobody rides to a stop that the timetable lacks.
    pub fn listed(stops: &[StopUpdate], network: &Network) -> Vec<Self> {
        let known = stops.iter().filter_map(|stop| {
            let id = stop.id().filter(|id| network.stops.contains_key(*id))?;
            Some(Self::stated(stop, network.station(id)))
        });
        known.collect()
    }

    fn stated(stop: &StopUpdate, station: &str) -> Self {
        let both = |time_of: fn(Event) -> Option<i64>| {
            let [arrival, departure] = [stop.arrival, stop.departure].map(time_of);
            Some([arrival.or(departure)?, departure.or(arrival)?])
        };
        let expected = |event: Event| {
            let by_delay = || Some(event.known_scheduled_time()? + i64::from(event.delay?));
            event.known_time().or_else(by_delay)
        };
        let has_data = stop.relationship == StopRelationship::Scheduled;
        let is_skipped = stop.relationship == StopRelationship::Skipped;
        Self {
            station: station.to_owned(),
            scheduled: both(Event::known_scheduled_time),
            expected: both(expected).filter(|_| has_data),
            picks_up: !is_skipped && !stop.no_pickup,
            drops_off: !is_skipped && !stop.no_drop_off,
        }
    }

    /// For a copy of a timetabled trip, whose times count from `origin`. A copy that `has_promise`
    /// has scheduled times of its own.
    pub fn copied(
        calls: &[Call],
        delays: &Delays,
        origin: i64,
        has_promise: bool,
        network: &Network,
    ) -> Vec<Self> {
        let mut copies = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let delay = delays.at(index);
            let [arrival, departure] = [call.arrival, call.departure].map(i64::from);
            let times = |[on_arrival, on_departure]: [i32; 2]| {
                [
                    origin + arrival + i64::from(on_arrival),
                    origin + departure + i64::from(on_departure),
                ]
            };
            copies.push(Self {
                station: network.station(call.stop).to_owned(),
                scheduled: has_promise.then(|| times([0, 0])),
                expected: delay.seconds.map(times),
                picks_up: call.picks_up && !delay.no_pickup,
                drops_off: call.drops_off && !delay.no_drop_off,
            });
        }
        copies
    }
}

impl ExtraTrip {
    /// For each time that it makes the ride, the calls at which a rider boards and leaves.
    pub fn calls_for(&self, ride: &Ride) -> impl Iterator<Item = [&ExtraCall; 2]> {
        let calls = self.calls.iter();
        let calls = calls.map(|call| (call.station.as_str(), call.picks_up, call.drops_off));
        ride.within(calls)
            .map(|ends| ends.map(|index| &self.calls[index]))
    }
}

/// One of a call's two times: 0 for the arrival, and 1 for the departure.
pub(super) fn instant(times: Option<[i64; 2]>, index: usize) -> Option<Timestamp> {
    Timestamp::from_second(times?[index]).ok()
}

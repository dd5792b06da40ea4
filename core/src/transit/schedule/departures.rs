//! The trips that make a ride, by the timetable.

use std::collections::{BTreeSet, HashMap};

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::model::{Call, Schedule, Trip};
use crate::transit::calendar::service_day_start;
use crate::transit::{Network, Zone};

/// One trip's calls at the two stops of a ride.
#[derive(Clone, Debug, PartialEq)]
pub struct Departure {
    pub trip: String,
    pub route: String,
    pub headsign: String,
    /// The service day.
    pub day: Date,
    pub leaves: Timestamp,
    pub arrives: Timestamp,
}

impl Schedule {
    /// Those that leave from `from` until a day later, in order. `ride` is its first and last
    /// stations, and `routes` is empty for any.
    pub fn departures(
        &self,
        network: &Network,
        zone: &Zone,
        ride: [&BTreeSet<String>; 2],
        routes: &BTreeSet<String>,
        from: Timestamp,
    ) -> Vec<Departure> {
        let today = zone.local(from).date();
        let days = (-2..=1).filter_map(|offset: i32| today.checked_add(offset.days()).ok());
        let days = days.filter_map(|day| Some((day, service_day_start(day, zone)?)));
        let days = Vec::from_iter(days);
        let wanted = from..from + SignedDuration::from_hours(24);
        // Trips that call alike make the ride at the same two of their calls.
        let mut indexes = HashMap::new();
        let mut found = Vec::new();
        for (record, trip) in self.trips.iter().zip(self.trips()) {
            if !trip.has_times() || !(routes.is_empty() || routes.contains(trip.route())) {
                continue;
            }
            let find = || ride_within(trip, network, ride);
            let Some([board, leave]) = *indexes.entry(record.places).or_insert_with(find) else {
                continue;
            };
            let calls: Vec<Call> = trip.calls().collect();
            for (day, start) in days.iter().filter(|(day, _)| trip.runs_on(*day)) {
                for shift in shifts(trip, calls[0].departure) {
                    let at =
                        |time: i32| *start + SignedDuration::from_secs(i64::from(time + shift));
                    let leaves = at(calls[board].departure);
                    found.extend(wanted.contains(&leaves).then(|| Departure {
                        trip: trip.id().to_owned(),
                        route: trip.route().to_owned(),
                        headsign: trip.headsign().to_owned(),
                        day: *day,
                        leaves,
                        arrives: at(calls[leave].arrival),
                    }));
                }
            }
        }
        found.sort_by_key(|departure| (departure.leaves, departure.arrives));
        found
    }
}

/// The indexes of the calls at which a rider boards and leaves. On a loop it is the shortest way.
fn ride_within(trip: Trip, network: &Network, ride: [&BTreeSet<String>; 2]) -> Option<[usize; 2]> {
    let [origins, destinations] = ride;
    let mut board = None;
    for (index, call) in trip.calls().enumerate() {
        let station = network.station(call.stop);
        if let Some(board) = board.filter(|_| call.drops_off && destinations.contains(station)) {
            return Some([board, index]);
        }
        if call.picks_up && origins.contains(station) {
            board = Some(index);
        }
    }
    None
}

/// For each run of a trip, how many seconds later it is than the trip's own times.
fn shifts(trip: Trip, first_departure: i32) -> Vec<i32> {
    if !trip.is_frequency_based() {
        return vec![0];
    }
    let runs = trip.frequencies();
    let starts = runs.flat_map(|it| (it.start..it.end).step_by(it.headway.max(1) as usize));
    starts.map(|start| start - first_departure).collect()
}

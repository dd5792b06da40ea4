//! The trips that make a ride, by the timetable.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::calls::DAY;
use super::index::Alike;
use super::model::Schedule;
use crate::transit::calendar::service_day_start;
use crate::transit::{Network, Zone};

/// From one of some stations to one of some others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ride {
    pub origins: BTreeSet<String>,
    pub destinations: BTreeSet<String>,
    /// Empty for any.
    pub routes: BTreeSet<String>,
}

/// One trip of a schedule on one service day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Run {
    /// Its place among the schedule's trips.
    pub(super) trip: u32,
    #[serde(with = "date_as_numbers")]
    pub day: Date,
    /// For a trip that runs many times a day, how many seconds later than its calls this run is.
    pub shift: i32,
}

/// One run's calls at the two stops of a ride.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
    pub run: Run,
    /// The indexes of the calls at which a rider boards and leaves.
    pub calls: [usize; 2],
    pub leaves: Timestamp,
    pub arrives: Timestamp,
}

impl Run {
    /// Runs are in order of this first.
    pub fn trip_number(self) -> u32 {
        self.trip
    }
}

impl Ride {
    /// A trip that names no route may be on any.
    pub fn allows(&self, route: &str) -> bool {
        self.routes.is_empty() || route.is_empty() || self.routes.contains(route)
    }

    /// The indexes of the calls at which a rider boards and leaves. A loop may make the ride twice,
    /// and each time it is the shortest way. Each call is its station, and whether it picks up and
    /// drops off.
    pub fn within<'a>(
        &self,
        calls: impl Iterator<Item = (&'a str, bool, bool)>,
    ) -> impl Iterator<Item = [usize; 2]> {
        let mut board = None;
        calls
            .enumerate()
            .filter_map(move |(index, (station, picks_up, drops_off))| {
                let boarded = board.take_if(|_| drops_off && self.destinations.contains(station));
                if picks_up && self.origins.contains(station) {
                    board = Some(index);
                }
                Some([boarded?, index])
            })
    }
}

impl Schedule {
    /// In order of leaving.
    pub fn passages(
        &self,
        network: &Network,
        zone: &Zone,
        ride: &Ride,
        leaving: Range<Timestamp>,
    ) -> Vec<Passage> {
        let serving = ride.origins.iter().flat_map(|id| network.routes_at(id));
        let serving = BTreeSet::from_iter(serving.filter(|route| ride.allows(route)));
        let groups = Vec::from_iter(serving.into_iter().flat_map(|it| self.trips_of_route(it)));
        // Times pass 24:00, and when the clocks change a service day starts an hour off midnight.
        let latest = groups.iter().map(|it| it.latest).max().unwrap_or_default();
        let days_back = (latest / DAY + 1).days();
        let first_day = zone.local(leaving.start).date().saturating_sub(days_back);
        let last_day = zone.local(leaving.end).date().saturating_add(1.day());
        let days = first_day.series(1.day()).take_while(|day| *day <= last_day);
        let days = days.filter_map(|day| Some((day, service_day_start(day, zone)?)));
        let days = Vec::from_iter(days);
        let mut found = Vec::new();
        for alike in groups {
            let calls = alike.trips.first().map(|it| self.trip_at(*it).calls());
            let calls = calls.into_iter().flatten();
            let calls = calls.map(|it| (network.station(it.stop), it.picks_up, it.drops_off));
            for calls in ride.within(calls) {
                for day in &days {
                    self.add_passages(&mut found, alike, calls, *day, &leaving);
                }
            }
        }
        found.sort_by_key(|passage| (passage.leaves, passage.arrives, passage.run));
        found
    }

    fn add_passages(
        &self,
        found: &mut Vec<Passage>,
        alike: &Alike,
        [board, leave]: [usize; 2],
        (day, start): (Date, Timestamp),
        leaving: &Range<Timestamp>,
    ) {
        let seconds = |at: Timestamp| at.duration_since(start).as_secs();
        let trips = self.under_way(alike, seconds(leaving.start)..seconds(leaving.end));
        for trip in trips.filter(|trip| trip.runs_on(day)) {
            let mut calls = trip.calls();
            let Some((first, last)) = calls.nth(board).zip(calls.nth(leave - board - 1)) else {
                continue;
            };
            for shift in trip.shifts() {
                let at = |time: i32| start + SignedDuration::from_secs(i64::from(time + shift));
                let leaves = at(first.departure);
                found.extend(leaving.contains(&leaves).then(|| Passage {
                    run: trip.run(day, shift),
                    calls: [board, leave],
                    leaves,
                    arrives: at(last.arrival),
                }));
            }
        }
    }
}

/// A poll's predictions hold thousands of dates, and text is slow to write and read.
mod date_as_numbers {
    use jiff::civil::Date;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(date: &Date, out: S) -> Result<S::Ok, S::Error> {
        (date.year(), date.month(), date.day()).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(stored: D) -> Result<Date, D::Error> {
        let (year, month, day) = Deserialize::deserialize(stored)?;
        Date::new(year, month, day).map_err(D::Error::custom)
    }
}

//! Turns the updates of one poll into predictions.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::delays::{self, Delays};
use super::extra::{ExtraCall, ExtraTrip};
use super::matching::{Days, METHODS, Method};
use super::predictions::{Prediction, Predictions, Tally};
use super::update::{Relationship, TripUpdate};
use crate::transit::{Call, Network, Run, Schedule, Trip, Zone};

pub struct Predictor<'a> {
    network: &'a Network,
    schedule: &'a Schedule,
    days: Days,
    /// With how each was found, since a surer match outranks another of the same run.
    runs: Vec<(Run, Method, Prediction)>,
    /// By id and start, so that a trip that is sent twice counts once.
    extras: BTreeMap<(String, Option<i32>), ExtraTrip>,
    /// Those marked `ADDED`, which may repeat one of `extras` in the deprecated form.
    added: BTreeMap<(String, Option<i32>), ExtraTrip>,
    /// The id and the start of each duplicated trip's original.
    copied: Vec<(String, Option<i32>)>,
    tally: Tally,
}

/// An update's trip on its day.
struct Found<'a> {
    trip: Trip<'a>,
    run: Run,
    calls: Vec<Call<'a>>,
    /// The POSIX time that `calls` count from.
    origin: i64,
    delays: Delays,
}

impl<'a> Predictor<'a> {
    /// `zone` serves if the timetable names none.
    pub fn new(network: &'a Network, schedule: &'a Schedule, zone: &Zone, now: Timestamp) -> Self {
        Self {
            network,
            schedule,
            days: Days::around(now, network.zone().as_ref().unwrap_or(zone)),
            runs: Vec::new(),
            extras: BTreeMap::new(),
            added: BTreeMap::new(),
            copied: Vec::new(),
            tally: Tally::default(),
        }
    }

    pub fn add(&mut self, update: &TripUpdate) {
        let counter = match update.relationship {
            Relationship::Added | Relationship::New => self.add_new(update),
            Relationship::Duplicated => self.add_copy(update),
            _ => self.add_timetabled(update),
        };
        match counter {
            Some(count) => *count += 1,
            None => self.tally.unmatched += 1,
        }
    }

    pub fn finish(mut self) -> (Predictions, Tally) {
        self.runs
            .sort_by_key(|(run, method, _)| (*run, *method as u8));
        self.runs.dedup_by_key(|(run, ..)| *run);
        self.added.retain(|key, trip| {
            !self.copied.contains(key) && self.extras.values().all(|other| other.id != trip.id)
        });
        let runs = self.runs.into_iter();
        let extras = self.extras.into_values().chain(self.added.into_values());
        let predictions = Predictions {
            runs: runs.map(|(run, _, prediction)| (run, prediction)).collect(),
            extras: extras.collect(),
        };
        (predictions, self.tally)
    }

    /// Each of the three `add_` methods gives the count that the update belongs in.
    fn add_timetabled(&mut self, update: &TripUpdate) -> Option<&mut usize> {
        let find = |method| Some((method, self.find_by(method, update)?));
        let (method, found) = METHODS.into_iter().find_map(find)?;
        let prediction = match update.relationship {
            Relationship::Cancelled => Prediction::Cancelled,
            Relationship::Deleted => Prediction::Deleted,
            Relationship::Replacement => {
                let trip = ExtraTrip {
                    id: found.trip.id().to_owned(),
                    route: found.trip.route().to_owned(),
                    replaces: Some(found.run),
                    calls: self.listed_calls(update),
                };
                self.extras.insert(key(&trip, update.start_time), trip);
                Prediction::Replaced
            }
            // A run that keeps only a headway is named by any label, and has only its own times.
            _ if !found.trip.shifts().any(|shift| shift == found.run.shift) => {
                let trip = self.copy(&found, found.trip.id(), false);
                self.extras.insert(key(&trip, update.start_time), trip);
                return Some(&mut self.tally.by_id);
            }
            _ => Prediction::Runs(found.delays),
        };
        self.runs.push((found.run, method, prediction));
        Some(match method {
            Method::Id => &mut self.tally.by_id,
            Method::SimilarId => &mut self.tally.by_similar_id,
            Method::Start => &mut self.tally.by_start,
        })
    }

    fn add_new(&mut self, update: &TripUpdate) -> Option<&mut usize> {
        let route = update.route_id;
        if !route.is_empty() && !self.network.routes.contains_key(route) {
            return None;
        }
        let trip = ExtraTrip {
            id: update.trip_id.to_owned(),
            route: route.to_owned(),
            replaces: None,
            calls: self.listed_calls(update),
        };
        let is_known = |call: &ExtraCall| self.network.stops.contains_key(&call.station);
        trip.calls.iter().find(|call| is_known(call))?;
        let list = match update.relationship {
            Relationship::Added => &mut self.added,
            _ => &mut self.extras,
        };
        list.insert(key(&trip, update.start_time), trip);
        Some(&mut self.tally.added)
    }

    fn add_copy(&mut self, update: &TripUpdate) -> Option<&mut usize> {
        let original = self.schedule.trip(update.trip_id)?;
        let duplicate = update.duplicate;
        let shifted = TripUpdate {
            start_date: duplicate.start_date.or(update.start_date),
            start_time: duplicate.start_time.or(update.start_time),
            ..*update
        };
        let found = self.find_run(original, &shifted, true)?;
        let id = Some(duplicate.trip_id).filter(|id| !id.is_empty());
        let has_promise = duplicate.start_time.is_some();
        let trip = self.copy(&found, id.unwrap_or(update.trip_id), has_promise);
        self.copied
            .push((update.trip_id.to_owned(), shifted.start_time));
        self.extras.insert(key(&trip, shifted.start_time), trip);
        Some(&mut self.tally.added)
    }

    /// An update that fits several trips is about none.
    fn find_by(&self, method: Method, update: &TripUpdate) -> Option<Found<'a>> {
        for group in method.candidates(update, self.schedule) {
            let found = group.into_iter();
            let mut found = found.filter_map(|trip| self.find_run(trip, update, false));
            if let Some(first) = found.next() {
                return found.next().is_none().then_some(first);
            }
        }
        None
    }

    /// A copy runs at its own start time, also on a day when its original does not.
    fn find_run(&self, trip: Trip<'a>, update: &TripUpdate, is_copy: bool) -> Option<Found<'a>> {
        let calls = Vec::from_iter(trip.calls());
        let first_departure = calls.first().filter(|_| trip.has_times())?.departure;
        let shift = match update.start_time {
            Some(start) if is_copy || trip.is_frequency_based() => start - first_departure,
            None if trip.is_frequency_based() && !is_copy => return None,
            _ => 0,
        };
        let placed = delays::place(update, &calls, self.network);
        let runs_on = |day| is_copy || trip.runs_on(day);
        let (day, start) =
            (self.days).of_run(update.start_date, &placed, &calls, shift, runs_on)?;
        let origin = start + i64::from(shift);
        Some(Found {
            trip,
            run: trip.run(day, shift),
            delays: delays::carry(&placed, update.delay, &calls, origin),
            calls,
            origin,
        })
    }

    fn copy(&self, found: &Found, id: &str, has_promise: bool) -> ExtraTrip {
        let Found {
            calls,
            delays,
            origin,
            ..
        } = found;
        ExtraTrip {
            id: id.to_owned(),
            route: found.trip.route().to_owned(),
            replaces: None,
            calls: ExtraCall::copied(calls, delays, *origin, has_promise, self.network),
        }
    }

    fn listed_calls(&self, update: &TripUpdate) -> Vec<ExtraCall> {
        let stops = update.stops.iter();
        stops
            .map(|stop| ExtraCall::listed(stop, self.network))
            .collect()
    }
}

fn key(trip: &ExtraTrip, start_time: Option<i32>) -> (String, Option<i32>) {
    (trip.id.clone(), start_time)
}

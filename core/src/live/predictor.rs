//! Turns the updates of one poll into predictions.

use foldhash::HashMap;
use jiff::Timestamp;

use super::days::Days;
use super::delays::Delays;
use super::extra::{ExtraCall, ExtraTrip};
use super::extras::Extras;
use super::matching::{METHODS, Method};
use super::placing;
use super::predictions::{Prediction, Predictions, Tally};
use super::update::{Relationship, TripUpdate};
use crate::transit::{Call, Network, Run, Schedule, Trip, Zone};

pub struct Predictor<'a> {
    network: &'a Network,
    schedule: &'a Schedule,
    days: Days,
    /// With how each was found, since a surer match outranks another of the same run.
    runs: HashMap<Run, (Method, Prediction)>,
    extras: Extras,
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
    /// The update lists the rest of the trip, and no other stop.
    has_same_stops: bool,
}

/// What an update's trip is looked for as.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    Timetabled(Method),
    /// A copy runs at its own start time, also on a day when its original does not.
    Original,
}

impl<'a> Predictor<'a> {
    /// `zone` serves if the timetable names none.
    pub fn new(network: &'a Network, schedule: &'a Schedule, zone: &Zone, now: Timestamp) -> Self {
        Self {
            network,
            schedule,
            days: Days::around(now, network.zone().as_ref().unwrap_or(zone)),
            runs: HashMap::default(),
            extras: Extras::default(),
            tally: Tally::default(),
        }
    }

    pub fn add(&mut self, update: &TripUpdate) {
        let added = match update.relationship {
            Relationship::New => self.add_new(update),
            // It was never defined, and some feeds mean a copy by it.
            Relationship::Added => self.add_new(update).or_else(|| self.add_copy(update)),
            Relationship::Duplicated => self.add_copy(update),
            _ => {
                let method = self.add_timetabled(update);
                return self.tally.count(method);
            }
        };
        match added {
            Some(()) => self.tally.added += 1,
            None => self.tally.unmatched += 1,
        }
    }

    pub fn finish(self) -> (Predictions, Tally) {
        let runs = self.runs.into_iter();
        let mut runs = Vec::from_iter(runs.map(|(run, (_, prediction))| (run, prediction)));
        runs.sort_unstable_by_key(|(run, _)| *run);
        let extras = self.extras.finish();
        (Predictions { runs, extras }, self.tally)
    }

    /// Says how its trip was found.
    fn add_timetabled(&mut self, update: &TripUpdate) -> Option<Method> {
        let find = |method| Some((method, self.find_by(method, update)?));
        let (method, found) = METHODS.into_iter().find_map(find)?;
        let mut run = found.run;
        let prediction = match update.relationship {
            Relationship::Cancelled => Prediction::Cancelled,
            Relationship::Deleted => Prediction::Deleted,
            Relationship::Replacement => {
                let trip = ExtraTrip {
                    id: found.trip.id().to_owned(),
                    route: found.trip.route().to_owned(),
                    replaces: Some(run),
                    calls: ExtraCall::listed(update.stops, self.network),
                };
                self.extras.insert(update, trip)?;
                Prediction::Replaced
            }
            _ if found.trip.is_frequency_based() => match self.listed_run(&found) {
                Some(listed) => {
                    run = listed;
                    Prediction::Runs(found.delays.later_by(found.run.shift - listed.shift))
                }
                None => {
                    let trip = self.copy(&found, found.trip.id(), false);
                    return self.extras.insert(update, trip).map(|()| method);
                }
            },
            _ => Prediction::Runs(found.delays),
        };
        if self.runs.get(&run).is_none_or(|(other, _)| method < *other) {
            self.runs.insert(run, (method, prediction));
        }
        Some(method)
    }

    /// The run of a frequency trip that the timetable lists for a vehicle. Where only a headway is
    /// kept, it takes the place of the nearest one that is free, so that it is not listed twice.
    fn listed_run(&self, found: &Found) -> Option<Run> {
        let Found { trip, run, .. } = found;
        let first_departure = found.calls.first()?.departure;
        let start = first_departure + run.shift;
        let nearest = trip
            .frequencies()
            .filter_map(|it| Some((it.run_near(start)?, it.is_exact)));
        let (listed, is_exact) = nearest.min_by_key(|(listed, _)| listed.abs_diff(start))?;
        let listed = trip.run(run.day, listed - first_departure);
        (is_exact || !self.runs.contains_key(&listed)).then_some(listed)
    }

    fn add_new(&mut self, update: &TripUpdate) -> Option<()> {
        let route = update.route_id;
        if !route.is_empty() && !self.network.routes.contains_key(route) {
            return None;
        }
        let trip = ExtraTrip {
            id: update.trip_id.to_owned(),
            route: route.to_owned(),
            replaces: None,
            calls: ExtraCall::listed(update.stops, self.network),
        };
        let has_times = |call: &&ExtraCall| call.expected.or(call.scheduled).is_some();
        trip.calls.iter().find(has_times)?;
        self.extras.insert(update, trip)
    }

    fn add_copy(&mut self, update: &TripUpdate) -> Option<()> {
        let original = self.schedule.trip(update.trip_id)?;
        let duplicate = update.duplicate;
        let shifted = TripUpdate {
            start_date: duplicate.start_date.or(update.start_date),
            start_time: duplicate.start_time.or(update.start_time),
            ..*update
        };
        let found = self.find_run(original, &shifted, Sought::Original)?;
        let id = Some(duplicate.trip_id).filter(|id| !id.is_empty());
        let has_promise = duplicate.start_time.is_some();
        let trip = self.copy(&found, id.unwrap_or(update.trip_id), has_promise);
        self.extras.insert(&shifted, trip)
    }

    /// An update that fits several trips is about none. But where its id lacks the path that tells
    /// a local from an express, its stops may.
    fn find_by(&self, method: Method, update: &TripUpdate) -> Option<Found<'a>> {
        let candidates = method.candidates(update, self.schedule).into_iter();
        let sought = Sought::Timetabled(method);
        let mut found =
            Vec::from_iter(candidates.filter_map(|it| self.find_run(it, update, sought)));
        // Saturday's trip and Monday's may be alike, and an update need not have a date.
        let nearest = found
            .iter()
            .min_by_key(|it| self.days.distance(it.origin, &it.calls));
        let day = nearest?.run.day;
        found.retain(|it| it.run.day == day);
        if found.len() > 1 && method == Method::SuffixWithoutPath {
            found.retain(|it| it.has_same_stops);
        }
        found.pop().filter(|_| found.is_empty())
    }

    fn find_run(&self, trip: Trip<'a>, update: &TripUpdate, sought: Sought) -> Option<Found<'a>> {
        let is_copy = sought == Sought::Original;
        let mut calls = Vec::with_capacity(update.stops.len().max(64));
        calls.extend(trip.calls());
        let first_departure = calls.first().filter(|_| trip.has_times())?.departure;
        let shift = match update.start_time {
            Some(start) if is_copy || trip.is_frequency_based() => start - first_departure,
            None if trip.is_frequency_based() && !is_copy => return None,
            _ => 0,
        };
        let mut placed = placing::place(update.stops, &calls, self.network);
        if matches!(sought, Sought::Timetabled(method) if !method.accepts(update, &placed)) {
            return None;
        }
        placing::put_in_order(&mut placed);
        let runs_on = |day| is_copy || trip.runs_on(day);
        let day = (self.days).of_run(update.start_date, &placed, &calls, shift, runs_on);
        let (date, start) = day?;
        let origin = start + i64::from(shift);
        let calls_left = placed.first().map(|first| calls.len() - first.call);
        Some(Found {
            has_same_stops: placed.len() == update.stops.len() && calls_left == Some(placed.len()),
            trip,
            run: trip.run(date, shift),
            delays: Delays::new(&placed, update.delay, &calls, origin),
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
}

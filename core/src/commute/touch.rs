//! Whether one part of an alert's reach touches a rider: their route, stops, direction and times.

use jiff::civil::Date;
use jiff::{SignedDuration, ToSpan};

use super::reason::Mismatch;
use super::rider::{NEAREST_DEPARTURE, Rider};
use super::routine::Occurrence;
use super::window::{Times, Window};
use crate::reach::{Part, Place, TripCall, TripRun};
use crate::transit::{Alert, Effect, Id, Period, service_day_start};

/// A late train that was due this long before a window may come within it.
const LATE_TRAIN_MARGIN: SignedDuration = SignedDuration::from_mins(30);

/// A service day's last trips run into the next morning.
const WHOLE_DAY: SignedDuration = SignedDuration::from_hours(28);

impl Rider<'_> {
    pub(super) fn is_touched_by(&self, part: &Part, alert: &Alert) -> Result<(), Mismatch> {
        self.check_route(part)?;
        let ride = part.route.as_ref().and_then(|id| self.filter.ride_on(id));
        if let Some(trip) = part.trip.as_ref().filter(|trip| !trip.calls.is_empty()) {
            let calls = self.calls_used(trip).ok_or(Mismatch::OtherTrip)?;
            let stations = || calls.iter().map(|TripCall(station, _)| station.as_str());
            self.check_place(&part.place, |id| stations().any(|own| own == id))?;
            self.check_times(trip, calls, alert)?;
        } else {
            let comes_to = |id: &str| match ride {
                Some(ride) => ride.stations.contains(id),
                None => self.filter.has_station(id),
            };
            self.check_place(&part.place, comes_to)?;
            if let Some(date) = part.trip.as_ref().and_then(|trip| trip.date) {
                self.check_day(date)?;
            }
        }
        let direction = self.leg.direction.or(ride.and_then(|ride| ride.direction));
        match part.direction.zip(direction) {
            Some((theirs, own)) if theirs != own => Err(Mismatch::OtherDirection),
            _ => Ok(()),
        }
    }

    fn check_route(&self, part: &Part) -> Result<(), Mismatch> {
        let names_stops = part.place != Place::Everywhere;
        let routes = &self.filter.routes;
        let is_mine = match &part.route {
            Some(_) if !self.leg.has_filter() => true,
            // Someone who follows only stops cares about every route there, even one that the
            // timetable lacks.
            Some(route) => {
                let follows_only_stops = self.leg.routes.is_empty() && self.leg.from.is_none();
                self.filter.has_route(route)
                    || (names_stops && (follows_only_stops || routes.is_empty()))
            }
            None if !names_stops
                && part.mode.is_none()
                && self.spec.operator_wide == Some(false) =>
            {
                return Err(Mismatch::OperatorWide);
            }
            None => {
                let fits = |id: &String| part.may_be_about(id, &self.operator.network);
                routes.is_empty() || routes.iter().any(fits)
            }
        };
        if !is_mine {
            return Err(Mismatch::OtherRoute);
        }
        // No route calls at these stops, so they matter only to those who name them.
        let follows_only_routes = !routes.is_empty() && self.filter.stations.is_empty();
        if part.route.is_none() && names_stops && follows_only_routes {
            return Err(Mismatch::OtherStop);
        }
        Ok(())
    }

    fn check_place(&self, place: &Place, comes_to: impl Fn(&str) -> bool) -> Result<(), Mismatch> {
        if self.filter.stations.is_empty() {
            return Ok(());
        }
        let comes_to = |id: &Id| comes_to(id) || self.filter.follows_stop(id);
        let comes_to_one = place.stations().any(comes_to);
        match place {
            Place::Everywhere => Ok(()),
            Place::Stops(stations) if comes_to_one => {
                let uses = |id: &Id| self.filter.uses_station(id);
                stations
                    .iter()
                    .any(uses)
                    .then_some(())
                    .ok_or(Mismatch::StaysAboard)
            }
            Place::Track { .. } if comes_to_one => Ok(()),
            Place::Track { passed_between, .. }
                if passed_between.iter().any(|hop| hop.iter().all(comes_to)) =>
            {
                Ok(())
            }
            _ => Err(Mismatch::OtherStop),
        }
    }

    /// The trip's calls from where the rider would board to where they would leave.
    fn calls_used<'t>(&self, trip: &'t TripRun) -> Option<&'t [TripCall]> {
        let calls = &trip.calls[..];
        let filter = &self.filter;
        if !filter.origins.is_empty() {
            let board = calls
                .iter()
                .position(|call| filter.origins.contains(call.0.as_str()));
            let later = |board: usize| {
                calls[board + 1..]
                    .iter()
                    .position(|call| filter.destinations.contains(call.0.as_str()))
            };
            if let Some((board, length)) = board.and_then(|board| Some((board, later(board)?))) {
                return Some(&calls[board..=board + 1 + length]);
            }
        } else if filter.stations.is_empty() {
            return Some(calls);
        }
        let is_own = |call: &TripCall| filter.follows_stop(&call.0);
        Some(&calls[calls.iter().position(is_own)?..=calls.iter().rposition(is_own)?])
    }

    /// Whether the rider would be on the trip in one of their windows.
    fn check_times(
        &self,
        trip: &TripRun,
        calls: &[TripCall],
        alert: &Alert,
    ) -> Result<(), Mismatch> {
        let boards = calls.first().and_then(|call| call.1);
        let leaves = calls.last().and_then(|call| call.1);
        let Some((boards, leaves)) = boards.zip(leaves) else {
            return trip.date.map_or(Ok(()), |date| self.check_day(date));
        };
        let mut until = SignedDuration::from_secs(i64::from(leaves) + 1);
        if alert.effect != Effect::NoService {
            until += LATE_TRAIN_MARGIN;
        }
        let from = SignedDuration::from_secs(i64::from(boards) - 1);
        let is_in_a_window = match trip.date {
            Some(date) => self.travels_during(date, from, until),
            None => self
                .days_of_windows()
                .any(|date| self.travels_during(date, from, until)),
        };
        is_in_a_window.then_some(()).ok_or(Mismatch::OtherTime)
    }

    fn check_day(&self, date: Date) -> Result<(), Mismatch> {
        let travels = self.travels_during(date, SignedDuration::ZERO, WHOLE_DAY);
        travels.then_some(()).ok_or(Mismatch::OtherTime)
    }

    /// A day of each kind on which a window may be open, and the day before it.
    fn days_of_windows(&self) -> impl Iterator<Item = Date> {
        let today = self.zone.local(self.now).date();
        let week = (0..7).filter_map(move |days: i32| today.checked_add(days.days()).ok());
        let dated = self.spec.windows(self.way).iter().filter_map(Window::date);
        let around =
            dated.flat_map(|date| [date.yesterday().ok(), Some(date), date.tomorrow().ok()]);
        week.chain(around.flatten())
    }

    /// Whether a window overlaps a part of a service day. True if there are no windows.
    fn travels_during(&self, date: Date, from: SignedDuration, until: SignedDuration) -> bool {
        let operator = self.operator;
        if self.hours.is_none() || operator.lacks_zone {
            return true;
        }
        let is_one_trip = until - from < WHOLE_DAY;
        let timetable_zone = operator.network.zone();
        let day = service_day_start(date, timetable_zone.as_ref().unwrap_or(&operator.zone));
        let times = day.and_then(|day| day.checked_add(from).ok().zip(day.checked_add(until).ok()));
        let Some((start, end)) = times else {
            return true;
        };
        let is_for = |occurrence: Occurrence| {
            let mut window = self.watched_during(occurrence);
            let mut ride = Period::between(start, end);
            // Of the trips that are under way at a single time, only the nearest is the rider's.
            if is_one_trip && let Times::At(_) = occurrence.times {
                let boards = occurrence.start + self.starts_after;
                window = Period::between(boards - NEAREST_DEPARTURE, boards + NEAREST_DEPARTURE);
                ride = Period::between(start, start + SignedDuration::from_secs(2));
            }
            window.overlaps(ride)
        };
        self.occurrences(start).into_iter().any(is_for)
    }
}

//! Which trip of the timetable an update is about, and on which service day.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::update::{StopUpdate, TripUpdate};
use crate::transit::{Call, Schedule, Trip, Zone, service_day_start};

/// A run that is further than this from an update's times is that of another day.
const HALF_A_DAY: i64 = 12 * 3600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Id,
    SimilarId,
    Start,
}

/// From the surest method to the least sure.
pub(super) const METHODS: [Method; 3] = [Method::Id, Method::SimilarId, Method::Start];

impl Method {
    /// The trips that may be meant, on whatever day. Each group is tried if the last has none.
    pub fn candidates<'s>(self, update: &TripUpdate, schedule: &'s Schedule) -> Vec<Vec<Trip<'s>>> {
        let is_on_route = |trip: &Trip| {
            trip.route() == update.route_id
                && (update.direction.zip(trip.direction())).is_none_or(|(a, b)| a == b)
        };
        match self {
            Self::Id => vec![Vec::from_iter(schedule.trip(update.trip_id))],
            Self::SimilarId => {
                let similar = Vec::from_iter(schedule.trips_like(update.trip_id));
                let ends_so = |trip: &Trip| trip.id().ends_with(update.trip_id);
                let (whole, without_path) = similar.into_iter().partition(ends_so);
                // Other feeds put an agency before the timetable's id.
                let unprefixed = update.trip_id.split_once(['_', ':']);
                let unprefixed = unprefixed.and_then(|(_, id)| schedule.trip(id));
                let unprefixed = Vec::from_iter(unprefixed.filter(is_on_route));
                vec![whole, without_path, unprefixed]
            }
            Self::Start => {
                let starting = update.start_time.into_iter();
                let starting = starting.flat_map(|at| schedule.trips_starting(update.route_id, at));
                vec![starting.filter(is_on_route).collect()]
            }
        }
    }
}

/// The service days around now, each with the POSIX time that its times count from.
pub(super) struct Days {
    zone: Zone,
    now: i64,
    near: Vec<(Date, i64)>,
}

impl Days {
    pub fn around(now: Timestamp, zone: &Zone) -> Self {
        let today = zone.local(now).date();
        let days = (-2..=1).filter_map(|offset: i32| today.checked_add(offset.days()).ok());
        let with_start = |day| Some((day, service_day_start(day, zone)?.as_second()));
        Self {
            zone: zone.clone(),
            now: now.as_second(),
            near: days.filter_map(with_start).collect(),
        }
    }

    fn start_of(&self, day: Date) -> Option<i64> {
        let known = self.near.iter().find(|(own, _)| *own == day);
        let start = || Some(service_day_start(day, &self.zone)?.as_second());
        known.map(|(_, start)| *start).or_else(start)
    }

    /// The day of an update's run, and its start. `shift` is how much later than `calls` it runs.
    pub fn of_run(
        &self,
        stated: Option<Date>,
        placed: &[Option<&StopUpdate>],
        calls: &[Call],
        shift: i32,
        runs_on: impl Fn(Date) -> bool,
    ) -> Option<(Date, i64)> {
        let implied_start = implied_start(placed, calls).map(|start| start - i64::from(shift));
        let fits_times = |(_, start): &(Date, i64)| {
            implied_start.is_none_or(|implied| (implied - start).abs() <= HALF_A_DAY)
        };
        let mut running = self.near.iter().copied().filter(|(day, _)| runs_on(*day));
        if let Some(stated) = stated {
            let own = self.start_of(stated).map(|start| (stated, start));
            // Some feeds give the calendar's date after midnight, so times outrank the date.
            if own.as_ref().is_some_and(fits_times) {
                return own.filter(|_| runs_on(stated));
            }
            let by_times = running.find(fits_times);
            return by_times.or(own.filter(|_| runs_on(stated)));
        }
        if implied_start.is_some() {
            return running.find(fits_times);
        }
        let first = i64::from(calls.first()?.departure) + i64::from(shift);
        let last = i64::from(calls.last()?.arrival) + i64::from(shift);
        running.min_by_key(|(_, start)| (start + first - self.now).max(self.now - start - last))
    }
}

/// The start of the service day, if the first stop with a time were on time.
fn implied_start(placed: &[Option<&StopUpdate>], calls: &[Call]) -> Option<i64> {
    placed.iter().zip(calls).find_map(|(stop, call)| {
        let stop = stop.as_ref()?;
        let time = stop.arrival.known_time().or(stop.departure.known_time())?;
        Some(time - i64::from(call.arrival))
    })
}

//! Trips that alerts cancel, which count as cancelled whatever the trip feed says.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::commute::headline::{Headline, Scope};
use crate::commute::situation::{OperatorView, World};
use crate::incident::Tracked;
use crate::live::{Board, Boards, LiveByOperator};
use crate::reach::{Part, Place, TripRun};
use crate::transit::{Period, Schedule, Zone, service_day_start};

/// For each operator that is in both `world` and `live`.
pub fn boards<'a>(world: &'a World, live: &'a LiveByOperator, now: Timestamp) -> Boards<'a> {
    let boards = live.iter().filter_map(|(id, live)| {
        let operator = world.get(id)?;
        let board = Board::new(&operator.network, live, &operator.zone, now);
        let cancelled = cancelled_runs(operator, &live.schedule, now);
        Some((id.as_str(), board.with_cancelled(cancelled)))
    });
    Boards::new(boards.collect())
}

fn cancelled_runs<'a>(
    operator: &'a OperatorView,
    schedule: &Schedule,
    now: Timestamp,
) -> Vec<(&'a str, Option<Date>)> {
    let mut runs = Vec::new();
    for tracked in operator.incidents.values().flat_map(|it| it.live()) {
        let parts = tracked.reach.iter().flat_map(|reach| &reach.parts);
        for trip in parts.filter_map(|part| cancelled_trip(tracked, part)) {
            // The reach does not say which of its many runs is meant.
            if (schedule.trip(&trip.id)).is_some_and(|it| !it.is_frequency_based()) {
                let days = days_of(trip, tracked, operator, now).into_iter();
                runs.extend(days.map(|(day, _)| (trip.id.as_str(), Some(day))));
            }
        }
    }
    runs
}

/// Whether this part of an alert cancels the trip that calls somewhere at `due`.
pub(super) fn cancels(
    tracked: &Tracked,
    part: &Part,
    operator: &OperatorView,
    (id, due): (&str, Timestamp),
) -> bool {
    let trip = cancelled_trip(tracked, part).filter(|trip| trip.id.as_str() == id);
    let days = trip.map(|trip| days_of(trip, tracked, operator, due));
    days.is_some_and(|days| days.iter().any(|(_, run)| run.contains(due)))
}

pub(super) fn cancelled_trip<'a>(tracked: &Tracked, part: &'a Part) -> Option<&'a TripRun> {
    let trip = part.trip.as_ref()?;
    let scope = Scope::Trips {
        at_some_stops: part.place != Place::Everywhere,
    };
    let is_cancelled = Headline::of(&tracked.alert, scope, None) == Headline::TripCancelled;
    (is_cancelled && part.place == Place::Everywhere).then_some(trip)
}

/// The service days around `near` on which the alert means the trip, each with when it runs.
fn days_of(
    trip: &TripRun,
    tracked: &Tracked,
    operator: &OperatorView,
    near: Timestamp,
) -> Vec<(Date, Period)> {
    let zone = operator.network.zone();
    let zone = zone.as_ref().unwrap_or(&operator.zone);
    let yesterday = zone.local(near).date().saturating_sub(1.day());
    let days = yesterday.series(1.day()).take(3);
    let runs = days.filter_map(|day| Some((day, run_on(trip, day, zone)?)));
    let is_meant = |(day, run): &(Date, Period)| match trip.date {
        Some(date) => date == *day,
        None => tracked.impact().any(|impact| impact.overlaps(*run)),
    };
    runs.filter(is_meant).collect()
}

fn run_on(trip: &TripRun, day: Date, zone: &Zone) -> Option<Period> {
    let start = service_day_start(day, zone)?;
    let at = |seconds: i32| start.checked_add(SignedDuration::from_secs(seconds.into()));
    let times = || trip.calls.iter().filter_map(|call| call.1);
    let leaves = at(times().min()?).ok()?;
    let arrives = at(times().max()?.saturating_add(1)).ok()?;
    Some(Period::between(leaves, arrives))
}

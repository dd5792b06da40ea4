//! When a rider would next set out into a suspension.

use jiff::civil::{Time, time};
use jiff::{RoundMode, SignedDuration, Timestamp, TimestampRound, ToSpan, Unit};

use crate::commute::rider::Rider;
use crate::commute::subscription::DEFAULT_LEAD;
use crate::incident::Tracked;
use crate::transit::Period;

const EARLIEST: Time = time(6, 0, 0, 0);
const LATEST: Time = time(22, 0, 0, 0);
const DAYTIME: Time = time(9, 0, 0, 0);
/// Riders who set out within these minutes share one search.
const STEP_MINUTES: i64 = 5;

/// The least is the one to speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    is_outside_own_times: bool,
    pub at: Timestamp,
    /// Outside their times, this picks the way that they ride next.
    next_window: Option<Timestamp>,
}

impl Moment {
    /// `None` if the alert is in effect neither at their times nor at those asked about.
    pub fn of(rider: &Rider, tracked: &Tracked, asked: Option<&[Period]>) -> Option<Self> {
        let lead = rider.spec.lead.unwrap_or(DEFAULT_LEAD).signed();
        let mut own = Vec::new();
        for occurrence in rider.occurrences(rider.now) {
            let watched = rider.watched_during(occurrence);
            let told_in = Period {
                start: occurrence.start.checked_sub(lead).ok(),
                ..watched
            };
            let boards = occurrence.start.checked_add(rider.starts_after).ok();
            if asked.is_none() || !occurrence.times.is_all_day() {
                let is_meant = asked.is_none_or(|all| all.iter().any(|it| it.overlaps(told_in)));
                own.extend(is_meant.then_some(Period {
                    start: boards,
                    ..watched
                }));
            }
        }
        let in_own_times = first_in(rider, tracked, &own);
        let at = in_own_times.or_else(|| match asked {
            Some(asked) => first_in(rider, tracked, asked),
            None if rider.hours.is_none() => first_in(rider, tracked, &[Period::ALWAYS]),
            None => None,
        });
        Some(Self {
            is_outside_own_times: in_own_times.is_none(),
            at: at?,
            next_window: rider.hours.and_then(|hours| hours.next_opening()),
        })
    }
}

/// The first time from now on that is in one of the periods, and in the alert's impact.
fn first_in(rider: &Rider, tracked: &Tracked, periods: &[Period]) -> Option<Timestamp> {
    let first_in_both = |one: Period, other: Period| {
        let at = one
            .start
            .max(other.start)
            .unwrap_or(rider.now)
            .max(rider.now);
        let is_in_both = |at: &Timestamp| one.contains(*at) && other.contains(*at);
        // Work that starts at night is mostly met the next day.
        let by_day = daytime_after(rider, at).filter(|_| at > rider.now);
        by_day.filter(is_in_both).or(Some(at)).filter(is_in_both)
    };
    let pairs = tracked
        .impact()
        .flat_map(|impact| periods.iter().map(move |it| (impact, *it)));
    pairs
        .filter_map(|(one, other)| first_in_both(one, other))
        .min()
}

/// `None` if it is day already, or one of the rider's own times of day.
fn daytime_after(rider: &Rider, at: Timestamp) -> Option<Timestamp> {
    let local = rider.zone.local(at);
    if (EARLIEST..LATEST).contains(&local.time()) || rider.spec.has_timed_ride() {
        return None;
    }
    let days = i32::from(local.time() >= LATEST);
    let date = local.date().saturating_add(days.days());
    rider.zone.first_instant(date.to_datetime(DAYTIME))
}

/// Up to the next step. The seconds of a minute that has just begun do not count.
pub fn rounded(at: Timestamp) -> Option<Timestamp> {
    let steps = TimestampRound::new()
        .smallest(Unit::Minute)
        .increment(STEP_MINUTES);
    let at = at.checked_sub(SignedDuration::from_secs(59)).ok()?;
    at.round(steps.mode(RoundMode::Ceil)).ok()
}

//! A subscription as it stands at one moment: its ids resolved, and its windows placed in time.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};

use super::filter::Filter;
use super::reason::Reason;
use super::situation::OperatorView;
use super::subscription::{DEFAULT_LEAD, Spec, Subscription};
use crate::transit::{Period, Zone};

/// Updates and all-clears go on for this long after a window closes: someone who was told on their
/// way in still wants to hear how it ended.
const REPLIES_AFTER_WINDOW: SignedDuration = SignedDuration::from_hours(1);
/// A timetable that takes longer than this may never come, and must not hold alerts back for good.
const WAIT_FOR_ZONE: SignedDuration = SignedDuration::from_mins(5);
/// No zone is further ahead of UTC.
const LARGEST_OFFSET: SignedDuration = SignedDuration::from_hours(14);

pub struct Rider<'a> {
    pub id: &'a str,
    pub spec: &'a Spec,
    pub operator: &'a OperatorView,
    pub filter: Filter,
    /// The zone that times are shown in.
    pub zone: &'a Zone,
    /// The zone of its windows, nights and briefings. With none, no clock holds anything back.
    pub known_zone: Option<&'a Zone>,
    /// `None` for a subscription that can be told at any time.
    pub hours: Option<Hours>,
    pub pause_ends: Option<Timestamp>,
    pub now: Timestamp,
}

/// A subscription's windows around the present, each opening early by its lead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hours {
    /// What is left of the open window.
    pub open: Option<Period>,
    pub next: Option<Period>,
    /// The start of the window that is open, or that closed less than an hour ago.
    pub replies_since: Option<Timestamp>,
}

impl<'a> Rider<'a> {
    pub fn new(subscription: &'a Subscription, operator: &'a OperatorView, now: Timestamp) -> Self {
        let spec = &subscription.spec;
        let known_zone = operator.zone_of(spec);
        let zone_of_windows = known_zone.filter(|_| spec.has_windows());
        Self {
            now,
            id: &subscription.id,
            spec,
            operator,
            filter: operator.filter(subscription),
            zone: known_zone.unwrap_or(&operator.zone),
            known_zone,
            hours: zone_of_windows.map(|zone| Hours::new(spec, zone, now)),
            pause_ends: spec
                .paused_until
                .and_then(|day| end_of_pause(day, known_zone)),
        }
    }

    /// Fails while its windows wait for a timetable that is loading, and will name their zone.
    pub fn check_zone_is_not_awaited(&self, now: Timestamp) -> Result<(), Reason> {
        let operator = self.operator;
        let needs_zone = self.known_zone.is_none() && self.spec.has_windows();
        if !needs_zone || !operator.awaits_network || operator.has_timetable_error {
            return Ok(());
        }
        let loading_since = operator.timetable_failing_since;
        let until = loading_since.map(|since| since + WAIT_FOR_ZONE);
        if until.is_none_or(|until| now < until) {
            Err(Reason::AwaitsZone(until))
        } else {
            Ok(())
        }
    }

    pub fn paused_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.pause_ends.filter(|end| *end > now)
    }
}

/// When `day` starts. With no zone, when it first starts anywhere, so that none of it is missed.
pub fn end_of_pause(day: Date, zone: Option<&Zone>) -> Option<Timestamp> {
    let midnight = day.to_datetime(Time::midnight());
    match zone {
        Some(zone) => zone.first_instant(midnight),
        None => Zone::UTC
            .first_instant(midnight)?
            .checked_sub(LARGEST_OFFSET)
            .ok(),
    }
}

impl Hours {
    fn new(spec: &Spec, zone: &Zone, now: Timestamp) -> Self {
        let mut hours = Self::default();
        let lead = spec.lead.map_or(DEFAULT_LEAD, |lead| lead.signed());
        for window in &spec.when {
            let lead = if window.is_all_day() {
                SignedDuration::ZERO
            } else {
                lead
            };
            for occurrence in window.occurrences(zone, now) {
                if let Some((start, end)) = occurrence.start.zip(occurrence.end) {
                    hours.add(start.checked_sub(lead).unwrap_or(start), end, now);
                }
            }
        }
        hours
    }

    fn add(&mut self, start: Timestamp, end: Timestamp, now: Timestamp) {
        if start > now {
            let window = Period::between(start, end);
            self.next = Some(self.next.map_or(window, |next| next.min(window)));
        } else if now.duration_since(end) < REPLIES_AFTER_WINDOW {
            self.replies_since = Some(self.replies_since.map_or(start, |since| since.min(start)));
            if now < end {
                self.open = self.open.max(Some(Period::between(now, end)));
            }
        }
    }

    pub fn next_opening(self) -> Option<Timestamp> {
        self.next.and_then(|next| next.start)
    }

    /// Whether a period falls in the open window or the next.
    pub fn overlaps(self, period: Period) -> bool {
        let overlaps = |window: Period| window.overlaps(period);
        self.open.is_some_and(overlaps) || self.next.is_some_and(overlaps)
    }
}

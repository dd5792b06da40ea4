//! Whether now is the time to tell a rider.

use jiff::civil::{Date, Time, time};
use jiff::{SignedDuration, Timestamp};

use super::reason::Reason;
use super::rider::{Hours, Rider};
use super::situation::Audience;
use super::subscription::DEFAULT_BRIEFING;
use super::thread::{Told, Warned};
use crate::incident::{FASTEST_CLOCK, Tracked};
use crate::transit::{Effect, Period, Zone};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// How far ahead a closure of more than a day is announced.
const LONG_CLOSURE_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Impact that resumes after a longer break than this earns another reminder.
const FORGOTTEN_AFTER: SignedDuration = SignedDuration::from_hours(72);
/// A briefing that the rider set for the night may go out this late, and then waits for morning.
const NIGHT_BRIEFING_GRACE: SignedDuration = SignedDuration::from_hours(1);
const NIGHT_STARTS: Time = time(22, 0, 0, 0);
const NIGHT_ENDS: Time = time(6, 0, 0, 0);

/// How an incident is told for the first time. If subscriptions differ, the first variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    AtOnce,
    DailyBriefing,
}

impl Rider<'_> {
    /// Whether an alert that the rider has not heard of is to be told now, and how.
    pub fn urgency(
        &self,
        tracked: &Tracked,
        audience: Audience,
        now: Timestamp,
    ) -> Result<Urgency, Reason> {
        self.is_listening(now)?;
        if audience == Audience::Machine && self.hours.is_none() {
            return Ok(Urgency::AtOnce);
        }
        let impact = tracked.next_impact(now).ok_or(Reason::Past)?;
        let allowed = &tracked.alert.communication;
        // A fast clock that sets the alert's start sets this one too.
        let is_allowed = |period: &Period| {
            let by_a_fast_clock =
                tracked.begun_by.is_some() && period.contains(now + FASTEST_CLOCK);
            period.contains(now) || by_a_fast_clock
        };
        if !allowed.is_empty() && !allowed.iter().any(is_allowed) {
            let next_start = allowed
                .iter()
                .find_map(|period| period.remaining(now)?.start);
            return Err(Reason::Embargoed(next_start));
        }
        match (self.hours, impact.start) {
            (Some(hours), _) if self.meets_windows(tracked, hours, now) => Ok(Urgency::AtOnce),
            (Some(hours), _) => Err(Reason::MissesWindow(hours.next_opening())),
            (None, None) => Ok(Urgency::AtOnce),
            (None, Some(start)) => self.urgency_of_planned_work(tracked, start, now),
        }
    }

    /// Whether a window is open, if there are any, and no pause is in force.
    pub fn is_listening(&self, now: Timestamp) -> Result<(), Reason> {
        match (self.paused_until(now), self.hours) {
            (Some(end), _) => Err(Reason::Paused(end)),
            (None, None) => self.check_zone_is_not_awaited(now),
            (None, Some(hours)) if hours.open.is_none() => {
                Err(Reason::WindowClosed(hours.next_opening()))
            }
            _ => Ok(()),
        }
    }

    /// Whether the impact falls in this window or the next. A long closure counts a week ahead.
    fn meets_windows(&self, tracked: &Tracked, hours: Hours, now: Timestamp) -> bool {
        let alert = &tracked.alert;
        let is_closure = alert.effect.or_named_in(&alert.header) == Effect::NoService;
        tracked.impact().any(|period| {
            hours.overlaps(period) || (is_closure && self.is_long_and_coming_soon(period, now))
        })
    }

    /// Whether a period starts within a week, lasts over a day, and falls in one of the windows.
    fn is_long_and_coming_soon(&self, period: Period, now: Timestamp) -> bool {
        let Some(start) = period.start else {
            return false;
        };
        let is_soon = start > now && start.duration_since(now) <= LONG_CLOSURE_NOTICE;
        let is_long = period.end.is_none_or(|end| end.duration_since(start) > DAY);
        let mut windows = self.windows_around(start);
        is_soon && is_long && windows.any(|window| window.overlaps(period))
    }

    /// A rider with no windows hears of planned work in the last daily briefing before it starts.
    fn urgency_of_planned_work(
        &self,
        tracked: &Tracked,
        start: Timestamp,
        now: Timestamp,
    ) -> Result<Urgency, Reason> {
        let Some(zone) = self.known_zone else {
            // With no time of day to go by, it is told a day ahead.
            let due = start - DAY;
            return (due <= now)
                .then_some(Urgency::DailyBriefing)
                .ok_or(Reason::Planned(due));
        };
        let briefing_at = self.spec.briefing_at.unwrap_or(DEFAULT_BRIEFING);
        let Daily { last, next } = Daily::around(briefing_at, zone, now);
        if let Some(morning) = self.end_of_night(now)
            && now.duration_since(last) > NIGHT_BRIEFING_GRACE
        {
            return Err(Reason::Planned(start.min(morning).min(next)));
        }
        let belongs_in_last_briefing = tracked.first_seen <= last && start <= next.max(last + DAY);
        // Tonight's work, published after today's briefing, is better told now than when it starts.
        let starts_tonight = start < next && self.end_of_night(start).is_some();
        if belongs_in_last_briefing || starts_tonight {
            Ok(Urgency::DailyBriefing)
        } else {
            Err(Reason::Planned(start.min(next)))
        }
    }

    /// Whether a change to what the rider was told may notify them now.
    pub fn may_update(
        &self,
        tracked: &Tracked,
        told: &Told,
        audience: Audience,
        now: Timestamp,
    ) -> Result<(), Reason> {
        let changed_while_in_effect = tracked
            .impact()
            .any(|period| period.contains(now) && period.has_started(tracked.changed_at));
        self.may_reply(
            changed_while_in_effect && !told.was_planned(),
            audience,
            now,
        )?;
        let Some(hours) = self.hours else {
            return Ok(());
        };
        let matters_now = tracked.impact().any(|period| period.contains(now))
            || self.meets_windows(tracked, hours, now)
            || told.impact.is_some_and(|impact| hours.overlaps(impact));
        if matters_now {
            Ok(())
        } else {
            Err(Reason::MissesWindow(hours.next_opening()))
        }
    }

    /// Whether an all-clear may notify the rider now. One that had to wait is sent only if the
    /// rider still expects the disruption.
    pub fn may_clear(
        &self,
        told: &Told,
        ended_at: Timestamp,
        audience: Audience,
        now: Timestamp,
    ) -> Result<(), Reason> {
        let had_started = told
            .impact
            .is_none_or(|impact| impact.has_started(ended_at));
        // Nobody expects yesterday's delay today, but a rider who was told of a closure is still
        // planning around it.
        let is_expected_at = |at: Timestamp| match told.last_end {
            Some(_) if told.is_passing => false,
            Some(end) => end > at,
            None => told.effect.or_named_in(&told.header).is_lasting() || !had_started,
        };
        match self.may_reply(!told.was_planned(), audience, now) {
            Ok(()) => {}
            Err(reason) if reason.lapses().is_some_and(is_expected_at) => return Err(reason),
            Err(_) => return Err(Reason::EndedQuietly),
        }
        let window_opened = self.hours.and_then(|hours| hours.replies_since);
        let listening_since = window_opened.max(self.pause_ends);
        let waited_for_morning =
            self.hours.is_none() && told.was_planned() && self.end_of_night(ended_at).is_some();
        let has_waited =
            waited_for_morning || listening_since.is_some_and(|since| since > ended_at);
        if has_waited && !is_expected_at(now) {
            return Err(Reason::EndedQuietly);
        }
        Ok(())
    }

    /// Whether an alert is a delay in effect now, whose only end is midnight tonight. Feeds that
    /// date their alerts by the day give that end to a delay of any length.
    pub fn expects_to_pass(&self, tracked: &Tracked) -> bool {
        let midnight = Daily::around(Time::midnight(), &self.operator.zone, self.now).next;
        let is_in_effect = tracked.impact().any(|period| period.contains(self.now));
        is_in_effect && tracked.firm_end() == Some(midnight) && tracked.alert.is_mainly_a_delay()
    }

    /// Whether an alert came while no window was open.
    pub fn was_away_for(&self, tracked: &Tracked) -> bool {
        let window_opened = self.hours.and_then(|hours| hours.replies_since);
        window_opened.is_some_and(|opened| tracked.first_seen < opened)
    }

    /// People with no windows are left alone at night, unless it `is_urgent`: in effect, and not
    /// announced beforehand.
    fn may_reply(&self, is_urgent: bool, audience: Audience, now: Timestamp) -> Result<(), Reason> {
        match (self.paused_until(now), self.hours) {
            (Some(end), _) => Err(Reason::Paused(end)),
            (None, Some(hours)) if hours.replies_since.is_none() => {
                Err(Reason::WindowClosed(hours.next_opening()))
            }
            (None, None) if !is_urgent && audience != Audience::Machine => {
                match self.end_of_night(now) {
                    Some(morning) => Err(Reason::Night(morning)),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// How much of the alert's impact a message sent now would warn the rider of.
    pub fn warned(&self, tracked: &Tracked) -> Warned {
        let Some(hours) = self.hours else {
            return Warned::ForGood;
        };
        let in_open_window = |period: &Period| hours.open.is_some_and(|open| period.overlaps(open));
        let last_period = tracked.impact().filter(in_open_window).last();
        match last_period.map(|period| period.end) {
            None => Warned::NotYet,
            Some(None) => Warned::ForGood,
            Some(Some(end)) => extend_warning(tracked, end),
        }
    }

    /// Whether a reminder may go now. `None` if no period is left to remind the rider of.
    pub fn reminder(
        &self,
        tracked: &Tracked,
        warned: Warned,
        now: Timestamp,
    ) -> Option<Result<(), Reason>> {
        let hours = self.hours?;
        let needs_reminder = |period: &Period| match warned {
            Warned::NotYet => true,
            Warned::Until(end) => starts_long_after(*period, end),
            Warned::ForGood => false,
        };
        let period = tracked
            .impact()
            .filter(needs_reminder)
            .find(|period| !period.has_ended(now))?;
        if hours.open.is_some_and(|open| period.overlaps(open)) {
            Some(self.is_listening(now))
        } else {
            Some(Err(Reason::AwaitsImpact(hours.next_opening())))
        }
    }

    /// The periods still to come, from the first that meets this window or the next if any does.
    pub fn periods_ahead(&self, tracked: &Tracked, now: Timestamp) -> Vec<Period> {
        let mut ahead: Vec<Period> = tracked
            .impact()
            .filter_map(|period| period.remaining(now))
            .collect();
        let first_in_window = self
            .hours
            .and_then(|hours| ahead.iter().position(|period| hours.overlaps(*period)));
        ahead.split_off(first_in_window.unwrap_or(0))
    }

    /// When morning comes, if `at` is in the rider's night.
    fn end_of_night(&self, at: Timestamp) -> Option<Timestamp> {
        let zone = self.known_zone?;
        let local = zone.local(at).time();
        let is_night = local >= NIGHT_STARTS || local < NIGHT_ENDS;
        is_night.then(|| Daily::around(NIGHT_ENDS, zone, at).next)
    }
}

/// A warning that lasts until `end` also covers the periods that follow with no long break.
pub fn extend_warning(tracked: &Tracked, mut end: Timestamp) -> Warned {
    for period in tracked.impact() {
        if starts_long_after(period, end) {
            continue;
        }
        match period.end {
            Some(later) => end = end.max(later),
            None => return Warned::ForGood,
        }
    }
    Warned::Until(end)
}

fn starts_long_after(period: Period, end: Timestamp) -> bool {
    period
        .start
        .is_some_and(|start| start.duration_since(end) > FORGOTTEN_AFTER)
}

/// The occurrences of a local time of day on either side of an instant.
struct Daily {
    /// At or before the instant.
    last: Timestamp,
    next: Timestamp,
}

impl Daily {
    fn around(time: Time, zone: &Zone, now: Timestamp) -> Self {
        let today = zone.local(now).date();
        let on = |date: Date| zone.first_instant(date.to_datetime(time)).unwrap_or(now);
        if on(today) <= now {
            Self {
                last: on(today),
                next: on(today.tomorrow().unwrap_or(today)),
            }
        } else {
            Self {
                last: on(today.yesterday().unwrap_or(today)),
                next: on(today),
            }
        }
    }
}

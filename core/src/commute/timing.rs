//! Whether now is the time to tell a rider.

use jiff::civil::{Time, time};
use jiff::{SignedDuration, Timestamp};

use super::rider::{Hours, Rider};
use super::thread::{Told, Warned};
use super::{Audience, Reason};
use crate::incident::Tracked;
use crate::transit::{Effect, Period, Zone};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const LONG_CLOSURE_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Impact that resumes after a longer break than this earns another reminder.
const FORGOTTEN_AFTER: SignedDuration = SignedDuration::from_hours(72);
pub const DEFAULT_BRIEFING: Time = time(16, 0, 0, 0);
const NIGHT_STARTS: Time = time(22, 0, 0, 0);
const NIGHT_ENDS: Time = time(6, 0, 0, 0);

/// The better occasion is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    AtOnce,
    DailyBriefing,
}

impl Rider<'_> {
    /// Whether an alert that the rider has not heard of is to be told now.
    pub fn urgency(
        &self,
        alert: &Tracked,
        audience: Audience,
        now: Timestamp,
    ) -> Result<Urgency, Reason> {
        self.is_listening(now)?;
        if audience == Audience::Machine && self.hours.is_none() {
            return Ok(Urgency::AtOnce);
        }
        let impact = alert.next_impact(now).ok_or(Reason::Past)?;
        let notice = &alert.alert.communication;
        if !notice.is_empty() && !notice.iter().any(|period| period.contains(now)) {
            return Err(Reason::Embargoed(
                notice
                    .iter()
                    .find_map(|period| period.remaining(now)?.start),
            ));
        }
        match (self.hours, impact.start) {
            (Some(hours), _) if self.is_concerned_by(alert, hours, now) => Ok(Urgency::AtOnce),
            (Some(hours), _) => Err(Reason::MissesWindow(hours.next_opening())),
            (None, None) => Ok(Urgency::AtOnce),
            (None, Some(start)) => self.planned_work(alert, start, now),
        }
    }

    /// Whether a window is open, if there are any, and no pause is in force.
    pub fn is_listening(&self, now: Timestamp) -> Result<(), Reason> {
        match (self.paused_until(now), self.hours) {
            (Some(end), _) => Err(Reason::Paused(end)),
            (None, Some(hours)) if hours.open.is_none() => {
                Err(Reason::WindowClosed(hours.next_opening()))
            }
            _ => Ok(()),
        }
    }

    fn is_concerned_by(&self, alert: &Tracked, hours: Hours, now: Timestamp) -> bool {
        let is_long_closure_ahead = |period: Period| {
            period.start.is_some_and(|start| {
                let mut windows = self
                    .spec
                    .when
                    .iter()
                    .flat_map(|window| window.occurrences(self.zone, start));
                start > now
                    && start.duration_since(now) <= LONG_CLOSURE_NOTICE
                    && period.end.is_none_or(|end| end.duration_since(start) > DAY)
                    && windows.any(|window| window.overlaps(period))
            })
        };
        let is_closure = alert.alert.effect.or_named_in(&alert.alert.header) == Effect::NoService;
        alert.impact().any(|period| {
            hours.touches(Some(period)) || (is_closure && is_long_closure_ahead(period))
        })
    }

    fn planned_work(
        &self,
        alert: &Tracked,
        start: Timestamp,
        now: Timestamp,
    ) -> Result<Urgency, Reason> {
        let (last, next) = around(
            self.spec.briefing_at.unwrap_or(DEFAULT_BRIEFING),
            self.zone,
            now,
        );
        let was_in_last_briefing = alert.first_seen <= last && start <= next.max(last + DAY);
        // Tonight's work, published after today's briefing, is better told now than when it starts.
        let would_wake_them = start < next && self.night_ends(start).is_some();
        match self.night_ends(now) {
            Some(morning) if now.duration_since(last) > SignedDuration::from_hours(1) => {
                Err(Reason::Planned(start.min(morning).min(next)))
            }
            _ if was_in_last_briefing || would_wake_them => Ok(Urgency::DailyBriefing),
            _ => Err(Reason::Planned(start.min(next))),
        }
    }

    /// Whether a change to what the rider was told may notify them now.
    pub fn may_update(
        &self,
        alert: &Tracked,
        told: &Told,
        audience: Audience,
        now: Timestamp,
    ) -> Result<(), Reason> {
        let is_in_effect = alert.impact().any(|period| period.contains(now));
        let was_live_when_changed = alert
            .impact()
            .any(|p| p.contains(now) && p.has_started(alert.changed_at));
        self.may_reply(was_live_when_changed && !told.was_planned(), audience, now)?;
        match self.hours {
            Some(hours)
                if !is_in_effect
                    && !self.is_concerned_by(alert, hours, now)
                    && !hours.touches(told.impact) =>
            {
                Err(Reason::MissesWindow(hours.next_opening()))
            }
            _ => Ok(()),
        }
    }

    /// Whether an all-clear may notify the rider now. One that has gone stale is never sent.
    pub fn may_clear(
        &self,
        told: &Told,
        ended_at: Timestamp,
        audience: Audience,
        now: Timestamp,
    ) -> Result<(), Reason> {
        let was_in_effect = told
            .impact
            .is_none_or(|impact| impact.has_started(ended_at));
        // Nobody expects yesterday's delay today, but a rider told of a closure is still planning around it.
        let still_expected = |at: Timestamp| match told.last_end {
            Some(end) => end > at,
            None => told.effect.or_named_in(&told.header).is_lasting() || !was_in_effect,
        };
        if let Err(reason) = self.may_reply(!told.was_planned(), audience, now) {
            return Err(if reason.lapses().is_some_and(still_expected) {
                reason
            } else {
                Reason::EndedQuietly
            });
        }
        let listening_since = self
            .hours
            .and_then(|hours| hours.replies_since)
            .max(self.pause_ends);
        let slept_through =
            self.hours.is_none() && told.was_planned() && self.night_ends(ended_at).is_some();
        let is_fresh = !slept_through && listening_since.is_none_or(|since| since <= ended_at);
        if is_fresh || still_expected(now) {
            Ok(())
        } else {
            Err(Reason::EndedQuietly)
        }
    }

    /// Only what is live and was not announced is urgent enough for the night.
    fn may_reply(&self, is_urgent: bool, audience: Audience, now: Timestamp) -> Result<(), Reason> {
        match (self.paused_until(now), self.hours) {
            (Some(end), _) => Err(Reason::Paused(end)),
            (None, Some(hours)) if hours.replies_since.is_none() => {
                Err(Reason::WindowClosed(hours.next_opening()))
            }
            (None, None) if !is_urgent && audience != Audience::Machine => self
                .night_ends(now)
                .map_or(Ok(()), |morning| Err(Reason::Night(morning))),
            _ => Ok(()),
        }
    }

    /// If the alert's impact is upon the rider now, until when it runs without a long break.
    pub fn warned(&self, alert: &Tracked) -> Warned {
        let Some(hours) = self.hours else {
            return Warned::ForGood;
        };
        let reached = hours
            .open
            .and_then(|open| alert.impact().filter(|period| period.overlaps(open)).last());
        reached.map_or(Warned::NotYet, |period| {
            period
                .end
                .map_or(Warned::ForGood, |end| run_from(alert, end))
        })
    }

    /// Whether the rider is owed a reminder: `Ok` now, or a reason that lapses when one may be.
    pub fn reminder(
        &self,
        alert: &Tracked,
        warned: Warned,
        now: Timestamp,
    ) -> Option<Result<(), Reason>> {
        let hours = self.hours?;
        let is_forgotten = |period: &Period| match warned {
            Warned::NotYet => true,
            Warned::Until(end) => period
                .start
                .is_some_and(|start| start.duration_since(end) > FORGOTTEN_AFTER),
            Warned::ForGood => false,
        };
        let period = alert
            .impact()
            .filter(is_forgotten)
            .find(|period| !period.has_ended(now))?;
        let has_arrived = hours.open.is_some_and(|open| period.overlaps(open));
        Some(if has_arrived {
            self.is_listening(now)
        } else {
            Err(Reason::AwaitsImpact(hours.next_opening()))
        })
    }

    /// The periods still to come, from the first that meets this window or the next if any does.
    pub fn periods_ahead(&self, alert: &Tracked, now: Timestamp) -> Vec<Period> {
        let mut ahead: Vec<Period> = alert
            .impact()
            .filter_map(|period| period.remaining(now))
            .collect();
        let met = self
            .hours
            .and_then(|hours| ahead.iter().position(|period| hours.touches(Some(*period))));
        ahead.split_off(met.unwrap_or(0))
    }

    fn night_ends(&self, at: Timestamp) -> Option<Timestamp> {
        let local = self.zone.local(at).time();
        (local >= NIGHT_STARTS || local < NIGHT_ENDS).then(|| around(NIGHT_ENDS, self.zone, at).1)
    }
}

/// Follows the alert's periods on from `end`, for as long as no break is long enough to forget them.
pub fn run_from(alert: &Tracked, mut end: Timestamp) -> Warned {
    for period in alert.impact() {
        if period
            .start
            .is_none_or(|start| start.duration_since(end) <= FORGOTTEN_AFTER)
        {
            let Some(later) = period.end else {
                return Warned::ForGood;
            };
            end = end.max(later);
        }
    }
    Warned::Until(end)
}

impl Hours {
    fn touches(self, impact: Option<Period>) -> bool {
        impact.is_some_and(|impact| {
            self.open
                .into_iter()
                .chain(self.next)
                .any(|window| window.overlaps(impact))
        })
    }
}

/// The latest occurrence of a local time of day up to `now`, and the first after it.
fn around(time: Time, zone: &Zone, now: Timestamp) -> (Timestamp, Timestamp) {
    let today = zone.local(now).date();
    let days = [
        today.yesterday().unwrap_or(today),
        today,
        today.tomorrow().unwrap_or(today),
    ];
    let instants = days.map(|date| zone.first_instant(date.to_datetime(time)).unwrap_or(now));
    if instants[1] <= now {
        (instants[1], instants[2])
    } else {
        (instants[0], instants[1])
    }
}

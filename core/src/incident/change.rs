//! What one poll does to one alert.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::model::{Absence, EndWatch, Trust};
use super::{Ended, Ending, Poll, Tracked, relate, resumed};
use crate::transit::{Alert, Period, Topic};

/// An end that is only a guess may lapse before the operator moves it or withdraws the alert.
const GUESS_GRACE: SignedDuration = SignedDuration::from_mins(30);
/// Work that leaves the feed this close to its end has ended on time.
const ON_TIME: SignedDuration = SignedDuration::from_mins(5);

impl Tracked {
    pub(super) fn first_seen(alert: &Arc<Alert>, now: Timestamp) -> Self {
        let mut tracked = Self {
            alert: alert.clone(),
            wording: alert.wording(),
            revision: 1,
            first_seen: now,
            changed_at: now,
            end: EndWatch {
                trust: trust_at_sight(alert, now),
                set_at: now,
            },
            was_about_service: false,
            before_resuming: None,
            absence: None,
            ended: None,
        };
        tracked.ended = tracked
            .own_ending(true, now)
            .map(|how| Ended { at: now, how });
        tracked
    }

    /// The alert after a poll that lists it, or `None` if that changes nothing.
    pub(super) fn listed(&self, alert: &Arc<Alert>, poll: Poll) -> Option<Self> {
        let now = poll.at;
        let is_same = Arc::ptr_eq(&self.alert, alert) || self.alert == *alert;
        let was_dropped = self.ended.is_some_and(|ended| ended.how == Ending::Dropped);
        let expires = self.ended.is_none() && self.expiry().is_some_and(|expiry| expiry <= now);
        if is_same && self.absence.is_none() && !was_dropped && !expires {
            return None;
        }

        let mut next = Self {
            alert: alert.clone(),
            wording: alert.wording(),
            absence: None,
            ..self.clone()
        };
        next.end = self.watch_end(&next, poll);
        next.was_about_service |=
            self.alert.topic == Topic::Service && alert.topic != Topic::Service;
        next.before_resuming = self
            .uncleared()
            .filter(|_| resumed::speaks_of_resuming(&alert.header))
            .cloned();
        let operator_edited = alert.source != self.alert.source;
        if operator_edited && next.differs_from(self, now) {
            next.revision += 1;
            next.changed_at = now;
        }
        let stays_superseded = self
            .ended
            .is_some_and(|ended| ended.how == Ending::Superseded)
            && (next.wording == self.wording || !operator_edited);
        if !stays_superseded {
            let may_resume = !self.outlasts(&next);
            next.ended = next
                .own_ending(may_resume, now)
                .map(|how| match self.ended {
                    Some(ended) if ended.how != Ending::Dropped => ended,
                    // An upgrade that reads old text as "resumed" must not send an all-clear.
                    _ if !operator_edited && how != Ending::Expired => {
                        self.ended.unwrap_or(Ended {
                            at: now,
                            how: Ending::Dropped,
                        })
                    }
                    _ => Ended { at: now, how },
                });
        }
        (next != *self).then_some(next)
    }

    /// The alert after a poll that lacks it, or `None` if that changes nothing.
    pub(super) fn missing(&self, needed: u32, poll: Poll) -> Option<Self> {
        let now = poll.at;
        let absence = match self.absence {
            None => Absence {
                misses: 1,
                needed,
                counted_at: now,
            },
            Some(_) if self.ended.is_some() => return None,
            // Restarts bring extra polls, and must not hurry an all-clear.
            Some(absence) if now.duration_since(absence.counted_at) < poll.interval / 2 => {
                return None;
            }
            Some(absence) => Absence {
                misses: absence.misses + 1,
                needed: needed.max(absence.needed),
                counted_at: now,
            },
        };
        let ends_by = |time: Timestamp| self.firm_end().is_some_and(|end| end <= time);
        let how = if absence.misses >= absence.needed {
            Some(if ends_by(now + ON_TIME) {
                Ending::Expired
            } else {
                Ending::Withdrawn
            })
        } else {
            ends_by(now).then_some(Ending::Expired)
        };
        let ended = self.ended.or(how.map(|how| Ended { at: now, how }));
        Some(Self {
            absence: Some(absence),
            ended,
            ..self.clone()
        })
    }

    /// An entry that cannot be read is still there, so misses no longer run in a row.
    pub(super) fn unreadable(&self) -> Option<Self> {
        (self.absence.is_some() && self.ended.is_none()).then(|| Self {
            absence: None,
            ..self.clone()
        })
    }

    /// Missing, but with no miss counted.
    pub(super) fn perhaps_unreadable(&self, needed: u32, now: Timestamp) -> Self {
        Self {
            absence: Some(Absence {
                misses: 0,
                needed,
                counted_at: now,
            }),
            ..self.clone()
        }
    }

    pub(super) fn is_perhaps_unreadable(&self) -> bool {
        self.absence.is_some_and(|absence| absence.misses == 0)
    }

    /// The alert, ended if its announced time is over.
    pub(super) fn past_firm_end(&self, now: Timestamp) -> Option<Self> {
        self.firm_end()
            .filter(|end| *end <= now)
            .and_then(|_| self.ended_as(Ending::Expired, now))
    }

    pub(super) fn ended_as(&self, how: Ending, now: Timestamp) -> Option<Self> {
        self.ended.is_none().then(|| Self {
            ended: Some(Ended { at: now, how }),
            ..self.clone()
        })
    }

    /// From when a good poll ends it quietly.
    pub(super) fn expiry(&self) -> Option<Timestamp> {
        let is_known_guess = self.end.trust == Trust::Sliding || self.alert.estimated_end;
        let grace = if is_known_guess {
            GUESS_GRACE
        } else {
            SignedDuration::ZERO
        };
        self.alert.end().map(|end| end + grace)
    }

    /// The version that an all-clear has yet to cover.
    fn uncleared(&self) -> Option<&Arc<Alert>> {
        match self.ended.map(|ended| ended.how) {
            None => self.before_resuming.as_ref().or(Some(&self.alert)),
            Some(Ending::Resumed | Ending::Superseded) => None,
            Some(_) => self.before_resuming.as_ref(),
        }
    }

    /// Whether some of this alert would still stand if `next` were an all-clear. Words that did not end it when they
    /// were new do not end it later.
    fn outlasts(&self, next: &Self) -> bool {
        (self.ended.is_none() && next.wording == self.wording)
            || next
                .before_resuming
                .as_ref()
                .is_some_and(|trouble| relate::clears_only_part(&next.alert, trouble))
    }

    fn own_ending(&self, may_resume: bool, now: Timestamp) -> Option<Ending> {
        if may_resume && resumed::says_resumed(&self.alert) {
            Some(Ending::Resumed)
        } else if self.alert.closed {
            Some(Ending::Closed)
        } else {
            self.expiry()
                .filter(|expiry| *expiry <= now)
                .map(|_| Ending::Expired)
        }
    }

    fn differs_from(&self, before: &Self, now: Timestamp) -> bool {
        // The earlier end is read with today's trust, so that finding out that it slides is no change.
        let before = Self {
            end: self.end,
            ..before.clone()
        };
        let schedule = |tracked: &Self| {
            tracked
                .impact()
                .filter_map(|p| p.remaining(now))
                .collect::<Vec<Period>>()
        };
        self.wording != before.wording
            || self.alert.effect != before.alert.effect
            || self.alert.severity != before.alert.severity
            || self.alert.selectors != before.alert.selectors
            || schedule(self) != schedule(&before)
    }

    fn watch_end(&self, next: &Self, poll: Poll) -> EndWatch {
        let now = poll.at;
        if self.alert.end() == next.alert.end()
            && self.alert.estimated_end == next.alert.estimated_end
        {
            return self.end;
        }
        let is_under_way = next
            .alert
            .periods
            .last()
            .is_some_and(|period| period.has_started(now));
        let slides = self
            .alert
            .end()
            .zip(next.alert.end())
            .is_some_and(|(old, new)| {
                let slack = (poll.interval * 2).max(SignedDuration::from_mins(5));
                let (shift, elapsed) =
                    (new.duration_since(old), now.duration_since(self.end.set_at));
                let follows_the_clock = shift <= slack || (shift - elapsed).abs() <= slack;
                let still_a_guess = self.end.trust != Trust::Firm && next.wording == self.wording;
                is_under_way && new > old && (follows_the_clock || still_a_guess)
            });
        EndWatch {
            trust: if slides {
                Trust::Sliding
            } else {
                trust_at_sight(&next.alert, now)
            },
            set_at: now,
        }
    }
}

/// People schedule work to the minute. A delay that ends soon, at an odd second, was timed by a machine.
fn trust_at_sight(alert: &Alert, now: Timestamp) -> Trust {
    let looks_computed = matches!(alert.periods.as_slice(), [only] if only.contains(now))
        && !alert.effect.is_lasting()
        && alert.end().is_some_and(|end| {
            !matches!(end.as_second() % 60, 0 | 59)
                && end.duration_since(now) <= SignedDuration::from_hours(3)
        });
    if alert.estimated_end || looks_computed {
        Trust::Guessed
    } else {
        Trust::Firm
    }
}

//! What one poll does to one alert.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::model::{Absence, EndWatch, Ended, Ending, Reissued, Tracked, Trust};
use super::{relate, resumed};
use crate::transit::{Alert, FeedId, Topic};

/// An end that is only a guess may lapse before the operator moves it or withdraws the alert.
const GUESS_GRACE: SignedDuration = SignedDuration::from_mins(30);
/// Work that leaves the feed this close to its end has ended on time.
const ON_TIME: SignedDuration = SignedDuration::from_mins(5);
/// A start that is further ahead than this is not put down to a clock that is fast.
pub const FASTEST_CLOCK: SignedDuration = SignedDuration::from_mins(15);

/// When a snapshot was fetched, and how often the operator is polled.
#[derive(Clone, Copy, Debug)]
pub struct Poll {
    pub at: Timestamp,
    pub interval: SignedDuration,
}

impl Tracked {
    pub(crate) fn first_seen(alert: &Arc<Alert>, now: Timestamp) -> Self {
        let mut tracked = Self {
            alert: alert.clone(),
            feed: FeedId::MAIN,
            wording: alert.wording(),
            revision: 1,
            first_seen: now,
            changed_at: now,
            end: EndWatch {
                trust: initial_trust(alert, now),
                set_at: now,
            },
            begun_by: None,
            reissued: None,
            was_about_service: false,
            twin_of: None,
            before_resuming: None,
            absence: None,
            ended: None,
            reach: None,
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
        let was_dropped = self.ending() == Some(Ending::Dropped);
        let expires = self.ended.is_none() && self.expiry().is_some_and(|expiry| expiry <= now);
        if is_same && self.absence.is_none() && !was_dropped && !expires {
            return None;
        }

        let mut next = Self {
            alert: alert.clone(),
            wording: alert.wording(),
            absence: None,
            reach: self.reach.clone().filter(|_| is_same),
            ..self.clone()
        };
        next.begun_by = self.watch_start(alert, poll);
        next.end = self.watch_end(&next, poll);
        next.was_about_service |=
            self.alert.topic == Topic::Service && alert.topic != Topic::Service;
        next.before_resuming = self
            .version_to_clear()
            .filter(|_| resumed::mentions_resuming(alert))
            .cloned();
        let operator_edited = alert.source != self.alert.source;
        if operator_edited && next.differs_from(self, now) {
            next.revision += 1;
            next.changed_at = now;
        }
        let was_reworded = operator_edited && next.wording != self.wording;
        if was_reworded || self.ending() != Some(Ending::Superseded) {
            next.ended = self.ended_after(&next, operator_edited, now);
        }
        (next != *self).then_some(next)
    }

    /// The alert after a poll that lists it under a new id.
    pub(super) fn reissued_as(&self, alert: &Arc<Alert>, poll: Poll) -> Self {
        let reissued = Reissued {
            first_id: self.first_id().to_owned(),
            times: self.reissued.as_ref().map_or(0, |it| it.times) + 1,
        };
        Self {
            reissued: Some(Box::new(reissued)),
            ..self.listed(alert, poll).unwrap_or_else(|| self.clone())
        }
    }

    /// Takes a new alert as begun if it has by the feed's own clock, which may be a little fast.
    pub(super) fn by_feed_clock(mut self, feed_time: Option<Timestamp>) -> Self {
        let now = self.first_seen;
        let start = first_start(&self.alert).filter(|start| is_just_ahead(*start, now));
        if start.zip(feed_time).is_some_and(|(start, at)| start <= at) {
            self.begun_by = Some(now);
        }
        self
    }

    /// `begun_by` once the alert is listed as `next`. A start that keeps just ahead of our clock
    /// would otherwise never come.
    fn watch_start(&self, next: &Alert, poll: Poll) -> Option<Timestamp> {
        let old = first_start(&self.alert)?;
        let new = first_start(next)?;
        if new == old {
            return self.begun_by;
        }
        let longest_step = (poll.interval * 2).max(SignedDuration::from_mins(2));
        let follows_the_clock = new > old && new.duration_since(old) <= longest_step;
        let begun_by = self.begun_by.or(follows_the_clock.then_some(poll.at));
        begun_by.filter(|_| is_just_ahead(new, poll.at))
    }

    /// Whether and how the alert has ended once it is listed as `next`.
    fn ended_after(&self, next: &Self, operator_edited: bool, now: Timestamp) -> Option<Ended> {
        let how = next.own_ending(self.could_be_cleared_by(next), now)?;
        // An upgrade that reads old text as "resumed" must not send an all-clear.
        let is_our_reading = !operator_edited && how != Ending::Expired;
        Some(match self.ended {
            Some(ended) if ended.how != Ending::Dropped || is_our_reading => ended,
            None if is_our_reading => Ended {
                at: now,
                how: Ending::Dropped,
            },
            _ => Ended { at: now, how },
        })
    }

    /// The alert after a poll that lacks it, or `None` if that changes nothing.
    pub(super) fn missing(&self, needed: u32, poll: Poll) -> Option<Self> {
        let now = poll.at;
        let absence = match self.absence {
            None => Absence {
                misses: 1,
                needed,
                counted_at: now,
                since: None,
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
                since: absence.since.or(Some(absence.counted_at)),
            },
        };
        let ends_by = |time: Timestamp| self.announced_end().is_some_and(|end| end <= time);
        let is_gone = absence.misses >= absence.needed;
        let how = if ends_by(now) || (is_gone && ends_by(now + ON_TIME)) {
            Some(Ending::Expired)
        } else {
            is_gone.then_some(Ending::Withdrawn)
        };
        let ended = self.ended.or(how.map(|how| Ended { at: now, how }));
        Some(Self {
            absence: Some(absence),
            ended,
            ..self.clone()
        })
    }

    /// The alert after a poll that withdraws it by its id. It has left the feed too, so listing it
    /// again reopens it.
    pub(super) fn cancelled(&self, poll: Poll) -> Option<Self> {
        let closed = self.ended_as(Ending::Closed, poll.at);
        closed.as_ref().unwrap_or(self).missing(1, poll).or(closed)
    }

    /// The alert after a poll in which its entry cannot be read. It is still listed, so the count
    /// of misses starts again.
    pub(super) fn unreadable(&self) -> Option<Self> {
        (self.absence.is_some() && self.ended.is_none()).then(|| Self {
            absence: None,
            ..self.clone()
        })
    }

    /// The alert when it is missing, but may be an entry with no readable id. No miss is counted.
    pub(super) fn perhaps_unreadable(&self, needed: u32, now: Timestamp) -> Self {
        Self {
            absence: Some(Absence {
                misses: 0,
                needed,
                counted_at: now,
                since: None,
            }),
            ..self.clone()
        }
    }

    pub(super) fn is_perhaps_unreadable(&self) -> bool {
        self.absence.is_some_and(|absence| absence.misses == 0)
    }

    /// The alert, ended if its announced time is over.
    pub(super) fn past_firm_end(&self, now: Timestamp) -> Option<Self> {
        if self.announced_end()? > now {
            return None;
        }
        self.ended_as(Ending::Expired, now)
    }

    /// It is live, or this poll has withdrawn it and nobody has been told yet.
    pub(super) fn was_live_before(&self, now: Timestamp) -> bool {
        self.ended
            .is_none_or(|ended| ended.how == Ending::Withdrawn && ended.at == now)
    }

    /// `None` if it has already ended.
    pub(super) fn ended_as(&self, how: Ending, now: Timestamp) -> Option<Self> {
        self.ended.is_none().then(|| Self {
            ended: Some(Ended { at: now, how }),
            ..self.clone()
        })
    }

    /// From when a good poll ends it as expired.
    pub(super) fn expiry(&self) -> Option<Timestamp> {
        let is_known_guess = self.end.trust == Trust::Sliding || self.alert.estimated_end;
        let grace = if is_known_guess {
            GUESS_GRACE
        } else {
            SignedDuration::ZERO
        };
        let end = self.alert.end().map(|end| end + grace);
        end.into_iter().chain(self.alert.valid_until).min()
    }

    /// From then on, leaving the feed is what was announced, and no sign of a recovery.
    fn announced_end(&self) -> Option<Timestamp> {
        self.firm_end()
            .into_iter()
            .chain(self.alert.valid_until)
            .min()
    }

    /// The version whose disruption no all-clear has covered yet.
    fn version_to_clear(&self) -> Option<&Arc<Alert>> {
        match self.ending() {
            None => self.before_resuming.as_ref().or(Some(&self.alert)),
            Some(Ending::Resumed | Ending::Superseded) => None,
            Some(_) => self.before_resuming.as_ref(),
        }
    }

    /// Whether `next` may count as this alert's all-clear, if its words say so. Words that did not
    /// end it when they were new do not end it later, and neither do words about only a part of it.
    fn could_be_cleared_by(&self, next: &Self) -> bool {
        if self.ended.is_none() && next.wording == self.wording {
            return false;
        }
        let before = next.before_resuming.as_ref();
        !before.is_some_and(|before| relate::clears_only_part(&next.alert, before))
    }

    /// The ending that the alert's own text, state or times give it.
    fn own_ending(&self, may_resume: bool, now: Timestamp) -> Option<Ending> {
        if may_resume && resumed::says_resumed(&self.alert) {
            Some(Ending::Resumed)
        } else if self.alert.closed {
            Some(Ending::Closed)
        } else {
            (self.expiry()? <= now).then_some(Ending::Expired)
        }
    }

    fn differs_from(&self, before: &Self, now: Timestamp) -> bool {
        // Both ends are read with the present trust, so that learning that it slides is no change.
        let before = Self {
            end: self.end,
            ..before.clone()
        };
        self.wording != before.wording
            || self.alert.effect != before.alert.effect
            || self.alert.severity != before.alert.severity
            || self.alert.selectors != before.alert.selectors
            || self.schedule(now) != before.schedule(now)
    }

    fn watch_end(&self, next: &Self, poll: Poll) -> EndWatch {
        let now = poll.at;
        if self.alert.end() == next.alert.end()
            && self.alert.estimated_end == next.alert.estimated_end
        {
            return self.end;
        }
        let trust = if self.end_slides_to(next, poll) {
            Trust::Sliding
        } else {
            initial_trust(&next.alert, now)
        };
        EndWatch { trust, set_at: now }
    }

    /// Whether the end has moved as "now plus a while" does, and not because work was extended.
    fn end_slides_to(&self, next: &Self, poll: Poll) -> bool {
        let Some((old, new)) = self.alert.end().zip(next.alert.end()) else {
            return false;
        };
        let last_period = next.impact().last();
        let is_under_way = last_period.is_some_and(|period| period.has_started(poll.at));
        let slack = (poll.interval * 2).max(SignedDuration::from_mins(5));
        let shift = new.duration_since(old);
        let elapsed = poll.at.duration_since(self.end.set_at);
        let follows_the_clock = shift <= slack || (shift - elapsed).abs() <= slack;
        let still_a_guess = self.end.trust != Trust::Firm && next.wording == self.wording;
        is_under_way && new > old && (follows_the_clock || still_a_guess)
    }
}

fn first_start(alert: &Alert) -> Option<Timestamp> {
    alert.periods.first()?.start
}

fn is_just_ahead(start: Timestamp, now: Timestamp) -> bool {
    start > now && start.duration_since(now) <= FASTEST_CLOCK
}

/// People schedule work to the minute. A delay that ends soon, at an odd second, has an end that a
/// program computed.
fn initial_trust(alert: &Alert, now: Timestamp) -> Trust {
    let is_one_current_period = matches!(alert.periods.as_slice(), [only] if only.contains(now));
    let is_soon_and_odd = |end: Timestamp| {
        let is_soon = end.duration_since(now) <= SignedDuration::from_hours(3);
        is_soon && !matches!(end.as_second() % 60, 0 | 59)
    };
    let looks_computed = is_one_current_period
        && !alert.effect.is_lasting()
        && alert.end().is_some_and(is_soon_and_odd);
    if alert.estimated_end || looks_computed {
        Trust::Guessed
    } else {
        Trust::Firm
    }
}

//! When a trip feed that is wanted may be fetched.

use std::time::Duration;

use jiff::Timestamp;

use super::feed::LastTripPoll;
use super::predictions::FRESH_FOR;
use crate::backoff::Backoff;

/// As for alerts, the pause grows only after this many failures in a row.
const FAILURES_AT_FULL_PACE: u32 = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, Default)]
pub struct TripPacing {
    failures: u32,
    not_before: Option<Timestamp>,
    /// When a poll last gave predictions that are still in use.
    last_good: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Fetch,
    /// There is no token, and the last predictions still serve.
    Skip,
    /// There is no token and no live data, which is to be shown as a failure.
    GiveUp,
}

impl TripPacing {
    pub fn wait_until(&mut self, until: Timestamp) {
        self.not_before = Some(until);
    }

    pub fn is_waiting(&self, now: Timestamp) -> bool {
        Some(now) < self.not_before
    }

    pub fn turn(&self, has_token: bool, now: Timestamp) -> Turn {
        match self.last_good {
            _ if has_token => Turn::Fetch,
            Some(at) if now.duration_since(at) <= FRESH_FOR => Turn::Skip,
            _ => Turn::GiveUp,
        }
    }

    /// `asked_wait` is the feed's `Retry-After`.
    pub fn record(
        &mut self,
        poll: &LastTripPoll,
        asked_wait: Option<Duration>,
        interval: Duration,
    ) {
        if poll.outcome.is_ok() {
            *self = Self::default();
            self.last_good = Some(poll.at);
            return;
        }
        self.last_good = None;
        self.failures += 1;
        let backoff = Backoff {
            first: interval,
            cap: LONGEST_PAUSE,
        };
        let beyond = self.failures.checked_sub(FAILURES_AT_FULL_PACE);
        let pause = beyond.map(|beyond| backoff.after(beyond + 1));
        self.not_before = pause.max(asked_wait).map(|wait| poll.at + wait);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::minute;

    const INTERVAL: Duration = Duration::from_secs(60);

    fn poll(at: i64, is_good: bool) -> LastTripPoll {
        let good = is_good.then(|| (minute(at), Default::default()));
        LastTripPoll {
            at: minute(at),
            outcome: good.ok_or_else(|| "HTTP 503".into()),
        }
    }

    #[test]
    fn a_failing_feed_is_fetched_less_and_less_often_and_obeyed_when_it_asks_for_a_wait() {
        let mut pacing = TripPacing::default();
        let mut fetched = Vec::new();
        for at in 0..20 {
            if !pacing.is_waiting(minute(at)) {
                fetched.push(at);
                pacing.record(&poll(at, false), None, INTERVAL);
            }
        }
        assert_eq!(fetched, [0, 1, 2, 3, 5, 9, 14, 19]);
        pacing.record(&poll(24, true), None, INTERVAL);
        pacing.record(&poll(25, false), Some(INTERVAL * 30), INTERVAL);
        assert!(pacing.is_waiting(minute(54)));
        assert!(!pacing.is_waiting(minute(55)));
    }

    #[test]
    fn a_lack_of_tokens_shows_once_the_last_predictions_are_too_old() {
        let mut pacing = TripPacing::default();
        assert_eq!(pacing.turn(false, minute(0)), Turn::GiveUp);
        pacing.record(&poll(0, true), None, INTERVAL);
        assert_eq!(pacing.turn(false, minute(5)), Turn::Skip);
        assert_eq!(pacing.turn(false, minute(6)), Turn::GiveUp);
    }
}

//! Whether a feed that still answers has frozen.
//!
//! Some feeds put the present time in every answer, and others the time of their last change. Only
//! the first kind has a clock that can stop, so the kind is learnt by watching.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::transit::FROZEN_AFTER;

/// A date that moves this many times with no change to the alerts is a clock.
const TICKS_OF_A_CLOCK: u8 = 5;
/// A date that stands for longer than this between two moves is not ticking.
const LONGEST_TICK: SignedDuration = SignedDuration::from_mins(20);
/// How long a date that we have never seen move may stand before riders are told.
const UNPROVEN_FROZEN_AFTER: SignedDuration = SignedDuration::from_hours(24);

/// The date that one good poll found in the feed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FeedDate {
    pub at: Timestamp,
    /// Its format defines it as the time of the answer, which RSS does not.
    pub is_meant_as_clock: bool,
    /// A digest of the entries that came with it.
    pub entries: u64,
}

impl FeedDate {
    /// From the two dates of a `Snapshot`.
    pub fn new(
        generated_at: Option<Timestamp>,
        built_at: Option<Timestamp>,
        entries: u64,
    ) -> Option<Self> {
        Some(Self {
            at: generated_at.or(built_at)?,
            is_meant_as_clock: generated_at.is_some(),
            entries,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Dating {
    /// Its format says that it is a clock, and it has not yet shown whether it is.
    PresumedClock,
    Clock,
    LastChange,
}

/// What the polls so far have shown of a feed's date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockWatch {
    dating: Dating,
    /// Moves with no change to the alerts, since the date last stood for long.
    ticks: u8,
    date: Timestamp,
    /// Two frozen servers that answer in turn must not look like one that runs.
    date_before: Timestamp,
    entries: u64,
    /// The first and the latest poll that found `date`.
    first_seen: Timestamp,
    last_seen: Timestamp,
}

impl ClockWatch {
    pub fn start(date: FeedDate, now: Timestamp) -> Self {
        Self {
            dating: if date.is_meant_as_clock {
                Dating::PresumedClock
            } else {
                Dating::LastChange
            },
            ticks: 0,
            date: date.at,
            date_before: date.at,
            entries: date.entries,
            first_seen: now,
            last_seen: now,
        }
    }

    pub fn observe(&mut self, date: FeedDate, now: Timestamp) {
        let has_same_alerts = date.entries == self.entries;
        if date.at != self.date && date.at != self.date_before {
            self.learn_from_move(has_same_alerts);
            self.date_before = self.date;
            self.date = date.at;
            self.first_seen = now;
        } else if date.at == self.date && !has_same_alerts && self.stood() > LONGEST_TICK {
            // Its alerts still change, so only the date is stuck.
            self.dating = Dating::LastChange;
        }
        if date.at == self.date {
            self.entries = date.entries;
        }
        self.last_seen = now;
    }

    fn learn_from_move(&mut self, has_same_alerts: bool) {
        let stood = self.stood();
        if stood > LONGEST_TICK {
            // A clock that is back from a freeze proves itself again with one tick.
            let was_a_clock = self.dating == Dating::Clock;
            self.ticks = if was_a_clock { TICKS_OF_A_CLOCK - 1 } else { 0 };
            self.dating = Dating::LastChange;
        } else if has_same_alerts {
            self.ticks = self.ticks.saturating_add(1);
            if self.ticks >= TICKS_OF_A_CLOCK || self.dating == Dating::PresumedClock {
                self.dating = Dating::Clock;
            }
        } else if self.dating == Dating::PresumedClock && !stood.is_zero() {
            self.dating = Dating::LastChange;
        }
    }

    /// For how long we have seen the present date.
    fn stood(&self) -> SignedDuration {
        self.last_seen.duration_since(self.first_seen)
    }

    /// Since when it has been frozen, if we have watched for long enough to tell riders so.
    pub fn frozen_since(&self) -> Option<Timestamp> {
        let has_moved = self.date != self.date_before;
        let limit = match self.dating {
            Dating::LastChange => return None,
            Dating::PresumedClock if !has_moved => UNPROVEN_FROZEN_AFTER,
            Dating::PresumedClock | Dating::Clock => FROZEN_AFTER,
        };
        (self.stood() > limit).then_some(self.first_seen)
    }

    /// Since when it seems frozen. Status shows this at once for a clock that is old when we first
    /// see it. A clock that runs, but in the wrong zone, does not seem frozen.
    pub fn seems_frozen_since(&self) -> Option<Timestamp> {
        let stopped_at = if self.date > self.date_before {
            self.first_seen
        } else {
            self.first_seen.min(self.date)
        };
        let is_old = self.last_seen.duration_since(stopped_at) > FROZEN_AFTER;
        (is_old && self.dating != Dating::LastChange).then_some(stopped_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::minute;

    /// The minutes at which it freezes and recovers. `answer` gives the date and the entries.
    fn turns(is_meant_as_clock: bool, polls: i64, answer: impl Fn(i64) -> (i64, i64)) -> Vec<i64> {
        let date = |poll| FeedDate {
            at: minute(answer(poll).0),
            is_meant_as_clock,
            entries: answer(poll).1 as u64,
        };
        let mut watch = ClockWatch::start(date(0), minute(0));
        let turns_at = |poll: &i64| {
            let was_frozen = watch.frozen_since().is_some();
            // As after a restart.
            watch = serde_json::from_value(serde_json::json!(watch)).unwrap();
            watch.observe(date(*poll), minute(*poll));
            was_frozen != watch.frozen_since().is_some()
        };
        (1..polls).filter(turns_at).collect()
    }

    #[test]
    fn a_clock_that_stops_is_frozen_after_an_hour_and_until_it_moves() {
        for is_meant_as_clock in [true, false] {
            let turns = |answer: fn(i64) -> i64| turns(is_meant_as_clock, 400, |m| (answer(m), 0));
            assert_eq!(turns(|m| m.min(60)), [121]);
            assert_eq!(turns(|m| m.min(60) / 10 * 10), [121], "a slow clock");
            assert_eq!(turns(|m| m.min(60) + 300), [121], "ahead of ours");
            assert_eq!(turns(|m| m.min(60 - m % 2)), [121], "two servers");
            let twice = |m: i64| if m < 200 { m.min(60) } else { m.min(202) };
            assert_eq!(turns(twice), [121, 200, 263]);
        }
    }

    #[test]
    fn a_clock_beside_alerts_that_always_change_can_freeze() {
        assert_eq!(turns(true, 400, |m| (m.min(60), m.min(60))), [121]);
    }

    #[test]
    fn other_dates_never_freeze() {
        for is_meant_as_clock in [true, false] {
            let turns = |answer: fn(i64) -> (i64, i64)| turns(is_meant_as_clock, 3000, answer);
            let busy_then_quiet = |m: i64| (m.clamp(5, 40), m.clamp(5, 40));
            assert_eq!(turns(busy_then_quiet), [0; 0]);
            assert_eq!(turns(|m| (m / 120 * 120, 0)), [0; 0], "built on a timer");
            assert_eq!(turns(|m| (m - 300, 0)), [0; 0], "in the wrong zone");
            assert_eq!(turns(|m| (0, m / 600)), [0; 0], "a constant");
        }
    }

    #[test]
    fn a_date_that_never_moved_is_told_after_a_day_unless_it_is_rss() {
        assert_eq!(turns(true, 3000, |_| (-5000, 0)), [1441]);
        assert_eq!(turns(false, 3000, |_| (-5000, 0)), [0; 0]);
    }
}

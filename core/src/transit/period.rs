//! Half-open stretches of time, where a missing bound is infinite.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Period {
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
}

impl Period {
    pub const ALWAYS: Self = Self {
        start: None,
        end: None,
    };

    /// One moment. It is a second long, so that it can overlap another.
    pub fn at(moment: Timestamp) -> Self {
        let end = moment.checked_add(jiff::SignedDuration::from_secs(1));
        Self::between(moment, end.unwrap_or(moment))
    }

    pub fn between(start: Timestamp, end: Timestamp) -> Self {
        Self {
            start: Some(start),
            end: Some(end),
        }
    }

    pub fn has_started(self, now: Timestamp) -> bool {
        self.start.is_none_or(|start| start <= now)
    }

    pub fn has_ended(self, now: Timestamp) -> bool {
        self.end.is_some_and(|end| end <= now)
    }

    pub fn contains(self, now: Timestamp) -> bool {
        self.has_started(now) && !self.has_ended(now)
    }

    pub fn overlaps(self, other: Self) -> bool {
        let ends_before =
            |first: Self, second: Self| second.start.is_some_and(|start| first.has_ended(start));
        !ends_before(self, other) && !ends_before(other, self)
    }

    /// What is left at `now`, without a start that has passed: a rider no longer cares when it was.
    pub fn remaining(self, now: Timestamp) -> Option<Self> {
        (!self.has_ended(now)).then(|| Self {
            start: self.start.filter(|start| *start > now),
            end: self.end,
        })
    }

    /// Sorts periods and joins those that touch, so that equal schedules compare equal.
    pub fn merged(mut periods: Vec<Self>) -> Vec<Self> {
        periods.sort_unstable();
        periods.dedup_by(|later, earlier| {
            let has_gap = earlier
                .end
                .zip(later.start)
                .is_some_and(|(end, start)| end < start);
            if !has_gap {
                earlier.end = earlier.end.zip(later.end).map(|(a, b)| a.max(b));
            }
            !has_gap
        });
        periods
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(start: Option<i64>, end: Option<i64>) -> Period {
        let at = |second| Timestamp::from_second(second).unwrap();
        Period {
            start: start.map(at),
            end: end.map(at),
        }
    }

    #[test]
    fn touching_periods_merge_and_an_open_end_swallows_the_rest() {
        let periods = [
            (Some(50), Some(60)),
            (Some(10), Some(20)),
            (None, Some(10)),
            (Some(40), None),
        ];
        let merged = Period::merged(periods.map(|(start, end)| period(start, end)).to_vec());
        assert_eq!(merged, [period(None, Some(20)), period(Some(40), None)]);
    }

    #[test]
    fn periods_are_half_open() {
        assert!(!period(Some(0), Some(10)).overlaps(period(Some(10), None)));
        assert!(period(Some(0), Some(11)).overlaps(period(Some(10), None)));
    }
}

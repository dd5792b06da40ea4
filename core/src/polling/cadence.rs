//! When an operator is polled next.

use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::backoff::Backoff;

const BACKOFF_CAP: Duration = Duration::from_secs(300);
/// This many failures in a row leave the interval as it is. Backoff starts with the next.
const FAILURES_BEFORE_BACKOFF: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cadence {
    /// Sleeps what is left of the interval.
    #[default]
    Steady,
    /// Sleeps the whole interval after each fetch.
    Rest,
}

/// Where in its interval an operator is polled, so that operators do not all poll at once.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub first_run: Instant,
    /// Steady runs fall on this instant plus whole intervals.
    anchor: Instant,
}

impl Phase {
    /// For the `index`th of `count` operators that start together. Their first runs come within
    /// seconds, and later ones are spread evenly over the interval.
    pub fn spread(index: usize, count: usize, interval: Duration, now: Instant) -> Self {
        let share = index as f64 / count as f64;
        let first_runs_within = Duration::from_secs(2)
            .max(Duration::from_millis(3) * count as u32)
            .min(interval);
        Self {
            first_run: now + first_runs_within.mul_f64(share),
            anchor: now + interval.mul_f64(share),
        }
    }

    /// With the same turns as `other`, after its own first run.
    pub fn in_step_with(self, other: Self) -> Self {
        Self {
            anchor: other.anchor,
            ..self
        }
    }

    fn first_turn_from(self, earliest: Instant, interval: Duration) -> Instant {
        let since_anchor = earliest.saturating_duration_since(self.anchor);
        let turns = since_anchor.as_nanos().div_ceil(interval.as_nanos());
        self.anchor + interval.saturating_mul(turns as u32)
    }
}

pub struct FinishedRun {
    pub started: Instant,
    pub ended: Instant,
    /// `ended`, or later if the feed asked for a wait.
    pub not_before: Instant,
    /// In a row, this one included.
    pub failures: u32,
}

pub fn next_run(cadence: Cadence, interval: Duration, phase: Phase, run: FinishedRun) -> Instant {
    let backoff = Backoff {
        first: interval,
        cap: BACKOFF_CAP.max(interval),
    };
    let pause = backoff.after(run.failures.saturating_sub(FAILURES_BEFORE_BACKOFF) + 1);
    match cadence {
        Cadence::Rest => run.not_before.max(run.ended + pause),
        Cadence::Steady => {
            // The first run is not on a turn. Half an interval of slack lets the second be on one.
            let earliest = run.not_before.max(run.started + pause - interval / 2);
            phase.first_turn_from(earliest, interval)
        }
    }
}

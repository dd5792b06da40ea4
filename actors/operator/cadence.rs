//! When an operator runs next. Pure.

use std::time::Duration;

use tokio::time::Instant;

use crate::actors::backoff::Backoff;
use crate::config::Cadence;

const BACKOFF_CAP: Duration = Duration::from_secs(300);
/// A feed that stumbles keeps its rhythm. Backoff starts after this many failures in a row.
const FORGIVEN_FAILURES: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub first_run: Instant,
    /// Steady runs fall on this instant plus whole intervals.
    anchor: Instant,
}

impl Phase {
    /// For the `index`th of `count` operators that start together: first runs within seconds, and later ones spread
    /// evenly over the interval.
    pub fn spread(index: usize, count: usize, interval: Duration, now: Instant) -> Self {
        let share = index as f64 / count as f64;
        let opening = Duration::from_secs(2)
            .max(Duration::from_millis(3) * count as u32)
            .min(interval);
        Self {
            first_run: now + opening.mul_f64(share),
            anchor: now + interval.mul_f64(share),
        }
    }

    fn turn_from(self, earliest: Instant, interval: Duration) -> Instant {
        let turns = earliest
            .saturating_duration_since(self.anchor)
            .as_nanos()
            .div_ceil(interval.as_nanos());
        self.anchor + interval.saturating_mul(turns as u32)
    }
}

/// A run that has ended.
pub struct Run {
    pub started: Instant,
    pub ended: Instant,
    /// `ended`, or later if the feed asked for a wait.
    pub not_before: Instant,
    /// In a row, this one included.
    pub failures: u32,
}

pub fn next_run(cadence: Cadence, interval: Duration, phase: Phase, run: Run) -> Instant {
    let Run {
        started,
        ended,
        not_before,
        failures,
    } = run;
    let backoff = Backoff {
        first: interval,
        cap: BACKOFF_CAP.max(interval),
    };
    let pause = backoff.after(failures.saturating_sub(FORGIVEN_FAILURES) + 1);
    match cadence {
        Cadence::Rest => not_before.max(ended + pause),
        // The first turn that has not been missed. Half an interval of slack lets the first run fall in step.
        Cadence::Steady => {
            phase.turn_from(not_before.max(started + pause - interval / 2), interval)
        }
    }
}

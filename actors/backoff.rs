//! Waits that double up to a cap, and never give up.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub cap: Duration,
}

impl Backoff {
    pub const DATABASE: Self = Self {
        first: Duration::from_millis(100),
        cap: Duration::from_secs(2),
    };

    /// The wait after `failures` failures in a row, counting from 1.
    pub fn after(self, failures: u32) -> Duration {
        self.first
            .saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)))
            .min(self.cap)
    }
}

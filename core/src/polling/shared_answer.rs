//! When the answer that one reader of a URL has fetched serves another.

use std::time::{Duration, Instant};

/// One request to a URL that several read.
#[derive(Clone, Copy, Debug)]
pub struct SharedAnswer {
    pub started: Instant,
    pub ended: Instant,
    /// Its `Retry-After`.
    pub asked_wait: Option<Duration>,
}

impl SharedAnswer {
    /// For a reader that has not used it yet. One that is nearly an interval old does not serve, or
    /// the reader could stay a whole poll behind the others for good.
    pub fn serves(&self, asked_at: Instant, interval: Duration) -> bool {
        let is_fresh = asked_at < self.started + interval * 9 / 10;
        is_fresh || asked_at <= self.ended || self.wait_left(asked_at).is_some()
    }

    pub fn wait_left(&self, now: Instant) -> Option<Duration> {
        let until = self.ended + self.asked_wait?;
        (now < until).then(|| until - now)
    }
}

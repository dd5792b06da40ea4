//! The rate limits that stand-ins enforce.
//!
//! Each burst is a little above the one that linewatch allows itself, since requests bunch up on
//! the way and a restart begins with a full bucket.

use std::time::{Duration, Instant};

use super::endpoint::Refusal;
use super::http::Reply;

pub struct RateLimit {
    burst: u32,
    interval: Duration,
    /// When the bucket will be full again.
    full_at: Instant,
}

impl RateLimit {
    /// Posts to one Slack channel or incoming webhook: one a second.
    pub fn slack_posts() -> Self {
        Self::new(5, Duration::from_secs(1))
    }

    /// A Slack method of tier 3, for a whole workspace: 50 a minute.
    pub fn slack_tier_3() -> Self {
        Self::new(20, Duration::from_millis(1200))
    }

    /// One Teams flow. With its burst, this stays close to the 25 posts in 300 s that Teams allows.
    pub fn teams_flow() -> Self {
        Self::new(12, Duration::from_secs(20))
    }

    /// One client of an ntfy server with the default settings.
    pub fn ntfy_client() -> Self {
        Self::new(60, Duration::from_secs(5))
    }

    fn new(burst: u32, interval: Duration) -> Self {
        Self {
            burst,
            interval,
            full_at: Instant::now(),
        }
    }

    pub fn admit(&mut self) -> Result<(), Refusal> {
        let now = Instant::now();
        let full_at = self.full_at.max(now) + self.interval;
        if full_at - now > self.interval * self.burst {
            let retry_after = self.interval + Duration::from_secs(1);
            return Err(Refusal::new(
                Reply::too_many_requests(retry_after),
                "over the rate limit",
            ));
        }
        self.full_at = full_at;
        Ok(())
    }
}

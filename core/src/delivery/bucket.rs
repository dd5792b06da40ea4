//! Token buckets, for the rate limits of chat services and the quotas of feeds.

use std::time::Duration;

use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    /// Names the bucket, and holds no secret.
    pub key: String,
    pub burst: u32,
    /// One token comes back in this time.
    pub period: Duration,
}

impl Bucket {
    pub fn new(key: impl Into<String>, burst: u32, period: Duration) -> Self {
        Self {
            key: key.into(),
            burst,
            period,
        }
    }

    /// A bucket's whole state is the time at which it is full again. Gives the state after taking
    /// a token, or else the time at which there is one.
    pub fn take(&self, full_at: Timestamp, now: Timestamp) -> Result<Timestamp, Timestamp> {
        let next_token = full_at - self.period * self.burst.saturating_sub(1);
        if next_token <= now {
            Ok(full_at.max(now) + self.period)
        } else {
            Err(next_token)
        }
    }

    /// As `take`, for a request that must not hold up the others: it leaves half of the tokens. The
    /// only token of a bucket must have lain there for a while, so that whoever waited has had it.
    pub fn take_spare(&self, full_at: Timestamp, now: Timestamp) -> Option<Timestamp> {
        let spare_at = match self.burst {
            0 | 1 => full_at + self.period / 10,
            burst => full_at - self.period * (burst / 2 - 1),
        };
        (spare_at <= now).then(|| full_at.max(now) + self.period)
    }

    /// False if taking the only token now would hold up a request that is due at `next`.
    pub fn can_spare_before(&self, next: Option<Timestamp>, now: Timestamp) -> bool {
        self.burst > 1 || next.is_some_and(|next| now + self.period <= next)
    }
}

/// The buckets that one send takes a token from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pace {
    /// The destination's own. Its state is part of the destination's row.
    pub own: Option<Bucket>,
    /// Other destinations take from it too, and a `Retry-After` for one holds back all.
    pub shared: Option<Bucket>,
}

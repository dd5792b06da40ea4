//! Token buckets that hold across restarts and replicas.

use jiff::{SignedDuration, Timestamp};

use super::Db;
use super::db::{Columns, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    pub key: String,
    pub burst: u32,
    /// One token comes back in this time.
    pub period: SignedDuration,
}

impl Bucket {
    pub fn new(key: &str, burst: u32, period: std::time::Duration) -> Self {
        Self {
            key: key.to_owned(),
            burst,
            period: period.try_into().unwrap_or_default(),
        }
    }

    /// A bucket's whole state is the time at which it is full again. Gives the state after taking a token, or
    /// else the time at which there is one.
    pub fn take(
        &self,
        full_at: Timestamp,
        now: Timestamp,
    ) -> std::result::Result<Timestamp, Timestamp> {
        let next_token = full_at - self.period * self.burst.saturating_sub(1) as i32;
        if next_token <= now {
            Ok(full_at.max(now) + self.period)
        } else {
            Err(next_token)
        }
    }
}

impl Db {
    /// Takes a token from every bucket, or from none. Gives the bucket to wait for, and until when.
    pub async fn take_tokens(
        &self,
        buckets: &[Bucket],
        now: Timestamp,
    ) -> Result<Option<(Bucket, Timestamp)>> {
        let mut sorted: Vec<&Bucket> = buckets.iter().collect();
        sorted.sort_by_key(|bucket| &bucket.key);
        let mut session = self.begin().await?;
        let (mut taken, mut wait) = (Vec::new(), None);
        for bucket in sorted {
            let lock = "INSERT INTO buckets VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET key = $1 RETURNING *";
            for row in session.rows(lock, &[&bucket.key, &now]).await? {
                let held_until = row
                    .value::<Option<Timestamp>>("held_until")?
                    .filter(|until| *until > now);
                match held_until.map_or(bucket.take(row.value("full_at")?, now), Err) {
                    Ok(full_at) => taken.push((&bucket.key, full_at)),
                    Err(until) => {
                        wait = wait
                            .filter(|(_, other)| *other > until)
                            .or(Some((bucket.clone(), until)))
                    }
                }
            }
        }
        for (key, full_at) in taken.into_iter().filter(|_| wait.is_none()) {
            session
                .rows(
                    "UPDATE buckets SET full_at = $2 WHERE key = $1",
                    &[key, &full_at],
                )
                .await?;
        }
        session.commit().await.map(|()| wait)
    }

    /// Keeps a `Retry-After` for everyone who draws on the bucket.
    pub async fn hold_bucket(&self, key: &str, until: Timestamp) -> Result<()> {
        let sql = "UPDATE buckets SET held_until = greatest(held_until, $2) WHERE key = $1";
        self.rows(sql, &[&key, &until]).await.map(drop)
    }
}

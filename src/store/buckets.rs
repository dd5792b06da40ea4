//! Token buckets that hold across restarts and replicas.

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::Buckets;
use linewatch_core::delivery::Bucket;

use super::db::{Columns, Db, Result};

#[async_trait(?Send)]
impl Buckets for Db {
    async fn take(&self, bucket: &Bucket, now: Timestamp) -> Result<Option<Timestamp>> {
        let take = |full_at| bucket.take(full_at, now);
        self.take_by(bucket, now, take).await
    }

    async fn take_spare(&self, bucket: &Bucket, now: Timestamp) -> Result<bool> {
        let take = |full_at| bucket.take_spare(full_at, now).ok_or(now);
        Ok(self.take_by(bucket, now, take).await?.is_none())
    }

    async fn hold(&self, bucket: &Bucket, until: Timestamp) -> Result<()> {
        let sql = "UPDATE buckets SET held_until = greatest(held_until, $2) WHERE key = $1";
        self.execute(sql, &[&bucket.key, &until]).await
    }
}

impl Db {
    /// `take` gives the bucket's new state, or the time at which to try again, which is returned.
    async fn take_by(
        &self,
        bucket: &Bucket,
        now: Timestamp,
        take: impl FnOnce(Timestamp) -> std::result::Result<Timestamp, Timestamp>,
    ) -> Result<Option<Timestamp>> {
        let mut session = self.begin().await?;
        // The update changes nothing. It is there to lock the row and return it.
        let lock = "INSERT INTO buckets VALUES ($1, $2)
                    ON CONFLICT (key) DO UPDATE SET key = $1 RETURNING *";
        let row = session.row(lock, &[&bucket.key, &now]).await?;
        let taken = match row.value("held_until")? {
            Some(until) if until > now => Err(until),
            _ => take(row.value("full_at")?),
        };
        if let Ok(full_at) = taken {
            let sql = "UPDATE buckets SET full_at = $2 WHERE key = $1";
            session.execute(sql, &[&bucket.key, &full_at]).await?;
        }
        session.commit().await?;
        Ok(taken.err())
    }
}

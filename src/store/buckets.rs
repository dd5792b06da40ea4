//! Token buckets that hold across restarts and replicas, and the queues for their tokens.

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::Buckets;
use linewatch_core::delivery::Bucket;

use super::db::{Columns, Db, Result};

/// Gives the first in each queue the times of the bucket's next tokens, for longer than lies between
/// two sweeps. The rest have no time yet, so one that leaves the queue leaves no gap. One that was
/// called seconds ago and has not come cannot be sent to, and is passed over.
const CALL_WAITERS: &str = "
    WITH turns AS (
        SELECT id, greatest($1, next_token + (place - 1) * period) AS turn, period
        FROM buckets, LATERAL (
            SELECT greatest(greatest(full_at, $1) - (burst - 1) * period, paused_until)
        ) AS token (next_token), LATERAL (
            SELECT id, row_number() OVER (ORDER BY waiting_since) AS place FROM destinations
            WHERE waits_for = key AND (replica IS NOT NULL OR due_at > $1 - interval '5 seconds')
            ORDER BY waiting_since LIMIT burst + ceil(3 / extract(epoch FROM period))
        ) AS first
    ), called AS MATERIALIZED (
        SELECT id, turn FROM turns JOIN destinations USING (id)
        WHERE replica IS NULL AND due_at > turn + period / 2
        FOR NO KEY UPDATE OF destinations SKIP LOCKED
    )
    UPDATE destinations d SET due_at = turn FROM called WHERE d.id = called.id";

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

    async fn pause(&self, bucket: &Bucket, until: Timestamp) -> Result<()> {
        let sql = "UPDATE buckets SET paused_until = greatest(paused_until, $2) WHERE key = $1";
        self.execute(sql, &[&bucket.key, &until]).await
    }
}

impl Db {
    pub(super) async fn call_waiters(&self, now: Timestamp) -> Result<()> {
        self.execute(CALL_WAITERS, &[&now]).await
    }

    /// `take` gives the bucket's new state, or the time at which to try again, which is returned.
    async fn take_by(
        &self,
        bucket: &Bucket,
        now: Timestamp,
        take: impl FnOnce(Timestamp) -> std::result::Result<Timestamp, Timestamp>,
    ) -> Result<Option<Timestamp>> {
        let mut session = self.begin().await?;
        let lock = "INSERT INTO buckets (key, full_at, burst, period)
                    VALUES ($1, $2, $3, make_interval(secs => $4))
                    ON CONFLICT (key) DO UPDATE SET burst = $3, period = excluded.period
                    RETURNING full_at, paused_until";
        let burst = i64::from(bucket.burst);
        let period = bucket.period.as_secs_f64();
        let row = session
            .row(lock, &[&bucket.key, &now, &burst, &period])
            .await?;
        let taken = match row.value("paused_until")? {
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

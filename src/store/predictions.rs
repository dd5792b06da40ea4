//! Live times across replicas: who wants them, and what each trip feed last said.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use linewatch_actors::ports::{Lease, StoreError, Timetables, TripReport};
use linewatch_core::live::{
    LastTripPoll, LiveByOperator, LiveTimes, Predictions, Published, Tally,
};
use serde::Deserialize;
use tokio::time::{Instant, sleep};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result, column, text};
use super::records::Record;

/// A question keeps a trip feed polled for this long, since another often follows.
const ASKED_FOR: SignedDuration = SignedDuration::from_mins(5);
/// The owner hears of a question at its next heartbeat, and must then fetch.
const WAIT_FOR_FIRST_POLL: Duration = Duration::from_secs(4);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// For `read_trip_polls`, where the operator is `o`.
pub const TRIP_POLLS: &str = "
    (SELECT coalesce(json_agg(json_build_object(
                'at', polled_at, 'as_of', as_of, 'tally', tally, 'error', error) ORDER BY number), '[]')
     FROM generate_series(0, o.trip_feeds - 1) number
     LEFT JOIN predictions p ON p.operator = o.id AND p.trip_feed = number) AS trip_polls";

/// The owners of those that were not wanted are told, since they look only once in an interval.
const ASK: &str = "
    WITH asked AS (
        INSERT INTO trip_demand AS d
        SELECT id, $2 FROM operators WHERE id = ANY($1) AND trip_feeds > 0 ORDER BY id
        ON CONFLICT (operator) DO UPDATE SET until = greatest(d.until, excluded.until)
    ), new AS (
        SELECT id, replica FROM operators
        WHERE id = ANY($1) AND trip_feeds > 0 AND replica IS NOT NULL AND schedule IS NOT NULL
          AND id NOT IN (SELECT operator FROM trip_demand WHERE until > now())
    ), told AS (
        UPDATE replicas SET roster = roster + 1 WHERE id IN (SELECT replica FROM new)
    )
    SELECT id FROM new";

/// With no row, the lease is void.
const PUBLISH: &str = "
    INSERT INTO predictions AS p
    SELECT id, $3, $4, $5, $6, $7, $8, $9, $10, $11::bigint, nullif($12, '')
    FROM operators WHERE id = $1 AND epoch = $2
    ON CONFLICT (operator, trip_feed) DO UPDATE SET
        polled_at = excluded.polled_at, retry_after = excluded.retry_after, error = excluded.error,
        as_of = excluded.as_of, tally = excluded.tally, schedule = excluded.schedule,
        version = excluded.version, digest = excluded.digest, body = excluded.body
    RETURNING 1";

/// Spares sending a body that is stored already.
const STILL_THE_SAME: &str = "
    UPDATE predictions p SET polled_at = $4, as_of = $5, tally = $6 FROM operators o
    WHERE o.id = $1 AND epoch = $2 AND operator = $1 AND trip_feed = $3
      AND digest = $7 AND p.schedule = $8 AND p.version = $9
    RETURNING 1";

const CURRENT: &str = "
    SELECT o.id, o.schedule, trip_feed, as_of, digest
    FROM operators o LEFT JOIN predictions p
        ON p.operator = o.id AND p.schedule = o.schedule AND trip_feed < trip_feeds
       AND p.version = $2 AND as_of > now() - interval '10 minutes'
    WHERE o.id = ANY($1) AND has_timetable AND o.schedule IS NOT NULL
    ORDER BY o.id, trip_feed";

impl Db {
    /// Gives those that nobody had asked for, and whose owners will now poll.
    pub(super) async fn ask_for_trips(
        &self,
        operators: &BTreeSet<String>,
        until: Timestamp,
    ) -> Result<Vec<String>> {
        let operators = Vec::from_iter(operators.iter().cloned());
        column(&self.rows(ASK, &[&operators, &until]).await?, "id")
    }

    /// For a person's question. It has the trip feeds polled, and waits a little for a first poll.
    pub async fn fresh_live_times(&self, operators: &BTreeSet<String>) -> Result<LiveByOperator> {
        let starting = self
            .ask_for_trips(operators, Timestamp::now() + ASKED_FOR)
            .await?;
        let is_unpolled = "
            SELECT FROM operators o WHERE id = ANY($1) AND trip_feeds > (
                SELECT count(*) FROM predictions
                WHERE operator = o.id AND greatest(polled_at + interval '1 minute', retry_after) > now())";
        let deadline = Instant::now() + WAIT_FOR_FIRST_POLL;
        while !starting.is_empty()
            && Instant::now() < deadline
            && self.has_rows(is_unpolled, &[&starting]).await?
        {
            sleep(LOOK_EVERY).await;
        }
        self.stored_live_times(operators).await
    }

    /// What is there already. It causes no fetch.
    pub async fn stored_live_times(&self, operators: &BTreeSet<String>) -> Result<LiveByOperator> {
        let operators = Vec::from_iter(operators.iter().cloned());
        let mut all = LiveByOperator::new();
        for row in self
            .rows(CURRENT, &[&operators, &Predictions::VERSION])
            .await?
        {
            let operator = text(&row, "id")?;
            let Some(schedule) = self.schedule(operator, text(&row, "schedule")?).await? else {
                continue;
            };
            let feeds = Vec::new();
            let live = all
                .entry(operator.to_owned())
                .or_insert(LiveTimes { schedule, feeds });
            live.feeds.extend(self.published(&row).await?);
        }
        Ok(all)
    }

    async fn published(&self, row: &Row) -> Result<Option<Published>> {
        let operator = text(row, "id")?;
        let Some(digest) = row.value::<Option<i64>>("digest")? else {
            return Ok(None);
        };
        let feed: i32 = row.value("trip_feed")?;
        if let Some(predictions) = self.cache.predictions(operator, feed, digest) {
            let as_of = row.value("as_of")?;
            return Ok(Some(Published { as_of, predictions }));
        }
        // A later poll may have replaced them by now, and then serves as well.
        let sql = "SELECT as_of, digest, body FROM predictions
                   WHERE operator = $1 AND trip_feed = $2 AND schedule = $3 AND version = $4";
        let schedule = text(row, "schedule")?;
        let params: [&dyn Param; 4] = [&operator, &feed, &schedule, &Predictions::VERSION];
        let Some(latest) = self.optional_row(sql, &params).await? else {
            return Ok(None);
        };
        let body: Vec<u8> = latest.value("body")?;
        let decoded = tokio::task::spawn_blocking(move || Predictions::from_bytes(&body)).await;
        let Ok(Ok(predictions)) = decoded else {
            tracing::error!(operator, feed, "the stored live times cannot be read");
            return Ok(None);
        };
        let predictions = Arc::new(predictions);
        let digest = latest.value("digest")?;
        (self.cache).put_predictions(operator, feed, digest, predictions.clone());
        let as_of = latest.value("as_of")?;
        Ok(Some(Published { as_of, predictions }))
    }

    pub(super) async fn publish_trips(&self, lease: &Lease, report: &TripReport) -> Result<()> {
        let Lease { operator, epoch } = lease;
        let feed = i32::try_from(report.feed).unwrap_or(i32::MAX);
        let poll = &report.poll;
        let good = poll.outcome.as_ref().ok();
        let as_of = good.map(|(as_of, _)| *as_of);
        let tally = good.map(|(_, tally)| Json(*tally));
        let encoded = report.predictions.as_deref();
        let schedule = encoded.map(|it| it.schedule.as_str());
        let digest = encoded.map(|it| it.digest);
        let version = Predictions::VERSION;
        if let Some(encoded) = encoded {
            let predictions = encoded.predictions.clone();
            (self.cache).put_predictions(operator, feed, encoded.digest, predictions);
            let same = self
                .has_rows(
                    STILL_THE_SAME,
                    &[
                        operator, epoch, &feed, &poll.at, &as_of, &tally, &digest, &schedule,
                        &version,
                    ],
                )
                .await;
            if same? {
                return Ok(());
            }
        }
        let error = poll.outcome.as_ref().err().map(|it| it.replace('\0', ""));
        let no_body = Vec::new();
        let body = encoded.map_or(&no_body, |it| &it.bytes);
        let is_owner = self
            .has_rows(
                PUBLISH,
                &[
                    operator,
                    epoch,
                    &feed,
                    &poll.at,
                    &report.retry_after,
                    &error.as_deref(),
                    &as_of,
                    &tally,
                    &schedule,
                    &version,
                    &digest,
                    body,
                ],
            )
            .await;
        is_owner?.then_some(()).ok_or(StoreError::Fenced)
    }

    pub(super) async fn trip_waits(&self, operator: &str) -> Result<Vec<(usize, Timestamp)>> {
        let sql = "SELECT trip_feed, retry_after FROM predictions
                   WHERE operator = $1 AND retry_after IS NOT NULL";
        let wait = |row: &Row| {
            let feed = row.value::<i32>("trip_feed")?.unsigned_abs() as usize;
            Ok((feed, row.value("retry_after")?))
        };
        self.rows(sql, &[&operator])
            .await?
            .iter()
            .map(wait)
            .collect()
    }
}

/// One for each of the operator's trip feeds. `None` for one that has not been polled.
pub fn read_trip_polls(row: &Row) -> Result<Vec<Option<LastTripPoll>>> {
    #[derive(Deserialize)]
    struct Stored {
        at: Option<Timestamp>,
        as_of: Option<Timestamp>,
        tally: Option<Tally>,
        error: Option<String>,
    }
    let poll = |stored: Stored| {
        let good = stored.as_of.zip(stored.tally);
        Some(LastTripPoll {
            at: stored.at?,
            outcome: good.ok_or(stored.error.unwrap_or_default()),
        })
    };
    let stored: Vec<Stored> = row.json("trip_polls")?;
    Ok(stored.into_iter().map(poll).collect())
}

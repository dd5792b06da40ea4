//! Timetables. Their networks and schedules are stored apart, each by its digest.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::Arc;

use async_trait::async_trait;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use linewatch_actors::ports::{Lease, StoreError, StoredTimetable, TimetableParts, Timetables};
use linewatch_core::commute::Subscription;
use linewatch_core::transit::{Network, Schedule, Timetable};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result};
use super::records::{self, Record};

/// About how much more memory a network and its index of names take than its JSON.
const MEMORY_PER_JSON_BYTE: usize = 5;

/// Writing the same digest again mends a row that was damaged.
const SAVE: &str = "
    WITH saved AS (
        INSERT INTO timetables VALUES (encode(sha256($5), 'hex'), $6, $5, $7, $8, $9)
        ON CONFLICT (digest) DO UPDATE SET version = $6, network = $5
        RETURNING digest
    ), saved_schedule AS (
        INSERT INTO schedules SELECT encode(sha256($10), 'hex'), $11, $10 WHERE $10 <> ''
        ON CONFLICT (digest) DO UPDATE SET version = $11, schedule = $10
        RETURNING digest
    ), in_use AS (
        UPDATE operators
        SET timetable = digest, schedule = (TABLE saved_schedule),
            timetable_origin = $3, timetable_fetched_at = $4,
            timetable_failing_since = NULL, timetable_error = NULL, unannounced = '{*}'
        FROM saved WHERE id = $1 AND epoch = $2
    )
    SELECT (TABLE saved) AS timetable, (TABLE saved_schedule) AS schedule";

const NOTE_NOT_LOADED: &str = "
    UPDATE operators SET
        timetable_error = coalesce($3, timetable_error),
        timetable_failing_since = coalesce(timetable_failing_since, $4),
        unannounced = CASE
            WHEN timetable_failing_since IS NULL OR timetable_error IS NULL THEN '{*}'
            ELSE unannounced END
    WHERE id = $1 AND epoch = $2";

#[async_trait(?Send)]
impl Timetables for Db {
    async fn current(&self, operator: &str) -> Result<Option<StoredTimetable>> {
        let sql = "SELECT timetable, schedule, timetable_origin, timetable_fetched_at
                   FROM operators WHERE id = $1 AND timetable IS NOT NULL";
        let Some(row) = self.optional_row(sql, &[&operator]).await? else {
            return Ok(None);
        };
        Ok(Some(StoredTimetable {
            parts: parts(&row)?,
            origin: row.value("timetable_origin")?,
            fetched_at: row.value("timetable_fetched_at")?,
        }))
    }

    async fn network(&self, operator: &str, digest: &str) -> Result<Option<Arc<Network>>> {
        if let Some(cached) = self.cache.network(operator, digest) {
            return Ok(Some(cached));
        }
        let sql = "SELECT version, network FROM timetables WHERE digest = $1";
        let Some(row) = self.optional_row(sql, &[&digest]).await? else {
            return Ok(None);
        };
        let version = row.value("version")?;
        let body: Vec<u8> = row.value("network")?;
        let bytes = size_in_memory(&body);
        match off_thread(move || decode(version, &body)).await? {
            Ok(network) => Ok(Some(
                self.cache.put_network(operator, digest, network, bytes),
            )),
            Err(cause) => {
                self.report_unreadable(Network::KIND, operator, digest, &cause)
                    .await?;
                Ok(None)
            }
        }
    }

    async fn schedule(&self, operator: &str, digest: &str) -> Result<Option<Arc<Schedule>>> {
        if let Some(cached) = self.cache.schedule(operator, digest) {
            return Ok(Some(cached));
        }
        let sql = "SELECT version, schedule FROM schedules WHERE digest = $1";
        let Some(row) = self.optional_row(sql, &[&digest]).await? else {
            return Ok(None);
        };
        let version = row.value("version")?;
        let body: Vec<u8> = row.value("schedule")?;
        match off_thread(move || decode_schedule(version, &body)).await? {
            Ok(schedule) => Ok(Some(self.cache.put_schedule(operator, digest, schedule))),
            Err(cause) => {
                self.report_unreadable(Schedule::KIND, operator, digest, &cause)
                    .await?;
                Ok(None)
            }
        }
    }

    async fn save(
        &self,
        lease: &Lease,
        timetable: &Timetable,
        origin: &str,
        fetched_at: Timestamp,
    ) -> Result<TimetableParts> {
        let operator = &lease.operator;
        self.resolve_against_current(operator).await?;
        let network = timetable.network.clone();
        let network_body = off_thread(move || encode(&network)).await?;
        let network_body = network_body.map_err(refused)?;
        let schedule = timetable.schedule.clone();
        let schedule_body = off_thread(move || schedule.as_deref().map(encode_schedule)).await?;
        let schedule_body = schedule_body.transpose().map_err(refused)?;
        let days = timetable.network.service_days;
        let first_day = days.map(|days| days.first.to_string());
        let last_day = days.map(|days| days.last.to_string());
        let params: [&dyn Param; 11] = [
            operator,
            &lease.epoch,
            &origin,
            &fetched_at,
            &network_body,
            &Network::VERSION,
            &first_day.as_deref(),
            &last_day.as_deref(),
            &timetable.network.timezone.as_deref(),
            &schedule_body.unwrap_or_default(),
            &Schedule::VERSION,
        ];
        let parts = parts(&self.row(SAVE, &params).await?)?;
        let network = timetable.network.clone();
        let bytes = size_in_memory(&network_body);
        self.cache
            .put_network(operator, &parts.network, network, bytes);
        if let Some((digest, schedule)) = parts.schedule.as_ref().zip(timetable.schedule.clone()) {
            self.cache.put_schedule(operator, digest, schedule);
        }
        Ok(parts)
    }

    async fn note_not_loaded(
        &self,
        lease: &Lease,
        cause: Option<&str>,
        now: Timestamp,
    ) -> Result<()> {
        let params: [&dyn Param; 4] = [&lease.operator, &lease.epoch, &cause, &now];
        self.execute(NOTE_NOT_LOADED, &params).await
    }
}

impl Db {
    /// Plans resolve a leg's names, but some legs have not been planned since they were stored.
    /// Their names were meant for the timetable that is about to be replaced.
    async fn resolve_against_current(&self, operator: &str) -> Result<()> {
        let Some(current) = self.current(operator).await? else {
            return Ok(());
        };
        let Some(network) = self.network(operator, &current.parts.network).await? else {
            return Ok(());
        };
        // One with several operators may have been resolved only for the others.
        let unresolved = "
            SELECT destination AS owner, id, body, resolved, xmin::text AS row_version
            FROM subscriptions
            WHERE (operator = $1 OR other_operators @> ARRAY[$1])
              AND (resolved IS NULL OR other_operators IS NOT NULL) AND id > $2
            ORDER BY id LIMIT 1000";
        let mut after = String::new();
        loop {
            let rows = self.rows(unresolved, &[&operator, &after]).await?;
            let Some(last) = rows.last() else {
                return Ok(());
            };
            after = last.value("id")?;
            let mut found = Vec::new();
            for row in &rows {
                if let Some(mut subscription) = self.read_subscription(row).await?
                    && subscription.resolve_new_legs(operator, &network)
                {
                    found.push((row.value("row_version")?, subscription));
                }
            }
            self.save_resolved(&found).await?;
        }
    }

    /// Each comes with the version of its row. One that is locked or has changed is left to the
    /// plan that goes with that change, which resolves it too.
    async fn save_resolved(&self, found: &[(String, Subscription)]) -> Result<()> {
        let sql = "
            UPDATE subscriptions s SET resolved = new.resolved
            FROM unnest($1, $2, $3) AS new (id, row_version, resolved)
            WHERE s.id = new.id AND s.xmin::text = new.row_version AND s.id IN (
                SELECT id FROM subscriptions WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED)";
        let mut ids = Vec::new();
        let mut versions = Vec::new();
        let mut bodies = Vec::new();
        for (version, subscription) in found {
            ids.push(subscription.id.as_str());
            versions.push(version.as_str());
            bodies.push(Some(Json(records::wrap(&subscription.resolved))));
        }
        self.execute(sql, &[&ids, &versions, &bodies]).await
    }
}

fn parts(row: &Row) -> Result<TimetableParts> {
    Ok(TimetableParts {
        network: row.value("timetable")?,
        schedule: row.value("schedule")?,
    })
}

fn encode_schedule(schedule: &Schedule) -> io::Result<Vec<u8>> {
    let mut body = GzEncoder::new(Vec::new(), Compression::fast());
    body.write_all(&schedule.to_bytes())?;
    body.finish()
}

fn decode_schedule(version: i32, body: &[u8]) -> std::result::Result<Arc<Schedule>, String> {
    records::check_version::<Schedule>(version)?;
    let mut bytes = Vec::new();
    let unpacked = GzDecoder::new(body).read_to_end(&mut bytes);
    unpacked.map_err(|error| error.to_string())?;
    Schedule::from_bytes(&bytes).map(Arc::new)
}

pub(super) fn encode(network: &Network) -> io::Result<Vec<u8>> {
    let mut body = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
    serde_json::to_writer(&mut body, network)?;
    body.into_inner()?.finish()
}

pub(super) fn decode(version: i32, body: &[u8]) -> std::result::Result<Arc<Network>, String> {
    records::check_version::<Network>(version)?;
    serde_json::from_reader(BufReader::new(GzDecoder::new(body))).map_err(|error| error.to_string())
}

/// A gzip file ends with the length of its contents.
fn size_in_memory(gzipped: &[u8]) -> usize {
    let json_bytes = gzipped
        .last_chunk()
        .map_or(0, |end| u32::from_le_bytes(*end));
    json_bytes as usize * MEMORY_PER_JSON_BYTE
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let work = || {
        let outcome = work();
        // A quiet service would otherwise hold what coding a timetable has freed.
        mimalloc::collect(true);
        outcome
    };
    tokio::task::spawn_blocking(work).await.map_err(refused)
}

fn refused(error: impl std::fmt::Display) -> StoreError {
    StoreError::Refused(format!("the timetable: {error}"))
}

//! Timetables, stored by digest.

use std::io::{self, BufReader, BufWriter};
use std::sync::Arc;

use async_trait::async_trait;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use linewatch_actors::ports::{Lease, StoreError, StoredTimetable, Timetables};
use linewatch_core::commute::{Filter, Resolved, Spec};
use linewatch_core::transit::Network;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result};
use super::records::{self, Record};

/// About how much more memory a network and its index of names take than its JSON.
const MEMORY_PER_JSON_BYTE: usize = 5;

/// Writing the same digest again mends a row that was damaged.
const SAVE: &str = "
    WITH saved AS (
        INSERT INTO timetables AS old VALUES (encode(sha256($5), 'hex'), $6, $5)
        ON CONFLICT (digest) DO UPDATE SET version = $6, network = $5
        RETURNING digest
    ), in_use AS (
        UPDATE operators
        SET timetable = digest, timetable_origin = $3, timetable_fetched_at = $4,
            timetable_failing_since = NULL, timetable_error = NULL, unannounced = '{*}'
        FROM saved WHERE id = $1 AND epoch = $2
    )
    TABLE saved";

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
        let sql = "SELECT timetable, timetable_origin, timetable_fetched_at FROM operators
                   WHERE id = $1 AND timetable IS NOT NULL";
        let Some(row) = self.optional_row(sql, &[&operator]).await? else {
            return Ok(None);
        };
        Ok(Some(StoredTimetable {
            digest: row.value("timetable")?,
            origin: row.value("timetable_origin")?,
            fetched_at: row.value("timetable_fetched_at")?,
        }))
    }

    async fn network(&self, operator: &str, digest: &str) -> Result<Option<Arc<Network>>> {
        if let Some(cached) = self.cache.timetable(operator, digest) {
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
                self.cache.put_timetable(operator, digest, network, bytes),
            )),
            Err(cause) => {
                self.report_unreadable(Network::KIND, operator, digest, &cause)
                    .await?;
                Ok(None)
            }
        }
    }

    async fn save(
        &self,
        lease: &Lease,
        network: Arc<Network>,
        origin: &str,
        fetched_at: Timestamp,
    ) -> Result<String> {
        self.resolve_against_current(&lease.operator).await?;
        let own = network.clone();
        let body = off_thread(move || encode(&own)).await?.map_err(refused)?;
        let params: [&dyn Param; 6] = [
            &lease.operator,
            &lease.epoch,
            &origin,
            &fetched_at,
            &body,
            &Network::VERSION,
        ];
        let digest: String = self.row(SAVE, &params).await?.value("digest")?;
        self.cache
            .put_timetable(&lease.operator, &digest, network, size_in_memory(&body));
        Ok(digest)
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
        let Some(network) = self.network(operator, &current.digest).await? else {
            return Ok(());
        };
        let unresolved = "SELECT destination AS owner, id, body FROM subscriptions
                          WHERE operator = $1 AND resolved IS NULL AND id > $2
                          ORDER BY id LIMIT 1000";
        let mut after = String::new();
        loop {
            let rows = self.rows(unresolved, &[&operator, &after]).await?;
            let Some(last) = rows.last() else {
                return Ok(());
            };
            after = last.value("id")?;
            let mut found: Vec<(String, Resolved)> = Vec::new();
            for row in &rows {
                if let Some(spec) = self.read::<Spec>(row).await? {
                    found.push((row.value("id")?, Filter::new(&spec, &network).resolved));
                }
            }
            found.retain(|(_, resolved)| !resolved.is_empty());
            self.save_resolved(&found).await?;
        }
    }

    /// A row that is locked is being written by a plan, which resolves it too.
    async fn save_resolved(&self, found: &[(String, Resolved)]) -> Result<()> {
        let sql = "
            UPDATE subscriptions s SET resolved = new.resolved
            FROM unnest($1, $2) AS new (id, resolved)
            WHERE s.id = new.id AND s.id IN (
                SELECT id FROM subscriptions WHERE id = ANY($1) AND resolved IS NULL
                FOR NO KEY UPDATE SKIP LOCKED)";
        let (ids, bodies): (Vec<&str>, Vec<_>) = found
            .iter()
            .map(|(id, resolved)| (id.as_str(), Some(Json(records::wrap(resolved)))))
            .unzip();
        self.execute(sql, &[&ids, &bodies]).await
    }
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
    tokio::task::spawn_blocking(work).await.map_err(refused)
}

fn refused(error: impl std::fmt::Display) -> StoreError {
    StoreError::Refused(format!("the timetable: {error}"))
}

//! Timetables. Their networks and schedules are stored apart, each by its digest.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::{Lease, StoredTimetable, TimetableParts, Timetables};
use linewatch_core::commute::Subscription;
use linewatch_core::transit::{Network, Schedule, Timetable};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result};
use super::records::{self, Record};
use super::timetable_bodies::{decode, decode_schedule, off_thread};

const PUT_IN_USE: &str = "
    UPDATE operators SET
        network = $3, schedule = $4, timetable_digest = $5,
        timetable_failing_since = NULL, timetable_error = NULL, unannounced = '{*}'
    WHERE id = $1 AND epoch = $2";

const NOTE_LOADED: &str = "
    UPDATE operators SET timetable_failing_since = NULL, timetable_error = NULL, unannounced = '{*}'
    WHERE id = $1 AND epoch = $2 AND timetable_failing_since IS NOT NULL";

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
        let sql = "SELECT network, schedule, timetable_digest FROM operators WHERE id = $1";
        match self.optional_row(sql, &[&operator]).await? {
            Some(row) => stored_timetable(&row),
            None => Ok(None),
        }
    }

    async fn network(&self, operator: &str, digest: &str) -> Result<Option<Arc<Network>>> {
        if let Some(cached) = self.cache.network(operator, digest) {
            return Ok(Some(cached));
        }
        let _turn = self.cache.network_turns.wait(digest).await;
        if let Some(cached) = self.cache.network(operator, digest) {
            return Ok(Some(cached));
        }
        let sql = "SELECT version, network FROM networks WHERE digest = $1";
        let Some(row) = self.optional_row(sql, &[&digest]).await? else {
            return Ok(None);
        };
        let version = row.value("version")?;
        let body: Vec<u8> = row.value("network")?;
        let measured = move || decode(version, &body).map(|network| (network.memory(), network));
        match off_thread(measured).await? {
            Ok((bytes, network)) => Ok(Some(self.cache.put_network(
                Some(operator),
                digest,
                network,
                bytes,
            ))),
            Err(cause) => {
                let as_read = as_read(&row, "network")?;
                self.report_unreadable(Network::KIND, operator, digest, &cause, Some(&as_read))
                    .await?;
                Ok(None)
            }
        }
    }

    async fn schedule(&self, operator: &str, digest: &str) -> Result<Option<Arc<Schedule>>> {
        if let Some(cached) = self.cache.schedule(operator, digest) {
            return Ok(Some(cached));
        }
        let _turn = self.cache.schedule_turns.wait(digest).await;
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
            Ok(schedule) => Ok(Some(self.cache.put_schedule(
                Some(operator),
                digest,
                schedule,
            ))),
            Err(cause) => {
                let as_read = as_read(&row, "schedule")?;
                self.report_unreadable(Schedule::KIND, operator, digest, &cause, Some(&as_read))
                    .await?;
                Ok(None)
            }
        }
    }

    async fn put_in_use(
        &self,
        lease: &Lease,
        parts: &TimetableParts,
        timetable: &Timetable,
    ) -> Result<()> {
        let operator = &lease.operator;
        self.resolve_against_current(operator).await?;
        let params: [&dyn Param; 5] = [
            operator,
            &lease.epoch,
            &parts.network,
            &parts.schedule.as_deref(),
            &timetable.digest.cast_signed(),
        ];
        self.execute(PUT_IN_USE, &params).await?;
        self.cache_timetable(Some(operator), parts, timetable).await
    }

    async fn note_loaded(&self, lease: &Lease) -> Result<()> {
        self.execute(NOTE_LOADED, &[&lease.operator, &lease.epoch])
            .await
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
    pub(super) async fn cache_timetable(
        &self,
        operator: Option<&str>,
        parts: &TimetableParts,
        timetable: &Timetable,
    ) -> Result<()> {
        let network = timetable.network.clone();
        let (bytes, network) = off_thread(move || (network.memory(), network)).await?;
        self.cache
            .put_network(operator, &parts.network, network, bytes);
        if let Some((digest, schedule)) = parts.schedule.as_ref().zip(timetable.schedule.clone()) {
            self.cache.put_schedule(operator, digest, schedule);
        }
        Ok(())
    }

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

pub(super) fn stored_timetable(row: &Row) -> Result<Option<StoredTimetable>> {
    let Some(network) = row.value("network")? else {
        return Ok(None);
    };
    let schedule = row.value("schedule")?;
    let digest: Option<i64> = row.value("timetable_digest")?;
    Ok(Some(StoredTimetable {
        parts: TimetableParts { network, schedule },
        digest: digest.map(i64::cast_unsigned),
    }))
}

/// What `record_checksum` takes its checksum of.
fn as_read(row: &tokio_postgres::Row, column: &str) -> Result<String> {
    let version: i32 = row.value("version")?;
    let digest = ring::digest::digest(&ring::digest::SHA256, &row.value::<Vec<u8>>(column)?);
    Ok(format!(
        "{version}{}",
        data_encoding::HEXLOWER.encode(digest.as_ref())
    ))
}

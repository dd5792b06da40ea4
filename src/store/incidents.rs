//! An operator's ledger: loading it, and storing what a snapshot changed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tokio_postgres::types::Json;

use super::db::{Columns, Result};
use super::{Db, Lease, StoreError};
use crate::incident::{Changes, Incident, Ledger, REOPEN_WITHIN};

const CHUNK: usize = 250;

/// A ledger, and the version of the operator's row that it mirrors.
#[derive(Clone, Debug, Default)]
pub struct Versioned {
    pub ledger: Ledger,
    pub version: i64,
}

#[derive(Debug, Serialize)]
struct IncidentRow<'a> {
    id: &'a str,
    opened_at: Timestamp,
    ended_at: Option<Timestamp>,
    gone_at: Option<Timestamp>,
    body: &'a Incident,
}

impl Db {
    pub async fn load_ledger(&self, lease: &Lease, now: Timestamp) -> Result<Versioned> {
        // The version is read first. If a write slips in after it, the next save is refused.
        let sql = "SELECT version, clock FROM operators WHERE id = $1 AND epoch = $2";
        let rows = self.rows(sql, &[&lease.operator, &lease.epoch]).await?;
        let operator = rows.first().ok_or(StoreError::Fenced)?;
        let mut ledger = Ledger { clock: operator.json("clock")?, ..Ledger::new(&lease.operator) };

        let sql = "SELECT body FROM incidents WHERE operator = $1 AND (gone_at IS NULL OR gone_at >= $2)";
        for row in self.rows(sql, &[&lease.operator, &(now - REOPEN_WITHIN)]).await? {
            let incident: Arc<Incident> = row.json("body")?;
            ledger.incidents.insert(incident.id.clone(), incident);
        }
        Ok(Versioned { ledger, version: operator.value("version")? })
    }

    /// Stores the changes and marks them unannounced, all or nothing. The version rises by one.
    pub async fn save_changes(&self, lease: &Lease, version: i64, changes: &Changes) -> Result<()> {
        let mut session = self.begin().await?;
        let sql = "UPDATE operators SET version = version + 1, clock = $4, unannounced = unannounced OR $5
                   WHERE id = $1 AND epoch = $2 AND version = $3 RETURNING id";
        let owned = session
            .rows(sql, &[&lease.operator, &lease.epoch, &version, &Json(changes.clock), &changes.is_news])
            .await?;
        if owned.is_empty() {
            return Err(StoreError::Fenced);
        }
        for chunk in changes.incidents.chunks(CHUNK) {
            let rows: Vec<IncidentRow> = chunk.iter().map(|incident| IncidentRow::new(incident)).collect();
            session.rows(UPSERT_INCIDENTS, &[&lease.operator, &(version + 1), &Json(rows)]).await?;
        }
        for chunk in changes.events.chunks(CHUNK) {
            let sql = "INSERT INTO incident_events SELECT * FROM json_populate_recordset(NULL::incident_events, $1)
                       ON CONFLICT DO NOTHING";
            session.rows(sql, &[&Json(chunk)]).await?;
        }
        session.commit().await
    }
}

impl<'a> IncidentRow<'a> {
    fn new(body: &'a Incident) -> Self {
        Self { id: &body.id, opened_at: body.opened_at, ended_at: body.ended_at, gone_at: body.gone_at(), body }
    }
}

const UPSERT_INCIDENTS: &str = "
    INSERT INTO incidents (id, operator, version, opened_at, ended_at, gone_at, body)
    SELECT id, $1, $2, opened_at, ended_at, gone_at, body FROM json_populate_recordset(NULL::incidents, $3)
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, ended_at = excluded.ended_at, gone_at = excluded.gone_at, body = excluded.body";

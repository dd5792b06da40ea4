//! An operator's ledger: loading it, and storing what a snapshot changed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tokio_postgres::types::Json;

use super::db::{Columns, Param, Result};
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
        let sql = "SELECT version, clock, vocabulary FROM operators WHERE id = $1 AND epoch = $2";
        let rows = self.rows(sql, &[&lease.operator, &lease.epoch]).await?;
        let operator = rows.first().ok_or(StoreError::Fenced)?;
        let mut ledger = Ledger {
            clock: operator.json("clock")?,
            vocabulary: operator.json("vocabulary")?,
            ..Ledger::new(&lease.operator)
        };

        let sql = "SELECT body FROM incidents WHERE operator = $1 AND (gone_at IS NULL OR gone_at >= $2)";
        for row in self.rows(sql, &[&lease.operator, &(now - REOPEN_WITHIN)]).await? {
            let incident: Arc<Incident> = row.json("body")?;
            ledger.incidents.insert(incident.id.clone(), incident);
        }
        Ok(Versioned { ledger, version: operator.value("version")? })
    }

    /// Stores the changes and the interests to announce, all or nothing. The version rises by one.
    /// Says whether any subscription has those interests. If none does, announcing can be left to the sweep.
    pub async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> Result<bool> {
        let incidents: Vec<IncidentRow> = changes.incidents.iter().map(|incident| IncidentRow::new(incident)).collect();
        let (operator, epoch, interests) = (&lease.operator, &lease.epoch, interests.to_vec());
        let (clock, vocabulary) = (Json(changes.clock), changes.vocabulary.as_ref().map(Json));
        // The usual few changes are one statement. A whole large feed is split, so that no statement nears its timeout.
        let (early, last) = incidents.split_at(incidents.len().saturating_sub(CHUNK));
        let params: [&dyn Param; 8] =
            [operator, &version, &Json(last), epoch, &clock, &vocabulary, &interests, &Json(&changes.events)];
        let save = format!(
            "WITH owned AS (
                 UPDATE operators SET version = version + 1, clock = $5, vocabulary = coalesce($6, vocabulary),
                     unannounced = unannounced || $7
                 WHERE id = $1 AND version = $2 AND epoch = $4 RETURNING id
             ), stored AS ({UPSERT_INCIDENTS}), logged AS (
                 INSERT INTO incident_events SELECT e.* FROM json_populate_recordset(NULL::incident_events, $8) e, owned
                 ON CONFLICT DO NOTHING
             )
             SELECT EXISTS (SELECT FROM subscriptions
                            WHERE operator = $1 AND ('*' = ANY($7) OR interest && $7 OR interest = '{{*}}')) AS has_audience
             FROM owned"
        );
        let unless_fenced =
            |rows: Vec<tokio_postgres::Row>| rows.first().ok_or(StoreError::Fenced)?.value("has_audience");
        if early.is_empty() {
            return unless_fenced(self.rows(&save, &params).await?);
        }
        let mut session = self.begin().await?;
        for chunk in early.chunks(CHUNK) {
            let sql =
                format!("WITH owned AS (SELECT FROM operators WHERE id = $1 FOR NO KEY UPDATE) {UPSERT_INCIDENTS}");
            session.rows(&sql, &[operator, &version, &Json(chunk)]).await?;
        }
        let has_audience = unless_fenced(session.rows(&save, &params).await?)?;
        session.commit().await.map(|()| has_audience)
    }
}

impl<'a> IncidentRow<'a> {
    fn new(body: &'a Incident) -> Self {
        Self { id: &body.id, opened_at: body.opened_at, ended_at: body.ended_at, gone_at: body.gone_at(), body }
    }
}

const UPSERT_INCIDENTS: &str = "
    INSERT INTO incidents (id, operator, version, opened_at, ended_at, gone_at, body)
    SELECT i.id, $1, $2 + 1, opened_at, ended_at, gone_at, body FROM json_populate_recordset(NULL::incidents, $3) i, owned
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, ended_at = excluded.ended_at, gone_at = excluded.gone_at, body = excluded.body";

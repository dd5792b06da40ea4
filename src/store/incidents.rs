//! An operator's ledger: loading it, and storing what a snapshot changed.

use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::incident::{Changes, Incident, Ledger, REOPEN_WITHIN};
use linewatch_core::message::HistoryLine;
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Param, Result};
use super::routines::SAVE_CHANGES;
use super::{Db, Lease, StoreError};

/// Incidents in one statement. A connection's buffers keep the size of the largest that it has sent.
const CHUNK: usize = 32;

/// A ledger, and the version of the operator's row that it mirrors.
#[derive(Clone, Debug, Default)]
pub struct Versioned {
    pub ledger: Ledger,
    pub version: i64,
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

        let sql =
            "SELECT body FROM incidents WHERE operator = $1 AND (gone_at IS NULL OR gone_at >= $2)";
        for row in self
            .rows(sql, &[&lease.operator, &(now - REOPEN_WITHIN)])
            .await?
        {
            let incident: Arc<Incident> = row.json("body")?;
            ledger.incidents.insert(incident.id.clone(), incident);
        }
        Ok(Versioned {
            ledger,
            version: operator.value("version")?,
        })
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
        let (clock, vocabulary) = (Json(changes.clock), changes.vocabulary.as_ref().map(Json));
        let interests = interests.to_vec();
        let events = Json(Vec::from_iter(changes.events.iter().map(HistoryLine::from)));
        let (early, last) = changes
            .incidents
            .split_at(changes.incidents.len().saturating_sub(CHUNK));
        let last = IncidentColumns::new(last);
        let head: [&dyn Param; 6] = [
            &lease.operator,
            &version,
            &lease.epoch,
            &clock,
            &vocabulary,
            &interests,
        ];
        let params = [&head[..], &last.params(), &[&events]].concat();
        let unless_fenced = |row: Row| {
            row.value::<Option<bool>>("result")?
                .ok_or(StoreError::Fenced)
        };
        if early.is_empty() {
            return unless_fenced(self.call(&SAVE_CHANGES, &params).await?);
        }
        let mut session = self.begin().await?;
        session
            .rows(
                "SELECT FROM operators WHERE id = $1 FOR NO KEY UPDATE",
                &[&lease.operator],
            )
            .await?;
        for chunk in early.chunks(CHUNK) {
            session
                .rows(
                    UPSERT_INCIDENTS,
                    &[&head[..2], &IncidentColumns::new(chunk).params()].concat(),
                )
                .await?;
        }
        let saved = session
            .rows(&SAVE_CHANGES.call(self.lease, params.len()), &params)
            .await?
            .pop();
        let has_audience = unless_fenced(saved.ok_or(StoreError::Fenced)?)?;
        session.commit().await.map(|()| has_audience)
    }
}

struct IncidentColumns<'a> {
    ids: Vec<&'a str>,
    times: [Vec<Option<Timestamp>>; 3],
    bodies: Vec<Option<Json<&'a Incident>>>,
}

impl<'a> IncidentColumns<'a> {
    fn new(incidents: &'a [Arc<Incident>]) -> Self {
        let times: [fn(&Incident) -> Option<Timestamp>; 3] =
            [|it| Some(it.opened_at), |it| it.ended_at, Incident::gone_at];
        Self {
            ids: incidents
                .iter()
                .map(|incident| incident.id.as_str())
                .collect(),
            times: times.map(|time| incidents.iter().map(|incident| time(incident)).collect()),
            bodies: incidents
                .iter()
                .map(|incident| Some(Json(&**incident)))
                .collect(),
        }
    }

    fn params(&self) -> [&dyn Param; 5] {
        let [opened, ended, gone] = &self.times;
        [&self.ids, opened, ended, gone, &self.bodies]
    }
}

const UPSERT_INCIDENTS: &str = "
    INSERT INTO incidents (operator, version, id, opened_at, ended_at, gone_at, body)
    SELECT $1, $2 + 1, * FROM unnest($3, $4, $5, $6, $7)
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, ended_at = excluded.ended_at, gone_at = excluded.gone_at, body = excluded.body";

//! The health of the whole cluster, for the board, the metrics and `linewatch status`.

use jiff::Timestamp;
use serde::Deserialize;

use super::db::{Columns, Result};
use super::{Db, Health, StoreError};

#[derive(Clone, Debug)]
pub struct OperatorStatus {
    pub id: String,
    pub name: String,
    pub health: Health,
    pub open_incidents: i64,
    pub replica: Option<i64>,
}

/// Whether messages are getting out. Cheap enough for every scrape.
#[derive(Clone, Debug, Deserialize)]
pub struct Outbox {
    pub replicas: i64,
    /// Waiting for a replica right now, and not for a window or a retry.
    pub due: i64,
    pub due_since: Option<Timestamp>,
    pub failing: i64,
    pub suspended: i64,
}

/// How sending has gone lately. It names destinations, so it is not for public pages.
#[derive(Clone, Debug, Deserialize)]
pub struct SendReport {
    pub sent_last_hour: i64,
    pub failed_last_hour: i64,
    /// The worst of the failing and suspended ones.
    pub troubled: Vec<Trouble>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Trouble {
    pub id: String,
    pub is_suspended: bool,
    pub failures: i64,
    pub cause: Option<String>,
}

/// While no replica runs, the files of the last ones say what should be watched.
const WATCHED: &str = "SELECT kind, key FROM declarations WHERE config IN (SELECT config FROM replicas) OR NOT EXISTS (TABLE replicas)";

impl Db {
    /// By name.
    pub async fn operator_statuses(&self) -> Result<Vec<OperatorStatus>> {
        let sql = format!(
            "SELECT id, name, health, replica,
                    (SELECT count(*) FROM incidents WHERE operator = o.id AND gone_at IS NULL AND ended_at IS NULL) AS open
             FROM operators o WHERE ('operator', id) IN ({WATCHED}) ORDER BY lower(name), id"
        );
        let status = |row: &tokio_postgres::Row| {
            let (id, name, health) = (row.value("id")?, row.value("name")?, row.json("health")?);
            Ok(OperatorStatus {
                id,
                name,
                health,
                open_incidents: row.value("open")?,
                replica: row.value("replica")?,
            })
        };
        self.rows(&sql, &[]).await?.iter().map(status).collect()
    }

    pub async fn outbox(&self) -> Result<Outbox> {
        let sql = format!(
            "WITH notable AS (
                 SELECT * FROM destinations WHERE (failures > 0 OR suspended IS NOT NULL OR due_at <= now())
                 AND (origin <> 'file' OR ('destination', id) IN ({WATCHED}))
             )
             SELECT to_json(outbox) AS outbox FROM (
                 SELECT * FROM
                 (SELECT count(*) AS replicas FROM replicas WHERE expires_at > now()) a,
                 (SELECT count(*) AS due, min(due_at) AS due_since FROM notable WHERE due_at <= now() AND suspended IS NULL) b,
                 (SELECT count(suspended) AS suspended, count(*) FILTER (WHERE suspended IS NULL AND failures > 0) AS failing
                  FROM notable) c
             ) outbox"
        );
        self.rows(&sql, &[])
            .await?
            .first()
            .ok_or_else(no_answer)?
            .json("outbox")
    }

    pub async fn send_report(&self) -> Result<SendReport> {
        let sql = format!(
            "WITH troubled AS (
                 SELECT id, suspended IS NOT NULL AS is_suspended, failures, coalesce(suspended, unreadable,
                     (SELECT detail FROM deliveries WHERE destination = id ORDER BY epoch DESC, step DESC LIMIT 1)) AS cause
                 FROM destinations WHERE (failures > 0 OR suspended IS NOT NULL)
                 AND (origin <> 'file' OR ('destination', id) IN ({WATCHED}))
                 ORDER BY 2 DESC, 3 DESC, id LIMIT 20
             )
             SELECT to_json(report) AS report FROM (
                 SELECT * FROM
                 (SELECT count(*) FILTER (WHERE outcome = 'sent') AS sent_last_hour,
                         count(*) FILTER (WHERE outcome <> 'sent') AS failed_last_hour
                  FROM deliveries WHERE at > now() - interval '1 hour') a,
                 (SELECT coalesce(json_agg(troubled), '[]') AS troubled FROM troubled) b
             ) report"
        );
        self.rows(&sql, &[])
            .await?
            .first()
            .ok_or_else(no_answer)?
            .json("report")
    }
}

fn no_answer() -> StoreError {
    StoreError::Refused("no answer".into())
}

//! Records how the work on claimed destinations is going: many in one statement, each fenced by its epoch.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_postgres::types::Json;

use super::Db;
use super::db::{Columns, Result};
use crate::commute::{Kind, Thread};

/// One write by the owner of a destination. Writing it twice does no harm.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub destination: String,
    pub epoch: i64,
    pub step: i32,
    /// By incident.
    pub threads: BTreeMap<String, Thread>,
    /// Replaces the stored one.
    pub attempt: Option<Attempt>,
    /// Doubts that `threads` now carry.
    pub absorbed: Vec<String>,
    /// By subscription, the keys that have changed.
    pub interests: BTreeMap<String, Vec<String>>,
    /// Set when a token was taken from its own bucket.
    pub full_at: Option<Timestamp>,
    pub delivery: Option<Delivery>,
    pub release: Option<Release>,
}

/// A webhook's event, which is retried with the same id and body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub id: String,
    pub kind: Kind,
    pub body: String,
    /// As they will be once it is accepted.
    pub threads: Vec<Thread>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub at: Timestamp,
    pub kind: Kind,
    pub incidents: Vec<String>,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Sent,
    Refused,
    Unknown,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Refused => "refused",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Release {
    pub due_at: Option<Timestamp>,
    /// Not even news may bring it forward.
    pub not_before: Option<Timestamp>,
    pub failures: u32,
    pub suspended: Option<String>,
}

#[derive(Debug, Serialize)]
struct Keyed<'a, T> {
    destination: &'a str,
    epoch: i64,
    step: i32,
    #[serde(flatten)]
    rest: T,
}

#[derive(Debug, Serialize)]
struct DestinationRow<'a> {
    attempt: &'a Option<Attempt>,
    absorbed: &'a [String],
    full_at: Option<Timestamp>,
    released: bool,
    #[serde(flatten)]
    release: &'a Option<Release>,
}

#[derive(Debug, Serialize)]
struct ThreadRow<'a> {
    incident: &'a str,
    done: bool,
    /// A thread that nobody was ever told of is deleted.
    body: Option<&'a Thread>,
}

impl Progress {
    fn keyed<T>(&self, rest: T) -> Keyed<'_, T> {
        Keyed { destination: &self.destination, epoch: self.epoch, step: self.step, rest }
    }
}

impl Db {
    /// Says for each whether it was accepted. One is refused when its claim has passed to another owner.
    pub async fn record(&self, batch: &[Progress]) -> Result<Vec<bool>> {
        let (mut destinations, mut threads, mut deliveries) = (Vec::new(), Vec::new(), Vec::new());
        let mut interests = Vec::new();
        for progress in batch {
            interests
                .extend(progress.interests.iter().map(|(id, keys)| progress.keyed(json!({"id": id, "keys": keys}))));
            let Progress { attempt, absorbed, release, .. } = progress;
            destinations.push(progress.keyed(DestinationRow {
                attempt,
                absorbed,
                full_at: progress.full_at,
                released: release.is_some(),
                release,
            }));
            deliveries.extend(progress.delivery.as_ref().map(|delivery| progress.keyed(delivery)));
            for (incident, thread) in &progress.threads {
                let body = thread.told.is_some().then_some(thread);
                threads.push(progress.keyed(ThreadRow { incident, done: thread.done, body }));
            }
        }
        let rows =
            self.rows(RECORD, &[&Json(destinations), &Json(threads), &Json(deliveries), &Json(interests)]).await?;
        let accepted: HashSet<(String, i64)> =
            rows.iter().map(|row| Ok((row.value("destination")?, row.value("epoch")?))).collect::<Result<_>>()?;
        Ok(batch.iter().map(|progress| accepted.contains(&(progress.destination.clone(), progress.epoch))).collect())
    }

    /// A request of ours may have arrived after the new owner's. Has the present state sent again, unless the
    /// refused write was only a repeat of one that had got through.
    pub async fn cast_doubt(&self, refused: &Progress, incidents: Vec<String>) -> Result<()> {
        let sql = "
            WITH woken AS (UPDATE destinations SET doubted = doubted || $4, due_at = least(due_at, greatest(now(), not_before))
                WHERE id = $1 AND NOT EXISTS (SELECT FROM deliveries WHERE (destination, epoch, step) = ($1, $2, $3))
                RETURNING id)
            UPDATE threads SET done = false WHERE destination IN (TABLE woken) AND incident = ANY($4)";
        self.rows(sql, &[&refused.destination, &refused.epoch, &refused.step, &incidents]).await.map(drop)
    }
}

const RECORD: &str = "
    WITH owned AS MATERIALIZED (
        SELECT p.* FROM json_to_recordset($1) AS p (
            destination text, epoch bigint, step integer, attempt json, absorbed text[], released boolean,
            due_at timestamptz, not_before timestamptz, failures integer, suspended text, full_at timestamptz)
        JOIN destinations d ON (d.id, d.epoch) = (p.destination, p.epoch) AND d.step <= p.step
        ORDER BY d.id FOR NO KEY UPDATE OF d
    ), advanced AS (
        UPDATE destinations d SET
            step = p.step,
            attempt = p.attempt,
            doubted = CASE WHEN d.doubted = p.absorbed THEN '{}' ELSE d.doubted END,
            replica = CASE WHEN NOT p.released THEN d.replica END,
            due_at = greatest(least(d.due_at, p.due_at), p.not_before),
            not_before = p.not_before,
            failures = coalesce(p.failures, d.failures),
            full_at = coalesce(p.full_at, d.full_at),
            suspended = p.suspended
        FROM owned p WHERE d.id = p.destination
    ), thread AS (
        SELECT t.* FROM json_to_recordset($2) AS t (destination text, epoch bigint, incident text, done boolean, body json)
        JOIN owned USING (destination, epoch)
    ), kept AS (
        INSERT INTO threads SELECT destination, incident, done, body FROM thread WHERE body IS NOT NULL
        ON CONFLICT (destination, incident) DO UPDATE SET done = excluded.done, body = excluded.body
    ), forgotten AS (
        DELETE FROM threads WHERE (destination, incident) IN (SELECT destination, incident FROM thread WHERE body IS NULL)
    ), narrowed AS (
        UPDATE subscriptions s SET interest = i.keys
        FROM json_to_recordset($4) AS i (destination text, epoch bigint, id text, keys text[]) JOIN owned USING (destination, epoch)
        WHERE s.id = i.id
    ), logged AS (
        INSERT INTO deliveries
        SELECT l.* FROM json_populate_recordset(NULL::deliveries, $3) AS l JOIN owned USING (destination, epoch)
        ON CONFLICT DO NOTHING
    )
    SELECT destination, epoch FROM owned";

//! Records how the work on claimed destinations is going: many in one statement, each fenced by its epoch.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Kind, Thread};
use linewatch_core::transit::is_default;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_postgres::types::Json;

use super::db::{Columns, Param, Result};
use super::routines::RECORD;
use super::{Db, StoreError};

/// One write by the owner of a destination. Writing it twice does no harm.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub destination: String,
    pub epoch: i64,
    /// Counts from 1 within an epoch.
    pub step: i32,
    /// By incident.
    pub threads: BTreeMap<String, Thread>,
    /// Replaces the stored one.
    pub attempt: Option<Arc<Attempt>>,
    /// Doubts that `threads` now carry.
    pub absorbed: Vec<String>,
    /// By subscription, the keys that have changed.
    pub interests: BTreeMap<String, Vec<String>>,
    /// Set when a token was taken from its own bucket.
    pub full_at: Option<Timestamp>,
    pub delivery: Option<Delivery>,
    pub release: Option<Release>,
}

impl Progress {
    pub fn keep(&mut self, threads: Vec<Thread>) {
        self.threads.extend(
            threads
                .into_iter()
                .map(|thread| (thread.incident.clone(), thread)),
        );
    }
}

/// The message in flight, which is committed before its request is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Attempt {
    Event(Event),
    /// A message for people, as the threads that stand if we never learn whether it arrived.
    Card(Vec<Thread>),
}

/// A webhook's event, which is retried with the same id and body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Release {
    pub due_at: Option<Timestamp>,
    /// Not even news may bring it forward.
    pub not_before: Option<Timestamp>,
    pub failures: u32,
    pub suspended: Option<String>,
}

/// Most steps set few of these, and what is left out costs PostgreSQL nothing to parse.
#[derive(Debug, Serialize)]
struct StepRow<'a> {
    destination: &'a str,
    epoch: i64,
    step: i32,
    #[serde(skip_serializing_if = "is_default")]
    absorbed: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    full_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    released: bool,
    #[serde(skip_serializing_if = "is_default")]
    due_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    not_before: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    failures: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    suspended: Option<&'a str>,
}

impl<'a> StepRow<'a> {
    fn new(progress: &'a Progress) -> Self {
        let release = progress.release.as_ref();
        Self {
            destination: &progress.destination,
            epoch: progress.epoch,
            step: progress.step,
            absorbed: &progress.absorbed,
            full_at: progress.full_at,
            released: release.is_some(),
            due_at: release.and_then(|release| release.due_at),
            not_before: release.and_then(|release| release.not_before),
            failures: release.map(|release| release.failures),
            suspended: release.and_then(|release| release.suspended.as_deref()),
        }
    }
}

#[derive(Debug, Serialize)]
struct LogRow<'a> {
    place: i32,
    destination: &'a str,
    epoch: i64,
    step: i32,
    #[serde(flatten)]
    delivery: &'a Delivery,
}

#[derive(Default)]
struct ThreadColumns<'a> {
    places: Vec<i32>,
    destinations: Vec<&'a str>,
    incidents: Vec<&'a str>,
    dones: Vec<bool>,
    /// A thread that nobody was ever told of has none, and is deleted.
    bodies: Vec<Option<Json<&'a Thread>>>,
}

impl<'a> ThreadColumns<'a> {
    fn add(&mut self, place: i32, progress: &'a Progress) {
        for (incident, thread) in &progress.threads {
            self.places.push(place);
            self.destinations.push(&progress.destination);
            self.incidents.push(incident);
            self.dones.push(thread.done);
            self.bodies
                .push(thread.told.is_some().then_some(Json(thread)));
        }
    }
}

impl Db {
    /// Says for each whether it was accepted. One is refused when its claim has passed to another owner.
    pub async fn record(&self, batch: &[Progress]) -> Result<Vec<bool>> {
        // Everyone locks destinations in this order, so that nobody deadlocks.
        let mut sorted: Vec<(usize, &Progress)> = batch.iter().enumerate().collect();
        sorted.sort_by_key(|(_, progress)| &progress.destination);
        let (mut steps, mut attempts, mut logs, mut narrowings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut threads = ThreadColumns::default();
        for (place, (_, progress)) in (1..).zip(&sorted) {
            let Progress {
                destination,
                epoch,
                step,
                attempt,
                delivery,
                interests,
                ..
            } = progress;
            steps.push(StepRow::new(progress));
            let attempt = attempt.as_ref().map(serde_json::to_string).transpose();
            attempts.push(attempt.map_err(|error| StoreError::Refused(error.to_string()))?);
            let log = |delivery| LogRow {
                place,
                destination,
                epoch: *epoch,
                step: *step,
                delivery,
            };
            logs.extend(delivery.as_ref().map(log));
            narrowings.extend(
                interests
                    .iter()
                    .map(|(id, keys)| json!({"place": place, "id": id, "keys": keys})),
            );
            threads.add(place, progress);
        }
        let ThreadColumns {
            places,
            destinations,
            incidents,
            dones,
            bodies,
        } = &threads;
        let params: [&dyn Param; 9] = [
            &Json(steps),
            &attempts,
            &Json(logs),
            &Json(narrowings),
            places,
            destinations,
            incidents,
            dones,
            bodies,
        ];
        let refused: Vec<i32> = self.call(&RECORD, &params).await?.value("result")?;
        let mut accepted = vec![true; batch.len()];
        for (place, (index, _)) in (1..).zip(sorted) {
            accepted[index] = !refused.contains(&place);
        }
        Ok(accepted)
    }

    /// A request of ours may have arrived after the new owner's. Has the present state sent again, unless the
    /// refused write was only a repeat of one that had got through.
    pub async fn cast_doubt(&self, refused: &Progress, incidents: Vec<String>) -> Result<()> {
        let sql = "
            WITH woken AS (UPDATE destinations SET doubted = doubted || $4, due_at = least(due_at, greatest(now(), not_before))
                WHERE id = $1 AND NOT EXISTS (SELECT FROM deliveries WHERE (destination, epoch, step) = ($1, $2, $3))
                RETURNING id)
            UPDATE threads SET done = false WHERE destination IN (TABLE woken) AND incident = ANY($4)";
        self.rows(
            sql,
            &[
                &refused.destination,
                &refused.epoch,
                &refused.step,
                &incidents,
            ],
        )
        .await
        .map(drop)
    }
}

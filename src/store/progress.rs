//! Records the work on claimed destinations: many in one statement, each fenced by its epoch.

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{Kind, Resolved, Thread};
use linewatch_core::delivery::{Attempt, Outcome, Progress};
use linewatch_core::transit::is_default;
use serde::Serialize;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result};
use super::records::{self, Envelope};

/// Says for each whether it was accepted.
pub async fn record(db: &Db, batch: &[Progress]) -> Result<Vec<bool>> {
    // Everyone locks destinations in this order, so that nobody deadlocks.
    let mut order: Vec<usize> = (0..batch.len()).collect();
    order.sort_by_key(|index| &batch[*index].destination);
    let mut arguments = Arguments::default();
    for (place, index) in (1..).zip(&order) {
        arguments.add(place, &batch[*index])?;
    }
    let threads = &arguments.threads;
    let params: [&dyn Param; 10] = [
        &db.lock_ms(),
        &Json(&arguments.steps),
        &arguments.attempts,
        &Json(&arguments.log_entries),
        &Json(&arguments.legs),
        &threads.places,
        &threads.destinations,
        &threads.incidents,
        &threads.dones,
        &threads.bodies,
    ];
    let refused: Vec<i32> = db.call("record_progress", &params).await?.value("result")?;
    let mut accepted = vec![true; batch.len()];
    for (place, index) in (1..).zip(order) {
        accepted[index] = !refused.contains(&place);
    }
    Ok(accepted)
}

/// It logs the request, and does nothing if that is logged already. So a report whose answer is
/// lost can be made again.
pub async fn report_late_send(db: &Db, refused: &Progress, incidents: &[String]) -> Result<()> {
    let Some(entry) = &refused.log_entry else {
        return Ok(());
    };
    let sql = "
        WITH logged AS (
            INSERT INTO deliveries (destination, epoch, step, incidents, at, kind, outcome, detail)
            SELECT id, $2, $3, $4, $5, $6, $7, $8
            FROM destinations WHERE id = $1 AND $2 >= first_epoch
            ON CONFLICT DO NOTHING RETURNING destination
        ), in_doubt AS (
            UPDATE destinations
            SET doubted = doubted || $4, due_at = least(due_at, greatest(now(), not_before))
            WHERE id IN (TABLE logged) RETURNING id
        )
        UPDATE threads SET done = false
        WHERE destination IN (TABLE in_doubt) AND incident = ANY($4)";
    let params: [&dyn Param; 8] = [
        &refused.destination,
        &refused.epoch,
        &refused.step,
        &incidents,
        &entry.at,
        &entry.kind.name(),
        &entry.outcome.name(),
        &entry.detail.as_deref(),
    ];
    db.execute(sql, &params).await
}

/// What the routine `record_progress` takes. A place is a position in `steps`, counted from 1.
#[derive(Default)]
struct Arguments<'a> {
    steps: Vec<StepRow<'a>>,
    attempts: Vec<Option<String>>,
    log_entries: Vec<LogRow<'a>>,
    legs: Vec<LegRow<'a>>,
    threads: ThreadColumns<'a>,
}

/// Most steps set few of these, and what is left out costs PostgreSQL nothing to parse.
#[derive(Debug, Serialize)]
struct StepRow<'a> {
    destination: &'a str,
    epoch: i64,
    step: i32,
    #[serde(skip_serializing_if = "is_default")]
    attempt_incidents: Vec<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    doubts_taken_over: &'a [String],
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
    #[serde(skip_serializing_if = "is_default")]
    held_by: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    waits_for: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    waiting_since: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
struct LogRow<'a> {
    place: i32,
    destination: &'a str,
    epoch: i64,
    step: i32,
    at: Timestamp,
    kind: Kind,
    incidents: &'a [String],
    outcome: Outcome,
    detail: Option<&'a str>,
}

#[derive(Debug, Serialize)]
struct LegRow<'a> {
    place: i32,
    id: &'a str,
    interest: &'a [String],
    resolved: Option<Envelope<'a, Vec<Resolved>>>,
}

#[derive(Default)]
struct ThreadColumns<'a> {
    places: Vec<i32>,
    destinations: Vec<&'a str>,
    incidents: Vec<&'a str>,
    dones: Vec<bool>,
    /// A thread in which nothing was told has none, and is deleted.
    bodies: Vec<Option<Json<Envelope<'a, Thread>>>>,
}

impl<'a> Arguments<'a> {
    fn add(&mut self, place: i32, progress: &'a Progress) -> Result<()> {
        self.steps.push(StepRow::new(progress));
        let attempt = progress
            .attempt
            .as_ref()
            .map(|it| serde_json::to_string(&records::wrap(it)));
        self.attempts.push(
            attempt
                .transpose()
                .map_err(|error| StoreError::Refused(error.to_string()))?,
        );
        if let Some(entry) = &progress.log_entry {
            self.log_entries.push(LogRow {
                place,
                destination: &progress.destination,
                epoch: progress.epoch,
                step: progress.step,
                at: entry.at,
                kind: entry.kind,
                incidents: &entry.incidents,
                outcome: entry.outcome,
                detail: entry.detail.as_deref(),
            });
        }
        for leg in &progress.legs {
            self.legs.push(LegRow {
                place,
                id: &leg.subscription,
                interest: &leg.interest,
                resolved: (!leg.resolved.is_empty()).then(|| records::wrap(&leg.resolved)),
            });
        }
        for (incident, thread) in &progress.threads {
            let threads = &mut self.threads;
            threads.places.push(place);
            threads.destinations.push(&progress.destination);
            threads.incidents.push(incident);
            threads.dones.push(thread.done);
            threads
                .bodies
                .push(thread.told.is_some().then(|| Json(records::wrap(thread))));
        }
        Ok(())
    }
}

impl<'a> StepRow<'a> {
    fn new(progress: &'a Progress) -> Self {
        let release = progress.release.as_ref();
        let waiting = release.and_then(|release| release.waiting.as_ref());
        let in_flight = progress.attempt.iter().flat_map(Attempt::threads);
        Self {
            destination: &progress.destination,
            epoch: progress.epoch,
            step: progress.step,
            attempt_incidents: in_flight.map(|thread| thread.incident.as_str()).collect(),
            doubts_taken_over: &progress.doubts_taken_over,
            full_at: progress.full_at,
            released: release.is_some(),
            due_at: release.and_then(|release| release.due_at),
            not_before: release.and_then(|release| release.not_before),
            failures: release.map(|release| release.failures),
            suspended: release.and_then(|release| release.suspended.as_deref()),
            held_by: release.and_then(|release| release.held_by),
            waits_for: waiting.map(|(waiting, _)| waiting.bucket.as_str()),
            waiting_since: waiting.map(|(waiting, _)| waiting.since),
        }
    }
}

//! Records the work on claimed destinations: many in one statement, each fenced by its epoch.

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{Resolved, Thread};
use linewatch_core::delivery::{Attempt, Progress};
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
    let lock_ms = db.lock_ms();
    let params = [
        &[&lock_ms as &dyn Param][..],
        &arguments.steps.params(),
        &arguments.releases.params(),
        &arguments.log.params(),
        &arguments.threads.params(),
        &arguments.legs.params(),
    ]
    .concat();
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
            SET doubted = doubted || $4,
                only_edits_doubted = $6 = 'edit' AND (doubted = '{}' OR only_edits_doubted),
                due_at = least(due_at, greatest(now(), not_before))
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

/// Declares arrays that the routine `record_progress` takes, in its order.
macro_rules! columns {
    ($name:ident { $($column:ident: $type:ty,)* }) => {
        #[derive(Default)]
        struct $name<'a> {
            $($column: Vec<$type>,)*
        }

        impl $name<'_> {
            fn params(&self) -> Vec<&dyn Param> {
                vec![$(&self.$column),*]
            }
        }
    };
}

columns!(Steps {
    destinations: &'a str,
    epochs: i64,
    steps: i32,
    attempts: Option<String>,
    attempt_incidents: Option<String>,
    doubts_taken_over: Option<String>,
    full_at: Option<Timestamp>,
});

columns!(Releases {
    failures: Option<i32>,
    due_at: Option<Timestamp>,
    not_before: Option<Timestamp>,
    suspended: Option<&'a str>,
    held_by: Option<i64>,
    waits_for: Option<&'a str>,
    waiting_since: Option<Timestamp>,
});

columns!(Log {
    at: Option<Timestamp>,
    kinds: Option<&'a str>,
    incidents: Option<String>,
    outcomes: Option<&'a str>,
    details: Option<&'a str>,
});

columns!(Threads {
    places: i32,
    destinations: &'a str,
    incidents: &'a str,
    dones: Option<bool>,
    bodies: Option<Json<Envelope<'a, Thread>>>,
});

columns!(Legs {
    places: i32,
    subscriptions: &'a str,
    interests: Option<Json<&'a [String]>>,
    resolved: Option<Json<Envelope<'a, Vec<Resolved>>>>,
});

/// The first three have an element for each step. The others name a step by its place, from 1.
#[derive(Default)]
struct Arguments<'a> {
    steps: Steps<'a>,
    releases: Releases<'a>,
    log: Log<'a>,
    threads: Threads<'a>,
    legs: Legs<'a>,
}

impl<'a> Arguments<'a> {
    fn add(&mut self, place: i32, progress: &'a Progress) -> Result<()> {
        self.steps.add(progress)?;
        self.releases.add(progress);
        self.log.add(progress);
        self.threads.add(place, progress);
        self.legs.add(place, progress);
        Ok(())
    }
}

impl<'a> Steps<'a> {
    fn add(&mut self, progress: &'a Progress) -> Result<()> {
        let attempt = progress.attempt.as_ref();
        let record = attempt.map(|it| serde_json::to_string(&records::wrap(it)));
        let record = record.transpose();
        let record = record.map_err(|error| StoreError::Refused(error.to_string()))?;
        let doubts = &progress.doubts_taken_over;
        self.destinations.push(&progress.destination);
        self.epochs.push(progress.epoch);
        self.steps.push(progress.step);
        self.attempts.push(record);
        self.attempt_incidents.push(attempt.map(incident_lines));
        self.doubts_taken_over
            .push((!doubts.is_empty()).then(|| doubts.join("\n")));
        self.full_at.push(progress.full_at);
        Ok(())
    }
}

fn incident_lines(attempt: &Attempt) -> String {
    let incidents = attempt.threads().iter().map(|it| it.incident.as_str());
    Vec::from_iter(incidents).join("\n")
}

impl<'a> Releases<'a> {
    fn add(&mut self, progress: &'a Progress) {
        let release = progress.release.as_ref();
        let waiting = release.and_then(|it| it.waiting.as_ref());
        self.failures.push(release.map(|it| it.failures as i32));
        self.due_at.push(release.and_then(|it| it.due_at));
        self.not_before.push(release.and_then(|it| it.not_before));
        self.suspended
            .push(release.and_then(|it| it.suspended.as_deref()));
        self.held_by.push(release.and_then(|it| it.held_by));
        self.waits_for.push(waiting.map(|(it, _)| &*it.bucket));
        self.waiting_since.push(waiting.map(|(it, _)| it.since));
    }
}

impl<'a> Log<'a> {
    fn add(&mut self, progress: &'a Progress) {
        let entry = progress.log_entry.as_ref();
        self.at.push(entry.map(|it| it.at));
        self.kinds.push(entry.map(|it| it.kind.name()));
        self.incidents.push(entry.map(|it| it.incidents.join("\n")));
        self.outcomes.push(entry.map(|it| it.outcome.name()));
        self.details.push(entry.and_then(|it| it.detail.as_deref()));
    }
}

impl<'a> Threads<'a> {
    fn add(&mut self, place: i32, progress: &'a Progress) {
        for (incident, thread) in &progress.threads {
            // One in which nothing was told is deleted.
            let kept = thread.told.is_some().then_some(thread);
            self.places.push(place);
            self.destinations.push(&progress.destination);
            self.incidents.push(incident);
            self.dones.push(kept.map(|it| it.done));
            self.bodies.push(kept.map(records::wrap).map(Json));
        }
    }
}

impl<'a> Legs<'a> {
    fn add(&mut self, place: i32, progress: &'a Progress) {
        for leg in &progress.legs {
            let resolved = (!leg.resolved.is_empty()).then(|| records::wrap(&leg.resolved));
            self.places.push(place);
            self.subscriptions.push(&leg.subscription);
            self.interests.push(Some(Json(&leg.interest)));
            self.resolved.push(resolved.map(Json));
        }
    }
}

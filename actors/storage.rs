//! Turns snapshots into stored incidents, a few transactions at a time, and writes poll health in batches.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use jiff::Timestamp;
use linewatch_core::commute::interest;
use linewatch_core::incident::{Poll, reconcile};
use linewatch_core::transit::Snapshot;
use tokio::sync::Semaphore;
use tracing::{Instrument, Span};

use super::keeper::{HUNG_AFTER, Pulse};
use super::permits::Permit;
use super::ports::{Stored, patiently};
use super::{Ports, contained};
use crate::store::{Health, Lease, StoreError, Versioned};

pub const TRANSACTIONS: usize = 4;
const WRITE_HEALTH_EVERY: Duration = Duration::from_secs(5);

pub struct Storage {
    ports: Ports,
    pulse: Pulse,
    retention: Duration,
    /// A mailbox is no bound, since handlers that return futures empty it at once.
    transactions: Arc<Semaphore>,
    unwritten: HashMap<String, (Lease, Health)>,
    is_writing_health: bool,
}

#[derive(Message)]
#[rtype("Result<Option<Receipt>, String>")]
pub struct Submit {
    pub lease: Lease,
    pub snapshot: Arc<Snapshot>,
    pub poll: Poll,
    /// From the last receipt, which saves reading it back.
    pub known: Option<Versioned>,
    pub span: Span,
    /// Held until the snapshot is stored, even if its operator dies first.
    pub permit: Arc<Permit>,
}

pub struct Receipt {
    pub known: Versioned,
    pub is_news: bool,
    /// Somebody may be owed a message, so the notifier should hear of it now.
    pub has_audience: bool,
    pub look_again: Option<Timestamp>,
}

#[derive(Message)]
#[rtype("()")]
pub struct Report {
    pub lease: Lease,
    pub health: Health,
    /// The feed has begun or ceased to fail.
    pub is_urgent: bool,
}

/// Answered when all that was submitted is stored.
#[derive(Message)]
#[rtype("()")]
pub struct Flush;

impl Storage {
    pub fn new(ports: Ports, pulse: Pulse, retention: Duration) -> Self {
        let transactions = Arc::new(Semaphore::new(TRANSACTIONS));
        Self {
            ports,
            pulse,
            retention,
            transactions,
            unwritten: HashMap::new(),
            is_writing_health: false,
        }
    }

    fn write_health(&mut self, context: &mut Context<Self>) {
        if self.is_writing_health || self.unwritten.is_empty() {
            return;
        }
        self.is_writing_health = true;
        let (store, reports) = (self.ports.store.clone(), self.take_reports());
        let deadline = self.pulse.expect_within(HUNG_AFTER);
        let write = async move { store.save_health(&reports).await.map_err(|_| reports) };
        context.spawn(write.into_actor(self).map(move |outcome, storage, _| {
            drop(deadline);
            storage.is_writing_health = false;
            for report in outcome.err().unwrap_or_default() {
                storage
                    .unwritten
                    .entry(report.0.operator.clone())
                    .or_insert(report);
            }
        }));
    }

    fn take_reports(&mut self) -> Vec<(Lease, Health)> {
        std::mem::take(&mut self.unwritten).into_values().collect()
    }
}

impl Actor for Storage {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(WRITE_HEALTH_EVERY, Self::write_health);
        context.spawn(prune(self.ports.clone(), self.retention).into_actor(self));
    }
}

/// A little at a time, so that no statement holds its locks for long. What fails is left for the next round.
async fn prune(ports: Ports, retention: Duration) {
    let mut pause = retention.min(Duration::from_secs(60));
    loop {
        tokio::time::sleep(pause).await;
        pause = match ports.store.prune(ports.now() - retention).await {
            Ok(true) => Duration::from_millis(200),
            Ok(false) => retention.min(Duration::from_secs(3600)),
            Err(error) => {
                tracing::debug!(%error, "old rows could not be pruned");
                retention.min(Duration::from_secs(600))
            }
        };
    }
}

impl Handler<Submit> for Storage {
    type Result = ResponseActFuture<Self, Result<Option<Receipt>, String>>;

    fn handle(&mut self, submit: Submit, _: &mut Context<Self>) -> Self::Result {
        let Submit {
            lease,
            snapshot,
            poll,
            mut known,
            span,
            permit,
        } = submit;
        let (ports, pulse, transactions) = (
            self.ports.clone(),
            self.pulse.clone(),
            self.transactions.clone(),
        );
        let work = async move {
            let _held = (permit, transactions.acquire().await);
            // A failed commit may have gone through, so each retry starts from what the database has.
            let mut is_retry = false;
            let stored = patiently(async || {
                let _deadline = pulse.expect_within(HUNG_AFTER);
                let receipt = store(&ports, &lease, known.take(), &snapshot, poll).await;
                let was_retry = std::mem::replace(&mut is_retry, true);
                receipt.map(|receipt| Receipt {
                    has_audience: receipt.has_audience || was_retry,
                    ..receipt
                })
            });
            // Its operator would submit the same snapshot to every restarted storage, and so stop all the others.
            match contained(stored).await.ok_or("they caused a panic")? {
                Err(StoreError::Fenced) => Ok(None),
                outcome => outcome.map(Some).map_err(|error| error.to_string()),
            }
        };
        Box::pin(work.instrument(span).into_actor(self))
    }
}

async fn store(
    ports: &Ports,
    lease: &Lease,
    known: Option<Versioned>,
    snapshot: &Arc<Snapshot>,
    poll: Poll,
) -> Stored<Receipt> {
    let known = match known {
        Some(known) => known,
        None => ports.store.load_ledger(lease, poll.at).await?,
    };
    let snapshot = snapshot.clone();
    let (mut known, changes) = super::off_thread(move || {
        let changes = reconcile(&known.ledger, &snapshot, poll);
        (known, changes)
    })
    .await;
    if changes.ignored {
        tracing::debug!("the snapshot is older than the last one, and is ignored");
    }
    let mut has_audience = false;
    if !changes.incidents.is_empty()
        || changes.clock.behind_since != known.ledger.clock.behind_since
    {
        let interests = interest::of_changes(&known.ledger, &changes);
        has_audience = ports
            .store
            .save_changes(lease, known.version, &changes, &interests)
            .await?
            && changes.is_news;
        known.version += 1;
    }
    for event in &changes.events {
        let note = linewatch_core::message::cause(event.cause);
        tracing::debug!(incident = %event.incident, revision = event.revision, "{note}");
    }
    known.ledger.apply(&changes, poll.at);
    Ok(Receipt {
        known,
        is_news: changes.is_news,
        has_audience,
        look_again: changes.look_again,
    })
}

impl Handler<Report> for Storage {
    type Result = ();

    fn handle(
        &mut self,
        Report {
            lease,
            health,
            is_urgent,
        }: Report,
        context: &mut Context<Self>,
    ) {
        self.unwritten
            .insert(lease.operator.clone(), (lease, health));
        if is_urgent {
            self.write_health(context);
        }
    }
}

impl Handler<Flush> for Storage {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Flush, _: &mut Context<Self>) -> Self::Result {
        let (store, transactions, reports) = (
            self.ports.store.clone(),
            self.transactions.clone(),
            self.take_reports(),
        );
        let flush = async move {
            if store.save_health(&reports).await.is_ok() {
                drop(transactions.acquire_many(TRANSACTIONS as u32).await);
            }
        };
        Box::pin(flush.into_actor(self))
    }
}

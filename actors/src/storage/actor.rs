//! The actor: it bounds the transactions, batches health and prunes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use linewatch_core::transit::FeedId;
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::changes::{Receipt, RenewReach, Submit, renew_reach, store_poll};
use crate::ports::{HealthReport, Ports, StoreError};
use crate::restart::{HUNG_AFTER, Watchdog};
use crate::tasks::{catch_panic, retry_while_unavailable};

const TRANSACTIONS: u32 = 4;
const WRITE_HEALTH_EVERY: Duration = Duration::from_secs(5);

pub struct Storage {
    ports: Ports,
    watchdog: Watchdog,
    retention: Duration,
    /// The mailbox bounds nothing, since handlers that return futures empty it at once.
    transactions: Arc<Semaphore>,
    /// By operator and feed.
    unwritten_health: BTreeMap<(String, FeedId), HealthReport>,
    is_writing_health: bool,
    /// An urgent report has come in during a write.
    has_urgent_health: bool,
}

#[derive(Message)]
#[rtype("()")]
pub struct ReportHealth {
    pub report: HealthReport,
    /// It is written now, and not with the next batch.
    pub is_urgent: bool,
}

/// Answered when all that was submitted is stored.
#[derive(Message)]
#[rtype("()")]
pub struct Flush;

impl Storage {
    pub fn new(ports: Ports, watchdog: Watchdog, retention: Duration) -> Self {
        Self {
            ports,
            watchdog,
            retention,
            transactions: Arc::new(Semaphore::new(TRANSACTIONS as usize)),
            unwritten_health: BTreeMap::new(),
            is_writing_health: false,
            has_urgent_health: false,
        }
    }

    fn write_health(&mut self, context: &mut Context<Self>) {
        if self.is_writing_health || self.unwritten_health.is_empty() {
            return;
        }
        self.is_writing_health = true;
        self.has_urgent_health = false;
        let store = self.ports.incidents.clone();
        let reports = self.take_reports();
        let deadline = self.watchdog.expect_within(HUNG_AFTER);
        let write = async move {
            let _deadline = deadline;
            let is_written = store.save_health(&reports).await.is_ok();
            if is_written { Vec::new() } else { reports }
        };
        context.spawn(write.into_actor(self).map(|failed, storage, context| {
            storage.is_writing_health = false;
            for report in failed {
                // A report that has come in meanwhile is newer.
                let feed = (report.lease.operator.clone(), report.feed);
                storage.unwritten_health.entry(feed).or_insert(report);
            }
            if storage.has_urgent_health {
                storage.write_health(context);
            }
        }));
    }

    fn take_reports(&mut self) -> Vec<HealthReport> {
        std::mem::take(&mut self.unwritten_health)
            .into_values()
            .collect()
    }
}

impl Actor for Storage {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(WRITE_HEALTH_EVERY, Self::write_health);
        context.spawn(prune(self.ports.clone(), self.retention).into_actor(self));
    }
}

/// A little at a time, so that no statement holds its locks for long.
async fn prune(ports: Ports, retention: Duration) {
    let mut pause = retention.min(Duration::from_secs(60));
    loop {
        tokio::time::sleep(pause).await;
        pause = match ports.incidents.prune(ports.now() - retention).await {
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

    fn handle(&mut self, mut submit: Submit, _: &mut Context<Self>) -> Self::Result {
        let span = submit.span.clone();
        let ports = self.ports.clone();
        let watchdog = self.watchdog.clone();
        let transactions = self.transactions.clone();
        let work = async move {
            let _permit = submit.permit.clone();
            let _transaction = transactions.acquire().await;
            let mut tries = 0;
            let stored = retry_while_unavailable(async || {
                tries += 1;
                let _deadline = watchdog.expect_within(HUNG_AFTER);
                store_poll(&ports, &mut submit).await
            });
            // After a restart the operator would submit the same snapshot, and stop all others.
            match catch_panic(stored).await.ok_or("they caused a panic")? {
                Ok(mut receipt) => {
                    // A commit that seemed to fail may have stored the news.
                    receipt.has_audience |= tries > 1;
                    Ok(Some(receipt))
                }
                Err(StoreError::Fenced) => Ok(None),
                Err(error) => Err(error.to_string()),
            }
        };
        Box::pin(work.instrument(span).into_actor(self))
    }
}

impl Handler<RenewReach> for Storage {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, renew: RenewReach, _: &mut Context<Self>) -> Self::Result {
        let ports = self.ports.clone();
        let transactions = self.transactions.clone();
        let work = async move {
            let _transaction = transactions.acquire().await;
            let RenewReach { lease, timetable } = &renew;
            let renewed =
                retry_while_unavailable(async || renew_reach(&ports, lease, timetable).await);
            // The next good poll does the same, and reports what fails.
            if let Some(Err(error)) = catch_panic(renewed).await {
                tracing::debug!(%error, "the reach of the stored alerts could not be renewed");
            }
        };
        Box::pin(work.into_actor(self))
    }
}

impl Handler<ReportHealth> for Storage {
    type Result = ();

    fn handle(&mut self, message: ReportHealth, context: &mut Context<Self>) {
        let ReportHealth { report, is_urgent } = message;
        let feed = (report.lease.operator.clone(), report.feed);
        self.unwritten_health.insert(feed, report);
        if is_urgent {
            self.has_urgent_health = true;
            self.write_health(context);
        }
    }
}

impl Handler<Flush> for Storage {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Flush, _: &mut Context<Self>) -> Self::Result {
        let store = self.ports.incidents.clone();
        let transactions = self.transactions.clone();
        let reports = self.take_reports();
        let flush = async move {
            // If the database is away, the transactions would never end.
            if store.save_health(&reports).await.is_ok() {
                drop(transactions.acquire_many(TRANSACTIONS).await);
            }
        };
        Box::pin(flush.into_actor(self))
    }
}

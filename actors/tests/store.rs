//! A store in memory, for one replica that owns everything.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::{Destination, OperatorView, Thread};
use linewatch_core::incident::{Changes, Ledger};

use super::probe::Probe;
use crate::actors::ports::{Store, Stored};
use crate::config::Config;
use crate::store::{
    Attempt, Batch, Bucket, Claim, Grant, Health, Lease, Outlook, Progress, Versioned,
};

pub struct Memory {
    probe: Rc<Probe>,
    pub tables: RefCell<Tables>,
    /// Each open transaction holds a clone, so that one that is aborted stops counting.
    transaction: Rc<()>,
    pub most_transactions: Cell<usize>,
}

#[derive(Default)]
pub struct Tables {
    config: Arc<Config>,
    is_unannounced: bool,
    pub ledgers: HashMap<String, Versioned>,
    pub health: HashMap<String, Health>,
    pub destinations: BTreeMap<String, Row>,
}

#[derive(Default)]
pub struct Row {
    pub is_claimed: bool,
    due_at: Option<Timestamp>,
    failures: u32,
    attempt: Option<Attempt>,
    threads: BTreeMap<String, Thread>,
}

impl Memory {
    pub fn new(probe: Rc<Probe>) -> Self {
        Self {
            probe,
            tables: RefCell::default(),
            transaction: Rc::default(),
            most_transactions: Cell::default(),
        }
    }

    async fn transact(&self, verb: &str, lease: &Lease) {
        let open = self.transaction.clone();
        self.most_transactions.set(
            self.most_transactions
                .get()
                .max(Rc::strong_count(&open) - 1),
        );
        self.probe.enter("transact").await;
        self.probe
            .enter(&format!("{verb} {}", lease.operator))
            .await;
    }
}

#[async_trait(?Send)]
impl Store for Memory {
    async fn renew(&self, config: &Arc<Config>) -> Stored<Option<Vec<Grant>>> {
        self.probe.enter("renew").await;
        let former = std::mem::replace(&mut self.tables.borrow_mut().config, config.clone());
        let grant = |id: &String| Grant {
            lease: Lease {
                operator: id.clone(),
                epoch: 1,
            },
            health: Health::default(),
            poll_requests: 0,
        };
        Ok((!Arc::ptr_eq(&former, config)).then(|| {
            config
                .operators
                .iter()
                .map(|each| grant(&each.id))
                .collect()
        }))
    }

    async fn stand_down(&self) -> Stored<()> {
        Ok(())
    }

    async fn leave(&self) -> Stored<()> {
        self.probe.enter("leave").await;
        Ok(())
    }

    async fn load_ledger(&self, lease: &Lease, _: Timestamp) -> Stored<Versioned> {
        self.transact("load", lease).await;
        let empty = || Versioned {
            ledger: Ledger::new(&lease.operator),
            version: 0,
        };
        Ok(self
            .tables
            .borrow()
            .ledgers
            .get(&lease.operator)
            .cloned()
            .unwrap_or_else(empty))
    }

    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        _: &[String],
    ) -> Stored<bool> {
        self.transact("save", lease).await;
        let mut tables = self.tables.borrow_mut();
        tables.is_unannounced |= changes.is_news;
        let known = tables.ledgers.entry(lease.operator.clone()).or_default();
        known.ledger.operator.clone_from(&lease.operator);
        known.ledger.apply(changes, self.probe.now());
        known.version = version + 1;
        Ok(true)
    }

    async fn save_health(&self, reports: &[(Lease, Health)]) -> Stored<()> {
        self.probe.enter("save health").await;
        let rows = reports
            .iter()
            .map(|(lease, health)| (lease.operator.clone(), health.clone()));
        self.tables.borrow_mut().health.extend(rows);
        Ok(())
    }

    async fn announce(&self, now: Timestamp) -> Stored<bool> {
        self.probe.enter("announce").await;
        let tables = &mut *self.tables.borrow_mut();
        if std::mem::take(&mut tables.is_unannounced) {
            for destination in &tables.config.destinations {
                tables
                    .destinations
                    .entry(destination.id.clone())
                    .or_default()
                    .due_at = Some(now);
            }
        }
        Ok(true)
    }

    async fn outlook(&self) -> Stored<Outlook> {
        self.probe.enter("outlook").await;
        let tables = self.tables.borrow();
        let next_due = tables
            .destinations
            .values()
            .filter(|row| !row.is_claimed)
            .filter_map(|row| row.due_at)
            .min();
        Ok(Outlook {
            next_due,
            has_unannounced: tables.is_unannounced,
        })
    }

    async fn claim(&self, limit: usize, now: Timestamp) -> Stored<Batch> {
        let Tables {
            config,
            destinations,
            ledgers,
            ..
        } = &mut *self.tables.borrow_mut();
        let is_due = |row: &Row| !row.is_claimed && row.due_at.is_some_and(|at| at <= now);
        let claim = |(id, row): (&String, &mut Row)| {
            (row.is_claimed, row.due_at) = (true, None);
            let subscriptions = config
                .subscriptions
                .iter()
                .filter(|s| s.spec.destination == *id)
                .cloned()
                .collect();
            let mut threads = row.threads.clone();
            if let Some(Attempt::Card(in_doubt)) = &row.attempt {
                threads.extend(
                    in_doubt
                        .iter()
                        .map(|thread| (thread.incident.clone(), thread.clone())),
                );
            }
            Claim {
                due_at: None,
                full_at: None,
                destination: Destination {
                    id: id.clone(),
                    subscriptions,
                    threads,
                    ..Destination::default()
                },
                target: crate::config::Target::Console,
                epoch: 1,
                failures: row.failures,
                attempt: row.attempt.clone(),
                doubted: Vec::new(),
            }
        };
        let claims = destinations
            .iter_mut()
            .filter(|(_, row)| is_due(row))
            .take(limit)
            .map(claim)
            .collect();
        let view = |(id, known): (&String, &Versioned)| {
            let incidents = known.ledger.incidents.clone();
            (
                id.clone(),
                Arc::new(OperatorView {
                    id: id.clone(),
                    incidents,
                    ..OperatorView::default()
                }),
            )
        };
        let subscribed = config
            .subscriptions
            .iter()
            .filter_map(|each| ledgers.get_key_value(&each.spec.operator));
        Ok(Batch {
            claims,
            world: Arc::new(subscribed.map(view).collect()),
            config: config.clone(),
        })
    }

    async fn release_strays(&self, working_on: Vec<String>) -> Stored<()> {
        for (id, row) in &mut self.tables.borrow_mut().destinations {
            if row.is_claimed && !working_on.contains(id) {
                (row.is_claimed, row.due_at) = (false, Some(self.probe.now()));
            }
        }
        Ok(())
    }

    async fn record(&self, batch: &[Progress]) -> Stored<Vec<bool>> {
        let mut tables = self.tables.borrow_mut();
        for progress in batch {
            let row = tables
                .destinations
                .entry(progress.destination.clone())
                .or_default();
            row.threads.extend(progress.threads.clone());
            row.attempt = progress.attempt.as_deref().cloned();
            if let Some(release) = &progress.release {
                row.due_at = row
                    .due_at
                    .into_iter()
                    .chain(release.due_at)
                    .min()
                    .max(release.not_before);
                (row.is_claimed, row.failures) = (false, release.failures);
            }
        }
        Ok(vec![true; batch.len()])
    }

    async fn cast_doubt(&self, _: &Progress, _: Vec<String>) -> Stored<()> {
        Ok(())
    }

    async fn take_tokens(&self, _: &[Bucket], _: Timestamp) -> Stored<Option<(Bucket, Timestamp)>> {
        Ok(None)
    }

    async fn load_network(&self, _: &str) -> Stored<Option<crate::store::StoredNetwork>> {
        Ok(None)
    }

    async fn save_network(&self, _: &Lease, _: &crate::store::StoredNetwork) -> Stored<()> {
        Ok(())
    }

    async fn prune(&self, _: Timestamp) -> Stored<bool> {
        Ok(false)
    }

    async fn hold_bucket(&self, _: &str, _: Timestamp) -> Stored<()> {
        Ok(())
    }
}

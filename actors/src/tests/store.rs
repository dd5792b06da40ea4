//! The store's ports on core's `Memory`, with each call passing the probe.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::{
    Destination, Leg, OperatorView, Placement, Posted, Spec, Subscription,
};
use linewatch_core::delivery::{
    Among, Bucket, Claim, Content, HoldScope, Pace, Permission, Progress, SendError,
};
use linewatch_core::incident::Changes;
use linewatch_core::live::LiveByOperator;
use linewatch_core::memory::Memory;
use linewatch_core::polling::Health;
use linewatch_core::transit::FeedId;

use super::feeds::{Configured, Feeds};
use super::probe::Probe;
use super::timetable_store::StoredTimetables;
use crate::ports::*;

pub struct MemoryStore {
    pub probe: Arc<Probe>,
    feeds: Arc<Feeds>,
    pub memory: RefCell<Memory>,
    pub health: RefCell<HashMap<String, BTreeMap<FeedId, Health>>>,
    operators: RefCell<Vec<(Configured, Arc<OperatorSettings>)>>,
    pub has_new_leases: Cell<bool>,
    pub live: RefCell<LiveByOperator>,
    /// By operator, until when its trip feeds are asked for.
    pub demand: RefCell<HashMap<String, Timestamp>>,
    pub timetables: RefCell<StoredTimetables>,
    /// By key, when each is full again.
    buckets: RefCell<HashMap<String, Timestamp>>,
    /// Each open transaction holds a clone, so that one that is aborted stops counting.
    transaction: Rc<()>,
    pub most_transactions: Cell<usize>,
}

impl MemoryStore {
    pub fn new(probe: Arc<Probe>, feeds: Arc<Feeds>) -> Self {
        Self {
            probe,
            feeds,
            memory: RefCell::default(),
            health: RefCell::default(),
            operators: RefCell::default(),
            has_new_leases: Cell::default(),
            live: RefCell::default(),
            demand: RefCell::default(),
            timetables: RefCell::default(),
            buckets: RefCell::default(),
            transaction: Rc::default(),
            most_transactions: Cell::default(),
        }
    }

    pub fn configure(&self, operators: Vec<Configured>) {
        let former = self.operators.take();
        let mut memory = self.memory.borrow_mut();
        for operator in operators {
            if memory.ledger(&operator.id).is_none() {
                memory.add_operator(OperatorView {
                    id: operator.id.clone(),
                    has_trip_feed: operator.has_trip_feed,
                    ..OperatorView::default()
                });
            }
            let settings = match former.iter().find(|(same, _)| *same == operator) {
                Some((_, settings)) => settings.clone(),
                None => Arc::new(self.feeds.settings(&operator)),
            };
            self.operators.borrow_mut().push((operator, settings));
        }
        self.has_new_leases.set(true);
    }

    pub fn subscribe(&self, id: &str, operator: &str) {
        let spec = Spec {
            destination: id.into(),
            legs: vec![Leg::on(operator)],
            ..Spec::default()
        };
        self.memory.borrow_mut().add_destination(Destination {
            id: id.into(),
            subscriptions: vec![Subscription::new(id, spec)],
            ..Destination::default()
        });
    }

    pub fn health_of(&self, operator: &str) -> Health {
        let feeds = self.health.borrow()[operator].clone();
        Health::of_operator(feeds.into_iter().collect(), self.probe.now())
    }

    async fn transact(&self, verb: &str, lease: &Lease) {
        let open = self.transaction.clone();
        let open_now = Rc::strong_count(&open) - 1;
        self.most_transactions
            .set(self.most_transactions.get().max(open_now));
        self.probe.enter("transact").await;
        self.probe
            .enter(&format!("{verb} {}", lease.operator))
            .await;
    }
}

#[async_trait(?Send)]
impl Leases for MemoryStore {
    async fn renew(&self) -> StoreResult<Option<Vec<Grant>>> {
        self.probe.enter("renew").await;
        let grant = |(operator, settings): &(Configured, Arc<OperatorSettings>)| Grant {
            lease: Lease {
                operator: operator.id.clone(),
                epoch: 1,
            },
            settings: settings.clone(),
            health: BTreeMap::new(),
            poll_requests: 0,
            trips_are_asked_for: self.demand.borrow().contains_key(&operator.id),
        };
        let grants = || self.operators.borrow().iter().map(grant).collect();
        Ok(self.has_new_leases.take().then(grants))
    }

    async fn hand_over_operators(&self) -> StoreResult<()> {
        Ok(())
    }

    async fn leave(&self) -> StoreResult<()> {
        self.probe.enter("leave").await;
        Ok(())
    }
}

#[async_trait(?Send)]
impl Incidents for MemoryStore {
    async fn load_ledger(&self, lease: &Lease, _: Timestamp) -> StoreResult<VersionedLedger> {
        self.transact("load", lease).await;
        let ledger = self
            .memory
            .borrow()
            .ledger(&lease.operator)
            .unwrap()
            .clone();
        Ok(VersionedLedger { ledger, version: 0 })
    }

    async fn save_changes(
        &self,
        lease: &Lease,
        _: i64,
        changes: &Changes,
        _: &[String],
    ) -> StoreResult<bool> {
        self.transact("save", lease).await;
        self.memory
            .borrow_mut()
            .save_changes(&lease.operator, changes, self.probe.now());
        Ok(true)
    }

    async fn save_health(&self, reports: &[HealthReport]) -> StoreResult<()> {
        self.probe.enter("save health").await;
        for report in reports {
            let operator = &report.lease.operator;
            let mut all = self.health.borrow_mut();
            let feeds = all.entry(operator.clone()).or_default();
            feeds.insert(report.feed, report.health.clone());
            drop(all);
            let worst = self.health_of(operator);
            self.memory.borrow_mut().set_health(operator, &worst);
        }
        Ok(())
    }

    async fn prune(&self, _: Timestamp) -> StoreResult<bool> {
        self.memory.borrow_mut().forget_what_is_over();
        Ok(false)
    }
}

#[async_trait(?Send)]
impl Outbox for MemoryStore {
    async fn announce(&self, now: Timestamp) -> StoreResult<bool> {
        self.probe.enter("announce").await;
        self.memory.borrow_mut().announce(now);
        Ok(true)
    }

    async fn backlog(&self, among: Among, _: Timestamp) -> StoreResult<Backlog> {
        self.probe.enter("backlog").await;
        let memory = self.memory.borrow();
        Ok(Backlog {
            next_due: memory.next_due(among),
            has_unannounced: memory.has_unannounced(),
        })
    }

    async fn claim(&self, limit: usize, among: Among, now: Timestamp) -> StoreResult<Batch> {
        let mut memory = self.memory.borrow_mut();
        let with_channel = |claim: Claim| -> (Claim, Box<dyn Channel>) {
            let call = format!("send {}", claim.destination.id);
            (
                claim,
                Box::new(ProbedChannel {
                    probe: self.probe.clone(),
                    call,
                }),
            )
        };
        let claims: Vec<_> = memory
            .claim(limit, among, now)
            .into_iter()
            .map(with_channel)
            .collect();
        let world = if claims.is_empty() {
            Arc::default()
        } else {
            Arc::new(memory.world().clone())
        };
        Ok(Batch { claims, world })
    }

    async fn release_all_but(&self, working_on: Vec<String>) -> StoreResult<()> {
        self.memory
            .borrow_mut()
            .release_all_but(&working_on, self.probe.now());
        Ok(())
    }

    async fn record(&self, batch: &[Progress]) -> StoreResult<Vec<bool>> {
        let mut memory = self.memory.borrow_mut();
        Ok(batch
            .iter()
            .map(|progress| memory.record(progress))
            .collect())
    }

    async fn report_late_send(&self, _: &Progress, _: &[String]) -> StoreResult<()> {
        unreachable!("no other replica takes a claim over")
    }
}

#[async_trait(?Send)]
impl Buckets for MemoryStore {
    async fn take(&self, bucket: &Bucket, now: Timestamp) -> StoreResult<Option<Timestamp>> {
        let mut buckets = self.buckets.borrow_mut();
        let full_at = buckets.entry(bucket.key.clone()).or_insert(now);
        Ok(bucket
            .take(*full_at, now)
            .map(|after| *full_at = after)
            .err())
    }

    async fn take_spare(&self, bucket: &Bucket, now: Timestamp) -> StoreResult<bool> {
        let mut buckets = self.buckets.borrow_mut();
        let full_at = buckets.entry(bucket.key.clone()).or_insert(now);
        Ok(bucket
            .take_spare(*full_at, now)
            .map(|after| *full_at = after)
            .is_some())
    }

    async fn pause(&self, _: &Bucket, _: Timestamp) -> StoreResult<()> {
        unreachable!("no channel here has a limit")
    }
}

#[async_trait(?Send)]
impl Holds for MemoryStore {
    async fn ask(&self, _: &HoldScope, _: Option<i64>, _: Timestamp) -> StoreResult<Permission> {
        unreachable!("no channel here can be held")
    }

    async fn begin(&self, _: &HoldScope, _: &str, _: Timestamp) -> StoreResult<i64> {
        unreachable!("no channel here can be held")
    }

    async fn end(&self, _: i64) -> StoreResult<()> {
        unreachable!("no channel here can be held")
    }
}

/// One whose id starts with "hung" never answers.
struct ProbedChannel {
    probe: Arc<Probe>,
    call: String,
}

#[async_trait(?Send)]
impl Channel for ProbedChannel {
    fn kind(&self) -> &'static str {
        "console"
    }

    fn pace(&self, _: &Placement) -> Pace {
        Pace::default()
    }

    async fn send(&self, _: Content) -> Result<Option<Posted>, SendError> {
        self.probe.enter(&self.call).await;
        if self.call.starts_with("send hung") {
            tokio::time::sleep(std::time::Duration::from_secs(15)).await;
            return Err(SendError::in_doubt("it did not answer in time"));
        }
        Ok(None)
    }
}

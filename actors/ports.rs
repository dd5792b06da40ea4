//! The actors' three ways to the outside world. Tests put in-memory ones here, and pause the clock.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::Posted;
use linewatch_core::incident::Changes;
use linewatch_core::transit::Network;

use super::backoff::Backoff;
use crate::channels::{Channels, Content, SendError};
use crate::config::{Config, Gtfs, OperatorConfig, Target};
use crate::feeds::{self, FetchError, Opened, Validators};
use crate::store::{
    Batch, Bucket, Grant, Health, Lease, Outlook, Progress, Replica, StoreError, StoredNetwork,
    Versioned,
};

#[derive(Clone)]
pub struct Ports {
    pub fetch: Rc<dyn Fetch>,
    pub store: Rc<dyn Store>,
    pub send: Rc<dyn Deliver>,
    pub clock: Rc<dyn Fn() -> Timestamp>,
}

impl Ports {
    pub fn real(client: reqwest::Client, replica: Replica, channels: Channels) -> Self {
        // Whole milliseconds come back from PostgreSQL exactly as they went in.
        let clock =
            || Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        Self {
            fetch: Rc::new(client),
            store: Rc::new(replica),
            send: Rc::new(channels),
            clock: Rc::new(clock),
        }
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }
}

#[async_trait(?Send)]
pub trait Fetch {
    async fn open(
        &self,
        operator: &OperatorConfig,
        validators: &Validators,
    ) -> Result<Opened, FetchError>;
    async fn timetable(&self, source: &Gtfs) -> Result<Network, String>;
}

#[async_trait(?Send)]
pub trait Deliver {
    async fn send(
        &self,
        config: &Config,
        id: &str,
        target: &Target,
        content: &Content,
    ) -> Result<Option<Posted>, SendError>;
}

pub type Stored<T> = Result<T, StoreError>;

/// Each method is documented where `store` implements it.
#[async_trait(?Send)]
pub trait Store {
    async fn renew(&self, config: &Arc<Config>) -> Stored<Option<Vec<Grant>>>;
    async fn stand_down(&self) -> Stored<()>;
    async fn leave(&self) -> Stored<()>;

    async fn load_ledger(&self, lease: &Lease, now: Timestamp) -> Stored<Versioned>;
    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> Stored<bool>;
    async fn save_health(&self, reports: &[(Lease, Health)]) -> Stored<()>;
    async fn prune(&self, before: Timestamp) -> Stored<bool>;
    async fn load_network(&self, operator: &str) -> Stored<Option<StoredNetwork>>;
    async fn save_network(&self, lease: &Lease, stored: &StoredNetwork) -> Stored<()>;

    async fn announce(&self, now: Timestamp) -> Stored<bool>;
    async fn outlook(&self) -> Stored<Outlook>;
    async fn claim(&self, limit: usize, now: Timestamp) -> Stored<Batch>;
    async fn release_strays(&self, working_on: Vec<String>) -> Stored<()>;
    async fn record(&self, batch: &[Progress]) -> Stored<Vec<bool>>;
    async fn cast_doubt(&self, refused: &Progress, incidents: Vec<String>) -> Stored<()>;

    async fn take_tokens(
        &self,
        buckets: &[Bucket],
        now: Timestamp,
    ) -> Stored<Option<(Bucket, Timestamp)>>;
    async fn hold_bucket(&self, key: &str, until: Timestamp) -> Stored<()>;
}

/// Tries again for as long as the database is away. The supervisor is the one that says so.
pub async fn patiently<T>(mut operation: impl AsyncFnMut() -> Stored<T>) -> Stored<T> {
    let mut failures = 0;
    loop {
        match operation().await {
            Err(StoreError::Unavailable(cause)) => {
                tracing::debug!(%cause, "the database is unavailable; trying again")
            }
            outcome => return outcome,
        }
        failures += 1;
        tokio::time::sleep(Backoff::DATABASE.after(failures)).await;
    }
}

#[async_trait(?Send)]
impl Fetch for reqwest::Client {
    async fn open(
        &self,
        operator: &OperatorConfig,
        validators: &Validators,
    ) -> Result<Opened, FetchError> {
        feeds::open(self, operator, validators).await
    }
    async fn timetable(&self, source: &Gtfs) -> Result<Network, String> {
        feeds::timetable::load(self, source, &|_, _| ())
            .await
            .map_err(|error| error.to_string())
    }
}

#[async_trait(?Send)]
impl Deliver for Channels {
    async fn send(
        &self,
        config: &Config,
        id: &str,
        target: &Target,
        content: &Content,
    ) -> Result<Option<Posted>, SendError> {
        Channels::send(self, config, id, target, content).await
    }
}

#[async_trait(?Send)]
impl Store for Replica {
    async fn renew(&self, config: &Arc<Config>) -> Stored<Option<Vec<Grant>>> {
        Replica::renew(self, config).await
    }
    async fn stand_down(&self) -> Stored<()> {
        Replica::stand_down(self).await
    }
    async fn leave(&self) -> Stored<()> {
        Replica::leave(self).await
    }
    async fn load_ledger(&self, lease: &Lease, now: Timestamp) -> Stored<Versioned> {
        self.db.load_ledger(lease, now).await
    }
    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> Stored<bool> {
        self.db
            .save_changes(lease, version, changes, interests)
            .await
    }
    async fn save_health(&self, reports: &[(Lease, Health)]) -> Stored<()> {
        self.db.save_health(reports).await
    }
    async fn load_network(&self, operator: &str) -> Stored<Option<StoredNetwork>> {
        self.db.load_network(operator).await
    }
    async fn save_network(&self, lease: &Lease, stored: &StoredNetwork) -> Stored<()> {
        self.db.save_network(lease, stored).await
    }
    async fn prune(&self, before: Timestamp) -> Stored<bool> {
        self.db.prune(before).await
    }
    async fn announce(&self, now: Timestamp) -> Stored<bool> {
        self.db.announce(now).await
    }
    async fn outlook(&self) -> Stored<Outlook> {
        Replica::outlook(self).await
    }
    async fn claim(&self, limit: usize, now: Timestamp) -> Stored<Batch> {
        Replica::claim(self, limit, now).await
    }
    async fn release_strays(&self, working_on: Vec<String>) -> Stored<()> {
        Replica::release_strays(self, working_on).await
    }
    async fn record(&self, batch: &[Progress]) -> Stored<Vec<bool>> {
        self.db.record(batch).await
    }
    async fn cast_doubt(&self, refused: &Progress, incidents: Vec<String>) -> Stored<()> {
        self.db.cast_doubt(refused, incidents).await
    }
    async fn take_tokens(
        &self,
        buckets: &[Bucket],
        now: Timestamp,
    ) -> Stored<Option<(Bucket, Timestamp)>> {
        self.db.take_tokens(buckets, now).await
    }
    async fn hold_bucket(&self, key: &str, until: Timestamp) -> Stored<()> {
        self.db.hold_bucket(key, until).await
    }
}

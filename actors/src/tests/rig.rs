//! Starts a supervisor on the in-memory ports.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr};
use linewatch_core::polling::Health;

use super::feeds::{Configured, Feeds};
use super::probe::Probe;
use super::store::MemoryStore;
use crate::permits::Permits;
use crate::ports::Ports;
use crate::{Reload, Supervisor};

const LEASE: Duration = Duration::from_secs(15);
const RETENTION: Duration = Duration::from_secs(14 * 24 * 3600);

/// Nothing runs before the test's first wait, so faults can be injected after `start`.
pub struct Rig {
    pub supervisor: Addr<Supervisor>,
    pub permits: Permits,
    pub probe: Arc<Probe>,
    pub feeds: Arc<Feeds>,
    pub store: Rc<MemoryStore>,
}

impl Rig {
    pub fn start(operators: impl IntoIterator<Item = Configured>) -> Self {
        let probe = Arc::new(Probe::new());
        let feeds = Arc::new(Feeds::new(probe.clone()));
        let store = Rc::new(MemoryStore::new(probe.clone(), feeds.clone()));
        store.configure(Vec::from_iter(operators));
        let clock = probe.clone();
        let ports = Ports {
            leases: store.clone(),
            incidents: store.clone(),
            timetables: store.clone(),
            outbox: store.clone(),
            buckets: store.clone(),
            holds: store.clone(),
            trips: store.clone(),
            clock: Rc::new(move || clock.now()),
        };
        let supervisor = Supervisor::new(ports, LEASE, RETENTION);
        Self {
            permits: supervisor.permits(),
            supervisor: supervisor.start(),
            probe,
            feeds,
            store,
        }
    }

    /// Adds a destination that is told everything about the operator `a`.
    pub fn with_subscriber(self, id: &str) -> Self {
        self.store.subscribe(id, "a");
        self
    }

    pub async fn reload(&self, operators: impl IntoIterator<Item = Configured>) {
        self.store.configure(Vec::from_iter(operators));
        self.supervisor.send(Reload).await.unwrap();
    }

    pub fn health(&self, operator: &str) -> Health {
        self.store.health_of(operator)
    }

    pub fn open_incidents(&self, operator: &str) -> usize {
        let memory = self.store.memory.borrow();
        let incidents = memory.ledger(operator).unwrap().incidents.values();
        incidents
            .filter(|incident| incident.ended_at.is_none())
            .count()
    }
}

/// There is one blocking thread, so that a test can jam it.
pub fn paused(test: impl Future<Output = ()>) {
    let runtime = || {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        builder
            .enable_time()
            .start_paused(true)
            .max_blocking_threads(1)
            .build()
            .unwrap()
    };
    actix_rt::System::with_tokio_rt(runtime).block_on(test);
}

pub async fn wait(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

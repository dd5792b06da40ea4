//! Starts a supervisor on the in-memory ports.

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr};
use async_trait::async_trait;
use linewatch_core::commute::Posted;

use super::feeds::Feeds;
use super::probe::Probe;
use super::store::Memory;
use crate::actors::permits::Permits;
use crate::actors::ports::Deliver;
use crate::actors::{Ports, Supervisor};
use crate::channels::{Content, SendError};
use crate::config::{self, Config, Target};
use crate::store::Health;

/// Nothing runs before the test's first wait, so faults can be injected after `start`.
pub struct Rig {
    pub supervisor: Addr<Supervisor>,
    pub permits: Permits,
    pub probe: Rc<Probe>,
    pub feeds: Rc<Feeds>,
    pub store: Rc<Memory>,
}

impl Rig {
    pub fn start(file: &str) -> Self {
        let probe = Rc::new(Probe::new());
        let (feeds, store) = (
            Rc::new(Feeds::new(probe.clone())),
            Rc::new(Memory::new(probe.clone())),
        );
        let clock = probe.clone();
        let clock = Rc::new(move || clock.now());
        let ports = Ports {
            fetch: feeds.clone(),
            store: store.clone(),
            send: probe.clone(),
            clock,
        };
        let supervisor = Supervisor::new(parsed(file), ports);
        Self {
            permits: supervisor.permits(),
            supervisor: supervisor.start(),
            probe,
            feeds,
            store,
        }
    }

    pub fn health(&self, operator: &str) -> Health {
        self.store.tables.borrow().health[operator].clone()
    }
}

#[async_trait(?Send)]
impl Deliver for Probe {
    async fn send(
        &self,
        _: &Config,
        id: &str,
        _: &Target,
        _: &Content,
    ) -> Result<Option<Posted>, SendError> {
        self.enter(&format!("send {id}")).await;
        Ok(None)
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

pub fn parsed(file: &str) -> Arc<Config> {
    Arc::new(config::parse(file, Path::new("linewatch.toml"), &|_| None).unwrap())
}

/// Tables with the default interval of 60 s and timeout of 20 s, and any further `settings`.
pub fn operators(ids: impl IntoIterator<Item = impl Display>, settings: &str) -> String {
    ids.into_iter()
        .map(|id| {
            format!("[[operators]]\nid = \"{id}\"\nurl = \"http://127.0.0.1/\"\n{settings}\n")
        })
        .collect()
}

/// A destination that is told everything about one operator.
pub fn subscriber(id: &str, operator: &str) -> String {
    format!(
        "[[destinations]]\nid = \"{id}\"\nkind = \"console\"\n\
         [[subscriptions]]\ndestination = \"{id}\"\noperator = \"{operator}\"\n"
    )
}

//! Claims as many due destinations as can be sent to now, and gives each a courier.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, sleep};

use super::courier::{Courier, Depot};
use super::journal::Journal;
use super::pacer::Pacer;
use crate::actors::Ports;
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::ports::Stored;
use crate::store::StoreError;

/// Destinations in hand, with one request in flight each.
const IN_FLIGHT: usize = 512;
/// Less than all, so that PostgreSQL works on some destinations while we work on others.
const CLAIM_AT_ONCE: usize = 128;
/// The net under every wake-up, and how work from other replicas is noticed.
const SWEEP_EVERY: Duration = Duration::from_secs(2);
/// A claim that we gave up waiting for can still go through, even after the release that followed it.
const RELEASE_STRAYS_EVERY: Duration = Duration::from_secs(30);
const AFTER_ERROR: Duration = Duration::from_millis(500);
/// What is due but locked by someone else is not worth spinning for.
const LEAST_WAIT: Duration = Duration::from_millis(10);

pub struct Dispatcher {
    depot: Rc<Depot>,
    couriers: JoinSet<()>,
    working_on: HashMap<task::Id, String>,
    /// When to give back claims that no courier has: from before a restart, or from a claim that half failed.
    release_strays_at: Instant,
    /// Until then, a claim that came back full is followed by the next with no look at what is due.
    sweep_at: Instant,
}

impl Dispatcher {
    pub fn new(
        ports: Ports,
        pulse: Pulse,
        journal: Journal,
        finishing: watch::Receiver<bool>,
    ) -> Self {
        let depot = Rc::new(Depot {
            pacer: Pacer::new(ports.clone()),
            ports,
            pulse,
            journal,
            finishing,
        });
        let now = Instant::now();
        Self {
            depot,
            couriers: JoinSet::new(),
            working_on: HashMap::new(),
            release_strays_at: now,
            sweep_at: now,
        }
    }

    pub async fn run(mut self, wake: Rc<Notify>) {
        let mut finishing = self.depot.finishing.clone();
        let mut is_woken = false;
        while !*finishing.borrow() {
            let deadline = self.depot.pulse.expect_within(HUNG_AFTER);
            let round = tokio::select! {
                round = self.round(is_woken) => round,
                _ = finishing.changed() => break,
            };
            drop(deadline);
            let wait = round.unwrap_or_else(|error| {
                if let StoreError::Refused(_) | StoreError::NoSchema(_) = error {
                    tracing::error!(%error, "due destinations could not be loaded");
                }
                self.release_strays_at = Instant::now();
                AFTER_ERROR
            });
            if wait.is_zero() {
                is_woken = Instant::now() < self.sweep_at;
                continue;
            }
            is_woken = tokio::select! {
                () = wake.notified() => true,
                Some(ended) = self.couriers.join_next_with_id() => self.note(ended),
                () = sleep(wait) => false,
                _ = finishing.changed() => false,
            };
        }
        while self.couriers.join_next().await.is_some() {}
    }

    /// Claims what is due, and says how long to wait for more.
    async fn round(&mut self, is_woken: bool) -> Stored<Duration> {
        while let Some(ended) = self.couriers.try_join_next_with_id() {
            self.note(ended);
        }
        let ports = self.depot.ports.clone();
        if self.release_strays_at <= Instant::now() {
            ports
                .store
                .release_strays(self.working_on.values().cloned().collect())
                .await?;
            self.release_strays_at = Instant::now() + RELEASE_STRAYS_EVERY;
        }
        let room = CLAIM_AT_ONCE.min(IN_FLIGHT - self.couriers.len());
        if room == 0 && Instant::now() < self.sweep_at {
            return Ok(self.sweep_at - Instant::now());
        }
        if !is_woken || room == 0 {
            self.sweep_at = Instant::now() + SWEEP_EVERY;
            let outlook = ports.store.outlook().await?;
            if outlook.has_unannounced {
                ports.store.announce(ports.now()).await?;
            }
            let until_due = outlook.next_due.map(|due| {
                due.duration_since(ports.now())
                    .try_into()
                    .unwrap_or_default()
            });
            match until_due.unwrap_or(SWEEP_EVERY) {
                _ if room == 0 => return Ok(SWEEP_EVERY),
                wait if !wait.is_zero() && !outlook.has_unannounced => {
                    return Ok(wait.min(SWEEP_EVERY));
                }
                _ => {}
            }
        }
        let batch = ports.store.claim(room, ports.now()).await?;
        let is_full = batch.claims.len() == room;
        for claim in batch.claims {
            let id = claim.destination.id.clone();
            let courier = Courier::new(self.depot.clone(), batch.config.clone(), claim);
            self.working_on.insert(
                self.couriers
                    .spawn_local(courier.deliver(batch.world.clone()))
                    .id(),
                id,
            );
        }
        Ok(if is_full { Duration::ZERO } else { LEAST_WAIT })
    }

    /// A courier that panicked takes down nobody else's request. Its destination is released as a stray.
    fn note(&mut self, ended: Result<(task::Id, ()), task::JoinError>) -> bool {
        let id = ended
            .as_ref()
            .map_or_else(task::JoinError::id, |(id, ())| *id);
        let destination = self.working_on.remove(&id);
        if ended.is_err() {
            tracing::error!(destination, "a delivery panicked, and will be tried again");
            self.release_strays_at = Instant::now();
        }
        false
    }
}

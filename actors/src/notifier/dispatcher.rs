//! Claims as many due destinations as can be sent to now, and starts a delivery for each.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use linewatch_core::delivery::Among;
use tokio::sync::Notify;
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::{Instant, sleep};

use super::delivery::{self, Shared};
use crate::ports::{StoreError, StoreResult};
use crate::restart::HUNG_AFTER;

/// Less than all, so that the database works on some destinations while we work on others.
const CLAIM_AT_ONCE: usize = 256;
/// A sweep finds what a lost wake-up missed, and what other replicas have made due.
const SWEEP_EVERY: Duration = Duration::from_secs(2);
/// A claim that timed out here can still go through, even after the release that followed it.
const RELEASE_ABANDONED_EVERY: Duration = Duration::from_secs(30);
const AFTER_ERROR: Duration = Duration::from_millis(500);
/// Keeps the loop from spinning on destinations that are due but locked by another transaction.
const LEAST_WAIT: Duration = Duration::from_millis(10);

pub struct Dispatcher {
    shared: Rc<Shared>,
    deliveries: JoinSet<()>,
    /// The destination of each delivery.
    working_on: HashMap<task::Id, String>,
    /// When to give back claims that no delivery has, such as those from before a restart.
    release_abandoned_at: Instant,
    /// Until then, a claim that came back full is followed by the next with no sweep between.
    sweep_at: Instant,
}

impl Dispatcher {
    pub fn new(shared: Shared) -> Self {
        Self {
            shared: Rc::new(shared),
            deliveries: JoinSet::new(),
            working_on: HashMap::new(),
            release_abandoned_at: Instant::now(),
            sweep_at: Instant::now(),
        }
    }

    pub async fn run(mut self, wake: Rc<Notify>) {
        let mut finishing = self.shared.finishing.clone();
        let mut expects_work = false;
        while !*finishing.borrow() {
            let deadline = self.shared.watchdog.expect_within(HUNG_AFTER);
            let round = tokio::select! {
                biased;
                round = self.round(expects_work) => round,
                _ = finishing.changed() => break,
            };
            drop(deadline);
            let wait = round.unwrap_or_else(|error| self.wait_after(&error));
            if wait.is_zero() {
                expects_work = Instant::now() < self.sweep_at;
                continue;
            }
            expects_work = false;
            tokio::select! {
                biased;
                () = wake.notified() => expects_work = true,
                Some(ended) = self.deliveries.join_next_with_id() => self.note_ended(ended),
                () = self.shared.load.has_more_room.notified() => {}
                () = sleep(wait) => {}
                _ = finishing.changed() => {}
            }
        }
        while self.deliveries.join_next().await.is_some() {}
    }

    /// Claims what is due, and says how long to wait for more.
    async fn round(&mut self, expects_work: bool) -> StoreResult<Duration> {
        while let Some(ended) = self.deliveries.try_join_next_with_id() {
            self.note_ended(ended);
        }
        if self.release_abandoned_at <= Instant::now() {
            let working_on = self.working_on.values().cloned().collect();
            self.shared.ports.outbox.release_all_but(working_on).await?;
            self.release_abandoned_at = Instant::now() + RELEASE_ABANDONED_EVERY;
        }
        let (room, among) = self.shared.load.room(self.deliveries.len());
        let room = room.min(CLAIM_AT_ONCE);
        if room == 0 {
            // Other replicas may have room for what the sweep announces.
            if self.sweep_at <= Instant::now() {
                self.sweep(among).await?;
            }
            return Ok(self.sweep_at - Instant::now());
        }
        if !expects_work {
            let until_due = self.sweep(among).await?;
            if !until_due.is_zero() {
                return Ok(until_due.min(SWEEP_EVERY));
            }
        }
        let claimed = self.claim(room, among).await?;
        Ok(if claimed == room {
            Duration::ZERO
        } else {
            LEAST_WAIT
        })
    }

    /// Announces what is unannounced, and says how long it is until a destination is due.
    async fn sweep(&mut self, among: Among) -> StoreResult<Duration> {
        self.sweep_at = Instant::now() + SWEEP_EVERY;
        let ports = &self.shared.ports;
        let backlog = ports.outbox.backlog(among, ports.now()).await?;
        if backlog.has_unannounced {
            ports.outbox.announce(ports.now()).await?;
            return Ok(Duration::ZERO);
        }
        Ok(backlog.next_due.map_or(SWEEP_EVERY, |due| {
            due.duration_since(ports.now())
                .try_into()
                .unwrap_or_default()
        }))
    }

    async fn claim(&mut self, limit: usize, among: Among) -> StoreResult<usize> {
        let ports = &self.shared.ports;
        let batch = ports.outbox.claim(limit, among, ports.now()).await?;
        let claimed = batch.claims.len();
        for (claim, channel) in batch.claims {
            let destination = claim.destination.id.clone();
            let delivery = delivery::run(self.shared.clone(), claim, channel, batch.world.clone());
            let task = self.deliveries.spawn_local(delivery);
            self.working_on.insert(task.id(), destination);
        }
        Ok(claimed)
    }

    fn wait_after(&mut self, error: &StoreError) -> Duration {
        if let StoreError::Refused(_) | StoreError::NoSchema(_) = error {
            tracing::error!(%error, "due destinations could not be loaded");
        }
        // A claim may have gone through before the error.
        self.release_abandoned_at = Instant::now();
        AFTER_ERROR
    }

    /// A delivery that panicked stops no other. Its claim is released as abandoned.
    fn note_ended(&mut self, ended: Result<(task::Id, ()), JoinError>) {
        let id = ended.as_ref().map_or_else(JoinError::id, |(id, ())| *id);
        let destination = self.working_on.remove(&id);
        if ended.is_err() {
            tracing::error!(destination, "a delivery panicked, and will be tried again");
            self.release_abandoned_at = Instant::now();
        }
    }
}

//! Keeps an operator's timetable fresh in the background. Polling never waits for a download.

use std::rc::Rc;
use std::time::Duration;

use linewatch_core::backoff::Backoff;
use linewatch_core::message;
use linewatch_core::transit::Timetable;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use super::assignment::{Assignment, Shared};
use crate::current_timetable::{self, Current, TimetableWatch};
use crate::notifier::Announce;
use crate::ports::TimetableOrigin;
use crate::storage::RenewReach;
use crate::tasks::{off_thread, retry_while_unavailable};

const REFRESH_AFTER: Duration = Duration::from_secs(24 * 3600);
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(5),
    cap: Duration::from_secs(3600),
};

pub struct Refresher {
    assignment: Assignment,
    origin: TimetableOrigin,
    shared: Rc<Shared>,
    current: watch::Sender<Current>,
    storing: Rc<Mutex<()>>,
}

impl Refresher {
    /// `None` for an operator with no timetable.
    pub fn new(assignment: &Assignment, shared: &Rc<Shared>) -> Option<Self> {
        Some(Self {
            origin: assignment.settings.timetable.clone()?,
            assignment: assignment.clone(),
            shared: shared.clone(),
            current: watch::Sender::new(Current::NotKnownYet),
            storing: Rc::default(),
        })
    }

    pub fn subscribe(&self) -> TimetableWatch {
        TimetableWatch {
            current: self.current.subscribe(),
            storing: self.storing.clone(),
        }
    }

    pub async fn run(self) {
        let mut reloads = self.shared.reloads.subscribe();
        let mut due = Instant::now() + self.use_stored().await;
        let mut failures = 0;
        self.check_configured_names().await;
        loop {
            tokio::select! {
                () = sleep_until(due) => {}
                Ok(()) = reloads.changed() => {
                    self.check_configured_names().await;
                    continue;
                }
            }
            let Err(cause) = self.download().await else {
                failures = 0;
                due = Instant::now() + REFRESH_AFTER;
                self.check_configured_names().await;
                continue;
            };
            failures += 1;
            let wait = RETRY.after(failures);
            due = Instant::now() + wait;
            tracing::warn!(
                operator = %self.assignment.lease.operator,
                %cause,
                "the timetable could not be loaded; trying again in {wait:?}"
            );
            self.note_not_loaded(Some(&cause)).await;
        }
    }

    async fn note_not_loaded(&self, cause: Option<&str>) {
        let ports = &self.shared.ports;
        let lease = &self.assignment.lease;
        let now = ports.now();
        let note = async || ports.timetables.note_not_loaded(lease, cause, now).await;
        if let Err(error) = retry_while_unavailable(note).await {
            let operator = &lease.operator;
            tracing::warn!(%operator, %error, "the timetable's state could not be stored");
        }
    }

    /// Gives how much longer the stored timetable is fresh.
    async fn use_stored(&self) -> Duration {
        let ports = &self.shared.ports;
        let operator = &self.assignment.lease.operator;
        let stored =
            retry_while_unavailable(async || ports.timetables.current(operator).await).await;
        let Ok(Some(stored)) = stored else {
            self.current.send_replace(Current::Awaited);
            return Duration::ZERO;
        };
        let parts = stored.parts;
        let found = current_timetable::read_parts(ports, operator, &parts).await;
        let is_whole = !found.is_incomplete && found.schedule.is_some();
        let digest = off_thread(|| Timetable::new(found.network, found.schedule).digest).await;
        self.current.send_replace(Current::Stored { parts, digest });
        // A local file is cheap to read, and may have been replaced.
        if self.origin.is_local || stored.origin != self.origin.id || !is_whole {
            return Duration::ZERO;
        }
        let left = (stored.fetched_at + REFRESH_AFTER).duration_since(ports.now());
        left.try_into().unwrap_or_default()
    }

    async fn download(&self) -> Result<(), String> {
        let Assignment {
            lease, settings, ..
        } = &self.assignment;
        let ports = &self.shared.ports;
        let _permit = self.shared.permits.for_timetable().await;
        // A first download that drags on leaves riders as much in the dark as one that fails.
        if *self.current.borrow() == Current::Awaited {
            self.note_not_loaded(None).await;
        }
        let timetable = settings.source.download_timetable().await?;
        let fetched_at = ports.now();
        let storing = self.storing.lock().await;
        // Before the timetable, since saving that has every destination planned.
        let renew = || RenewReach {
            lease: lease.clone(),
            timetable: timetable.clone(),
        };
        self.shared.storage.ask(renew).await;
        let save = async || {
            ports
                .timetables
                .save(lease, &timetable, &self.origin.id, fetched_at)
                .await
        };
        let parts = retry_while_unavailable(save)
            .await
            .map_err(|error| error.to_string())?;
        self.log_loaded(&timetable);
        let digest = timetable.digest;
        self.current.send_replace(Current::Stored { parts, digest });
        drop(storing);
        self.shared.notifier.ask(|| Announce).await;
        Ok(())
    }

    fn log_loaded(&self, timetable: &Timetable) {
        let operator = &self.assignment.lease.operator;
        let network = &timetable.network;
        let schedule = timetable.schedule.as_deref();
        tracing::info!(
            %operator,
            routes = network.routes.len(),
            stops = network.stops.len(),
            trips = schedule.map_or(0, |schedule| schedule.trips().len()),
            "loaded the timetable"
        );
        for warning in message::timetable_warnings(network, self.shared.ports.now()) {
            tracing::warn!(%operator, "{warning}");
        }
    }

    async fn check_configured_names(&self) {
        let current = self.current.borrow().clone();
        let operator = &self.assignment.lease.operator;
        let network = current.network(&self.shared.ports, operator).await;
        let network = network.unwrap_or_default();
        self.assignment
            .settings
            .source
            .check_configured_names(&network);
    }
}

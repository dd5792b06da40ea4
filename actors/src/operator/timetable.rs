//! Keeps an operator's timetable fresh in the background. Polling never waits for a download.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use linewatch_core::backoff::Backoff;
use linewatch_core::transit::Network;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::assignment::{Assignment, Shared};
use crate::notifier::Announce;
use crate::ports::TimetableOrigin;
use crate::tasks::retry_while_unavailable;

const REFRESH_AFTER: Duration = Duration::from_secs(24 * 3600);
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(5),
    cap: Duration::from_secs(3600),
};

/// Which timetable the operator has. Only the store's cache holds timetables in memory.
#[derive(Clone, PartialEq)]
pub enum Current {
    /// The store has not been asked yet.
    NotKnownYet,
    None,
    Digest(String),
}

pub struct Refresher {
    assignment: Assignment,
    origin: TimetableOrigin,
    shared: Rc<Shared>,
    current: watch::Sender<Current>,
}

impl Refresher {
    /// `None` for an operator with no timetable.
    pub fn new(assignment: &Assignment, shared: &Rc<Shared>) -> Option<Self> {
        Some(Self {
            origin: assignment.settings.timetable.clone()?,
            assignment: assignment.clone(),
            shared: shared.clone(),
            current: watch::Sender::new(Current::NotKnownYet),
        })
    }

    pub fn subscribe(&self) -> watch::Receiver<Current> {
        self.current.subscribe()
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
            self.current.send_replace(Current::None);
            return Duration::ZERO;
        };
        self.current.send_replace(Current::Digest(stored.digest));
        // A local file is cheap to read, and may have been replaced.
        if self.origin.is_local || stored.origin != self.origin.id || self.network().await.is_none()
        {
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
        if *self.current.borrow() == Current::None {
            self.note_not_loaded(None).await;
        }
        let network = Arc::new(settings.source.download_timetable().await?);
        let fetched_at = ports.now();
        let save = async || {
            ports
                .timetables
                .save(lease, network.clone(), &self.origin.id, fetched_at)
                .await
        };
        let digest = retry_while_unavailable(save)
            .await
            .map_err(|error| error.to_string())?;
        tracing::info!(
            operator = %lease.operator,
            routes = network.routes.len(),
            stops = network.stops.len(),
            "loaded the timetable"
        );
        self.current.send_replace(Current::Digest(digest));
        self.shared.notifier.ask(|| Announce).await;
        Ok(())
    }

    async fn network(&self) -> Option<Arc<Network>> {
        let Current::Digest(digest) = self.current.borrow().clone() else {
            return None;
        };
        let store = &self.shared.ports.timetables;
        let operator = &self.assignment.lease.operator;
        retry_while_unavailable(async || store.network(operator, &digest).await)
            .await
            .ok()?
    }

    async fn check_configured_names(&self) {
        let network = self.network().await.unwrap_or_default();
        self.assignment
            .settings
            .source
            .check_configured_names(&network);
    }
}

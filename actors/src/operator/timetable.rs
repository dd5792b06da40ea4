//! Keeps an operator's timetable fresh in the background. Polling never waits for a download.

use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::backoff::Backoff;
use linewatch_core::message;
use linewatch_core::polling::OriginStep;
use linewatch_core::transit::Timetable;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use super::assignment::{Assignment, Shared};
use super::loader;
use crate::current_timetable::{self, Current, TimetableWatch};
use crate::notifier::Announce;
use crate::ports::{StoreError, StoreResult, StoredOrigin, StoredTimetable, TimetableSettings};
use crate::storage::RenewReach;
use crate::tasks::{off_thread, retry_while_unavailable};

/// How long it may take to notice what an operator with the same files has loaded out of turn.
const LOOK_AGAIN: Duration = Duration::from_secs(600);
const LOOK_AGAIN_WHILE_FAILING: Duration = Duration::from_secs(30);
const WHILE_ANOTHER_LOADS: Backoff = Backoff {
    first: Duration::from_millis(100),
    cap: Duration::from_secs(2),
};
const AFTER_A_FAULT: Backoff = Backoff {
    first: Duration::from_secs(5),
    cap: Duration::from_secs(3600),
};

pub struct Refresher {
    assignment: Assignment,
    settings: TimetableSettings,
    shared: Rc<Shared>,
    current: watch::Sender<Current>,
    storing: Rc<Mutex<()>>,
    /// `None` once it has checked the files itself.
    started_at: Option<Timestamp>,
    /// `None` also if the operator's is damaged.
    in_use: Option<StoredTimetable>,
    /// Whether all of that has been read from the store since the last check of the files.
    is_verified: bool,
    was_damaged: bool,
    has_logged: bool,
    /// What the store was last told.
    noted: Option<Standing>,
    refused_claims: u32,
}

#[derive(Clone, PartialEq)]
enum Standing {
    Loaded,
    Loading,
    Failing { cause: String, failures: u32 },
}

impl Refresher {
    /// `None` for an operator with no timetable.
    pub fn new(assignment: &Assignment, shared: &Rc<Shared>) -> Option<Self> {
        Some(Self {
            settings: assignment.settings.timetable.clone()?,
            assignment: assignment.clone(),
            shared: shared.clone(),
            current: watch::Sender::new(Current::NotKnownYet),
            storing: Rc::default(),
            started_at: Some(shared.ports.now()),
            in_use: None,
            is_verified: false,
            was_damaged: false,
            has_logged: false,
            noted: None,
            refused_claims: 0,
        })
    }

    pub fn subscribe(&self) -> TimetableWatch {
        TimetableWatch {
            current: self.current.subscribe(),
            storing: self.storing.clone(),
        }
    }

    pub async fn run(mut self) {
        let mut reloads = self.shared.reloads.subscribe();
        self.use_stored().await;
        // An earlier actor of this operator may have stopped in the middle of a download.
        self.release().await;
        self.check_configured_names().await;
        let mut faults = 0;
        loop {
            let wait = match Box::pin(self.step()).await {
                Ok(Duration::ZERO) => continue,
                Ok(wait) => {
                    faults = 0;
                    wait
                }
                Err(error) => {
                    faults += 1;
                    self.note_fault(&error, faults).await;
                    AFTER_A_FAULT.after(faults)
                }
            };
            let due = Instant::now() + wait;
            loop {
                tokio::select! {
                    () = sleep_until(due) => break,
                    Ok(()) = reloads.changed() => self.check_configured_names().await,
                }
            }
        }
    }

    async fn use_stored(&mut self) {
        let ports = &self.shared.ports;
        let operator = &self.assignment.lease.operator;
        let stored =
            retry_while_unavailable(async || ports.timetables.current(operator).await).await;
        let Ok(Some(stored)) = stored else {
            self.current.send_replace(Current::Awaited);
            return;
        };
        let digest = match stored.digest {
            Some(digest) => digest,
            None => {
                let _permit = self.shared.permits.for_reading().await;
                let found = current_timetable::read_parts(ports, operator, &stored.parts).await;
                off_thread(|| Timetable::new(found.network, found.schedule).digest).await
            }
        };
        let parts = stored.parts.clone();
        self.current.send_replace(Current::Stored { parts, digest });
        self.in_use = Some(stored);
    }

    /// Gives the time until the next step.
    async fn step(&mut self) -> StoreResult<Duration> {
        let ports = self.shared.ports.clone();
        let look = async || ports.timetables.origin(&self.settings).await;
        let stored = retry_while_unavailable(look).await?;
        let origin = &self.settings.origin;
        let read_from = stored.read_from.as_deref();
        let step = stored
            .state
            .next_step(origin, read_from, self.started_at, ports.now());
        // Files on disk are soon checked, and what was read of them before may be out of date.
        let is_trusted = !(origin.is_local() && step == OriginStep::Check);
        if let Some(good) = stored.last_good.as_ref().filter(|_| is_trusted)
            && (self.in_use.as_ref() != Some(good) || !self.is_verified)
            && !self.take_up(good).await?
        {
            return Ok(Duration::ZERO);
        }
        self.report(&stored, step).await;
        let OriginStep::WaitUntil(due) = step else {
            return self.load().await;
        };
        let longest = match self.noted {
            Some(Standing::Loaded) => LOOK_AGAIN,
            _ => LOOK_AGAIN_WHILE_FAILING,
        };
        let left = Duration::try_from(due.duration_since(ports.now()));
        Ok(left.unwrap_or_default().min(longest))
    }

    async fn load(&mut self) -> StoreResult<Duration> {
        let store = &self.shared.ports.timetables;
        let claim = async || {
            store
                .claim_origin(&self.assignment.lease, &self.settings.origin)
                .await
        };
        if !retry_while_unavailable(claim).await? {
            self.refused_claims += 1;
            return Ok(WHILE_ANOTHER_LOADS.after(self.refused_claims));
        }
        self.refused_claims = 0;
        let loading = loader::load(
            &self.assignment,
            &self.shared,
            &self.settings,
            self.started_at,
        );
        let has_checked = loading.await;
        self.release().await;
        if has_checked? {
            self.started_at = None;
            self.is_verified = false;
        }
        Ok(Duration::ZERO)
    }

    async fn release(&self) {
        let (store, lease) = (&self.shared.ports.timetables, &self.assignment.lease);
        if let Err(error) =
            retry_while_unavailable(async || store.release_origin(lease).await).await
        {
            let operator = &lease.operator;
            tracing::warn!(%operator, %error, "the timetable's claim could not be released");
        }
    }

    /// Puts a stored timetable in use, unless it is already. False if it is damaged, and is now to
    /// be read again.
    async fn take_up(&mut self, good: &StoredTimetable) -> StoreResult<bool> {
        let shared = self.shared.clone();
        let (ports, operator) = (&shared.ports, &self.assignment.lease.operator);
        let permit = shared.permits.for_reading().await;
        let mut timetable = current_timetable::read_parts(ports, operator, &good.parts).await;
        if timetable.is_incomplete {
            let forget = async || ports.timetables.forget_reading(&self.settings).await;
            retry_while_unavailable(forget).await?;
            self.in_use = None;
            // What cannot be read even when it is new must not be downloaded in a tight loop.
            if std::mem::replace(&mut self.was_damaged, true) {
                return Err(StoreError::Refused(
                    "the timetable cannot be read back".into(),
                ));
            }
            return Ok(false);
        }
        timetable.digest = good.digest.unwrap_or_default();
        let is_new = self.in_use.as_ref() != Some(good);
        if is_new {
            self.put_in_use(good, &timetable).await?;
        }
        if is_new || !self.has_logged {
            self.log_loaded(&timetable);
        }
        drop((timetable, permit));
        self.has_logged = true;
        self.is_verified = true;
        self.was_damaged = false;
        if is_new {
            shared.notifier.ask(|| Announce).await;
            self.check_configured_names().await;
        }
        Ok(true)
    }

    async fn put_in_use(
        &mut self,
        good: &StoredTimetable,
        timetable: &Timetable,
    ) -> StoreResult<()> {
        let (store, lease) = (&self.shared.ports.timetables, &self.assignment.lease);
        let _storing = self.storing.lock().await;
        // Before the timetable, since that has every destination planned.
        let renew = || RenewReach {
            lease: lease.clone(),
            timetable: timetable.clone(),
        };
        self.shared.storage.ask(renew).await;
        retry_while_unavailable(async || store.put_in_use(lease, &good.parts, timetable).await)
            .await?;
        self.current.send_replace(Current::Stored {
            parts: good.parts.clone(),
            digest: timetable.digest,
        });
        self.in_use = Some(good.clone());
        self.noted = Some(Standing::Loaded);
        Ok(())
    }

    async fn report(&mut self, stored: &StoredOrigin, step: OriginStep) {
        let not_read = stored.not_read.as_ref().map(|it| &it.cause);
        let standing = match (step, stored.state.error.as_ref().or(not_read)) {
            (OriginStep::WaitUntil(_), Some(cause)) => Standing::Failing {
                cause: cause.clone(),
                failures: stored.state.failures,
            },
            (OriginStep::WaitUntil(_), None) if self.in_use.is_some() => Standing::Loaded,
            // A first download that drags on leaves riders as much in the dark as one that fails.
            _ if self.in_use.is_none() && self.noted.is_none() => Standing::Loading,
            _ => return,
        };
        if self.noted.as_ref() == Some(&standing) {
            return;
        }
        if let (Standing::Failing { cause, .. }, OriginStep::WaitUntil(due)) = (&standing, step) {
            let operator = &self.assignment.lease.operator;
            let seconds = due
                .duration_since(self.shared.ports.now())
                .as_secs_f64()
                .ceil();
            let wait = Duration::from_secs(seconds as u64);
            tracing::warn!(%operator, %cause, "the timetable could not be loaded; trying again in {wait:?}");
        }
        self.note(standing).await;
    }

    async fn note_fault(&mut self, error: &StoreError, failures: u32) {
        // The supervisor stops an operator that has another owner.
        if *error != StoreError::Fenced {
            let operator = &self.assignment.lease.operator;
            tracing::warn!(%operator, %error, "the timetable could not be stored");
            let cause = error.to_string();
            self.note(Standing::Failing { cause, failures }).await;
        }
    }

    async fn note(&mut self, standing: Standing) {
        let (store, lease) = (&self.shared.ports.timetables, &self.assignment.lease);
        let now = self.shared.ports.now();
        let note = async || match &standing {
            Standing::Loaded => store.note_loaded(lease).await,
            Standing::Loading => store.note_not_loaded(lease, None, now).await,
            Standing::Failing { cause, .. } => store.note_not_loaded(lease, Some(cause), now).await,
        };
        if let Err(error) = retry_while_unavailable(note).await {
            let operator = &lease.operator;
            tracing::warn!(%operator, %error, "the timetable's state could not be stored");
        }
        self.noted = Some(standing);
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

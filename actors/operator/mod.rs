//! One actor per feed. It schedules its own next run when a run ends, so runs never overlap and nobody waits for it.

mod cadence;
mod poller;
mod timetable;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use actix::prelude::*;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::Instrument;

pub use cadence::Phase;

use self::poller::Poller;
use self::timetable::Timetable;
use super::Ports;
use super::keeper::{Child, Pulse};
use super::notifier::Notifier;
use super::permits::{Permits, failure};
use super::storage::{Report, Storage};
use crate::config::{Config, OperatorConfig};
use crate::feeds::FetchError;
use crate::metrics::METRICS;
use crate::store::{Health, Lease};

const RECENT_POLLS: usize = 20;

/// What every operator shares.
#[derive(Clone)]
pub struct Links {
    pub ports: Ports,
    pub storage: Child<Storage>,
    pub notifier: Child<Notifier>,
    pub permits: Permits,
    pub config: watch::Receiver<Arc<Config>>,
}

/// What outlives a restart of the actor.
#[derive(Clone)]
pub struct Assignment {
    pub lease: Lease,
    pub config: Arc<OperatorConfig>,
    pub phase: Phase,
    pub health: Rc<RefCell<Health>>,
}

pub struct Operator {
    assignment: Assignment,
    links: Links,
    /// Away while a poll runs.
    poller: Option<Box<Poller>>,
    next_run: Option<(SpawnHandle, Instant)>,
    /// Until the actor starts.
    timetable: Option<Box<Timetable>>,
}

/// Its turn has come, or an administrator has asked for a poll.
#[derive(Message)]
#[rtype("()")]
pub struct Tick;

impl Operator {
    pub fn new(assignment: Assignment, links: Links, pulse: Pulse, restarts: u32) -> Self {
        if restarts > 0 {
            // A feed whose every poll crashes must show as failing, not as quiet.
            let mut health = assignment.health.borrow_mut();
            let crash = Err(failure("the poll panicked or hung"));
            note(
                &mut health,
                &assignment.config.id,
                Instant::now(),
                crash,
                links.ports.now(),
            );
            health.restarts += 1;
        }
        let Assignment { lease, config, .. } = assignment.clone();
        let (timetable, names) = Timetable::new(&lease, &config, &links).unzip();
        let poller = Poller::new(lease, config, links.clone(), pulse, names);
        Self {
            assignment,
            links,
            poller: Some(Box::new(poller)),
            next_run: None,
            timetable,
        }
    }

    fn finish(
        &mut self,
        started: Instant,
        outcome: Result<Option<Timestamp>, FetchError>,
        context: &mut Context<Self>,
    ) {
        let Assignment {
            config,
            phase,
            health,
            ..
        } = &self.assignment;
        let was_failing = health.borrow().failing_since.is_some();
        note(
            &mut health.borrow_mut(),
            &config.id,
            started,
            outcome,
            self.links.ports.now(),
        );

        let failures = health.borrow().failures;
        let run = cadence::Run {
            started,
            ended: Instant::now(),
            not_before: self.not_before(),
            failures,
        };
        let next = cadence::next_run(config.cadence, config.interval.get(), *phase, run);
        let is_first = health.borrow().recent.len() == 1;
        let is_urgent =
            is_first || was_failing != (failures > 0) || health.borrow().retry_after.is_some();
        self.schedule(next, is_urgent, context);
    }

    /// Now, or else the time that the feed asked us to wait for.
    fn not_before(&self) -> Instant {
        let asked = self.assignment.health.borrow().retry_after;
        let wait =
            asked.and_then(|until| until.duration_since(self.links.ports.now()).try_into().ok());
        Instant::now() + wait.unwrap_or_default()
    }

    fn schedule(&mut self, at: Instant, is_urgent: bool, context: &mut Context<Self>) {
        let wait = at.saturating_duration_since(Instant::now());
        self.next_run = Some((context.notify_later(Tick, wait), at));
        let mut health = self.assignment.health.borrow_mut();
        health.next_poll = Some(self.links.ports.now() + wait);
        if let Some(storage) = self.links.storage.address() {
            storage.do_send(Report {
                lease: self.assignment.lease.clone(),
                health: health.clone(),
                is_urgent,
            });
        }
    }
}

/// Adds a poll to the operator's health, and logs only when its state changes.
fn note(
    health: &mut Health,
    operator: &str,
    started: Instant,
    outcome: Result<Option<Timestamp>, FetchError>,
    now: Timestamp,
) {
    let took = started.elapsed();
    METRICS.poll_duration.observe(took);
    health
        .recent
        .drain(..health.recent.len().saturating_sub(RECENT_POLLS - 1));
    health
        .recent
        .push_back((now - took, took.as_millis() as u32, outcome.is_ok()));
    match outcome {
        Ok(feed_time) => {
            if health.failing_since.take().is_some() {
                tracing::info!(%operator, failed_polls = health.failures, "the feed is back");
            }
            (health.last_good_poll, health.feed_time) = (Some(now), feed_time);
            (health.failures, health.retry_after) = (0, None);
        }
        Err(FetchError { cause, retry_after }) => {
            if health.failures == 0 || health.last_error.as_ref() != Some(&cause) {
                tracing::warn!(%operator, %cause, "the poll failed; its incidents stay as they are");
            }
            METRICS.count_poll("failed");
            health.failures += 1;
            health.failing_since.get_or_insert(now);
            (health.last_error, health.retry_after) =
                (Some(cause), retry_after.map(|wait| now + wait));
        }
    }
}

impl Actor for Operator {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        if let Some(timetable) = self.timetable.take() {
            context.spawn(Box::pin(timetable.keep_fresh()).into_actor(self));
        }
        self.schedule(
            self.assignment.phase.first_run.max(self.not_before()),
            false,
            context,
        );
    }
}

impl Handler<Tick> for Operator {
    type Result = ();

    fn handle(&mut self, _: Tick, context: &mut Context<Self>) {
        let Some(mut poller) = self.poller.take() else {
            return;
        };
        let span = tracing::info_span!("poll", operator = %self.assignment.config.id, poll = tracing::field::Empty);
        let started = Instant::now();
        if let Some((timer, turn)) = self.next_run.take() {
            context.cancel_future(timer);
            METRICS
                .poll_lateness
                .observe(started.saturating_duration_since(turn));
        }
        let run = async move {
            let outcome = poller.poll().instrument(span).await;
            (poller, outcome)
        };
        context.spawn(
            run.into_actor(self)
                .map(move |(poller, outcome), operator, context| {
                    operator.poller = Some(poller);
                    operator.finish(started, outcome, context);
                }),
        );
    }
}

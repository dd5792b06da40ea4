//! The timer round an operator's polls, and its health.

use std::rc::Rc;
use std::time::Duration;

use actix::prelude::*;
use linewatch_core::polling::{self, FeedDate, FetchError, FinishedRun, HealthChange};
use tokio::time::Instant;
use tracing::Instrument;

use super::assignment::{Assignment, Shared};
use super::poller::Poller;
use super::timetable::Refresher;
use super::trips::TripWatcher;
use crate::metrics::METRICS;
use crate::restart::Watchdog;
use crate::storage::ReportHealth;

pub struct Operator {
    assignment: Assignment,
    shared: Rc<Shared>,
    /// `None` while a poll runs.
    poller: Option<Box<Poller>>,
    next_run: Option<(SpawnHandle, Instant)>,
    /// `None` once it has been started, and for an operator with no timetable.
    refresher: Option<Box<Refresher>>,
}

/// Its turn has come, or an administrator has asked for a poll.
#[derive(Message)]
#[rtype("()")]
pub struct PollNow;

impl Operator {
    pub fn new(
        assignment: Assignment,
        shared: Rc<Shared>,
        watchdog: Watchdog,
        restarts: u32,
    ) -> Self {
        let refresher = Refresher::new(&assignment, &shared).map(Box::new);
        let timetable = refresher.as_ref().map(|refresher| refresher.subscribe());
        let poller = Poller::new(assignment.clone(), shared.clone(), watchdog, timetable);
        let operator = Self {
            assignment,
            shared,
            poller: Some(Box::new(poller)),
            next_run: None,
            refresher,
        };
        if restarts > 0 {
            // A feed whose every poll crashes must show as failing, and not as quiet.
            operator.record_poll(
                Err(FetchError::new("the poll panicked or hung")),
                Duration::ZERO,
            );
            operator.assignment.health.borrow_mut().restarts += 1;
        }
        operator
    }

    fn record_poll(&self, outcome: Result<Option<FeedDate>, FetchError>, took: Duration) {
        METRICS.poll_duration.observe(took);
        if outcome.is_err() {
            METRICS.count_poll("failed");
        }
        let operator = &self.assignment.lease.operator;
        let mut health = self.assignment.health.borrow_mut();
        match health.record_poll(outcome, took, self.shared.ports.now()) {
            HealthChange::None => {}
            HealthChange::Failed { cause } => {
                tracing::warn!(
                    %operator,
                    %cause,
                    "the poll failed; its incidents stay as they are"
                );
            }
            HealthChange::Recovered { failed_polls } => {
                tracing::info!(%operator, failed_polls, "the feed is back");
            }
            HealthChange::Froze { since } => {
                tracing::warn!(%operator, %since, "the feed answers, but its clock has stopped");
            }
            HealthChange::Unfroze => tracing::info!(%operator, "the feed is no longer frozen"),
        }
    }

    fn finish_run(
        &mut self,
        started: Instant,
        outcome: Result<Option<FeedDate>, FetchError>,
        context: &mut Context<Self>,
    ) {
        let Assignment {
            settings,
            phase,
            health,
            ..
        } = &self.assignment;
        let was_failing = health.borrow().failing_since.is_some();
        self.record_poll(outcome, started.elapsed());
        let run = FinishedRun {
            started: started.into_std(),
            ended: Instant::now().into_std(),
            not_before: self.not_before().into_std(),
            failures: health.borrow().failures,
        };
        let next = polling::next_run(settings.cadence, settings.interval.get(), *phase, run);
        let is_urgent = health.borrow().is_urgent(was_failing);
        self.schedule(next.into(), is_urgent, context);
    }

    /// Now, or else the end of the wait that the feed asked for.
    fn not_before(&self) -> Instant {
        let health = self.assignment.health.borrow();
        Instant::now() + health.wait_asked_for(self.shared.ports.now())
    }

    fn schedule(&mut self, at: Instant, is_urgent: bool, context: &mut Context<Self>) {
        let wait = at.saturating_duration_since(Instant::now());
        self.next_run = Some((context.notify_later(PollNow, wait), at));
        let mut health = self.assignment.health.borrow_mut();
        health.next_poll = Some(self.shared.ports.now() + wait);
        self.shared.storage.tell(ReportHealth {
            lease: self.assignment.lease.clone(),
            health: health.clone(),
            is_urgent,
        });
    }
}

impl Actor for Operator {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        if let Some(refresher) = self.refresher.take() {
            let timetable = refresher.subscribe().current;
            let trips = TripWatcher::new(&self.assignment, &self.shared, timetable);
            context.spawn(Box::pin(trips.run()).into_actor(self));
            context.spawn(Box::pin(refresher.run()).into_actor(self));
        }
        let first_run = self
            .not_before()
            .max(self.assignment.phase.first_run.into());
        self.schedule(first_run, false, context);
    }
}

impl Handler<PollNow> for Operator {
    type Result = ();

    fn handle(&mut self, _: PollNow, context: &mut Context<Self>) {
        let Some(mut poller) = self.poller.take() else {
            return;
        };
        let started = Instant::now();
        if let Some((timer, turn)) = self.next_run.take() {
            context.cancel_future(timer);
            METRICS
                .poll_lateness
                .observe(started.saturating_duration_since(turn));
        }
        let operator = &self.assignment.lease.operator;
        let span = tracing::info_span!("poll", %operator, poll = tracing::field::Empty);
        let run = async move {
            let outcome = poller.poll().instrument(span).await;
            (poller, outcome)
        };
        context.spawn(
            run.into_actor(self)
                .map(move |(poller, outcome), operator, context| {
                    operator.poller = Some(poller);
                    operator.finish_run(started, outcome, context);
                }),
        );
    }
}

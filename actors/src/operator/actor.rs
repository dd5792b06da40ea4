//! The timers round the polls of an operator's feeds, and their health.

use std::rc::Rc;
use std::time::Duration;

use actix::prelude::*;
use linewatch_core::polling::{self, FeedDate, FetchError, FinishedRun, Health, HealthChange};
use linewatch_core::transit::FeedId;
use tokio::time::Instant;
use tracing::Instrument;

use super::assignment::{Assignment, Shared};
use super::poller::{Polled, Poller};
use super::shared_fetch::Membership;
use super::shared_ledger::SharedLedger;
use super::timetable::Refresher;
use super::trips::TripWatcher;
use crate::metrics::METRICS;
use crate::ports::HealthReport;
use crate::restart::Watchdog;
use crate::storage::ReportHealth;

pub struct Operator {
    assignment: Assignment,
    shared: Rc<Shared>,
    /// In the order of `assignment.feeds`.
    timers: Vec<Timer>,
    /// `None` once it has been started, and for an operator with no timetable.
    refresher: Option<Box<Refresher>>,
}

struct Timer {
    /// `None` while a poll runs.
    poller: Option<Box<Poller>>,
    next_run: Option<(SpawnHandle, Instant)>,
    /// `Health::undecided_entries`, as of the last run.
    undecided: usize,
}

/// An administrator has asked for a poll.
#[derive(Message)]
#[rtype("()")]
pub struct PollNow;

/// The turn of the feed at this index has come.
#[derive(Message)]
#[rtype("()")]
struct Turn(usize);

#[derive(Message)]
#[rtype("()")]
struct NewTimetable;

impl Operator {
    pub fn new(
        assignment: Assignment,
        shared: Rc<Shared>,
        watchdog: Watchdog,
        restarts: u32,
    ) -> Self {
        let refresher = Refresher::new(&assignment, &shared).map(Box::new);
        let ids = assignment.feeds.iter().map(|feed| feed.id);
        let ledger = Rc::new(SharedLedger::new(ids.collect()));
        let timer = |index| {
            let timetable = refresher.as_ref().map(|refresher| refresher.subscribe());
            let feed = (assignment.clone(), index);
            let (shared, ledger) = (shared.clone(), ledger.clone());
            let poller = Poller::new(feed, shared, ledger, watchdog.clone(), timetable);
            Timer {
                poller: Some(Box::new(poller)),
                next_run: None,
                undecided: 0,
            }
        };
        let operator = Self {
            timers: (0..assignment.feeds.len()).map(timer).collect(),
            assignment,
            shared,
            refresher,
        };
        if restarts > 0 {
            operator.record_crash();
        }
        operator
    }

    /// A feed whose every poll crashes must show as failing, and not as quiet.
    fn record_crash(&self) {
        let feeds = &self.assignment.feeds;
        let has_suspect = feeds.iter().any(|feed| feed.is_being_polled.get());
        for (index, feed) in feeds.iter().enumerate() {
            if feed.is_being_polled.take() || !has_suspect {
                let crash = FetchError::new("the poll panicked or hung");
                self.record_poll(index, Err(crash), Duration::ZERO);
                feed.health.borrow_mut().restarts += 1;
            }
        }
    }

    fn record_poll(
        &self,
        index: usize,
        outcome: Result<Option<FeedDate>, FetchError>,
        took: Duration,
    ) {
        METRICS.poll_duration.observe(took);
        if outcome.is_err() {
            METRICS.count_poll("failed");
        }
        let operator = &self.assignment.lease.operator;
        let feed = (self.timers.len() > 1).then_some(index + 1);
        let mut health = self.assignment.feeds[index].health.borrow_mut();
        match health.record_poll(outcome, took, self.shared.ports.now()) {
            HealthChange::None => {}
            HealthChange::Failed { cause } => {
                tracing::warn!(
                    %operator,
                    feed,
                    %cause,
                    "the poll failed; its incidents stay as they are"
                );
            }
            HealthChange::Recovered { failed_polls } => {
                tracing::info!(%operator, feed, failed_polls, "the feed is back");
            }
            HealthChange::Froze { since } => {
                tracing::warn!(%operator, feed, %since, "the feed answers, but its clock has stopped");
            }
            HealthChange::Unfroze => {
                tracing::info!(%operator, feed, "the feed is no longer frozen");
            }
        }
    }

    fn poll(&mut self, index: usize, context: &mut Context<Self>) {
        let timer = &mut self.timers[index];
        let Some(mut poller) = timer.poller.take() else {
            return;
        };
        let started = Instant::now();
        if let Some((handle, turn)) = timer.next_run.take() {
            context.cancel_future(handle);
            METRICS
                .poll_lateness
                .observe(started.saturating_duration_since(turn));
        }
        self.assignment.feeds[index].is_being_polled.set(true);
        let operator = &self.assignment.lease.operator;
        let span = tracing::debug_span!("poll", %operator, poll = tracing::field::Empty);
        let run = async move {
            let polled = poller.poll().instrument(span).await;
            (poller, polled)
        };
        context.spawn(
            run.into_actor(self)
                .map(move |(poller, polled), operator, context| {
                    operator.timers[index].poller = Some(poller);
                    operator.finish_run(index, started, polled, context);
                }),
        );
    }

    fn finish_run(
        &mut self,
        index: usize,
        started: Instant,
        polled: Polled,
        context: &mut Context<Self>,
    ) {
        let settings = &self.assignment.settings;
        let feed = &self.assignment.feeds[index];
        feed.is_being_polled.set(false);
        if feed.id == FeedId::NONE {
            *feed.health.borrow_mut() = Health::default();
            return self.report_health(index, true);
        }
        let was_failing = feed.health.borrow().failing_since.is_some();
        self.record_poll(index, polled.outcome, started.elapsed());
        let mut run = FinishedRun {
            started: started.into_std(),
            ended: Instant::now().into_std(),
            not_before: self.not_before(index).into_std(),
            failures: feed.health.borrow().failures,
        };
        if polled.is_partly_used {
            run.failures = 0;
        }
        // All who read one URL count from the same request, and so stay in step.
        if let Some(answer) = polled.shared_answer {
            run.started = run.started.min(answer.started);
            run.ended = answer.ended;
        }
        let next = polling::next_run(settings.cadence, settings.interval.get(), feed.phase, run);
        let is_urgent = feed.health.borrow().is_urgent(was_failing);
        let undecided = feed.health.borrow().undecided_entries;
        let had_undecided = std::mem::replace(&mut self.timers[index].undecided, undecided) > 0;
        self.schedule(index, next.into(), context);
        self.report_health(index, is_urgent || had_undecided);
        self.decide_entries(index, context);
    }

    /// Alerts that waited for the timetable do not wait for the next turn too.
    fn decide_entries(&mut self, index: usize, context: &mut Context<Self>) {
        let feed = &self.assignment.feeds[index];
        let timer = &self.timers[index];
        let can_decide = timer
            .poller
            .as_ref()
            .is_some_and(|it| it.has_new_timetable());
        if timer.undecided > 0 && can_decide && feed.health.borrow().failures == 0 {
            feed.membership.iter().for_each(Membership::read_again);
            self.poll(index, context);
        }
    }

    /// Now, or else the end of the wait that the feed asked for.
    fn not_before(&self, index: usize) -> Instant {
        let health = self.assignment.feeds[index].health.borrow();
        Instant::now() + health.wait_asked_for(self.shared.ports.now())
    }

    fn schedule(&mut self, index: usize, at: Instant, context: &mut Context<Self>) {
        let wait = at.saturating_duration_since(Instant::now());
        self.timers[index].next_run = Some((context.notify_later(Turn(index), wait), at));
        let mut health = self.assignment.feeds[index].health.borrow_mut();
        health.next_poll = Some(self.shared.ports.now() + wait);
    }

    fn report_health(&self, index: usize, is_urgent: bool) {
        let feed = &self.assignment.feeds[index];
        let report = HealthReport {
            lease: self.assignment.lease.clone(),
            feed: feed.id,
            health: feed.health.borrow().clone(),
        };
        self.shared.storage.tell(ReportHealth { report, is_urgent });
    }
}

impl Actor for Operator {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        if let Some(refresher) = self.refresher.take() {
            let timetable = refresher.subscribe().current;
            let trips = TripWatcher::new(&self.assignment, &self.shared, timetable);
            context.spawn(Box::pin(trips.run()).into_actor(self));
            let (mut timetable, address) = (refresher.subscribe().current, context.address());
            let tell_of_changes = async move {
                while timetable.changed().await.is_ok() {
                    address.do_send(NewTimetable);
                }
            };
            context.spawn(tell_of_changes.into_actor(self));
            context.spawn(Box::pin(refresher.run()).into_actor(self));
        }
        for index in 0..self.timers.len() {
            let feed = &self.assignment.feeds[index];
            if feed.id == FeedId::NONE {
                self.poll(index, context);
                continue;
            }
            let first_run = self.not_before(index).max(feed.phase.first_run.into());
            self.schedule(index, first_run, context);
            self.report_health(index, false);
        }
    }
}

impl Handler<Turn> for Operator {
    type Result = ();

    fn handle(&mut self, Turn(index): Turn, context: &mut Context<Self>) {
        self.poll(index, context);
    }
}

impl Handler<PollNow> for Operator {
    type Result = ();

    fn handle(&mut self, _: PollNow, context: &mut Context<Self>) {
        for index in 0..self.timers.len() {
            self.poll(index, context);
        }
    }
}

impl Handler<NewTimetable> for Operator {
    type Result = ();

    fn handle(&mut self, _: NewTimetable, context: &mut Context<Self>) {
        for index in 0..self.timers.len() {
            self.decide_entries(index, context);
        }
    }
}

//! Starts the other actors, runs one operator for each lease, applies reloads, and drains.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use linewatch_core::polling::Phase;
use linewatch_core::transit::FeedId;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::notifier::{Finish, Notifier, Wake};
use crate::operator::{Assignment, FeedState, Operator, PollNow, Shared, SharedFetches};
use crate::permits::Permits;
use crate::ports::{Grant, Leases, Ports, StoreError, heartbeat_period};
use crate::restart::{Child, keep_running};
use crate::storage::{Flush, Storage};
use crate::tasks::{Task, catch_panic};

/// With the stop of a private PostgreSQL server, these add up to less than ten seconds.
const FINISH_WORK_WITHIN: Duration = Duration::from_secs(6);
const LEAVE_WITHIN: Duration = Duration::from_secs(1);

pub struct Supervisor {
    lease: Duration,
    reloads: watch::Sender<()>,
    shared: Rc<Shared>,
    operators: BTreeMap<String, Running>,
    heartbeat: Option<Task>,
    _storage_and_notifier: [Task; 2],
    state: State,
    refusal: watch::Sender<Option<String>>,
}

struct Running {
    assignment: Assignment,
    actor: Child<Operator>,
    poll_requests: i64,
    _task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, MessageResponse)]
pub enum State {
    WaitingForDatabase,
    Running,
    Draining,
}

#[derive(Message)]
#[rtype("State")]
pub struct Probe;

/// The configuration has changed, so the leases are renewed now.
#[derive(Message)]
#[rtype("()")]
pub struct Reload;

/// Answered when the process may exit.
#[derive(Message)]
#[rtype("()")]
pub struct Drain;

#[derive(Message)]
#[rtype("()")]
enum Heartbeat {
    Unchanged,
    Leases(Vec<Grant>),
    Failed,
    Misconfigured(String),
}

impl Supervisor {
    /// What has ended is kept for `retention`. A replica that is silent for `lease` loses its work.
    pub fn new(ports: Ports, lease: Duration, retention: Duration) -> Self {
        let storage_ports = ports.clone();
        let (storage_task, storage) = keep_running("storage", None, move |watchdog, _| {
            Storage::new(storage_ports.clone(), watchdog, retention)
        });
        let notifier_ports = ports.clone();
        let (notifier_task, notifier) = keep_running("notifier", None, move |watchdog, _| {
            Notifier::new(notifier_ports.clone(), watchdog, lease)
        });
        let reloads = watch::Sender::new(());
        let shared = Shared {
            ports,
            storage,
            notifier,
            permits: Permits::default(),
            fetches: SharedFetches::default(),
            reloads: reloads.clone(),
        };
        Self {
            lease,
            reloads,
            shared: Rc::new(shared),
            operators: BTreeMap::new(),
            heartbeat: None,
            _storage_and_notifier: [storage_task, notifier_task],
            state: State::WaitingForDatabase,
            refusal: watch::Sender::new(None),
        }
    }

    /// Comes to hold the reason, if the store refuses this configuration. Waiting would not help.
    pub fn refusal(&self) -> watch::Receiver<Option<String>> {
        self.refusal.subscribe()
    }

    #[cfg(test)]
    pub(crate) fn permits(&self) -> Permits {
        self.shared.permits.clone()
    }

    /// Leaves alone every operator whose lease and settings are as they were.
    fn assign(&mut self, grants: Vec<Grant>) {
        let mut former = std::mem::take(&mut self.operators);
        let mut starting = Vec::new();
        for mut grant in grants {
            let Some(mut running) = former.remove(&grant.lease.operator) else {
                starting.push(grant);
                continue;
            };
            if !Arc::ptr_eq(&running.assignment.settings, &grant.settings) {
                // The new settings may mend a failing feed, so it is tried at once.
                for health in grant.health.values_mut() {
                    health.retry_after = None;
                    health.failures = 0;
                }
                starting.push(grant);
            } else if running.assignment.lease != grant.lease {
                starting.push(grant);
            } else {
                if running.poll_requests != grant.poll_requests {
                    running.poll_requests = grant.poll_requests;
                    running.actor.tell(PollNow);
                }
                if grant.trips_are_asked_for {
                    running.assignment.trips_asked_for.notify_one();
                }
                self.operators.insert(grant.lease.operator, running);
            }
        }
        let started = starting.len();
        let stopped = former.len();
        let now = Instant::now().into_std();
        self.shared.fetches.forget_unused();
        let mut phases = HashMap::new();
        if started > 0 {
            phases = self.phases();
        }
        for (index, mut grant) in starting.into_iter().enumerate() {
            let phase = Phase::spread(index, started, grant.settings.interval.get(), now);
            let feeds = self.feed_states(&mut grant, phase, &mut phases);
            self.start_operator(grant, feeds);
        }
        if started > 0 || stopped > 0 {
            tracing::info!(
                started,
                stopped,
                "watching {} operators",
                self.operators.len()
            );
        }
    }

    /// By the key of each feed that is being polled.
    fn phases(&self) -> HashMap<String, Phase> {
        let mut phases = HashMap::new();
        for Running { assignment, .. } in self.operators.values() {
            let keys = assignment
                .settings
                .alert_feeds
                .iter()
                .map(|it| it.key.clone());
            phases.extend(keys.zip(assignment.feeds.iter().map(|it| it.phase)));
        }
        phases
    }

    /// A feed that is being polled already keeps its turns, so that its readers get each answer at
    /// once.
    fn feed_states(
        &self,
        grant: &mut Grant,
        phase: Phase,
        phases: &mut HashMap<String, Phase>,
    ) -> Rc<[FeedState]> {
        let settings = &grant.settings;
        let mut state = |id, phase, membership| FeedState {
            id,
            phase,
            health: RefCell::new(grant.health.remove(&id).unwrap_or_default()),
            is_being_polled: Cell::new(false),
            membership,
        };
        if settings.alert_feeds.is_empty() {
            return Rc::new([state(FeedId::NONE, phase, None)]);
        }
        let mut states = Vec::new();
        for feed in &settings.alert_feeds {
            let first = *phases.entry(feed.key.clone()).or_insert(phase);
            let membership = self.shared.fetches.join(&feed.key, settings.expects_others);
            states.push(state(feed.id, phase.in_step_with(first), Some(membership)));
        }
        states.into()
    }

    fn start_operator(&mut self, grant: Grant, feeds: Rc<[FeedState]>) {
        let id = grant.lease.operator.clone();
        let assignment = Assignment {
            lease: grant.lease,
            settings: grant.settings,
            feeds,
            trips_asked_for: Rc::default(),
        };
        let own = assignment.clone();
        let shared = self.shared.clone();
        let (task, actor) =
            keep_running("operator", Some(id.clone()), move |watchdog, restarts| {
                Operator::new(own.clone(), shared.clone(), watchdog, restarts)
            });
        let running = Running {
            assignment,
            actor,
            poll_requests: grant.poll_requests,
            _task: task,
        };
        self.operators.insert(id, running);
    }
}

impl Actor for Supervisor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.heartbeat = Some(Task::spawn(renew_leases(
            self.shared.ports.leases.clone(),
            heartbeat_period(self.lease),
            self.reloads.subscribe(),
            context.address(),
        )));
    }
}

async fn renew_leases(
    leases: Rc<dyn Leases>,
    period: Duration,
    mut reloads: watch::Receiver<()>,
    supervisor: Addr<Supervisor>,
) {
    let mut last_error = None;
    loop {
        // Nothing restarts this task. If it ended, the leases would lapse while we looked ready.
        let renewed = catch_panic(leases.renew()).await;
        let renewed = renewed
            .unwrap_or_else(|| Err(StoreError::Unavailable("the heartbeat panicked".into())));
        if let Err(StoreError::Misconfigured(why)) = renewed {
            supervisor.do_send(Heartbeat::Misconfigured(why));
            return;
        }
        let error = renewed.as_ref().err().cloned();
        match &error {
            _ if error == last_error => {}
            Some(cause) => tracing::warn!(%cause, "waiting for the database"),
            None => tracing::info!("the database answers"),
        }
        supervisor.do_send(match renewed {
            Ok(None) => Heartbeat::Unchanged,
            Ok(Some(grants)) => Heartbeat::Leases(grants),
            Err(_) => Heartbeat::Failed,
        });
        let wait = if error.is_some() {
            period.min(Duration::from_secs(1))
        } else {
            period
        };
        last_error = error;
        let _ = timeout(wait, reloads.changed()).await;
    }
}

impl Handler<Heartbeat> for Supervisor {
    type Result = ();

    fn handle(&mut self, heartbeat: Heartbeat, _: &mut Context<Self>) {
        if self.state == State::Draining {
            return;
        }
        self.state = State::Running;
        match heartbeat {
            Heartbeat::Unchanged => {}
            Heartbeat::Failed => self.state = State::WaitingForDatabase,
            Heartbeat::Misconfigured(why) => {
                self.state = State::WaitingForDatabase;
                self.refusal.send_replace(Some(why));
            }
            Heartbeat::Leases(grants) => {
                self.assign(grants);
                self.shared.notifier.tell(Wake);
            }
        }
    }
}

impl Handler<Wake> for Supervisor {
    type Result = ();

    fn handle(&mut self, wake: Wake, _: &mut Context<Self>) {
        self.shared.notifier.tell(wake);
    }
}

impl Handler<Probe> for Supervisor {
    type Result = State;

    fn handle(&mut self, _: Probe, _: &mut Context<Self>) -> State {
        self.state
    }
}

impl Handler<Reload> for Supervisor {
    type Result = ();

    fn handle(&mut self, _: Reload, _: &mut Context<Self>) {
        self.reloads.send_replace(());
    }
}

impl Handler<Drain> for Supervisor {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Drain, _: &mut Context<Self>) -> Self::Result {
        let has_database = self.state == State::Running;
        self.state = State::Draining;
        self.operators.clear();
        let finished = finish_work(self.shared.clone(), has_database).into_actor(self);
        Box::pin(finished.then(|(), supervisor, _| {
            supervisor.heartbeat = None;
            let leases = supervisor.shared.ports.leases.clone();
            let leave = async move { drop(timeout(LEAVE_WITHIN, leases.leave()).await) };
            leave.into_actor(supervisor)
        }))
    }
}

async fn finish_work(shared: Rc<Shared>, has_database: bool) {
    // This does not wait for the sends, so that one that hangs leaves no feed unwatched.
    let hand_over = async {
        if has_database {
            shared.storage.ask(|| Flush).await;
            if shared.ports.leases.hand_over_operators().await.is_ok() {
                tracing::debug!("the operators are given up");
            }
        }
    };
    let both = async { tokio::join!(hand_over, shared.notifier.ask(|| Finish)) };
    if timeout(FINISH_WORK_WITHIN, both).await.is_err() {
        tracing::warn!("some work was still in flight; the next start takes it up");
    }
}

//! Starts the other actors, runs one operator for each lease, applies reloads, and drains.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::keeper::{Child, Task, keep};
use super::notifier::{self, Notifier};
use super::operator::{Assignment, Links, Operator, Phase, Tick};
use super::permits::Permits;
use super::storage::{self, Storage};
use super::{Ports, contained};
use crate::config::{Config, OperatorConfig};
use crate::store::{self, Grant, StoreError};

/// With the stop of a private cluster, these add up to less than ten seconds.
const FINISH_WORK_WITHIN: Duration = Duration::from_secs(6);
const LEAVE_WITHIN: Duration = Duration::from_secs(1);

pub struct Supervisor {
    config: watch::Sender<Arc<Config>>,
    links: Links,
    operators: HashMap<String, Running>,
    heartbeat: Option<Task>,
    _storage_and_notifier: [Task; 2],
    state: State,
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

#[derive(Message)]
#[rtype("()")]
pub struct Reload(pub Arc<Config>);

/// Answered when the process may exit.
#[derive(Message)]
#[rtype("()")]
pub struct Drain;

/// What one heartbeat found: nothing new, our leases under a configuration, or no database.
#[derive(Message)]
#[rtype("()")]
enum Beat {
    Steady,
    Leases(Arc<Config>, Vec<Grant>),
    Missed,
}

impl Supervisor {
    pub fn new(config: Arc<Config>, ports: Ports) -> Self {
        let retention = config.database.retention();
        let (for_storage, for_notifier) = (ports.clone(), ports.clone());
        let (storage_task, storage) = keep("storage", None, move |pulse, _| {
            Storage::new(for_storage.clone(), pulse, retention)
        });
        let (notifier_task, notifier) = keep("notifier", None, move |pulse, _| {
            Notifier::new(for_notifier.clone(), pulse)
        });
        let (config, current_config) = watch::channel(config);
        Self {
            config,
            links: Links {
                ports,
                storage,
                notifier,
                permits: Permits::default(),
                config: current_config,
            },
            operators: HashMap::new(),
            heartbeat: None,
            _storage_and_notifier: [storage_task, notifier_task],
            state: State::WaitingForDatabase,
        }
    }

    #[cfg(test)]
    pub fn permits(&self) -> Permits {
        self.links.permits.clone()
    }

    /// Leaves alone every operator whose lease and settings are as they were.
    fn assign(&mut self, config: &Config, grants: Vec<Grant>) {
        let configs: HashMap<&str, &Arc<OperatorConfig>> = config
            .operators
            .iter()
            .map(|o| (o.id.as_str(), o))
            .collect();
        let mut former = std::mem::take(&mut self.operators);
        let mut starting = Vec::new();
        for Grant {
            lease,
            mut health,
            poll_requests,
        } in grants
        {
            let Some(&config) = configs.get(lease.operator.as_str()) else {
                continue;
            };
            match former.remove(&lease.operator) {
                Some(running)
                    if running.assignment.lease == lease
                        && running.assignment.config == *config =>
                {
                    if let Some(actor) = running
                        .actor
                        .address()
                        .filter(|_| poll_requests != running.poll_requests)
                    {
                        actor.do_send(Tick);
                    }
                    self.operators.insert(
                        lease.operator,
                        Running {
                            poll_requests,
                            ..running
                        },
                    );
                    continue;
                }
                // New settings may be the cure, so the old ones' wait is dropped.
                Some(old) if old.assignment.config != *config => {
                    (health.retry_after, health.failures) = (None, 0)
                }
                _ => {}
            }
            starting.push((lease, config.clone(), health, poll_requests));
        }
        let (count, now) = (starting.len(), Instant::now());
        for (index, (lease, config, health, poll_requests)) in starting.into_iter().enumerate() {
            let phase = Phase::spread(index, count, config.interval.get(), now);
            let assignment = Assignment {
                lease,
                config,
                phase,
                health: Rc::new(RefCell::new(health)),
            };
            let (own, links) = (assignment.clone(), self.links.clone());
            let make =
                move |pulse, restarts| Operator::new(own.clone(), links.clone(), pulse, restarts);
            let (task, actor) = keep("operator", Some(assignment.config.id.clone()), make);
            self.operators.insert(
                assignment.config.id.clone(),
                Running {
                    assignment,
                    actor,
                    poll_requests,
                    _task: task,
                },
            );
        }
        if count > 0 || !former.is_empty() {
            tracing::info!(
                started = count,
                stopped = former.len(),
                "watching {} operators",
                self.operators.len()
            );
        }
    }
}

impl Actor for Supervisor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        let beats = beat(
            self.links.ports.clone(),
            self.config.subscribe(),
            context.address(),
        );
        self.heartbeat = Some(Task::spawn(beats));
    }
}

async fn beat(
    ports: Ports,
    mut configs: watch::Receiver<Arc<Config>>,
    supervisor: Addr<Supervisor>,
) {
    let period = store::beat_period(configs.borrow().cluster.lease.get());
    let mut last_cause = None;
    loop {
        let config = configs.borrow_and_update().clone();
        // Nobody restarts the heartbeat, and without it the leases lapse while we still look ready.
        let outcome = contained(ports.store.renew(&config)).await;
        let outcome = outcome
            .unwrap_or_else(|| Err(StoreError::Unavailable("the heartbeat panicked".into())));
        let cause = outcome.as_ref().err().map(ToString::to_string);
        match (&last_cause, &cause) {
            (before, Some(cause)) if before.as_ref() != Some(cause) => {
                tracing::warn!(%cause, "waiting for the database")
            }
            (Some(_), None) => tracing::info!("the database answers"),
            _ => {}
        }
        supervisor.do_send(match outcome {
            Ok(None) => Beat::Steady,
            Ok(Some(grants)) => Beat::Leases(config, grants),
            Err(_) => Beat::Missed,
        });
        let wait = if cause.is_some() {
            period.min(Duration::from_secs(1))
        } else {
            period
        };
        last_cause = cause;
        let _ = timeout(wait, configs.changed()).await;
    }
}

impl Handler<Beat> for Supervisor {
    type Result = ();

    fn handle(&mut self, beat: Beat, _: &mut Context<Self>) {
        if self.state == State::Draining {
            return;
        }
        self.state = if matches!(beat, Beat::Missed) {
            State::WaitingForDatabase
        } else {
            State::Running
        };
        if let Beat::Leases(config, grants) = beat {
            self.assign(&config, grants);
            self.links
                .notifier
                .address()
                .inspect(|notifier| notifier.do_send(notifier::Wake));
        }
    }
}

impl Handler<notifier::Wake> for Supervisor {
    type Result = ();

    fn handle(&mut self, wake: notifier::Wake, _: &mut Context<Self>) {
        if let Some(notifier) = self.links.notifier.address() {
            notifier.do_send(wake);
        }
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

    fn handle(&mut self, Reload(config): Reload, _: &mut Context<Self>) {
        self.config.send_replace(config);
    }
}

impl Handler<Drain> for Supervisor {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Drain, _: &mut Context<Self>) -> Self::Result {
        let has_database = self.state == State::Running;
        self.state = State::Draining;
        self.operators.clear();
        let Links {
            ports,
            storage,
            notifier,
            ..
        } = self.links.clone();
        let store = ports.store.clone();
        let finish = async move {
            let stored = async {
                if has_database {
                    storage.ask(|| storage::Flush).await;
                    // A request that hangs must not leave the feeds unwatched.
                    if store.stand_down().await.is_ok() {
                        tracing::debug!("the operators are given up");
                    }
                }
            };
            let all = async { tokio::join!(stored, notifier.ask(|| notifier::Finish)) };
            if timeout(FINISH_WORK_WITHIN, all).await.is_err() {
                tracing::warn!("some work was still in flight; the next start takes it up");
            }
        };
        let leave = move |(), supervisor: &mut Self, _: &mut Context<Self>| {
            supervisor.heartbeat = None;
            async move { drop(timeout(LEAVE_WITHIN, ports.store.leave()).await) }
                .into_actor(supervisor)
        };
        Box::pin(finish.into_actor(self).then(leave))
    }
}

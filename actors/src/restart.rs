//! Keeps one child actor running: restarts it with backoff when it panics, stops or hangs.
//!
//! `actix::Supervisor` does not survive a panic, and a stuck actor still answers pings. So each
//! child runs as a task whose handle tells how it ended, and sets deadlines on its own work.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use actix::{Actor, Addr, AsyncContext, Context, Handler, Message};
use linewatch_core::backoff::Backoff;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::metrics::METRICS;
use crate::tasks::Task;

const RESTART: Backoff = Backoff {
    first: Duration::from_millis(500),
    cap: Duration::from_secs(60),
};
/// A child that has run this long starts its backoff afresh.
const STABLE_AFTER: Duration = Duration::from_secs(300);
/// For one step of work. The timeouts of the store and the channels are far shorter.
pub const HUNG_AFTER: Duration = Duration::from_secs(120);
const CHECK_EVERY: Duration = Duration::from_secs(15);

/// The deadlines of a child's work. A child sets none while it waits for another actor, so
/// backpressure never counts as a hang.
#[derive(Clone, Default)]
pub struct Watchdog {
    deadlines: Rc<RefCell<Vec<Instant>>>,
}

/// Dropping it says that the work is done.
pub struct Deadline {
    watchdog: Watchdog,
    at: Instant,
}

impl Watchdog {
    pub fn expect_within(&self, limit: Duration) -> Deadline {
        let at = Instant::now() + limit;
        self.deadlines.borrow_mut().push(at);
        Deadline {
            watchdog: self.clone(),
            at,
        }
    }

    async fn until_a_deadline_is_missed(&self) {
        while !self
            .deadlines
            .borrow()
            .iter()
            .any(|at| *at < Instant::now())
        {
            sleep(CHECK_EVERY).await;
        }
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        let mut deadlines = self.watchdog.deadlines.borrow_mut();
        if let Some(index) = deadlines.iter().position(|at| *at == self.at) {
            deadlines.swap_remove(index);
        }
    }
}

/// The address of a child, which changes with each restart.
pub struct Child<A: Actor> {
    address: Rc<RefCell<Option<Addr<A>>>>,
    /// It wakes in the order of waiting. A `watch` would at random, and no run could be replayed.
    started: Rc<Notify>,
    kind: &'static str,
}

impl<A: Actor> Clone for Child<A> {
    fn clone(&self) -> Self {
        Self {
            address: self.address.clone(),
            started: self.started.clone(),
            kind: self.kind,
        }
    }
}

impl<A: Actor<Context = Context<A>>> Child<A> {
    /// Sends a message that may be lost, as it is while the child is being restarted.
    pub fn tell<M>(&self, message: M)
    where
        A: Handler<M>,
        M: Message<Result: Send> + Send + 'static,
    {
        if let Some(address) = &*self.address.borrow() {
            address.do_send(message);
        }
    }

    /// Sends a message, again after each restart, until the child answers it. There is no timeout:
    /// this is the backpressure.
    pub async fn ask<M>(&self, mut message: impl FnMut() -> M) -> M::Result
    where
        A: Handler<M>,
        M: Message<Result: Send> + Send + 'static,
    {
        let asked = Instant::now();
        loop {
            let next_start = self.started.notified();
            let address = self.address.borrow().clone();
            if let Some(address) = address
                && let Ok(answer) = address.send(message()).await
            {
                METRICS.observe_mailbox_wait(self.kind, asked.elapsed());
                return answer;
            }
            next_start.await;
        }
    }
}

/// Runs the actor that `make` builds until the task is dropped. `make` is told how often the actor
/// has been restarted.
pub fn keep_running<A>(
    kind: &'static str,
    operator: Option<String>,
    mut make: impl FnMut(Watchdog, u32) -> A + 'static,
) -> (Task, Child<A>)
where
    A: Actor<Context = Context<A>>,
{
    let handle = Child {
        address: Rc::default(),
        started: Rc::default(),
        kind,
    };
    let published = handle.clone();
    let task = Task::spawn(async move {
        let mut failures = 0;
        for restarts in 0.. {
            let started = Instant::now();
            let watchdog = Watchdog::default();
            let context = Context::new();
            published.address.replace(Some(context.address()));
            published.started.notify_waiters();
            let mut child = Task::spawn(context.into_future(make(watchdog.clone(), restarts)));
            let how_it_ended = tokio::select! {
                biased;
                ended = child.join() => if ended.is_ok() { "stopped" } else { "panicked" },
                () = watchdog.until_a_deadline_is_missed() => "hung",
            };
            drop(child);
            failures = if started.elapsed() > STABLE_AFTER {
                1
            } else {
                failures + 1
            };
            let wait = RESTART.after(failures);
            METRICS.count_restart(kind);
            tracing::error!(
                actor = %kind,
                operator,
                "an actor {how_it_ended}; restarting it in {wait:?}"
            );
            sleep(wait).await;
        }
    });
    (task, handle)
}

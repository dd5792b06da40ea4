//! Keeps one child actor running: restarts it with backoff when it panics, stops or hangs.
//!
//! `actix::Supervisor` does not survive a panic, and a stuck actor still answers pings. So each child runs as a
//! task whose handle tells how it ended, and keeps deadlines on its own work.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use actix::{Actor, Addr, AsyncContext, Context, Handler, Message};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use super::backoff::Backoff;
use crate::metrics::METRICS;

const RESTART: Backoff = Backoff {
    first: Duration::from_millis(500),
    cap: Duration::from_secs(60),
};
/// A child that has run this long starts its backoff afresh.
const STABLE_AFTER: Duration = Duration::from_secs(300);
/// For one step of work. The timeouts of the store and the channels are far shorter.
pub const HUNG_AFTER: Duration = Duration::from_secs(120);
const CHECK_EVERY: Duration = Duration::from_secs(15);

/// A task that ends when its handle is dropped.
pub struct Task<T = ()>(JoinHandle<T>);

impl<T: 'static> Task<T> {
    pub fn spawn(future: impl Future<Output = T> + 'static) -> Self {
        Self(actix_rt::spawn(future))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// The deadlines of a child's work in hand. Waiting for someone else sets none, and so is never a hang.
#[derive(Clone, Default)]
pub struct Pulse(Rc<RefCell<Vec<Instant>>>);

pub struct Deadline(Pulse, Instant);

impl Pulse {
    /// The child counts as hung if the result is still alive after `limit`.
    pub fn expect_within(&self, limit: Duration) -> Deadline {
        let at = Instant::now() + limit;
        self.0.borrow_mut().push(at);
        Deadline(self.clone(), at)
    }

    async fn stops(&self) {
        while !self
            .0
            .borrow()
            .iter()
            .any(|deadline| *deadline < Instant::now())
        {
            sleep(CHECK_EVERY).await;
        }
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        let mut deadlines = self.0.0.borrow_mut();
        if let Some(index) = deadlines.iter().position(|at| *at == self.1) {
            deadlines.swap_remove(index);
        }
    }
}

/// The address of a child, which changes with each restart.
pub struct Child<A: Actor>(watch::Receiver<Option<Addr<A>>>, &'static str);

impl<A: Actor> Clone for Child<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1)
    }
}

impl<A: Actor<Context = Context<A>>> Child<A> {
    pub fn address(&self) -> Option<Addr<A>> {
        self.0.borrow().clone()
    }

    /// Sends a message until some incarnation of the child answers it. There is no timeout: this is the backpressure.
    pub async fn ask<M>(&self, mut message: impl FnMut() -> M) -> M::Result
    where
        A: Handler<M>,
        M: Message<Result: Send> + Send + 'static,
    {
        let (mut addresses, asked) = (self.0.clone(), Instant::now());
        loop {
            let address = addresses.borrow_and_update().clone();
            if let Some(address) = address
                && let Ok(answer) = address.send(message()).await
            {
                METRICS.observe_mailbox_wait(self.1, asked.elapsed());
                return answer;
            }
            if addresses.changed().await.is_err() {
                // The supervisor is gone, and takes us with it.
                std::future::pending::<()>().await;
            }
        }
    }
}

/// Runs the actor that `make` builds until the task is dropped. `make` is told how often it has been restarted.
pub fn keep<A>(
    kind: &'static str,
    operator: Option<String>,
    mut make: impl FnMut(Pulse, u32) -> A + 'static,
) -> (Task, Child<A>)
where
    A: Actor<Context = Context<A>>,
{
    let (publish, addresses) = watch::channel(None);
    let task = Task::spawn(async move {
        let mut failures = 0;
        for restarts in 0.. {
            let (pulse, context, started) = (Pulse::default(), Context::new(), Instant::now());
            publish.send_replace(Some(context.address()));
            let mut child = Task::spawn(context.into_future(make(pulse.clone(), restarts)));
            let fate = tokio::select! {
                ended = &mut child.0 => if ended.is_ok() { "stopped" } else { "panicked" },
                () = pulse.stops() => "hung",
            };
            drop(child);
            failures = if started.elapsed() > STABLE_AFTER {
                1
            } else {
                failures + 1
            };
            let wait = RESTART.after(failures);
            METRICS.count_restart(kind);
            tracing::error!(actor = %kind, operator, "an actor {fate}; restarting it in {wait:?}");
            sleep(wait).await;
        }
    });
    (task, Child(addresses, kind))
}

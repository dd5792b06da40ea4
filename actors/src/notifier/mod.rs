//! Marks destinations as due, and sends each what it is owed. The backlog lives in the store.
//!
//! The dispatcher claims due destinations in batches, and starts a delivery for each. A delivery
//! plans, has the recorder commit each attempt, makes the request, and has its outcome committed.
//! Core's `Next` says what follows each kind of failure.

mod clearance;
mod delivery;
mod dispatcher;
mod load;
mod planner;
mod recorder;

use std::rc::Rc;
use std::time::Duration;

use actix::prelude::*;
use tokio::sync::{Notify, watch};

use self::clearance::Clearance;
use self::dispatcher::Dispatcher;
use self::load::Load;
use self::planner::Planner;
use crate::ports::Ports;
use crate::restart::{HUNG_AFTER, Watchdog};

pub struct Notifier {
    ports: Ports,
    watchdog: Watchdog,
    lease: Duration,
    wake: Rc<Notify>,
    /// Set to ask the dispatcher to finish. It drops its receivers when it has.
    finishing: watch::Sender<bool>,
}

/// Storage has changes. This is only the fast way: a sweep finds whatever it misses.
#[derive(Message)]
#[rtype("()")]
pub struct Announce;

/// Some destination may be due.
#[derive(Message)]
#[rtype("()")]
pub struct Wake;

/// Answered when the requests in flight are settled. No more are started.
#[derive(Message)]
#[rtype("()")]
pub struct Finish;

impl Notifier {
    pub fn new(ports: Ports, watchdog: Watchdog, lease: Duration) -> Self {
        Self {
            ports,
            watchdog,
            lease,
            wake: Rc::default(),
            finishing: watch::Sender::new(false),
        }
    }
}

impl Actor for Notifier {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        let (recorder, writer) = recorder::start(self.ports.clone(), self.watchdog.clone());
        let dispatcher = Dispatcher::new(delivery::Shared {
            ports: self.ports.clone(),
            watchdog: self.watchdog.clone(),
            recorder,
            clearance: Clearance::new(self.ports.clone()),
            load: Load::default(),
            planner: Planner::default(),
            lease: self.lease,
            finishing: self.finishing.subscribe(),
        });
        context.spawn(writer.into_actor(self));
        context.spawn(dispatcher.run(self.wake.clone()).into_actor(self));
    }
}

impl Handler<Announce> for Notifier {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Announce, _: &mut Context<Self>) -> Self::Result {
        let ports = self.ports.clone();
        let wake = self.wake.clone();
        let deadline = self.watchdog.expect_within(HUNG_AFTER);
        let announce = async move {
            let _deadline = deadline;
            if ports.outbox.announce(ports.now()).await == Ok(true) {
                wake.notify_one();
            }
        };
        Box::pin(announce.into_actor(self))
    }
}

impl Handler<Wake> for Notifier {
    type Result = ();

    fn handle(&mut self, _: Wake, _: &mut Context<Self>) {
        self.wake.notify_one();
    }
}

impl Handler<Finish> for Notifier {
    type Result = ResponseFuture<()>;

    fn handle(&mut self, _: Finish, _: &mut Context<Self>) -> Self::Result {
        self.finishing.send_replace(true);
        let finishing = self.finishing.clone();
        Box::pin(async move { finishing.closed().await })
    }
}

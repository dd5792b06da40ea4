//! Marks destinations due, and sends each what it is owed. The backlog lives in PostgreSQL.

mod courier;
mod dispatcher;
mod journal;
mod pacer;

use std::rc::Rc;

use actix::prelude::*;
use tokio::sync::{Notify, watch};

use self::dispatcher::Dispatcher;
use super::Ports;
use super::keeper::{HUNG_AFTER, Pulse};

pub struct Notifier {
    ports: Ports,
    pulse: Pulse,
    wake: Rc<Notify>,
    /// Set to ask the dispatcher to finish. It drops its end when it has.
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
    pub fn new(ports: Ports, pulse: Pulse) -> Self {
        Self {
            ports,
            pulse,
            wake: Rc::default(),
            finishing: watch::Sender::new(false),
        }
    }
}

impl Actor for Notifier {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        let (journal, writer) = journal::open(self.ports.clone(), self.pulse.clone());
        let dispatcher = Dispatcher::new(
            self.ports.clone(),
            self.pulse.clone(),
            journal,
            self.finishing.subscribe(),
        );
        context.spawn(writer.into_actor(self));
        context.spawn(dispatcher.run(self.wake.clone()).into_actor(self));
    }
}

impl Handler<Announce> for Notifier {
    type Result = ResponseActFuture<Self, ()>;

    fn handle(&mut self, _: Announce, _: &mut Context<Self>) -> Self::Result {
        let (ports, wake, deadline) = (
            self.ports.clone(),
            self.wake.clone(),
            self.pulse.expect_within(HUNG_AFTER),
        );
        let announce = async move {
            let _deadline = deadline;
            if ports.store.announce(ports.now()).await == Ok(true) {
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

//! One process's way to the database, on which the store's faults strike.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::database::{Database, MemberId};
use super::scenario::{FaultKind, StoreFault, some_seconds};
use super::scene::{Scene, panic_on_purpose};
use super::trace::{Event, ProcessId, Upset};
use crate::ports::{OperatorSettings, StoreError, StoreResult};

const TIMEOUT: Duration = Duration::from_secs(6);

pub struct Connection {
    pub scene: Arc<Scene>,
    pub database: Rc<RefCell<Database>>,
    /// Runs work that goes on whatever becomes of this process.
    pub network: mpsc::UnboundedSender<LocalBoxFuture<'static, ()>>,
    pub replica: usize,
    pub process: ProcessId,
    /// By feed.
    pub settings: Vec<Arc<OperatorSettings>>,
    pub member: Cell<Option<MemberId>>,
    /// As it was when leases were last given out.
    pub roster: Cell<Option<usize>>,
    pub heartbeat_failed_at: Cell<Option<Duration>>,
}

fn unavailable<T>() -> StoreResult<T> {
    Err(StoreError::Unavailable("the connection is lost".into()))
}

impl Connection {
    pub fn member(&self) -> StoreResult<MemberId> {
        self.member.get().map_or_else(unavailable, Ok)
    }

    /// Runs one transaction, or none, whatever it then says.
    pub async fn call<T: 'static>(
        &self,
        name: &'static str,
        transaction: impl FnOnce(&mut Database) -> StoreResult<T> + 'static,
    ) -> StoreResult<T> {
        let fault = self.scene.fault(|kind| match kind {
            FaultKind::Store(replica, fault) if replica.is_none_or(|it| it == self.replica) => {
                Some(fault)
            }
            _ => None,
        });
        let fault = fault.map(|(fault, _)| fault);
        let takes = match fault {
            Some(StoreFault::Slow) => some_seconds(0..TIMEOUT.as_secs()),
            _ => Duration::from_millis(fastrand::u64(1..30)),
        };
        // The time passes before or after it. Both would double the cost of a run.
        let is_slow_to_arrive = fastrand::bool();
        if is_slow_to_arrive {
            sleep(takes).await;
        }
        let outcome = self.arrive(name, fault, transaction);
        if matches!(fault, Some(StoreFault::Stalls)) {
            sleep(TIMEOUT).await;
        } else if !is_slow_to_arrive {
            sleep(takes).await;
        }
        outcome
    }

    /// For a transaction that the database itself never turns down.
    pub async fn call_infallible<T: 'static>(
        &self,
        name: &'static str,
        transaction: impl FnOnce(&mut Database) -> T + 'static,
    ) -> StoreResult<T> {
        self.call(name, |database| Ok(transaction(database))).await
    }

    fn arrive<T: 'static>(
        &self,
        name: &'static str,
        fault: Option<StoreFault>,
        transaction: impl FnOnce(&mut Database) -> StoreResult<T> + 'static,
    ) -> StoreResult<T> {
        let note = |what| self.scene.note(Event::Call(self.process, name, what));
        let note_upset = || {
            self.scene
                .note(Event::Upset(self.process, Upset::CallFailed))
        };
        let database = || self.database.borrow_mut();
        match fault {
            Some(StoreFault::Stalls) if fastrand::bool() => {
                note("held up");
                self.run_later(name, transaction);
                unavailable()
            }
            Some(StoreFault::Down | StoreFault::Stalls) => {
                note("lost");
                unavailable()
            }
            Some(StoreFault::LosesAnswers) if fastrand::bool() => {
                note("done, and its answer lost");
                transaction(&mut database()).and_then(|_| unavailable())
            }
            Some(StoreFault::Refuses) if fastrand::bool() => {
                note("refused");
                note_upset();
                Err(StoreError::Refused("no space left on device".into()))
            }
            Some(StoreFault::Panics) if fastrand::u8(..4) == 0 => {
                if fastrand::bool() {
                    note("done, and then panics");
                    drop(transaction(&mut database()));
                } else {
                    note("panics");
                }
                note_upset();
                panic_on_purpose()
            }
            _ => {
                note("done");
                transaction(&mut database())
            }
        }
    }

    fn run_later<T: 'static>(
        &self,
        name: &'static str,
        transaction: impl FnOnce(&mut Database) -> StoreResult<T> + 'static,
    ) {
        let (scene, database, process) = (self.scene.clone(), self.database.clone(), self.process);
        let delay = some_seconds(0..2 * TIMEOUT.as_secs());
        let late = async move {
            sleep(delay).await;
            scene.note(Event::Call(process, name, "done late"));
            if name == "release_all_but" {
                scene.note(Event::Upset(process, Upset::LateWrite));
            }
            drop(transaction(&mut database.borrow_mut()));
        };
        drop(self.network.send(late.boxed_local()));
    }
}

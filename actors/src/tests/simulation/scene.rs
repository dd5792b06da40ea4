//! What all parts of one run share: the scenario, the clock and the trace.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::fixtures::minute;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::scenario::{Fault, FaultKind, Scenario};
use super::trace::{Entry, Event};

/// A port that breaks its contract, to show that the checker notices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sabotage {
    /// A feed that fails is read as listing nothing.
    FailureIsEmpty,
    /// A channel says that it has sent what got a 5xx.
    FailureIsSent,
    /// A change is stored with no note to announce it.
    NoAnnouncement,
    /// The store keeps no thread that a write settles beside a new attempt.
    LostThreads,
    /// The store takes a write under any epoch.
    NoFencing,
    /// The store drops the report of a late request.
    NoLateReport,
    /// The store makes a destination due at once after a failure.
    NoWait,
    /// The store forgets a webhook's event that is to be retried.
    LostAttempt,
}

pub struct Scene {
    pub scenario: Scenario,
    pub sabotage: Option<Sabotage>,
    /// For each replica: it has just set out with a request to a destination.
    pub sending: Vec<Notify>,
    started: Instant,
    trace: Mutex<Vec<Entry>>,
}

impl Scene {
    pub fn new(scenario: Scenario, sabotage: Option<Sabotage>) -> Self {
        Self {
            sending: (0..scenario.replicas).map(|_| Notify::new()).collect(),
            scenario,
            sabotage,
            started: Instant::now(),
            trace: Mutex::default(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn now(&self) -> Timestamp {
        thread_local!(static START: Timestamp = minute(0));
        START.with(|start| *start + self.elapsed())
    }

    pub fn note(&self, event: Event) {
        let at = self.elapsed();
        self.trace().push(Entry { at, event });
    }

    pub fn trace(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.trace.lock().unwrap()
    }

    /// Of the faults that last now and that `pick` takes, the one that began last.
    pub fn fault<T>(&self, pick: impl Fn(FaultKind) -> Option<T>) -> Option<(T, Fault)> {
        let now = self.elapsed();
        let faults = self.scenario.faults.iter().rev();
        faults
            .filter(|fault| (fault.at..fault.at + fault.lasts).contains(&now))
            .find_map(|fault| Some((pick(fault.kind)?, *fault)))
    }
}

/// Unwinds with no message, which also tells it from a panic of the code under test.
pub fn panic_on_purpose() -> ! {
    std::panic::resume_unwind(Box::new("a fault"))
}

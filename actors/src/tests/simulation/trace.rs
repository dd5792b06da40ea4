//! What happened in one run. The checker reads nothing else.

use std::fmt;
use std::time::Duration;

use super::scenario::{Fault, State};

/// Processes are numbered in the order of their starts.
pub type ProcessId = usize;

pub struct Entry {
    pub at: Duration,
    pub event: Event,
}

#[derive(Debug)]
#[expect(dead_code, reason = "some fields are only printed")]
pub enum Event {
    Fault(Fault),
    Started(ProcessId),
    /// Something after which the process may not be able to record a request.
    Upset(ProcessId, Upset),
    /// A call to the store, and what came of it.
    Call(ProcessId, &'static str, &'static str),
    /// A whole answer of a feed, as of `date`.
    Served {
        feed: usize,
        date: Duration,
        alerts: Vec<(&'static str, State)>,
    },
    Request(Request),
    /// The store has the outcome of a claim's next request.
    Recorded(ClaimId),
    /// The store has been told that a claim's last request may have been late.
    ReportedLate(ClaimId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upset {
    /// It was killed, or has exited.
    Ended,
    /// A call to the store panicked or was refused, which may restart the notifier.
    CallFailed,
    TakenForDead,
    /// A write of its own took effect after it had given up on it.
    LateWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClaimId {
    pub destination: usize,
    pub epoch: i64,
}

/// It is noted when it reaches its destination.
#[derive(Clone, Debug)]
pub struct Request {
    pub sender: ProcessId,
    pub claim: ClaimId,
    pub claimed_at: Duration,
    /// Counts from 1 within the claim.
    pub number: usize,
    pub states: Vec<(&'static str, State)>,
    /// A webhook event's id, and a digest of its body.
    pub event: Option<(String, u64)>,
    /// The first message of a thread, if this is or edits one.
    pub root: Option<String>,
    pub is_edit: bool,
    pub takes_effect: bool,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Ok,
    Refused,
    Throttled(Duration),
    /// A 5xx, a timeout or a panic.
    InDoubt,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:8.3} {:?}", self.at.as_secs_f64(), self.event)
    }
}

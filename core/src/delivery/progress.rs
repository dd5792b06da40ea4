//! What the store hands out with a claimed destination, and what is written back.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::commute::{Destination, Kind, LegUpdate, Thread};

/// The destinations that may be claimed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Among {
    All,
    /// Not those whose last request failed, which have had their share of the requests in flight.
    Working,
}

/// A place in the queue for a shared bucket's tokens. The store calls waiters in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub bucket: String,
    pub since: Timestamp,
}

/// The sole right to send to a destination. It is void once the epoch has moved on.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub destination: Destination,
    pub epoch: i64,
    pub due_at: Option<Timestamp>,
    /// When its own token bucket is full again.
    pub full_at: Option<Timestamp>,
    pub failures: u32,
    /// What an earlier owner left in flight.
    pub attempt: Option<Attempt>,
    /// Threads on which an earlier owner's request may have arrived after a later owner's.
    pub doubted: Vec<String>,
    /// Each of those requests was an edit, so nobody need be notified again.
    pub only_edits_doubted: bool,
    /// The hold that it last waited for, which may have ended.
    pub held_by: Option<i64>,
    pub waiting: Option<Waiting>,
}

/// One write by the owner of a destination. Writing it twice does no harm.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub destination: String,
    pub epoch: i64,
    /// Counts from 1 within an epoch.
    pub step: i32,
    /// By incident.
    pub threads: BTreeMap<String, Thread>,
    /// Replaces the stored one.
    pub attempt: Option<Attempt>,
    /// The claim's `doubted`, which `threads` now record, so that the destination's row need not.
    pub doubts_taken_over: Vec<String>,
    pub legs: Vec<LegUpdate>,
    /// Set when a token was taken from its own bucket.
    pub full_at: Option<Timestamp>,
    pub log_entry: Option<LogEntry>,
    pub release: Option<Release>,
}

impl Progress {
    pub(super) fn add_threads(&mut self, threads: impl IntoIterator<Item = Thread>) {
        for thread in threads {
            self.threads.insert(thread.incident.clone(), thread);
        }
    }

    /// What a request that may have arrived was about, if this write records one.
    pub fn perhaps_told(&self) -> Option<&[String]> {
        let entry = self.log_entry.as_ref()?;
        (entry.outcome != Outcome::Refused).then_some(&entry.incidents)
    }
}

/// The message in flight, which is committed before its request is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Attempt {
    Event(Arc<Event>),
    /// A message for people, as the threads that stand if we never learn whether it arrived.
    Card(Arc<[Thread]>),
}

impl Attempt {
    pub fn threads(&self) -> &[Thread] {
        match self {
            Self::Event(event) => &event.threads,
            Self::Card(threads) => threads,
        }
    }

    /// The threads that replace the stored ones when a destination is claimed with this in flight.
    pub fn threads_in_doubt(&self) -> &[Thread] {
        match self {
            Self::Event(_) => &[],
            Self::Card(threads) => threads,
        }
    }
}

/// A webhook's event, which is retried with the same id and body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    pub kind: Kind,
    pub body: String,
    /// As they will be once it is accepted.
    pub threads: Vec<Thread>,
}

/// One request, and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct LogEntry {
    pub at: Timestamp,
    pub kind: Kind,
    pub incidents: Vec<String>,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

/// `unknown` means that it may have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Sent,
    Refused,
    Unknown,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Refused => "refused",
            Self::Unknown => "unknown",
        }
    }
}

/// The state in which a claim is given back.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Release {
    pub due_at: Option<Timestamp>,
    /// Not even news may bring it forward.
    pub not_before: Option<Timestamp>,
    pub failures: u32,
    pub suspended: Option<String>,
    /// It is not claimed until this hold ends, or a trial is due.
    pub held_by: Option<i64>,
    /// With the time of the bucket's next token, before which it need not be called.
    pub waiting: Option<(Waiting, Timestamp)>,
}

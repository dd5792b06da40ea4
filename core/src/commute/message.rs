//! What a plan holds: the messages that a destination is owed, and what each does to its threads.

use jiff::Timestamp;
use serde::Serialize;

use super::account::{Account, HeldAccount};
use super::filter::MissingName;
use super::news::Change;
use super::reason::{Finding, Kind};
use super::story::Story;
use super::thread::{Posted, Thread};
use super::trains::RideNews;
use super::verdict::Outlook;
use crate::transit::{Lapse, Zone};

#[derive(Debug, Default)]
pub struct Plan<'a> {
    /// In the order to send them.
    pub messages: Vec<Message>,
    /// Threads that change with no message.
    pub notes: Vec<Thread>,
    pub findings: Vec<Finding<'a>>,
    /// When the passing of time alone could make something due.
    pub look_again: Option<Timestamp>,
}

impl Plan<'_> {
    /// Brings `look_again` forward to `at`, if that is earlier.
    pub(super) fn look_again_by(&mut self, at: Option<Timestamp>) {
        self.look_again = self.look_again.into_iter().chain(at).min();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    TopLevel,
    /// With `broadcast`, the reply also shows in the channel.
    Reply {
        root: Posted,
        broadcast: bool,
    },
    Edit {
        root: Posted,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Incident {
        story: Box<Story>,
        changes: Vec<Change>,
    },
    Briefing {
        /// The worst first.
        stories: Vec<Story>,
        page: Page,
    },
    Feed {
        operator: String,
        operator_name: String,
        zone: Zone,
        failing_since: Timestamp,
        outage: Outage,
    },
    MissingNames {
        operator: String,
        operator_name: String,
        names: Vec<MissingName>,
    },
    Timetable {
        operator: String,
        operator_name: String,
        lapse: Lapse,
    },
    Report {
        subscription: String,
        name: Option<String>,
        /// Where it starts and ends, if it is a ride.
        ride: Option<[String; 2]>,
        outlook: Box<Outlook>,
        zone: Zone,
    },
    Trip(Box<TripNotice>),
    Held(HeldAccount),
    Resumed(Account),
}

/// A message about a rider's own train.
#[derive(Clone, Debug, PartialEq)]
pub struct TripNotice {
    pub news: RideNews,
    /// The subscription's.
    pub name: Option<String>,
    pub zone: Zone,
    pub is_recovered: bool,
    /// The rider has been notified of this ride before.
    pub is_update: bool,
    /// The thread of the incident that it answers.
    pub beside: Option<Thread>,
}

/// Which of a long briefing's messages this is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Page {
    /// Counts from 1.
    pub number: usize,
    pub count: usize,
    /// On all pages together.
    pub incidents: usize,
}

/// Why an operator's alerts may not reach a rider, in the words of the API's `state`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outage {
    /// Its polls fail.
    Failing,
    /// It answers, but its clock has stopped.
    Frozen,
    /// Nobody polls it.
    Unwatched,
    /// There is no timetable to find the rider's stops and routes in.
    NoTimetable,
}

/// One request to a channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub kind: Kind,
    pub at: Timestamp,
    pub placement: Placement,
    pub subject: Subject,
    /// One for each incident that the message is about.
    pub threads: Vec<ThreadChange>,
}

/// A thread before a message is sent, and after it has arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreadChange {
    pub before: Thread,
    pub after: Thread,
}

impl Message {
    pub fn incidents(&self) -> Vec<String> {
        let incident = |change: &ThreadChange| change.before.incident.clone();
        self.threads.iter().map(incident).collect()
    }

    /// The threads once it has arrived. A top-level message about one incident becomes the root
    /// that later messages answer.
    pub fn if_sent(&self, posted: Option<&Posted>) -> Vec<Thread> {
        let starts_thread = match &self.subject {
            Subject::Incident { .. } => self.placement == Placement::TopLevel,
            Subject::Trip(notice) => {
                self.placement == Placement::TopLevel || notice.beside.is_some()
            }
            _ => false,
        };
        let new_root = posted.filter(|_| starts_thread);
        let sent = |ThreadChange { after, .. }: &ThreadChange| Thread {
            root: new_root.or(after.root.as_ref()).cloned(),
            ..after.clone()
        };
        self.threads.iter().map(sent).collect()
    }

    /// The threads if we never learn whether it arrived. The reader may have seen it, so the
    /// incident counts as told and its all-clear will follow.
    pub fn if_unknown(&self) -> Vec<Thread> {
        let unknown = |change: &ThreadChange| {
            let mut thread = change.before.clone();
            if self.kind == Kind::Edit {
                thread.shown = None;
                return thread;
            }
            thread.told = thread.told.or(change.after.told.clone());
            // A root that was named before the request stands, since the reader may have it.
            thread.root = thread.root.or(change.after.root.clone());
            thread.into_unconfirmed()
        };
        self.threads.iter().map(unknown).collect()
    }

    /// The threads if it was refused.
    pub fn if_refused(&self) -> Vec<Thread> {
        let unchanged = |change: &ThreadChange| change.before.clone();
        self.threads.iter().map(unchanged).collect()
    }

    /// The threads if the first message can no longer be answered or edited.
    pub fn if_root_is_gone(&self) -> Vec<Thread> {
        let mut threads = self.if_refused();
        if let Subject::Trip(notice) = &self.subject {
            threads.extend(notice.beside.clone());
        }
        for thread in &mut threads {
            thread.root = None;
        }
        threads
    }
}

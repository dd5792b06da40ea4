//! One request that a destination is owed, and what sending it does to the threads.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Change, Posted, Story, Thread};
use crate::transit::Zone;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    New,
    Update,
    Reminder,
    Cleared,
    Briefing,
    /// The first message is rewritten, and nobody is notified.
    Edit,
    FeedDown,
    FeedRecovered,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Update => "update",
            Self::Reminder => "reminder",
            Self::Cleared => "cleared",
            Self::Briefing => "briefing",
            Self::Edit => "edit",
            Self::FeedDown => "feed-down",
            Self::FeedRecovered => "feed-recovered",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    TopLevel,
    Reply { root: Posted, broadcast: bool },
    Edit { root: Posted },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Incident {
        story: Box<Story>,
        changes: Vec<Change>,
    },
    /// The worst first. `old` and `beyond` are only counted.
    Briefing {
        stories: Vec<Story>,
        old: usize,
        beyond: usize,
    },
    Feed {
        operator: String,
        operator_name: String,
        zone: Zone,
        failing_since: Timestamp,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub kind: Kind,
    pub at: Timestamp,
    pub placement: Placement,
    pub subject: Subject,
    /// Each thread that it touches, before and after.
    pub steps: Vec<(Thread, Thread)>,
}

impl Message {
    pub fn incidents(&self) -> Vec<String> {
        self.steps
            .iter()
            .map(|(thread, _)| thread.incident.clone())
            .collect()
    }

    /// The threads once it has arrived. A message about one incident that stands alone starts its thread.
    pub fn if_sent(&self, posted: Option<&Posted>) -> Vec<Thread> {
        let starts_thread = self.placement == Placement::TopLevel
            && matches!(self.subject, Subject::Incident { .. });
        let root = posted.filter(|_| starts_thread);
        self.steps
            .iter()
            .map(|(_, after)| Thread {
                root: root.or(after.root.as_ref()).cloned(),
                ..after.clone()
            })
            .collect()
    }

    /// The threads if we never learn whether it arrived. It counts as perhaps told, so that its all-clear follows.
    pub fn if_unknown(&self) -> Vec<Thread> {
        let in_doubt = |(before, after): &(Thread, Thread)| match self.kind {
            Kind::Edit => Thread {
                shown: None,
                ..before.clone()
            },
            _ => Thread {
                told: before.told.clone().or(after.told.clone()),
                ..before.clone()
            }
            .doubted(),
        };
        self.steps.iter().map(in_doubt).collect()
    }

    /// The threads if it was refused.
    pub fn if_refused(&self) -> Vec<Thread> {
        self.steps
            .iter()
            .map(|(before, _)| before.clone())
            .collect()
    }

    /// The threads if the first message can no longer be answered or edited.
    pub fn if_root_is_gone(&self) -> Vec<Thread> {
        self.if_refused()
            .into_iter()
            .map(|thread| Thread {
                root: None,
                ..thread
            })
            .collect()
    }
}

//! Why the work on a destination ends, and so when it is due again.

use jiff::{SignedDuration, Timestamp};

use super::progress::{Release, Waiting};

/// The store calls a waiter when its turn comes. Should that fail, it comes back after this long.
const LONGEST_WAIT_IN_QUEUE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, PartialEq)]
pub enum Stop {
    /// All that was owed has been sent.
    Done {
        look_again: Option<Timestamp>,
    },
    /// Nothing has failed, but the rest must wait for a token of its own, or for a new plan.
    Postponed {
        until: Timestamp,
    },
    /// The rest must wait for a token of a shared bucket.
    Queued {
        waiting: Waiting,
        token_at: Timestamp,
    },
    /// `due_at` is its place among those from whom the next trial is chosen.
    Held {
        due_at: Timestamp,
    },
    Failed {
        cause: String,
        retry_at: Timestamp,
        /// The service asked for this wait, so it holds for all who share its limit.
        is_throttled: bool,
        /// A failed edit does not, since it notifies nobody.
        holds_back_news: bool,
    },
    Suspended {
        cause: String,
        at: Timestamp,
    },
}

impl Stop {
    /// `timer` is when the passing of time could bring news, which must not wait for an edit.
    pub(super) fn into_release(self, failures: u32, timer: Option<Timestamp>) -> Release {
        let or_timer = |at: Timestamp| Some(timer.map_or(at, |timer| timer.min(at)));
        let mut release = Release {
            failures,
            ..Release::default()
        };
        match self {
            Self::Done { look_again } => {
                release.failures = 0;
                release.due_at = look_again;
            }
            Self::Postponed { until } => release.due_at = Some(until),
            Self::Queued { waiting, token_at } => {
                release.due_at = or_timer(token_at + LONGEST_WAIT_IN_QUEUE);
                release.waiting = Some((waiting, token_at));
            }
            Self::Held { due_at } => {
                release.failures = 0;
                release.due_at = Some(due_at);
            }
            Self::Failed {
                retry_at,
                holds_back_news: true,
                ..
            } => {
                release.due_at = Some(retry_at);
                release.not_before = Some(retry_at);
            }
            Self::Failed { retry_at, .. } => release.due_at = or_timer(retry_at),
            Self::Suspended { cause, at } => {
                release.due_at = Some(at);
                release.suspended = Some(cause);
            }
        }
        release
    }
}

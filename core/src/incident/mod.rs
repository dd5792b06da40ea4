//! From snapshots to incidents. Pure: `reconcile` makes every decision.
//!
//! An alert ends at once if the feed closes it or its text is an all-clear (`resumed`), and quietly
//! once its last period is over (`change`). One that is only missing ends after several good polls,
//! and after more if most of the feed went with it (`reconcile`). A failed or partial poll counts
//! no miss. An alert that soon returns reopens its incident.
//!
//! A new id may be the next version of a known alert (`successor`), or else join an incident
//! (`relate`). `churn` holds back what keeps changing. Nothing warns of the first time that a
//! server wrongly lacks an alert, so that all-clear is sent and then taken back.

mod change;
mod churn;
mod difference;
mod far_end;
mod feed_clock;
mod former_feeds;
mod history;
mod ledger;
mod model;
mod outline;
mod reconcile;
mod relate;
mod resumed;
mod runs;
mod staff_only;
mod stored_reach;
mod successor;
#[cfg(test)]
mod tests;

pub use change::{FASTEST_CLOCK, Poll};
pub use churn::{Allowance, Hold, Seen};
pub use feed_clock::FeedClock;
pub use former_feeds::FeedList;
pub use history::{Cause, Event, EventKind};
pub use ledger::{Changes, Erased, Ledger};
pub use model::{Ended, Ending, Incident, REOPEN_WITHIN, Tracked};
pub use reconcile::reconcile;
pub use relate::{Relation, Sighting, Vocabulary};
pub use resumed::speaks_of_resuming;
pub use runs::{Churn, Part};
pub use stored_reach::{add_reach, needs_schedule};

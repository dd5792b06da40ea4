//! From snapshots to incidents. Pure: `reconcile` makes every decision.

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

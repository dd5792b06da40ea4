//! From snapshots to incidents. Pure: `reconcile` makes every decision.

mod change;
mod far_end;
mod history;
mod ledger;
mod model;
mod reconcile;
mod relate;
mod resumed;
mod staff_only;
#[cfg(test)]
mod tests;

pub use change::Poll;
pub use history::{Cause, Event, EventKind};
pub use ledger::{Changes, Erased, FeedClock, Ledger};
pub use model::{Ended, Ending, Incident, REOPEN_WITHIN, Tracked};
pub use reconcile::reconcile;
pub use relate::{Relation, Sighting, Vocabulary};
pub use resumed::speaks_of_resuming;

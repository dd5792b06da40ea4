//! What a poll means: whether there is anything to store, how healthy the feed is, and when to
//! poll again.

mod cadence;
mod clock;
mod health;
mod last_poll;
mod pages;

pub use cadence::{Cadence, FinishedRun, Phase, next_run};
pub use clock::{ClockWatch, FeedDate};
pub use health::{Condition, FetchError, Health, HealthChange};
pub use last_poll::{Fingerprints, LastPoll, Validators};
pub use pages::{CutShort, PAGING_TIME, Pages};

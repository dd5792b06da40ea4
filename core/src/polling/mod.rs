//! What a poll means: whether there is anything to store, how healthy the feed is, and when to
//! poll again.

mod body_room;
mod cadence;
mod clock;
mod health;
mod last_poll;
mod origin;
#[cfg(test)]
mod origin_tests;
mod pages;
mod shared_answer;
mod worst;

pub use body_room::{BodyPool, BodyShare, LastBody, PROGRESS_EVERY, SMALL_BODY, is_progress};
pub use cadence::{Cadence, FinishedRun, Phase, next_run};
pub use clock::{ClockWatch, FeedDate};
pub use health::{Condition, FetchError, Health, HealthChange};
pub use last_poll::{Fingerprints, LastPoll, Validators};
pub use origin::{
    DOWNLOAD_TOO_LARGE, Flaw, KnownFile, Origin, OriginFile, OriginState, OriginStep,
};
pub use pages::{CutShort, PAGING_TIME, Pages};
pub use shared_answer::SharedAnswer;

//! One actor for each operator. It schedules a feed's next run when a run ends, so a feed's runs
//! never overlap and no feed waits for another.

mod actor;
mod assignment;
mod budget;
mod loader;
mod pager;
mod poller;
mod shared_fetch;
mod shared_ledger;
mod timetable;
mod trip_feed;
mod trips;

pub use actor::{Operator, PollNow};
pub use assignment::{Assignment, FeedState, Shared};
pub use shared_fetch::SharedFetches;

//! One actor for each operator. It schedules its own next run when a run ends, so runs never
//! overlap and no operator waits for another.

mod actor;
mod assignment;
mod budget;
mod loader;
mod pager;
mod poller;
mod timetable;
mod trip_feed;
mod trips;

pub use actor::{Operator, PollNow};
pub use assignment::{Assignment, Shared};

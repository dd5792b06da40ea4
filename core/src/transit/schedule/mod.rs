//! The large part of a timetable: its trips, their times, and the days on which they run.

mod builder;
mod calls;
mod holidays;
mod index;
mod model;
mod packed;
mod passages;
mod patterns;
mod repeats;
mod stop_times;
#[cfg(test)]
mod tests;

pub use builder::{BadRow, ScheduleBuilder, Transfer, TripNumber, TripRow};
pub use calls::{StopNumber, StopTime};
pub use index::compass_point;
pub use model::{Call, Frequency, Schedule, Trip};
pub use passages::{Passage, Ride, Run};
pub use patterns::TooLarge;

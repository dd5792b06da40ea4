//! The large part of a timetable: its trips, their times, and the days on which they run.

mod builder;
mod calls;
mod departures;
mod holidays;
mod model;
mod packed;
mod patterns;
mod stop_times;
#[cfg(test)]
mod tests;

pub use builder::{BadRow, ScheduleBuilder, TripNumber, TripRow};
pub use calls::{StopNumber, StopTime};
pub use departures::Departure;
pub use model::{Call, Frequency, Schedule, Transfer, Trip};
pub use patterns::TooLarge;

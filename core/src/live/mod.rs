//! What trip updates and a timetable say of each train: when it comes, and what a rider loses.
//!
//! `Predictor` turns a feed's updates into `Predictions`. A `Board` lays those over the timetable's
//! departures. A `Course` holds what the timetable promises one rider, and an `Itinerary` works
//! out the time that they lose.

mod board;
mod boards;
mod course;
mod days;
mod delays;
mod extra;
mod extras;
mod feed;
mod loss;
mod matching;
mod pacing;
mod placing;
mod predictions;
mod predictor;
#[cfg(test)]
mod predictor_tests;
mod update;

pub use board::{Board, Departure, State, Train};
pub use boards::Boards;
pub use course::{Course, CourseLeg, LONGEST_WAIT, NEAREST_WITHIN, Stage, StageKey};
pub use feed::{FeedAge, LastTripPoll, TripCondition, TripPoll};
pub use loss::{Itinerary, Loss, is_same_train, lost_as_promised};
pub use pacing::{TripPacing, Turn};
pub use predictions::{FRESH_FOR, LiveByOperator, LiveTimes, Predictions, Published, Tally};
pub use predictor::Predictor;
pub use update::{Duplicate, Event, Relationship, StopRelationship, StopUpdate, TripUpdate};

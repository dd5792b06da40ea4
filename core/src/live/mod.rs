//! What trip updates and a timetable say of each train: when it comes, and what a rider loses.
//!
//! `Predictor` turns a feed's updates into `Predictions`. A `Board` lays those over the timetable's
//! departures, and `Itineraries` works out the time lost from them.

mod board;
mod days;
mod delays;
mod extra;
mod extras;
mod matching;
mod placing;
mod predictions;
mod predictor;
#[cfg(test)]
mod predictor_tests;
mod update;

pub use board::{Board, Departure, State, Train};
pub use predictions::{FRESH_FOR, LiveTimes, Predictions, Published, Tally};
pub use predictor::Predictor;
pub use update::{Duplicate, Event, Relationship, StopRelationship, StopUpdate, TripUpdate};

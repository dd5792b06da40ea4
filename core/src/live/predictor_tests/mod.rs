//! From trip updates to a ride's departures.

mod days;
mod delays;
mod matching;
mod properties;
mod relationships;
mod support;

//! Whom an alert touches: a pure function of its selectors, its text and the timetable.
//!
//! The selectors, or the text where there are none, give the *targets*: routes, trips and stops.
//! The text is read into *clauses*, and those that report trouble place it on each target. Text
//! narrows a target only where it is certain.

mod choose;
mod direction;
mod model;
mod named_modes;
mod named_targets;
mod narrow;
mod parts;
mod statement;
mod targets;
#[cfg(test)]
mod tests;
mod text;
mod track;
mod work_out;

pub use model::{Basis, Evidence, Part, Place, Reach, Rule, Said, Touch, TripCall, TripRun};

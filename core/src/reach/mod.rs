//! Whom an alert touches: a pure function of its selectors, its text and the timetable.
//!
//! The selectors, or the text where there are none, give the *targets*: routes, trips and stops.
//! The text is read into *clauses*, and those that report trouble place it on each target. Text
//! narrows a target only where it is certain.
//!
//! Trouble at a stop touches those who board or leave there, and trouble on the track all who pass,
//! also on an express. A delay spreads along its route, unless the text says that the rest runs
//! well. "Trains run only between A and B" is about the rest of the route. A place that is named in
//! advice, or as the cause, adds nobody.
//!
//! The selectors stand as they are if a name fits two stations or none, if a sentence about the
//! service fits no rule, or in a language that has no list. An item with no selectors that names
//! nothing goes to those who follow the whole operator, and to everyone if its header reports
//! trouble. Districts and times are not read, and "from A to B" with no word for a direction is
//! taken to be both ways.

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

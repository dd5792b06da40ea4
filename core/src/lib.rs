//! The decisions of linewatch, as pure functions of state and `now`. There is no I/O here, and no
//! clock.
//!
//! Imports run one way, down this list: simulation, conversation, message, commute, incident,
//! transit.

pub mod commute;
pub mod conversation;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
pub mod incident;
pub mod message;
pub mod simulation;
#[cfg(test)]
mod timelines;
pub mod transit;

//! The decisions of linewatch, as pure functions of state and `now`. There is no I/O here, and no
//! clock.
//!
//! Imports run one way, down this list: conversation, simulation, memory, delivery, status, message,
//! commute, polling, incident, reach, journey, live, wording, transit, language.

pub mod backoff;
pub mod commute;
pub mod conversation;
pub mod delivery;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
pub mod incident;
pub mod journey;
pub mod language;
pub mod live;
pub mod memory;
pub mod message;
pub mod polling;
pub mod reach;
pub mod simulation;
pub mod status;
#[cfg(test)]
mod timelines;
pub mod transit;
pub mod wording;

//! Sends one message to one destination, and says what to do next if that fails.

mod console;
mod error;
mod fit;
mod http;
mod pace;
#[cfg(test)]
mod samples;
mod send;
pub mod slack;
pub mod teams;
mod webhook;

pub use error::{Next, SendError};
pub use fit::{MUTE, WHY};
pub use pace::{Pace, pacing};
pub use send::Channels;

use linewatch_core::commute::Placement;
use linewatch_core::message::Card;

#[derive(Clone, Debug)]
pub enum Content {
    /// For people. `plain` means that the rich form was refused, so only text is sent.
    Card {
        card: Card,
        placement: Placement,
        plain: bool,
    },
    /// For a `webhook` destination. Both are the same on every attempt.
    Event { id: String, body: String },
}

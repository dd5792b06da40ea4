//! Sends one message to one destination, and says what to do next if that fails.

mod buttons;
mod console;
mod fit;
mod hold_scope;
mod http;
mod mail;
mod ntfy;
mod pace;
mod public_url;
#[cfg(test)]
mod samples;
mod send;
pub mod slack;
pub mod teams;
mod webhook;

pub use buttons::alert_button;
pub use hold_scope::hold_scope;
pub use pace::pace;
pub use send::{Channels, test_card};

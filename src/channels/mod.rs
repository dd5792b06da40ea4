//! Sends one message to one destination, and says what to do next if that fails.
//!
//! A new channel takes one file here, and its `mod` line. `slack/webhook.rs` is a short model, and
//! `ntfy.rs` a full one. Implement `ChannelKind`, and enter it with `inventory::submit!`. The file,
//! the API, the store, the metrics and the commands then know it.
//!
//! It names the keys that it takes, of `url`, `secret`, `token` and `to`. All but `to` are stored
//! encrypted. Another key goes in `Keys`, `DestinationTable` and the API's `DestinationKeys`. Its
//! rate limit goes in `pace`. If it can replace or answer a message, it says so in `audience`, and
//! names messages by their `Label`.
//!
//! `send_card` renders the `Card`, makes one request, and gives each failure a `Next`. Feed text
//! must stay text, and no error may hold a URL or token.
//!
//! Write a stand-in in `tests/integration/support` that refuses what the service refuses, and add
//! it to `Channels` there. That puts it through the tests of order, crashes, retries and secrets.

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

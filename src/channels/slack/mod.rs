//! Slack, through a bot token or an incoming webhook.

pub(super) mod api;
mod blocks;
mod codes;
mod methods;
mod webhook;

pub(super) use blocks::render;
pub use blocks::{button, length, message, plain_text, without_previews};
pub use methods::{CallError, Methods, non_empty};

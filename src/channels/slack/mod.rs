//! Slack, through a bot token or an incoming webhook.

pub mod api;
mod blocks;
mod codes;
pub mod webhook;

pub use blocks::render;

//! Microsoft Teams, through a Workflows webhook or as a bot.

mod adaptive_card;
pub mod bot;
mod codes;
mod token;
mod webhook;

pub use adaptive_card::{button, render, render_for_bot, render_reply};

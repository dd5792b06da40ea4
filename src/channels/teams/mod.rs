//! Microsoft Teams, through a Workflows webhook.

mod adaptive_card;
pub mod webhook;

pub use adaptive_card::render;

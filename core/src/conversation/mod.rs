//! The conversation, as one pure function. It is a grammar, so the same words get the same answer.
//!
//! `read` turns words into items, `grammar` turns items into an intent, `resolve` finds what its
//! names and days stand for, and `act` or `answer` applies it. Each may stop with a question.

mod act;
mod answer;
mod context;
mod converse;
mod follow_up;
mod form;
mod grammar;
mod language;
mod nearest;
mod on_demand;
mod question;
mod read;
mod reply;
mod resolve;
mod respond;
mod session;
mod standing;
mod talk;
#[cfg(test)]
mod tests;
mod turn;

pub use context::{Case, Context, Fetched, Need, Offer, Speaker};
pub use converse::{answer_without_store, converse};
pub use form::Form;
pub use on_demand::{NotStarted, STARTS_IN_AN_HOUR};
pub use reply::{AlertButton, Awaited, Button, Errand, Input, Mute, Reply, Turn};
pub use session::Session;
pub use standing::{Standing, standings};

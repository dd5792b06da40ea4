//! The commands by which commuters subscribe themselves. Slack and Teams share these handlers, and
//! differ only in transport and rendering. Each command acts on the caller's own conversation.

mod changes;
mod commutes;
mod dispatch;
mod exchange;
mod incidents;
mod level;
mod questions;
mod resolve;
mod suggest;
mod unsubscribe;

pub use commutes::{Commute, own_commutes};
pub use dispatch::{DATABASE_APOLOGY, answer, parse, perform, wait_for_database};
pub use exchange::{Caller, Reply};
pub use suggest::{Choice, suggest_routes, suggest_stops};

//! From a sentence's items to an intent. Each reader takes out the items that it understands, and
//! gives an intent only if none is left.

mod absence;
mod add;
mod commands;
mod edits;
mod intent;
mod late;
mod parse;
mod places;
mod queries;
mod reroute;
mod schedule;
mod settings;
mod taking;
mod target;

pub use intent::*;
pub use parse::parse;
pub use places::{Part, Scope};
pub use schedule::{DaySet, Group, Schedule, Slot};

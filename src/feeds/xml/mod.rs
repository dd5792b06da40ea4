//! Parses XML for the formats that are written in it.

mod document;
mod entries;
mod precheck;
pub mod rss;
mod split;

pub use document::{Document, parse};
pub use entries::EntryKinds;

//! Operators' own JSON APIs: those that are built in, and any other through a mapping.

mod common;
pub mod cta;
pub mod mapped;
pub mod tfl;
mod times;
pub mod wmata;

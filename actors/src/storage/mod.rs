//! Turns snapshots into stored incidents, a few transactions at a time, and writes the feeds'
//! health in batches.

mod actor;
mod changes;

pub use actor::{Flush, ReportHealth, Storage};
pub use changes::{RenewReach, Submit};

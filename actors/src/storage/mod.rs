//! Turns snapshots into stored incidents, a few transactions at a time, and writes the feeds'
//! health in batches.
//!
//! While the database is away or refuses writes, each snapshot is held and tried again.

mod actor;
mod changes;

pub use actor::{Flush, ReportHealth, Storage};
pub use changes::{RenewReach, Submit};

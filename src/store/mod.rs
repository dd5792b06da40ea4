//! PostgreSQL: all the SQL. It narrows down and keeps, and never decides.

pub mod admin;
mod aliases;
mod balance;
pub mod board;
mod buckets;
mod cache;
mod claims;
mod clashes;
mod db;
mod declare;
mod declared_keys;
mod destinations;
mod explain;
mod feeds;
#[cfg(test)]
mod golden_tests;
mod handover;
mod incidents;
mod last_file;
mod migrate;
mod overview;
mod progress;
mod prune;
mod records;
mod renames;
mod replica;
mod secrets;
mod shared_recipients;
mod situations;
mod staff_only;
mod subscriptions;
mod timetables;
mod unreadable;
mod vault;
mod workspaces;
mod world;
mod zones;

pub use db::Db;
pub use declare::Connect;
pub use destinations::{AfterTest, Origin, StoredDestination};
pub use last_file::Likeness;
pub use overview::{NameProblem, OperatorStatus, SendReport, Totals};
pub use replica::Replica;
pub use subscriptions::{Added, Edited};
pub use unreadable::UnreadableRecord;
pub use vault::Vault;

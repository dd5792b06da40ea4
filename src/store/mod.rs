//! PostgreSQL: all the SQL. It narrows down and keeps, and never decides.

mod buckets;
mod claims;
pub mod cluster;
mod db;
mod declare;
mod destinations;
mod health;
mod incidents;
mod migrate;
mod progress;
mod replica;
mod situations;

pub use buckets::Bucket;
pub use claims::{Batch, Claim, Outlook};
pub use db::{Db, StoreError};
pub use health::Health;
pub use incidents::Versioned;
pub use progress::{Attempt, Delivery, Outcome, Progress, Release};
pub use replica::{Grant, Lease, Replica};

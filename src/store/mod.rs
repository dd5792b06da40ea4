//! PostgreSQL: all the SQL. It narrows down and keeps, and never decides.

mod buckets;
mod cases;
mod claims;
pub mod cluster;
mod db;
mod declare;
mod destinations;
mod health;
mod incidents;
mod migrate;
mod networks;
mod progress;
mod world;
mod replica;
mod situations;
mod subscriptions;
mod vault;
mod workspaces;

pub use buckets::Bucket;
pub use claims::{Batch, Claim, Outlook};
pub use db::{Db, StoreError};
pub use health::Health;
pub use incidents::Versioned;
pub use networks::StoredNetwork;
pub use progress::{Attempt, Delivery, Outcome, Progress, Release};
pub use replica::{Grant, Lease, Replica};
pub use world::WorldCache;
pub use destinations::{Origin, StoredDestination};
pub use health::Condition;
pub use subscriptions::{Added, MAX_SUBSCRIPTIONS};
pub use vault::Vault;

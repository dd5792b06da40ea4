//! Loads and validates the configuration file.

mod budget;
pub mod catalog;
#[cfg(test)]
mod catalog_tests;
mod destination;
mod environment;
mod error;
mod load;
pub mod mapping;
mod operator;
mod rules;
mod secret;
mod settings;
mod slack;
mod teams;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use budget::Budget;
pub use catalog::{catalog_gtfs, operator_from_catalog};
pub use destination::{DestinationConfig, Installation, Target};
pub use error::{ConfigError, Fault};
pub use load::{load, parse};
pub use mapping::Mapping;
pub use operator::{Cadence, Format, Gtfs, OperatorConfig, Reading, Size};
pub use rules::Rules;
pub use secret::{Secret, SecretUrl};
pub use settings::{Cluster, Database, Server};
pub use slack::Slack;
pub use teams::Teams;

use crate::commute::Subscription;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub server: Server,
    pub database: Database,
    pub cluster: Cluster,
    pub slack: Slack,
    pub teams: Option<Teams>,
    pub operators: Vec<Arc<OperatorConfig>>,
    pub destinations: Vec<DestinationConfig>,
    pub subscriptions: Vec<Subscription>,
}

impl Config {
    /// What is allowed, but will not work as its author hopes.
    pub fn warnings(&self) -> Vec<String> {
        budget::warnings(&self.operators)
    }

    pub fn operator(&self, id: &str) -> Option<&Arc<OperatorConfig>> {
        self.operators.iter().find(|operator| operator.id == id)
    }
}

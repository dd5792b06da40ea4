//! Loads and validates the configuration file.

mod destination;
mod environment;
mod error;
mod load;
mod operator;
mod secret;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use destination::{DestinationConfig, Target};
pub use error::ConfigError;
pub use load::{load, parse};
pub use operator::{Cadence, Format, OperatorConfig, Reading, Size};
pub use secret::{Secret, SecretUrl};
pub use settings::{Cluster, Database, Server, Slack};

use crate::commute::Subscription;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub server: Server,
    pub database: Database,
    pub cluster: Cluster,
    pub slack: Slack,
    pub operators: Vec<Arc<OperatorConfig>>,
    pub destinations: Vec<DestinationConfig>,
    pub subscriptions: Vec<Subscription>,
}

impl Config {
    pub fn operator(&self, id: &str) -> Option<&Arc<OperatorConfig>> {
        self.operators.iter().find(|operator| operator.id == id)
    }
}

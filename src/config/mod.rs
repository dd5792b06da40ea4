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
mod part;
mod rules;
mod secret;
mod settings;
mod slack;
mod teams;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::{Spec, Subscription};
use linewatch_core::transit::Zone;

pub use budget::Budget;
pub use catalog::{catalog_gtfs, operator_from_catalog};
pub use destination::{DestinationConfig, Installation, Target};
pub use error::{ConfigError, Fault};
pub use load::{load, load_part, parse};
pub use mapping::Mapping;
pub use operator::{Cadence, Format, Gtfs, OperatorConfig, Reading, Size};
pub use part::Part;
pub use rules::Rules;
pub use secret::{Secret, SecretUrl};
pub use settings::{Cluster, Database, Server};
pub use slack::Slack;
pub use teams::Teams;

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
        let mut warnings = budget::warnings(&self.operators);
        let now = Timestamp::now();
        warnings.extend(
            self.subscriptions
                .iter()
                .filter_map(|each| self.warning_if_over(&each.spec, now)),
        );
        warnings
    }

    fn warning_if_over(&self, spec: &Spec, now: Timestamp) -> Option<String> {
        let Spec {
            destination,
            operator,
            ..
        } = spec;
        let is_over = match spec.timezone.as_ref().or(self
            .operator(operator)?
            .reading
            .timezone
            .as_ref())
        {
            Some(zone) => spec.is_over(zone, now),
            // The static GTFS may yet name a zone, and none is further behind UTC than this.
            None => spec.is_over(&Zone::UTC, now - SignedDuration::from_hours(12)),
        };
        is_over.then(|| {
            let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
            format!(
                "every window of a subscription of {destination} to {operator} is in the past: {}",
                windows.join(", ")
            )
        })
    }

    pub fn operator(&self, id: &str) -> Option<&Arc<OperatorConfig>> {
        self.operators.iter().find(|operator| operator.id == id)
    }
}

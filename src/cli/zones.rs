//! Refuses a file whose subscriptions count on a timetable on disk for a zone that it lacks.

use linewatch_core::commute::Spec;
use linewatch_core::message;
use linewatch_core::transit::Network;

use crate::config::{Config, ConfigError, OperatorConfig};
use crate::{feeds, net};

/// Reads only the timetables that must give a zone. One that does not load is left to the service.
pub async fn check_on_disk(config: &Config) -> anyhow::Result<()> {
    for operator in &config.operators {
        if operator.has_local_timetable()
            && first_need(config, operator).is_some()
            && let Ok(loaded) = feeds::timetable::load(
                &net::client()?,
                &operator.gtfs,
                &operator.agencies,
                &|_, _| (),
            )
            .await
        {
            check(config, operator, &loaded.network)?;
        }
    }
    Ok(())
}

pub fn check(
    config: &Config,
    operator: &OperatorConfig,
    network: &Network,
) -> Result<(), ConfigError> {
    match first_need(config, operator).filter(|_| network.zone().is_none()) {
        Some((spec, key)) => Err(ConfigError(format!(
            "`{key}` in a subscription of {}: {}",
            spec.destination,
            message::no_zone(&operator.id)
        ))),
        None => Ok(()),
    }
}

/// The first subscription that needs a zone from the operator's timetable, and its key that does.
fn first_need<'a>(
    config: &'a Config,
    operator: &OperatorConfig,
) -> Option<(&'a Spec, &'static str)> {
    if operator.reading.timezone.is_some() {
        return None;
    }
    let all = config.subscriptions.iter();
    let mut own = all.filter(|spec| spec.home_operator() == operator.id);
    own.find_map(|spec| Some((spec, spec.key_that_needs_a_zone()?)))
}

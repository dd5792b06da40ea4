//! A database that somebody else runs: its connection strings, failovers and other roles.

mod connecting;
mod failover;
mod other_roles;
mod server;

use crate::support::prelude::*;

fn config_for(url: &str) -> Config {
    Config::with_default_lease(&format!("url = {url:?}")).table("[cluster]", "lease = '2s'")
}

/// Runs the service until it has made its tables.
fn migrate(config: &Config) {
    let feed = Feed::start(&[]);
    let mut service = Service::start(&config.clone().operator("metro", &feed));
    service.wait_for_status("/readyz", 200);
    service.stop(SIGTERM);
}

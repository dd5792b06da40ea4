//! `linewatch validate`: says what a configuration would do.

use std::io::{self, Write};

use super::database;
use crate::config::Config;
use crate::message;
use crate::transit::text::count;

pub fn run(config: &Config) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    let storage = match &config.database.url {
        Some(url) => database::open(url, config).map(|_| "the configured PostgreSQL")?,
        None => "a private PostgreSQL",
    };
    writeln!(out, "The configuration is valid. linewatch would listen on {} and use {storage}.", config.server.listen)?;

    writeln!(out, "\nIt would watch {}:", count(config.operators.len(), "operator"))?;
    for operator in &config.operators {
        writeln!(out, "  {} ({}): {} every {}", operator.id, operator.name, operator.url, operator.interval)?;
    }
    writeln!(out, "\nIt would tell {}:", count(config.destinations.len(), "destination"))?;
    for destination in &config.destinations {
        writeln!(out, "  {} ({})", destination.id, destination.target.kind())?;
        let own: Vec<_> = config.subscriptions.iter().filter(|each| each.spec.destination == destination.id).collect();
        for subscription in &own {
            writeln!(out, "    {}", message::describe(&subscription.spec, None))?;
        }
        if own.is_empty() && !destination.admin {
            writeln!(out, "    warning: it has no subscription, so it would get nothing")?;
        }
    }
    Ok(())
}

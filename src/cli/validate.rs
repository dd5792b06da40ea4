//! `linewatch validate`: says what a configuration would do.

use std::io::{self, Write};

use linewatch_core::commute;
use linewatch_core::message;
use linewatch_core::transit::text::count;

use super::{database, static_gtfs};
use crate::config::{Config, ConfigError, Gtfs};

pub async fn run(config: &Config) -> anyhow::Result<()> {
    check_names(config).await?;
    let mut out = io::stdout().lock();
    let storage = match &config.database.url {
        Some(url) => database::open(url, config).map(|_| "the configured PostgreSQL")?,
        None => "a private PostgreSQL",
    };
    writeln!(
        out,
        "The configuration is valid. linewatch would listen on {} and use {storage}.",
        config.server.listen
    )?;

    writeln!(
        out,
        "\nIt would watch {}:",
        count(config.operators.len(), "operator")
    )?;
    for operator in &config.operators {
        writeln!(
            out,
            "  {} ({}): {} every {}",
            operator.id, operator.name, operator.url, operator.interval
        )?;
        if let Some(Gtfs::Url(host)) = &operator.gtfs {
            writeln!(
                out,
                "    names come from {host}, and are checked when it is first loaded"
            )?;
        }
    }
    writeln!(
        out,
        "\nIt would tell {}:",
        count(config.destinations.len(), "destination")
    )?;
    for destination in &config.destinations {
        writeln!(out, "  {} ({})", destination.id, destination.target.kind())?;
        let own: Vec<_> = config
            .subscriptions
            .iter()
            .filter(|each| each.spec.destination == destination.id)
            .collect();
        for subscription in &own {
            writeln!(out, "    {}", message::describe(&subscription.spec, None))?;
        }
        if own.is_empty() && !destination.admin {
            writeln!(
                out,
                "    warning: it has no subscription, so it would get nothing"
            )?;
        }
    }
    for warning in config.warnings() {
        writeln!(out, "\nwarning: {warning}")?;
    }
    Ok(())
}

/// Only against static GTFS on this machine: validating never uses the network.
async fn check_names(config: &Config) -> anyhow::Result<()> {
    for operator in &config.operators {
        let Some(gtfs @ Gtfs::Path(_)) = &operator.gtfs else {
            continue;
        };
        let unreadable = |error| ConfigError(format!("operator {}: {error:#}", operator.id));
        let network = static_gtfs::load(gtfs).await.map_err(unreadable)?;
        let problems = commute::name_problems(&config.subscriptions, &operator.id, &network);
        if !problems.is_empty() {
            return Err(ConfigError(problems.join("\n")).into());
        }
    }
    Ok(())
}

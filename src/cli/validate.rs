//! `linewatch validate`: says what a configuration would do.

use std::io::{self, Write};

use linewatch_actors::ports::StoreError;
use linewatch_core::commute;
use linewatch_core::message;
use linewatch_core::transit::text::count;

use super::{database, timetable};
use crate::config::{Config, ConfigError, DestinationConfig, Gtfs, OperatorConfig};
use crate::store::Db;

pub async fn run(config: &Config) -> anyhow::Result<()> {
    check_names(config).await?;
    let is_key_checked = check_encryption_key(config).await?;
    let mut out = io::stdout().lock();
    let storage = match &config.database.url {
        Some(url) => {
            // This checks the URL, and does not connect.
            database::open(url, config)?;
            "the configured PostgreSQL"
        }
        None => "a private PostgreSQL",
    };
    writeln!(
        out,
        "The configuration is valid. linewatch would listen on {} and use {storage}.",
        config.server.listen
    )?;
    if !is_key_checked && config.database.encryption_key.is_some() {
        let note = "`encryption_key` is checked against it at the start";
        writeln!(out, "The database could not be read just now, so {note}.")?;
    }
    let operators = count(config.operators.len(), "operator");
    writeln!(out, "\nIt would watch {operators}:")?;
    for operator in &config.operators {
        write_operator(&mut out, operator)?;
    }
    let destinations = count(config.destinations.len(), "destination");
    writeln!(out, "\nIt would tell {destinations}:")?;
    for destination in &config.destinations {
        write_destination(&mut out, destination, config)?;
    }
    for warning in config.warnings() {
        writeln!(out, "\nwarning: {warning}")?;
    }
    Ok(())
}

fn write_operator(out: &mut impl Write, operator: &OperatorConfig) -> io::Result<()> {
    let OperatorConfig { id, name, url, .. } = operator;
    writeln!(out, "  {id} ({name}): {url} every {}", operator.interval)?;
    if let Some(Gtfs::Url(host)) = &operator.gtfs {
        let note = format!("names come from {host}, and are checked when it is first loaded");
        writeln!(out, "    {note}")?;
    }
    Ok(())
}

fn write_destination(
    out: &mut impl Write,
    destination: &DestinationConfig,
    config: &Config,
) -> io::Result<()> {
    writeln!(out, "  {} ({})", destination.id, destination.target.kind())?;
    let all = config.subscriptions.iter();
    let own = Vec::from_iter(all.filter(|spec| spec.destination == destination.id));
    for spec in &own {
        writeln!(out, "    {}", message::describe(spec, None))?;
    }
    if own.is_empty() && !destination.admin {
        let warning = "it has no subscription, so it would get nothing";
        writeln!(out, "    warning: {warning}")?;
    }
    Ok(())
}

/// False if the database could not be read.
async fn check_encryption_key(config: &Config) -> Result<bool, ConfigError> {
    match database::ask_briefly(config, Db::check_encryption_key).await {
        Some(Ok(())) => Ok(true),
        Some(Err(StoreError::Misconfigured(why))) => Err(ConfigError(why)),
        Some(Err(_)) | None => Ok(false),
    }
}

/// Checks only against timetables on disk, because validating downloads nothing.
async fn check_names(config: &Config) -> anyhow::Result<()> {
    for operator in &config.operators {
        let Some(gtfs @ Gtfs::Path(_)) = &operator.gtfs else {
            continue;
        };
        let unreadable = |error| ConfigError(format!("operator {}: {error:#}", operator.id));
        let network = timetable::load(gtfs).await.map_err(unreadable)?;
        let problems = commute::name_problems(&config.subscriptions, &operator.id, &network);
        if !problems.is_empty() {
            return Err(ConfigError(problems.join("\n")).into());
        }
    }
    Ok(())
}

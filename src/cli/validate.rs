//! `linewatch validate`: says what a configuration would do.

use std::collections::HashMap;
use std::io::{self, Write};

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{Spec, World};
use linewatch_core::message;
use linewatch_core::transit::Zone;
use linewatch_core::transit::text::count;

use super::output;
use super::{database, timetable, zones};
use crate::config::{Config, ConfigError, DestinationConfig, Location, OperatorConfig};
use crate::private_postgres;
use crate::store::Db;

const NO_ZONE: &str = "it has no time zone: times are shown in UTC, and local ones in its feed \
    count as unknown; set `timezone`";

/// By operator, the zones that are known without the network.
type Zones<'a> = HashMap<&'a str, Zone>;

pub async fn run(config: &Config) -> anyhow::Result<()> {
    database::check_url(config)?;
    let (zones, timetable_warnings) = check_timetables(config).await?;
    let is_key_checked = check_encryption_key(config).await?;
    let clash = database::ask_briefly(config, async |db| db.check_ids_of_the_api(config).await);
    if let Some(Err(StoreError::Misconfigured(why))) = clash.await {
        return Err(ConfigError(why).into());
    }
    let mut out = output::stdout();
    let storage = match &config.database.url {
        Some(_) => "the configured PostgreSQL",
        None => "a private PostgreSQL",
    };
    writeln!(
        out,
        "The configuration is valid. linewatch would listen on {} and use {storage}.",
        config.server.listen
    )?;
    if config.database.url.is_none() {
        write_data_folder(&mut out, config)?;
    }
    if !is_key_checked && config.database.encryption_key.is_some() {
        let note = "`encryption_key` is checked against it at the start";
        writeln!(out, "The database could not be read just now, so {note}.")?;
    }
    let operators = count(config.operators.len(), "operator");
    writeln!(out, "\nIt would watch {operators}:")?;
    for operator in &config.operators {
        write_operator(&mut out, operator, &zones)?;
    }
    if config.catalog.on_demand {
        let usable = config.catalog.usable_ids().len();
        let all = config.catalog.directory().listings().len();
        writeln!(
            out,
            "\nOn demand, it could watch {usable} of the catalog's {all} operators. The rest need a key."
        )?;
    }
    let destinations = count(config.destinations.len(), "destination");
    writeln!(out, "\nIt would tell {destinations}:")?;
    for destination in &config.destinations {
        write_destination(&mut out, destination, config, &zones)?;
    }
    for warning in config.warnings().into_iter().chain(timetable_warnings) {
        writeln!(out, "\nwarning: {warning}")?;
    }
    Ok(())
}

fn write_data_folder(out: &mut impl Write, config: &Config) -> io::Result<()> {
    if let Ok(Some(folder)) = database::known_folder(config) {
        writeln!(out, "Its data folder is {}.", folder.display())?;
    } else if let Ok(root) = private_postgres::default_data_dir() {
        let otherwise = "or one inside it if that is another file's";
        writeln!(
            out,
            "Its data folder will be {}, {otherwise}.",
            root.display()
        )?;
    }
    Ok(())
}

fn write_operator(
    out: &mut impl Write,
    operator: &OperatorConfig,
    zones: &Zones,
) -> io::Result<()> {
    let OperatorConfig { id, name, .. } = operator;
    let (hosts, interval) = (operator.hosts(), operator.interval);
    let alerts = match operator.urls.len() {
        0 => "no feed of alerts, so only live times tell how a ride stands".to_owned(),
        1 => format!("{hosts} every {interval}"),
        feeds => format!("{feeds} feeds at {hosts}, each every {interval}"),
    };
    writeln!(out, "  {id} ({name}): {alerts}")?;
    if !operator.agencies.is_empty() {
        let agencies = operator.agencies.join(", ");
        writeln!(out, "    it keeps only what is for the agencies {agencies}")?;
    }
    let is_downloaded = !operator.gtfs.is_empty() && !operator.has_local_timetable();
    match zones.get(id.as_str()) {
        Some(zone) => writeln!(out, "    its time zone is {zone}")?,
        None if is_downloaded => writeln!(out, "    its time zone will be its timetable's")?,
        None => writeln!(out, "    {NO_ZONE}")?,
    }
    if is_downloaded {
        let places = timetable::places(&operator.gtfs);
        let note = format!("names come {places}, and are checked when it is first loaded");
        writeln!(out, "    {note}")?;
    }
    if !operator.trip_updates.is_empty() {
        let mut places = Vec::from_iter(
            operator
                .trip_updates
                .iter()
                .map(|it| it.location.to_string()),
        );
        places.dedup();
        let feeds = count(operator.trip_updates.len(), "trip feed");
        let pace = format!("every {} while they are wanted", operator.trip_interval);
        writeln!(
            out,
            "    live times come from {feeds} at {}, {pace}",
            places.join(", ")
        )?;
    }
    if let Some(key) = &operator.missing_trip_key {
        writeln!(
            out,
            "    it has no live times; a key in {key} would bring them"
        )?;
    }
    Ok(())
}

fn write_destination(
    out: &mut impl Write,
    destination: &DestinationConfig,
    config: &Config,
    zones: &Zones,
) -> io::Result<()> {
    writeln!(out, "  {} ({})", destination.id, destination.target.kind())?;
    let all = config.subscriptions.iter();
    let own = Vec::from_iter(all.filter(|spec| spec.destination == destination.id));
    for spec in &own {
        let zone = spec.timezone.as_ref().or(zones.get(spec.home_operator()));
        let shown = Spec {
            timezone: zone.cloned(),
            ..Spec::clone(spec)
        };
        writeln!(out, "    {}", message::describe(&shown, &World::new()))?;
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
async fn check_timetables(config: &Config) -> anyhow::Result<(Zones<'_>, Vec<String>)> {
    let mut warnings = Vec::new();
    let mut known = Zones::new();
    for operator in &config.operators {
        let id = operator.id.as_str();
        known.extend(operator.reading.timezone.clone().map(|zone| (id, zone)));
        for feed in &operator.trip_updates {
            if matches!(&feed.location, Location::Path(path) if !path.is_file()) {
                let place = &feed.location;
                warnings.push(format!(
                    "operator {id}: there is no file of trip updates at {place}"
                ));
            }
        }
        if !operator.has_local_timetable() {
            continue;
        }
        let unreadable = |error| ConfigError(format!("operator {}: {error:#}", operator.id));
        let network = timetable::load_own(operator)
            .await
            .map_err(unreadable)?
            .network;
        for warning in message::timetable_warnings(&network, Timestamp::now()) {
            warnings.push(format!("operator {id}: {warning}"));
        }
        let problems = config.name_problems(&operator.id, &network);
        if !problems.is_empty() {
            timetable::log_warnings(&network);
            return Err(ConfigError(problems.join("\n")).into());
        }
        zones::check(config, operator, &network)
            .inspect_err(|_| timetable::log_warnings(&network))?;
        known.extend(operator.reading.zone(&network).map(|zone| (id, zone)));
    }
    Ok((known, warnings))
}

//! Reads the tables of one or more archives as one timetable.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use linewatch_core::transit::schedule::ScheduleBuilder;
use linewatch_core::transit::{Network, Schedule, Timetable, text};

use super::agencies::{self, Selection};
use super::archive::Archive;
use super::error::TimetableError;
use super::merge::{self, Renames};
use super::network::{self, LONGEST_NAME};
use super::{headings, nested, trips};

/// As in `Network::bad_rows`.
type BadRows = BTreeMap<String, usize>;

/// Reads the archives, and those within them, as one timetable. With `kept_agencies`, it has only
/// their routes, trips and stops.
pub fn read(outer: Vec<Archive>, kept_agencies: &[String]) -> Result<Timetable, TimetableError> {
    let mut archives = Vec::new();
    let outer_count = outer.len();
    for (index, archive) in outer.into_iter().enumerate() {
        let found = nested::with_tables(archive);
        archives.extend(found.map_err(|error| error.in_archive(index, outer_count))?);
    }
    let count = archives.len();
    let mut bad_rows = BadRows::new();
    let mut networks = Vec::new();
    let rows = Default::default();
    for (index, archive) in archives.iter_mut().enumerate() {
        let network = read_network(archive, kept_agencies, &rows, &mut bad_rows);
        networks.push(network.map_err(|error| error.in_archive(index, count))?);
    }
    if networks
        .iter()
        .all(|it| it.routes.is_empty() && it.stops.is_empty())
    {
        return Err(TimetableError::Empty);
    }
    let selections = select(&mut archives, &mut networks, kept_agencies)?;
    let (network, renames) = merge::merge(networks);

    let mut builder = ScheduleBuilder::new(network);
    let rows = Default::default();
    for (index, archive) in archives.iter_mut().enumerate() {
        if index > 0 {
            builder.begin_another_archive();
        }
        let ids = (selections.get(index), &renames[index]);
        let read = read_schedule(archive, ids, &rows, &mut builder, &mut bad_rows);
        read.map_err(|error| error.in_archive(index, count))?;
    }
    drop(selections);
    let (mut network, schedule) = builder.finish()?;
    bad_rows.retain(|_, count| *count > 0);
    network.bad_rows = bad_rows;
    list_trips(&mut network, &schedule);
    network.shrink_to_fit();
    Ok(Timetable::new(network, Some(Arc::new(schedule))))
}

/// `rows` counts each table's rows over all archives.
fn read_network(
    archive: &mut Archive,
    kept_agencies: &[String],
    rows: &[Cell<usize>; 3],
    bad_rows: &mut BadRows,
) -> Result<Network, TimetableError> {
    let mut network = Network::default();
    // The agencies' names are read even if their zones cannot be.
    check_headings(archive, "agency.txt", bad_rows)?;
    for (name, rows) in ["agency.txt", "routes.txt", "stops.txt"]
        .into_iter()
        .zip(rows)
    {
        if let Some(mut table) = archive.table(name)? {
            table.count_in(rows);
            *bad_rows.entry(name.to_owned()).or_default() += match name {
                "agency.txt" => network::agencies(table, &mut network, kept_agencies)?,
                "routes.txt" => network::routes(table, &mut network)?,
                _ => network::stops(table, &mut network)?,
            };
        }
    }
    Ok(network)
}

/// What to keep of each archive. Empty if all is kept.
fn select(
    archives: &mut [Archive],
    networks: &mut [Network],
    kept_agencies: &[String],
) -> Result<Vec<Selection>, TimetableError> {
    if kept_agencies.is_empty() {
        return Ok(Vec::new());
    }
    let routes = networks.iter().flat_map(agencies::of_routes);
    let present: BTreeSet<&String> = routes.filter_map(|(_, agency)| agency).collect();
    // With no ids it is one agency's own timetable, and only the feeds are shared.
    if present.is_empty() {
        return Ok(Vec::new());
    }
    if !kept_agencies.iter().any(|id| present.contains(id)) {
        let ids = present
            .into_iter()
            .map(|id| text::shorten(id, LONGEST_NAME));
        return Err(TimetableError::NoAgency(ids.collect()));
    }
    let parts = archives.iter_mut().zip(networks);
    parts
        .map(|(archive, network)| Selection::make(archive, network, kept_agencies))
        .collect()
}

fn read_schedule(
    archive: &mut Archive,
    (selection, renames): (Option<&Selection>, &Renames),
    rows: &[Cell<usize>; trips::TABLES.len()],
    builder: &mut ScheduleBuilder,
    bad_rows: &mut BadRows,
) -> Result<(), TimetableError> {
    if selection.is_some_and(Selection::is_empty) {
        return Ok(());
    }
    for ((name, read), rows) in trips::TABLES.into_iter().zip(rows) {
        if check_headings(archive, name, bad_rows)?
            && let Some(mut table) = archive.table(name)?
        {
            table.count_in(rows);
            renames.apply(&mut table);
            if let Some(selection) = selection {
                selection.narrow(name, &mut table);
            }
            *bad_rows.entry(name.to_owned()).or_default() += read(table, builder)?;
        }
    }
    let left_out = selection.map_or(0, |it| it.trips_with_unknown_route);
    *bad_rows.entry("trips.txt".to_owned()).or_default() +=
        builder.trips_with_unknown_ids() + left_out;
    Ok(())
}

/// False if the table lacks a heading, and the timetable can do without it.
fn check_headings(
    archive: &mut Archive,
    name: &'static str,
    bad_rows: &mut BadRows,
) -> Result<bool, TimetableError> {
    let Some(missing) = headings::check(archive, name)? else {
        return Ok(true);
    };
    *bad_rows
        .entry(format!("{name}:{}", missing.heading))
        .or_default() += missing.rows;
    Ok(false)
}

fn list_trips(network: &mut Network, schedule: &Schedule) {
    let mut indexes = HashMap::new();
    network.trips.reserve(schedule.trips().len());
    for trip in schedule.trips() {
        let index = indexes
            .entry((trip.route(), trip.direction()))
            .or_insert_with(|| {
                network
                    .services
                    .push((trip.route().to_owned(), trip.direction()));
                network.services.len() as u32 - 1
            });
        network.trips.insert(trip.id().to_owned(), *index);
    }
}

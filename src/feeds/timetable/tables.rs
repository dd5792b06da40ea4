//! Reads a timetable's tables, beginning with its agencies, routes and stops.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use linewatch_core::transit::schedule::{BadRow, ScheduleBuilder};
use linewatch_core::transit::{Network, Position, Route, Stop, Timetable, Zone, text};

use super::archive::Archive;
use super::error::TimetableError;
use super::table::Table;
use super::trips;

const MAX_AGENCIES: usize = 100_000;
const MAX_ROUTES: usize = 100_000;
const MAX_STOPS: usize = 1_000_000;
const LONGEST_NAME: usize = 200;

/// Gives the number of bad rows.
type Reader = fn(Table, &mut Network) -> Result<usize, TimetableError>;

/// Each table, its largest size in MiB, and its reader.
const NETWORK_TABLES: [(&str, u64, Reader); 3] = [
    ("agency.txt", 16, agencies),
    ("routes.txt", 64, routes),
    ("stops.txt", 256, stops),
];

pub fn read(mut archive: Archive) -> Result<Timetable, TimetableError> {
    let mut bad_rows = BTreeMap::new();
    let mut network = Network::default();
    for (name, max_mib, read) in NETWORK_TABLES {
        if let Some(table) = archive.table(name, max_mib)? {
            bad_rows.insert(name.to_owned(), read(table, &mut network)?);
        }
    }
    if network.routes.is_empty() && network.stops.is_empty() {
        return Err(TimetableError::Empty);
    }
    let mut builder = ScheduleBuilder::new(network);
    for (name, max_mib, read) in trips::TABLES {
        if let Some(table) = archive.table(name, max_mib)? {
            bad_rows.insert(name.to_owned(), read(table, &mut builder)?);
        }
    }
    let (mut network, schedule) = builder.finish()?;
    bad_rows.retain(|_, count| *count > 0);
    network.bad_rows = bad_rows;
    for trip in schedule.trips() {
        let service = (trip.route().to_owned(), trip.direction());
        let known = network.services.iter().position(|it| *it == service);
        let index = known.unwrap_or_else(|| {
            network.services.push(service);
            network.services.len() - 1
        });
        network.trips.insert(trip.id().to_owned(), index as u32);
    }
    Ok(Timetable::new(network, Some(Arc::new(schedule))))
}

fn agencies(table: Table, network: &mut Network) -> Result<usize, TimetableError> {
    let id = table.column("agency_id");
    let name = table.column("agency_name");
    let timezone = table.column("agency_timezone");
    table.each_row(MAX_AGENCIES, "agencies", |row| {
        if network.timezone.is_none() {
            let zone = row.get(timezone).parse::<Zone>();
            network.timezone = zone.ok().map(|zone| zone.to_string());
        }
        // The only agency of a timetable needs no id.
        if let Some(id) = row.text(id).filter(|id| id != "agency_id") {
            let name = text::shorten(&row.get(name), LONGEST_NAME);
            network.agencies.entry(id).or_insert(name);
        }
        Ok(())
    })
}

fn routes(table: Table, network: &mut Network) -> Result<usize, TimetableError> {
    let id = table.required("route_id")?;
    let short_name = table.column("route_short_name");
    let long_name = table.column("route_long_name");
    let agency = table.column("agency_id");
    let route_type = table.column("route_type");
    let colour = table.column("route_color");
    table.each_row(MAX_ROUTES, "routes", |row| {
        let id = row.text(id).filter(|id| id != "route_id").ok_or(BadRow)?;
        let route = Route {
            short_name: text::shorten(&row.get(short_name), LONGEST_NAME),
            long_name: text::shorten(&row.get(long_name), LONGEST_NAME),
            agency: row.text(agency),
            route_type: row.number(route_type).and_then(|it| it.try_into().ok()),
            colour: hex_colour(&row.get(colour)),
            ..Route::default()
        };
        insert_new(&mut network.routes, id, route)
    })
}

/// Of several rows with one id, the first counts.
fn insert_new<T>(rows: &mut BTreeMap<String, T>, id: String, row: T) -> Result<(), BadRow> {
    let Entry::Vacant(entry) = rows.entry(id) else {
        return Err(BadRow);
    };
    entry.insert(row);
    Ok(())
}

fn hex_colour(written: &str) -> Option<String> {
    let digits = written.trim_start_matches('#');
    (digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| digits.to_uppercase())
}

fn stops(table: Table, network: &mut Network) -> Result<usize, TimetableError> {
    let id = table.required("stop_id")?;
    let name = table.required("stop_name")?;
    let code = table.column("stop_code");
    let parent = table.column("parent_station");
    let latitude = table.column("stop_lat");
    let longitude = table.column("stop_lon");
    let wheelchair = table.column("wheelchair_boarding");
    let stops = &mut network.stops;
    let bad_rows = table.each_row(MAX_STOPS, "stops", |row| {
        let id = row.text(id).filter(|id| id != "stop_id").ok_or(BadRow)?;
        let stop = Stop {
            name: text::shorten(&row.get(name), LONGEST_NAME),
            parent: row.text(parent),
            position: position(&row.get(latitude), &row.get(longitude)),
            code: row.text(code).filter(|code| code.len() <= LONGEST_NAME),
            step_free: row.yes_or_no(wheelchair),
        };
        insert_new(stops, id, stop)
    })?;
    // A stop whose parent is not listed would lose its name.
    let has_bad_parent = |id: &String, stop: &Stop| {
        stop.parent
            .as_ref()
            .is_some_and(|p| p == id || !stops.contains_key(p))
    };
    let orphans: Vec<String> = stops
        .iter()
        .filter(|(id, stop)| has_bad_parent(id, stop))
        .map(|(id, _)| id.clone())
        .collect();
    for id in orphans {
        stops.entry(id).and_modify(|stop| stop.parent = None);
    }
    Ok(bad_rows)
}

fn position(latitude: &str, longitude: &str) -> Option<Position> {
    Position::new(latitude.parse().ok()?, longitude.parse().ok()?)
}

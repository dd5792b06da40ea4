//! Reads the agency, routes, stops and trips.

use std::collections::{BTreeMap, HashMap};

use linewatch_core::transit::{Network, Route, Stop, Zone, text};

use super::archive::Archive;
use super::error::{ScheduleError, at_most};
use super::patterns;
use super::table::Table;

const MAX_ROUTES: usize = 100_000;
const MAX_STOPS: usize = 1_000_000;
const MAX_TRIPS: usize = 5_000_000;
const LONGEST_NAME: usize = 200;

pub fn read(mut archive: Archive) -> Result<Network, ScheduleError> {
    let mut network = Network::default();
    network.timezone = archive
        .table("agency.txt", 16)?
        .map(timezone)
        .transpose()?
        .flatten();
    network.routes = archive
        .table("routes.txt", 64)?
        .map(routes)
        .transpose()?
        .unwrap_or_default();
    network.stops = archive
        .table("stops.txt", 256)?
        .map(stops)
        .transpose()?
        .unwrap_or_default();
    if network.routes.is_empty() && network.stops.is_empty() {
        return Err(ScheduleError::Empty);
    }
    let Some(service_of_trip) = archive
        .table("trips.txt", 512)?
        .map(|table| trips(table, &mut network))
        .transpose()?
    else {
        return Ok(network);
    };
    if let Some(table) = archive.table("stop_times.txt", 4096)? {
        for (service, pattern) in patterns::read(table, &network, &service_of_trip)? {
            if let Some(route) = network
                .routes
                .get_mut(&network.services[service as usize].0)
            {
                route.patterns.push(pattern);
            }
        }
    }
    network
        .trips
        .values_mut()
        .for_each(|trip| *trip = service_of_trip[*trip as usize]);
    Ok(network)
}

fn timezone(mut table: Table) -> Result<Option<String>, ScheduleError> {
    let column = table.column("agency_timezone");
    while table.advance()? {
        if let Some(name) = table.text(column) {
            return Ok(name.parse::<Zone>().ok().map(|zone| zone.to_string()));
        }
    }
    Ok(None)
}

fn routes(mut table: Table) -> Result<BTreeMap<String, Route>, ScheduleError> {
    let id = table.required("route_id")?;
    let [short_name, long_name, agency, route_type, colour] = [
        "route_short_name",
        "route_long_name",
        "agency_id",
        "route_type",
        "route_color",
    ]
    .map(|name| table.column(name));
    let mut routes = BTreeMap::new();
    while table.advance()? {
        // Files that were joined together repeat their headings.
        let Some(id) = table.text(id).filter(|id| id != "route_id") else {
            continue;
        };
        routes.entry(id).or_insert_with(|| Route {
            short_name: text::shorten(&table.get(short_name), LONGEST_NAME),
            long_name: text::shorten(&table.get(long_name), LONGEST_NAME),
            agency: table.text(agency),
            route_type: table.get(route_type).parse().ok(),
            colour: hex_colour(&table.get(colour)),
            patterns: Vec::new(),
        });
        at_most(MAX_ROUTES, routes.len(), "routes")?;
    }
    Ok(routes)
}

fn hex_colour(written: &str) -> Option<String> {
    let digits = written.trim_start_matches('#');
    (digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| digits.to_uppercase())
}

fn stops(mut table: Table) -> Result<BTreeMap<String, Stop>, ScheduleError> {
    let (id, name, parent) = (
        table.required("stop_id")?,
        table.required("stop_name")?,
        table.column("parent_station"),
    );
    let mut stops = BTreeMap::new();
    while table.advance()? {
        let Some(id) = table.text(id).filter(|id| id != "stop_id") else {
            continue;
        };
        let stop = Stop {
            name: text::shorten(&table.get(name), LONGEST_NAME),
            parent: table.text(parent),
            position: None,
        };
        stops.entry(id).or_insert(stop);
        at_most(MAX_STOPS, stops.len(), "stops")?;
    }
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
    Ok(stops)
}

/// Numbers the trips in `network.trips`, and returns the service of each number.
fn trips(mut table: Table, network: &mut Network) -> Result<Vec<u32>, ScheduleError> {
    let (id, route, direction) = (
        table.required("trip_id")?,
        table.required("route_id")?,
        table.column("direction_id"),
    );
    let mut services = HashMap::new();
    let mut service_of_trip = Vec::new();
    while table.advance()? {
        let (Some(id), Some(route)) = (table.text(id), table.text(route)) else {
            continue;
        };
        if network.trips.contains_key(&id) {
            continue;
        }
        let direction = table
            .get(direction)
            .parse::<u8>()
            .ok()
            .filter(|direction| *direction <= 1);
        let service = *services
            .entry((route, direction))
            .or_insert_with_key(|service| {
                network.services.push(service.clone());
                network.services.len() as u32 - 1
            });
        network.trips.insert(id, service_of_trip.len() as u32);
        service_of_trip.push(service);
        at_most(MAX_TRIPS, service_of_trip.len(), "trips")?;
        at_most(3 * MAX_ROUTES, services.len(), "routes and directions")?;
    }
    Ok(service_of_trip)
}

//! Reads the agency, routes, stops and trips.

use std::collections::{BTreeMap, HashMap};

use linewatch_core::transit::{Network, Position, Route, Stop, Zone, text};

use super::archive::Archive;
use super::error::{TimetableError, at_most};
use super::patterns;
use super::table::Table;

const MAX_ROUTES: usize = 100_000;
const MAX_STOPS: usize = 1_000_000;
const MAX_TRIPS: usize = 5_000_000;
const LONGEST_NAME: usize = 200;

pub fn read(mut archive: Archive) -> Result<Network, TimetableError> {
    let mut network = Network::default();
    if let Some(table) = archive.table("agency.txt", 16)? {
        network.timezone = timezone(table)?;
    }
    if let Some(table) = archive.table("routes.txt", 64)? {
        network.routes = routes(table)?;
    }
    if let Some(table) = archive.table("stops.txt", 256)? {
        network.stops = stops(table)?;
    }
    if network.routes.is_empty() && network.stops.is_empty() {
        return Err(TimetableError::Empty);
    }
    let service_of_trip = match archive.table("trips.txt", 512)? {
        Some(table) => trips(table, &mut network)?,
        None => return Ok(network),
    };
    if let Some(table) = archive.table("stop_times.txt", 4096)? {
        for (service, pattern) in patterns::read(table, &network, &service_of_trip)? {
            let (route_id, _) = &network.services[service as usize];
            if let Some(route) = network.routes.get_mut(route_id) {
                route.patterns.push(pattern);
            }
        }
    }
    // Only the patterns needed the trips' numbers. From here on, each trip points at its service.
    for trip in network.trips.values_mut() {
        *trip = service_of_trip[*trip as usize];
    }
    Ok(network)
}

fn timezone(mut table: Table) -> Result<Option<String>, TimetableError> {
    let column = table.column("agency_timezone");
    while table.advance()? {
        if let Some(name) = table.text(column) {
            return Ok(name.parse::<Zone>().ok().map(|zone| zone.to_string()));
        }
    }
    Ok(None)
}

fn routes(mut table: Table) -> Result<BTreeMap<String, Route>, TimetableError> {
    let id = table.required("route_id")?;
    let short_name = table.column("route_short_name");
    let long_name = table.column("route_long_name");
    let agency = table.column("agency_id");
    let route_type = table.column("route_type");
    let colour = table.column("route_color");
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
            ..Route::default()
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

fn stops(mut table: Table) -> Result<BTreeMap<String, Stop>, TimetableError> {
    let id = table.required("stop_id")?;
    let name = table.required("stop_name")?;
    let parent = table.column("parent_station");
    let latitude = table.column("stop_lat");
    let longitude = table.column("stop_lon");
    let mut stops = BTreeMap::new();
    while table.advance()? {
        let Some(id) = table.text(id).filter(|id| id != "stop_id") else {
            continue;
        };
        let stop = Stop {
            name: text::shorten(&table.get(name), LONGEST_NAME),
            parent: table.text(parent),
            position: position(&table.get(latitude), &table.get(longitude)),
            ..Stop::default()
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

fn position(latitude: &str, longitude: &str) -> Option<Position> {
    Position::new(latitude.parse().ok()?, longitude.parse().ok()?)
}

/// Numbers the trips in `network.trips`. Returns the service, a route and direction, of each.
fn trips(mut table: Table, network: &mut Network) -> Result<Vec<u32>, TimetableError> {
    let id = table.required("trip_id")?;
    let route = table.required("route_id")?;
    let direction = table.column("direction_id");
    let mut services = HashMap::new();
    let mut service_of_trip = Vec::new();
    while table.advance()? {
        let Some((id, route)) = table.text(id).zip(table.text(route)) else {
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

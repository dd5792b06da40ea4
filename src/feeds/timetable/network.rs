//! Reads the tables of a network: agencies, routes and stops.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use linewatch_core::transit::schedule::BadRow;
use linewatch_core::transit::{Network, Position, Route, Stop, Zone, text};

use super::error::TimetableError;
use super::table::Table;

const MAX_AGENCIES: usize = 100_000;
const MAX_ROUTES: usize = 100_000;
const MAX_STOPS: usize = 1_000_000;
pub const LONGEST_NAME: usize = 200;

/// The zone is that of the first agency, or of the first that is kept.
pub fn agencies(
    table: Table,
    network: &mut Network,
    kept: &[String],
) -> Result<usize, TimetableError> {
    let mut has_kept_zone = false;
    let id = table.column("agency_id");
    let name = table.column("agency_name");
    let timezone = table.column("agency_timezone");
    table.each_row(MAX_AGENCIES, "agencies", |row| {
        let is_kept = row.text(id).is_some_and(|id| kept.contains(&id));
        if (network.timezone.is_none() || (is_kept && !has_kept_zone))
            && let Ok(zone) = row.get(timezone).parse::<Zone>()
        {
            network.timezone = Some(zone.to_string());
            has_kept_zone = is_kept;
        }
        // The only agency of a timetable needs no id.
        if let Some(id) = row.text(id).filter(|id| id != "agency_id") {
            let name = text::shorten(&row.get(name), LONGEST_NAME);
            network.agencies.entry(id).or_insert(name);
        }
        Ok(())
    })
}

pub fn routes(table: Table, network: &mut Network) -> Result<usize, TimetableError> {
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
        // The only agency of a timetable needs no id, so there may be none to compare with.
        let agencies = &network.agencies;
        let is_unknown = |id: &String| !agencies.is_empty() && !agencies.contains_key(id);
        let has_unknown_agency = route.agency.as_ref().is_some_and(is_unknown);
        insert_new(&mut network.routes, id, route)?;
        if has_unknown_agency {
            Err(BadRow)
        } else {
            Ok(())
        }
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

pub fn stops(table: Table, network: &mut Network) -> Result<usize, TimetableError> {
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
    let bad_rows = bad_rows + orphans.len();
    for id in orphans {
        stops.entry(id).and_modify(|stop| stop.parent = None);
    }
    Ok(bad_rows)
}

fn position(latitude: &str, longitude: &str) -> Option<Position> {
    Position::new(latitude.parse().ok()?, longitude.parse().ok()?)
}

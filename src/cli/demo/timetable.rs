//! The invented operators' routes, and their GTFS timetables.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

pub const MINUTES_BETWEEN_TRIPS: i64 = 30;
pub const TRIPS_A_DAY: i64 = 24 * 60 / MINUTES_BETWEEN_TRIPS;
const MINUTES_BETWEEN_STOPS: i64 = 4;

pub struct Route {
    pub id: &'static str,
    pub name: &'static str,
    colour: &'static str,
    /// GTFS's `route_type`.
    mode: u8,
    /// When its first trip leaves, in minutes after midnight.
    first_minute: i64,
    pub stops: [&'static str; 6],
}

pub const HARBOUR: Route = Route {
    id: "H",
    name: "Harbour Line",
    colour: "0A6EBD",
    mode: 1,
    first_minute: 0,
    stops: [
        "Northgate",
        "Mill Street",
        "Exchange",
        "Old Quay",
        "Customs House",
        "Ferry Pier",
    ],
};

pub const ORCHARD: Route = Route {
    id: "O",
    name: "Orchard Line",
    colour: "2E7D32",
    mode: 1,
    first_minute: 0,
    stops: [
        "University",
        "Pippin Lane",
        "Russet Park",
        "Exchange",
        "Cider Yard",
        "Bramley Hill",
    ],
};

/// It leaves 4 minutes after the Harbour Line arrives.
pub const FERRY: Route = Route {
    id: "F",
    name: "Island Ferry",
    colour: "00838F",
    mode: 4,
    first_minute: 24,
    stops: [
        "Ferry Pier",
        "Breakwater",
        "Seal Rock",
        "Long Sands",
        "Lighthouse",
        "Puffin Island",
    ],
};

pub const COAST: Route = Route {
    id: "C",
    name: "Coast Line",
    colour: "8E3B9E",
    mode: 2,
    first_minute: 0,
    stops: [
        "Ellery Central",
        "Saltmarsh",
        "Gull Point",
        "Dunemouth",
        "Westmere",
        "Land's Edge",
    ],
};

pub const CROSSTOWN: Route = Route {
    id: "X",
    name: "Crosstown Bus",
    colour: "F2A900",
    mode: 3,
    first_minute: 0,
    stops: [
        "Tansy Green",
        "Market Square",
        "Infirmary",
        "Weavers Row",
        "Town Hall",
        "Millpond",
    ],
};

pub fn trip_id(route: &Route, direction: u8, number: i64) -> String {
    format!("{}{direction}-{number}", route.id)
}

/// Trips run all day, each way on each route. A stop's name is also its id.
pub fn write(folder: &Path, routes: &[&Route]) -> io::Result<()> {
    let mut route_rows = "route_id,route_long_name,route_type,route_color\n".to_owned();
    let mut trips = "route_id,trip_id,direction_id\n".to_owned();
    let mut stop_times = "trip_id,stop_id,stop_sequence,arrival_time,departure_time\n".to_owned();
    let mut stop_names = BTreeSet::new();
    for route in routes {
        let id = route.id;
        route_rows += &format!("{id},{},{},{}\n", route.name, route.mode, route.colour);
        stop_names.extend(route.stops);
        let mut stops = route.stops;
        for direction in [0, 1] {
            for number in 0..TRIPS_A_DAY {
                let trip = trip_id(route, direction, number);
                trips += &format!("{id},{trip},{direction}\n");
                let leaves = route.first_minute + number * MINUTES_BETWEEN_TRIPS;
                for (call, stop) in (0..).zip(stops) {
                    let minute = leaves + call * MINUTES_BETWEEN_STOPS;
                    let time = format!("{:02}:{:02}:00", minute / 60, minute % 60);
                    stop_times += &format!("{trip},{stop},{call},{time},{time}\n");
                }
            }
            stops.reverse();
        }
    }
    let mut stops = "stop_id,stop_name\n".to_owned();
    stops.extend(stop_names.iter().map(|name| format!("{name},{name}\n")));

    fs::create_dir_all(folder)?;
    fs::write(folder.join("routes.txt"), route_rows)?;
    fs::write(folder.join("stops.txt"), stops)?;
    fs::write(folder.join("trips.txt"), trips)?;
    fs::write(folder.join("stop_times.txt"), stop_times)
}

//! The invented operators' routes, and their static GTFS.

use std::path::Path;
use std::{fs, io};

pub struct Route {
    pub id: &'static str,
    pub name: &'static str,
    colour: &'static str,
    /// GTFS's `route_type`.
    mode: u8,
    pub stops: [&'static str; 6],
}

pub const HARBOUR: Route = Route {
    id: "H",
    name: "Harbour Line",
    colour: "0A6EBD",
    mode: 1,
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
    stops: [
        "University",
        "Pippin Lane",
        "Russet Park",
        "Exchange",
        "Cider Yard",
        "Bramley Hill",
    ],
};

pub const COAST: Route = Route {
    id: "C",
    name: "Coast Line",
    colour: "8E3B9E",
    mode: 2,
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
    stops: [
        "Tansy Green",
        "Market Square",
        "Infirmary",
        "Weavers Row",
        "Town Hall",
        "Millpond",
    ],
};

/// One trip each way on each route. A stop's name is also its id.
pub fn write(folder: &Path, routes: &[&Route]) -> io::Result<()> {
    let mut route_rows = "route_id,route_long_name,route_type,route_color\n".to_owned();
    let mut trips = "route_id,service_id,trip_id,direction_id\n".to_owned();
    let mut stop_times = "trip_id,stop_id,stop_sequence,arrival_time,departure_time\n".to_owned();
    for Route {
        id,
        name,
        colour,
        mode,
        stops,
    } in routes
    {
        route_rows += &format!("{id},{name},{mode},{colour}\n");
        let mut stops = *stops;
        for direction in [0, 1] {
            trips += &format!("{id},daily,{id}{direction},{direction}\n");
            for (call, stop) in stops.iter().enumerate() {
                stop_times +=
                    &format!("{id}{direction},{stop},{call},08:{call}0:00,08:{call}0:00\n");
            }
            stops.reverse();
        }
    }
    let mut stops: Vec<String> = routes
        .iter()
        .flat_map(|route| route.stops)
        .map(|stop| format!("{stop},{stop}\n"))
        .collect();
    stops.sort();
    stops.dedup();
    let stops = format!("stop_id,stop_name\n{}", stops.concat());

    fs::create_dir_all(folder)?;
    let tables = [
        ("routes.txt", route_rows),
        ("stops.txt", stops),
        ("trips.txt", trips),
        ("stop_times.txt", stop_times),
    ];
    tables
        .iter()
        .try_for_each(|(name, rows)| fs::write(folder.join(name), rows))
}

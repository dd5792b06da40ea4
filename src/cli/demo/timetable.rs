//! The invented operators' routes, and their GTFS timetables.

use std::collections::BTreeSet;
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
    let mut stop_names = BTreeSet::new();
    for route in routes {
        let id = route.id;
        route_rows += &format!("{id},{},{},{}\n", route.name, route.mode, route.colour);
        stop_names.extend(route.stops);
        let mut stops = route.stops;
        for direction in [0, 1] {
            let trip = format!("{id}{direction}");
            trips += &format!("{id},daily,{trip},{direction}\n");
            for (call, stop) in stops.iter().enumerate() {
                stop_times += &format!("{trip},{stop},{call},08:{call}0:00,08:{call}0:00\n");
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

//! Picks out the part of an archive that some of its agencies run.

use std::collections::HashSet;

use linewatch_core::transit::Network;
use linewatch_core::transit::schedule::BadRow;

use super::archive::Archive;
use super::error::{TimetableError, at_most};
use super::table::Table;
use super::trips::MAX_TRIPS;

/// The ids to keep, as the archive has them.
#[derive(Default)]
pub struct Selection {
    routes: HashSet<String>,
    trips: HashSet<String>,
    services: HashSet<String>,
    stops: HashSet<String>,
    /// They are left out, though any of them may be of a kept agency.
    pub trips_with_unknown_route: usize,
}

/// The ids of the agencies that run the network's routes. A route may leave out the only one.
pub fn of_routes(network: &Network) -> impl Iterator<Item = (&String, Option<&String>)> {
    let only = network.agencies.keys().next();
    let only = only.filter(|_| network.agencies.len() == 1);
    let routes = network.routes.iter();
    routes.map(move |(id, route)| (id, route.agency.as_ref().or(only)))
}

impl Selection {
    /// Takes the routes and stops of other agencies out of `network`. Their names stay, by which an
    /// alert is known to be another's.
    pub fn make(
        archive: &mut Archive,
        network: &mut Network,
        agencies: &[String],
    ) -> Result<Self, TimetableError> {
        let is_kept = |agency: Option<&String>| agency.is_some_and(|it| agencies.contains(it));
        let kept = of_routes(network).filter(|(_, agency)| is_kept(*agency));
        let mut selection = Self {
            routes: kept.map(|(id, _)| id.clone()).collect(),
            ..Self::default()
        };
        if selection.is_empty() {
            network.routes.clear();
            network.stops.clear();
            network.timezone = None;
            return Ok(selection);
        }
        selection.find_trips(archive, network)?;
        network.routes.retain(|id, _| selection.routes.contains(id));
        if let Some(stations) = selection.find_stations(archive, network)? {
            let all = network.stops.keys();
            let kept = all.filter(|id| stations.contains(network.station(id)));
            selection.stops = kept.cloned().collect();
            network.stops.retain(|id, _| selection.stops.contains(id));
        } else {
            selection.stops = network.stops.keys().cloned().collect();
        }
        Ok(selection)
    }

    /// `network` still has the routes of all agencies.
    fn find_trips(
        &mut self,
        archive: &mut Archive,
        network: &Network,
    ) -> Result<(), TimetableError> {
        let Some(table) = archive.table("trips.txt")? else {
            return Ok(());
        };
        let route = table.required("route_id")?;
        let trip = table.required("trip_id")?;
        let service = table.column("service_id");
        // Only the kept trips count against the limit.
        let mut kept = 0;
        self.trips_with_unknown_route = table.each_row(usize::MAX, "trips", |row| {
            let route = row.get(route);
            if !self.routes.contains(&*route) {
                return network.routes.get(&*route).map(drop).ok_or(BadRow);
            }
            kept += 1;
            if kept <= MAX_TRIPS {
                self.trips.extend(row.text(trip));
                self.services.extend(row.text(service));
            }
            Ok(())
        })?;
        at_most(MAX_TRIPS, kept, "trips")
    }

    /// Where the kept trips call. `None` if the archive does not say.
    fn find_stations(
        &self,
        archive: &mut Archive,
        network: &Network,
    ) -> Result<Option<HashSet<String>>, TimetableError> {
        let Some(mut table) = archive.table("stop_times.txt")? else {
            return Ok(None);
        };
        table.required("trip_id")?;
        table.keep_only("trip_id", &self.trips);
        let stop = table.column("stop_id");
        let mut stations = HashSet::new();
        table.each_row(usize::MAX, "stop times", |row| {
            let id = row.get(stop);
            if network.stops.contains_key(&*id) {
                stations.insert(network.station(&id).to_owned());
            }
            Ok(())
        })?;
        Ok(Some(stations))
    }

    pub fn is_empty(&self) -> bool {
        self.routes.is_empty()
    }

    pub fn narrow<'a>(&'a self, name: &str, table: &mut Table<'a>) {
        match name {
            "trips.txt" => table.keep_only("route_id", &self.routes),
            "calendar.txt" | "calendar_dates.txt" => table.keep_only("service_id", &self.services),
            "transfers.txt" => {
                table.keep_only("from_stop_id", &self.stops);
                table.keep_only("to_stop_id", &self.stops);
            }
            _ => table.keep_only("trip_id", &self.trips),
        }
    }
}

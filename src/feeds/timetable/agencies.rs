//! Picks out the part of an archive that some of its agencies run.

use std::collections::HashSet;

use linewatch_core::transit::Network;

use super::archive::Archive;
use super::error::TimetableError;
use super::table::Table;
use super::trips::MAX_TRIPS;

/// The ids to keep, as the archive has them.
#[derive(Default)]
pub struct Selection {
    routes: HashSet<String>,
    trips: HashSet<String>,
    services: HashSet<String>,
    stops: HashSet<String>,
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
        network.routes.retain(|id, _| selection.routes.contains(id));
        if network.routes.is_empty() {
            network.stops.clear();
            network.timezone = None;
            return Ok(selection);
        }
        selection.find_trips(archive)?;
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

    fn find_trips(&mut self, archive: &mut Archive) -> Result<(), TimetableError> {
        let Some(mut table) = archive.table("trips.txt")? else {
            return Ok(());
        };
        table.required("route_id")?;
        table.keep_only("route_id", &self.routes);
        let (trip, service) = (table.required("trip_id")?, table.column("service_id"));
        table.each_row(MAX_TRIPS, "trips", |row| {
            self.trips.extend(row.text(trip));
            self.services.extend(row.text(service));
            Ok(())
        })?;
        Ok(())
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

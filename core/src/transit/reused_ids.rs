//! Ids that two archives of one timetable use for different things. Each thing gets an id of its
//! own, and none keeps the plain one, so that a feed's id is never taken for the wrong thing.

use std::collections::{BTreeSet, HashMap};

use super::alert::Selector;
use super::network::Network;

const PREFIX: &str = "archive";

/// The id that `id` goes by in the archive at `index`.
pub fn id_in_archive(index: usize, id: &str) -> String {
    format!("{PREFIX}{}_{id}", index + 1)
}

/// The id as its archive, and so a feed, has it.
pub fn published_id(id: &str) -> &str {
    split(id).map_or(id, |(_, published)| published)
}

fn split(id: &str) -> Option<(u16, &str)> {
    let (number, published) = id.strip_prefix(PREFIX)?.split_once('_')?;
    Some((number.parse().ok()?, published))
}

/// By published id, the routes, stops and trips that it may stand for.
#[derive(Debug, Default)]
pub struct ReusedIds {
    routes: Meanings,
    stops: Meanings,
    trips: Meanings,
}

type Meanings = HashMap<String, Vec<Meaning>>;

#[derive(Debug)]
struct Meaning {
    id: String,
    /// The route itself, the trip's, or those that call at the stop.
    routes: BTreeSet<String>,
}

impl ReusedIds {
    pub fn of(network: &Network) -> Self {
        let trip_route = |id: &str| {
            let (route, _) = network.services.get(*network.trips.get(id)? as usize)?;
            Some(route.clone())
        };
        let stop_routes = |id: &str| {
            let routes = network.routes_at(network.station(id));
            routes.map(|route| route.to_string()).collect()
        };
        Self {
            routes: meanings(network.routes.keys(), |id| [id.to_owned()].into()),
            stops: meanings(network.stops.keys(), stop_routes),
            trips: meanings(network.trips.keys(), |id| {
                trip_route(id).into_iter().collect()
            }),
        }
    }

    fn is_empty(&self) -> bool {
        self.routes.is_empty() && self.stops.is_empty() && self.trips.is_empty()
    }

    /// The selector with the timetable's ids. If its parts do not settle which are meant, there is
    /// one for each reading.
    pub fn readings(&self, selector: Selector) -> Vec<Selector> {
        if self.is_empty() {
            return vec![selector];
        }
        let mut fitting = Vec::new();
        let mut others = Vec::new();
        for route in choices(&self.routes, selector.route.as_deref()) {
            for stop in choices(&self.stops, selector.stop.as_deref()) {
                for trip in choices(&self.trips, selector.trip.as_deref()) {
                    let mut reading = selector.clone();
                    reading.route = route.map(|it| it.id.as_str().into()).or(reading.route);
                    reading.stop = stop.map(|it| it.id.as_str().into()).or(reading.stop);
                    reading.trip = trip.map(|it| it.id.as_str().into()).or(reading.trip);
                    let trip_route = trip.and_then(|trip| trip.routes.first());
                    let named = reading.route.as_deref().or(trip_route.map(String::as_str));
                    let mut parts = [stop, trip].into_iter().flatten();
                    if named.is_none_or(|route| parts.all(|it| it.routes.contains(route))) {
                        fitting.push(reading);
                    } else {
                        others.push(reading);
                    }
                }
            }
        }
        if fitting.is_empty() { others } else { fitting }
    }
}

fn meanings<'a>(
    ids: impl Iterator<Item = &'a String>,
    routes_of: impl Fn(&str) -> BTreeSet<String>,
) -> Meanings {
    let mut all = Meanings::new();
    for id in ids {
        if let Some((_, published)) = split(id) {
            all.entry(published.to_owned()).or_default().push(Meaning {
                id: id.clone(),
                routes: routes_of(id),
            });
        }
    }
    all
}

/// A single `None` for an id that is absent or has one meaning.
fn choices<'a>(all: &'a Meanings, id: Option<&str>) -> Vec<Option<&'a Meaning>> {
    match id.and_then(|id| all.get(id)) {
        Some(meanings) => meanings.iter().map(Some).collect(),
        None => vec![None],
    }
}

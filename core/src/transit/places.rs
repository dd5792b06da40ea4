//! Places: the stations that riders take for one, and those that only share a name.

use std::collections::BTreeSet;

use super::names::key;
use super::network::{Network, Position};
use super::text;

/// Stations with one name that are this close are one place, as the two sides of a street are.
pub const ONE_PLACE_METRES: f64 = 500.0;
/// A walk, measured in a straight line, and so slower than people walk.
pub const METRES_A_SECOND: f64 = 1.0;

/// How well some words fit a station, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Its name, id or code.
    Whole,
    Part,
}

/// The stations of one place.
pub type Namesakes = BTreeSet<String>;

impl Network {
    /// Whether it is the whole name, id or code of a station.
    pub fn has_station_named(&self, typed: &str) -> bool {
        !self.stations_named(typed).is_empty()
    }

    /// The same, with every word of the name and no other.
    pub fn has_station_in_full(&self, typed: &str) -> bool {
        self.names()
            .full_stop_names
            .get(&text::fold(typed))
            .is_some()
    }

    /// Whether some station has these among the words of its name.
    pub fn has_station_with(&self, typed: &str) -> bool {
        !self.names().stop_names.containing(typed).is_empty()
    }

    fn stations_named(&self, typed: &str) -> Namesakes {
        let names = self.names();
        let as_id = typed.trim().to_lowercase();
        let found = (names.stop_names.get(&key(typed)))
            .or_else(|| names.stop_ids.get(&as_id))
            .or_else(|| names.stop_codes.get(&as_id));
        found.cloned().unwrap_or_default()
    }

    /// For a search: every station whose name has the words, or that has this id or code.
    /// A route's name is taken for the route.
    pub fn stations_like(&self, typed: &str) -> BTreeSet<String> {
        if self.has_route_named(typed) && !self.has_station_in_full(typed) {
            return BTreeSet::new();
        }
        let parts = self
            .names()
            .stop_names
            .containing(typed)
            .into_iter()
            .flatten();
        let mut stations = self.stations_named(typed);
        stations.extend(parts.cloned());
        stations
    }

    /// The places that the words fit best.
    pub fn places_named(&self, typed: &str) -> (Likeness, Vec<Namesakes>) {
        let names = self.names();
        let whole = self.places(&self.stations_named(typed));
        let in_full = names.full_stop_names.get(&text::fold(typed));
        if let Some(in_full) = in_full {
            let fits = |place: &Namesakes| !place.is_disjoint(in_full);
            return (Likeness::Whole, whole.into_iter().filter(fits).collect());
        }
        // "Union" is no more "Union Station" than it is "Union Square".
        let says_station = |name: &str| text::has_phrase(&text::fold(name), "station");
        let lacks_a_word = |id: &String| says_station(self.stop_name(id)) && !says_station(typed);
        let is_a_name = names.stop_names.get(&key(typed)).is_some();
        let is_shortened = is_a_name && whole.iter().flatten().all(lacks_a_word);
        if !whole.is_empty() && !is_shortened {
            return (Likeness::Whole, whole);
        }
        let parts = names.stop_names.containing(typed).into_iter().flatten();
        let stations = parts.chain(whole.iter().flatten()).cloned().collect();
        (Likeness::Part, self.places(&stations))
    }

    /// Groups stations by name and position. With no positions, a name is a place.
    pub fn places(&self, stations: &BTreeSet<String>) -> Vec<Namesakes> {
        let mut places: Vec<(String, Option<Position>, Namesakes)> = Vec::new();
        for id in stations {
            let name = key(self.stop_name(id));
            let position = self.position(id);
            let is_near = |other: &Option<Position>| {
                let pair = position.zip(*other);
                pair.is_none_or(|(own, other)| own.metres_to(other) <= ONE_PLACE_METRES)
            };
            let mut known = places.iter_mut();
            match known.find(|(other, at, _)| *other == name && is_near(at)) {
                Some((_, _, place)) => drop(place.insert(id.clone())),
                None => places.push((name, position, BTreeSet::from([id.clone()]))),
            }
        }
        places.into_iter().map(|(_, _, place)| place).collect()
    }

    pub fn position(&self, stop: &str) -> Option<Position> {
        self.stops.get(stop)?.position
    }

    /// "86 St (Red Line)", which tells a place from its namesakes.
    pub fn place_with_routes(&self, place: &Namesakes) -> String {
        let name = place.first().map_or("", |id| self.stop_name(id));
        let routes = place.iter().flat_map(|id| self.routes_at(id));
        let routes: BTreeSet<&str> = routes.map(|id| self.route_name(id)).collect();
        match Vec::from_iter(routes).as_slice() {
            [] => name.to_owned(),
            routes => format!("{name} ({})", text::list(routes, 3)),
        }
    }

    /// The stations, and all others within a distance of one.
    pub fn stations_near(&self, stations: &BTreeSet<String>, metres: f64) -> BTreeSet<String> {
        let centres = Vec::from_iter(stations.iter().filter_map(|id| self.position(id)));
        let is_near = |at: Position| centres.iter().any(|centre| centre.metres_to(at) <= metres);
        let all = self.stops.iter().filter(|(_, stop)| stop.parent.is_none());
        let near = all.filter(|(_, stop)| stop.position.is_some_and(is_near));
        near.map(|(id, _)| id).chain(stations).cloned().collect()
    }
}

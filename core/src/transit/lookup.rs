//! Finding routes and stops by what people call them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::hubs;
use super::names::{Names, key};
use super::network::{Network, Position};
use super::spellings::Spellings;
use super::text;

/// Why what someone typed stands for no route or stop, or for too many.
#[derive(Clone, Debug, PartialEq)]
pub enum NameError {
    NoRoute {
        typed: String,
        similar: Vec<String>,
        /// The name of every route, to offer when none is similar.
        all: Vec<String>,
    },
    SeveralRoutes {
        typed: String,
        routes: Vec<Named>,
    },
    NoStop {
        typed: String,
        similar: Vec<String>,
    },
    SeveralStops {
        typed: String,
        names: Vec<String>,
    },
}

/// A route or a stop.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

impl Named {
    pub fn new(id: &str, name: &str) -> Self {
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
        }
    }
}

impl Network {
    /// The routes that an id or a name stands for. A line stands for all its branches: "Green Line"
    /// is "Green Line B" to "Green Line E".
    pub fn find_routes(&self, typed: &str) -> Result<Vec<&str>, NameError> {
        let typed = typed.trim();
        if let Some((id, _)) = self.routes.get_key_value(typed) {
            return Ok(vec![id]);
        }
        let names = self.names();
        let wanted = key(typed);
        let by_id = names.route_ids.get(&typed.to_lowercase());
        let found = match by_id.or_else(|| names.route_names.get(&wanted)) {
            Some(exact) => vec![exact],
            None => names.route_names.containing(typed),
        };
        let distinct: BTreeSet<&str> = found.into_iter().flatten().map(String::as_str).collect();
        let mut ids = Vec::from_iter(distinct);

        let is_branch = |id: &str| {
            let name = key(self.route_name(id));
            name.strip_prefix(&wanted)
                .is_some_and(|rest| rest.is_empty() || (rest.len() == 2 && rest.starts_with(' ')))
        };
        prefer(&mut ids, is_branch);
        // Replacement buses are named after their line, and are not what its riders mean.
        let is_shuttle = |id: &str| text::has_phrase(&key(self.route_name(id)), "shuttle");
        prefer(&mut ids, |id| !is_shuttle(id));

        if ids.is_empty() {
            // Its alerts are filed under the timetable's id, so the feed's own must lead there.
            ids = self.routes_spelt(typed, |_| true);
        }
        let Some(first) = ids.first() else {
            return self
                .routes_in_list(typed)
                .ok_or_else(|| self.no_route(typed));
        };
        let kind = |id: &str| {
            self.routes
                .get(id)
                .map(|route| (&route.agency, route.route_type))
        };
        if ids.len() == 1
            || ids
                .iter()
                .all(|id| is_branch(id) && kind(id) == kind(first))
        {
            Ok(ids)
        } else {
            Err(self.several_routes(typed, &ids))
        }
    }

    /// As in "4/5/6".
    fn routes_in_list(&self, typed: &str) -> Option<Vec<&str>> {
        let parts = typed.contains('/').then(|| typed.split('/'))?;
        let each: Result<Vec<_>, _> = parts.map(|part| self.find_routes(part)).collect();
        Some(each.ok()?.concat())
    }

    /// Whether it is the whole id or name of a route.
    pub fn has_route_named(&self, typed: &str) -> bool {
        let names = self.names();
        let by_id = names.route_ids.get(&typed.to_lowercase());
        by_id.or(names.route_names.get(&key(typed))).is_some()
    }

    /// The stations that an id or a name stands for. The two sides of a street share a name, and
    /// both are meant.
    pub fn find_stations(&self, typed: &str) -> Result<&BTreeSet<String>, NameError> {
        let names = self.names();
        let exact = names
            .stop_ids
            .get(&typed.trim().to_lowercase())
            .or_else(|| names.full_stop_names.get(&text::fold(typed)))
            .or_else(|| names.stop_names.get(&key(typed)))
            .or_else(|| names.stop_codes.get(&typed.trim().to_lowercase()))
            .or_else(|| {
                names
                    .stop_ids
                    .get(&self.stop_spelt(typed.trim())?.to_lowercase())
            });
        if let Some(ids) = exact {
            return Ok(ids);
        }
        match names.stop_names.containing(typed).as_slice() {
            [only] => Ok(only),
            [] => Err(self.no_stop(typed)),
            several => Err(self.several_stops(typed, several)),
        }
    }

    pub fn routes_at(&self, station: &str) -> impl Iterator<Item = &str> + use<'_> {
        let routes = self.names().routes_at.get(station);
        routes
            .into_iter()
            .flat_map(|ids| ids.iter())
            .map(String::as_str)
    }

    pub fn spellings(&self) -> &Spellings {
        self.spellings.get_or_init(|| {
            let mut all = Spellings::default();
            for (id, stop) in self.stops.iter().filter(|(_, stop)| stop.parent.is_none()) {
                all.add_station(id, &stop.name);
            }
            for (id, route) in &self.routes {
                all.add_route(id, &route.short_name);
                all.add_route(id, &route.long_name);
            }
            all
        })
    }

    /// The places where the most routes meet. Empty if there is no clear centre.
    pub fn hubs(&self) -> &[Position] {
        self.hubs.get_or_init(|| hubs::find(self))
    }

    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| self.index_names())
    }

    fn index_names(&self) -> Names {
        let mut names = Names::default();
        for (id, route) in &self.routes {
            names.route_ids.add(id.to_lowercase(), id);
            for name in [&route.short_name, &route.long_name] {
                if !name.is_empty() {
                    names.route_names.add(key(name), id);
                }
            }
            for station in route.patterns.iter().flat_map(|pattern| &pattern.stations) {
                let routes = names.routes_at.entry(station.clone()).or_default();
                Arc::make_mut(routes).insert(id.clone());
            }
        }
        for (id, stop) in &self.stops {
            let station = self.station(id);
            if let Some(code) = &stop.code {
                names.stop_codes.add(code.to_lowercase(), station);
            }
            names.stop_ids.add(id.to_lowercase(), station);
            if station == id {
                let name = self.stop_name(id);
                names.stop_names.add(key(name), id);
                names.full_stop_names.add(text::fold(name), id);
            }
        }
        names.compact();
        names
    }

    fn no_route(&self, typed: &str) -> NameError {
        let known = self
            .routes
            .values()
            .flat_map(|route| [route.short_name.as_str(), route.long_name.as_str()])
            .filter(|name| !name.is_empty());
        NameError::NoRoute {
            typed: typed.to_owned(),
            similar: owned(text::nearest(typed, known)),
            all: owned(self.routes.keys().map(|id| self.route_name(id))),
        }
    }

    fn several_routes(&self, typed: &str, ids: &[&str]) -> NameError {
        let routes = ids.iter().map(|id| Named::new(id, self.route_name(id)));
        NameError::SeveralRoutes {
            typed: typed.to_owned(),
            routes: routes.collect(),
        }
    }

    fn no_stop(&self, typed: &str) -> NameError {
        let stations = self.stops.values().filter(|stop| stop.parent.is_none());
        let known = stations.map(|stop| stop.name.as_str());
        NameError::NoStop {
            typed: typed.to_owned(),
            similar: owned(text::nearest(typed, known)),
        }
    }

    fn several_stops(&self, typed: &str, found: &[&BTreeSet<String>]) -> NameError {
        let ids = found.iter().filter_map(|namesakes| namesakes.first());
        let mut names = owned(ids.map(|id| self.stop_name(id)));
        names.sort_by_key(String::len);
        NameError::SeveralStops {
            typed: typed.to_owned(),
            names,
        }
    }
}

/// Keeps only the better ids, if there are any.
fn prefer(ids: &mut Vec<&str>, is_better: impl Fn(&str) -> bool) {
    if ids.iter().any(|id| is_better(id)) {
        ids.retain(|id| is_better(id));
    }
}

fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}

impl std::error::Error for NameError {}

impl fmt::Display for NameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRoute {
                typed,
                similar,
                all,
            } => {
                let hint = if similar.is_empty() && !all.is_empty() {
                    format!("; the routes are {}", text::list(all, 8))
                } else {
                    text::suggest(similar)
                };
                write!(f, "there is no route \"{typed}\"{hint}")
            }
            Self::SeveralRoutes { typed, routes } => {
                let with_id = |route: &Named| format!("{} (id {})", route.name, route.id);
                let choices: Vec<String> = routes.iter().map(with_id).collect();
                let choices = text::list(&choices, 6);
                write!(f, "\"{typed}\" could be several routes: {choices}")
            }
            Self::NoStop { typed, similar } => {
                write!(f, "there is no stop \"{typed}\"{}", text::suggest(similar))
            }
            Self::SeveralStops { typed, names } => {
                let choices = text::list(names, 6);
                write!(f, "\"{typed}\" could be several stops: {choices}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transit::{Route, Stop};

    fn network() -> Network {
        let routes = [
            ("r", "", "Red Line", 1),
            ("gb", "B", "Green Line B", 0),
            ("gc", "C", "Green Line C", 0),
            ("gs", "Green Line Shuttle", "Mill - Quay", 3),
            ("yn", "Yellow-N", "Quay to Mill", 1),
            ("ys", "Yellow-S", "Mill to Quay", 1),
            ("x", "A", "8 Avenue Express", 1),
            ("b1", "1", "Crosstown", 3),
            ("b2", "2", "Uptown", 3),
            ("t2", "2", "Riverside", 0),
        ];
        let mut network = Network::default();
        for (id, short, long, kind) in routes {
            let route = Route {
                short_name: short.into(),
                long_name: long.into(),
                route_type: Some(kind),
                ..Route::default()
            };
            network.routes.insert(id.into(), route);
        }
        let stops = [
            ("p", "Park Street", None),
            ("p1", "Track 1", Some("p")),
            ("u", "Union", None),
            ("us", "Union Station", None),
            ("m", "Saint Mary's", None),
        ];
        for (id, name, parent) in stops {
            let stop = Stop {
                name: name.into(),
                parent: parent.map(String::from),
                ..Stop::default()
            };
            network.stops.insert(id.into(), stop);
        }
        network
    }

    #[test]
    fn routes_go_by_what_riders_call_them() {
        let network = network();
        assert_eq!(
            ["r", "gb", "yn", "x", "b1"].map(|id| network.route_name(id)),
            ["Red Line", "Green Line B", "Yellow-N", "A", "1"]
        );
        assert_eq!(
            ["RED", "the red line", "bus 1", "GB"].map(|typed| network.find_routes(typed).unwrap()),
            [["r"], ["r"], ["b1"], ["gb"]]
        );
    }

    #[test]
    fn a_line_stands_for_its_branches_but_a_bus_and_a_tram_are_told_apart() {
        let network = network();
        assert_eq!(network.find_routes("Green Line").unwrap(), ["gb", "gc"]);
        assert_eq!(network.find_routes("yellow").unwrap(), ["yn", "ys"]);
        let error = |typed| network.find_routes(typed).unwrap_err().to_string();
        assert!(error("2").contains("2 (id b2) and 2 (id t2)"));
        assert!(error("Red Lien").contains("did you mean \"Red Line\""));
    }

    #[test]
    fn stations_are_found_however_they_are_written() {
        let network = network();
        for (typed, id) in [
            ("park st.", "p"),
            ("P1", "p"),
            ("union station", "us"),
            ("Union", "u"),
            ("St Marys", "m"),
        ] {
            assert_eq!(
                Vec::from_iter(network.find_stations(typed).unwrap()),
                [id],
                "{typed}"
            );
        }
    }
}

//! Finding routes and stops by what people call them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Network, text};

/// Built on first use, because most networks are only ever asked by id.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    route_ids: Index,
    route_names: Index,
    stop_ids: Index,
    stop_names: Index,
    /// With their filler words, so that "Union Station" is not also "Union".
    full_stop_names: Index,
    routes_at: HashMap<String, BTreeSet<String>>,
}

type Index = BTreeMap<String, BTreeSet<String>>;

/// Words that people add or leave out: "Red" is the "Red Line".
const FILLERS: [&str; 7] = ["line", "route", "bus", "station", "the", "and", "at"];

/// A name without its case, accents, punctuation and filler words.
pub fn key(name: &str) -> String {
    let folded = text::fold(&deunicode::deunicode(name).replace('\'', ""));
    let spelt_out = |word| match word {
        "st" | "saint" => "street",
        "rd" => "road",
        "ctr" | "centre" => "center",
        "av" | "ave" => "avenue",
        "sq" => "square",
        other => other,
    };
    let words: Vec<&str> = folded
        .split(' ')
        .filter(|word| !FILLERS.contains(word))
        .map(spelt_out)
        .collect();
    if words.is_empty() {
        folded
    } else {
        words.join(" ")
    }
}

impl Names {
    pub(super) fn of(network: &Network) -> Self {
        let mut names = Self::default();
        let add = |index: &mut Index, key: String, id: &str| {
            index.entry(key).or_default().insert(id.to_owned())
        };
        for (id, route) in &network.routes {
            add(&mut names.route_ids, id.to_lowercase(), id);
            for name in [&route.short_name, &route.long_name]
                .into_iter()
                .filter(|name| !name.is_empty())
            {
                add(&mut names.route_names, key(name), id);
            }
            for station in route.patterns.iter().flat_map(|pattern| &pattern.stations) {
                names
                    .routes_at
                    .entry(station.clone())
                    .or_default()
                    .insert(id.clone());
            }
        }
        for id in network.stops.keys() {
            let station = network.station(id);
            add(&mut names.stop_ids, id.to_lowercase(), station);
            if station == id {
                add(&mut names.stop_names, key(network.stop_name(id)), id);
                add(
                    &mut names.full_stop_names,
                    text::fold(network.stop_name(id)),
                    id,
                );
            }
        }
        names
    }
}

impl Network {
    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
    }

    /// The one route that an id or a name stands for, or else why there is none.
    pub fn find_route(&self, typed: &str) -> Result<&str, String> {
        match self.find_routes(typed)?.as_slice() {
            [only] => Ok(only),
            several => Err(self.several_routes(typed, several)),
        }
    }

    /// The same, but a line stands for all its branches: "Green Line" is "Green Line B" to "Green Line E".
    pub fn find_routes(&self, typed: &str) -> Result<Vec<&str>, String> {
        let typed = typed.trim();
        if let Some((id, _)) = self.routes.get_key_value(typed) {
            return Ok(vec![id]);
        }
        let (names, wanted) = (self.names(), key(typed));
        let exact = names
            .route_ids
            .get(&typed.to_lowercase())
            .or_else(|| names.route_names.get(&wanted));
        let found: BTreeSet<&String> = match exact {
            Some(ids) => ids.iter().collect(),
            None => partial(&names.route_names, typed).flatten().collect(),
        };
        let mut ids: Vec<&str> = found.into_iter().map(String::as_str).collect();
        let prefer = |ids: &mut Vec<&str>, is_better: &dyn Fn(&str) -> bool| {
            if ids.iter().any(|id| is_better(id)) {
                ids.retain(|id| is_better(id));
            }
        };
        let is_branch = |id: &str| {
            let name = key(self.route_name(id));
            name.strip_prefix(&wanted)
                .is_some_and(|rest| rest.is_empty() || (rest.len() == 2 && rest.starts_with(' ')))
        };
        prefer(&mut ids, &is_branch);
        // Replacement buses are named after their line, and are not what its riders mean.
        prefer(&mut ids, &|id| {
            !text::has_phrase(&key(self.route_name(id)), "shuttle")
        });
        let kind = |id: &str| {
            self.routes
                .get(id)
                .map(|route| (&route.agency, route.route_type))
        };
        match ids.as_slice() {
            [] => Err(format!(
                "there is no route \"{typed}\"{}",
                self.route_hint(typed)
            )),
            [_] => Ok(ids),
            [first, ..]
                if ids
                    .iter()
                    .all(|id| is_branch(id) && kind(id) == kind(first)) =>
            {
                Ok(ids)
            }
            several => Err(self.several_routes(typed, several)),
        }
    }

    fn route_hint(&self, typed: &str) -> String {
        let known = self
            .routes
            .values()
            .flat_map(|route| [&route.short_name, &route.long_name]);
        let hint = text::did_you_mean(
            typed,
            known.map(String::as_str).filter(|name| !name.is_empty()),
        );
        if !hint.is_empty() || self.routes.is_empty() {
            return hint;
        }
        let all: Vec<&str> = self.routes.keys().map(|id| self.route_name(id)).collect();
        format!("; the routes are {}", text::list(&all, 8))
    }

    fn several_routes(&self, typed: &str, ids: &[&str]) -> String {
        let choices: Vec<String> = ids
            .iter()
            .map(|id| format!("{} (id {id})", self.route_name(id)))
            .collect();
        format!(
            "\"{typed}\" could be several routes: {}",
            text::list(&choices, 6)
        )
    }

    /// The stations that an id or a name stands for. The two sides of a street share a name, and both are meant.
    pub fn find_stations(&self, typed: &str) -> Result<&BTreeSet<String>, String> {
        let names = self.names();
        let by_name = || {
            names
                .full_stop_names
                .get(&text::fold(typed))
                .or_else(|| names.stop_names.get(&key(typed)))
        };
        if let Some(ids) = names
            .stop_ids
            .get(&typed.trim().to_lowercase())
            .or_else(by_name)
        {
            return Ok(ids);
        }
        match partial(&names.stop_names, typed)
            .collect::<Vec<_>>()
            .as_slice()
        {
            [only] => Ok(only),
            [] => {
                let known = self
                    .stops
                    .values()
                    .filter(|stop| stop.parent.is_none())
                    .map(|stop| stop.name.as_str());
                Err(format!(
                    "there is no stop \"{typed}\"{}",
                    text::did_you_mean(typed, known)
                ))
            }
            several => {
                let mut choices: Vec<&str> = several
                    .iter()
                    .filter_map(|ids| Some(self.stop_name(ids.first()?)))
                    .collect();
                choices.sort_by_key(|name| name.len());
                Err(format!(
                    "\"{typed}\" could be several stops: {}",
                    text::list(&choices, 6)
                ))
            }
        }
    }

    pub fn routes_at(&self, station: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.names()
            .routes_at
            .get(station)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }
}

/// The entries that have `typed` as some of their words. A short or numeric one is an id, and never part of a name.
fn partial<'a>(
    index: &'a Index,
    typed: &str,
) -> impl Iterator<Item = &'a BTreeSet<String>> + use<'a> {
    let wanted = key(typed);
    let is_a_name = wanted.len() >= 3 && wanted.contains(char::is_alphabetic);
    index
        .iter()
        .filter(move |(name, _)| is_a_name && text::has_phrase(name, &wanted))
        .map(|(_, ids)| ids)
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
        let route = |(id, short, long, kind): (&str, &str, &str, i32)| {
            (
                id.into(),
                Route {
                    short_name: short.into(),
                    long_name: long.into(),
                    route_type: Some(kind),
                    ..Route::default()
                },
            )
        };
        let stops = [
            ("p", "Park Street", None),
            ("p1", "Track 1", Some("p")),
            ("u", "Union", None),
            ("us", "Union Station", None),
            ("m", "Saint Mary's", None),
        ];
        let stop = |(id, name, parent): (&str, &str, Option<&str>)| {
            (
                id.into(),
                Stop {
                    name: name.into(),
                    parent: parent.map(String::from),
                    position: None,
                },
            )
        };
        Network {
            routes: routes.map(route).into(),
            stops: stops.map(stop).into(),
            ..Network::default()
        }
    }

    #[test]
    fn routes_go_by_what_riders_call_them() {
        let network = network();
        assert_eq!(
            ["r", "gb", "yn", "x", "b1"].map(|id| network.route_name(id)),
            ["Red Line", "Green Line B", "Yellow-N", "A", "1"]
        );
        assert_eq!(
            ["RED", "the red line", "bus 1", "GB"].map(|typed| network.find_route(typed).unwrap()),
            ["r", "r", "b1", "gb"]
        );
    }

    #[test]
    fn a_line_stands_for_its_branches_but_a_bus_and_a_tram_are_told_apart() {
        let network = network();
        assert_eq!(network.find_routes("Green Line").unwrap(), ["gb", "gc"]);
        assert_eq!(network.find_routes("yellow").unwrap(), ["yn", "ys"]);
        assert!(
            network
                .find_routes("2")
                .unwrap_err()
                .contains("2 (id b2) and 2 (id t2)")
        );
        assert!(
            network
                .find_routes("Red Lien")
                .unwrap_err()
                .contains("did you mean \"Red Line\"")
        );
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

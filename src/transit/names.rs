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
    routes_at: HashMap<String, BTreeSet<String>>,
}

type Index = BTreeMap<String, BTreeSet<String>>;

/// Words that people add or leave out: "Red" is the "Red Line".
const FILLERS: [&str; 5] = ["line", "route", "bus", "station", "the"];

/// A name without its case, accents, punctuation and filler words.
pub fn key(name: &str) -> String {
    let folded = text::fold(&deunicode::deunicode(name));
    let spelt_out = |word| match word {
        "st" => "street",
        "av" | "ave" => "avenue",
        "sq" => "square",
        other => other,
    };
    let words: Vec<&str> = folded.split(' ').filter(|word| !FILLERS.contains(word)).map(spelt_out).collect();
    if words.is_empty() { folded } else { words.join(" ") }
}

impl Names {
    pub(super) fn of(network: &Network) -> Self {
        let mut names = Self::default();
        let add = |index: &mut Index, key: String, id: &str| index.entry(key).or_default().insert(id.to_owned());
        for (id, route) in &network.routes {
            add(&mut names.route_ids, id.to_lowercase(), id);
            for name in [&route.short_name, &route.long_name].into_iter().filter(|name| !name.is_empty()) {
                add(&mut names.route_names, key(name), id);
            }
            for station in route.patterns.iter().flat_map(|pattern| &pattern.stations) {
                names.routes_at.entry(station.clone()).or_default().insert(id.clone());
            }
        }
        for id in network.stops.keys() {
            let station = network.station(id);
            add(&mut names.stop_ids, id.to_lowercase(), station);
            add(&mut names.stop_names, key(network.stop_name(id)), station);
        }
        names
    }
}

impl Network {
    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
    }

    /// The route that an id or a name stands for, or else why there is none.
    pub fn find_route(&self, typed: &str) -> Result<&str, String> {
        if let Some((id, _)) = self.routes.get_key_value(typed) {
            return Ok(id);
        }
        let names = self.names();
        let found = names.route_ids.get(&typed.to_lowercase()).or_else(|| names.route_names.get(&key(typed)));
        let ids: Vec<&String> = match found {
            Some(ids) => ids.iter().collect(),
            None => partial(&names.route_names, typed).flatten().collect::<BTreeSet<_>>().into_iter().collect(),
        };
        match ids.as_slice() {
            [only] => Ok(only),
            [] => {
                let known = self.routes.values().flat_map(|route| [&route.short_name, &route.long_name]);
                Err(format!("there is no route \"{typed}\"{}", text::did_you_mean(typed, known.map(String::as_str))))
            }
            several => {
                let label = |id: &&String| format!("{} (id {id})", self.route_name(id));
                let choices: Vec<String> = several.iter().map(label).collect();
                Err(format!("\"{typed}\" could be several routes: {}", text::list(&choices, 6)))
            }
        }
    }

    /// The stations that an id or a name stands for. The two sides of a street share a name, and both are meant.
    pub fn find_stations(&self, typed: &str) -> Result<&BTreeSet<String>, String> {
        let names = self.names();
        if let Some(ids) = names.stop_ids.get(&typed.to_lowercase()).or_else(|| names.stop_names.get(&key(typed))) {
            return Ok(ids);
        }
        match partial(&names.stop_names, typed).collect::<Vec<_>>().as_slice() {
            [only] => Ok(only),
            [] => {
                let known = self.stops.keys().map(|id| self.stop_name(id));
                Err(format!("there is no stop \"{typed}\"{}", text::did_you_mean(typed, known)))
            }
            several => {
                let mut choices: Vec<&str> =
                    several.iter().filter_map(|ids| Some(self.stop_name(ids.first()?))).collect();
                choices.sort_by_key(|name| name.len());
                Err(format!("\"{typed}\" could be several stops: {}", text::list(&choices, 6)))
            }
        }
    }

    pub fn routes_at(&self, station: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.names().routes_at.get(station).into_iter().flatten().map(String::as_str)
    }
}

/// The entries that have `typed` as some of their words. A short or numeric one is an id, and never part of a name.
fn partial<'a>(index: &'a Index, typed: &str) -> impl Iterator<Item = &'a BTreeSet<String>> + use<'a> {
    let wanted = key(typed);
    let is_a_name = wanted.len() >= 3 && wanted.contains(char::is_alphabetic);
    index.iter().filter(move |(name, _)| is_a_name && text::has_phrase(name, &wanted)).map(|(_, ids)| ids)
}

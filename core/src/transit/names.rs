//! A timetable's routes and stations, indexed by the ways in which people write their names.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::{footprint, text};

/// Built on first use, because most networks are only ever asked by id.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub route_ids: Index,
    pub route_names: Index,
    pub stop_ids: Index,
    pub stop_names: Index,
    /// The numbers on their signs.
    pub stop_codes: Index,
    /// With their filler words, so that "Union Station" is not also "Union".
    pub full_stop_names: Index,
    /// By station, the routes that call there.
    pub routes_at: HashMap<String, Ids>,
    memory: usize,
}

/// Even a set of one id takes 300 bytes, so equal ones are shared.
type Ids = Arc<BTreeSet<String>>;

impl Names {
    /// Keeps one copy of each set of ids, once all have been added.
    pub fn compact(&mut self) {
        let mut distinct: HashSet<Ids> = HashSet::new();
        let mut share = |ids: Ids| {
            let known = distinct.get(&ids).cloned();
            known.unwrap_or_else(|| {
                distinct.insert(ids.clone());
                ids
            })
        };
        let indexes = [
            &mut self.route_ids,
            &mut self.route_names,
            &mut self.stop_ids,
            &mut self.stop_names,
            &mut self.stop_codes,
            &mut self.full_stop_names,
        ];
        self.memory = 0;
        for Index(index) in indexes {
            let entries = std::mem::take(index).into_iter();
            *index = entries.map(|(key, ids)| (key, share(ids))).collect();
            self.memory += footprint::map(index, |_| 0);
        }
        for routes in self.routes_at.values_mut() {
            *routes = share(routes.clone());
        }
        let shared = footprint::allocation(16 + size_of::<BTreeSet<String>>());
        let sets = distinct.iter().map(|ids| shared + footprint::set(ids));
        self.memory += footprint::hash_map(&self.routes_at) + sets.sum::<usize>();
    }

    pub fn memory(&self) -> usize {
        self.memory
    }
}

/// From a normalised name or id to the ids that it stands for.
#[derive(Clone, Debug, Default)]
pub struct Index(BTreeMap<String, Ids>);

impl Index {
    pub fn add(&mut self, key: String, id: &str) {
        Arc::make_mut(self.0.entry(key).or_default()).insert(id.to_owned());
    }

    pub fn get(&self, key: &str) -> Option<&BTreeSet<String>> {
        self.0.get(key).map(Arc::as_ref)
    }

    /// The entries that have `typed` as some of their words.
    pub fn containing(&self, typed: &str) -> Vec<&BTreeSet<String>> {
        let wanted = key(typed);
        // "86th" is "86 St", though "86" alone may be anything.
        let is_ordinal = without_ordinal(&typed.trim().to_lowercase()).is_some();
        let is_its_street = |name: &str| is_ordinal && name.split(' ').next() == Some(&wanted);
        self.0
            .iter()
            .filter(|(name, _)| is_part_of(&wanted, name) || is_its_street(name))
            .map(|(_, ids)| ids.as_ref())
            .collect()
    }
}

/// Whether one key is some of the words of another. A short or numeric key is taken to be an id,
/// and is part of nothing.
pub fn is_part_of(part: &str, whole: &str) -> bool {
    part.len() >= 3 && part.contains(char::is_alphabetic) && text::has_phrase(whole, part)
}

/// Whether `wanted`, which is a key, could be what people call the route or stop with this id.
/// With no timetable, the id is the only name that there is.
pub fn fits_id(wanted: &str, id: &str) -> bool {
    let name = key(id);
    name == wanted || is_part_of(wanted, &name)
}

/// Words that people add or leave out: "Red" is the "Red Line".
const FILLERS: [&str; 8] = ["line", "route", "bus", "station", "stn", "the", "and", "at"];

/// A name without its case, accents, punctuation and filler words.
pub fn key(name: &str) -> String {
    let folded = text::fold(&deunicode::deunicode(name).replace('\'', ""));
    let spelt_out = |word| match word {
        "st" | "saint" => "street",
        "rd" => "road",
        "ctr" | "centre" => "center",
        "av" | "ave" => "avenue",
        "sq" => "square",
        "blvd" => "boulevard",
        "pk" => "park",
        "pkwy" => "parkway",
        "hts" => "heights",
        "jct" | "jn" => "junction",
        "mt" => "mount",
        "ln" => "lane",
        "harbor" => "harbour",
        other => without_ordinal(other).unwrap_or(other),
    };
    let mut words: Vec<&str> = folded
        .split(' ')
        .filter(|word| !FILLERS.contains(word))
        .map(spelt_out)
        .collect();
    // "W 4 St" is "West 4th Street", and a route "W" is not.
    if let [first, number, _, ..] = &mut words[..]
        && number.parse::<u16>().is_ok()
    {
        let sides = ["north", "south", "east", "west"];
        *first = sides
            .into_iter()
            .find(|side| side[..1] == **first)
            .unwrap_or(first);
    }
    if words.is_empty() {
        folded
    } else {
        words.join(" ")
    }
}

/// The number of "86th".
fn without_ordinal(word: &str) -> Option<&str> {
    let endings = ["st", "nd", "rd", "th"];
    let number = endings.into_iter().find_map(|it| word.strip_suffix(it))?;
    number.parse::<u16>().is_ok().then_some(number)
}

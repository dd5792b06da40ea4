//! The lines and incidents that match a reader's operator and words.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use linewatch_core::polling::Condition;
use linewatch_core::status::Line;
use linewatch_core::transit::{NameError, Network, text};

use super::item::{Item, has_word, searchable};
use super::view::View;
use crate::web::public::{Board, BoardOperator};

/// Comparing a misspelt name with every stop is slow.
const MOST_SEARCHED_FOR_A_SLIP: usize = 10;

/// One operator's part of the page.
pub struct Section<'a> {
    pub operator: &'a BoardOperator,
    pub is_healthy: bool,
    /// The names of the stops that were searched for.
    pub stops: Vec<&'a str>,
    pub lines: Vec<&'a Line>,
    /// Of every tab.
    pub items: Vec<Item<'a>>,
}

pub fn search<'a>(board: &'a Board, view: &View, now: Timestamp) -> Vec<Section<'a>> {
    let is_wanted =
        |it: &&BoardOperator| view.operator.as_ref().is_none_or(|id| *id == it.status.id);
    let wanted = board.0.iter().filter(is_wanted);
    let mut sections = Vec::from_iter(wanted.map(|it| section(it, &view.search, now)));
    if sections
        .iter()
        .all(|it| it.lines.is_empty() && it.items.is_empty())
    {
        for found in sections.iter_mut().take(MOST_SEARCHED_FOR_A_SLIP) {
            if let Some(name) = nearest_stop(&view.search, &found.operator.view.network) {
                *found = section(found.operator, &name, now);
            }
        }
    }
    sections
}

fn nearest_stop(typed: &str, network: &Network) -> Option<String> {
    match network.find_stations(typed) {
        Err(NameError::NoStop { similar, .. }) if !typed.is_empty() => similar.into_iter().next(),
        _ => None,
    }
}

fn section<'a>(operator: &'a BoardOperator, search: &str, now: Timestamp) -> Section<'a> {
    let status = &operator.status;
    let network = &*operator.view.network;
    let typed = searchable(search);
    // In "metro red" the first word picks the operator, and need not be in the incident.
    let name = text::fold(&searchable(&format!("{} {}", status.id, status.name)));
    let names_operator = |word: &str| word.len() > 2 && text::has_phrase(&name, word);
    let words = Vec::from_iter(text::words(&typed).filter(|word| !names_operator(word)));

    let mut stations = stations_named(search, network);
    if stations.is_empty() {
        stations = stations_named(&words.join(" "), network);
    }
    let serving = HashSet::<&str>::from_iter(stations.iter().flat_map(|id| network.routes_at(id)));
    let at_the_stops = operator
        .lines
        .iter()
        .filter(|it| serving.contains(it.id.as_str()));
    let on_their_lines = HashSet::<&String>::from_iter(at_the_stops.flat_map(|it| &it.incidents));
    let is_named = |line: &Line| {
        let long_name = network.routes.get(&line.id).map_or("", |it| &it.long_name);
        let names = searchable(&format!("{} {long_name}", line.name));
        words.iter().all(|word| has_word(&names, word))
    };
    let is_shown =
        |line: &&Line| words.is_empty() || serving.contains(line.id.as_str()) || is_named(line);

    let items = operator
        .view
        .incidents
        .values()
        .filter_map(|it| Item::new(it, now));
    let matches =
        |item: &Item| on_their_lines.contains(&item.incident.id) || item.has_all(&words, network);
    let stops = stations
        .iter()
        .filter_map(|id| Some(network.stops.get(id)?.name.as_str()));
    Section {
        is_healthy: status.health.condition(now) == Condition::Healthy,
        stops: Vec::from_iter(BTreeSet::from_iter(stops)),
        lines: operator.lines.iter().filter(is_shown).collect(),
        items: items.filter(matches).collect(),
        operator,
    }
}

fn stations_named(typed: &str, network: &Network) -> BTreeSet<String> {
    if typed.trim().is_empty() {
        return BTreeSet::new();
    }
    network.stations_like(typed)
}

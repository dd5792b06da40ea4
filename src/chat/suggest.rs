//! The routes, stops and levels that a form offers. Pure.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use linewatch_core::commute::Level;
use linewatch_core::transit::{Network, name_key, text};

/// Of one operator. No menu shows more.
const MOST_STOPS: usize = 100;

/// An entry in a form's menu.
#[derive(Clone)]
pub struct Choice {
    /// What the form sends back.
    pub value: String,
    pub label: String,
}

impl Choice {
    pub fn new(value: &str, label: &str) -> Self {
        Self {
            value: value.to_owned(),
            label: label.to_owned(),
        }
    }
}

pub fn level_choice(level: Level) -> Choice {
    let label = match level {
        Level::Major => "Major disruptions only",
        Level::Normal => "Whatever changes the ride",
        Level::Everything => "Everything",
    };
    Choice::new(level.name(), label)
}

pub fn suggest_routes(network: &Network, typed: &str) -> Vec<Choice> {
    let routes = network.routes.iter().map(|(id, route)| {
        let name = network.route_name(id);
        if route.long_name.is_empty() || route.long_name == name {
            Choice::new(id, name)
        } else {
            Choice::new(id, &format!("{name} {}", route.long_name))
        }
    });
    let routes: Vec<Choice> = routes.collect();
    let found = containing(&routes, typed);
    if found.is_empty() {
        return spelt_like(&routes, typed);
    }
    found
}

/// Those of the first network come first. Stops that are only spelt like it are offered if no
/// network has any better.
pub fn suggest_stops(networks: &[&Network], typed: &str) -> Vec<Choice> {
    let stations: Vec<_> = networks.iter().map(|it| stations_by_name(it)).collect();
    for search in [containing, spelt_like] {
        let mut labels = Vec::new();
        for (network, stations) in networks.iter().zip(&stations) {
            let names = Vec::from_iter(stations.keys().map(|name| Choice::new(name, name)));
            for name in search(&names, typed).into_iter().take(MOST_STOPS) {
                let namesakes = &stations[name.value.as_str()];
                labels.extend(place_labels(network, name.value, namesakes));
            }
        }
        let mut seen = HashSet::new();
        labels.retain(|label| seen.insert(label.clone()));
        if !labels.is_empty() {
            return labels.iter().map(|it| Choice::new(it, it)).collect();
        }
    }
    Vec::new()
}

fn stations_by_name(network: &Network) -> BTreeMap<&str, BTreeSet<String>> {
    let mut stations: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (id, stop) in &network.stops {
        if stop.parent.is_none() {
            let name = network.stop_name(id);
            stations.entry(name).or_default().insert(id.clone());
        }
    }
    stations
}

/// The name alone, unless several places have it.
fn place_labels(network: &Network, name: String, stations: &BTreeSet<String>) -> Vec<String> {
    match network.places(stations).as_slice() {
        [_] => vec![name],
        places => Vec::from_iter(places.iter().map(|it| network.place_with_routes(it))),
    }
}

fn containing(choices: &[Choice], typed: &str) -> Vec<Choice> {
    let wanted = text::fold(typed);
    let found = ranked(choices, |label| text::fold(label).find(&wanted));
    if !found.is_empty() {
        return found;
    }
    // "86th street" is written "86 St".
    let wanted = name_key(typed);
    ranked(choices, |label| name_key(label).find(&wanted))
}

fn spelt_like(choices: &[Choice], typed: &str) -> Vec<Choice> {
    let nearest = text::nearest(typed, choices.iter().map(|choice| choice.label.as_str()));
    ranked(choices, |label| {
        nearest.iter().position(|near| *near == label)
    })
}

/// The choices that have a rank, the lowest first and then the shortest.
fn ranked(choices: &[Choice], rank_of: impl Fn(&str) -> Option<usize>) -> Vec<Choice> {
    let mut ranked: Vec<(usize, &Choice)> = choices
        .iter()
        .filter_map(|choice| Some((rank_of(&choice.label)?, choice)))
        .collect();
    ranked.sort_by_key(|(rank, choice)| (*rank, choice.label.len(), &choice.value));
    ranked
        .into_iter()
        .map(|(_, choice)| choice.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use linewatch_core::fixtures::TimetableBuilder;
    use linewatch_core::transit::{Position, Stop};

    use super::*;

    /// Each stop is on a route of its own, a tenth of a degree north of the one before.
    fn network(stops: &[(&str, &str)]) -> Network {
        let mut builder = TimetableBuilder::default();
        for (route, _) in stops {
            builder = builder.trip(route, route, 0, &format!("{route} 8:00, end 8:05"));
        }
        let (mut network, _) = builder.build();
        for (tenths, (id, name)) in (400..).zip(stops) {
            let stop = Stop {
                name: (*name).into(),
                position: Position::new(f64::from(tenths) / 10.0, -74.0),
                ..Stop::default()
            };
            network.stops.insert((*id).into(), stop);
        }
        network
    }

    #[test]
    fn namesakes_are_told_apart_and_other_operators_stops_follow() {
        let metro = network(&[("Q", "86 St"), ("R", "86 St"), ("S", "Mill")]);
        let buses = network(&[("B", "86 St Depot"), ("C", "Hill")]);
        let offered = |typed| {
            let choices = suggest_stops(&[&metro, &buses], typed).into_iter();
            Vec::from_iter(choices.map(|choice| choice.value))
        };

        for typed in ["86", "86th street"] {
            assert_eq!(offered(typed), ["86 St (Q)", "86 St (R)", "86 St Depot"]);
        }
        assert_eq!(offered("hill"), ["Hill"]);
    }
}

//! The routes and stops that a form offers as people type. Pure.

use std::collections::BTreeSet;

use linewatch_core::transit::{Network, text};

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

pub fn suggest_routes(network: &Network, typed: &str) -> Vec<Choice> {
    let routes = network.routes.iter().map(|(id, route)| {
        let name = network.route_name(id);
        if route.long_name.is_empty() || route.long_name == name {
            Choice::new(id, name)
        } else {
            Choice::new(id, &format!("{name} {}", route.long_name))
        }
    });
    best_matches(routes.collect(), typed)
}

pub fn suggest_stops(network: &Network, typed: &str) -> Vec<Choice> {
    let names: BTreeSet<&str> = network
        .stops
        .keys()
        .map(|id| network.stop_name(id))
        .collect();
    let stops = names.into_iter().map(|name| Choice::new(name, name));
    best_matches(stops.collect(), typed)
}

/// The labels that contain what was typed, or else those spelt most like it. The best come first.
fn best_matches(choices: Vec<Choice>, typed: &str) -> Vec<Choice> {
    let wanted = text::fold(typed);
    let containing = ranked(&choices, |label| text::fold(label).find(&wanted));
    if !containing.is_empty() {
        return containing;
    }
    let nearest = text::nearest(typed, choices.iter().map(|choice| choice.label.as_str()));
    ranked(&choices, |label| {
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

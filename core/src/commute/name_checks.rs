//! What is wrong with the names in a subscription from the file or the API.

use std::collections::BTreeSet;

use super::filter::Filter;
use super::leg::Leg;
use super::leg_problem::{LegProblem, Remedy};
use super::resolved::Resolved;
use super::routine::Way;
use super::subscription::Spec;
use crate::transit::{Network, text};

impl Spec {
    /// Each is a key and its problem, in the legs on this operator.
    pub fn name_problems(&self, operator: &str, network: &Network) -> Vec<(String, LegProblem)> {
        let mut problems = Vec::new();
        let legs = self.legs.iter().enumerate();
        for (index, leg) in legs.filter(|(_, leg)| leg.operator == operator) {
            let filter = Filter::new(leg, network);
            let mut own = namesakes(leg, &filter, network);
            own.extend(filter.problems);
            if own.is_empty() && !self.back.is_empty() {
                let back = Filter::of(&leg.reversed(), Way::Back, Resolved::default(), network);
                let whys = back.problems.into_iter().map(|(_, why)| why);
                problems.extend(whys.map(|why| ("back".to_owned(), why)));
            }
            let with_path = |(key, why)| (self.key_of_leg(index, key), why);
            problems.extend(own.into_iter().map(with_path));
        }
        problems
    }
}

/// The names that stand for several places, when neither the routes nor the other end settles it.
fn namesakes(leg: &Leg, filter: &Filter, network: &Network) -> Vec<(&'static str, LegProblem)> {
    let mut named: Vec<(&'static str, &String, BTreeSet<String>)> = Vec::new();
    named.extend(
        leg.from
            .iter()
            .map(|it| ("from", it, filter.origins.clone())),
    );
    named.extend(
        leg.to
            .iter()
            .map(|it| ("to", it, filter.destinations.clone())),
    );
    for typed in &leg.stops {
        let mut stations = network.find_stations(typed).cloned().unwrap_or_default();
        stations.retain(|id| network.routes_at(id).any(|route| filter.has_route(route)));
        named.push(("stops", typed, stations));
    }
    let mut problems = Vec::new();
    for (key, typed, stations) in named {
        let places = network.places(&stations);
        if places.len() > 1 {
            let with_id = |place: &BTreeSet<String>| {
                let id = place.first().map_or("", String::as_str);
                format!("{} with the id {id}", network.place_with_routes(place))
            };
            let choices = text::list(&Vec::from_iter(places.iter().map(with_id)), 6);
            let problem = LegProblem {
                cause: format!("\"{typed}\" could be {choices}"),
                remedy: Some(Remedy::TellStopsApart),
            };
            problems.push((key, problem));
        }
    }
    problems
}

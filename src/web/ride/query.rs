//! The query that names a ride or a line, and what can be wrong with it.

use linewatch_core::commute::{Leg, OperatorView, Remedy, Spec};
use linewatch_core::transit::{NameError, Network, text};
use url::form_urlencoded;

use crate::config::Config;

const LONGEST_NAME: usize = 100;
const MOST_ROUTES: usize = 20;
const MOST_CHOICES: usize = 8;

#[derive(Clone, Debug)]
pub struct BadQuery {
    /// The parameter at fault.
    pub key: &'static str,
    pub cause: String,
    /// Labels, and the values that would put it right.
    pub choices: Vec<(String, String)>,
}

impl BadQuery {
    pub fn new(key: &'static str, cause: impl Into<String>) -> Self {
        Self {
            key,
            cause: cause.into(),
            choices: Vec::new(),
        }
    }
}

/// As far as it goes, so that a form can be filled in again. Links gather other parameters on their
/// way, and those are ignored.
pub fn read(query: &str, config: &Config) -> (Leg, Result<(), BadQuery>) {
    let mut leg = Leg::on("");
    let mut operator = None;
    let mut fault = None;
    for (key, value) in form_urlencoded::parse(query.as_bytes()) {
        let value = value.trim();
        let keys = ["operator", "route", "from", "to"];
        let Some(key) = keys.into_iter().find(|it| *it == key && !value.is_empty()) else {
            continue;
        };
        let is_twice = |slot: &mut Option<String>| slot.replace(value.to_owned()).is_some();
        let problem = match key {
            _ if value.chars().count() > LONGEST_NAME => Some("it is longer than any name"),
            _ if value.contains(text::is_command) => Some("it holds a control character"),
            "route" if leg.routes.len() == MOST_ROUTES => Some("it is given too often"),
            "route" => {
                leg.routes.push(value.to_owned());
                None
            }
            "operator" => is_twice(&mut operator).then_some("it is given twice"),
            "from" => is_twice(&mut leg.from).then_some("it is given twice"),
            _ => is_twice(&mut leg.to).then_some("it is given twice"),
        };
        fault = fault.or(problem.map(|problem| BadQuery::new(key, problem)));
    }
    let typed = operator.unwrap_or_default();
    leg.operator = config.operator_in_address(&typed).unwrap_or(typed);
    let outcome = fault.or_else(|| what_is_missing(&leg)).map_or(Ok(()), Err);
    (leg, outcome)
}

fn what_is_missing(leg: &Leg) -> Option<BadQuery> {
    let (key, cause) = match (&leg.from, &leg.to) {
        _ if leg.operator.is_empty() => ("operator", "name an operator"),
        (None, None) if leg.routes.is_empty() => {
            ("from", "name two stops, from and to, or a route")
        }
        (Some(_), None) => ("to", "name the stop to go to"),
        (None, Some(_)) => ("from", "name the stop to leave from"),
        _ => return None,
    };
    Some(BadQuery::new(key, cause))
}

/// While a timetable is still to come, no name is wrong, and the verdict is unknown.
pub fn check_names(leg: &Leg, operator: &OperatorView) -> Result<(), BadQuery> {
    let network = &*operator.network;
    if network.routes.is_empty() {
        if leg.ride().is_none() || operator.awaits_network {
            return Ok(());
        }
        let cause = format!(
            "{} has no timetable here, so name a route and no stops",
            operator.name
        );
        return Err(BadQuery::new("from", cause));
    }
    let is_a_circle = leg
        .ride()
        .is_some_and(|(from, to)| text::fold(from) == text::fold(to));
    if is_a_circle {
        return Err(BadQuery::new("to", "the two stops are the same"));
    }
    let spec = Spec {
        legs: vec![leg.clone()],
        ..Spec::default()
    };
    let Some((key, problem)) = spec.name_problems(&operator.id, network).into_iter().next() else {
        return Ok(());
    };
    let (key, typed) = match key.as_str() {
        "from" => ("from", leg.from.as_deref()),
        "to" => ("to", leg.to.as_deref()),
        _ => ("route", None),
    };
    Err(BadQuery {
        key,
        cause: problem.with_advice(advice),
        choices: typed
            .map(|typed| choices(typed, network))
            .unwrap_or_default(),
    })
}

fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::TellStopsApart => "give its id, or a route",
        Remedy::SplitRide => "for a ride with a change, ask for each part",
    }
}

/// Nothing if the name stands for one place, and so is not what is wrong.
fn choices(typed: &str, network: &Network) -> Vec<(String, String)> {
    let names = match network.find_stations(typed) {
        Ok(stations) => {
            let places = network.places(stations);
            let by_id = |place| Some((network.place_with_routes(place), place.first()?.clone()));
            let all = places.iter().filter(|_| places.len() > 1).filter_map(by_id);
            return all.take(MOST_CHOICES).collect();
        }
        Err(NameError::NoStop { similar, .. }) => similar,
        Err(NameError::SeveralStops { names, .. }) => names,
        Err(_) => Vec::new(),
    };
    let by_name = |name: String| (name.clone(), name);
    names.into_iter().take(MOST_CHOICES).map(by_name).collect()
}

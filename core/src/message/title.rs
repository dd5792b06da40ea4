//! The parts of an incident's title: the line, what is wrong, and the tone.

use std::collections::HashSet;

use super::card::Tone;
use crate::commute::Story;
use crate::transit::{Effect, Named, Severity, Topic, text};

/// How many routes a title names.
const ROUTES_IN_TITLE: usize = 4;
const ALL_ROUTES_CHARS: usize = 1000;

/// The routes concerned, or else the stops, or else the operator.
pub fn line(story: &Story) -> String {
    let routes = distinct_names(&story.routes);
    let stops = known_stops(story);
    let line = match routes.as_slice() {
        [only] => route(only),
        [] if (1..=2).contains(&stops.len()) => text::list(&stops, 2),
        [] => story.operator_name.clone(),
        several if several.iter().all(|name| is_bare(name)) => {
            format!("Routes {}", text::list(several, ROUTES_IN_TITLE))
        }
        mixed => {
            let named: Vec<String> = mixed.iter().map(|name| route(name)).collect();
            text::list(&named, ROUTES_IN_TITLE)
        }
    };
    text::shorten(&line, 80)
}

/// A sentence that names the routes, if there are more than a title has room for.
pub fn all_routes(story: &Story) -> Option<String> {
    if story.routes.len() <= ROUTES_IN_TITLE {
        return None;
    }
    let names = distinct_names(&story.routes).join(", ");
    Some(text::shorten(
        &format!("Routes: {names}."),
        ALL_ROUTES_CHARS,
    ))
}

/// A number or a letter alone does not read as a route's name.
fn is_bare(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit()) || name.chars().count() <= 2
}

pub fn route(name: &str) -> String {
    if is_bare(name) {
        format!("Route {name}")
    } else {
        name.to_owned()
    }
}

/// What is wrong. One cancelled train must not read as a closed line.
pub fn what(story: &Story) -> &'static str {
    match story.shown_effect() {
        Effect::NoService if story.only_trips && story.stops.is_empty() => "Trip cancelled",
        Effect::NoService if story.only_trips => "Trip not stopping",
        Effect::Delays if story.only_trips => "Trip delayed",
        effect if !effect.is_stated() && story.topic == Topic::Accessibility => {
            Effect::AccessibilityIssue.label()
        }
        effect => effect.label(),
    }
}

pub fn tone(story: &Story) -> Tone {
    match (story.shown_effect(), story.severity) {
        _ if story.start().is_some() => Tone::Planned,
        (Effect::NoService, _) | (_, Severity::Severe) => Tone::Severe,
        (effect, severity) if effect >= Effect::Detour || severity == Severity::Warning => {
            Tone::Warning
        }
        _ => Tone::Info,
    }
}

fn distinct_names(named: &[Named]) -> Vec<&str> {
    let mut seen = HashSet::new();
    named
        .iter()
        .map(|each| each.name.as_str())
        .filter(|name| seen.insert(*name))
        .collect()
}

/// The names of its stops. A stop that is known only by its id is left out, unless that is a word.
pub fn known_stops(story: &Story) -> Vec<&str> {
    let is_bare_id = |name: &str| {
        story.stops.iter().any(|stop| stop.id == name)
            && !name.chars().all(|c| c.is_alphabetic() || c == ' ')
    };
    distinct_names(&story.stops)
        .into_iter()
        .take(200)
        .filter(|name| !is_bare_id(name))
        .collect()
}

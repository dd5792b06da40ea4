//! The parts of an incident's title: the line, what is wrong, and the tone.

use std::collections::HashSet;

use super::card::Tone;
use crate::commute::{Headline, Story, TouchedLeg};
use crate::transit::{Effect, Named, Severity, Topic, text};

/// How many routes a title names.
const ROUTES_IN_TITLE: usize = 4;
const HEADLINE_CHARS: usize = 100;
const ALL_ROUTES_CHARS: usize = 1000;

/// The routes concerned, or else the stops, or else the operator.
pub fn line(story: &Story) -> String {
    let routes = distinct_names(&story.routes);
    let stops = known_stops(story);
    let line = match routes.as_slice() {
        [only] => match &story.long_route_name {
            Some(long_name) => format!("{} ({long_name})", route(only)),
            None => route(only),
        },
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
    let names = distinct_names(&story.routes);
    if names.len() <= ROUTES_IN_TITLE {
        return None;
    }
    let names = names.join(", ");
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

impl Headline {
    /// What is wrong, without saying where.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Effect(effect) => effect.label(),
            Self::Topic(Topic::Accessibility) => Effect::AccessibilityIssue.label(),
            Self::Topic(Topic::Parking) => "Parking",
            Self::Topic(Topic::Bikes) => "Bikes",
            Self::Topic(_) => Effect::Unknown.label(),
            Self::Amenity => "Station notice",
            Self::Resuming => "Service update",
            Self::TripCancelled => "Trip cancelled",
            Self::TripNotStopping => "Trip not stopping",
            Self::TripDelayed => "Trip delayed",
            Self::PartSuspended(_) => "Partly suspended",
            Self::NotStopping(_) => "Stop not served",
            Self::Closure => "Closure",
            Self::Disruption => "Disruption",
        }
    }

    /// What is wrong and where, if the place has a name and that is short.
    pub fn with_place(&self) -> Option<String> {
        let words = match self {
            Self::PartSuspended(Some((first, last))) => {
                format!("No service between {first} and {last}")
            }
            Self::NotStopping(names) if !names.is_empty() => {
                format!("Not stopping at {}", text::list(names, 2))
            }
            _ => return None,
        };
        (words.chars().count() <= HEADLINE_CHARS).then_some(words)
    }

    pub fn label(&self) -> String {
        self.with_place().unwrap_or_else(|| self.kind().to_owned())
    }

    pub fn tone(&self) -> Tone {
        match self {
            Self::Effect(Effect::NoService) | Self::PartSuspended(_) => Tone::Severe,
            Self::NotStopping(_) | Self::Closure => Tone::Severe,
            Self::Effect(effect) if *effect >= Effect::Detour => Tone::Warning,
            Self::TripCancelled | Self::TripNotStopping | Self::TripDelayed => Tone::Warning,
            Self::Disruption => Tone::Warning,
            Self::Effect(_) | Self::Topic(_) | Self::Amenity | Self::Resuming => Tone::Info,
        }
    }
}

pub fn tone(story: &Story) -> Tone {
    match (story.headline.tone(), story.severity) {
        _ if story.start().is_some() => Tone::Planned,
        (tone, Severity::Severe) if tone != Tone::Info => Tone::Severe,
        (_, Severity::Severe) if story.headline == Headline::Effect(Effect::Unknown) => {
            Tone::Severe
        }
        (Tone::Info, Severity::Severe | Severity::Warning) => Tone::Warning,
        (tone, _) => tone,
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

/// Which legs of a commute with changes it touches.
pub fn legs(story: &Story) -> Option<String> {
    let leg = |touched: &TouchedLeg| match (&touched.from, &touched.to) {
        (Some(from), Some(to)) => format!("{} to {}", from.name, to.name),
        _ => format!("leg {}", touched.leg + 1),
    };
    let mut legs: Vec<String> = story.legs.iter().map(leg).collect();
    legs.dedup();
    let legs = text::shorten(&text::list(&legs, 3), 200);
    (!legs.is_empty()).then(|| format!("On your ride: {legs}"))
}

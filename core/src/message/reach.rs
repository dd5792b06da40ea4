//! An alert's reach and its evidence, in plain words.

use std::collections::BTreeMap;

use super::title;
use crate::reach::{Evidence, Part, Place, Reach, Rule};
use crate::transit::{Id, Mode, Network, text};

const MOST_NAMES: usize = 5;

/// What it touches: "Red Line between Birch and Elm". Routes that share a place are said together.
pub fn touched(reach: &Reach, network: &Network) -> Vec<String> {
    let mut services: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for part in &reach.parts {
        let place = place(&part.place, network) + &direction(part, network);
        let names = services.entry(place).or_default();
        let name = service(part, network);
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let line = |(place, names): (String, Vec<String>)| text::list(&names, MOST_NAMES) + &place;
    let mut lines: Vec<String> = services.into_iter().map(line).collect();
    if lines.is_empty() {
        let whom = match reach.unplaced_text {
            Some(_) => "those whose routes or stops its text names",
            None => "no route or stop of the timetable",
        };
        lines.push(whom.to_owned());
    }
    lines
}

pub fn evidence(reach: &Reach) -> Vec<String> {
    reach.evidence.iter().map(explain).collect()
}

/// For `why` and `check`: a line for what it touches, and one for each piece of evidence.
pub fn lines(reach: &Reach, network: &Network) -> Vec<String> {
    let touched = touched(reach, network);
    let mut shown = touched[..touched.len().min(MOST_NAMES)].join("; ");
    if touched.len() > MOST_NAMES {
        shown += &format!("; and {} more", touched.len() - MOST_NAMES);
    }
    let mut lines = vec![format!("It touches {shown}.")];
    lines.extend(evidence(reach).iter().map(|line| format!("  {line}")));
    lines
}

fn service(part: &Part, network: &Network) -> String {
    let route = part.route.as_ref();
    let route = route.map(|id| title::route(network.route_name(id)));
    let agency = part.agency.as_ref().map(|id| {
        let name = network.agencies.get(id.as_str());
        format!(" of {}", name.map_or(id.as_str(), String::as_str))
    });
    match (route, &part.trip) {
        (Some(route), Some(trip)) => {
            let day = trip.date.map(|date| format!(" on {date}"));
            format!("trip {} of {route}{}", trip.id, day.unwrap_or_default())
        }
        (Some(route), None) => route,
        (None, _) => {
            let kind = part.mode.map_or("route", vehicle);
            format!("every {kind}{}", agency.unwrap_or_default())
        }
    }
}

fn vehicle(mode: Mode) -> &'static str {
    match mode {
        Mode::Tram => "tram",
        Mode::Metro => "metro line",
        Mode::Rail => "railway line",
        Mode::Bus => "bus",
        Mode::Ferry => "ferry",
        Mode::Cableway => "cable car",
        Mode::Funicular => "funicular",
    }
}

fn place(place: &Place, network: &Network) -> String {
    let name = |id: &Id| network.stop_name(id).to_owned();
    let mut names: Vec<String> = place.stations().map(name).collect();
    names.sort();
    names.dedup();
    let names = text::list(&names, MOST_NAMES);
    match place {
        Place::Everywhere => String::new(),
        Place::Stops(_) => format!(" for those who board or leave at {names}"),
        Place::Track {
            ends: Some([first, last]),
            ..
        } => format!(" between {} and {}", name(first), name(last)),
        Place::Track { .. } => format!(" through {names}"),
    }
}

/// Riders know a direction by where its longest trips end.
fn direction(part: &Part, network: &Network) -> String {
    let Some(direction) = part.direction.filter(|_| part.trip.is_none()) else {
        return String::new();
    };
    let route = part.route.as_ref();
    let route = route.and_then(|id| network.routes.get(id.as_str()));
    let patterns = route.into_iter().flat_map(|route| &route.patterns);
    let that_way = patterns.filter(|pattern| pattern.direction == Some(direction));
    let longest = that_way.max_by_key(|pattern| pattern.stations.len());
    match longest.and_then(|pattern| pattern.stations.last()) {
        Some(end) => format!(", towards {}", network.stop_name(end)),
        None => format!(", in direction {direction}"),
    }
}

fn explain(evidence: &Evidence) -> String {
    let rule = match evidence.rule {
        Rule::NamedInText => "The feed does not say what is affected, and the text does",
        Rule::OnTheTrack => "It is on the track, so it touches all who pass",
        Rule::AtStops => "It is at a stop, so it spares those who stay aboard",
        Rule::RunsOnly => "Only this part runs, so it touches the rest",
        Rule::WholeRoute => "It is not limited to a place",
        Rule::DelaySpreads => "A delay spreads along the route",
        Rule::RestRunsWell => "The delay does not spread",
        Rule::Direction => "It is in one direction",
        Rule::PlatformDirection => "The feed lists the platforms of one direction only",
        Rule::BetweenListedStops => "It covers what lies between the stops that the feed lists",
        Rule::OnlyInAdvice => "The feed lists a stop that is only advice or the cause",
        Rule::Unsure => "The place is not certain, so the text narrows nothing",
        Rule::UnknownStop => "The timetable lacks a stop, so it touches the whole route",
        Rule::UnknownTrip => "The timetable lacks a trip, so it goes by route and stops",
    };
    match evidence.quote.as_str() {
        "" => format!("{rule}."),
        quote => format!("{rule}: \"{quote}\""),
    }
}

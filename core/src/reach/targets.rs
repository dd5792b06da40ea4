//! What an alert's selectors are about, gathered by route and trip.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Part, Place, Reach, Rule, TripCall, TripRun};
use super::track::{Stations, Track};
use crate::transit::{Alert, Id, Mode, Network, Schedule, Section, Selector, Trip};

/// Further trips fall back to their route, which bounds what is stored with an alert.
const MOST_TRIPS_WITH_CALLS: usize = 200;

/// Past this many pairs of a route and a stop that are listed apart, a route gets only the stops
/// that it serves. That keeps the work and what is stored in proportion to the alert.
const MOST_PAIRS: usize = 2_000;

/// A route or a trip, before the text has placed the trouble on it.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Its place is `Everywhere`.
    pub whole: Part,
    /// The stops that the feed lists, as it has them, so often platforms.
    pub stops: BTreeSet<Id>,
    /// A selector names the route with no stop. The stops are then only a hint.
    pub is_listed_whole: bool,
    /// The stops are all of a section, so nothing more lies between them.
    pub is_section: bool,
}

impl Target {
    pub fn stations(&self, network: &Network) -> Stations {
        let stations = self.stops.iter().map(|stop| network.station(stop));
        stations.map(Id::from).collect()
    }
}

/// Selectors with no route, trip or stop go straight into `reach`.
pub fn of_selectors(
    alert: &Alert,
    network: &Network,
    schedule: Option<&Schedule>,
    reach: &mut Reach,
) -> Vec<Target> {
    let mut targets: BTreeMap<Selector, Target> = BTreeMap::new();
    let mut lone_stops = Vec::new();
    let of_sections = BTreeSet::from_iter(alert.sections.iter().flat_map(Section::selectors));
    for selector in alert
        .selectors
        .iter()
        .filter(|it| !of_sections.contains(it))
    {
        if selector.route.is_none() && selector.trip.is_none() {
            match selector.stop {
                Some(_) => lone_stops.push(selector),
                None => reach.parts.push(part_of(selector, network)),
            }
            continue;
        }
        let without_stop = Selector {
            stop: None,
            ..selector.clone()
        };
        let has_room = targets.len() < MOST_TRIPS_WITH_CALLS;
        let target = targets.entry(without_stop).or_insert_with(|| Target {
            whole: service_of(selector, network, schedule, has_room, reach),
            ..Target::default()
        });
        target.add(selector);
    }

    let mut targets: Vec<Target> = targets.into_values().collect();
    targets.extend(alert.sections.iter().map(|it| of_section(it, network)));
    // With no route to go by, a trip that the timetable lacks is only its stops.
    let unplaced = targets.extract_if(.., |target| target.whole.route.is_none());
    let lone_stations: Stations = unplaced.flat_map(|t| t.stations(network)).collect();
    if !lone_stations.is_empty() {
        reach.parts.push(at_stops(Part::default(), lone_stations));
    }
    if targets.is_empty() {
        return of_lone_stops(&lone_stops, network, reach);
    }
    // A stop with no route stands for the routes that the alert names.
    let lone_stops = Vec::from_iter(lone_stops.iter().filter_map(|it| it.stop.as_ref()));
    if targets.len() * lone_stops.len() > MOST_PAIRS && targets.len() > 1 {
        share_out(&lone_stops, &mut targets, network, reach);
        return targets;
    }
    for target in &mut targets {
        target.stops.extend(lone_stops.iter().copied().cloned());
    }
    targets
}

/// Gives each target the stops on its own route. The rest are one part, for whoever uses them.
fn share_out(stops: &[&Id], targets: &mut [Target], network: &Network, reach: &mut Reach) {
    let named = BTreeSet::from_iter(targets.iter().filter_map(|it| it.whole.route.clone()));
    let mut by_route: BTreeMap<&str, Vec<&Id>> = BTreeMap::new();
    let mut elsewhere = Stations::new();
    for stop in stops {
        let station = network.station(stop);
        let serving = network.routes_at(station);
        let own = Vec::from_iter(serving.filter(|route| named.contains(*route)));
        if own.is_empty() {
            elsewhere.insert(station.into());
        }
        for route in own {
            by_route.entry(route).or_default().push(stop);
        }
    }
    if !elsewhere.is_empty() {
        reach.parts.push(at_stops(Part::default(), elsewhere));
    }
    // One stop that the timetable lacks keeps the list from narrowing any route.
    let is_unknown = |id: &&&Id| !network.stops.contains_key(network.station(id));
    let unknown = stops.iter().find(is_unknown);
    for target in targets {
        let route = target.whole.route.as_deref().unwrap_or_default();
        // A route that serves none of them must still be known to have stops listed.
        let own = by_route.get(route).map_or(&stops[..1], Vec::as_slice);
        let own = own.iter().chain(unknown);
        target.stops.extend(own.copied().cloned());
    }
}

/// A section that cannot be found on its route narrows nothing.
fn of_section(section: &Section, network: &Network) -> Target {
    let route = spelt_as_in_timetable(&section.route, network);
    let named = section.stops.iter().map(|id| network.station(id).into());
    let named = Vec::from_iter(named);
    let stations = Track::of(&route, network).and_then(|track| track.section(&named));
    Target {
        whole: Part {
            route: Some(route),
            direction: section.direction,
            ..Part::default()
        },
        is_listed_whole: stations.is_none(),
        is_section: stations.is_some(),
        stops: stations.unwrap_or_default(),
    }
}

/// Stops with no route stand for every route that calls there.
pub fn of_lone_stops(selectors: &[&Selector], network: &Network, reach: &mut Reach) -> Vec<Target> {
    let mut targets: BTreeMap<(&str, Option<u8>), Target> = BTreeMap::new();
    let mut stations: BTreeMap<Part, Stations> = BTreeMap::new();
    for selector in selectors {
        let station = network.station(selector.stop.as_deref().unwrap_or_default());
        let part = part_of(selector, network);
        let mut serving = network.routes_at(station).peekable();
        if serving.peek().is_none() {
            stations
                .entry(part.clone())
                .or_default()
                .insert(station.into());
        }
        for route in serving.filter(|route| part.may_be_about(route, network)) {
            let target = targets.entry((route, selector.direction)).or_default();
            target.whole.route = Some(route.into());
            target.whole.direction = selector.direction;
            target.add(selector);
        }
    }
    let unserved = stations.into_iter().map(|(part, ids)| at_stops(part, ids));
    reach.parts.extend(unserved);
    targets.into_values().collect()
}

fn at_stops(part: Part, stations: Stations) -> Part {
    Part {
        place: Place::Stops(stations),
        ..part
    }
}

impl Target {
    fn add(&mut self, selector: &Selector) {
        self.stops.extend(selector.stop.clone());
        self.is_listed_whole |= selector.stop.is_none();
    }
}

impl Part {
    /// Whether the route has the part's mode and agency. What is not known rules nothing out.
    pub fn may_be_about(&self, route: &str, network: &Network) -> bool {
        let Some(route) = network.routes.get(route) else {
            return true;
        };
        let modes = self.mode.zip(route.route_type.and_then(Mode::of));
        let agencies = self.agency.as_deref().zip(route.agency.as_deref());
        modes.is_none_or(|(own, other)| own == other)
            && agencies.is_none_or(|(own, other)| own == other)
    }
}

/// An agency that the timetable lacks may be any of its own, under another id.
fn part_of(selector: &Selector, network: &Network) -> Part {
    let is_known = |id: &Id| {
        let mut routes = network.routes.values();
        network.agencies.contains_key(id.as_str())
            || routes.any(|route| route.agency.as_deref() == Some(id))
    };
    Part {
        agency: selector.agency.clone().filter(is_known),
        mode: selector.route_type.and_then(Mode::of),
        direction: selector.direction,
        ..Part::default()
    }
}

fn service_of(
    selector: &Selector,
    network: &Network,
    schedule: Option<&Schedule>,
    with_calls: bool,
    reach: &mut Reach,
) -> Part {
    let (route, direction) = network.service_of(selector);
    let mut part = Part {
        route: route.map(|id| spelt_as_in_timetable(id, network)),
        direction,
        ..Part::default()
    };
    let Some(id) = &selector.trip else {
        return part;
    };
    let trip = schedule.and_then(|schedule| schedule.trip(id));
    match trip {
        Some(trip) => {
            // The feed's own id may be one that the timetable lacks.
            let is_known = |id: &Id| network.routes.contains_key(id.as_str());
            part.route = part.route.filter(is_known).or(Some(trip.route().into()));
            part.direction = part.direction.or(trip.direction());
        }
        None if schedule.is_some() => reach.note(Rule::UnknownTrip, id),
        None => {}
    }
    let calls = trip.filter(|_| with_calls);
    part.trip = Some(TripRun {
        id: id.clone(),
        date: selector.start_date,
        calls: calls.map_or_else(Vec::new, |trip| calls_of(trip, selector, network)),
    });
    part
}

fn spelt_as_in_timetable(route: &str, network: &Network) -> Id {
    let in_other_case = || {
        network
            .routes
            .keys()
            .find(|id| id.eq_ignore_ascii_case(route))
    };
    match network.routes.contains_key(route) {
        true => route.into(),
        false => in_other_case().map_or(route, String::as_str).into(),
    }
}

/// A trip with a frequency has times only when the selector says which run is meant.
fn calls_of(trip: Trip, selector: &Selector, network: &Network) -> Vec<TripCall> {
    let first_departure = trip.calls().next().map_or(0, |call| call.departure);
    let shift = match selector.start_time {
        _ if !trip.has_times() => None,
        Some(start) if trip.is_frequency_based() => start.checked_sub(first_departure),
        None if trip.is_frequency_based() => None,
        _ => Some(0),
    };
    let calls = trip.calls().map(|call| {
        let time = shift.and_then(|shift| call.departure.checked_add(shift));
        TripCall(network.station(call.stop).into(), time)
    });
    calls.collect()
}

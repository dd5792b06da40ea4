//! The legs of a ride: which namesakes are meant, and where the changes are.

use std::collections::BTreeSet;

use super::routes;
use super::stops::{self, Place};
use crate::commute::{Filter, Leg};
use crate::conversation::grammar::{Part, Scope};
use crate::conversation::question::Gap;
use crate::conversation::read::Name;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::journey::{Graph, Journey};
use crate::transit::text;

/// Words that fit more names than this are not settled by the other end of the ride alone.
const MOST_NAMES_FOR_ONE: usize = 4;

/// A stop that the person named, and how they go on from it.
pub struct Waypoint<'a> {
    pub typed: String,
    /// The form's field.
    pub key: &'static str,
    pub places: Vec<Place<'a>>,
    pub is_walked_from: bool,
}

/// A route that the person named, as its operator's id and its own. A line has one for each branch.
type Line = Vec<(String, String)>;

impl<'a> Waypoint<'a> {
    pub fn new(
        talk: Talk<'a>,
        name: &Name,
        key: &'static str,
        operator: Option<&str>,
    ) -> Outcome<Self> {
        let places =
            stops::candidates(talk, &name.text, operator).map_err(|stop| stop.about(key))?;
        Ok(Self::known(&name.text, key, places))
    }

    pub fn known(typed: &str, key: &'static str, places: Vec<Place<'a>>) -> Self {
        Self {
            typed: typed.to_owned(),
            key,
            places,
            is_walked_from: false,
        }
    }
}

pub fn legs(talk: Talk, scope: &Scope, is_step_free: bool) -> Outcome<Vec<Leg>> {
    let mut waypoints: Vec<Waypoint> = Vec::new();
    let mut lines = Vec::new();
    let mut last: Option<&Name> = None;
    for part in &scope.parts {
        let operator = part.operator.as_deref();
        for route in &part.routes {
            lines.push(routes::line(talk, route, operator).map_err(|stop| stop.about("routes"))?);
        }
        if let Some(previous) = waypoints.last_mut() {
            previous.is_walked_from = part.is_walk || part.from.is_some();
        }
        for (key, name) in stops_of(part) {
            match waypoints.last_mut() {
                Some(previous)
                    if last.is_some_and(|it| it.is_like(name)) && scope.parts.len() > 1 =>
                {
                    previous.is_walked_from = part.is_walk;
                }
                _ => waypoints.push(Waypoint::new(talk, name, key, operator)?),
            }
            last = Some(name);
        }
    }
    let mut legs = through(talk, waypoints, &lines, is_step_free)?;
    for part in &scope.parts {
        let operator = part.operator.as_ref().filter(|_| !part.is_walk);
        if let Some(id) = operator.filter(|id| legs.iter().all(|leg| leg.operator != **id)) {
            let name = talk.world.get(id).map_or(id, |operator| &operator.name);
            return Err(Stop::refuse(format!("That ride is not on {name}.")).about("operator"));
        }
        if let ([leg], false) = (&mut legs[..], part.stops.is_empty()) {
            leg.stops = part.stops.iter().map(|it| it.text.clone()).collect();
        } else if !part.stops.is_empty() {
            return Err(Stop::refuse("For a change, say \"via\" before its stop."));
        }
    }
    Ok(legs)
}

fn stops_of(part: &Part) -> impl Iterator<Item = (&'static str, &Name)> {
    let from = part.from.iter().map(|name| ("from", name));
    let via = part.via.iter().map(|name| ("via", name));
    from.chain(via)
        .chain(part.to.iter().map(|name| ("to", name)))
}

pub fn through<'a>(
    talk: Talk<'a>,
    mut waypoints: Vec<Waypoint<'a>>,
    lines: &[Line],
    is_step_free: bool,
) -> Outcome<Vec<Leg>> {
    let names =
        |it: &Waypoint| BTreeSet::from_iter(it.places.iter().map(|it| it.name().to_owned()));
    let are_vague = Vec::from_iter(
        waypoints
            .iter()
            .map(|it| names(it).len() > MOST_NAMES_FOR_ONE),
    );
    narrow(&mut waypoints, lines);
    let mut places = Vec::new();
    for index in 0..waypoints.len() {
        let Waypoint {
            typed,
            key,
            places: options,
            ..
        } = &waypoints[index];
        let place = stops::choose(talk, typed, options.clone()).map_err(|stop| stop.about(key))?;
        if are_vague[index] && options.len() == 1 {
            let question = format!("Which \"{typed}\"?");
            talk.confirm(&question, &place.label())
                .map_err(|stop| stop.about(key))?;
        }
        waypoints[index].places = vec![place.clone()];
        narrow(&mut waypoints, lines);
        places.push(place);
    }
    let ([first, .., last], false) = (&places[..], places.first() == places.last()) else {
        return Err(Stop::refuse("A ride must end at another stop than it starts.").about("to"));
    };
    let mut legs = Vec::new();
    for (pair, waypoint) in places.windows(2).zip(&waypoints) {
        if waypoint.is_walked_from && !pair[0].is_a_walk_from(&pair[1]) {
            let (end, start) = (pair[0].name(), pair[1].name());
            return Err(Stop::refuse(format!(
                "{end} is a long way from {start}. For two commutes, give one at a time."
            )));
        }
        if !waypoint.is_walked_from && pair[0] != pair[1] {
            legs.extend(hop(talk, [&pair[0], &pair[1]], lines, is_step_free)?);
        }
    }
    let direct = first
        .ride_to(last, &[])
        .filter(|leg| lines.is_empty() && calls_at(leg, &places));
    let legs = direct.map_or(legs, |leg| vec![leg]);
    let is_ridden = |line: &Line| legs.iter().any(|leg| is_on(leg, line, talk));
    // Of several routes for one ride, as in "4/5/6", one is enough.
    let is_as_named =
        lines.iter().all(is_ridden) || (legs.len() == 1 && lines.iter().any(is_ridden));
    if legs.is_empty() || !is_as_named {
        let ends = format!("from {} to {}", first.name(), last.name());
        return Err(Stop::refuse(format!("That route does not run {ends}.")).about("routes"));
    }
    Ok(legs)
}

/// Whether the ride passes all the places, so that "via" one of them is no change.
fn calls_at(leg: &Leg, places: &[Place]) -> bool {
    let passed = Filter::new(leg, &places[0].operator.network).stations;
    let is_passed =
        |it: &Place| it.operator.id == leg.operator && !it.stations.is_disjoint(&passed);
    places.iter().all(is_passed)
}

fn is_on(leg: &Leg, line: &Line, talk: Talk) -> bool {
    talk.world.get(&leg.operator).is_some_and(|operator| {
        let filter = Filter::new(leg, &operator.network);
        line.iter()
            .any(|(own, id)| *own == leg.operator && filter.ride_on(id).is_some())
    })
}

fn routes_of(lines: &[Line], operator: &str) -> Vec<String> {
    let own = lines.iter().flatten().filter(|(own, _)| own == operator);
    let mut ids = Vec::from_iter(own.map(|(_, id)| id.clone()));
    ids.sort();
    ids.dedup();
    ids
}

/// Keeps the namesakes that are on a named route, and then those with a ride to the next stop.
fn narrow(waypoints: &mut [Waypoint], lines: &[Line]) {
    for waypoint in waypoints.iter_mut() {
        prefer(&mut waypoint.places, |place| {
            let named = routes_of(lines, &place.operator.id);
            named.iter().any(|id| place.routes().contains(id.as_str()))
        });
    }
    for index in 1..waypoints.len() {
        let [from, to] = &mut waypoints[index - 1..=index] else {
            continue;
        };
        let runs = |from: &Place, to: &Place| from.ride_to(to, &[]).is_some();
        if from.places.len() + to.places.len() > 2 && !from.is_walked_from {
            prefer(&mut from.places, |own| {
                to.places.iter().any(|other| runs(own, other))
            });
            prefer(&mut to.places, |own| {
                from.places.iter().any(|other| runs(other, own))
            });
        }
    }
}

fn prefer<'a>(places: &mut Vec<Place<'a>>, is_better: impl Fn(&Place<'a>) -> bool) {
    if places.iter().any(&is_better) {
        places.retain(is_better);
    }
}

fn hop(
    talk: Talk,
    [from, to]: [&Place; 2],
    lines: &[Line],
    is_step_free: bool,
) -> Outcome<Vec<Leg>> {
    let mut named = routes_of(lines, &from.operator.id);
    named.retain(|id| from.ride_to(to, std::slice::from_ref(id)).is_some());
    if let Some(leg) = from.ride_to(to, &named) {
        return Ok(vec![leg]);
    }
    let graph = Graph::new(
        talk.operator_views()
            .map(|it| (it.id.as_str(), &*it.network)),
    );
    let journeys = graph.journeys(&from.for_search(), &to.for_search(), is_step_free);
    let is_exact = |journey: &Journey| {
        let ends = journey.rides.first().zip(journey.rides.last());
        ends.is_some_and(|(first, last)| from.is_named_as(&first.from) && to.is_named_as(&last.to))
    };
    let has_exact = journeys.iter().any(is_exact);
    let journeys = journeys.iter().filter(|it| is_exact(it) || !has_exact);
    let label = |it: &Journey| label(talk, it, has_exact);
    let mut options = Vec::from_iter(journeys.map(|it| (label(it), legs_of(talk, it))));
    let named_in = |legs: &[Leg]| {
        let is_ridden = |line: &&Line| legs.iter().any(|leg| is_on(leg, line, talk));
        lines.iter().filter(is_ridden).count()
    };
    let most = options.iter().map(|(_, legs)| named_in(legs)).max();
    options.retain(|(_, legs)| Some(named_in(legs)) == most);
    let ends = format!("from {} to {}", from.name(), to.name());
    if options.is_empty() {
        let kind = if is_step_free { "step-free way" } else { "way" };
        return Err(Stop::refuse(format!(
            "I find no {kind} {ends} with two changes or fewer. Say \"via\" and where you change."
        ))
        .about("to"));
    }
    let question = format!("Which way do you go {ends}?");
    let picked = match &options[..] {
        // It starts or ends at another stop than they said.
        [(label, legs)] if !has_exact => talk.confirm(&question, label).map(|()| legs.clone()),
        _ => talk.pick(&question, options),
    };
    picked.map_err(|stop| stop.about("via").with_gap(Gap::Via))
}

fn legs_of(talk: Talk, journey: &Journey) -> Vec<Leg> {
    let rides = journey.rides.iter();
    let legs =
        rides.filter_map(|it| Some(stops::ride(talk.world.get(&it.operator)?, &it.from, &it.to)));
    legs.collect()
}

/// "Change at Central (Red Line, Blue Line)".
fn label(talk: Talk, journey: &Journey, has_named_ends: bool) -> String {
    let mut routes = Vec::new();
    let mut ends = Vec::new();
    for ride in &journey.rides {
        if let Some(network) = talk.world.get(&ride.operator).map(|it| &it.network) {
            routes.push(network.route_name(&ride.route));
            ends.push([&ride.from, &ride.to].map(|id| network.stop_name(id)));
        }
    }
    let routes = routes.join(", ");
    match &ends[..] {
        [[from, to]] => format!("{from} to {to} ({routes})"),
        [[from, _], .., [_, to]] if !has_named_ends => format!("{from} to {to} ({routes})"),
        _ => {
            let changes = Vec::from_iter(ends.windows(2).map(|pair| pair[0][1]));
            format!("Change at {} ({routes})", text::list(&changes, 3))
        }
    }
}

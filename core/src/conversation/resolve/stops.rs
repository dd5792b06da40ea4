//! The places that a typed name may stand for, among all the operators.

use std::collections::BTreeSet;

use crate::commute::{Leg, OperatorView, Spec};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::journey;
use crate::transit::{Likeness, NameError, Namesakes, Network, name_key, text};

const LONGEST_WALK_METRES: f64 = 2_000.0;
/// With more, the name says too little.
const MOST_CANDIDATES: usize = 60;

#[derive(Clone)]
pub struct Place<'a> {
    pub operator: &'a OperatorView,
    pub stations: Namesakes,
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.operator.id == other.operator.id && self.stations == other.stations
    }
}

impl Place<'_> {
    pub fn name(&self) -> &str {
        let first = self.stations.first();
        first.map_or("", |id| self.operator.network.stop_name(id))
    }

    /// With what tells it from its namesakes.
    pub fn label(&self) -> String {
        self.operator.network.place_with_routes(&self.stations)
    }

    /// Whether the station is this place's, or one of its name beside it.
    pub fn is_named_as(&self, station: &str) -> bool {
        name_key(self.operator.network.stop_name(station)) == name_key(self.name())
    }

    /// With no positions, the person is taken at their word.
    pub fn is_a_walk_from(&self, other: &Self) -> bool {
        let position = |it: &Self| it.operator.network.position(it.stations.first()?);
        let both = position(self).zip(position(other));
        both.is_none_or(|(own, other)| own.metres_to(other) <= LONGEST_WALK_METRES)
    }

    pub fn routes(&self) -> BTreeSet<&str> {
        let network = &self.operator.network;
        self.stations
            .iter()
            .flat_map(|id| network.routes_at(id))
            .collect()
    }

    pub fn for_search(&self) -> journey::Place {
        journey::Place {
            operator: self.operator.id.clone(),
            stations: self.stations.clone(),
        }
    }

    /// The ride to another place with no change, on one of `routes` unless that is empty.
    pub fn ride_to(&self, other: &Self, routes: &[String]) -> Option<Leg> {
        let network = &*self.operator.network;
        let mut shared = &self.routes() & &other.routes();
        shared.retain(|id| routes.is_empty() || routes.iter().any(|own| own == id));
        if self.operator.id != other.operator.id || self == other {
            return None;
        }
        let shared = shared.into_iter().filter_map(|id| network.routes.get(id));
        let mut patterns = shared.flat_map(|route| &route.patterns);
        let (from, to) = patterns.find_map(|pattern| {
            let mut calls = pattern.stations.iter();
            let from = calls.find(|id| self.stations.contains(*id))?;
            Some((from, calls.find(|id| other.stations.contains(*id))?))
        })?;
        Some(Leg {
            routes: routes.to_vec(),
            ..ride(self.operator, from, to)
        })
    }
}

/// A leg between two stations, by their ids.
pub fn ride(operator: &OperatorView, from: &str, to: &str) -> Leg {
    let between = |from: String, to: String| Leg {
        from: Some(from),
        to: Some(to),
        ..Leg::on(&operator.id)
    };
    let network = &operator.network;
    let spec = Spec {
        legs: vec![between(written(from, network), written(to, network))],
        ..Spec::default()
    };
    // Names that would be refused in the file are not stored here.
    match spec.name_problems(&operator.id, network).is_empty() {
        true => spec.legs[0].clone(),
        false => between(from.to_owned(), to.to_owned()),
    }
}

/// A station as a subscription names it: by its name, unless another place has that too.
pub fn written(station: &str, network: &Network) -> String {
    let name = network.stop_name(station);
    let is_clear =
        |named: &BTreeSet<String>| named.contains(station) && network.places(named).len() == 1;
    let is_clear = network.find_stations(name).is_ok_and(is_clear);
    if is_clear { name } else { station }.to_owned()
}

/// The places that fit best, which are those of `preferred` if it has any. Never empty.
pub fn candidates<'a>(
    talk: Talk<'a>,
    typed: &str,
    preferred: Option<&str>,
) -> Outcome<Vec<Place<'a>>> {
    let mut found = Vec::new();
    for operator in talk.operator_views() {
        let (mut likeness, mut places) = places_named(typed, &operator.network);
        // "San Bruno Caltrain" is as much San Bruno as another operator's "San Bruno".
        let with_operator = format!("{typed} {}", operator.name);
        if likeness == Likeness::Part && operator.network.has_station_named(&with_operator) {
            (likeness, places) = (
                Likeness::Whole,
                operator.network.places_named(&with_operator).1,
            );
        }
        let rank = (preferred != Some(&operator.id), likeness);
        found.extend(
            places
                .into_iter()
                .map(|stations| (rank, Place { operator, stations })),
        );
    }
    let is_served = |(_, place): &(_, Place)| !place.routes().is_empty();
    if found.iter().any(is_served) {
        found.retain(is_served);
    }
    let best = found.iter().map(|(rank, _)| *rank).min();
    found.retain(|(rank, _)| Some(*rank) == best);
    match found.len() {
        0 => Err(no_stop(talk, typed)),
        1..=MOST_CANDIDATES => Ok(found.into_iter().map(|(_, place)| place).collect()),
        _ => Err(too_many(typed)),
    }
}

/// It also reads a label, such as "86 St (Red Line)".
fn places_named(typed: &str, network: &Network) -> (Likeness, Vec<Namesakes>) {
    if let Some((name, _)) = typed.rsplit_once(" (") {
        let (_, mut places) = network.places_named(name);
        places.retain(|it| text::fold(&network.place_with_routes(it)) == text::fold(typed));
        if !places.is_empty() {
            return (Likeness::Whole, places);
        }
    }
    let (likeness, places) = network.places_named(typed);
    if !places.is_empty() {
        return (likeness, places);
    }
    // "North gate" is Northgate.
    let squeezed = |name: &str| text::fold(name).replace(' ', "");
    let wanted = squeezed(typed);
    let mut names = network.stops.values().map(|stop| &stop.name);
    let name = names.find(|name| name.len().abs_diff(typed.len()) < 4 && squeezed(name) == wanted);
    name.map_or((likeness, places), |name| network.places_named(name))
}

pub fn choose<'a>(talk: Talk<'a>, typed: &str, places: Vec<Place<'a>>) -> Outcome<Place<'a>> {
    if places.len() > crate::conversation::talk::MOST_CHOICES {
        return Err(too_many(typed));
    }
    let has_several_operators = places
        .iter()
        .any(|it| it.operator.id != places[0].operator.id);
    let label = |place: Place<'a>| match has_several_operators {
        true => (format!("{}, {}", place.label(), place.operator.name), place),
        false => (place.label(), place),
    };
    let question = format!("Which \"{}\"?", text::shorten(typed, 60));
    talk.pick(&question, places.into_iter().map(label).collect())
}

fn too_many(typed: &str) -> Stop {
    Stop::refuse(format!(
        "\"{typed}\" could be many stops. Give more of its name, or its route."
    ))
}

fn no_stop(talk: Talk, typed: &str) -> Stop {
    let stops = talk
        .operator_views()
        .flat_map(|it| it.network.stops.values());
    let names = stops
        .filter(|stop| stop.parent.is_none())
        .map(|stop| stop.name.as_str());
    let error = NameError::NoStop {
        typed: text::shorten(typed, 60),
        similar: text::nearest(typed, names)
            .into_iter()
            .map(str::to_owned)
            .collect(),
    };
    Stop::refuse(text::as_sentence(&error.to_string()))
}

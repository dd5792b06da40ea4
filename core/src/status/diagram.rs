//! A ride or a line as a row of stops, with the trouble marked where it is.

use std::collections::BTreeSet;

use crate::commute::{Rider, Story};
use crate::message::Tone;
use crate::reach::{Place, Touch};
use crate::transit::{Id, Pattern};

pub struct Diagram {
    /// The id of the route whose stops these are.
    pub route: String,
    pub stops: Vec<DiagramStop>,
    /// What is wrong along all of it, such as a delay.
    pub everywhere: Option<Mark>,
}

pub struct DiagramStop {
    pub name: String,
    pub at_stop: Option<Mark>,
    /// On the track from here to the next stop.
    pub onward: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// What is wrong, in a word or two.
    pub words: &'static str,
    pub tone: Tone,
    /// Only on a line, whose drawing stands for both directions.
    pub is_one_way: bool,
}

impl Diagram {
    /// `stories` have the worst first, and where two meet, that one is marked. `None` if the
    /// timetable has no trip for it.
    pub(super) fn of(rider: &Rider, stories: &[Story]) -> Option<Self> {
        let (route, stations) = usual_stations(rider)?;
        let network = &rider.operator.network;
        let stop = |id: &String| DiagramStop {
            name: network.stop_name(id).to_owned(),
            at_stop: None,
            onward: None,
        };
        let mut diagram = Self {
            route: route.clone(),
            stops: stations.iter().map(stop).collect(),
            everywhere: None,
        };
        for story in stories {
            let incident = rider.operator.incidents.get(&story.incident);
            let alerts = incident.into_iter().flat_map(|it| it.live());
            for overlap in alerts.filter_map(|tracked| rider.overlap(tracked).ok()) {
                let is_own = overlap.routes.iter().any(|id| id.as_str() == route);
                if !is_own && !overlap.routes.is_empty() {
                    continue;
                }
                let mark = Mark {
                    words: story.headline.kind(),
                    tone: story.headline.tone(),
                    is_one_way: overlap.is_one_way && rider.leg.ride().is_none(),
                };
                if overlap.touches.contains(&Touch::Route) {
                    diagram.everywhere.get_or_insert(mark);
                }
                for place in &overlap.places {
                    diagram.mark(place, stations, mark);
                }
            }
        }
        Some(diagram)
    }

    fn mark(&mut self, place: &Place, stations: &[String], mark: Mark) {
        let marked = BTreeSet::from_iter(place.stations().map(Id::as_str));
        let is_marked = |index: usize| stations.get(index).is_some_and(|id| marked.contains(&**id));
        for (index, stop) in self.stops.iter_mut().enumerate() {
            if is_marked(index) {
                stop.at_stop.get_or_insert(mark);
            }
            if let Place::Track { passed_between, .. } = place {
                let hop = stations.get(index..=index + 1).unwrap_or_default();
                let is_passed = passed_between.iter().any(|ends| {
                    hop.len() == 2
                        && ends
                            .iter()
                            .all(|end| hop.iter().any(|id| id == end.as_str()))
                });
                if is_passed || (is_marked(index) && is_marked(index + 1)) {
                    stop.onward.get_or_insert(mark);
                }
            }
        }
    }
}

/// Those that most trips of a ride call at. For a line, those of its longest trip.
fn usual_stations<'a>(rider: &'a Rider) -> Option<(&'a String, &'a [String])> {
    let filter = &rider.filter;
    let is_a_ride = rider.leg.ride().is_some();
    let part_of = |pattern: &'a Pattern| {
        let stations = &pattern.stations[..];
        if !is_a_ride {
            return Some((
                (stations.len() as u32, pattern.direction == Some(0)),
                stations,
            ));
        }
        let first = stations.iter().position(|id| filter.origins.contains(id))?;
        let later = &stations[first + 1..];
        let length = later
            .iter()
            .position(|id| filter.destinations.contains(id))?;
        Some((
            (pattern.weekly_trips, true),
            &stations[first..=first + 1 + length],
        ))
    };
    let routes = filter.routes.iter();
    let known = routes.filter_map(|id| Some((id, rider.operator.network.routes.get(id)?)));
    let ways = known.flat_map(|(id, route)| {
        let parts = route.patterns.iter().filter_map(part_of);
        parts.map(move |(rank, stations)| (rank, id, stations))
    });
    let (_, route, stations) = ways.max_by_key(|(rank, _, stations)| (*rank, stations.len()))?;
    Some((route, stations))
}

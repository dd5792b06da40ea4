//! A route's track: which station a name means there, and what lies between stations.

use std::collections::BTreeSet;

use super::model::Place;
use crate::transit::{Id, Network, ONE_PLACE_METRES, Pattern, Route, Spelling};

/// The stop across the street may have another name.
const ACROSS_THE_STREET_METRES: f64 = 120.0;

pub type Stations = BTreeSet<Id>;

pub struct Track<'a> {
    pub network: &'a Network,
    pub route: &'a Route,
    stations: BTreeSet<&'a str>,
}

#[derive(Debug, PartialEq)]
pub enum Named {
    One(Stations),
    /// Different stations that share the name.
    Several(Stations),
    NotOnRoute,
}

impl Named {
    pub fn into_stations(self) -> Stations {
        match self {
            Self::One(stations) | Self::Several(stations) => stations,
            Self::NotOnRoute => Stations::new(),
        }
    }
}

impl<'a> Track<'a> {
    /// `None` if the timetable does not say where the route calls.
    pub fn of(route: &str, network: &'a Network) -> Option<Self> {
        let route = network.routes.get(route)?;
        let calls = route.patterns.iter().flat_map(|pattern| &pattern.stations);
        let stations: BTreeSet<&str> = calls.map(String::as_str).collect();
        (!stations.is_empty()).then_some(Self {
            network,
            route,
            stations,
        })
    }

    pub fn has(&self, station: &str) -> bool {
        self.stations.contains(station)
    }

    pub fn all_but(&self, left_out: &Stations) -> Stations {
        let others = self.stations.iter().filter(|id| !left_out.contains(**id));
        others.map(|id| Id::from(*id)).collect()
    }

    pub fn patterns(&self, direction: u8) -> impl Iterator<Item = &'a Pattern> + use<'a> {
        let all = self.route.patterns.iter();
        all.filter(move |pattern| pattern.direction == Some(direction))
    }

    /// Of several that fit, a fuller name wins, and then one that the feed lists.
    pub fn find(&self, name: &Spelling, listed: &Stations) -> Named {
        let on_route: Vec<_> = name
            .stations
            .iter()
            .filter(|(_, id)| self.has(id))
            .collect();
        let best_fit = on_route.iter().map(|(fit, _)| *fit).min();
        let best = on_route.iter().filter(|(fit, _)| Some(*fit) == best_fit);
        let mut stations: Stations = best.map(|(_, id)| id.clone()).collect();
        if !self.is_one_place(&stations) && !stations.is_disjoint(listed) {
            stations.retain(|id| listed.contains(id));
        }
        if stations.is_empty() {
            Named::NotOnRoute
        } else if self.is_one_place(&stations) {
            Named::One(stations)
        } else {
            Named::Several(stations)
        }
    }

    fn is_one_place(&self, stations: &Stations) -> bool {
        let position = |id: &Id| self.network.stops.get(id.as_str())?.position;
        let mut positions = stations.iter().map(position);
        let first = positions.next().flatten();
        positions.all(|other| {
            let pair = first.zip(other);
            pair.is_some_and(|(first, other)| first.metres_to(other) <= ONE_PLACE_METRES)
        })
    }

    /// The stations and all that lie between them, on any pattern.
    pub fn between(&self, ends: &Stations) -> Stations {
        Self::between_on(&self.route.patterns, ends)
    }

    /// All from the first of `stations` to the last, on the branch that has the others. `None` if
    /// no trip calls at both ends.
    pub fn section(&self, stations: &[Id]) -> Option<Stations> {
        let ends = [stations.first()?.clone(), stations.last()?.clone()];
        [stations, &ends].into_iter().find_map(|wanted| {
            let has_all = |pattern: &&Pattern| {
                let is_called_at = |id: &Id| pattern.stations.iter().any(|own| own == id.as_str());
                wanted.iter().all(is_called_at)
            };
            let mut patterns = self.route.patterns.iter().filter(has_all).peekable();
            patterns.peek()?;
            Some(Self::between_on(
                patterns,
                &wanted.iter().cloned().collect(),
            ))
        })
    }

    fn between_on<'p>(
        patterns: impl IntoIterator<Item = &'p Pattern>,
        ends: &Stations,
    ) -> Stations {
        let mut stations = ends.clone();
        for pattern in patterns {
            let calls = &pattern.stations;
            let is_an_end = |id: &String| ends.contains(id.as_str());
            let first = calls.iter().position(is_an_end);
            let Some((first, last)) = first.zip(calls.iter().rposition(is_an_end)) else {
                continue;
            };
            // On a circle, the long way round may be the one that is not meant.
            let is_a_circle = calls.first() == calls.last();
            let may_be_other_way = is_a_circle && (last - first) * 2 >= calls.len() - 1;
            let run = if may_be_other_way {
                &calls[..]
            } else {
                &calls[first..=last]
            };
            stations.extend(run.iter().map(Id::from));
        }
        stations
    }

    /// The stations, and those of the route that are across the street from one.
    pub fn with_opposite_stops(&self, mut stations: Stations) -> Stations {
        let position = |id: &str| self.network.stops.get(id)?.position;
        let own: Vec<_> = stations.iter().filter_map(|id| position(id)).collect();
        let is_near = |id: &&&str| {
            let distances = position(id)
                .into_iter()
                .flat_map(|it| own.iter().map(move |own| own.metres_to(it)));
            distances
                .into_iter()
                .any(|metres| metres <= ACROSS_THE_STREET_METRES)
        };
        stations.extend(self.stations.iter().filter(is_near).map(|id| Id::from(*id)));
        stations
    }

    pub fn calls_at(&self, stations: &Stations, direction: u8) -> bool {
        self.patterns(direction)
            .any(|pattern| calls_at(pattern, stations))
    }

    /// Whether some trip calls at both, in each direction in which any calls at either.
    pub fn joins(&self, one: &Stations, other: &Stations) -> bool {
        let patterns = &self.route.patterns;
        let has_both = |pattern: &&Pattern| calls_at(pattern, one) && calls_at(pattern, other);
        let joined: BTreeSet<_> = patterns
            .iter()
            .filter(has_both)
            .map(|it| it.direction)
            .collect();
        let has_either = |pattern: &&Pattern| calls_at(pattern, one) || calls_at(pattern, other);
        patterns
            .iter()
            .filter(has_either)
            .all(|pattern| joined.contains(&pattern.direction))
    }

    /// The direction in which trips call at `earlier` and then at `later`, if there is just one.
    pub fn direction_from(&self, earlier: &Stations, later: &Stations) -> Option<u8> {
        let goes_that_way = |pattern: &Pattern| {
            let mut calls = pattern.stations.iter();
            calls.any(|id| earlier.contains(id.as_str()))
                && calls.any(|id| later.contains(id.as_str()))
        };
        only_direction(|direction| self.patterns(direction).any(goes_that_way))
    }

    /// The stations as a part of the track, with the expresses that pass them.
    pub fn place(&self, stations: Stations) -> Place {
        let mut passed_between = BTreeSet::new();
        let mut longest: &[String] = &[];
        for pattern in &self.route.patterns {
            let calls = &pattern.stations;
            let is_inside = |id: &String| stations.contains(id.as_str());
            let first = calls.iter().position(is_inside);
            let Some((first, last)) = first.zip(calls.iter().rposition(is_inside)) else {
                continue;
            };
            if last - first >= longest.len() {
                longest = &calls[first..=last];
            }
            passed_between.extend(self.hops_over(&calls[..first], &calls[last + 1..]));
        }
        let is_one_stretch = longest.len() == stations.len()
            && longest.iter().all(|id| stations.contains(id.as_str()));
        let ends = match longest {
            [first, .., last] if is_one_stretch => Some([first.into(), last.into()]),
            _ => None,
        };
        Place::Track {
            stations,
            ends,
            passed_between,
        }
    }

    /// Consecutive calls of any pattern, of which one is in `before` and the next in `after`.
    fn hops_over(&self, before: &[String], after: &[String]) -> Vec<[Id; 2]> {
        let before: BTreeSet<&String> = before.iter().collect();
        let after: BTreeSet<&String> = after.iter().collect();
        let patterns = self.route.patterns.iter();
        let hops = patterns.flat_map(|pattern| pattern.stations.windows(2));
        let passing = hops.filter(|hop| before.contains(&hop[0]) && after.contains(&hop[1]));
        let one_way = passing.filter(|hop| !after.contains(&hop[0]) && !before.contains(&hop[1]));
        one_way
            .map(|hop| [(&hop[0]).into(), (&hop[1]).into()])
            .collect()
    }
}

fn calls_at(pattern: &Pattern, stations: &Stations) -> bool {
    pattern
        .stations
        .iter()
        .any(|id| stations.contains(id.as_str()))
}

/// The direction that fits, if the other does not.
pub fn only_direction(fits: impl Fn(u8) -> bool) -> Option<u8> {
    match [0, 1].map(fits) {
        [true, false] => Some(0),
        [false, true] => Some(1),
        _ => None,
    }
}

//! A leg's routes, stops and ride, turned from names into the operator's ids.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::leg::Leg;
use super::leg_problem::{LegProblem, Remedy};
use super::resolved::{Lookup, NameKind, Resolved};
use super::routine::Way;
use crate::transit::{Network, Pattern, SeenRoutes, fits_id, name_key, text};

/// On the way back, the stop across the street may have another name.
const ACROSS_THE_STREET_METRES: f64 = 250.0;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The routes named, or else those that serve the ride or the stops. Empty when none is known.
    pub routes: BTreeSet<String>,
    /// Empty means every stop.
    pub stations: BTreeSet<String>,
    /// The stations of `stops`, and the two of a ride that the timetable cannot place.
    followed_stops: BTreeSet<String>,
    /// Where a ride starts and ends. Empty if the timetable cannot place it.
    pub origins: BTreeSet<String>,
    pub destinations: BTreeSet<String>,
    /// About how long the ride takes, by its slowest way.
    pub seconds: u32,
    /// By route.
    rides: BTreeMap<String, Ride>,
    /// What the timetable cannot place, by the subscription's key.
    pub problems: Vec<(&'static str, LegProblem)>,
    /// They still match as ids, since feeds use ids that the timetable lacks.
    pub missing: Vec<MissingName>,
    /// What the leg should remember from now on.
    pub resolved: Resolved,
    /// With no timetable, the `name_key` of each route.
    pub route_keys: Vec<String>,
    /// With no timetable, the routes that no alert has named yet. They may be misspelt.
    pub unseen_routes: Vec<String>,
    /// With no timetable, the `name_key` of each stop.
    stop_keys: Vec<String>,
}

type Stations = BTreeSet<String>;

/// A ride as one route makes it.
#[derive(Clone, Debug)]
pub struct Ride {
    /// Its two ends, and all that any trip calls at between them.
    pub stations: BTreeSet<String>,
    /// `None` unless all those trips have the same.
    pub direction: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MissingKind {
    Route,
    Stop,
    /// Both stops are there, but no trip runs from one to the other as the leg asks.
    Ride(MissingRide),
}

/// Its stops are as they were typed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct MissingRide {
    pub from: String,
    pub to: String,
    /// Set if trips make the ride, but none in this direction.
    pub direction: Option<u8>,
}

/// What a leg names, and the timetable does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MissingName {
    pub kind: MissingKind,
    pub typed: String,
    /// What the last timetable that had it called it.
    pub last_known_as: Option<String>,
}

impl Filter {
    /// For keys that have not been stored, and so remember no earlier timetable.
    pub fn new(leg: &Leg, network: &Network) -> Self {
        Self::of(leg, Way::Out, Resolved::default(), network)
    }

    /// `leg` is as it is ridden that way.
    pub fn of(leg: &Leg, way: Way, resolved: Resolved, network: &Network) -> Self {
        let mut filter = Self {
            resolved,
            ..Self::default()
        };
        for typed in &leg.routes {
            let ids = filter.find("routes", NameKind::Route, typed, network);
            filter.routes.extend(ids);
        }
        for typed in &leg.stops {
            let ids = filter.find("stops", NameKind::Stop, typed, network);
            filter.followed_stops.extend(ids.iter().cloned());
            filter.stations.extend(ids);
        }
        if let Some((from, to)) = leg.ride() {
            filter.add_ride(from, to, way, network);
            if let Some(direction) = leg.direction
                && filter.rides_against(direction)
            {
                let problem = format!(
                    "the ride from {from} to {to} does not go in direction {direction}; \
                     leave `direction` out"
                );
                filter.problems.push(("direction", problem.into()));
                filter.note_missing_ride(from, to, Some(direction));
            }
        }
        if filter.routes.is_empty() {
            let serving = filter.stations.iter().flat_map(|id| network.routes_at(id));
            filter.routes = serving.map(str::to_owned).collect();
        }
        filter
    }

    /// Where the timetable lists no routes or no stops, matches names against the feed's own ids.
    pub(super) fn with_ids_as_names(mut self, network: &Network, seen: &SeenRoutes) -> Self {
        if network.routes.is_empty() {
            let mut found = Vec::new();
            for name in &self.routes {
                let key = name_key(name);
                let ids = seen.find(&key);
                if ids.is_empty() {
                    self.unseen_routes.push(name.clone());
                }
                found.extend(ids.into_iter().filter(|id| id != name));
                self.route_keys.push(key);
            }
            self.routes.extend(found.into_iter().map(str::to_owned));
        }
        if network.stops.is_empty() {
            self.stop_keys = self.stations.iter().map(|name| name_key(name)).collect();
        }
        self
    }

    /// With no timetable, the `name_key` of each route and stop.
    pub(super) fn name_keys(&self) -> impl Iterator<Item = &String> {
        self.route_keys.iter().chain(&self.stop_keys)
    }

    pub fn has_route(&self, id: &str) -> bool {
        self.routes.iter().any(|own| own.eq_ignore_ascii_case(id))
    }

    pub fn has_station(&self, id: &str) -> bool {
        self.stations.contains(id) || self.follows_stop(id)
    }

    pub fn follows_stop(&self, id: &str) -> bool {
        self.followed_stops
            .iter()
            .any(|own| own.eq_ignore_ascii_case(id))
            || self.stop_keys.iter().any(|key| fits_id(key, id))
    }

    /// Whether the rider boards or leaves there, and does not just pass.
    pub fn uses_station(&self, id: &str) -> bool {
        self.origins.contains(id) || self.destinations.contains(id) || self.follows_stop(id)
    }

    pub fn ride_on(&self, route: &str) -> Option<&Ride> {
        self.rides.get(route)
    }

    /// The ids that a typed name stands for. One that nothing resolves stands for itself.
    fn find(
        &mut self,
        key: &'static str,
        kind: NameKind,
        typed: &str,
        network: &Network,
    ) -> BTreeSet<String> {
        if kind.is_listed_in(network) {
            let lookup = self.resolved.look_up(kind, typed, network);
            self.note_if_missing(key, kind, typed, &lookup);
            self.resolved.remember(kind, typed, lookup);
        }
        match self.resolved.of(kind).get(typed) {
            Some(known) => known.iter().map(|known| known.id.clone()).collect(),
            None => BTreeSet::from([typed.to_owned()]),
        }
    }

    fn note_if_missing(&mut self, key: &'static str, kind: NameKind, typed: &str, lookup: &Lookup) {
        let (problem, last_known_as) = match lookup {
            Lookup::Found(_) => return,
            Lookup::Unknown(problem) => (problem.clone(), None),
            Lookup::Gone(known) => {
                let name = known.first().map_or(typed, |known| &known.name);
                (
                    format!("the timetable no longer has \"{name}\""),
                    Some(name.to_owned()),
                )
            }
        };
        self.problems.push((key, problem.into()));
        self.missing.push(MissingName {
            kind: match kind {
                NameKind::Route => MissingKind::Route,
                NameKind::Stop => MissingKind::Stop,
            },
            typed: typed.to_owned(),
            last_known_as,
        });
    }

    fn note_missing_ride(&mut self, from: &str, to: &str, direction: Option<u8>) {
        let typed = match direction {
            Some(direction) => format!("{from} to {to} in direction {direction}"),
            None => format!("{from} to {to}"),
        };
        let ride = MissingRide {
            from: from.to_owned(),
            to: to.to_owned(),
            direction,
        };
        self.missing.push(MissingName {
            kind: MissingKind::Ride(ride),
            typed,
            last_known_as: None,
        });
    }

    fn add_ride(&mut self, from: &str, to: &str, way: Way, network: &Network) {
        let missing_before = self.missing.len();
        let origins = self.find("from", NameKind::Stop, from, network);
        let ends = self.find("to", NameKind::Stop, to, network);
        let has_both_stops = self.missing.len() == missing_before && !network.stops.is_empty();

        self.add_stretches(&origins, &ends, network);
        if self.rides.is_empty() && way == Way::Back {
            let near = |stations| network.stations_near(stations, ACROSS_THE_STREET_METRES);
            self.add_stretches(&near(&origins), &near(&ends), network);
        }
        if self.rides.is_empty() {
            if has_both_stops {
                self.problems
                    .push(("to", self.explain_no_ride(from, to, network)));
                self.note_missing_ride(from, to, None);
            }
            self.followed_stops.extend(origins.into_iter().chain(ends));
            self.stations.extend(self.followed_stops.iter().cloned());
        }
        self.routes.extend(self.rides.keys().cloned());
    }

    fn add_stretches(&mut self, origins: &Stations, ends: &Stations, network: &Network) {
        let serving = origins.iter().flat_map(|id| network.routes_at(id));
        let mut serving: BTreeSet<&str> = serving.collect();
        serving.retain(|id| self.routes.is_empty() || self.routes.contains(*id));
        // Some exporters forbid boarding by mistake, and the ride is then better than none.
        for obeys_rules in [true, false] {
            for (id, pattern) in patterns_of(&serving, network) {
                if let Some(calls) = stretch(pattern, origins, ends, obeys_rules) {
                    self.add_stretch(id, pattern, calls);
                }
            }
            if !self.rides.is_empty() {
                break;
            }
        }
    }

    fn add_stretch(&mut self, route: &str, pattern: &Pattern, [first, last]: [usize; 2]) {
        let direction = pattern.direction;
        let stretch = &pattern.stations[first..=last];
        self.seconds = self.seconds.max(pattern.seconds_between(first, last));
        let ride = self.rides.entry(route.to_owned()).or_insert_with(|| Ride {
            stations: BTreeSet::new(),
            direction,
        });
        ride.direction = ride.direction.filter(|_| ride.direction == direction);
        ride.stations.extend(stretch.iter().cloned());
        self.stations.extend(stretch.iter().cloned());
        self.origins.extend(stretch.first().cloned());
        self.destinations.extend(stretch.last().cloned());
    }

    /// Only when every route of the ride is known to go the other way.
    fn rides_against(&self, direction: u8) -> bool {
        let goes_other_way = |id: &String| {
            let ridden = self.ride_on(id).and_then(|ride| ride.direction);
            ridden.is_some_and(|ridden| ridden != direction)
        };
        !self.routes.is_empty() && self.routes.iter().all(goes_other_way)
    }

    fn explain_no_ride(&self, from: &str, to: &str, network: &Network) -> LegProblem {
        if network
            .routes
            .values()
            .all(|route| route.patterns.is_empty())
        {
            return format!(
                "the timetable has no stop times, so the stops between {from} and {to} are not \
                 known"
            )
            .into();
        }
        let named: Vec<&str> = self
            .routes
            .iter()
            .map(|id| network.route_name(id))
            .collect();
        let which = if named.is_empty() {
            "no single route".to_owned()
        } else {
            format!("no trip of {}", text::list(&named, 3))
        };
        LegProblem {
            cause: format!("{which} runs from {from} to {to}"),
            remedy: Some(Remedy::SplitRide),
        }
    }
}

fn patterns_of<'a>(
    routes: &BTreeSet<&'a str>,
    network: &'a Network,
) -> impl Iterator<Item = (&'a str, &'a Pattern)> {
    let known = routes
        .iter()
        .filter_map(|id| Some((*id, network.routes.get(*id)?)));
    known.flat_map(|(id, route)| route.patterns.iter().map(move |pattern| (id, pattern)))
}

/// The shortest run of a pattern from one of `origins` to one of `ends`. A loop calls at a stop
/// twice, so there can be several.
fn stretch(
    pattern: &Pattern,
    origins: &Stations,
    ends: &Stations,
    obeys_rules: bool,
) -> Option<[usize; 2]> {
    let stations = &pattern.stations;
    let may_board =
        |at: &usize| origins.contains(&stations[*at]) && (!obeys_rules || pattern.picks_up(*at));
    let may_leave =
        |at: &usize| ends.contains(&stations[*at]) && (!obeys_rules || pattern.drops_off(*at));
    let runs = (0..stations.len()).filter(may_board).filter_map(|start| {
        let end = (start + 1..stations.len()).find(may_leave)?;
        Some([start, end])
    });
    runs.min_by_key(|[start, end]| end - start)
}

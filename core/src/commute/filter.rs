//! A subscription's routes, stops and ride, turned from names into the operator's ids.

use std::collections::{BTreeMap, BTreeSet};

use super::{Spec, Subscription};
use crate::transit::{Network, text};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The routes named, or else those that serve the ride or the stops. Empty when none is known.
    pub routes: BTreeSet<String>,
    /// Empty means every stop.
    pub stations: BTreeSet<String>,
    /// For each route of a ride, the direction that it is ridden in.
    pub directions: BTreeMap<String, u8>,
    /// Names that mean nothing in the static GTFS, by key. They are kept as ids, since feeds use ids that it lacks.
    pub problems: Vec<(&'static str, String)>,
}

impl Filter {
    pub fn new(spec: &Spec, network: &Network) -> Self {
        let mut filter = Self::default();
        for typed in &spec.routes {
            let ids = if network.routes.is_empty() {
                Ok(vec![typed.as_str()])
            } else {
                network.find_routes(typed)
            };
            let ids = ids.unwrap_or_else(|problem| {
                filter.problems.push(("routes", problem.to_string()));
                vec![typed]
            });
            filter.routes.extend(ids.into_iter().map(str::to_owned));
        }
        let mut stations = BTreeSet::new();
        for typed in &spec.stops {
            stations.extend(filter.find_stations("stops", typed, network));
        }
        if let Some((from, to)) = spec.ride() {
            filter.add_ride(from, to, network);
            if let Some(direction) = spec
                .direction
                .filter(|direction| filter.rides_against(*direction))
            {
                let problem = format!(
                    "the ride from {from} to {to} does not go in direction {direction}; leave `direction` out"
                );
                filter.problems.push(("direction", problem));
            }
        }
        filter.stations.extend(stations);
        if filter.routes.is_empty() {
            filter.routes = filter
                .stations
                .iter()
                .flat_map(|id| network.routes_at(id))
                .map(str::to_owned)
                .collect();
        }
        filter
    }

    pub fn has_route(&self, id: &str) -> bool {
        self.routes.iter().any(|own| own.eq_ignore_ascii_case(id))
    }

    pub fn has_station(&self, id: &str) -> bool {
        self.stations.iter().any(|own| own.eq_ignore_ascii_case(id))
    }

    fn find_stations(
        &mut self,
        key: &'static str,
        typed: &str,
        network: &Network,
    ) -> BTreeSet<String> {
        match (!network.stops.is_empty()).then(|| network.find_stations(typed)) {
            Some(Ok(ids)) => return ids.clone(),
            Some(Err(problem)) => self.problems.push((key, problem.to_string())),
            None => {}
        }
        BTreeSet::from([typed.to_owned()])
    }

    fn add_ride(&mut self, from: &str, to: &str, network: &Network) {
        let problems_before = self.problems.len();
        let (origins, ends) = (
            self.find_stations("from", from, network),
            self.find_stations("to", to, network),
        );
        let serving: BTreeSet<&str> = origins
            .iter()
            .flat_map(|id| network.routes_at(id))
            .collect();
        let mut ridden: BTreeMap<&str, BTreeSet<Option<u8>>> = BTreeMap::new();
        for id in serving
            .into_iter()
            .filter(|id| self.routes.is_empty() || self.routes.contains(*id))
        {
            for pattern in network
                .routes
                .get(id)
                .into_iter()
                .flat_map(|route| &route.patterns)
            {
                if let Some(stretch) = stretch(&pattern.stations, &origins, &ends) {
                    self.stations.extend(stretch.iter().cloned());
                    ridden.entry(id).or_default().insert(pattern.direction);
                }
            }
        }
        if ridden.is_empty() {
            if self.problems.len() == problems_before && !network.stops.is_empty() {
                self.problems
                    .push(("to", self.explain_no_ride(from, to, network)));
            }
            self.stations.extend(origins.into_iter().chain(ends));
            return;
        }
        for (id, directions) in ridden {
            self.routes.insert(id.to_owned());
            if let (1, Some(Some(direction))) = (directions.len(), directions.first()) {
                self.directions.insert(id.to_owned(), *direction);
            }
        }
    }

    /// Only when every route of the ride is known to go the other way.
    fn rides_against(&self, direction: u8) -> bool {
        let goes_other_way = |id: &String| {
            self.directions
                .get(id)
                .is_some_and(|ridden| *ridden != direction)
        };
        !self.routes.is_empty() && self.routes.iter().all(goes_other_way)
    }

    fn explain_no_ride(&self, from: &str, to: &str, network: &Network) -> String {
        if network
            .routes
            .values()
            .all(|route| route.patterns.is_empty())
        {
            return format!(
                "the static GTFS has no stop times, so the stops between {from} and {to} are not known"
            );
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
        format!("{which} runs from {from} to {to}; for a ride with a change, subscribe to each leg")
    }
}

/// The shortest run of a pattern from one of `origins` to one of `ends`. Loops call at a stop twice.
fn stretch<'a>(
    stations: &'a [String],
    origins: &BTreeSet<String>,
    ends: &BTreeSet<String>,
) -> Option<&'a [String]> {
    let starts = (0..stations.len()).filter(|index| origins.contains(&stations[*index]));
    let runs = starts.filter_map(|start| {
        let length = stations[start + 1..]
            .iter()
            .position(|id| ends.contains(id))?;
        Some(&stations[start..=start + 1 + length])
    });
    runs.min_by_key(|run| run.len())
}

/// Every name in an operator's subscriptions that its static GTFS cannot place, with the nearest matches.
pub fn name_problems(
    subscriptions: &[Subscription],
    operator: &str,
    network: &Network,
) -> Vec<String> {
    let own = subscriptions
        .iter()
        .enumerate()
        .filter(|(_, each)| each.spec.operator == operator);
    let problems = own.flat_map(|(index, each)| {
        let place = move |(key, problem)| format!("subscriptions[{index}].{key}: {problem}");
        Filter::new(&each.spec, network)
            .problems
            .into_iter()
            .map(place)
    });
    problems.collect()
}

//! Times the search for changes, and for ways round a suspension, on an invented network of New
//! York's size, and on one with ten times its stops. `benches/run journeys` runs it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use linewatch_core::commute::{OperatorView, WayQuery};
use linewatch_core::journey::{Graph, Place};
use linewatch_core::reach::Part;
use linewatch_core::transit::{Network, Pattern, Position, Route, RunningDays, Spell, Stop};
use xxhash_rust::xxh3::xxh3_64;

const SEARCHES: usize = 100;
const METRES_IN_A_DEGREE: f64 = 111_195.0;

/// One operator, whose stops stand on a square grid that covers the city.
struct Plan {
    id: &'static str,
    side: usize,
    city_metres: f64,
    routes: usize,
    stops_of_a_route: usize,
    /// Half run each way. Those after the first two turn back early.
    patterns_of_a_route: usize,
    seconds_between_stops: u32,
}

const PLANS: [Plan; 2] = [
    Plan {
        id: "subway",
        side: 23,
        city_metres: 28_000.0,
        routes: 46,
        stops_of_a_route: 23,
        patterns_of_a_route: 6,
        seconds_between_stops: 120,
    },
    Plan {
        id: "bus",
        side: 124,
        city_metres: 28_000.0,
        routes: 310,
        stops_of_a_route: 72,
        patterns_of_a_route: 4,
        seconds_between_stops: 70,
    },
];

/// The same at every run.
fn pick(below: usize, seed: [usize; 2]) -> usize {
    xxh3_64(format!("{seed:?}").as_bytes()) as usize % below
}

impl Plan {
    /// A city of so many times the area, with its stops as far apart and its routes that much longer.
    fn enlarged(self, times: usize) -> Self {
        let longer = |length: usize| (length as f64 * (times as f64).sqrt()) as usize;
        Self {
            side: longer(self.side),
            city_metres: self.city_metres * (times as f64).sqrt(),
            routes: longer(self.routes),
            stops_of_a_route: longer(self.stops_of_a_route),
            ..self
        }
    }

    fn network(&self) -> Network {
        let mut network = Network::default();
        for number in 0..self.routes {
            let mut stations = Vec::new();
            for [row, column] in self.path(number) {
                let id = format!("{}-{row}-{column}", self.id);
                network.stops.insert(id.clone(), self.stop(row, column));
                stations.push(id);
            }
            let patterns = (0..self.patterns_of_a_route).map(|it| self.pattern(&stations, it));
            let route = Route {
                patterns: patterns.collect(),
                ..Route::default()
            };
            network.routes.insert(number.to_string(), route);
        }
        network.calendars.push(RunningDays::default());
        network
    }

    /// Routes take turns along rows and columns, and start at either edge.
    fn path(&self, route: usize) -> impl Iterator<Item = [usize; 2]> {
        let street = route / 2 % self.side;
        let is_from_far_edge = (street + route / 2 / self.side) % 2 == 1;
        let first = usize::from(is_from_far_edge) * (self.side - self.stops_of_a_route);
        let along = first..first + self.stops_of_a_route;
        along.map(move |step| [[street, step], [step, street]][route % 2])
    }

    fn stop(&self, row: usize, column: usize) -> Stop {
        let degrees = self.city_metres / self.side as f64 / METRES_IN_A_DEGREE;
        let latitude = 40.6 + row as f64 * degrees;
        let longitude = -74.0 + column as f64 * degrees / 40.7_f64.to_radians().cos();
        Stop {
            position: Position::new(latitude, longitude),
            ..Stop::default()
        }
    }

    fn pattern(&self, route: &[String], number: usize) -> Pattern {
        let mut stations = route[..route.len() - number / 2 * 4].to_vec();
        if number % 2 == 1 {
            stations.reverse();
        }
        let calls = 0..stations.len() as u32;
        Pattern {
            direction: Some(number as u8 % 2),
            seconds: calls.map(|it| it * self.seconds_between_stops).collect(),
            weekly_trips: 600,
            spells: vec![Spell {
                calls: [0, stations.len() as u32 - 1],
                calendar: 0,
                minutes: [5 * 60, 24 * 60],
            }],
            stations,
            ..Pattern::default()
        }
    }
}

fn place(networks: &[(&str, Network)], seed: usize) -> Place {
    let (operator, network) = &networks[pick(networks.len(), [seed, 0])];
    let index = pick(network.stops.len(), [seed, 1]);
    Place {
        operator: (*operator).to_owned(),
        stations: BTreeSet::from_iter(network.stops.keys().nth(index).cloned()),
    }
}

fn main() {
    time_searches(1);
    time_searches(10);
}

fn time_searches(size: usize) {
    let networks = PLANS.map(|plan| (plan.id, plan.enlarged(size).network()));
    for (id, network) in &networks {
        let routes = network.routes.values();
        let patterns: usize = routes.map(|route| route.patterns.len()).sum();
        let (stops, routes) = (network.stops.len(), network.routes.len());
        println!("{id}: {stops} stops, {routes} routes, {patterns} patterns");
    }
    let mut times: Vec<Duration> = Vec::new();
    let mut by_changes = [0; 3];
    for search in 0..SEARCHES {
        let from = place(&networks, 2 * search);
        let to = place(&networks, 2 * search + 1);
        let started = Instant::now();
        let graph = Graph::new(networks.iter().map(|(id, network)| (*id, network)));
        let journeys = graph.journeys(&from, &to, false);
        times.push(started.elapsed());
        if let Some(best) = journeys.first() {
            by_changes[best.rides.len() - 1] += 1;
        }
    }
    times.sort();
    println!("of {SEARCHES} searches, those that found 0, 1 and 2 changes: {by_changes:?}");
    let (median, slowest) = (times[SEARCHES / 2], times[SEARCHES - 1]);
    println!("to build the graph and search: median {median:.1?}, slowest {slowest:.1?}");
    for (id, network) in networks {
        time_ways_round(id, network);
    }
}

/// One route is suspended. Its riders have random stops and one of 12 times, so few share an answer.
fn time_ways_round(id: &str, network: Network) {
    const RIDERS: usize = 200;
    let stations = network.routes["10"].patterns[0].stations.clone();
    let operator = OperatorView {
        network: Arc::new(network),
        ..OperatorView::default()
    };
    let closures = [Part {
        route: Some("10".into()),
        ..Part::default()
    }];
    let morning = jiff::Timestamp::UNIX_EPOCH + SignedDuration::from_hours(8);
    let started = Instant::now();
    let mut found = 0;
    for rider in 0..RIDERS {
        let stop = |end: usize| [stations[pick(stations.len(), [rider, end])].clone()].into();
        let query = WayQuery {
            from: stop(0),
            to: stop(1),
            at: morning + SignedDuration::from_mins(5 * pick(12, [rider, 2]) as i64),
            longest: SignedDuration::from_mins(120),
            is_step_free: false,
        };
        found += usize::from(
            operator
                .way_finder
                .find(&operator, query, &closures)
                .is_some(),
        );
    }
    let each = started.elapsed() / RIDERS as u32;
    println!("{id}: a way round for {found} of {RIDERS} riders, in {each:.1?} each");
}

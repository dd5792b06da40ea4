//! Several operators' stations, patterns and short walks, as numbers.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use super::{Place, Ride};
use crate::transit::{METRES_A_SECOND, Network, Pattern, Position};

const LONGEST_WALK_METRES: f64 = 300.0;
const CHANGE_WITHIN_A_STATION: u32 = 120;
/// Half of the time between trips, if they were spread over the 18 hours of each day.
const WAIT_FOR_ONE_WEEKLY_TRIP: u32 = 7 * 18 * 3600 / 2;
const WAIT_WITH_NO_COUNT: u32 = 300;
/// Someone who rides a line with few trips knows when they leave.
const LONGEST_WAIT: u32 = 1200;
/// A pattern with fewer trips than this in a week is a replacement bus or a school run.
const FEW_WEEKLY_TRIPS: u32 = 10;
const WAIT_FOR_FEW_TRIPS: u32 = 3600;

pub struct Graph<'a> {
    pub(super) stations: Vec<Station<'a>>,
    pub(super) lines: Vec<Line<'a>>,
    numbers: HashMap<(&'a str, &'a str), usize>,
    /// What transfers.txt says of changing from a station, by the other station.
    stated: HashMap<usize, Vec<(usize, Option<u32>)>>,
    /// The stations in each square of a grid that is one walk wide.
    squares: HashMap<[i32; 2], Vec<usize>>,
}

pub(super) struct Station<'a> {
    pub operator: &'a str,
    pub id: &'a str,
    pub position: Option<Position>,
    pub has_steps: bool,
    /// What `changes_from` has found, for later searches.
    changes: OnceLock<Vec<(usize, u32)>>,
}

/// A pattern of a route.
pub(super) struct Line<'a> {
    pub route: (&'a str, &'a str),
    pub pattern: &'a Pattern,
    pub stations: Vec<usize>,
    pub wait: u32,
}

impl<'a> Graph<'a> {
    /// Each network comes with its operator's id.
    pub fn new(networks: impl IntoIterator<Item = (&'a str, &'a Network)>) -> Self {
        let mut graph = Self {
            stations: Vec::new(),
            lines: Vec::new(),
            numbers: HashMap::new(),
            stated: HashMap::new(),
            squares: HashMap::new(),
        };
        for (operator, network) in networks {
            graph.add_lines(operator, network);
            for change in &network.changes {
                let number = |id: &String| graph.numbers.get(&(operator, id.as_str())).copied();
                if let Some((from, to)) = number(&change.from).zip(number(&change.to)) {
                    let stated = graph.stated.entry(from).or_default();
                    stated.push((to, change.seconds));
                }
            }
        }
        graph
    }

    fn add_lines(&mut self, operator: &'a str, network: &'a Network) {
        for (id, route) in &network.routes {
            for pattern in &route.patterns {
                let stations = pattern.stations.iter();
                let stations = stations.map(|id| self.number(operator, id, network));
                let line = Line {
                    route: (operator, id),
                    pattern,
                    stations: stations.collect(),
                    wait: wait(pattern.weekly_trips),
                };
                self.lines.push(line);
            }
        }
    }

    fn number(&mut self, operator: &'a str, id: &'a str, network: &Network) -> usize {
        let next = self.stations.len();
        let number = *self.numbers.entry((operator, id)).or_insert(next);
        if number == next {
            let stop = network.stops.get(id);
            let position = stop.and_then(|stop| stop.position);
            if let Some(position) = position {
                let square = position.square(LONGEST_WALK_METRES);
                self.squares.entry(square).or_default().push(number);
            }
            self.stations.push(Station {
                operator,
                id,
                position,
                has_steps: stop.is_some_and(|stop| stop.step_free == Some(false)),
                changes: OnceLock::new(),
            });
        }
        number
    }

    /// Those of the place's stations at which something calls.
    pub(super) fn numbers_of(&self, place: &Place) -> Vec<usize> {
        let is_its = |station: &Station| {
            station.operator == place.operator && place.stations.contains(station.id)
        };
        let numbered = self.stations.iter().enumerate();
        let own = numbered.filter(|(_, station)| is_its(station));
        own.map(|(number, _)| number).collect()
    }

    /// The stations to which one can change from this one, itself included, with the seconds that
    /// it takes.
    pub(super) fn changes_from(&self, from: usize, mut visit: impl FnMut(usize, u32)) {
        let changes = self.stations[from].changes.get_or_init(|| {
            let mut changes = Vec::new();
            self.find_changes(from, |to, seconds| changes.push((to, seconds)));
            changes
        });
        changes
            .iter()
            .for_each(|(to, seconds)| visit(*to, *seconds));
    }

    fn find_changes(&self, from: usize, mut visit: impl FnMut(usize, u32)) {
        let stated = self.stated.get(&from).map_or(&[][..], Vec::as_slice);
        for (to, seconds) in stated {
            seconds.inspect(|seconds| visit(*to, *seconds));
        }
        let is_stated = |to: usize| stated.iter().any(|(other, _)| *other == to);
        if !is_stated(from) {
            visit(from, CHANGE_WITHIN_A_STATION);
        }
        let Some(here) = self.stations[from].position else {
            return;
        };
        let squares = here.squares_around(LONGEST_WALK_METRES);
        let near = squares.filter_map(|square| self.squares.get(&square));
        for to in near.flatten().copied() {
            let metres = self.stations[to].position.map(|it| here.metres_to(it));
            let walk = metres.filter(|metres| *metres <= LONGEST_WALK_METRES);
            if let Some(metres) = walk.filter(|_| to != from && !is_stated(to)) {
                visit(
                    to,
                    CHANGE_WITHIN_A_STATION + (metres / METRES_A_SECOND) as u32,
                );
            }
        }
    }

    /// Every route that calls at the ride's two stations in order, with its operator.
    pub(super) fn routes_making(&self, ride: &Ride) -> BTreeSet<(&'a str, &'a str)> {
        let makes_it = |line: &&Line| {
            let mut calls = line.pattern.stations.iter();
            line.route.0 == ride.operator
                && calls.any(|id| *id == ride.from)
                && calls.any(|id| *id == ride.to)
        };
        let lines = self.lines.iter().filter(makes_it);
        lines.map(|line| line.route).collect()
    }
}

fn wait(weekly_trips: u32) -> u32 {
    match weekly_trips {
        0 => WAIT_WITH_NO_COUNT,
        1..FEW_WEEKLY_TRIPS => WAIT_FOR_FEW_TRIPS,
        trips => LONGEST_WAIT.min(WAIT_FOR_ONE_WEEKLY_TRIP / trips),
    }
}

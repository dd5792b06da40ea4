//! The quickest way, found in rounds: each round adds one ride to the ways found so far.

use std::collections::BTreeSet;

use super::graph::{Graph, Line};
use super::{Journey, Place, Ride, Stretch};

const MOST_RIDES: usize = 3;
/// People will ride this much longer to save a change.
pub const COST_OF_A_CHANGE: u32 = 300;
/// And this much longer to start or end at the very stop that they named.
const COST_OF_ANOTHER_STOP: u32 = 300;

pub struct Search<'g, 'a> {
    graph: &'g Graph<'a>,
    /// For each station, the seconds from the start until one can board there.
    starts: Vec<Option<Ready>>,
    /// The stations from which the end can be reached on foot, and in how many seconds.
    ends: Vec<(usize, u32)>,
    is_step_free: bool,
    /// For each line. With none, all of every line can be ridden at any time.
    stretches: Option<&'g [Vec<Stretch>]>,
    /// No change is made at this many seconds or later.
    last_change: u32,
}

/// Being at a station, ready to board.
#[derive(Clone, Copy)]
struct Ready {
    seconds: u32,
    /// The station at which the ride before ended.
    came_from: usize,
}

/// Having ridden to a station.
#[derive(Clone, Copy)]
struct Arrival {
    seconds: u32,
    line: usize,
    boarded_at: usize,
}

struct Round {
    ready: Vec<Option<Ready>>,
    arrivals: Vec<Option<Arrival>>,
}

impl<'g, 'a> Search<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, from: &Place, to: &Place, is_step_free: bool) -> Self {
        let on_foot = |place: &Place| {
            let own = graph.numbers_of(place);
            let mut stations = Vec::from_iter(own.iter().map(|station| (*station, 0)));
            for station in own {
                graph.changes_from(station, |other, seconds| {
                    if !(is_step_free && graph.stations[other].has_steps) {
                        stations.push((other, seconds + COST_OF_ANOTHER_STOP));
                    }
                });
            }
            stations
        };
        let mut starts = vec![None; graph.stations.len()];
        for (station, seconds) in on_foot(from) {
            keep_quicker(&mut starts[station], seconds, station);
        }
        Self {
            graph,
            starts,
            ends: on_foot(to),
            is_step_free,
            stretches: None,
            last_change: u32::MAX,
        }
    }

    pub fn along(self, stretches: &'g [Vec<Stretch>], most_seconds: u32) -> Self {
        Self {
            stretches: Some(stretches),
            last_change: most_seconds.saturating_add(COST_OF_A_CHANGE),
            ..self
        }
    }

    /// `avoided` holds routes, each with its operator.
    pub fn best(&self, avoided: &BTreeSet<(&str, &str)>) -> Option<Journey> {
        let mut rounds: Vec<Round> = Vec::new();
        // The seconds, the round and the last station.
        let mut best: Option<(u32, usize, usize)> = None;
        for round in 0..MOST_RIDES {
            let quickest = best.map_or(self.last_change, |(seconds, ..)| seconds);
            let ready = match rounds.last() {
                None => self.starts.clone(),
                Some(last) => self.change(&last.arrivals, quickest),
            };
            let arrivals = self.ride(&ready, avoided);
            let ends = self.ends.iter().filter_map(|(station, walk)| {
                Some((arrivals[*station]?.seconds + walk, round, *station))
            });
            best = ends.chain(best).min();
            rounds.push(Round { ready, arrivals });
        }
        let (seconds, round, station) = best?;
        let rides = self.rides_to(station, &rounds[..=round])?;
        Some(Journey { rides, seconds })
    }

    fn ride(
        &self,
        ready: &[Option<Ready>],
        avoided: &BTreeSet<(&str, &str)>,
    ) -> Vec<Option<Arrival>> {
        let mut arrivals: Vec<Option<Arrival>> = vec![None; ready.len()];
        let lines = self.graph.lines.iter().enumerate();
        for (number, _) in lines.filter(|(_, line)| !avoided.contains(&line.route)) {
            let Some(stretches) = &self.stretches else {
                self.ride_line(number, None, ready, &mut arrivals);
                continue;
            };
            for stretch in &stretches[number] {
                self.ride_line(number, Some(stretch), ready, &mut arrivals);
            }
        }
        arrivals
    }

    fn ride_line(
        &self,
        number: usize,
        stretch: Option<&Stretch>,
        ready: &[Option<Ready>],
        arrivals: &mut [Option<Arrival>],
    ) {
        let line = &self.graph.lines[number];
        let Line { pattern, .. } = line;
        let Some(first) = line.stations.iter().position(|it| ready[*it].is_some()) else {
            return;
        };
        let is_served = |(index, _): &(usize, usize)| {
            stretch.is_none_or(|it| it.calls.contains(index) && !it.closed.contains(index))
        };
        let leaves_at = |index: usize, ready: u32| {
            let Some(stretch) = stretch else {
                return Some(ready + line.wait);
            };
            let at_first_station = i64::from(ready) - i64::from(pattern.seconds_between(0, index));
            Some(ready + stretch.wait(at_first_station, line.wait)?)
        };
        let calls = line.stations.iter().copied().enumerate().skip(first);
        // The index of the best station to have boarded at, and the seconds on leaving it.
        let mut aboard: Option<(usize, u32)> = None;
        for (index, station) in calls.filter(is_served) {
            let here = aboard.map(|(at, left)| (at, left + pattern.seconds_between(at, index)));
            if let Some((at, seconds)) = here.filter(|_| pattern.drops_off(index))
                && arrivals[station].is_none_or(|other| seconds < other.seconds)
            {
                arrivals[station] = Some(Arrival {
                    seconds,
                    line: number,
                    boarded_at: line.stations[at],
                });
            }
            if let Some(ready) = ready[station].filter(|_| pattern.picks_up(index))
                && let Some(leaves) = leaves_at(index, ready.seconds)
                && here.is_none_or(|(_, seconds)| leaves < seconds)
            {
                aboard = Some((index, leaves));
            }
        }
    }

    /// No change is worth making at `quickest` seconds or later.
    fn change(&self, arrivals: &[Option<Arrival>], quickest: u32) -> Vec<Option<Ready>> {
        let mut ready = vec![None; arrivals.len()];
        let is_usable =
            |station: usize| !(self.is_step_free && self.graph.stations[station].has_steps);
        for (from, arrival) in arrivals.iter().enumerate() {
            let Some(arrival) = arrival.filter(|it| it.seconds < quickest && is_usable(from))
            else {
                continue;
            };
            self.graph.changes_from(from, |to, seconds| {
                if is_usable(to) {
                    let seconds = arrival.seconds + seconds + COST_OF_A_CHANGE;
                    keep_quicker(&mut ready[to], seconds, from);
                }
            });
        }
        ready
    }

    fn rides_to(&self, mut station: usize, rounds: &[Round]) -> Option<Vec<Ride>> {
        let stations = &self.graph.stations;
        let mut rides = Vec::new();
        for round in rounds.iter().rev() {
            let arrival = round.arrivals[station]?;
            let (operator, route) = self.graph.lines[arrival.line].route;
            rides.push(Ride {
                operator: operator.to_owned(),
                route: route.to_owned(),
                from: stations[arrival.boarded_at].id.to_owned(),
                to: stations[station].id.to_owned(),
            });
            station = round.ready[arrival.boarded_at]?.came_from;
        }
        rides.reverse();
        // Two stops that are a short walk apart need no ride.
        rides
            .iter()
            .all(|ride| ride.from != ride.to)
            .then_some(rides)
    }
}

fn keep_quicker(known: &mut Option<Ready>, seconds: u32, came_from: usize) {
    if known.is_none_or(|known| seconds < known.seconds) {
        *known = Some(Ready { seconds, came_from });
    }
}

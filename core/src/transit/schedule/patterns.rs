//! Sums up a schedule's trips as the patterns and platforms of each route.

use std::collections::{BTreeMap, BTreeSet};

use super::calls::Place;
use super::model::Schedule;
use super::packed::unpack;
use crate::transit::network::{Network, Pattern};

const MAX_PATTERNS_OF_ROUTE: usize = 5_000;
const MAX_STOPS_OF_PATTERNS: usize = 5_000_000;
/// Some operators put each train's number in its headsign.
const MAX_HEADSIGNS_OF_PATTERN: usize = 50;

/// The timetable has more than `limit` of `what`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge {
    pub limit: usize,
    pub what: &'static str,
}

impl TooLarge {
    pub fn check(limit: usize, found: usize, what: &'static str) -> Result<(), Self> {
        if found > limit {
            return Err(Self { limit, what });
        }
        Ok(())
    }
}

/// What any of the trips along one sequence of stations allows and shows.
#[derive(Default)]
struct Usage {
    /// For each station, whether some trip picks up there, and whether some trip drops off.
    rules: Vec<(bool, bool)>,
    headsigns: BTreeSet<u32>,
}

impl Usage {
    /// Adds trips whose first station is at `offset` in this sequence.
    fn add(&mut self, offset: usize, other: Self) {
        let length = self.rules.len().max(other.rules.len());
        self.rules.resize(length, (false, false));
        for (own, (picks_up, drops_off)) in self.rules[offset..].iter_mut().zip(other.rules) {
            own.0 |= picks_up;
            own.1 |= drops_off;
        }
        self.headsigns.extend(other.headsigns);
    }
}

pub fn add_to_routes(network: &mut Network, schedule: &Schedule) -> Result<(), TooLarge> {
    let station_of = station_numbers(network);
    let mut total = 0;
    // For each route and stop, the direction of all its calls there, unless they differ.
    let mut platforms: BTreeMap<(u32, u32), Option<u8>> = BTreeMap::new();
    for ((route, direction), trips) in trips_by_route(schedule) {
        let mut sequences: BTreeMap<Vec<u32>, Usage> = BTreeMap::new();
        for (places, headsigns) in trips {
            let places: Vec<Place> = unpack(schedule.places.get(places)).collect();
            for place in &places {
                let known = platforms.entry((route, place.stop)).or_insert(direction);
                *known = known.filter(|_| *known == direction);
            }
            let (stations, rules) = by_station(&places, &station_of);
            if !stations.is_empty() {
                let usage = sequences.entry(stations).or_default();
                usage.add(0, Usage { rules, headsigns });
            }
        }
        total += sequences.keys().map(Vec::len).sum::<usize>();
        TooLarge::check(
            MAX_STOPS_OF_PATTERNS,
            total,
            "stops in its stopping patterns",
        )?;
        let count = sequences.len();
        TooLarge::check(
            MAX_PATTERNS_OF_ROUTE,
            count,
            "stopping patterns on one route",
        )?;
        if let Some(route) = network.routes.get_mut(schedule.texts.text(route)) {
            for (stations, usage) in longest(sequences) {
                let pattern = pattern(direction, &stations, &usage, schedule);
                route.patterns.push(pattern);
            }
        }
    }
    for ((route, stop), direction) in platforms {
        let route = network.routes.get_mut(schedule.texts.text(route));
        if let Some((route, direction)) = route.zip(direction) {
            let stop = schedule.stop_ids.text(stop);
            route.platforms.insert(stop.to_owned(), direction);
        }
    }
    Ok(())
}

/// For each stop, in the order of their ids, the index of its station.
fn station_numbers(network: &Network) -> Vec<u32> {
    let ids: Vec<&str> = network.stops.keys().map(String::as_str).collect();
    let station_of = |(own, id): (usize, &&str)| {
        let station = ids.binary_search(&network.station(id));
        station.unwrap_or(own) as u32
    };
    ids.iter().enumerate().map(station_of).collect()
}

/// The headsigns that are shown along each list of places.
type HeadsignsByPlaces = BTreeMap<u32, BTreeSet<u32>>;

fn trips_by_route(schedule: &Schedule) -> BTreeMap<(u32, Option<u8>), HeadsignsByPlaces> {
    let mut routes: BTreeMap<_, HeadsignsByPlaces> = BTreeMap::new();
    for trip in &schedule.trips {
        let route = routes.entry((trip.route, trip.direction)).or_default();
        route.entry(trip.places).or_default().insert(trip.headsign);
    }
    routes
}

/// Calls in a row at the platforms of one station count as one.
fn by_station(places: &[Place], station_of: &[u32]) -> (Vec<u32>, Vec<(bool, bool)>) {
    let station = |place: &Place| station_of[place.stop as usize];
    let visit = |calls: &[Place]| {
        let picks_up = calls.iter().any(|call| call.picks_up);
        let drops_off = calls.iter().any(|call| call.drops_off);
        (station(&calls[0]), (picks_up, drops_off))
    };
    let visits = places.chunk_by(|a, b| station(a) == station(b));
    visits.map(visit).unzip()
}

/// Folds each trip that turns back early into a longer sequence that it is an unbroken part of.
fn longest(sequences: BTreeMap<Vec<u32>, Usage>) -> Vec<(Vec<u32>, Usage)> {
    let mut sequences = Vec::from_iter(sequences);
    sequences.sort_by_key(|(stations, _)| std::cmp::Reverse(stations.len()));
    let mut kept: Vec<(Vec<u32>, Usage)> = Vec::new();
    for (stations, usage) in sequences {
        let whole = kept.iter_mut().find_map(|(longer, whole)| {
            let mut runs = longer.windows(stations.len());
            let offset = runs.position(|run| run[0] == stations[0] && run == stations)?;
            Some((offset, whole))
        });
        match whole {
            Some((offset, whole)) => whole.add(offset, usage),
            None => kept.push((stations, usage)),
        }
    }
    kept
}

fn pattern(direction: Option<u8>, stations: &[u32], usage: &Usage, schedule: &Schedule) -> Pattern {
    let id_of = |station: &u32| schedule.stop_ids.text(*station).to_owned();
    let shown = usage
        .headsigns
        .iter()
        .map(|text| schedule.texts.text(*text));
    let headsigns: BTreeSet<&str> = shown.filter(|text| !text.is_empty()).collect();
    let headsigns = headsigns.into_iter().take(MAX_HEADSIGNS_OF_PATTERN);
    let mut pattern = Pattern {
        direction,
        stations: stations.iter().map(id_of).collect(),
        headsigns: headsigns.map(str::to_owned).collect(),
        ..Pattern::default()
    };
    // No ride starts at the last station or ends at the first, so their rules need no keeping.
    for (index, (picks_up, drops_off)) in usage.rules.iter().enumerate() {
        if !picks_up && index + 1 < stations.len() {
            pattern.no_pickup.push(index);
        }
        if !drops_off && index > 0 {
            pattern.no_drop_off.push(index);
        }
    }
    pattern
}

//! Sums up a schedule's trips as the patterns and platforms of each route.

use std::collections::{BTreeMap, BTreeSet};

use super::calls::{Place, RunningTime};
use super::model::{Schedule, Trip};
use super::packed::unpack;
use crate::transit::calendar::Calendar;
use crate::transit::network::{Network, Pattern};
use crate::transit::running::{LONGEST_GAP_MINUTES, RunningDays, Spell};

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
    seconds: Vec<u32>,
    weekly_trips: u32,
    spells: Vec<Spell>,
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
        self.spells
            .extend(other.spells.into_iter().map(|spell| Spell {
                calls: spell.calls.map(|index| index + offset as u32),
                ..spell
            }));
        self.weekly_trips = self.weekly_trips.saturating_add(other.weekly_trips);
        if self.seconds.is_empty() && other.seconds.len() == length {
            self.seconds = other.seconds;
        }
    }
}

pub fn add_to_routes(network: &mut Network, schedule: &Schedule) -> Result<(), TooLarge> {
    let station_of = station_numbers(network);
    let mut total = 0;
    // For each route and stop, the direction of all its calls there, unless they differ.
    let mut platforms: BTreeMap<(u32, u32), Option<u8>> = BTreeMap::new();
    for ((route, direction), trips) in trips_by_route(schedule) {
        let mut sequences: BTreeMap<Vec<u32>, Usage> = BTreeMap::new();
        for (places, alike) in trips {
            let places: Vec<Place> = unpack(schedule.places.get(places)).collect();
            for place in &places {
                let known = platforms.entry((route, place.stop)).or_insert(direction);
                *known = known.filter(|_| *known == direction);
            }
            let (stations, rules) = by_station(&places, &station_of);
            if !stations.is_empty() {
                let calls = [0, stations.len() as u32 - 1];
                let spells = alike.spells.into_iter().map(|it| Spell { calls, ..it });
                let usage = sequences.entry(stations).or_default();
                let times = alike.running_times.map(|it| schedule.running_times.get(it));
                let seconds = times.map(|times| seconds(&places, times, &station_of));
                let more = Usage {
                    rules,
                    headsigns: alike.headsigns,
                    seconds: seconds.unwrap_or_default(),
                    weekly_trips: alike.weekly_trips,
                    spells: spells.collect(),
                };
                usage.add(0, more);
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
    if schedule.trips().any(Trip::has_times) {
        network.calendars = schedule.calendars.iter().map(RunningDays::of).collect();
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

/// The trips that share a list of places.
#[derive(Default)]
struct Alike {
    headsigns: BTreeSet<u32>,
    /// Those of the first that has any.
    running_times: Option<u32>,
    weekly_trips: u32,
    /// Their `calls` are not set yet.
    spells: Vec<Spell>,
}

fn trips_by_route(schedule: &Schedule) -> BTreeMap<(u32, Option<u8>), BTreeMap<u32, Alike>> {
    let days_a_week = Vec::from_iter(schedule.calendars.iter().map(Calendar::days_a_week));
    let mut routes: BTreeMap<_, BTreeMap<u32, Alike>> = BTreeMap::new();
    for (record, trip) in schedule.trips.iter().zip(schedule.trips()) {
        let route = routes.entry((record.route, record.direction)).or_default();
        let alike = route.entry(record.places).or_default();
        alike.headsigns.insert(record.headsign);
        if trip.has_times() {
            alike.running_times.get_or_insert(record.running_times);
            add_spells(&mut alike.spells, trip, record.calendar);
        }
        let runs = runs_a_day(trip).saturating_mul(days_a_week[record.calendar as usize]);
        alike.weekly_trips = alike.weekly_trips.saturating_add(runs);
    }
    routes
}

fn add_spells(spells: &mut Vec<Spell>, trip: Trip, calendar: u32) {
    let mut add = |seconds: [i32; 2]| {
        spells.push(Spell {
            calls: [0, 0],
            calendar,
            minutes: seconds.map(|it| u16::try_from(it / 60).unwrap_or(u16::MAX)),
        });
    };
    if !trip.is_frequency_based() {
        return add([trip.start(); 2]);
    }
    for frequency in trip.frequencies() {
        let mut starts =
            (frequency.start..frequency.end).step_by(frequency.headway.max(1) as usize);
        if frequency.headway > u32::from(LONGEST_GAP_MINUTES) * 60 {
            starts.for_each(|start| add([start; 2]));
        } else if let Some(last) = starts.next_back() {
            add([frequency.start, last]);
        }
    }
}

pub(super) fn runs_a_day(trip: Trip) -> u32 {
    let runs = trip.frequencies();
    let runs = runs.map(|it| it.end.abs_diff(it.start) / it.headway.max(1));
    runs.fold(0, u32::saturating_add).max(1)
}

/// For each station, the seconds from the first until a trip comes to it.
fn seconds(places: &[Place], running_times: &[u8], station_of: &[u32]) -> Vec<u32> {
    let mut elapsed: u32 = 0;
    let mut arrivals = Vec::new();
    let mut last_station = None;
    for (place, time) in places.iter().zip(unpack::<RunningTime>(running_times)) {
        elapsed = elapsed.saturating_add(time.since_last_departure);
        let station = Some(station_of[place.stop as usize]);
        if station != last_station {
            arrivals.push(elapsed);
        }
        elapsed = elapsed.saturating_add(time.dwell);
        last_station = station;
    }
    arrivals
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
        seconds: usage.seconds.clone(),
        weekly_trips: usage.weekly_trips,
        spells: usage.spells.clone(),
        ..Pattern::default()
    };
    Spell::merge(&mut pattern.spells);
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

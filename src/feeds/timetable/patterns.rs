//! Reads stop_times.txt, in any order, into the sequences of stations that each route calls at.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use linewatch_core::transit::{Network, Pattern};

use super::error::{TimetableError, at_most};
use super::table::Table;

const MAX_STOP_TIMES: usize = 40_000_000;
const MAX_STOPS_OF_TRIP: usize = 2_000;
const MAX_PATTERNS_OF_SERVICE: usize = 5_000;
const MAX_STOPS_OF_PATTERNS: usize = 5_000_000;

/// Twelve bytes, since every row is held until the last has been read.
struct Call {
    trip: u32,
    sequence: u32,
    station: u32,
}

/// Each pattern with its service. `network.trips` must hold indexes into `service_of_trip`.
pub fn read(
    table: Table,
    network: &Network,
    service_of_trip: &[u32],
) -> Result<Vec<(u32, Pattern)>, TimetableError> {
    let ids: Vec<&str> = network.stops.keys().map(String::as_str).collect();
    let number = |id: &str| ids.binary_search(&id).ok().map(|index| index as u32);
    let station_of = ids
        .iter()
        .filter_map(|id| Some((*id, number(network.station(id))?)))
        .collect();
    let calls = calls(table, &network.trips, &station_of)?;

    let mut patterns = Vec::new();
    for (service, sequences) in distinct(calls, service_of_trip)? {
        let direction = network.services[service as usize].1;
        for sequence in longest(sequences) {
            let id_of = |station: u32| ids[station as usize].to_owned();
            let stations = sequence.into_iter().map(id_of).collect();
            let pattern = Pattern {
                direction,
                stations,
                ..Pattern::default()
            };
            patterns.push((service, pattern));
        }
    }
    Ok(patterns)
}

/// Leaves out rows that name an unknown trip or stop, as those of on-demand zones do.
fn calls(
    mut table: Table,
    trips: &HashMap<String, u32>,
    station_of: &HashMap<&str, u32>,
) -> Result<Vec<Call>, TimetableError> {
    let trip = table.required("trip_id")?;
    let stop = table.column("stop_id");
    let sequence = table.required("stop_sequence")?;
    let mut calls = Vec::new();
    let mut rows = 0;
    // Most files keep a trip's rows together, which saves looking it up.
    let mut last_id = String::new();
    let mut last_trip = None;
    while table.advance()? {
        rows += 1;
        at_most(MAX_STOP_TIMES, rows, "stop times")?;
        let id = table.get(trip);
        if id != last_id {
            last_trip = trips.get(&*id).copied();
            last_id = id.into_owned();
        }
        let sequence = table.get(sequence);
        let sequence = sequence.strip_suffix(".0").unwrap_or(&sequence).parse();
        if let (Some(trip), Ok(sequence), Some(&station)) =
            (last_trip, sequence, station_of.get(&*table.get(stop)))
        {
            calls.push(Call {
                trip,
                sequence,
                station,
            });
        }
    }
    Ok(calls)
}

fn distinct(
    mut calls: Vec<Call>,
    service_of_trip: &[u32],
) -> Result<BTreeMap<u32, BTreeSet<Vec<u32>>>, TimetableError> {
    calls.sort_unstable_by_key(|call| (u64::from(call.trip) << 32) | u64::from(call.sequence));
    let mut by_service: BTreeMap<u32, BTreeSet<Vec<u32>>> = BTreeMap::new();
    let mut total = 0;
    for trip in calls.chunk_by(|a, b| a.trip == b.trip) {
        at_most(MAX_STOPS_OF_TRIP, trip.len(), "stops on one trip")?;
        let mut stations: Vec<u32> = trip.iter().map(|call| call.station).collect();
        stations.dedup();
        let sequences = by_service
            .entry(service_of_trip[trip[0].trip as usize])
            .or_default();
        if sequences.insert(stations) {
            total += trip.len();
        }
        at_most(
            MAX_PATTERNS_OF_SERVICE,
            sequences.len(),
            "stopping patterns on one route",
        )?;
        at_most(
            MAX_STOPS_OF_PATTERNS,
            total,
            "stops in its stopping patterns",
        )?;
    }
    Ok(by_service)
}

/// Drops the trips that turn back early: sequences that are an unbroken part of a longer one.
fn longest(sequences: BTreeSet<Vec<u32>>) -> Vec<Vec<u32>> {
    let mut sequences = Vec::from_iter(sequences);
    sequences.sort_by_key(|sequence| std::cmp::Reverse(sequence.len()));
    let mut kept: Vec<Vec<u32>> = Vec::new();
    for sequence in sequences {
        let mut longer = kept.iter().take_while(|other| other.len() > sequence.len());
        if !longer.any(|other| other.windows(sequence.len()).any(|run| run == sequence)) {
            kept.push(sequence);
        }
    }
    kept
}

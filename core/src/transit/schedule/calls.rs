//! Puts one trip's stop times in order, and gives each a time.

use serde::Deserialize;

use super::packed::pack;
use crate::transit::network::Position;

pub const DAY: i32 = 24 * 3600;

/// Stands for a stop: its index among the network's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StopNumber(pub(super) u32);

/// A row of stop_times.txt. Times are seconds of the service day.
#[derive(Clone, Copy, Debug)]
pub struct StopTime {
    pub stop: StopNumber,
    pub sequence: u32,
    pub arrival: Option<i32>,
    pub departure: Option<i32>,
    /// Also true where it must be asked for.
    pub picks_up: bool,
    pub drops_off: bool,
}

/// Where a call is. Trips that call alike share a list of these.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Place {
    pub stop: u32,
    pub sequence: u32,
    pub picks_up: bool,
    pub drops_off: bool,
}

impl StopTime {
    /// Appends its `Place`.
    pub(super) fn pack_place(&self, bytes: &mut Vec<u8>) {
        pack(bytes, self.stop.0);
        pack(bytes, self.sequence);
        pack(bytes, self.picks_up.into());
        pack(bytes, self.drops_off.into());
    }
}

/// When a call is, in seconds. Trips that run alike share a list of these, whenever they start.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct RunningTime {
    pub since_last_departure: u32,
    pub dwell: u32,
}

impl RunningTime {
    pub fn pack(self, bytes: &mut Vec<u8>) {
        pack(bytes, self.since_last_departure);
        pack(bytes, self.dwell);
    }
}

/// The first arrival, and each call's running time. `None` if no call has a time.
pub fn running_times(
    calls: &[StopTime],
    positions: &[Option<Position>],
) -> Option<(i32, Vec<RunningTime>)> {
    let mut times = Vec::with_capacity(calls.len());
    let mut start = None;
    let mut last_departure = 0;
    for (index, call) in calls.iter().enumerate() {
        let Some(arrival) = call.arrival.or(call.departure) else {
            continue;
        };
        let arrival = not_before(last_departure, arrival);
        let departure = not_before(arrival, call.departure.unwrap_or(arrival));
        let mut since_last_departure = (arrival - last_departure) as u32;
        if start.is_none() {
            start = Some(arrival);
            since_last_departure = 0;
            times.resize(index, NO_TIME);
        } else if times.len() < index {
            let stretch = &calls[times.len() - 1..=index];
            let mut shares = share_out(since_last_departure, stretch, positions);
            since_last_departure = shares.pop().unwrap_or_default();
            times.extend(shares.into_iter().map(|since_last_departure| RunningTime {
                since_last_departure,
                dwell: 0,
            }));
        }
        times.push(RunningTime {
            since_last_departure,
            dwell: (departure - arrival) as u32,
        });
        last_departure = departure;
    }
    times.resize(calls.len(), NO_TIME);
    Some((start?, times))
}

/// For a call before the first time or after the last, which takes that time.
const NO_TIME: RunningTime = RunningTime {
    since_last_departure: 0,
    dwell: 0,
};

/// Time never runs backwards on a trip. Some exporters write 00:10 after 23:55, and mean 24:10.
fn not_before(earliest: i32, time: i32) -> i32 {
    let has_wrapped = earliest - time > DAY / 2;
    earliest.max(if has_wrapped { time + DAY } else { time })
}

/// Divides the time from the first call to the last among the hops between them: by distance, or
/// evenly if a stop has no position.
fn share_out(seconds: u32, calls: &[StopTime], positions: &[Option<Position>]) -> Vec<u32> {
    let position = |call: &StopTime| positions[call.stop.0 as usize];
    let length = |hop: &[StopTime]| Some(position(&hop[0])?.metres_to(position(&hop[1])?));
    let lengths: Option<Vec<f64>> = calls.windows(2).map(length).collect();
    let lengths = lengths
        .filter(|lengths| lengths.iter().any(|metres| *metres > 0.0))
        .unwrap_or_else(|| vec![1.0; calls.len() - 1]);
    let total: f64 = lengths.iter().sum();
    let mut covered = 0.0;
    let mut given = 0;
    let mut shares = Vec::with_capacity(lengths.len());
    for length in lengths {
        covered += length;
        let elapsed = (f64::from(seconds) * covered / total).round() as u32;
        shares.push(elapsed - given);
        given = elapsed;
    }
    shares
}

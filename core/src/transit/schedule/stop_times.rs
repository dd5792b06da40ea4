//! Holds every stop time until the last has been read, since they may come in any order.

use super::calls::{StopNumber, StopTime};

/// One list that grew by doubling would need three times its size while it was copied.
const ROWS_PER_BLOCK: usize = 1 << 16;

#[derive(Default)]
pub struct StopTimes {
    blocks: Vec<Vec<Row>>,
    count: u32,
    /// For each trip, the index of its latest row.
    latest: Vec<u32>,
}

const NO_ROW: u32 = u32::MAX;

/// Twenty bytes.
struct Row {
    /// The index of the same trip's row before it.
    previous: u32,
    stop: StopNumber,
    sequence: u32,
    arrival: TimeAndRule,
    departure: TimeAndRule,
}

/// A time or -1, shifted left by a bit that says whether riders may get off or on then.
#[derive(Clone, Copy)]
struct TimeAndRule(i32);

impl TimeAndRule {
    fn new(time: Option<i32>, is_allowed: bool) -> Self {
        Self(time.unwrap_or(-1) << 1 | i32::from(is_allowed))
    }

    fn time(self) -> Option<i32> {
        (self.0 >= 0).then_some(self.0 >> 1)
    }

    fn is_allowed(self) -> bool {
        self.0 & 1 == 1
    }
}

impl StopTimes {
    pub fn add_trip(&mut self) {
        self.latest.push(NO_ROW);
    }

    pub fn add(&mut self, trip: u32, call: StopTime) {
        let block = self.count as usize / ROWS_PER_BLOCK;
        if block == self.blocks.len() {
            self.blocks.push(Vec::with_capacity(ROWS_PER_BLOCK));
        }
        self.blocks[block].push(Row {
            previous: std::mem::replace(&mut self.latest[trip as usize], self.count),
            stop: call.stop,
            sequence: call.sequence,
            arrival: TimeAndRule::new(call.arrival, call.drops_off),
            departure: TimeAndRule::new(call.departure, call.picks_up),
        });
        self.count += 1;
    }

    /// Fills `calls` with at most `limit` of the trip's rows, in the order in which they came.
    pub fn read_trip(&self, trip: u32, limit: usize, calls: &mut Vec<StopTime>) {
        calls.clear();
        let mut index = self.latest[trip as usize];
        while index != NO_ROW && calls.len() < limit {
            let block = &self.blocks[index as usize / ROWS_PER_BLOCK];
            let row = &block[index as usize % ROWS_PER_BLOCK];
            calls.push(StopTime {
                stop: row.stop,
                sequence: row.sequence,
                arrival: row.arrival.time(),
                departure: row.departure.time(),
                picks_up: row.departure.is_allowed(),
                drops_off: row.arrival.is_allowed(),
            });
            index = row.previous;
        }
        calls.reverse();
    }
}

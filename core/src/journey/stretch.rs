//! What can be ridden of a pattern, for a search at a time of day.

use std::ops::RangeInclusive;

/// Nobody would wait longer for one vehicle.
const LONGEST_WAIT: i64 = 3600;

/// Those of each line of one graph.
pub struct Stretches(pub(super) Vec<Vec<Stretch>>);

/// Some consecutive stations of a pattern, and when trips run along them.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// Indexes of the pattern's stations, as are `closed`.
    pub calls: RangeInclusive<usize>,
    /// Trips pass these, and nobody can board or leave.
    pub closed: Vec<usize>,
    /// The first and last departure of each spell of trips, in seconds after the search's start.
    /// They are at the pattern's first station, or would be if the trips began there.
    pub departures: Vec<[i64; 2]>,
}

impl Stretch {
    /// The wait of a rider who is ready at that time, on the scale of `departures`. Within a spell
    /// it is the usual one. `None` if nothing comes soon enough.
    pub(super) fn wait(&self, ready: i64, usual: u32) -> Option<u32> {
        let wait = |[first, last]: &[i64; 2]| match ready {
            _ if ready <= *first => Some(first - ready),
            _ if ready <= *last => Some(i64::from(usual).min(last - ready)),
            _ => None,
        };
        let shortest = self.departures.iter().filter_map(wait).min()?;
        (shortest <= LONGEST_WAIT).then_some(shortest as u32)
    }
}

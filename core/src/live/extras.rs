//! Collects the extra trips of one poll, each once.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use super::extra::ExtraTrip;
use super::update::{Relationship, TripUpdate};

/// A few bytes can copy a long trip. Trips past this count as unmatched.
const MAX_CALLS: usize = 500_000;

/// What tells two extra trips apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    id: String,
    date: Option<Date>,
    start: Option<i32>,
    /// For a trip with no id: its first station, and when it is expected there.
    first_call: Option<(String, Option<[i64; 2]>)>,
}

#[derive(Default)]
pub(super) struct Extras {
    trips: BTreeMap<Key, ExtraTrip>,
    /// Those marked `ADDED`, which may repeat one of `trips` in the deprecated form.
    added: BTreeMap<Key, ExtraTrip>,
    /// The id of each duplicated trip's original, and the start of its copy.
    copied: BTreeSet<(String, Option<i32>)>,
    calls: usize,
}

impl Extras {
    /// `None` if there is no room for it.
    pub fn insert(&mut self, update: &TripUpdate, trip: ExtraTrip) -> Option<()> {
        self.calls = Some(self.calls + trip.calls.len()).filter(|all| *all <= MAX_CALLS)?;
        let first_call = trip.calls.first().filter(|_| trip.id.is_empty());
        let key = Key {
            id: trip.id.clone(),
            date: update.start_date,
            start: update.start_time,
            first_call: first_call.map(|call| (call.station.clone(), call.expected)),
        };
        if update.relationship == Relationship::Duplicated {
            self.copied.insert((update.trip_id.to_owned(), key.start));
        }
        match update.relationship {
            Relationship::Added => self.added.insert(key, trip),
            _ => self.trips.insert(key, trip),
        };
        Some(())
    }

    pub fn finish(mut self) -> Vec<ExtraTrip> {
        let ids = BTreeSet::from_iter(self.trips.values().map(|trip| &trip.id));
        self.added.retain(|key, _| {
            let has_a_twin = match key.id.is_empty() {
                true => self.trips.contains_key(key),
                false => ids.contains(&key.id),
            };
            !has_a_twin && !self.copied.contains(&(key.id.clone(), key.start))
        });
        let trips = self.trips.into_values();
        trips.chain(self.added.into_values()).collect()
    }
}

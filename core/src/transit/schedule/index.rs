//! Finds a schedule's trips by route, by time and by a part of their id. Each index is built when
//! it is first used, and is not stored.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::model::{Schedule, Trip};

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    by_route: OnceLock<HashMap<String, Vec<Alike>>>,
    /// The trips whose ids have a prefix, in order of `stem` of the rest.
    by_stem: OnceLock<Vec<u32>>,
}

/// It follows from the schedule, so it does not tell two schedules apart.
impl PartialEq for Index {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Trips of one route that call alike.
#[derive(Clone, Debug, Default)]
pub(super) struct Alike {
    /// In order of their starts.
    pub trips: Vec<u32>,
    /// In seconds.
    longest: i32,
    /// No run ends later than this second of its service day.
    pub latest: i32,
    has_frequencies: bool,
}

impl Schedule {
    /// The route's trips that have times.
    pub(super) fn trips_of_route(&self, route: &str) -> &[Alike] {
        let by_route = self.index.by_route.get_or_init(|| self.index_routes());
        by_route.get(route).map_or(&[], Vec::as_slice)
    }

    /// At least those that are under way at some time in a range of seconds of their service day.
    pub(super) fn under_way(
        &self,
        alike: &Alike,
        seconds: Range<i64>,
    ) -> impl Iterator<Item = Trip<'_>> {
        let count_before = |time: i64| {
            let starts_before = |index: &u32| i64::from(self.trip_at(*index).start()) < time;
            alike.trips.partition_point(starts_before)
        };
        let mut wanted = 0..alike.trips.len();
        if !alike.has_frequencies {
            let earliest_start = seconds.start - i64::from(alike.longest);
            wanted = count_before(earliest_start)..count_before(seconds.end + 1);
        }
        let trips = alike.trips.get(wanted).unwrap_or_default();
        trips.iter().map(|index| self.trip_at(*index))
    }

    /// The route's trips that have a run from their first stop at that second of the service day.
    pub fn trips_starting(&self, route: &str, time: i32) -> Vec<Trip<'_>> {
        let starts_then = |trip: &Trip| {
            let first = trip.calls().next();
            first.is_some_and(|first| match trip.is_frequency_based() {
                true => trip.shifts().any(|shift| first.departure + shift == time),
                false => first.departure == time || first.arrival == time,
            })
        };
        let groups = self.trips_of_route(route).iter();
        let near = groups.flat_map(|alike| self.under_way(alike, time.into()..time.into()));
        near.filter(starts_then).collect()
    }

    /// The trips whose id is a prefix, `_`, and then this id, or this id with another path.
    pub fn trips_like(&self, id: &str) -> impl Iterator<Item = Trip<'_>> {
        let stem_at = |index: &u32| own_stem(self.trip_at(*index));
        let sorted = self.index.by_stem.get_or_init(|| {
            let all = 0..self.trips.len() as u32;
            let mut prefixed = Vec::from_iter(all.filter(|index| stem_at(index).is_some()));
            prefixed.sort_by_cached_key(stem_at);
            prefixed
        });
        let wanted = Some(stem(id));
        let first = sorted.partition_point(|index| stem_at(index) < wanted);
        let count = sorted[first..].partition_point(|index| stem_at(index) == wanted);
        let alike = sorted[first..first + count].iter();
        alike.map(|index| self.trip_at(*index))
    }

    fn index_routes(&self) -> HashMap<String, Vec<Alike>> {
        let mut groups: BTreeMap<(u32, u32), Alike> = BTreeMap::new();
        let mut lengths: HashMap<u32, i32> = HashMap::default();
        for (index, record) in (0..).zip(&self.trips) {
            let trip = self.trip_at(index);
            if !trip.has_times() {
                continue;
            }
            let measure = || trip.calls().last().map_or(0, |it| it.departure) - trip.start();
            let length = *lengths.entry(record.running_times).or_insert_with(measure);
            let alike = groups.entry((record.route, record.places)).or_default();
            alike.trips.push(index);
            alike.longest = alike.longest.max(length);
            let last_start = trip
                .frequencies()
                .map(|it| it.end)
                .fold(trip.start(), i32::max);
            alike.latest = alike.latest.max(last_start + length);
            alike.has_frequencies |= trip.is_frequency_based();
        }
        let mut by_route: HashMap<String, Vec<Alike>> = HashMap::default();
        for ((route, _), mut alike) in groups {
            alike.trips.sort_by_key(|it| self.trip_at(*it).start());
            let route = self.texts.text(route).to_owned();
            by_route.entry(route).or_default().push(alike);
        }
        by_route
    }
}

fn own_stem(trip: Trip<'_>) -> Option<&str> {
    let (_, rest) = trip.id().split_once('_')?;
    Some(stem(rest))
}

/// `N` or `S`, if the id ends as New York's do.
pub fn compass_point(id: &str) -> Option<char> {
    let (_, after_dots) = id.rsplit_once('.')?;
    after_dots
        .chars()
        .next()
        .filter(|it| matches!(it, 'N' | 'S'))
}

/// An id without its path. New York's end with dots, a direction and a path, as in
/// `036050_2..S07R`, and its feeds often give another path or none.
fn stem(id: &str) -> &str {
    let last_dot = id.rfind('.').filter(|_| compass_point(id).is_some());
    last_dot.map_or(id, |dot| &id[..dot + 2])
}

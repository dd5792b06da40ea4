//! Trips that have one id in several archives. If they run alike they are one trip, on the days of
//! all. Otherwise each gets an id of its own.

use foldhash::HashMap;

use super::model::{Frequency, TripRecord};
use crate::transit::calendar::Calendar;
use crate::transit::id_in_archive;

/// Each list is in the order in which the trips were added.
pub struct AddedTrips<'a> {
    pub ids: &'a mut [Box<str>],
    pub records: &'a mut Vec<TripRecord>,
    /// For each archive but the last, how many trips there were at its end.
    pub archive_ends: &'a [u32],
    pub calendars: &'a mut Vec<Calendar>,
    /// Sorted.
    pub frequencies: &'a [(u32, Frequency)],
}

impl AddedTrips<'_> {
    pub fn settle_repeats(mut self) {
        let mut numbers = Vec::from_iter(0..self.ids.len());
        numbers.sort_by_key(|number| &self.ids[*number]);
        let groups = numbers.chunk_by(|a, b| self.ids[*a] == self.ids[*b]);
        let repeats = Vec::from_iter(groups.filter(|group| group.len() > 1));

        let mut is_merged = vec![false; self.ids.len()];
        let mut unions = HashMap::default();
        for group in repeats {
            let mut distinct: Vec<usize> = Vec::new();
            for &trip in group {
                match distinct.iter().find(|it| self.run_alike(**it, trip)) {
                    Some(&first) => {
                        self.add_days(first, trip, &mut unions);
                        is_merged[trip] = true;
                    }
                    None => distinct.push(trip),
                }
            }
            if distinct.len() > 1 {
                distinct.into_iter().for_each(|trip| self.rename(trip));
            }
        }
        self.records.retain(|it| !is_merged[it.id as usize]);
    }

    fn run_alike(&self, one: usize, other: usize) -> bool {
        let course = |trip: usize| {
            let it = &self.records[trip];
            (
                it.route,
                it.direction,
                it.places,
                it.running_times,
                it.start,
            )
        };
        course(one) == course(other) && self.frequencies_of(one).eq(self.frequencies_of(other))
    }

    fn frequencies_of(&self, trip: usize) -> impl Iterator<Item = Frequency> {
        let trip = trip as u32;
        let first = self.frequencies.partition_point(|(own, _)| *own < trip);
        let rows = self.frequencies[first..].iter();
        rows.take_while(move |(own, _)| *own == trip)
            .map(|(_, row)| *row)
    }

    /// `unions` has the calendar that was made of each pair.
    fn add_days(&mut self, trip: usize, other: usize, unions: &mut HashMap<[u32; 2], u32>) {
        let pair = [trip, other].map(|it| self.records[it].calendar);
        self.records[trip].calendar = *unions.entry(pair).or_insert_with(|| {
            let [own, more] = pair.map(|it| &self.calendars[it as usize]);
            let union = own.union(more);
            self.calendars.push(union);
            self.calendars.len() as u32 - 1
        });
    }

    fn rename(&mut self, trip: usize) {
        let archive = self
            .archive_ends
            .partition_point(|end| *end as usize <= trip);
        self.ids[trip] = id_in_archive(archive, &self.ids[trip]).into();
    }
}

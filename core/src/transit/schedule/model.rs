//! A schedule as it is held and stored, and its trips as callers see them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::calls::{Place, RunningTime};
use super::index::Index;
use super::packed::{Slices, Texts, unpack};
use super::passages::Run;
use crate::transit::calendar::Calendar;

const INDEX_BYTES_PER_TRIP: usize = 12;

/// Stored with no field names, so any change here or in a part needs a new version of the record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// In the order of their ids.
    pub(super) trips: Vec<TripRecord>,
    pub(super) trip_ids: Slices,
    pub(super) stop_ids: Texts,
    /// Route ids and headsigns.
    pub(super) texts: Slices,
    /// Each is a packed list of `Place`.
    pub(super) places: Slices,
    /// Each is a packed list of `RunningTime`.
    pub(super) running_times: Slices,
    pub(super) calendars: Vec<Calendar>,
    /// By the index of the trip's id, in order.
    pub(super) frequencies: Vec<(u32, Frequency)>,
    #[serde(skip)]
    pub(super) index: Index,
}

/// Every `u32` is an index into one of the schedule's lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TripRecord {
    pub id: u32,
    pub route: u32,
    pub headsign: u32,
    pub calendar: u32,
    pub places: u32,
    pub running_times: u32,
    /// The first arrival. `None` if no call has a time.
    pub start: Option<i32>,
    pub direction: Option<u8>,
}

/// A row of frequencies.txt: the trip leaves every `headway` seconds from `start` until `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frequency {
    pub start: i32,
    pub end: i32,
    pub headway: u32,
    /// Runs leave at whole headways after `start`. Otherwise only the headway is promised.
    pub is_exact: bool,
}

impl Frequency {
    /// The start of the run that leaves at `time`, or where only a headway is kept, of the nearest.
    pub fn run_near(self, time: i32) -> Option<i32> {
        let headway = i64::from(self.headway.max(1));
        let headways = (i64::from(time - self.start) + headway / 2).div_euclid(headway);
        let start = i32::try_from(i64::from(self.start) + headways * headway).ok()?;
        let fits = (self.start..self.end).contains(&start) && (start == time || !self.is_exact);
        fits.then_some(start)
    }
}

/// One stop of a trip. Times are seconds of the service day, and may pass 24 hours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    /// As stop_times.txt has it, so often a platform.
    pub stop: &'a str,
    pub sequence: u32,
    pub arrival: i32,
    pub departure: i32,
    pub picks_up: bool,
    pub drops_off: bool,
}

impl Schedule {
    pub fn trip(&self, id: &str) -> Option<Trip<'_>> {
        let by_id = |record: &TripRecord| self.trip_ids.get(record.id).cmp(id.as_bytes());
        let index = self.trips.binary_search_by(by_id).ok()?;
        Some(self.trip_at(index as u32))
    }

    /// `None` for a run of another schedule.
    pub fn trip_of(&self, run: Run) -> Option<Trip<'_>> {
        ((run.trip as usize) < self.trips.len()).then(|| self.trip_at(run.trip))
    }

    pub(super) fn trip_at(&self, index: u32) -> Trip<'_> {
        Trip {
            schedule: self,
            record: &self.trips[index as usize],
            index,
        }
    }

    /// In the order of their ids.
    pub fn trips(&self) -> impl ExactSizeIterator<Item = Trip<'_>> {
        (0..self.trips.len() as u32).map(|index| self.trip_at(index))
    }

    /// Equal schedules give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every list in a schedule has a known length")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let mut schedule: Self = postcard::from_bytes(bytes).map_err(|error| error.to_string())?;
        schedule.trips.shrink_to_fit();
        Ok(schedule)
    }

    /// About how many bytes it takes.
    pub fn memory(&self) -> usize {
        let lists = [
            &self.trip_ids,
            &self.texts,
            &self.places,
            &self.running_times,
        ];
        lists.into_iter().map(Slices::memory).sum::<usize>()
            + self.stop_ids.memory()
            + self.calendars.iter().map(Calendar::memory).sum::<usize>()
            + size_of_val(&*self.trips)
            + self.trips.len() * INDEX_BYTES_PER_TRIP
            + size_of_val(&*self.frequencies)
    }
}

#[derive(Clone, Copy)]
pub struct Trip<'a> {
    schedule: &'a Schedule,
    record: &'a TripRecord,
    index: u32,
}

impl<'a> Trip<'a> {
    pub fn id(self) -> &'a str {
        self.schedule.trip_ids.text(self.record.id)
    }

    pub fn route(self) -> &'a str {
        self.schedule.texts.text(self.record.route)
    }

    pub fn direction(self) -> Option<u8> {
        self.record.direction
    }

    /// False outside `Network::service_days` too, so ask `ServiceDays::lapse_on` before saying
    /// that a trip does not run.
    pub fn runs_on(self, day: Date) -> bool {
        let calendar = self.schedule.calendars.get(self.record.calendar as usize);
        calendar.is_some_and(|calendar| calendar.runs_on(day))
    }

    /// Whether the timetable gives any of its times. If not, those of `calls` are all 0.
    pub fn has_times(self) -> bool {
        self.record.start.is_some()
    }

    /// Its first arrival, in seconds of the service day.
    pub(super) fn start(self) -> i32 {
        self.record.start.unwrap_or_default()
    }

    pub fn run(self, day: Date, shift: i32) -> Run {
        Run {
            trip: self.index,
            day,
            shift,
        }
    }

    /// For each of a day's runs, how many seconds later it is than the trip's own times.
    pub fn shifts(self) -> impl Iterator<Item = i32> {
        let only = (!self.is_frequency_based()).then_some(0);
        let repeated = self.frequencies().flat_map(move |it| {
            let first_departure = self.calls().next().map_or(0, |call| call.departure);
            let starts = (it.start..it.end).step_by(it.headway.max(1) as usize);
            starts.map(move |start| start - first_departure)
        });
        only.into_iter().chain(repeated)
    }

    /// In order. A time that the timetable leaves out is estimated from those around it.
    pub fn calls(self) -> impl Iterator<Item = Call<'a>> {
        let schedule = self.schedule;
        let places = unpack::<Place>(schedule.places.get(self.record.places));
        let mut times =
            unpack::<RunningTime>(schedule.running_times.get(self.record.running_times));
        let mut departure = self.start();
        places.map(move |place| {
            let mut arrival = departure;
            if let Some(time) = times.next() {
                arrival = departure.saturating_add_unsigned(time.since_last_departure);
                departure = arrival.saturating_add_unsigned(time.dwell);
            }
            Call {
                stop: schedule.stop_ids.text(place.stop),
                sequence: place.sequence,
                arrival,
                departure,
                picks_up: place.picks_up,
                drops_off: place.drops_off,
            }
        })
    }

    /// Whether it runs many times a day. Its `calls` then give only the running times.
    pub fn is_frequency_based(self) -> bool {
        self.frequencies().next().is_some()
    }

    pub fn frequencies(self) -> impl Iterator<Item = Frequency> {
        let id = self.record.id;
        let all = &self.schedule.frequencies;
        let from_first = &all[all.partition_point(|(trip, _)| *trip < id)..];
        let own = from_first.iter().take_while(move |(trip, _)| *trip == id);
        own.map(|(_, frequency)| *frequency)
    }
}

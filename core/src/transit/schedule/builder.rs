//! Takes the rows of a timetable's tables, and makes its schedule and its routes' patterns.

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::calls::{self, StopNumber, StopTime};
use super::holidays;
use super::index::Index;
use super::model::{Frequency, Schedule, TripRecord};
use super::packed::{Numbering, Slices, Texts};
use super::patterns::{self, TooLarge};
use super::repeats::AddedTrips;
use super::stop_times::StopTimes;
use crate::transit::calendar::{Calendar, ServiceDays, Weekly};
use crate::transit::network::StationChange;
use crate::transit::network::{Network, Position};

const MAX_STOPS_OF_TRIP: usize = 2_000;
const MAX_WEEKLY_OF_SERVICE: usize = 100;

/// A row of trips.txt. A text that it lacks is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct TripRow<'a> {
    pub id: &'a str,
    pub route: &'a str,
    pub service: &'a str,
    pub direction: Option<u8>,
    pub headsign: &'a str,
}

/// A row of transfers.txt between two stops. With routes, it holds only for those.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transfer {
    pub from_stop: String,
    pub to_stop: String,
    pub from_route: Option<String>,
    pub to_route: Option<String>,
    pub is_possible: bool,
    pub min_seconds: Option<u32>,
}

/// Stands for a trip that has been added.
#[derive(Clone, Copy, Debug)]
pub struct TripNumber(u32);

/// The row repeats an id, names an unknown one, or has a value that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadRow;

/// A trip must be added before its stop times and frequencies. Otherwise any order will do.
pub struct ScheduleBuilder {
    network: Network,
    stop_numbers: HashMap<String, u32>,
    /// Of the archive that is being read.
    trip_numbers: HashMap<Box<str>, u32>,
    /// Those of the archives before it, in order.
    earlier_trip_ids: Vec<Box<str>>,
    /// For each of those archives, how many trips there were at its end.
    archive_ends: Vec<u32>,
    earlier_calendars: u32,
    /// Whether the archive that is being read names any service.
    names_services: bool,
    /// The routes of trips that the network lacks, as numbers in `texts`.
    unknown_routes: HashSet<u32>,
    trips: Vec<TripRecord>,
    stop_times: StopTimes,
    texts: Numbering<String>,
    services: Numbering<String>,
    calendars: Vec<Calendar>,
    frequencies: Vec<(u32, Frequency)>,
    transfers: Vec<Transfer>,
}

impl ScheduleBuilder {
    /// `network` has the routes and stops, and no patterns yet.
    pub fn new(network: Network) -> Self {
        Self {
            stop_numbers: network.stops.keys().cloned().zip(0..).collect(),
            network,
            trip_numbers: HashMap::default(),
            earlier_trip_ids: Vec::new(),
            archive_ends: Vec::new(),
            earlier_calendars: 0,
            names_services: false,
            unknown_routes: HashSet::default(),
            trips: Vec::new(),
            stop_times: StopTimes::default(),
            texts: Numbering::default(),
            services: Numbering::default(),
            calendars: Vec::new(),
            frequencies: Vec::new(),
            transfers: Vec::new(),
        }
    }

    /// The ids of trips and services that follow have nothing to do with those so far.
    pub fn begin_another_archive(&mut self) {
        self.put_trip_ids_aside();
        self.archive_ends.push(self.trips.len() as u32);
        self.services = Numbering::default();
        self.earlier_calendars = self.calendars.len() as u32;
        self.names_services = false;
    }

    fn put_trip_ids_aside(&mut self) {
        let mut ids = Vec::from_iter(std::mem::take(&mut self.trip_numbers));
        ids.sort_unstable_by_key(|(_, number)| *number);
        self.earlier_trip_ids
            .extend(ids.into_iter().map(|(id, _)| id));
    }

    pub fn add_trip(&mut self, row: TripRow) -> Result<TripNumber, BadRow> {
        if row.id.is_empty() || row.route.is_empty() || self.trip_numbers.contains_key(row.id) {
            return Err(BadRow);
        }
        let number = self.trips.len() as u32;
        let record = TripRecord {
            id: number,
            route: self.texts.number(row.route),
            headsign: self.texts.number(row.headsign),
            calendar: self.calendar_number(row.service),
            direction: row.direction,
            ..TripRecord::default()
        };
        if !self.network.routes.contains_key(row.route) {
            self.unknown_routes.insert(record.route);
        }
        self.trip_numbers.insert(row.id.into(), number);
        self.trips.push(record);
        self.stop_times.add_trip();
        Ok(TripNumber(number))
    }

    pub fn trip_number(&self, id: &str) -> Option<TripNumber> {
        self.trip_numbers.get(id).copied().map(TripNumber)
    }

    pub fn stop_number(&self, id: &str) -> Option<StopNumber> {
        self.stop_numbers.get(id).copied().map(StopNumber)
    }

    pub fn add_stop_time(&mut self, trip: TripNumber, row: StopTime) {
        self.stop_times.add(trip.0, row);
    }

    pub fn add_weekly(&mut self, service: &str, weekly: Weekly) -> Result<(), BadRow> {
        let number = self.calendar_number(service);
        let rows = &mut self.calendars[number as usize].weekly;
        if weekly.last < weekly.first || rows.len() >= MAX_WEEKLY_OF_SERVICE {
            return Err(BadRow);
        }
        rows.push(weekly);
        Ok(())
    }

    pub fn add_exception(&mut self, service: &str, day: Date, runs: bool) {
        let number = self.calendar_number(service);
        self.calendars[number as usize].exceptions.insert(day, runs);
    }

    pub fn add_frequency(&mut self, trip: TripNumber, row: Frequency) -> Result<(), BadRow> {
        if row.headway == 0 {
            return Err(BadRow);
        }
        // From 22:00 until 01:00 means until 25:00.
        let end = if row.end < row.start {
            row.end + calls::DAY
        } else {
            row.end
        };
        self.frequencies.push((trip.0, Frequency { end, ..row }));
        Ok(())
    }

    pub fn add_transfer(&mut self, transfer: Transfer) -> Result<(), BadRow> {
        let is_known = |stop: &String| self.stop_numbers.contains_key(stop);
        if !is_known(&transfer.from_stop) || !is_known(&transfer.to_stop) {
            return Err(BadRow);
        }
        self.transfers.push(transfer);
        Ok(())
    }

    /// Of the archive that was just read, how many trips have a route or a service that is not
    /// listed. They are kept.
    pub fn trips_with_unknown_ids(&self) -> usize {
        let is_listed = Vec::from_iter(self.calendars.iter().map(Calendar::is_defined));
        let has_unknown_id = |trip: &&TripRecord| {
            let lacks_service = self.names_services && !is_listed[trip.calendar as usize];
            lacks_service || self.unknown_routes.contains(&trip.route)
        };
        let first = self.archive_ends.last().copied().unwrap_or(0);
        let trips = self.trips[first as usize..].iter();
        trips.filter(has_unknown_id).count()
    }

    fn calendar_number(&mut self, service: &str) -> u32 {
        self.names_services |= !service.is_empty();
        let number = self.earlier_calendars + self.services.number(service);
        if number as usize == self.calendars.len() {
            self.calendars.push(Calendar::default());
        }
        number
    }

    pub fn finish(mut self) -> Result<(Network, Schedule), TooLarge> {
        let (places, running_times) = self.share_calls()?;
        self.put_trip_ids_aside();
        let mut ids = self.earlier_trip_ids;
        self.frequencies.sort_unstable();
        if !self.archive_ends.is_empty() {
            let added = AddedTrips {
                ids: &mut ids,
                records: &mut self.trips,
                archive_ends: &self.archive_ends,
                calendars: &mut self.calendars,
                frequencies: &self.frequencies,
            };
            added.settle_repeats();
        }
        let trip_ids = Slices::of(&Vec::from_iter(ids.iter().map(|id| &**id)));
        drop(ids);
        self.trips
            .sort_unstable_by_key(|trip| trip_ids.get(trip.id));
        self.trips.shrink_to_fit();
        let schedule = Schedule {
            trips: self.trips,
            trip_ids,
            stop_ids: Texts::of(&Vec::from_iter(self.network.stops.keys())),
            texts: self.texts.into_slices(),
            places,
            running_times,
            calendars: self.calendars,
            frequencies: self.frequencies,
            index: Index::default(),
        };
        let mut network = self.network;
        network.service_days = service_days(&schedule);
        network.holidays = holidays::find(&schedule, network.service_days);
        network.changes = station_changes(&self.transfers, &network);
        patterns::add_to_routes(&mut network, &schedule)?;
        Ok((network, schedule))
    }

    /// Splits each trip's calls into where and when, and keeps one copy of each distinct list.
    fn share_calls(&mut self) -> Result<(Slices, Slices), TooLarge> {
        let stops = self.network.stops.values();
        let positions: Vec<Option<Position>> = stops.map(|stop| stop.position).collect();
        let mut places = Numbering::<Vec<u8>>::default();
        let mut running_times = Numbering::<Vec<u8>>::default();
        let mut bytes = Vec::new();
        let stop_times = std::mem::take(&mut self.stop_times);
        let mut calls = Vec::new();
        for trip in &mut self.trips {
            stop_times.read_trip(trip.id, MAX_STOPS_OF_TRIP + 1, &mut calls);
            TooLarge::check(MAX_STOPS_OF_TRIP, calls.len(), "stops on one trip")?;
            calls.sort_by_key(|call| call.sequence);
            calls.dedup_by_key(|call| (call.sequence, call.stop));

            bytes.clear();
            for call in &calls {
                call.pack_place(&mut bytes);
            }
            trip.places = places.number(bytes.as_slice());

            bytes.clear();
            if let Some((start, times)) = calls::running_times(&calls, &positions) {
                trip.start = Some(start);
                times.iter().for_each(|time| time.pack(&mut bytes));
            }
            trip.running_times = running_times.number(bytes.as_slice());
        }
        drop(stop_times);
        Ok((places.into_slices(), running_times.into_slices()))
    }
}

/// A calendar that no trip uses does not count.
fn service_days(schedule: &Schedule) -> Option<ServiceDays> {
    let mut is_used = vec![false; schedule.calendars.len()];
    for trip in &schedule.trips {
        is_used[trip.calendar as usize] = true;
    }
    let calendars = schedule.calendars.iter().zip(is_used);
    calendars
        .filter(|(_, is_used)| *is_used)
        .filter_map(|(calendar, _)| calendar.days())
        .reduce(ServiceDays::union)
}

/// Of several rows for the platforms of the same two stations, the quickest counts.
fn station_changes(transfers: &[Transfer], network: &Network) -> Vec<StationChange> {
    const WITH_NO_TIME: u32 = 120;
    let for_all = |it: &&Transfer| it.from_route.is_none() && it.to_route.is_none();
    let change = |transfer: &Transfer| StationChange {
        from: network.station(&transfer.from_stop).to_owned(),
        to: network.station(&transfer.to_stop).to_owned(),
        seconds: (transfer.is_possible).then(|| transfer.min_seconds.unwrap_or(WITH_NO_TIME)),
    };
    let mut changes: Vec<StationChange> = transfers.iter().filter(for_all).map(change).collect();
    changes.sort_by(|a, b| {
        let key = |it: &StationChange| it.seconds.unwrap_or(u32::MAX);
        (&a.from, &a.to, key(a)).cmp(&(&b.from, &b.to, key(b)))
    });
    changes.dedup_by(|a, b| a.from == b.from && a.to == b.to);
    changes
}

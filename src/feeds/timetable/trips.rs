//! Reads the tables of a schedule: trips, stop times, calendars, frequencies and transfers.

use jiff::civil::Date;
use linewatch_core::transit::calendar::{Weekly, parse_service_date, parse_service_time};
use linewatch_core::transit::schedule::{
    BadRow, Frequency, ScheduleBuilder, StopTime, Transfer, TripRow,
};
use linewatch_core::transit::text;

use super::error::TimetableError;
use super::table::{Column, Table};

pub const MAX_TRIPS: usize = 5_000_000;
const MAX_STOP_TIMES: usize = 40_000_000;
const MAX_OTHER_ROWS: usize = 5_000_000;
const LONGEST_HEADSIGN: usize = 200;
pub const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Each reader gives the number of bad rows.
type BadRows = Result<usize, TimetableError>;
type Reader = fn(Table, &mut ScheduleBuilder) -> BadRows;

/// Each table and its reader. The trips must come first.
pub const TABLES: [(&str, Reader); 6] = [
    ("trips.txt", trips),
    ("stop_times.txt", stop_times),
    ("calendar.txt", calendar),
    ("calendar_dates.txt", calendar_dates),
    ("frequencies.txt", frequencies),
    ("transfers.txt", transfers),
];

fn trips(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    let id = table.required("trip_id")?;
    let route = table.required("route_id")?;
    let service = table.column("service_id");
    let direction = table.column("direction_id");
    let headsign = table.column("trip_headsign");
    table.each_row(MAX_TRIPS, "trips", |row| {
        let direction = row.number(direction).filter(|direction| *direction <= 1);
        builder.add_trip(TripRow {
            id: &row.text(id).filter(|id| id != "trip_id").ok_or(BadRow)?,
            route: &row.get(route),
            service: &row.get(service),
            direction: direction.map(|direction| direction as u8),
            headsign: &text::shorten(&row.get(headsign), LONGEST_HEADSIGN),
        })?;
        Ok(())
    })
}

fn stop_times(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    const NOT_AVAILABLE: Option<u32> = Some(1);
    let trip = table.required("trip_id")?;
    let sequence = table.required("stop_sequence")?;
    let stop = table.column("stop_id");
    let arrival = table.column("arrival_time");
    let departure = table.column("departure_time");
    let pickup = table.column("pickup_type");
    let drop_off = table.column("drop_off_type");
    let zones = ["location_id", "location_group_id"].map(|heading| table.column(heading));
    // Most files keep a trip's rows together, which saves looking it up.
    let mut last_id = Vec::new();
    let mut last_trip = None;
    table.each_row(MAX_STOP_TIMES, "stop times", |row| {
        let Some(stop) = row.read(stop, |id| builder.stop_number(id)) else {
            // An on-demand service calls anywhere in a zone, and at no stop.
            let is_in_a_zone = zones.iter().any(|zone| !row.get(*zone).is_empty());
            return is_in_a_zone.then_some(()).ok_or(BadRow);
        };
        if row.raw(trip) != last_id {
            row.raw(trip).clone_into(&mut last_id);
            last_trip = row.read(trip, |id| builder.trip_number(id));
        }
        let has_one_time = row.raw(arrival) == row.raw(departure);
        let arrival = optional_time(row, arrival);
        let departure = if has_one_time {
            arrival
        } else {
            optional_time(row, departure)
        };
        // A call with a bad time is kept: without it, the trip would seem to skip the stop.
        let call = StopTime {
            stop,
            sequence: row.number(sequence).ok_or(BadRow)?,
            arrival: arrival.unwrap_or_default(),
            departure: departure.unwrap_or_default(),
            picks_up: row.number(pickup) != NOT_AVAILABLE,
            drops_off: row.number(drop_off) != NOT_AVAILABLE,
        };
        builder.add_stop_time(last_trip.ok_or(BadRow)?, call);
        arrival.and(departure).map(drop)
    })
}

fn calendar(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    let service = table.column("service_id");
    let weekdays = WEEKDAYS.map(|heading| table.column(heading));
    let first = table.column("start_date");
    let last = table.column("end_date");
    table.each_row(MAX_OTHER_ROWS, "calendars", |row| {
        let mut runs = [false; 7];
        for (runs, column) in runs.iter_mut().zip(weekdays) {
            *runs = match row.number(column) {
                Some(1) => true,
                Some(0) => false,
                None if column.is_some() && row.get(column).is_empty() => false,
                _ => return Err(BadRow),
            };
        }
        let weekly = Weekly {
            weekdays: runs,
            first: date(row, first)?,
            last: date(row, last)?,
        };
        builder.add_weekly(&row.text(service).ok_or(BadRow)?, weekly)
    })
}

fn calendar_dates(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    let service = table.column("service_id");
    let day = table.column("date");
    let exception = table.column("exception_type");
    table.each_row(MAX_OTHER_ROWS, "calendar dates", |row| {
        let runs = row.yes_or_no(exception).ok_or(BadRow)?;
        builder.add_exception(&row.text(service).ok_or(BadRow)?, date(row, day)?, runs);
        Ok(())
    })
}

fn frequencies(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    let trip = table.column("trip_id");
    let start = table.column("start_time");
    let end = table.column("end_time");
    let headway = table.column("headway_secs");
    let exact = table.column("exact_times");
    table.each_row(MAX_OTHER_ROWS, "frequencies", |row| {
        let trip = builder.trip_number(&row.get(trip)).ok_or(BadRow)?;
        let frequency = Frequency {
            start: optional_time(row, start)?.ok_or(BadRow)?,
            end: optional_time(row, end)?.ok_or(BadRow)?,
            headway: row.number(headway).ok_or(BadRow)?,
            is_exact: row.number(exact) == Some(1),
        };
        builder.add_frequency(trip, frequency)
    })
}

fn transfers(table: Table, builder: &mut ScheduleBuilder) -> BadRows {
    const NOT_POSSIBLE: Option<u32> = Some(3);
    let from_stop = table.column("from_stop_id");
    let to_stop = table.column("to_stop_id");
    let from_route = table.column("from_route_id");
    let to_route = table.column("to_route_id");
    let trips = ["from_trip_id", "to_trip_id"].map(|heading| table.column(heading));
    let kind = table.column("transfer_type");
    let min_time = table.column("min_transfer_time");
    table.each_row(MAX_OTHER_ROWS, "transfers", |row| {
        // A rule for single trips says nothing about where riders can change.
        if trips.iter().any(|trip| !row.get(*trip).is_empty()) {
            return Ok(());
        }
        builder.add_transfer(Transfer {
            from_stop: row.get(from_stop).into_owned(),
            to_stop: row.get(to_stop).into_owned(),
            from_route: row.text(from_route),
            to_route: row.text(to_route),
            is_possible: row.number(kind) != NOT_POSSIBLE,
            min_seconds: row.number(min_time),
        })
    })
}

fn optional_time(row: &Table, column: Column) -> Result<Option<i32>, BadRow> {
    match row.read(column, parse_service_time) {
        None if !row.get(column).is_empty() => Err(BadRow),
        time => Ok(time),
    }
}

fn date(row: &Table, column: Column) -> Result<Date, BadRow> {
    let written = row.get(column);
    parse_service_date(written.strip_suffix(".0").unwrap_or(&written)).ok_or(BadRow)
}

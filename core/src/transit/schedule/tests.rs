use jiff::civil::date;
use proptest::prelude::*;

use super::{Schedule, ScheduleBuilder, StopTime, TripRow};
use crate::fixtures::{TimetableBuilder, seeded};
use crate::transit::{Network, Position, Stop, service_day_start};

#[test]
fn a_trip_has_its_route_its_days_and_its_calls() {
    let (network, schedule) = TimetableBuilder::default()
        .trip("t", "red", 1, "a 23:50, b, c 24:10")
        .headsign("Cedar")
        .on_days("mon tue")
        .build();
    let trip = schedule.trip("t").unwrap();
    assert_eq!((trip.route(), trip.direction()), ("red", Some(1)));
    let calls = Vec::from_iter(trip.calls().map(|call| (call.stop, call.arrival / 60)));
    assert_eq!(calls, [("a", 1430), ("b", 1440), ("c", 1450)]);
    assert!(trip.runs_on(date(2026, 3, 2)));
    assert!(!trip.runs_on(date(2026, 3, 4)));
    assert_eq!(network.routes["red"].patterns[0].headsigns, ["Cedar"]);
    assert_eq!(network.routes["red"].platforms["b"], 1);
}

#[test]
fn a_stop_with_no_time_gets_one_by_its_distance() {
    let mut network = Network::default();
    for (id, latitude) in [("a", 50.0), ("b", 50.01), ("c", 50.04)] {
        let stop = Stop {
            position: Position::new(latitude, 4.0),
            ..Stop::default()
        };
        network.stops.insert(id.into(), stop);
    }
    let builder = TimetableBuilder::on(network).trip("t", "r", 0, "a 8:00, b, c 8:20");
    let (_, schedule) = builder.build();
    let middle = schedule.trip("t").unwrap().calls().nth(1).unwrap();
    assert_eq!(middle.arrival, 8 * 3600 + 5 * 60);
}

#[test]
fn a_pattern_allows_what_any_of_its_trips_does() {
    let (network, _) = TimetableBuilder::default()
        .trip("all", "r", 0, "a, b no-pickup, c no-pickup, d")
        .headsign("Dock")
        .trip("short", "r", 0, "b, c no-pickup")
        .headsign("Cedar")
        .trip("back", "r", 1, "d, a")
        .build();
    let route = &network.routes["r"];
    assert_eq!(route.patterns.len(), 2);
    assert_eq!(route.patterns[0].no_pickup, [2]);
    assert_eq!(route.patterns[0].headsigns, ["Cedar", "Dock"]);
    assert_eq!(Vec::from_iter(route.platforms.keys()), ["b", "c"]);
}

#[test]
fn a_service_day_starts_twelve_hours_before_noon_when_the_clocks_change() {
    let zone = "Europe/Paris".parse().unwrap();
    let start = |day| service_day_start(day, &zone).unwrap().to_string();
    assert_eq!(start(date(2026, 3, 28)), "2026-03-27T23:00:00Z");
    assert_eq!(start(date(2026, 3, 29)), "2026-03-28T22:00:00Z");
    assert_eq!(start(date(2026, 10, 25)), "2026-10-24T23:00:00Z");
}

/// A trip, a stop, and a time if the row has one. Its place in the list is its sequence.
type Row = (usize, usize, Option<i32>);
const IDS: [&str; 4] = ["d", "b", "c", "a"];

fn built(rows: &[Row], order: impl Iterator<Item = usize>) -> Schedule {
    let network = Network {
        stops: IDS.map(|id| (id.to_owned(), Stop::default())).into(),
        ..Network::default()
    };
    let mut builder = ScheduleBuilder::new(network);
    let trips = IDS.map(|id| {
        let row = TripRow {
            id,
            route: "r",
            ..TripRow::default()
        };
        builder.add_trip(row).unwrap()
    });
    for index in order {
        let (trip, stop, time) = rows[index];
        let row = StopTime {
            stop: builder.stop_number(IDS[stop]).unwrap(),
            sequence: index as u32,
            arrival: time,
            departure: time,
            picks_up: true,
            drops_off: true,
        };
        builder.add_stop_time(trips[trip], row);
    }
    builder.finish().unwrap().1
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_call_is_kept_in_order_and_time_never_runs_backwards(
        rows in prop::collection::vec((0..4usize, 0..4usize, prop::option::of(0..99_999)), 0..30),
    ) {
        let schedule = built(&rows, 0..rows.len());
        prop_assert_eq!(&built(&rows, (0..rows.len()).rev()), &schedule);
        prop_assert_eq!(&Schedule::from_bytes(&schedule.to_bytes()).unwrap(), &schedule);
        for (trip, id) in IDS.into_iter().enumerate() {
            let calls = Vec::from_iter(schedule.trip(id).unwrap().calls());
            let own = Vec::from_iter(rows.iter().filter(|row| row.0 == trip));
            let stops = own.iter().map(|row| IDS[row.1]);
            prop_assert!(calls.iter().map(|call| call.stop).eq(stops));
            prop_assert!(calls.iter().flat_map(|call| [call.arrival, call.departure]).is_sorted());
            if own.iter().filter_map(|row| row.2).is_sorted() {
                let is_kept = |(row, call): (&&Row, &super::Call)| {
                    row.2.is_none_or(|time| time == call.arrival)
                };
                prop_assert!(own.iter().zip(&calls).all(is_kept));
            }
        }
    }
}

use jiff::civil::date;

use crate::fixtures::TimetableBuilder;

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

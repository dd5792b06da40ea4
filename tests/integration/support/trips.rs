//! A small timetable with times, and trip feeds for it.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::feed::gtfs_zip;
use super::scratch;

/// The path of a timetable in which t1 to t4 leave Mill daily at 07:42, 07:57, 08:12 and 08:27, and
/// reach Quay 20 minutes later.
pub fn timetable() -> String {
    let trips = ["route_id,trip_id", "r7,t1", "r7,t2", "r7,t3", "r7,t4"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence,arrival_time,departure_time",
        "t1,ml,1,07:42:00,07:42:00",
        "t1,qy,2,08:02:00,08:02:00",
        "t2,ml,1,07:57:00,07:57:00",
        "t2,qy,2,08:17:00,08:17:00",
        "t3,ml,1,08:12:00,08:12:00",
        "t3,qy,2,08:32:00,08:32:00",
        "t4,ml,1,08:27:00,08:27:00",
        "t4,qy,2,08:47:00,08:47:00",
    ];
    let zip = gtfs_zip(&[
        (
            "agency.txt",
            &["agency_name,agency_timezone", "Metro,Europe/Paris"],
        ),
        (
            "routes.txt",
            &["route_id,route_long_name,route_type", "r7,Red Line,1"],
        ),
        ("stops.txt", &["stop_id,stop_name", "ml,Mill", "qy,Quay"]),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
    ]);
    scratch::file("gtfs.zip", zip)
}

pub fn seconds(time: &str) -> i64 {
    time.parse::<Timestamp>().unwrap().as_second()
}

pub fn trip_feed(made_at: &str, updates: &[Value]) -> String {
    let entities = Vec::from_iter(
        updates
            .iter()
            .map(|it| json!({"id": "e", "trip_update": it})),
    );
    let header = json!({"gtfs_realtime_version": "2.0", "timestamp": seconds(made_at)});
    json!({"header": header, "entity": entities}).to_string()
}

pub fn late(trip: &str, minutes: i64) -> Value {
    let stop = json!({"stop_id": "ml", "departure": {"delay": minutes * 60}});
    json!({"trip": {"trip_id": trip}, "stop_time_update": [stop]})
}

pub fn cancelled(trip: &str) -> Value {
    json!({"trip": {"trip_id": trip, "schedule_relationship": "CANCELED"}})
}

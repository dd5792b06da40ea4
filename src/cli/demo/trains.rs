//! The metro's trip feed, and the commute on which it makes a rider miss the ferry.

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::script::second_of_the_morning;
use super::timetable::{FERRY, HARBOUR, MINUTES_BETWEEN_TRIPS, Route, TRIPS_A_DAY, trip_id};

/// The demo's train leaves no sooner, so that its delay comes and goes before it does.
const LEAST_NOTICE: SignedDuration = SignedDuration::from_mins(10);

/// As the Harbour Line's alert says.
fn minutes_late(route: &Route, second: i64) -> i64 {
    match second {
        _ if route.id != HARBOUR.id => 0,
        6..14 => 10,
        14..36 => 25,
        _ => 0,
    }
}

pub fn feed(routes: &[&Route], started_at: Timestamp, now: Timestamp) -> Value {
    let second = second_of_the_morning(started_at, now);
    let mut entities = Vec::new();
    for route in routes {
        for (direction, number) in (0..2).flat_map(|it| (0..TRIPS_A_DAY).map(move |n| (it, n))) {
            let id = trip_id(route, direction, number);
            let update =
                json!({"trip": {"trip_id": id}, "delay": minutes_late(route, second) * 60});
            entities.push(json!({"id": id, "trip_update": update}));
        }
    }
    json!({
        "header": {"gtfs_realtime_version": "2.0", "timestamp": now.as_second()},
        "entity": entities,
    })
}

/// The keys of a subscription to the next Harbour Line train, and the ferry that meets it.
pub fn commute(now: Time) -> String {
    let soonest = now + LEAST_NOTICE;
    let minute = i64::from(soonest.hour()) * 60 + i64::from(soonest.minute());
    let leaves = (minute / MINUTES_BETWEEN_TRIPS + 1) % TRIPS_A_DAY * MINUTES_BETWEEN_TRIPS;
    let leg = |route: &Route| {
        let [from, .., to] = route.stops;
        format!(r#"{{ operator = "metro", from = "{from}", to = "{to}" }}"#)
    };
    format!(
        "legs = [{}, {}]\nwhen = [\"daily {}:{:02}\"]\nlead = \"1h\"\n",
        leg(&HARBOUR),
        leg(&FERRY),
        leaves / 60,
        leaves % 60
    )
}

//! The pages and feeds about a ride, as a server sends them. `.ci/checks/browser` has a browser and
//! independent parsers read them.

mod board;
mod feed_and_calendar;
mod ride_page;

use serde_json::{Value, json};

use crate::support::api::values_of;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;

const RIDE: &str = "operator=metro&from=Ash&to=Cedar";

fn timetable() -> String {
    let routes = [
        "route_id,route_short_name,route_long_name,route_type,route_color",
        "red,,Red Line,1,CC2222",
        "7,7,Crosstown,3,",
    ];
    let stops = [
        "stop_id,stop_name",
        "a,Ash",
        "b,Birch",
        "c,Cedar",
        "d,Dock",
        "e,Elm",
        "f,Fort",
    ];
    let trips = ["route_id,trip_id", "red,train", "7,bus"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence,arrival_time,departure_time",
        "train,a,1,08:00:00,08:00:00",
        "train,b,2,08:05:00,08:05:00",
        "train,c,3,08:10:00,08:10:00",
        "train,d,4,08:15:00,08:15:00",
        "train,e,5,08:20:00,08:20:00",
        "bus,f,1,08:00:00,08:00:00",
        "bus,e,2,08:25:00,08:25:00",
    ];
    let frequencies = [
        "trip_id,start_time,end_time,headway_secs",
        "train,00:00:00,24:00:00,600",
    ];
    let zip = gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
        ("frequencies.txt", &frequencies),
    ]);
    scratch::file("gtfs.zip", zip)
}

fn start(config: Config, feed: &Feed, keys: &str) -> Service {
    let keys = format!("gtfs = {:?}\ntimezone = 'Europe/Oslo'\n{keys}", timetable());
    let mut service = Service::start(&config.operator_at("metro", &feed.alerts_url(), &keys));
    service.wait_for_timetable();
    service
}

#[track_caller]
fn body_with(service: &Service, path: &str, words: &str) -> String {
    eventually_some(&format!("{path} says {words:?}"), || {
        Some(service.get(path).body).filter(|body| body.contains(words))
    })
}

#[track_caller]
fn ride_when(service: &Service, query: &str, verdict: &str) -> Value {
    let words = format!(r#""verdict":"{verdict}""#);
    serde_json::from_str(&body_with(
        service,
        &format!("/api/v1/ride?{query}"),
        &words,
    ))
    .unwrap()
}

fn headers(list: &Value) -> Vec<String> {
    values_of(&json!({"items": list}), "header")
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    let rests = text.split(open).skip(1);
    rests
        .map(|rest| rest.split_once(close).unwrap().0)
        .collect()
}

fn suspension(header: &str) -> Alert {
    Alert::new(header, header).with_no_service().on("red")
}

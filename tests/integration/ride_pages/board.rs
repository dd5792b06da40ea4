//! The lines on the board and in the lobby.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{between, body_with, ride_when, start};
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::{scratch, trips};

#[test]
fn the_board_opens_on_its_lines_worst_first_and_a_stop_leads_to_its_own() {
    let delay = Alert::new("1", "Buses are running about 15 minutes late").on("7");
    let feed = Feed::start(&[&delay]);
    let service = start(Config::fresh(), &feed, "");
    ride_when(&service, "operator=metro&route=7", "minor");
    let tiles = |path: &str, words| {
        let page = body_with(&service, path, words);
        let grid = between(&page, r#"<ul class="lines">"#, "</ul>").concat();
        Vec::from_iter(between(&grid, "</i>", "<").into_iter().map(String::from))
    };
    assert_eq!(tiles("/", &delay.header), ["Minor disruption", "Clear"]);
    assert_says(&service.get("/").body, &[r##"fill="#cc2222""##]);
    assert_eq!(tiles("/?q=fort", &delay.header), ["Minor disruption"]);
    assert_eq!(tiles("/?q=birch", "Lines at Birch"), ["Clear"]);
    assert_lacks(
        &service.get("/?q=birch").body,
        &[&delay.header, "Nothing here matches"],
    );
    assert_eq!(tiles("/lobby?route=Red+Line", "Red Line"), ["Clear"]);
    assert_eq!(tiles("/?q=Cedra", "Lines at Cedar"), ["Clear"]);
    let misspelt = service.get("/lobby?route=7&route=Rde").body;
    assert_says(&misspelt, &["Nothing is known as &quot;rde&quot;"]);
}

#[test]
fn a_line_whose_trips_are_cancelled_with_no_alert_is_not_clear() {
    let (feed, trip_feed) = (Feed::start(&[]), Feed::start(&[]));
    let now = Timestamp::now();
    let next_bus = (now + SignedDuration::from_mins(20)).in_tz("UTC").unwrap();
    let leaves = next_bus.strftime("%H:%M:00");
    let arrives = format!("{}:{}", next_bus.hour() + 1, next_bus.strftime("%M:00"));
    let zip = gtfs_zip(&[
        ("routes.txt", &["route_id,route_type", "7,3", "8,3"]),
        ("stops.txt", &["stop_id,stop_name", "a,Ash", "b,Birch"]),
        ("trips.txt", &["route_id,trip_id", "7,gone", "8,runs"]),
        (
            "stop_times.txt",
            &[
                "trip_id,stop_id,stop_sequence,departure_time",
                &format!("gone,a,1,{leaves}\ngone,b,2,{arrives}"),
                &format!("runs,a,1,{leaves}\nruns,b,2,{arrives}"),
            ],
        ),
    ]);
    let mut cancelled = trips::cancelled("gone");
    cancelled["trip"]["start_date"] = json!(next_bus.strftime("%Y%m%d").to_string());
    let body = trips::trip_feed(&now.to_string(), &[cancelled]);
    let url = trip_feed.serve("/trips", Reply::status(200).text(&body));
    let gtfs = scratch::file("gtfs.zip", zip);
    let keys = format!("gtfs = {gtfs:?}\ntimezone = 'UTC'\ntrip_updates = {url:?}");
    let mut service =
        Service::start(&Config::fresh().operator_at("metro", &feed.alerts_url(), &keys));
    service.wait_for_timetable();

    ride_when(&service, "operator=metro&route=8", "clear");
    let lobby = body_with(&service, "/lobby", "Cancelled: 1 of 1 trip");
    assert_eq!(between(&lobby, "</i>", "<"), ["Disrupted", "Clear"]);
    ride_when(&service, "operator=metro&route=7", "disrupted");
}

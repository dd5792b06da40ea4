//! `linewatch departures`, and what `check` says of trip feeds.

use serde_json::{Value, json};

use crate::support::feed::HTML_PAGE;
use crate::support::prelude::*;
use crate::support::process::{Outcome, linewatch};
use crate::support::scratch;
use crate::support::trips::{cancelled, late, seconds, timetable, trip_feed};

const NOW: &str = "2027-01-04T07:30:00+01:00";

fn metro(alerts: &Feed, trip_updates: &[String]) -> Config {
    let keys = format!("gtfs = {:?}\ntrip_updates = {trip_updates:?}", timetable());
    Config::from_text("").operator_at("metro", &alerts.alerts_url(), &keys)
}

fn departures(config: &Config, flags: &[&str]) -> Outcome {
    config.command(
        &[
            &["departures", "metro", "--from", "mill", "--to", "qy"],
            flags,
        ]
        .concat(),
    )
}

/// One feed on a server and one in a file.
fn morning(server: &Feed) -> Config {
    let stop = |id, time| json!({"stop_id": id, "arrival": {"time": seconds(time)}});
    let added = json!({
        "trip": {"trip_id": "extra", "schedule_relationship": "ADDED"},
        "stop_time_update": [stop("ml", "2027-01-04T07:05:00Z"), stop("qy", "2027-01-04T07:25:00Z")],
    });
    let skipping = json!({
        "trip": {"trip_id": "t3"},
        "stop_time_update": [{"stop_id": "qy", "schedule_relationship": "SKIPPED"}],
    });
    let served = trip_feed(NOW, &[cancelled("t1"), late("t2", 4), late("unknown", 1)]);
    let feeds = [
        server.serve(
            &format!("/{SECRET}"),
            Reply::status(200).body("application/json", served),
        ),
        scratch::file("trips.json", trip_feed(NOW, &[added, skipping])),
    ];
    metro(server, &feeds)
}

#[test]
fn the_next_trains_come_from_the_timetable_and_every_trip_feed() {
    let server = Feed::start(&[]);
    let config = morning(&server);

    let listed = departures(&config, &["--at", NOW, "--json"]).json();
    let trains = listed["departures"].as_array().unwrap();
    let states = Vec::from_iter(trains.iter().map(|it| it["state"].as_str().unwrap()));
    assert_eq!(
        states[..5],
        ["cancelled", "live", "added", "skipped", "scheduled"]
    );
    let live = json!({
        "trip": "t2", "route": "r7", "route_name": "Red Line", "state": "live",
        "scheduled": "2027-01-04T07:57:00+01:00", "expected": "2027-01-04T08:01:00+01:00",
        "scheduled_arrival": "2027-01-04T08:17:00+01:00",
        "expected_arrival": "2027-01-04T08:21:00+01:00",
    });
    assert_eq!(trains[1], live);
    assert_eq!(
        [&trains[0]["expected"], &trains[2]["route"]],
        [&Value::Null; 2]
    );
    assert_eq!(server.request_count(), 1, "the alerts are not fetched");

    let table = departures(&config, &["--at", "2027-01-04T07:30", "--count", "4"]).success();
    let expected = "\
LEAVES     ARRIVES  ROUTE     STATE
07:42      -        Red Line  cancelled
08:01      08:21    Red Line  4 min late, due at 07:57
08:05      08:25              added
08:12      -        Red Line  does not stop at Quay
08:27      08:47    Red Line  scheduled
Tue 07:42  08:02    Red Line  scheduled

From Mill to Quay. Times are in Europe/Paris.
";
    assert_eq!(table, expected);
}

#[test]
fn a_trip_feed_that_is_broken_or_stale_costs_only_the_live_times() {
    let server = Feed::start(&[]);
    let file = |body: String| scratch::file("trips", body);
    let stale = trip_feed("2027-01-04T07:23:00+01:00", &[late("t1", 0)]);
    for (feed, cause) in [
        (
            server.serve(&format!("/{SECRET}"), Reply::status(503)),
            "HTTP 503",
        ),
        (file(HTML_PAGE.into()), "an HTML page"),
        (file(stale), "7 minutes old"),
        (
            file(trip_feed(NOW, &[late("unknown", 0)])),
            "none of its trips",
        ),
        ("missing.pb".into(), "cannot be read"),
        (String::new(), "no `trip_updates`"),
    ] {
        let listed = departures(&metro(&server, &[feed]), &["--at", NOW, "--json"]).json();
        assert_eq!(listed["departures"][0]["state"], "scheduled");
        assert_says(
            listed["warnings"][0].as_str().unwrap(),
            &["no live times", cause],
        );
    }
}

#[test]
fn a_question_that_cannot_be_answered_says_why() {
    let server = Feed::start(&[]);
    let config = metro(&server, &[]);
    let ask = |id, from, to| config.command(&["departures", id, "--from", from, "--to", to]);
    ask("metor", "Mill", "Quay").assert_failure(2, &["did you mean \"metro\""]);
    ask("metro", "Mell", "Quay").assert_failure(2, &["did you mean \"Mill\""]);
    ask("metro", "Quay", "Mill").assert_failure(2, &["no single route", "ask for each part"]);
    departures(&config, &["--route", "Blue"]).assert_failure(2, &["Blue"]);
    departures(&config, &["--at", "soon"]).assert_failure(2, &["2027-01-04T07:30"]);
    departures(&config, &["--at", "9999-12-30T00:00Z"]).assert_failure(2, &["year"]);
    let bare = Config::from_text("").operator("metro", &server);
    departures(&bare, &[]).assert_failure(2, &["no `gtfs`"]);
}

#[test]
fn check_says_what_share_of_each_trip_feed_it_matched() {
    let server = Feed::start(&[]);
    let config = morning(&server);
    let said = config.command(&["check", "metro"]).success();
    let shares = [
        "2 of 3 trips matched (66%): 2 by id",
        "2 of 2 trips matched (100%): 1 by id, 1 as added",
    ];
    assert_says(&said, &shares);

    let failing = metro(&server, &["missing.pb".into()]);
    let report = failing.command(&["check", "metro", "--json"]).json();
    assert_says(
        report["trip_updates"][0]["error"].as_str().unwrap(),
        &["cannot be read"],
    );

    let capture = trip_feed("2020-06-01T06:00:00Z", &[late("t1", 1), late("unknown", 1)]);
    let capture = scratch::file("trips.json", capture);
    let report = linewatch(&["check", &capture, "--gtfs", &timetable(), "--json"]).json();
    let feed = &report["trip_updates"][0];
    assert_eq!(
        [&feed["trips"], &feed["matched"], &feed["by"]["by_id"]],
        [2, 1, 1]
    );
    assert_says(
        &linewatch(&["check", &capture]).success(),
        &["no timetable"],
    );
}

//! Trip feeds in `record`, `replay` and `preview`.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::alert::protobuf_feed;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::trips::{cancelled, late, timetable, trip_feed};
use crate::support::{json_lines, scratch};

const RIDE: &str = "from = 'Mill'\nto = 'Quay'";

fn rider(server: &Feed, operator_keys: &str, subscription_keys: &str) -> Config {
    Config::with_data_dir(&scratch::folder())
        .operator_at("metro", &server.alerts_url(), operator_keys)
        .destination("me", "console", "")
        .subscribe_with("me", "metro", subscription_keys)
}

/// Each poll is a minute after 07:00 in Paris, and a body for each trip feed.
fn recording(polls: &[(u8, Vec<Option<Value>>)]) -> String {
    let folder = scratch::folder();
    fs::write(folder.join("alerts.pb"), protobuf_feed(&[])).unwrap();
    let mut index = "file\ttime\tfeed\n".to_owned();
    for (minute, feeds) in polls {
        let time = format!("2027-01-04T07:{minute:02}:00+01:00");
        for (number, update) in feeds.iter().enumerate() {
            let name = format!("{minute}-{number}.json");
            let body = update.clone().map(|it| trip_feed(&time, &[it]));
            fs::write(folder.join(&name), body.unwrap_or_default()).unwrap();
            index += &format!("{name}\t{time}\ttrips\n");
        }
        index += &format!("alerts.pb\t{time}\n");
    }
    fs::write(folder.join("index.tsv"), index).unwrap();
    folder.to_str().unwrap().to_owned()
}

#[test]
fn a_replay_tells_of_a_delay_once_two_polls_have_shown_it() {
    let server = Feed::start(&[]);
    let gtfs = format!("gtfs = {:?}", timetable());
    let config = rider(&server, &gtfs, &format!("{RIDE}\nwhen = ['weekdays 7:42']"));
    let folder = recording(&[
        (20, vec![Some(late("t2", 0)), Some(late("t1", 0))]),
        (21, vec![Some(late("t2", 0)), Some(late("t1", 12))]),
        (22, vec![None, Some(late("t1", 12))]),
        (23, vec![Some(late("t2", 0)), Some(late("t1", 12))]),
    ]);
    let replay = ["replay", &folder, "--operator", "metro", "--json"];

    let outcome = config.command(&replay);
    assert_says(
        &outcome.stderr,
        &["12 polls (1 failed) gave 1 message", "1 trip"],
    );
    let lines = json_lines(&outcome.success());
    let told = ["type", "kind", "at"].map(|key| &lines[0][key]);
    assert_eq!(told, ["message", "trip", "2027-01-04T06:22:00Z"]);
    assert_says(lines[0]["text"].as_str().unwrap(), &["7:42", "Mill"]);

    rider(&server, "", "")
        .command(&replay)
        .assert_failure(2, &["has trips", "`gtfs`"]);
}

#[test]
fn record_saves_each_trip_feed_beside_the_alerts() {
    let server = Feed::start(&[]);
    let body = trip_feed(
        &Timestamp::now().to_string(),
        &[late("t1", 1), cancelled("t2")],
    );
    let feeds = [
        server.serve(
            "/trips",
            Reply::status(200).body("application/json", body.clone()),
        ),
        server.serve(&format!("/{SECRET}"), Reply::status(503)),
    ];
    let keys = format!(
        "gtfs = {:?}\ntrip_updates = {feeds:?}\ninterval = '1s'\ntrip_interval = '1h'",
        timetable()
    );
    let config = rider(&server, &keys, RIDE);
    let folder = scratch::folder();
    let path = folder.to_str().unwrap();

    let record = ["record", path, "--operator", "metro", "--polls", "2"];
    let said = config.command(&record).success();
    assert_says(&said, &["0 alerts", "2 trips", "trips failed: HTTP 503"]);

    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    let rows = index.lines().map(|line| Vec::from_iter(line.split('\t')));
    let trips = Vec::from_iter(rows.filter(|row| row[2] == "trips"));
    let bodies = trips
        .iter()
        .map(|row| fs::read_to_string(folder.join(row[0])).unwrap());
    assert_eq!(Vec::from_iter(bodies), [body, String::new()]);
    assert_eq!(trips[0][1], trips[1][1], "they are one poll");
    let replayed = config.command(&["replay", path, "--operator", "metro"]);
    assert_says(&replayed.success(), &["4 polls (1 failed)"]);
}

/// A timetable in UTC with one trip a day, which leaves Mill at `leaves`.
fn timetable_with_trip_at(leaves: Timestamp) -> String {
    let minutes = leaves.as_second() / 60 % (24 * 60);
    let call = |stop, after: i64| {
        let minutes = minutes + after;
        format!("t,{stop},{after},{}:{:02}:00", minutes / 60, minutes % 60)
    };
    let heading = "trip_id,stop_id,stop_sequence,departure_time";
    let zip = gtfs_zip(&[
        ("agency.txt", &["agency_name,agency_timezone", "Metro,UTC"]),
        ("routes.txt", &["route_id,route_type", "red,1"]),
        ("stops.txt", &["stop_id,stop_name", "ml,Mill", "qy,Quay"]),
        ("trips.txt", &["route_id,trip_id", "red,t"]),
        (
            "stop_times.txt",
            &[heading, &call("ml", 0), &call("qy", 20)],
        ),
    ]);
    scratch::file("gtfs.zip", zip)
}

#[test]
fn preview_tells_of_a_late_train_and_fetches_trips_only_for_a_ride() {
    let server = Feed::start(&[]);
    let now = Timestamp::now();
    let leaves = now + SignedDuration::from_mins(15);
    let body = trip_feed(&now.to_string(), &[late("t", 20)]);
    let url = server.serve("/trips", Reply::status(200).body("application/json", body));
    let keys = format!(
        "gtfs = {:?}\ntrip_updates = {url:?}",
        timetable_with_trip_at(leaves)
    );

    rider(&server, &keys, "").command(&["preview"]).success();
    assert_eq!(server.request_count(), 1);

    let when = format!("{RIDE}\nwhen = ['daily {}']", leaves.strftime("%H:%M"));
    let config = rider(&server, &keys, &when);
    let said = config.command(&["preview"]).success();
    assert_says(&said, &["gives live times", "1 message", "Mill"]);
    let lines = json_lines(&config.command(&["preview", "--json"]).success());
    assert_eq!(Vec::from_iter(lines.iter().map(|it| &it["kind"])), ["trip"]);

    server.serve("/trips", Reply::status(503));
    let said = config.command(&["preview"]).success();
    assert_says(
        &said,
        &["gives no live times: HTTP 503", "would get nothing"],
    );
}

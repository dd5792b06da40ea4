//! Route and stop names from a timetable: in messages, in subscriptions and on the command line.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use crate::support::endpoint::Endpoint;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::process::{Process, linewatch};
use crate::support::scratch;

fn zipped() -> Vec<u8> {
    let routes = [
        "route_id,route_short_name,route_long_name,route_type",
        "r7,,Red Line,1",
        "b9,,Blue Line,1",
    ];
    let stops = [
        "stop_id,stop_name,parent_station",
        "pk,Park Street,",
        "pk1,Track 1,pk",
        "qy,Quay,",
    ];
    let trips = ["route_id,trip_id,direction_id", "r7,t,0"];
    let stop_times = ["trip_id,stop_id,stop_sequence", "t,pk1,1", "t,qy,2"];
    gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
    ])
}

fn zip_reply() -> Reply {
    Reply::status(200).body("application/zip", zipped())
}

fn timetable_file() -> String {
    scratch::file("gtfs.zip", zipped())
}

fn config(feed: &Feed, timetable: &str, webhook: &Webhook, filter: &str) -> Config {
    Config::fresh()
        .operator_at(
            "metro",
            &feed.alerts_url(),
            &format!("gtfs = {timetable:?}"),
        )
        .webhook("office", webhook)
        .subscribe_with("office", "metro", filter)
}

fn delay() -> Alert {
    Alert::new("1", "Signal fault is holding trains").on("r7")
}

#[test]
fn a_subscription_takes_names_in_any_case_and_its_messages_use_them() {
    let alert = delay().at("pk1");
    let feed = Feed::start(&[&alert]);
    let webhook = Webhook::slack();
    let filter = "routes = ['RED line']\nstops = ['park st']";
    let _service = Service::start(&config(&feed, &timetable_file(), &webhook, filter));

    let text = webhook.inbox.wait_for(New, &alert).text;
    assert_says(&text, &["Red Line", "Park Street"]);
    assert_lacks(&text, &["pk1"]);
}

#[test]
fn a_subscription_by_name_waits_for_a_slow_first_load_while_polling_goes_on() {
    let feed = Feed::start(&[&delay()]);
    let webhook = Webhook::slack();
    let (release, gate) = mpsc::channel::<()>();
    let gate = Mutex::new(gate);
    let host = Endpoint::start("GTFS", move |_| {
        let _ = gate.lock().unwrap().recv_timeout(Duration::from_secs(60));
        Ok(zip_reply())
    });
    let config = config(
        &feed,
        &host.url("/gtfs.zip"),
        &webhook,
        "routes = [\"Red Line\"]",
    );
    let mut service = Service::start(&config);
    service.wait_for_log(&["waits for the timetable"]);
    feed.wait_for_polls(2);
    assert!(webhook.inbox.messages().is_empty());

    drop(release);
    webhook.inbox.wait_for(New, &delay());
}

#[test]
fn an_unknown_name_gets_the_nearest_ones_in_the_log_and_from_validate() {
    let feed = Feed::start(&[]);
    let webhook = Webhook::slack();
    let host = Endpoint::start("GTFS", |_| Ok(zip_reply()));
    let misspelt = |gtfs: &str| config(&feed, gtfs, &webhook, "routes = [\"Red Lien\"]");
    Service::start(&misspelt(&host.url("/gtfs.zip"))).wait_for_log(&["did you mean", "Red Line"]);

    misspelt(&timetable_file())
        .command(&["validate"])
        .assert_failure(
            2,
            &["linewatch.toml:", "Red Lien", "did you mean", "Red Line"],
        );
}

#[test]
fn validate_refuses_a_direction_that_contradicts_the_ride() {
    let feed = Feed::start(&[]);
    let webhook = Webhook::slack();
    let validate = |direction: u8| {
        let ride = format!("from = 'Park Street'\nto = 'Quay'\ndirection = {direction}");
        config(&feed, &timetable_file(), &webhook, &ride).command(&["validate"])
    };
    validate(0).success();
    validate(1).assert_failure(
        2,
        &["subscriptions[0].direction", "does not go in direction 1"],
    );
}

#[test]
fn names_outlast_a_restart_while_their_url_is_dead() {
    let feed = Feed::start(&[&delay()]);
    let webhook = Webhook::slack();
    let host = Endpoint::start("GTFS", |_| Ok(zip_reply()));
    let url = host.url(&format!("/gtfs.zip?key={SECRET}"));
    let mut service = Service::start(&config(
        &feed,
        &url,
        &webhook,
        "routes = [\"Red Line\", \"Blue Line\"]",
    ));
    webhook.inbox.wait_for(New, &delay());
    service.stop(SIGTERM);

    host.fail(Reply::status(503));
    let flood = Alert::new("2", "Flooding slows all journeys").on("b9");
    feed.publish(&[&delay(), &flood]);
    service.start_again();
    assert_says(&webhook.inbox.wait_for(New, &flood).text, &["Blue Line"]);
}

#[test]
fn routes_and_stations_are_listed_and_a_miss_gets_the_nearest_names() {
    let gtfs = timetable_file();
    let config =
        Config::default().operator_at("metro", "http://127.0.0.1/a", &format!("gtfs = {gtfs:?}"));
    let routes = config.command(&["routes", "metro", "red"]).success();
    assert_says(&routes, &["Red Line"]);
    assert_lacks(&routes, &["Blue"]);
    let stops = linewatch(&["stops", &gtfs]).success();
    assert_says(&stops, &["Park Street  pk  Red Line"]);
    assert_lacks(&stops, &["Track 1"]);
    linewatch(&["stops", &gtfs, "Prak Street"])
        .assert_failure(1, &["did you mean \"Park Street\""]);
}

#[test]
fn a_download_follows_redirects_and_a_wrong_answer_is_named() {
    let home = Feed::start(&[]);
    let mirror = Feed::start(&[]);
    let new_url = mirror.serve("/gtfs.zip", zip_reply());
    let moved = home.serve("/moved", Reply::redirect(&new_url));
    assert_says(&linewatch(&["routes", &moved]).success(), &["Red Line"]);
    for (reply, cause) in [
        (Reply::status(403), "HTTP 403"),
        (Reply::status(200).text("<html>"), "HTML"),
    ] {
        let url = format!("{}?key={SECRET}", home.serve("/wrong", reply));
        linewatch(&["routes", &url]).assert_failure(1, &[cause]);
    }
}

#[test]
fn a_command_needs_no_variable_from_a_table_that_it_does_not_use() {
    let feed = Feed::start(&[&delay()]);
    let port = Endpoint::start("service", |_| Ok(Reply::status(200)));
    let text = format!(
        "[server]\nlisten = {:?}\nadmin_token = '${{UNSET}}'\n\
         [[operators]]\nid = 'metro'\nurl = {:?}\ngtfs = {:?}\n\
         [[destinations]]\nid = 'office'\nkind = 'webhook'\nurl = '${{UNSET}}'\n\
         [[subscriptions]]\ndestination = 'office'\noperator = 'metro'\n",
        port.url("").replace("http://", ""),
        feed.alerts_url(),
        timetable_file(),
    );
    let file = scratch::file("linewatch.toml", text);
    for command in ["routes", "stops", "check"] {
        linewatch(&[command, "metro", "--config", &file]).success();
    }
    linewatch(&["health", "--config", &file]).success();
    linewatch(&["status", "--config", &file]).assert_failure(1, &["is not running"]);
    linewatch(&["validate", "--config", &file]).assert_failure(2, &["UNSET"]);
}

#[test]
fn each_command_that_reads_a_timetable_says_what_is_wrong_with_it() {
    let stop_times = [
        "trip_id,stop_id,stop_sequence,departure_time",
        "t,pk,1,7:42:00 AM",
        "t,qy,2,8:00:00",
    ];
    let zip = gtfs_zip(&[
        ("routes.txt", &["route_id", "r7"]),
        ("stops.txt", &["stop_id,stop_name", "pk,Park", "qy,Quay"]),
        ("trips.txt", &["route_id,trip_id", "r7,t"]),
        ("stop_times.txt", &stop_times),
    ]);
    let gtfs = scratch::file("gtfs.zip", zip);
    let warning = "the timetable's stop_times.txt has 1 row with a bad value";
    for command in ["routes", "stops"] {
        let mut process = Process::spawn(&[command, &gtfs], &[]);
        process.wait_for_log(&[warning]);
        assert_lacks(&process.finish().success(), &[warning]);
    }
    let keys = format!("gtfs = {gtfs:?}\ntimezone = 'UTC'");
    let config = Config::default()
        .operator_at("metro", "http://127.0.0.1/a", &keys)
        .destination("desk", "console", "")
        .subscribe_with("desk", "metro", "stops = ['Nowhere']");
    let departures = |to| config.command(&["departures", "metro", "--from", "Park", "--to", to]);
    assert_says(&departures("Quay").success(), &[warning]);
    departures("Nowhere").assert_failure(2, &[warning]);
    config.command(&["validate"]).assert_failure(2, &[warning]);
}

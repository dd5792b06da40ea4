//! Route and stop names from a static GTFS: in messages, in subscriptions and on the command line.

use std::io::{Cursor, Write};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::endpoint::Endpoint;
use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::scratch;

const TABLES: [(&str, &str); 4] = [
    (
        "routes.txt",
        "route_id,route_short_name,route_long_name,route_type\nr7,,Red Line,1\nb9,,Blue Line,1\n",
    ),
    (
        "stops.txt",
        "stop_id,stop_name,parent_station\npk,Park Street,\npk1,Track 1,pk\nqy,Quay,\n",
    ),
    ("trips.txt", "route_id,trip_id,direction_id\nr7,t,0\n"),
    (
        "stop_times.txt",
        "trip_id,stop_id,stop_sequence\nt,pk1,1\nt,qy,2\n",
    ),
];

fn zipped() -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in TABLES {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn zip_reply() -> Reply {
    Reply::status(200).body("application/zip", zipped())
}

fn local_gtfs() -> String {
    scratch::file("gtfs.zip", zipped())
}

fn config(alerts_url: &str, gtfs: &str, webhook: &Webhook, filter: &str) -> Config {
    Config::fresh()
        .operator_at("metro", alerts_url, &format!("gtfs = {gtfs:?}"))
        .webhook("office", webhook)
        .subscribe_with("office", "metro", filter)
}

fn delay() -> Alert {
    Alert::new("1", "Signal fault is holding trains").on("r7")
}

#[test]
fn a_subscription_takes_names_in_any_case_and_its_messages_use_them() {
    let (feed, webhook, alert) = (Feed::start(&[]), Webhook::slack(), delay());
    let entity = json!({"id": "1", "alert": {
        "effect": "SIGNIFICANT_DELAYS",
        "informed_entity": [{"route_id": "r7", "stop_id": "pk1"}],
        "header_text": {"translation": [{"text": alert.header}]},
    }});
    let body = json!({"header": {"gtfs_realtime_version": "2.0"}, "entity": [entity]});
    let url = feed.serve("/at-a-stop", Reply::status(200).json(&body));
    let _service = Service::start(&config(
        &url,
        &local_gtfs(),
        &webhook,
        "routes = [\"RED line\"]\nstops = [\"park st\"]",
    ));

    let text = webhook.inbox.wait_for(New, &alert).text;
    assert!(
        text.contains("Red Line") && text.contains("Park Street") && !text.contains("pk1"),
        "{text}"
    );
}

#[test]
fn a_subscription_by_name_waits_for_a_slow_first_load_while_polling_goes_on() {
    let (feed, webhook) = (Feed::start(&[&delay()]), Webhook::slack());
    let (release, gate) = mpsc::channel::<()>();
    let gate = Mutex::new(gate);
    let host = Endpoint::start("GTFS", move |_| {
        let _ = gate.lock().unwrap().recv_timeout(Duration::from_secs(60));
        Ok(zip_reply())
    });
    let config = config(
        &feed.alerts_url(),
        &host.url("/gtfs.zip"),
        &webhook,
        "routes = [\"Red Line\"]",
    );
    let mut service = Service::start(&config);
    service.wait_for_log(&["waits for the static GTFS"]);
    feed.wait_for_polls(2);
    assert!(webhook.inbox.messages().is_empty());

    drop(release);
    webhook.inbox.wait_for(New, &delay());
}

#[test]
fn an_unknown_name_gets_the_nearest_ones_in_the_log_and_from_validate() {
    let (feed, webhook) = (Feed::start(&[]), Webhook::slack());
    let host = Endpoint::start("GTFS", |_| Ok(zip_reply()));
    let misspelt = |gtfs: &str| {
        config(
            &feed.alerts_url(),
            gtfs,
            &webhook,
            "routes = [\"Red Lien\"]",
        )
    };
    Service::start(&misspelt(&host.url("/gtfs.zip"))).wait_for_log(&["did you mean", "Red Line"]);

    let file = scratch::file("linewatch.toml", misspelt(&local_gtfs()).text);
    linewatch(&["validate", "--config", &file])
        .assert_failure(2, &["Red Lien", "did you mean", "Red Line"]);
}

#[test]
fn validate_refuses_a_direction_that_contradicts_the_ride() {
    let (feed, webhook) = (Feed::start(&[]), Webhook::slack());
    let validate = |direction: u8| {
        let ride = format!("from = 'Park Street'\nto = 'Quay'\ndirection = {direction}");
        let file = scratch::file(
            "linewatch.toml",
            config(&feed.alerts_url(), &local_gtfs(), &webhook, &ride).text,
        );
        linewatch(&["validate", "--config", &file])
    };
    validate(0).success();
    validate(1).assert_failure(
        2,
        &["subscriptions[0].direction", "does not go in direction 1"],
    );
}

#[test]
fn names_outlast_a_restart_while_their_url_is_dead() {
    let (feed, webhook) = (Feed::start(&[&delay()]), Webhook::slack());
    let host = Endpoint::start("GTFS", |_| Ok(zip_reply()));
    let url = host.url(&format!("/gtfs.zip?key={SECRET}"));
    let mut service = Service::start(&config(
        &feed.alerts_url(),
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
    assert!(
        webhook
            .inbox
            .wait_for(New, &flood)
            .text
            .contains("Blue Line")
    );
}

#[test]
fn routes_and_stations_are_listed_and_a_miss_gets_the_nearest_names() {
    let gtfs = local_gtfs();
    let operator =
        format!("[[operators]]\nid = \"metro\"\nurl = \"http://127.0.0.1/a\"\ngtfs = {gtfs:?}");
    let routes = linewatch(&[
        "routes",
        "metro",
        "red",
        "--config",
        &scratch::file("linewatch.toml", operator),
    ])
    .success();
    assert!(
        routes.contains("Red Line") && !routes.contains("Blue"),
        "{routes}"
    );
    let stops = linewatch(&["stops", &gtfs]).success();
    assert!(
        stops.contains("Park Street  pk  Red Line") && !stops.contains("Track 1"),
        "{stops}"
    );
    linewatch(&["stops", &gtfs, "Prak Street"])
        .assert_failure(1, &["did you mean \"Park Street\""]);
}

#[test]
fn a_download_follows_redirects_and_a_wrong_answer_is_named() {
    let (home, mirror) = (Feed::start(&[]), Feed::start(&[]));
    let moved = home.serve(
        "/moved",
        Reply::redirect(&mirror.serve("/gtfs.zip", zip_reply())),
    );
    assert!(
        linewatch(&["routes", &moved])
            .success()
            .contains("Red Line")
    );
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
    let (feed, port) = (
        Feed::start(&[&delay()]),
        Endpoint::start("service", |_| Ok(Reply::status(200))),
    );
    let text = format!(
        "[server]\nlisten = {:?}\nadmin_token = '${{UNSET}}'\n\
         [[operators]]\nid = 'metro'\nurl = {:?}\ngtfs = {:?}\n\
         [[destinations]]\nid = 'office'\nkind = 'webhook'\nurl = '${{UNSET}}'\n\
         [[subscriptions]]\ndestination = 'office'\noperator = 'metro'\n",
        port.url("").replace("http://", ""),
        feed.alerts_url(),
        local_gtfs(),
    );
    let file = scratch::file("linewatch.toml", text);
    for command in ["routes", "stops", "check"] {
        linewatch(&[command, "metro", "--config", &file]).success();
    }
    linewatch(&["health", "--config", &file]).success();
    linewatch(&["status", "--config", &file]).assert_failure(1, &["is not running"]);
    linewatch(&["validate", "--config", &file]).assert_failure(2, &["UNSET"]);
}

//! Commutes with a change, in the file and the API.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::alert::protobuf_feed;
use crate::support::api::values_of;
use crate::support::endpoint::Endpoint;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;

/// Two stations far apart are called Mill, and each route runs both ways.
fn timetable() -> String {
    let routes = [
        "route_id,route_long_name,route_type",
        "Red,Red Line,1",
        "Blue,Blue Line,1",
    ];
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon",
        "north,Mill,50.1,8.0",
        "south,Mill,49.9,8.0",
        "central,Central,50.0,8.0",
        "quay,Quay,50.0,8.1",
    ];
    let trips = [
        "route_id,trip_id,direction_id",
        "Red,r0,0",
        "Red,r1,1",
        "Blue,b0,0",
        "Blue,b1,1",
    ];
    let stop_times = [
        "trip_id,stop_id,stop_sequence",
        "r0,north,1\nr0,central,2\nr1,central,1\nr1,north,2",
        "b0,south,1\nb0,central,2\nb0,quay,3\nb1,quay,1\nb1,central,2\nb1,south,3",
    ];
    let zip = gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
    ]);
    scratch::file("gtfs.zip", zip)
}

fn with_metro(feed: &Feed) -> Config {
    let keys = format!("gtfs = {:?}\ntimezone = 'UTC'", timetable());
    let config = Config::fresh().with_admin_token();
    config.operator_at("metro", &feed.alerts_url(), &keys)
}

fn start(config: &Config) -> Service {
    let mut service = Service::start(config);
    service.wait_for_timetable();
    service
}

fn metro_then(operator: &str) -> Value {
    json!({
        "destination": "me",
        "legs": [
            {"operator": "metro", "from": "Quay", "to": "Central"},
            {"operator": operator, "routes": ["Green"]},
        ],
    })
}

#[test]
fn a_commute_from_the_file_is_told_of_each_operator_with_the_leg() {
    let [on_red, on_blue, on_green] = samples();
    let [metro, ferry] = [Feed::start(&[]), Feed::start(&[])];
    let hook = Webhook::signed();
    let legs =
        "legs = [{ from = 'Quay', to = 'Central' }, { operator = 'ferry', routes = ['Green'] }]";
    let config = with_metro(&metro).operator("ferry", &ferry);
    let _service = start(
        &config
            .webhook("me", &hook)
            .subscribe_with("me", "metro", legs),
    );
    ferry.wait_for_polls(2);

    ferry.publish(&[&on_red, &on_green]);
    let event = hook.inbox.wait_for(New, &on_green).payload;
    assert_eq!(event["data"]["operator"], "ferry");
    assert_eq!(event["data"]["legs"][0]["leg"], 1);
    metro.publish(&[&on_blue]);
    let event = hook.inbox.wait_for(New, &on_blue).payload;
    let leg = &event["data"]["legs"][0];
    assert_eq!(leg["from"], json!({"id": "quay", "name": "Quay"}));
    assert_eq!(leg["to"], json!({"id": "central", "name": "Central"}));
    ferry.publish(&[]);
    hook.inbox.wait_for(Cleared, &on_green);
    assert_eq!(hook.inbox.story(&on_red), []);
}

#[test]
fn a_second_operator_is_listed_renamed_suppressed_and_missed_like_the_first() {
    let [_, _, alert] = samples();
    let [metro, ferry] = [Feed::start(&[]), Feed::start(&[&alert])];
    let hook = Webhook::signed();
    let common = with_metro(&metro).webhook("me", &hook);
    let mut service = start(&common.clone().operator("ferry", &ferry));
    let suppression = format!("/suppressions/{}", service.incident_id(&alert));
    service.admin(&format!("PUT {suppression}"), "", 204);
    let added = service.admin("POST /subscriptions", metro_then("ferry"), 201);
    assert_eq!(added["operator"], "metro");
    let listed = service.admin_get("/subscriptions?operator=ferry");
    assert_eq!(listed["items"], json!([added]));
    ferry.wait_for_polls(2);
    service.admin(&format!("DELETE {suppression}"), "", 204);
    hook.inbox.wait_for(New, &alert);

    let renamed = "renamed_from = 'ferry'";
    service.rewrite_config(
        &common
            .clone()
            .operator_at("boats", &ferry.alerts_url(), renamed),
    );
    service.wait_for_log(&["the operator ferry is now boats"]);
    let again = service.admin("POST /subscriptions", metro_then("boats"), 200);
    assert_eq!(again["id"], added["id"]);
    ferry.publish(&[]);
    hook.inbox.wait_for(Cleared, &alert);
    assert_eq!(hook.inbox.story(&alert), [New, Cleared]);

    service.rewrite_config(&common);
    eventually("it shows as unwatched", || {
        let states = values_of(&service.public_get("/operators"), "state");
        states.contains(&"unwatched".to_owned())
    });
}

#[test]
fn a_fault_in_a_leg_is_refused_with_its_key_in_the_api_and_the_file() {
    let feed = Feed::start(&[]);
    let config = with_metro(&feed).destination("me", "console", "");
    let service = start(&config);
    let quay = "{ from = 'Quay', to = 'Central' }";
    for (keys, field) in [
        (
            format!("legs = [{quay}, {{ operator = 'fery' }}]"),
            "legs[1].operator",
        ),
        (
            format!("legs = [{quay}, {{ from = 'Central' }}]"),
            "legs[1].from",
        ),
        (
            format!("legs = [{quay}, {{ stops = ['Kwai'] }}]"),
            "legs[1].stops",
        ),
        (
            format!("legs = [{quay}, {{ form = 'Central' }}]"),
            "legs[1].form",
        ),
        ("back = ['17:30']".into(), "back"),
        ("skip = ['2027-02-07..2027-02-01']".into(), "skip[0]"),
        ("report_at = 'early'".into(), "report_at"),
    ] {
        let mut body: Value = toml::from_str(&keys).unwrap();
        body["destination"] = json!("me");
        body["operator"] = json!("metro");
        assert_eq!(
            service.admin("POST /subscriptions", body, 422)["field"],
            field
        );
        let file = config.clone().subscribe_with("me", "metro", &keys);
        file.command(&["validate"]).assert_failure(2, &[field]);
    }
}

#[test]
fn a_name_of_two_stations_is_refused_with_both_unless_the_ride_settles_it() {
    let feed = Feed::start(&[]);
    let config = with_metro(&feed).destination("me", "console", "");
    let service = start(&config);
    let ride =
        |to: &str| json!({"destination": "me", "operator": "metro", "from": "mill", "to": to});
    let candidates = ["Red Line", "north", "Blue Line", "south"];

    let problem = service.admin("POST /subscriptions", ride("Central"), 422);
    assert_says(problem["detail"].as_str().unwrap(), &candidates);
    let file = config.subscribe_with("me", "metro", "from = 'mill'\nto = 'Central'");
    file.command(&["validate"]).assert_failure(2, &candidates);
    service.admin("POST /subscriptions", ride("Quay"), 201);
}

#[test]
fn a_report_is_sent_once_though_its_service_prunes_and_restarts() {
    let feed = Feed::start(&[]);
    let hook = Webhook::slack();
    let config = with_metro(&feed).adding_to("[database]", "retention = '1s'");
    let config = config.webhook("me", &hook);
    let mut service = start(&config);
    let mut keys: Value = toml::from_str(&report_of_a_minute_ago()).unwrap();
    keys["destination"] = json!("me");
    keys["operator"] = json!("metro");
    let added = service.admin("POST /subscriptions", keys, 201);
    eventually("it is sent", || hook.inbox.has(&["No disruption"]));
    eventually("its log is pruned", || {
        sql(&config, "TABLE deliveries").is_empty()
    });

    service.stop(SIGTERM);
    service.start_again();
    feed.wait_for_polls(3);
    assert_eq!(hook.request_count(), 1);
    assert_eq!(sql(&config, "SELECT count(*) FROM threads"), ["1"]);
    let id = added["id"].as_str().unwrap();
    service.admin(&format!("DELETE /subscriptions/{id}"), "", 204);
    eventually("its thread is gone", || {
        sql(&config, "TABLE threads").is_empty()
    });
}

#[test]
fn a_report_that_is_due_at_a_start_waits_for_the_first_poll() {
    let [alert] = samples();
    let body = protobuf_feed(&[&alert]);
    let host = Endpoint::start("feed", move |_| {
        std::thread::sleep(std::time::Duration::from_secs(2));
        Ok(Reply::status(200).body("application/x-protobuf", body.clone()))
    });
    let hook = Webhook::slack();
    let config = Config::fresh().operator_at("metro", &host.url("/alerts"), "");
    let keys = report_of_a_minute_ago();
    let _service = Service::start(
        &config
            .webhook("me", &hook)
            .subscribe_with("me", "metro", &keys),
    );
    eventually("it is sent", || hook.inbox.has(&["Your commute"]));
    assert!(!hook.inbox.has(&["No disruption"]));
}

/// Its zone is one in which it is about noon, so that a minute ago is today.
pub fn report_of_a_minute_ago() -> String {
    let hour: i64 = Timestamp::now().strftime("%H").to_string().parse().unwrap();
    let zone = format!("Etc/GMT{:+}", hour - 12);
    let just_now = (Timestamp::now() - 1.minute()).in_tz(&zone).unwrap();
    format!(
        "timezone = '{zone}'\nreport_at = '{}'",
        just_now.strftime("%H:%M")
    )
}

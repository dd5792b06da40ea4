//! Several feeds under one name, and one feed that several operators share.

use serde_json::{Value, json};

use crate::support::feed::{Quirk, gtfs_zip};
use crate::support::prelude::*;
use crate::support::trips::{late, trip_feed};
use crate::support::{json_lines, scratch};

fn with_urls(config: Config, urls: &[String]) -> Config {
    let keys = format!("id = 'metro'\nurl = {urls:?}\ninterval = '1s'");
    config.table("[[operators]]", &keys)
}

fn states(service: &Service) -> Value {
    let operator = service.public_get("/operators/metro");
    let feeds = operator["feeds"].as_array().unwrap().iter();
    json!([
        operator["state"],
        Vec::from_iter(feeds.map(|it| &it["state"]))
    ])
}

fn alerts_with_one_id() -> [Alert; 2] {
    let [mut first, mut second] = samples();
    first.id = "1".into();
    second.id = "1".into();
    [first, second]
}

#[test]
fn a_feed_that_is_down_keeps_its_alerts_and_shows_everywhere() {
    let [on_rail, on_bus] = alerts_with_one_id();
    let [rail, bus] = [Feed::start(&[&on_rail]), Feed::start(&[&on_bus])];
    let hook = Webhook::slack();
    let config = with_urls(Config::fresh(), &[rail.alerts_url(), bus.alerts_url()]);
    let service = Service::start(&config.subscribed_webhook("me", &hook));
    eventually("both are read", || {
        service.get("/api/v1/operators/metro").status == 200
            && states(&service) == json!(["healthy", ["healthy", "healthy"]])
    });
    let incident = service.incident_id(&on_bus);

    bus.fail(Reply::status(503));
    rail.publish(&[]);
    hook.inbox.wait_for(Cleared, &on_rail);
    assert_eq!(service.incident_id(&on_bus), incident);
    assert_eq!(states(&service), json!(["failing", ["healthy", "failing"]]));
    let operator = service.public_get("/operators/metro");
    assert_says(operator["last_error"].as_str().unwrap(), &["503"]);
    let status = service.command(&["status"]).success();
    assert_says(
        &status,
        &["1 of 2 feeds healthy", "feed 1", "feed 2", "503"],
    );
    for page in ["/", "/operators"] {
        assert_says(
            &service.get(page).body,
            &["Feed 2 of the 2 has been failing"],
        );
    }
}

#[test]
fn changes_to_the_list_of_urls_repeat_nothing_and_end_nothing() {
    let [on_rail, on_bus] = samples();
    let whole = Feed::start(&[&on_rail, &on_bus]);
    let [rail, bus] = [Feed::start(&[&on_rail]), Feed::start(&[&on_bus])];
    let hook = Webhook::signed();
    let common = Config::fresh().subscribed_webhook("me", &hook);
    let service = Service::start(&with_urls(common.clone(), &[whole.alerts_url()]));
    hook.inbox.wait_for(New, &on_rail);
    hook.inbox.wait_for(New, &on_bus);

    let keyed = |feed: &Feed, key: &str| format!("{}?key={SECRET}{key}", feed.alerts_url());
    let change = |urls: &[String], key: &str| {
        service.rewrite_config(&with_urls(common.clone(), urls));
        eventually("the new URL is polled", || {
            let requests = rail.requests();
            requests.iter().any(|it| it.query.ends_with(key))
        });
        rail.wait_for_polls(4);
    };
    bus.fail(Reply::status(503));
    change(&[keyed(&rail, "a"), keyed(&bus, "a")], "a");
    bus.recover();
    change(&[keyed(&bus, "b"), keyed(&rail, "b")], "b");
    assert_eq!(states(&service), json!(["healthy", ["healthy", "healthy"]]));
    assert_eq!(hook.inbox.messages().len(), 2);

    change(&[keyed(&rail, "c")], "c");
    assert_eq!(service.public_get("/operators/metro")["open_incidents"], 1);
    rail.publish(&[]);
    hook.inbox.wait_for(Cleared, &on_rail);
    assert_eq!(hook.inbox.story(&on_rail), [New, Cleared]);
    assert_eq!(hook.inbox.story(&on_bus), [New]);
}

#[test]
fn the_commands_cover_every_feed() {
    let [on_rail, on_bus] = alerts_with_one_id();
    let [rail, bus] = [Feed::start(&[&on_rail]), Feed::start(&[&on_bus])];
    let urls = [rail.alerts_url(), bus.alerts_url()];
    let config = with_urls(Config::with_data_dir(&scratch::folder()), &urls)
        .destination("me", "console", "")
        .subscribe("me", "metro");
    let both = [&*on_rail.subject, &*on_bus.subject];
    assert_says(&config.command(&["validate"]).success(), &["2 feeds at"]);
    assert_says(&config.command(&["check", "metro"]).success(), &both);
    assert_says(&config.command(&["preview"]).success(), &both);

    let folder = scratch::folder();
    let folder = folder.to_str().unwrap();
    let record = ["record", folder, "--operator", "metro", "--polls", "4"];
    assert_says(&config.command(&record).success(), &["feed 2: 1 alert"]);
    let replayed = config.command(&["replay", folder, "--operator", "metro", "--json"]);
    let replayed = replayed.success();
    assert_says(&replayed, &both);
    assert!(
        json_lines(&replayed)
            .iter()
            .all(|it| it["kind"] != "cleared")
    );

    bus.fail(Reply::status(503));
    for command in [&["check", "metro"][..], &["preview"]] {
        let outcome = config.command(command);
        assert_says(&outcome.stdout, &[both[0], "feed 2 at", "503"]);
        outcome.assert_failure(1, &["1 feed could not be read"]);
    }
}

/// Each of the agencies a, b and c runs one route and one trip.
fn regional_timetable() -> Vec<u8> {
    let agencies = [
        "agency_id,agency_name,agency_timezone",
        "a,A,UTC",
        "b,B,UTC",
        "c,C,UTC",
    ];
    let routes = [
        "route_id,agency_id,route_short_name,route_type",
        "ra,a,1,3",
        "rb,b,2,3",
        "rc,c,3,3",
    ];
    let mut calls = vec!["trip_id,stop_id,stop_sequence,arrival_time,departure_time".to_owned()];
    for trip in ["ta", "tb", "tc"] {
        calls.push(format!("{trip},ml,1,07:00:00,07:00:00"));
        calls.push(format!("{trip},qy,2,07:20:00,07:20:00"));
    }
    gtfs_zip(&[
        ("agency.txt", &agencies),
        ("routes.txt", &routes),
        ("stops.txt", &["stop_id,stop_name", "ml,Mill", "qy,Quay"]),
        (
            "trips.txt",
            &["route_id,trip_id", "ra,ta", "rb,tb", "rc,tc"],
        ),
        (
            "stop_times.txt",
            &Vec::from_iter(calls.iter().map(String::as_str)),
        ),
    ])
}

fn regional(config: Config, agency: &str, feed: &Feed, keys: &str) -> Config {
    let keys = format!("agencies = [{agency:?}]\n{keys}");
    config.operator_at(agency, &feed.alerts_url(), &keys)
}

#[test]
fn two_replicas_serve_a_regions_operators_with_one_fetch_and_each_keeps_its_own_alerts() {
    let [on_a, on_b, on_c] = samples().map(|it| Alert::new(&it.id, &it.header));
    let [on_a, on_b, on_c] = [on_a.on("ra"), on_b.on("rb"), on_c.on("rc")];
    let region = Feed::start(&[&on_a, &on_b]).with(Quirk::ETag);
    let own = Feed::start(&[]);
    let hooks = [(); 3].map(|()| Webhook::signed());
    let gtfs = scratch::file("gtfs.zip", regional_timetable());
    let keys = format!("gtfs = {gtfs:?}\nheaders = {{ x-replica = '${{REPLICA}}' }}");
    let mut config = Config::fresh().operator("own", &own);
    for (id, hook) in ["a", "b", "c"].into_iter().zip(&hooks) {
        config = regional(config, id, &region, &keys).webhook(id, hook);
        config = config.subscribe(id, id);
    }
    let mut replicas = ["one", "two"].map(|name| {
        let service = Service::start(&config.clone().env("REPLICA", name));
        service.wait_for_status("/readyz", 200);
        service
    });
    hooks[0].inbox.wait_for(New, &on_a);
    hooks[1].inbox.wait_for(New, &on_b);

    own.wait_for_polls(2);
    let before = region.request_count();
    own.wait_for_polls(4);
    let polls = region.requests().split_off(before);
    assert!((3..=5).contains(&polls.len()), "{} fetches", polls.len());
    assert!(region.not_modified_count() > 0);
    let owner = polls[0].header("x-replica");
    assert!(polls.iter().all(|it| it.header("x-replica") == owner));

    replicas[usize::from(owner == Some("two"))].kill();
    region.publish(&[&on_a, &on_c]);
    hooks[2].inbox.wait_for(New, &on_c);
    hooks[1].inbox.wait_for(Cleared, &on_b);
    for (hook, count) in hooks.iter().zip([1, 2, 1]) {
        assert_eq!(hook.inbox.messages().len(), count);
    }
}

#[test]
fn an_alert_with_no_agency_waits_for_the_timetable_and_for_no_further_fetch() {
    let [on_a, on_b] = samples().map(|it| Alert::new(&it.id, &it.header));
    let [on_a, on_b] = [on_a.on("ra"), on_b.on("rb")];
    let on_b = on_b.on("b:ra");
    let region = Feed::start(&[&on_a, &on_b]);
    let host = Feed::start(&[]);
    let zip = Reply::status(200).body("application/zip", regional_timetable());
    let keys = format!("gtfs = {:?}\ninterval = '1h'", host.serve("/gtfs", zip));
    host.fail_next(Reply::status(503));
    let hook = Webhook::signed();
    let config = regional(Config::fresh(), "a", &region, &keys).webhook("me", &hook);
    let _service = Service::start(&config.subscribe("me", "a"));
    hook.inbox.wait_for(New, &on_a);
    assert_eq!(hook.inbox.messages().len(), 1);
    assert_eq!(region.request_count(), 1);
}

#[test]
fn the_trips_of_other_agencies_do_not_count_as_unmatched() {
    let region = Feed::start(&[]);
    let updates = ["ta", "tb", "tc"].map(|trip| late(trip, 5));
    let trips = scratch::file("trips.json", trip_feed("2027-01-04T07:00:00Z", &updates));
    let gtfs = scratch::file("gtfs.zip", regional_timetable());
    let keys = format!("gtfs = {gtfs:?}\ntrip_updates = {trips:?}");
    let config = regional(Config::default(), "a", &region, &keys);
    let report = config.command(&["check", "a"]).success();
    assert_says(&report, &["1 of 1 trip matched"]);
}

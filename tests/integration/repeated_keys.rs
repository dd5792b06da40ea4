//! A server repeats a key that looks like any other word.

use serde_json::json;

use crate::support::http::Server;
use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::{scratch, trips};

const KEY: &str = "tulip";

fn refusing(body: String) -> Server {
    Server::start(move |_| Reply::status(200).text(&body))
}

#[test]
fn an_error_page_is_quoted_without_the_key_wherever_that_was_sent() {
    let servers = [
        refusing(format!("<html><title>Refused {KEY} today</title></html>")),
        refusing(json!({"message": format!("Refused {KEY} today")}).to_string()),
        refusing(format!(
            "<Error><Message>Refused {KEY} today</Message></Error>"
        )),
    ];
    let mut config = Config::fresh();
    let mut ids = Vec::new();
    for server in &servers {
        let origin = &server.origin;
        let header = format!("headers = {{ authorization = 'Bearer {KEY}' }}");
        for (url, keys) in [
            (format!("{origin}/a?k={KEY}"), ""),
            (format!("{origin}/{KEY}/a"), ""),
            (origin.replace("//", &format!("//ann:{KEY}@")), ""),
            (origin.clone(), &header),
        ] {
            ids.push(format!("o{}", ids.len()));
            config = config.operator_at(&ids[ids.len() - 1], &url, keys);
        }
        let checked = linewatch(&["check", &format!("{origin}/a?key={KEY}")]);
        checked.assert_failure(1, &["Refused … today"]);
    }
    let mut service = Service::start(&config);

    for id in &ids {
        service.wait_for_log(&[&format!("{id} "), "Refused … today"]);
    }
    let shown = [
        service.log(),
        service.get("/operators").body,
        service.get("/api/v1/operators").body,
        service.command(&["status"]).success(),
    ];
    assert_lacks(&shown.concat(), &[KEY]);
}

#[test]
fn nor_does_a_trip_feed_or_a_timetable_give_it_away() {
    let feed = Feed::start(&[]);
    let server = refusing(format!("<html><title>Refused {KEY} today</title></html>"));
    let url = format!("{}/a?key={KEY}", server.origin);
    let with_trips = format!("gtfs = {:?}\ntrip_updates = {url:?}", trips::timetable());
    let config = Config::fresh()
        .operator_at("trips", &feed.alerts_url(), &with_trips)
        .operator_at("table", &feed.alerts_url(), &format!("gtfs = {url:?}"));

    let of_trips = config.command(&["check", "trips"]).success();
    assert_says(&of_trips, &["Refused … today"]);
    let of_timetable = config.command(&["routes", "table"]);
    of_timetable.assert_failure(1, &["not a GTFS zip"]);
    assert_lacks(&(of_trips + &of_timetable.stderr), &[KEY]);
}

#[test]
fn a_webhook_cannot_pass_its_secret_off_as_an_error_code() {
    let feed = Feed::start(&[]);
    let in_json = json!({"error": {"code": KEY}}).to_string();
    for (kind, body) in [
        ("slack-webhook", KEY.to_owned()),
        ("teams-webhook", in_json),
    ] {
        let server = Server::start(move |_| Reply::status(403).text(&body));
        let url = format!("url = '{}/services/{KEY}'", server.origin);
        let config = Config::fresh()
            .operator("metro", &feed)
            .destination("a", kind, &url);
        let outcome = config.command(&["send-test", "a"]);
        outcome.assert_failure(1, &["HTTP 403"]);
        assert_lacks(&outcome.stderr, &[KEY]);
    }
}

#[test]
fn a_redirect_keeps_the_filters_and_drops_the_catalogs_key_whatever_its_name() {
    let home = Feed::start(&[]);
    let elsewhere = Feed::start(&[]);
    let copied = format!("{}?agency=SF&k={KEY}", elsewhere.alerts_url());
    let url = home.serve("/old", Reply::redirect(&copied)) + "?agency=SF";
    let catalog = scratch::file(
        "catalog.toml",
        format!(
            "[[operators]]\nid = 'own'\nname = 'Own'\nurl = {url:?}\ngtfs = {url:?}\n\
             key = {{ variable = 'OWN_KEY', query = 'k' }}\n\
             gtfs_key = {{ variable = 'OWN_KEY', query = 'k' }}"
        ),
    );
    let config = Config::fresh()
        .env("OWN_KEY", KEY)
        .table("[catalog]", &format!("file = {catalog:?}"))
        .table("[[operators]]", "id = 'own'");

    config.command(&["check", "own"]).success();
    let queries = Vec::from_iter(elsewhere.requests().into_iter().map(|it| it.query));
    assert_eq!(queries, ["agency=SF"; 2], "the feed and the timetable");
}

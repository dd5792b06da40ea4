//! A public feed leads to no private address, and public errors quote no server.

use serde_json::json;

use crate::support::alert::protobuf_feed;
use crate::support::old_rows;
use crate::support::prelude::*;

/// This host does not exist. A stand-in is the proxy that answers for it, so it counts as public.
const PUBLIC: &str = "http://feeds.invalid";
const PRIVATE_WORDS: &str = "Payroll";

fn behind(proxy: &Feed) -> Config {
    Config::fresh()
        .env("HTTP_PROXY", &proxy.url(""))
        .env("NO_PROXY", "127.0.0.1,localhost")
}

fn last_error(service: &Service, operator: &str) -> String {
    service.wait_for_status(&format!("/api/v1/operators/{operator}"), 200);
    eventually_some("the poll has failed", || {
        let shown = service.public_get(&format!("/operators/{operator}"));
        shown["last_error"].as_str().map(str::to_owned)
    })
}

#[test]
fn a_public_feed_or_timetable_is_not_followed_to_a_private_address() {
    let public = Feed::start(&[]);
    let private = Feed::start(&[]);
    let by_name = private.alerts_url().replace("127.0.0.1", "localhost");
    public.serve("/literal", Reply::redirect(&private.alerts_url()));
    public.serve("/name", Reply::redirect(&by_name));
    let by_way_of_public = public.serve("/out", Reply::redirect(&format!("{PUBLIC}/literal")));
    let config = behind(&public)
        .operator_at("literal", &format!("{PUBLIC}/literal"), "")
        .operator_at("name", &format!("{PUBLIC}/name"), "")
        .operator_at(
            "out",
            &by_way_of_public,
            &format!("gtfs = '{PUBLIC}/literal'"),
        );
    let mut service = Service::start(&config);

    for operator in ["literal", "name", "out"] {
        assert_says(&last_error(&service, operator), &["private address"]);
    }
    service.wait_for_log(&["timetable", "private address"]);
    config
        .command(&["check", "literal"])
        .assert_failure(1, &["private address"]);
    assert_eq!(private.request_count(), 0);
}

#[test]
fn a_public_feed_may_move_to_a_public_address_and_a_private_one_anywhere() {
    let [outside, inside] = samples();
    let public = Feed::start(&[]);
    public.serve("/old", Reply::redirect("/new"));
    public.serve(
        "/new",
        Reply::status(200).body("application/x-protobuf", protobuf_feed(&[&outside])),
    );
    let private = Feed::start(&[&inside]);
    let moved = public.serve("/moved", Reply::redirect(&private.alerts_url()));
    let config = behind(&public)
        .operator_at("outside", &format!("{PUBLIC}/old"), "")
        .operator_at("inside", &moved, "");
    let service = Service::start(&config);

    service.wait_for_status("/readyz", 200);
    service.incident_id(&outside);
    service.incident_id(&inside);
}

#[test]
fn what_a_server_says_reaches_the_log_and_no_public_page() {
    let bodies = [
        (
            "page",
            format!("<html><title>{PRIVATE_WORDS}</title></html>"),
        ),
        ("root", format!("<{PRIVATE_WORDS}/>")),
        (
            "xml",
            format!("<Error><Message>{PRIVATE_WORDS}</Message></Error>"),
        ),
        ("json", json!({"message": PRIVATE_WORDS}).to_string()),
    ];
    let feed = Feed::start(&[]);
    let mut config = Config::fresh();
    for (id, body) in &bodies {
        let url = feed.serve(&format!("/{id}"), Reply::status(200).text(body));
        config = config.operator_at(id, &url, "");
    }
    let mut service = Service::start(&config);

    for (id, _) in &bodies {
        assert_lacks(&last_error(&service, id), &[PRIVATE_WORDS]);
    }
    service.wait_for_log(&["titled", PRIVATE_WORDS]);
    assert_lacks(&service.get("/operators").body, &[PRIVATE_WORDS]);
}

#[test]
fn quotes_that_0_1_0_stored_are_removed() {
    let stored = [
        (
            "the body is an HTML page",
            " titled \"Payroll\", not a feed",
        ),
        ("the body is XML", " with the root <Payroll>, not SIRI-SX"),
        ("the operator reports an error", ": Payroll \\"),
        ("TLS failed", ": only valid for Payroll"),
        ("HTTP 503 Service Unavailable", ""),
    ];
    let feed = Feed::start(&[]);
    let mut statements = String::new();
    for (index, (kept, quote)) in stored.iter().enumerate() {
        let health =
            old_rows::quoted(&json!({"last_error": format!("{kept}{quote}"), "restarts": 2}));
        statements += &format!(
            "INSERT INTO public.operators (id, name, health) VALUES ('o{index}', '', {health});"
        );
    }
    let config = (0..stored.len()).fold(old_rows::config_after(&statements), |config, index| {
        config.operator(&format!("o{index}"), &feed)
    });
    let service = Service::start(&config);

    for (index, (kept, _)) in stored.iter().enumerate() {
        assert_eq!(last_error(&service, &format!("o{index}")), *kept);
    }
}

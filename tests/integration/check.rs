//! `linewatch check` on small feeds.

use serde_json::{Value, json};

use crate::support::alert::{json_feed, protobuf_feed};
use crate::support::feed::HTML_PAGE;
use crate::support::prelude::*;
use crate::support::process::{linewatch, linewatch_with_env};
use crate::support::scratch;

/// Checks a JSON feed with this one alert, and returns the alert as it was read.
fn read(alert: &Value, flags: &[&str]) -> Value {
    let feed = json!({
        "header": {"gtfs_realtime_version": "2.0"},
        "entity": [{"id": "1", "alert": alert}],
    });
    let file = scratch::file("alerts.json", feed.to_string());
    linewatch(&[&["check", &file, "--json"], flags].concat()).json()["alerts"][0].take()
}

#[test]
fn an_alert_reads_the_same_from_binary_json_and_a_url() {
    let alert = Alert::new("17", "No trains between Central and Harbour")
        .described("Buses replace them.")
        .linking_to("https://metro.example/alerts/17")
        .on("Red")
        .with_no_service()
        .during("2024-01-04T12:00:00Z", "2024-01-04T15:30:00Z");
    let expected = json!({
        "id": "17",
        "header": "No trains between Central and Harbour",
        "description": "Buses replace them.",
        "url": "https://metro.example/alerts/17",
        "effect": "no-service",
        "closed": false,
        "routes": ["Red"],
        "stops": [],
        "periods": [{"start": "2024-01-04T12:00:00Z", "end": "2024-01-04T15:30:00Z"}],
    });
    let feed = Feed::start(&[&alert]);
    let sources = [
        scratch::file("alerts.pb", protobuf_feed(&[&alert])),
        scratch::file("alerts.json", json_feed(&[&alert])),
        feed.alerts_url(),
    ];

    for source in &sources {
        let report = linewatch(&["check", source, "--json"]).json();
        assert_eq!(report["format"], "gtfs-rt");
        assert!(report["warnings"].is_array());
        assert_eq!(report["alerts"].as_array().unwrap().len(), 1);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&report["alerts"][0][key], value, "{key} from {source}");
        }
    }
    assert_says(
        &linewatch(&["check", &sources[0]]).success(),
        &[&alert.header],
    );
}

#[test]
fn the_language_is_chosen_and_html_becomes_text() {
    let alert = json!({
        "header_text": {"translation": [
            {"language": "fr", "text": "Retards sur la ligne"},
            {"language": "en", "text": "Delays on the line"},
        ]},
        "description_text": {"translation": [{"text": "<p>Use <b>bus</b> &amp; tram</p>"}]},
    });

    let english = read(&alert, &["--language", "en"]);
    assert_eq!(english["header"], "Delays on the line");
    assert_eq!(english["description"], "Use bus & tram");
    assert_eq!(
        read(&alert, &["--language", "fr"])["header"],
        "Retards sur la ligne"
    );
}

#[test]
fn an_alert_with_no_text_gets_a_header_from_what_it_does_say() {
    let detour = json!({"effect": "DETOUR", "informed_entity": [{"route_id": "66"}]});
    let alert = read(&detour, &[]);
    let header = alert["header"].as_str().unwrap();
    assert_says(&header.to_lowercase(), &["detour"]);
}

#[test]
fn alerts_that_share_an_id_are_kept_apart() {
    let [first, mut second] = samples();
    second.id = first.id.clone();
    let file = scratch::file("alerts.pb", protobuf_feed(&[&first, &second]));

    let report = linewatch(&["check", &file, "--json"]).json();

    assert_eq!(report["alerts"].as_array().unwrap().len(), 2);
    assert_ne!(report["alerts"][0]["id"], report["alerts"][1]["id"]);
}

#[test]
fn a_feed_with_no_alerts_is_good_but_a_body_that_is_no_feed_is_not() {
    let check = |body: &[u8]| linewatch(&["check", &scratch::file("alerts", body), "--json"]);

    assert_eq!(check(&protobuf_feed(&[])).json()["alerts"], json!([]));
    check(b"").assert_failure(1, &["empty"]);
    check(HTML_PAGE.as_bytes()).assert_failure(1, &["HTML"]);
}

#[test]
fn an_id_is_looked_up_in_the_usual_configuration_which_a_file_or_url_does_not_need() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let check = |source: &str, config: &str| {
        linewatch_with_env(&["check", source], &[("LINEWATCH_CONFIG", config)])
    };
    let good = Config::default().operator("my.metro", &feed);
    let good = scratch::file("good.toml", good.text);
    let broken = scratch::file("broken.toml", "[[operators");

    assert_says(&check("my.metro", &good).success(), &[&alert.header]);
    check("missing.pb", &good).assert_failure(1, &["cannot read missing.pb"]);
    // Only the catalog knows of this key, and without it nothing is fetched.
    for config in [good.as_str(), "absent.toml"] {
        check("muni", config).assert_failure(2, &["BAY_AREA_511_KEY"]);
    }
    for source in [
        scratch::file("alerts.pb", protobuf_feed(&[&alert])),
        feed.alerts_url(),
    ] {
        for config in [broken.as_str(), "absent.toml"] {
            assert_says(&check(&source, config).success(), &[&alert.header]);
        }
    }
}

#[test]
fn an_unknown_id_is_bad_usage_and_a_missing_file_is_not() {
    for command in ["check", "routes", "stops"] {
        linewatch(&[command, "nowhere"]).assert_failure(2, &["\"nowhere\"", "linewatch operators"]);
    }
    linewatch(&["check", "nowhere.pb"]).assert_failure(1, &["cannot read nowhere.pb"]);
}

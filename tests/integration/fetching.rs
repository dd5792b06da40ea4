//! Polling real HTTP servers, good and bad.

use std::time::Duration;

use crate::support::alert::protobuf_feed;
use crate::support::feed::{HTML_PAGE, Quirk, gzip};
use crate::support::prelude::*;

/// An alert ends when it is missing from this many good polls in a row.
const MISSES_TO_END: usize = 3;

/// Sends everything from these operators to `webhook`.
fn telling(webhook: &Webhook, operators: &[&str], config: Config) -> Config {
    operators
        .iter()
        .fold(config.webhook("signage", webhook), |config, id| {
            config.subscribe("signage", id)
        })
}

fn protobuf(body: Vec<u8>) -> Reply {
    Reply::status(200).body("application/x-protobuf", body)
}

#[test]
fn failed_polls_and_one_empty_snapshot_send_no_all_clear() {
    let alerts: [Alert; 7] = samples();
    let mut cut_off = protobuf_feed(&[&alerts[0]]);
    cut_off.truncate(cut_off.len() - 10);
    // A header with only its version. A timestamp made now would be stale by the time it is served.
    let undated_empty_feed = b"\x0a\x05\x0a\x032.0".to_vec();
    let faults = [
        ("cut-off", protobuf(cut_off), MISSES_TO_END),
        ("timeout", Reply::hang(), MISSES_TO_END),
        ("status-500", Reply::status(500), MISSES_TO_END),
        (
            "html",
            Reply::status(200).body("text/html", HTML_PAGE),
            MISSES_TO_END,
        ),
        ("zero-bytes", protobuf(Vec::new()), MISSES_TO_END),
        (
            "error-in-200",
            Reply::status(200).json(&serde_json::json!({"error": "over quota"})),
            MISSES_TO_END,
        ),
        ("empty-snapshot", protobuf(undated_empty_feed), 1),
    ];
    let ids = faults.each_ref().map(|(id, ..)| *id);
    let feeds = alerts.each_ref().map(|alert| Feed::start(&[alert]));
    let webhook = Webhook::signed();
    let config = ids
        .iter()
        .zip(&feeds)
        .fold(Config::fresh(), |config, (id, feed)| {
            config.operator_at(id, &feed.alerts_url(), r#"timeout = "1s""#)
        });
    let _service = Service::start(&telling(&webhook, &ids, config));
    for alert in &alerts {
        webhook.inbox.wait_for(New, alert);
    }

    for ((feed, alert), (_, fault, times)) in feeds.iter().zip(&alerts).zip(faults) {
        for _ in 0..times {
            feed.fail_next(fault.clone());
        }
        feed.publish(&[&alert.revised()]);
    }

    // Each update comes after its feed's faults, and so after any all-clear that they caused.
    for alert in &alerts {
        webhook.inbox.wait_for(Update, &alert.revised());
        assert_eq!(
            webhook.inbox.story(alert),
            [New, Update],
            "{}",
            alert.header
        );
    }
}

#[test]
fn not_modified_counts_as_a_good_poll() {
    let alerts: [Alert; 2] = samples();
    let feeds = [
        Feed::start(&[&alerts[0]]).with(Quirk::ETag),
        Feed::start(&[&alerts[1]]).with(Quirk::LastModified),
    ];
    let webhook = Webhook::signed();
    let config = Config::fresh()
        .operator("tagged", &feeds[0])
        .operator("dated", &feeds[1]);
    let _service = Service::start(&telling(&webhook, &["tagged", "dated"], config));

    for (feed, alert) in feeds.iter().zip(&alerts) {
        webhook.inbox.wait_for(New, alert);
        eventually(
            "the feed has answered 304 often enough to end an alert",
            || feed.not_modified_count() >= MISSES_TO_END,
        );
    }
    for (feed, alert) in feeds.iter().zip(&alerts) {
        assert_eq!(webhook.inbox.story(alert), [New]);
        feed.publish(&[]);
    }

    // Only the first of the polls that miss the alert has a body.
    for alert in &alerts {
        webhook.inbox.wait_for(Cleared, alert);
    }
}

#[test]
fn a_poll_names_linewatch_takes_gzipped_json_and_waits_as_told() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]).with(Quirk::Json).with(Quirk::Gzip);
    let webhook = Webhook::signed();
    let retry_after = Duration::from_secs(3);
    feed.fail_next(Reply::too_many_requests(retry_after));
    let _service = Service::start(&telling(
        &webhook,
        &["metro"],
        Config::fresh().operator("metro", &feed),
    ));

    webhook.inbox.wait_for(New, &alert);

    assert!(
        feed.pause_after(0) >= retry_after,
        "polled again after {:?}",
        feed.pause_after(0)
    );
    for poll in feed.requests() {
        assert!(
            poll.header("user-agent")
                .is_some_and(|agent| agent.starts_with("linewatch/")),
            "{poll:?}"
        );
    }
}

#[test]
fn keys_follow_a_redirect_only_within_their_own_host() {
    let [alert] = samples();
    let home = Feed::start(&[]);
    let elsewhere = Feed::start(&[&alert]);
    let webhook = Webhook::signed();
    home.serve("/moved", Reply::redirect(&elsewhere.alerts_url()));
    let url = home.serve("/old", Reply::redirect("/moved")) + "?api_key=${METRO_KEY}";
    let headers =
        r#"headers = { x-api-key = "${METRO_KEY}", authorization = "Bearer ${METRO_KEY}" }"#;
    let config = Config::fresh()
        .env("METRO_KEY", SECRET)
        .operator_at("metro", &url, headers);
    let _service = Service::start(&telling(&webhook, &["metro"], config));

    webhook.inbox.wait_for(New, &alert);

    assert_eq!(home.requests()[0].query, format!("api_key={SECRET}"));
    for request in home.requests() {
        assert_eq!(request.header("x-api-key"), Some(SECRET), "{request:?}");
    }
    for request in elsewhere.requests() {
        let mut values = request
            .headers
            .iter()
            .map(|(_, value)| value.to_str().unwrap());
        assert!(
            !request.query.contains(SECRET) && !values.any(|value| value.contains(SECRET)),
            "{request:?}"
        );
    }
}

#[test]
fn the_size_limit_applies_after_decompression() {
    let [oversized, ordinary] = samples();
    let bomb = gzip(&protobuf_feed(&[&oversized
        .clone()
        .described(&"z".repeat(4 << 20))]));
    assert!(bomb.len() < 1 << 20);
    let feed = Feed::start(&[&ordinary]);
    let webhook = Webhook::signed();
    feed.fail(protobuf(bomb).header("content-encoding", "gzip"));
    let config = Config::fresh().operator_at("metro", &feed.alerts_url(), r#"max_size = "1MiB""#);
    let mut service = Service::start(&telling(&webhook, &["metro"], config));

    service.wait_for_log(&["larger than"]);
    feed.recover();

    webhook.inbox.wait_for(New, &ordinary);
    assert_eq!(webhook.inbox.story(&oversized), []);
}

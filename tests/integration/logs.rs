//! What the log holds, and what it must not.

use linewatch::config::DestinationKind;
use serde_json::Value;

use crate::support::http::ClosedPort;
use crate::support::prelude::*;
use crate::support::{json_lines, ntfy};

/// Every test searches the log for secrets. This one provokes the errors that are most likely to
/// quote them.
#[test]
fn no_secret_reaches_the_log_when_everything_fails() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let closed = ClosedPort::reserve();
    let forbidding = Feed::start(&[]);
    let hanging = Feed::start(&[]);
    let looping = Feed::start(&[]);
    forbidding.fail(Reply::status(403));
    hanging.fail(Reply::hang());
    looping.fail(Reply::redirect(&format!("/again?key={SECRET}")));
    channels.slack.fail(Slack::error("invalid_auth"));
    channels
        .slack_webhook
        .fail(Reply::status(403).text("invalid_token"));
    channels.teams.fail(Reply::status(500));
    channels.signed.fail(Reply::status(500));
    channels.ntfy.fail(ntfy::error(40301));
    channels.mail.fail(Reply::status(500));

    let mut config = channels
        .following(&feed, Config::fresh())
        .env("KEY", SECRET);
    let operators = [
        ("forbidding", forbidding.alerts_url()),
        ("hanging", hanging.alerts_url()),
        ("looping", looping.alerts_url()),
        ("refusing", closed.url("/alerts")),
    ];
    for (id, url) in &operators {
        let keys = "timeout = \"1s\"\nheaders = { x-api-key = \"${KEY}\" }";
        config = config.operator_at(id, &format!("{url}?key=${{KEY}}"), keys);
    }
    let without_url = ["console", "mail", "slack", "teams"];
    let kinds = DestinationKind::names().iter();
    for kind in kinds.filter(|kind| !without_url.contains(kind)) {
        let id = format!("unplugged-{kind}");
        let url = closed.url(&format!("/{SECRET}?sig={SECRET}"));
        config = config
            .destination(&id, kind, &format!("url = {url:?}"))
            .subscribe(&id, "metro");
    }
    let mut service = Service::start(&config);

    for endpoint in channels.endpoints() {
        endpoint.wait_for_requests(1);
    }
    for failing in [&forbidding, &hanging, &looping] {
        failing.wait_for_requests(2);
    }
    service.wait_for_log(&["unplugged-webhook"]);
    // A parser likes to quote the line that it cannot read.
    let unclosed_quote = format!("url = \"{}", closed.url(&format!("/{SECRET}")));
    service.rewrite_config(&config.table("[[destinations]]", &unclosed_quote));
    service.wait_for_log(&["keeping the previous configuration"]);
    service.stop(SIGTERM);

    let log = service.log();
    assert!(
        operators.iter().all(|(id, _)| log.contains(id)),
        "each failing operator should be named"
    );
    assert_lacks(&log, &[SECRET]);
}

#[test]
fn json_logs_are_one_object_a_line_and_stay_off_standard_output() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    feed.fail_next(Reply::status(500));
    let config = Config::fresh()
        .flag("--log-format", "json")
        .operator("metro", &feed)
        .destination("terminal", "console", "")
        .subscribe("terminal", "metro");
    let mut service = Service::start(&config);

    service.wait_for_output(&alert.header);
    service.stop(SIGINT);

    for entry in json_lines(&service.log()) {
        assert!(entry["level"].is_string(), "{entry}");
        assert!(entry["timestamp"].is_string(), "{entry}");
    }
    assert_lacks(&service.output(), &["listening"]);
}

#[test]
fn one_id_follows_a_poll_to_its_messages() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let teams = Webhook::teams();
    let config = Config::fresh()
        .flag("--log-format", "json")
        .operator("metro", &feed)
        .subscribed_webhook("hook", &hook)
        .subscribed_webhook("teams", &teams);
    let mut service = Service::start(&config);
    let both_get = |kind, alert| [&hook, &teams].map(|each| each.inbox.wait_for(kind, alert));
    both_get(New, &alert);
    let revised = alert.revised();
    feed.publish(&[&revised]);
    both_get(Update, &revised);
    feed.publish(&[]);
    both_get(Cleared, &alert);
    service.stop(SIGTERM);

    let log = service.log();
    let lines = json_lines(&log);
    let polls_of = |is_wanted: &dyn Fn(&Value) -> bool| -> Vec<&str> {
        lines
            .iter()
            .filter(|line| is_wanted(line))
            .map(|line| line["span"]["poll"].as_str().unwrap())
            .collect()
    };
    let changes = polls_of(&|line| line["revision"].is_number());
    assert_eq!(changes.len(), 3, "{log}");
    assert_ne!(changes[0], changes[1], "{log}");
    let mut sends = polls_of(&|line| line["message"] == "sent a message");
    sends.sort();
    let two_for_each_change: Vec<_> = changes.iter().flat_map(|poll| [*poll; 2]).collect();
    assert_eq!(sends, two_for_each_change, "{log}");
}

#[test]
fn a_failing_feed_is_logged_when_it_breaks_and_when_it_is_back() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(503));
    let mut service = Service::start(&Config::fresh().operator("metro", &feed));
    feed.wait_for_requests(3);
    feed.recover();
    service.wait_for_log(&["the feed is back"]);
    feed.wait_for_polls(2);

    let log = service.log();
    assert_eq!(log.matches("the poll failed").count(), 1, "{log}");
    assert_eq!(log.matches("the feed is back").count(), 1, "{log}");
}

//! What the log holds, and what it must not.

use serde_json::Value;

use crate::support::http::ClosedPort;
use crate::support::prelude::*;

/// Every test searches the log for secrets. This one provokes the errors that are most likely to quote them.
#[test]
fn no_secret_reaches_the_log_when_everything_fails() {
    let [alert] = samples();
    let (feed, channels, closed) = (
        Feed::start(&[&alert]),
        Channels::start(),
        ClosedPort::reserve(),
    );
    let (forbidding, hanging, looping) = (Feed::start(&[]), Feed::start(&[]), Feed::start(&[]));
    forbidding.fail(Reply::status(403));
    hanging.fail(Reply::hang());
    looping.fail(Reply::redirect(&format!("/again?key={SECRET}")));
    channels.slack.fail(Slack::error("invalid_auth"));
    channels
        .slack_webhook
        .fail(Reply::status(403).text("invalid_token"));
    channels.teams.fail(Reply::status(500));
    channels.signed.fail(Reply::status(500));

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
    for kind in ["slack-webhook", "teams-webhook", "webhook"] {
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
    service.rewrite_config(&config.table(
        "[[destinations]]",
        &format!("url = \"{}", closed.url(&format!("/{SECRET}"))),
    ));
    service.wait_for_log(&["keeping the previous configuration"]);
    service.stop(SIGTERM);

    let log = service.log();
    assert!(
        operators.iter().all(|(id, _)| log.contains(id)),
        "each failing operator should be named"
    );
    assert!(!log.contains(SECRET));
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

    for line in service.log().lines() {
        let entry: Value =
            serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
        assert!(
            entry["level"].is_string() && entry["timestamp"].is_string(),
            "{line}"
        );
    }
    assert!(!service.output().contains("listening"));
}

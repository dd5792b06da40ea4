//! One malformed entry costs only itself, shows wherever health does, and ends nothing.

use crate::support::prelude::*;

/// A feed, with `@` for its entries, and an entry with `%` for its id and `$` for its text.
fn reply((feed, entry, separator): (&str, &str, &str), texts: &[(&str, &str)]) -> Reply {
    let written = |(id, text): &(&str, &str)| entry.replace('%', id).replace('$', text);
    let entries: Vec<String> = texts.iter().map(written).collect();
    Reply::status(200).text(&feed.replace('@', &entries.join(separator)))
}

fn costs_only_itself(shape: (&str, &str, &str), malformed_text: &str) {
    let [first, second] = samples();
    let feed = Feed::start(&[]);
    let url = feed.serve("/feed", reply(shape, &[("1", &first.header)]));
    let webhook = Webhook::signed();
    let config = Config::fresh().operator_at("metro", &url, "");
    let service = Service::start(&config.subscribed_webhook("signage", &webhook));
    webhook.inbox.wait_for(New, &first);

    feed.serve(
        "/feed",
        reply(shape, &[("1", malformed_text), ("2", &second.header)]),
    );
    webhook.inbox.wait_for(New, &second);
    let operator = || service.public_get("/operators/metro");
    eventually("it is counted", || operator()["unreadable_entries"] == 1);
    assert_says(
        &service.command(&["status"]).success(),
        &["1 unreadable alert"],
    );
    assert_says(&service.get("/").body, &["1 unreadable alert"]);
    assert_says(&service.get("/operators").body, &["Unreadable alerts"]);
    let gauge = "linewatch_feed_unreadable_entries{operator=\"metro\"} 1";
    assert_says(&service.get("/metrics").body, &[gauge]);
    feed.wait_for_polls(5);
    assert_eq!(webhook.inbox.story(&first), [New]);

    feed.serve("/feed", reply(shape, &[("2", &second.header)]));
    webhook.inbox.wait_for(Cleared, &first);
    eventually("the count is gone", || {
        operator()["unreadable_entries"] == 0
    });
}

#[test]
fn in_rss_with_no_ids() {
    let shape = (
        "<rss><channel>@</channel></rss>",
        "<item><title>$</title></item>",
        "",
    );
    costs_only_itself(shape, "Delays of < 5 minutes<br>today");
}

#[test]
fn in_an_operators_own_json() {
    let shape = (
        r#"{"Incidents": [@]}"#,
        r#"{"IncidentID": "%", "Description": "$"}"#,
        ",",
    );
    costs_only_itself(shape, r"Delays \ud83d");
}

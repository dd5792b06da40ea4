//! What only ntfy has: priorities, one notification for an incident, quotas, and a secret topic.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::ntfy::{TOKEN, error};
use crate::support::prelude::*;

fn following(feed: &Feed, server: &Webhook) -> Config {
    let config = Config::fresh().operator("metro", feed);
    config.ntfy("phone", server).subscribe("phone", "metro")
}

fn sent(server: &Webhook, key: &str) -> Vec<Value> {
    let messages = server.inbox.messages();
    messages.iter().map(|it| it.payload[key].clone()).collect()
}

#[test]
fn an_incident_is_one_notification_whose_priority_follows_its_impact() {
    let [alert] = samples();
    let on_one_line = alert
        .described("Use the buses outside.")
        .linking_to("https://metro.example/1");
    let alert = on_one_line.clone().on("Blue");
    let worse = alert.clone().with_no_service();
    let feed = Feed::start(&[&alert]);
    let server = Webhook::ntfy();
    let mut service = Service::start(&following(&feed, &server));
    server.inbox.wait_for(New, &alert);

    service.stop(SIGTERM);
    feed.publish(&[&worse]);
    service.start_again();
    let update = server.inbox.wait_for(Update, &worse);
    // It takes the place of the first, so it must not say less.
    assert_says(&update.text, &["buses outside"]);

    // A line less is no news, so it is a quiet edit.
    feed.publish(&[&on_one_line.with_no_service()]);
    server.wait_for_requests(3);
    feed.publish(&[]);
    server.inbox.wait_for(Cleared, &alert);
    feed.wait_for_polls(2);

    assert_eq!(sent(&server, "priority"), [4, 5, 2, 2]);
    let edit = &server.inbox.messages()[2];
    assert_says(&edit.text, &["buses outside"]);
    assert_eq!(edit.payload["click"], "https://metro.example/1");
    let ids = sent(&server, "sequence_id");
    assert!(ids.iter().all(|id| *id == ids[0]), "{ids:?}");
}

#[test]
fn after_a_briefing_each_incident_keeps_a_notification_of_its_own() {
    let alerts: [Alert; 4] = samples();
    let [first, second, third, fourth] = &alerts;
    let feed = Feed::start(&alerts.each_ref());
    let server = Webhook::ntfy();
    let _service = Service::start(&following(&feed, &server));
    let briefing = server.inbox.wait_for(New, first).id;

    feed.publish(&[&first.revised(), &second.revised(), third, fourth]);
    let updates = [first, second].map(|alert| server.inbox.wait_for(Update, alert).id);
    feed.publish(&[third, fourth]);
    let ends = [first, second].map(|alert| server.inbox.wait_for(Cleared, alert).id);

    assert_eq!(updates, ends);
    assert!(updates[0] != updates[1] && !updates.contains(&briefing));
}

#[test]
fn a_retry_keeps_its_id_and_a_429_is_waited_out_with_no_retry_after() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = Webhook::ntfy();
    server.fail_next(error(42901));
    server.fail_next(Reply::status(502));
    let _service = Service::start(&following(&feed, &server));

    server.wait_for_requests(3);
    assert!(server.pause_after(0) >= Duration::from_secs(5));
    let requests = server.requests();
    let id = |index: usize| requests[index].json().unwrap()["sequence_id"].clone();
    assert_eq!([id(1), id(2)], [id(0), id(0)]);
}

#[test]
fn a_used_up_quota_is_named_by_status_and_send_test() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = Webhook::ntfy();
    server.fail(error(42908));
    let mut service = Service::start(&following(&feed, &server));

    service.wait_for_log(&["phone", "daily quota"]);
    eventually("status names the quota", || {
        service.command(&["status"]).stdout.contains("daily quota")
    });
    let test = service.command(&["send-test", "phone"]);
    test.assert_failure(1, &["42908", "daily quota"]);
    server.recover();
    assert_says(
        &service.command(&["send-test", "phone"]).success(),
        &["delivered"],
    );
}

#[test]
fn the_api_guards_its_url_and_keeps_its_topic_and_token_secret() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = Webhook::ntfy();
    let config = Config::fresh().with_admin_token().with_encryption_key();
    let config = config.operator("metro", &feed);
    let mut service = Service::start(&config);
    service.wait_for_status("/readyz", 200);
    let phone = json!({"id": "phone", "kind": "ntfy", "url": server.url, "token": TOKEN});
    let refusal = service.admin("POST /destinations", &phone, 422);
    assert_says(&refusal.to_string(), &["private"]);

    let allowing = config
        .clone()
        .adding_to("[server]", "allow_private_webhooks = true");
    service.rewrite_config(&allowing);
    service.wait_for_log(&["configuration reloaded"]);
    let shown = service.admin("POST /destinations", &phone, 201);
    service.admin("PUT /destinations/phone", shown, 200);
    let subscription = json!({"destination": "phone", "operator": "metro"});
    service.admin("POST /subscriptions", subscription, 201);
    server.inbox.wait_for(New, &alert);
    let rows = sql(&config, "SELECT d::text FROM destinations d");
    assert_lacks(&rows.concat(), &[SECRET]);

    // The guard also holds for what is stored already.
    let test = config.command(&["send-test", "phone"]);
    test.assert_failure(1, &["private"]);
    let document = service.public_get("/openapi.json");
    let kinds = &document["components"]["schemas"]["DestinationKind"]["enum"];
    assert_says(&kinds.to_string(), &["ntfy", "mail", "slack-webhook"]);
}

#[test]
fn a_url_with_no_topic_and_a_stray_key_are_explained() {
    let feed = Feed::start(&[]);
    for (keys, expected) in [
        ("", "needs a `url`"),
        ("url = 'http://127.0.0.1'", "must end in the topic"),
        ("url = 'http://127.0.0.1/s3cr3t.x'", "must end in the topic"),
        (
            "url = 'http://127.0.0.1/a'\ntoken = 'Bearer s3cr3t'",
            "no spaces",
        ),
        ("url = 'http://127.0.0.1/a'\nto = 'me'", "takes no `to`"),
    ] {
        let config = Config::default().operator("metro", &feed);
        let outcome = config
            .destination("phone", "ntfy", keys)
            .command(&["validate"]);
        outcome.assert_failure(2, &[expected]);
    }
}

#[test]
fn an_update_leads_with_the_new_sentence_and_keeps_the_rest() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert.clone().described("Use the buses outside.")]);
    let server = Webhook::ntfy();
    let _service = Service::start(&following(&feed, &server));
    server.inbox.wait_for(New, &alert);

    let longer = "Use the buses outside. Tickets are valid on the ferry.";
    feed.publish(&[&alert.clone().described(longer)]);

    let update = server.inbox.wait_for(Update, &alert).payload;
    let lines = Vec::from_iter(update["message"].as_str().unwrap().lines());
    let expected = [
        "Tickets are valid on the ferry.",
        &alert.header,
        "Use the buses outside.",
    ];
    assert_eq!(lines[..3], expected);
}

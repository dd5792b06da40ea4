//! What `PUT /destinations/ID` keeps of the URL and the secret, which no answer shows.

use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::prelude::*;

const PUT: &str = "PUT /destinations/hook";

fn start_with_hook(feed: &Feed, url: &str) -> Service {
    let config = Config::fresh()
        .with_admin_token()
        .with_encryption_key()
        .adding_to("[server]", "allow_private_webhooks = true");
    let service = Service::start(&config.operator("metro", feed));
    service.wait_for_status("/readyz", 200);
    let secret = Webhook::signed().secret;
    let keys = json!({"id": "hook", "kind": "webhook", "url": url, "secret": secret});
    service.admin("POST /destinations", keys, 201);
    service
}

#[test]
fn the_url_and_the_secret_stay_unless_they_are_given() {
    let feed = Feed::start(&[]);
    let receiver = Endpoint::start("receiver", |_| Ok(Reply::status(204)));
    let service = start_with_hook(&feed, &receiver.url("/first"));
    let shown_with = |changes: Value| {
        let mut shown = service.admin_get("/destinations/hook");
        let changes = changes.as_object().unwrap().clone();
        shown.as_object_mut().unwrap().extend(changes);
        shown
    };
    // Gives the path that a message then goes to, and whether it is signed.
    let put = |changes: Value| {
        service.admin(PUT, shown_with(changes), 200);
        service.command(&["send-test", "hook"]).success();
        let request = receiver.requests().pop().unwrap();
        json!([request.path, request.header("webhook-signature").is_some()])
    };

    assert_eq!(put(json!({})), json!(["/first", true]));
    let moved = json!({"url": receiver.url("/second")});
    assert_eq!(put(moved), json!(["/second", true]));
    assert_eq!(put(json!({"secret": null})), json!(["/second", false]));

    for (field, value) in [
        ("url", Value::Null),
        ("secret", json!("whsec_YWJj")),
        ("secrte", Value::Null),
    ] {
        let problem = service.admin(PUT, shown_with(json!({field: value})), 422);
        assert_eq!(problem["field"], field);
    }
}

#[test]
fn a_destination_that_was_put_back_signs_with_the_same_secret() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let service = start_with_hook(&feed, &hook.url);

    service.admin(PUT, service.admin_get("/destinations/hook"), 200);

    let subscription = json!({"destination": "hook", "operator": "metro"});
    service.admin("POST /subscriptions", subscription, 201);
    hook.inbox.wait_for(New, &alert);
}

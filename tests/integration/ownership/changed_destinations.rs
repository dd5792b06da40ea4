//! Destinations that get another URL, leave the file, or clash with the API's.

use serde_json::json;

use super::{add_by_api, keys_of, start, subscribe_by_api, wait_until_settled, with_api};
use crate::support::api::values_of;
use crate::support::prelude::*;

#[test]
fn a_new_url_is_told_what_stands_and_no_all_clear_for_what_it_never_heard() {
    let [lasting, passing] = samples();
    let feed = Feed::start(&[&lasting, &passing]);
    let old = [Webhook::signed(), Webhook::signed()];
    let new = [Webhook::signed(), Webhook::signed()];
    let common = with_api().operator("metro", &feed);
    let service = start(&common.clone().subscribed_webhook("filed", &old[0]));
    add_by_api(&service, "posted", &old[1]);
    for hook in &old {
        hook.wait_for_requests(2);
        hook.fail(Reply::status(503));
    }
    // Its all-clear is still owed to the old URLs when they are replaced.
    feed.publish(&[&lasting]);
    for hook in &old {
        hook.wait_for_requests(3);
    }

    service.rewrite_config(&common.subscribed_webhook("filed", &new[0]));
    service.admin("PUT /destinations/posted", keys_of("posted", &new[1]), 200);
    for hook in &new {
        hook.inbox.wait_for(New, &lasting);
    }
    feed.publish(&[]);
    for hook in &new {
        hook.inbox.wait_for(Cleared, &lasting);
        assert_eq!(hook.request_count(), 2);
    }
}

#[test]
fn a_new_signing_secret_repeats_nothing() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let [filed, posted] = [Webhook::signed(), Webhook::signed()];
    let config = with_api()
        .operator("metro", &feed)
        .subscribed_webhook("filed", &filed);
    let mut service = start(&config);
    add_by_api(&service, "posted", &posted);
    for hook in [&filed, &posted] {
        hook.inbox.wait_for(New, &alert);
    }

    // The stand-ins would refuse anything that was signed with it.
    let other_secret = "whsec_b3RoZXIgc2VjcmV0";
    let mut rotated = config.clone();
    rotated.text = config
        .text
        .replace(filed.secret.as_ref().unwrap(), other_secret);
    service.rewrite_config(&rotated);
    let mut keys = keys_of("posted", &posted);
    keys["secret"] = json!(other_secret);
    service.admin("PUT /destinations/posted", keys, 200);
    service.wait_for_log(&["configuration reloaded"]);
    feed.wait_for_polls(3);
    assert_eq!([filed.request_count(), posted.request_count()], [1, 1]);
}

#[test]
fn a_destination_that_leaves_the_file_is_kept_for_the_retention_and_then_goes_whole() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let hook = Webhook::signed();
    let without = with_api()
        .adding_to("[database]", "retention = '1s'")
        .operator("metro", &feed);
    let with = without.clone().webhook("signage", &hook);
    let service = start(&with);
    let id = subscribe_by_api(&service, "signage", "metro");
    // However slowly the test runs, the retention ends only when it says so.
    let leave = |missing_since: &str| {
        let update = format!("UPDATE destinations SET missing_since = {missing_since}");
        sql(&with, &update);
        service.rewrite_config(&without);
    };

    leave("now() + interval '1 day'");
    eventually("pruning has seen it missing", || {
        sql(&with, "SELECT key FROM declarations WHERE key = 'signage'").is_empty()
    });
    let taker = json!({"id": "signage", "kind": "console"});
    service.admin("POST /destinations", taker, 409);
    feed.publish(&[&alert]);
    service.rewrite_config(&with);
    hook.inbox.wait_for(New, &alert);
    assert_eq!(values_of(&service.admin_get("/subscriptions"), "id"), [id]);

    leave("NULL");
    let rest = "SELECT id FROM destinations UNION ALL SELECT id FROM subscriptions
                UNION ALL SELECT incident FROM threads UNION ALL SELECT kind FROM deliveries
                UNION ALL SELECT key FROM declarations WHERE kind = 'destination'";
    eventually("nothing of it remains", || sql(&with, rest).is_empty());
}

#[test]
fn a_file_cannot_take_an_id_from_the_api_at_a_reload_or_at_a_start() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let [partner, usurper] = [Webhook::signed(), Webhook::slack()];
    let config = with_api().operator("metro", &feed);
    let clashing = config.clone().subscribed_webhook("ops", &usurper);
    let mut service = start(&config);
    add_by_api(&service, "ops", &partner);
    partner.inbox.wait_for(New, &alert);
    wait_until_settled(&config);

    service.rewrite_config(&clashing);
    service.wait_for_log(&["keeping the previous configuration", "made by the API"]);
    for command in ["run", "validate"] {
        let refusal = clashing.command(&[command]);
        refusal.assert_failure(2, &["\"ops\"", "made by the API"]);
    }

    assert_eq!(service.admin_get("/destinations/ops")["origin"], "api");
    feed.publish(&[]);
    partner.inbox.wait_for(Cleared, &alert);
    assert_eq!([partner.request_count(), usurper.request_count()], [2, 0]);
}

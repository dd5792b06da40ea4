//! `renamed_from`, on an operator and on a destination.

use serde_json::json;

use super::{add_by_api, keys_of, start, subscribe_by_api, wait_until_settled, with_api};
use crate::support::api::values_of;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};

#[test]
fn a_rename_carries_everything_over_and_is_harmless_to_leave_in_the_file() {
    let [told, muted] = samples();
    let feed = Feed::start(&[&told]);
    let slack = Slack::start();
    let channel = slack.channel("CTEAM");
    let [hook, newcomer] = [Webhook::signed(), Webhook::signed()];
    let routes = ["route_id,route_long_name,route_type", "Red,Red Line,1"];
    let stops = ["stop_id,stop_name", "pk,Park Street"];
    let zip = gtfs_zip(&[("routes.txt", &routes), ("stops.txt", &stops)]);
    let gtfs = feed.serve("/gtfs.zip", Reply::status(200).body("application/zip", zip));
    let common = with_api().slack_app(&slack, &Slack::single_workspace_keys());
    let file = |operator: &str, destination: &str, renames: [&str; 2]| {
        let operator_keys = format!("name = 'Metro'\ngtfs = {gtfs:?}\n{}", renames[0]);
        let destination_keys = format!("channel = 'CTEAM'\n{}", renames[1]);
        common
            .clone()
            .operator_at(operator, &feed.alerts_url(), &operator_keys)
            .destination(destination, "slack", &destination_keys)
            .subscribe_with(destination, operator, "routes = ['Red']")
    };
    let mut service = start(&file("metro", "office", ["", ""]));
    service.wait_for_timetable();
    add_by_api(&service, "partner", &hook);
    subscribe_by_api(&service, "office", "metro");
    let transport = Transport::Http(service.url("/slack/events"));
    let member = Person::new(&slack, transport, HOME_TEAM, "UANA").in_channel("CTEAM");
    let first = channel.wait_for(New, &told);
    feed.publish(&[&told, &muted]);
    channel.wait_for(New, &muted);
    hook.inbox.wait_for(New, &muted);
    assert_says(&member.say(&format!("mute {}", muted.subject)), &["Muted"]);
    wait_until_settled(&common);
    let incident = service.incident_id(&told);
    let ids = values_of(&service.admin_get("/subscriptions"), "id");
    feed.serve("/gtfs.zip", Reply::status(404));

    let renames = ["renamed_from = 'metro'", "renamed_from = 'office'"];
    service.rewrite_config(&file("subway", "team", renames));
    service.wait_for_log(&["the destination office is now team"]);
    feed.wait_for_polls(2);
    service.admin("POST /destinations", keys_of("office", &newcomer), 201);
    service.stop(SIGTERM);
    service.start_again();
    service.wait_for_status("/readyz", 200);

    let subscriptions = service.admin_get("/subscriptions");
    assert_eq!(values_of(&subscriptions, "id"), ids);
    assert_eq!(values_of(&subscriptions, "operator"), ["subway"; 3]);
    let twin = json!({"destination": "partner", "operator": "subway"});
    service.admin("POST /subscriptions", twin, 200);
    let shown = service.public_get(&format!("/incidents/{incident}"));
    assert_eq!(shown["operator"], "subway");
    let log = service.admin_get("/deliveries?destination=team");
    assert!(values_of(&log, "kind").ends_with(&["new".into(), "new".into()]));

    feed.publish(&[]);
    let all_clear = channel.wait_for(Cleared, &told);
    assert_eq!(all_clear.payload["thread_ts"], json!(first.id));
    let event = hook.inbox.wait_for(Cleared, &told).payload;
    assert_eq!(event["data"]["route_names"], json!(["Red Line"]));
    feed.wait_for_polls(2);
    assert_eq!(channel.story(&told), [New, Cleared]);
    // The second is the announcement of the mute.
    assert_eq!(channel.story(&muted), [New, New]);
    assert_eq!(hook.inbox.story(&told), [New, Cleared]);
}

#[test]
fn renamed_from_that_is_added_late_merges_the_two_ids() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let [filed, posted] = [Webhook::signed(), Webhook::signed()];
    let common = with_api();
    let file = |operator: &str, keys: &str| {
        let config = common.clone().webhook("signage", &filed);
        config
            .operator_at(operator, &feed.alerts_url(), keys)
            .subscribe("signage", operator)
    };
    let mut service = start(&file("metro", ""));
    add_by_api(&service, "partner", &posted);
    posted.inbox.wait_for(New, &alert);
    filed.inbox.wait_for(New, &alert);
    service.rewrite_config(&file("subway", ""));
    eventually("the new id has opened an incident of its own", || {
        filed.inbox.story(&alert) == [New, New]
    });
    wait_until_settled(&common);

    service.rewrite_config(&file("subway", "renamed_from = 'metro'"));
    service.wait_for_log(&["the operator metro is now subway"]);
    feed.wait_for_polls(2);
    assert_eq!(values_of(&service.public_get("/incidents"), "id").len(), 1);
    feed.publish(&[]);
    posted.inbox.wait_for(Cleared, &alert);
    filed.inbox.wait_for(Cleared, &alert);
    feed.wait_for_polls(2);
    assert_eq!(posted.inbox.story(&alert), [New, Cleared]);
    assert_eq!(filed.inbox.story(&alert), [New, New, Cleared]);
}

#[test]
fn a_rename_rolls_out_across_replicas_and_repeats_nothing() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let common = with_api();
    let old = common.clone().operator("metro", &feed);
    let mut before = start(&old.subscribed_webhook("me", &hook));
    hook.inbox.wait_for(New, &alert);
    wait_until_settled(&common);

    let new = common
        .operator_at("subway", &feed.alerts_url(), "renamed_from = 'metro'")
        .webhook("signage", &hook)
        .adding_to("[[destinations]]", "renamed_from = 'me'")
        .subscribe("signage", "subway");
    let _after = start(&new);
    feed.publish(&[&alert.revised()]);
    hook.inbox.wait_for(Update, &alert.revised());
    before.stop(SIGTERM);
    feed.publish(&[]);
    hook.inbox.wait_for(Cleared, &alert);
    assert_eq!(hook.request_count(), 3);
}

#[test]
fn renaming_an_operator_rewrites_only_its_own_notices() {
    let feed = Feed::start(&[]);
    let common = with_api().destination("desk", "console", "");
    let service = start(&common.clone().operator("slack", &feed));
    sql(
        &common,
        "INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome)
         VALUES ('desk', 0, 1, now(), 'feed-down', '{feed:slack}', 'sent'),
                ('desk', 0, 2, now(), 'sending-held', '{hold:slack:T1}', 'sent')",
    );
    let renamed = "renamed_from = 'slack'";
    service.rewrite_config(
        &common
            .clone()
            .operator_at("metro", &feed.alerts_url(), renamed),
    );
    eventually(
        "the feed's notice is rewritten, and the hold's is not",
        || {
            let keys = sql(&common, "SELECT incidents[1] FROM deliveries ORDER BY step");
            keys == ["feed:metro", "hold:slack:T1"]
        },
    );
}

#[test]
fn renames_that_make_no_sense_are_refused() {
    let feed = Feed::start(&[]);
    let config = with_api().operator("metro", &feed);
    let renamed = |config: Config, id: &str, old: &str| {
        config.destination(id, "console", &format!("renamed_from = {old:?}"))
    };
    let twice = renamed(renamed(config.clone(), "a", "old"), "b", "old");
    let ferry = "renamed_from = 'metro'";
    let still_there = config
        .clone()
        .operator_at("ferry", &feed.alerts_url(), ferry);
    for (file, problem) in [
        (renamed(config.clone(), "me", "me"), "still an id"),
        (renamed(config.clone(), "me", "a b"), "an id is"),
        (twice, "only one"),
        (still_there, "still an id"),
    ] {
        let outcome = file.command(&["validate"]);
        outcome.assert_failure(2, &["renamed_from", problem]);
    }

    let service = start(&config);
    let screen = json!({"id": "screen", "kind": "console"});
    service.admin("POST /destinations", screen, 201);
    let outcome = renamed(config, "me", "screen").command(&["run"]);
    outcome.assert_failure(2, &["renamed_from", "made by the API"]);
}

//! Files that share a database and an id: for good, or during a rollout.

use super::{start, subscribe_by_api, wait_until_settled, with_api};
use crate::support::api::values_of;
use crate::support::prelude::*;

#[test]
fn each_files_subscription_goes_only_to_its_own_url_whichever_is_running() {
    let red = Alert::new("red", "Signal fault is holding trains").on("Red");
    let blue = Alert::new("blue", "Flooding slows all journeys").on("Blue");
    let feed = Feed::start(&[&red, &blue]);
    let [ana, bo] = [Webhook::signed(), Webhook::signed()];
    let common = with_api().operator("metro", &feed);
    let following = |hook, route: &str| {
        let config = common.clone().webhook("me", hook);
        config.subscribe_with("me", "metro", &format!("routes = [{route:?}]"))
    };
    let mut anas = start(&following(&ana, "Red"));
    let bos = start(&following(&bo, "Blue"));
    ana.inbox.wait_for(New, &red);
    bo.inbox.wait_for(New, &blue);
    wait_until_settled(&common);
    assert_says(&bos.command(&["why", "flooding"]).success(), &["Last told"]);

    anas.stop(SIGTERM);
    feed.publish(&[&red, &blue.revised()]);
    bo.inbox.wait_for(Update, &blue.revised());
    anas.start_again();
    feed.publish(&[]);
    ana.inbox.wait_for(Cleared, &red);
    bo.inbox.wait_for(Cleared, &blue);
    assert_eq!(ana.request_count(), 2);
    assert_eq!(bo.request_count(), 3);
}

#[test]
fn a_rollout_of_a_new_url_tells_each_url_once_and_keeps_ids_and_the_log() {
    let red = Alert::new("red", "Signal fault is holding trains").on("Red");
    let blue = Alert::new("blue", "Flooding slows all journeys").on("Blue");
    let feed = Feed::start(&[&red, &blue]);
    let [old, new] = [Webhook::signed(), Webhook::signed()];
    let common = with_api().operator("metro", &feed);
    let telling = |hook| {
        let config = common.clone().webhook("me", hook);
        config.subscribe_with("me", "metro", "routes = ['Red']")
    };
    let mut before = start(&telling(&old));
    subscribe_by_api(&before, "me", "metro");
    let ids = values_of(&before.admin_get("/subscriptions"), "id");
    old.inbox.wait_for(New, &red);
    old.inbox.wait_for(New, &blue);

    let after = [start(&telling(&new)), start(&telling(&new))];
    new.inbox.wait_for(New, &red);
    assert_eq!(new.inbox.story(&blue), []);
    before.stop(SIGTERM);
    new.inbox.wait_for(New, &blue);
    feed.publish(&[]);

    for alert in [&red, &blue] {
        new.inbox.wait_for(Cleared, alert);
        assert_eq!(new.inbox.story(alert), [New, Cleared]);
        assert_eq!(old.inbox.story(alert), [New]);
    }
    assert_eq!(values_of(&after[0].admin_get("/subscriptions"), "id"), ids);
    assert_eq!(
        values_of(&after[0].admin_get("/destinations"), "id"),
        ["me"]
    );
    eventually("all six sends are in its log", || {
        values_of(&after[0].admin_get("/deliveries"), "destination") == ["me"; 6]
    });
}

#[test]
fn another_deployment_cannot_use_the_same_operator_id_for_another_feed() {
    let [ours, theirs] = samples();
    let [our_feed, their_feed] = [Feed::start(&[&ours]), Feed::start(&[&theirs])];
    let [ana, bo] = [Webhook::signed(), Webhook::signed()];
    let database = with_api();
    let file = |feed, hook| {
        let config = database.clone().operator("metro", feed);
        config.subscribed_webhook("me", hook)
    };
    let _service = start(&file(&our_feed, &ana));
    ana.inbox.wait_for(New, &ours);

    let refusal = file(&their_feed, &bo).command(&["run"]);
    refusal.assert_failure(2, &["\"metro\"", "another `id`"]);
    assert_eq!(bo.request_count() + their_feed.request_count(), 0);

    // The same file with a new feed is a rollout.
    start(&file(&their_feed, &ana));
}

#[test]
fn a_file_cannot_rename_what_another_deployment_uses() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let [ana, bo] = [Webhook::signed(), Webhook::signed()];
    let database = with_api();
    let metro = database.clone().operator("metro", &feed);
    let _service = start(&metro.clone().subscribed_webhook("me", &ana));
    ana.inbox.wait_for(New, &alert);

    let renaming_the_operator = database
        .operator_at("subway", &feed.alerts_url(), "renamed_from = 'metro'")
        .webhook("bo", &bo);
    let renaming_the_destination = metro
        .webhook("bo", &bo)
        .adding_to("[[destinations]]", "renamed_from = 'me'");
    for file in [renaming_the_operator, renaming_the_destination] {
        file.command(&["run"])
            .assert_failure(2, &["renamed_from", "another linewatch"]);
    }
    feed.publish(&[]);
    ana.inbox.wait_for(Cleared, &alert);
    assert_eq!([ana.request_count(), bo.request_count()], [2, 0]);
}

#[test]
fn a_replica_goes_on_when_the_file_that_renamed_its_operator_is_taken_back() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let hook = Webhook::signed();
    let database = with_api();
    let old = database.clone().operator("metro", &feed);
    let _service = start(&old.subscribed_webhook("me", &hook));
    let new = database
        .operator_at("subway", &feed.alerts_url(), "renamed_from = 'metro'")
        .webhook("me", &hook)
        .subscribe("me", "subway");
    start(&new).stop(SIGTERM);

    feed.publish(&[&alert]);
    hook.inbox.wait_for(New, &alert);
}

#[test]
fn the_subscriptions_of_the_api_do_not_move_to_another_deployment_during_a_restart() {
    let [alert, other] = samples();
    let [metro, ferry] = [Feed::start(&[]), Feed::start(&[&other])];
    let [ana, bo] = [Webhook::signed(), Webhook::signed()];
    let database = with_api();
    let mut anas = start(
        &database
            .clone()
            .operator("metro", &metro)
            .webhook("me", &ana),
    );
    subscribe_by_api(&anas, "me", "metro");
    let bos = database.operator("ferry", &ferry).webhook("me", &bo);
    let _bos = start(&bos.subscribe("me", "ferry"));
    bo.inbox.wait_for(New, &other);

    anas.stop(SIGTERM);
    // Long enough for several of the other replica's heartbeats.
    ferry.wait_for_polls(4);
    anas.start_again();
    metro.publish(&[&alert]);
    ana.inbox.wait_for(New, &alert);
    assert_eq!(bo.request_count(), 1);
}

//! What a change to the file's subscriptions keeps, and whom it has planned again.

use serde_json::{Value, json};

use crate::legs::report_of_a_minute_ago;
use crate::support::api::values_of;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;

/// The stop `ml` has the name `first_stop`.
fn metro(base: &Config, feed: &Feed, first_stop: &str) -> Config {
    let stop = format!("ml,{first_stop}");
    let zip = gtfs_zip(&[
        ("routes.txt", &["route_id,route_long_name", "red,Red Line"]),
        ("stops.txt", &["stop_id,stop_name", &stop, "qy,Quay"]),
        ("trips.txt", &["route_id,trip_id", "red,t"]),
        (
            "stop_times.txt",
            &["trip_id,stop_id,stop_sequence", "t,ml,1", "t,qy,2"],
        ),
    ]);
    let keys = format!("gtfs = {:?}", scratch::file("gtfs.zip", zip));
    base.clone().operator_at("metro", &feed.alerts_url(), &keys)
}

fn base() -> Config {
    let url = Postgres::shared().create_database();
    Config::with_default_lease(&format!("url = {url:?}")).with_admin_token()
}

fn listed(service: &Service) -> Value {
    service.admin_get("/subscriptions")
}

fn ids(service: &Service) -> Vec<String> {
    values_of(&listed(service), "id")
}

/// Waits until the service has polled, and no destination is waiting or being worked on.
fn settle(feed: &Feed, config: &Config) {
    let busy = "SELECT id FROM destinations WHERE due_at <= now() OR replica IS NOT NULL
                UNION ALL SELECT id FROM operators WHERE unannounced <> '{}'";
    feed.wait_for_polls(2);
    eventually("all are planned", || sql(config, busy).is_empty());
}

fn restart(service: &mut Service, feed: &Feed, config: &Config) {
    service.stop(SIGTERM);
    service.rewrite_config(config);
    service.start_again();
    service.wait_for_status("/readyz", 200);
    settle(feed, config);
}

#[test]
fn an_edit_by_reload_or_by_restart_keeps_the_id_and_repeats_no_report() {
    let feed = Feed::start(&[]);
    let hook = Webhook::slack();
    let common = base().operator("metro", &feed).webhook("me", &hook);
    let report = report_of_a_minute_ago();
    let skipping = |day: &str| {
        let keys = format!("{report}\nskip = ['{day}']");
        common.clone().subscribe_with("me", "metro", &keys)
    };
    let mut service = Service::start(&skipping("2090-01-01"));
    eventually("it is sent", || hook.inbox.has(&["No disruption"]));
    let first = ids(&service);

    service.rewrite_config(&skipping("2090-01-02"));
    eventually("the edit is stored", || {
        listed(&service)["items"][0]["skip"][0] == "2090-01-02"
    });
    settle(&feed, &common);
    assert_eq!(ids(&service), first);
    assert_eq!(hook.request_count(), 1);

    restart(&mut service, &feed, &skipping("2090-01-03"));
    assert_eq!(listed(&service)["items"][0]["skip"][0], "2090-01-03");
    assert_eq!(ids(&service), first);
    assert_eq!(hook.request_count(), 1);

    let another_commute = common.subscribe_with("me", "metro", "routes = ['Red']");
    restart(&mut service, &feed, &another_commute);
    assert_ne!(ids(&service), first);
}

#[test]
fn an_edit_still_follows_a_renamed_station_and_leaves_another_replicas_row_alone() {
    let [alone, in_a_rollout] = samples().map(|alert| alert.on("red").at("ml"));
    let feed = Feed::start(&[]);
    let hook = Webhook::slack();
    let base = base().webhook("me", &hook);
    let renamed = metro(&base, &feed, "Arena");
    let at_mill = |config: &Config, more: &str| {
        let keys = format!("stops = ['Mill']\n{more}");
        config.clone().subscribe_with("me", "metro", &keys)
    };
    let mut old = Service::start(&at_mill(&metro(&base, &feed, "Mill"), ""));
    old.wait_for_timetable();
    restart(&mut old, &feed, &at_mill(&renamed, ""));
    old.wait_for_timetable();
    let first = ids(&old);

    restart(&mut old, &feed, &at_mill(&renamed, "mute = ['a']"));
    feed.publish(&[&alone]);
    hook.inbox.wait_for(New, &alone);
    assert_eq!(ids(&old), first);

    let new = Service::start(&at_mill(&renamed, "mute = ['b']"));
    new.wait_for_status("/readyz", 200);
    let both = listed(&new);
    let mute_of = |id_is_kept: bool| {
        let mut items = both["items"].as_array().unwrap().iter();
        let found = items.find(|it| (it["id"] == first[0]) == id_is_kept);
        found.unwrap()["mute"][0].clone()
    };
    assert_eq!([mute_of(true), mute_of(false)], ["a", "b"]);

    old.stop(SIGTERM);
    assert_eq!(ids(&new).len(), 1);
    feed.publish(&[&alone, &in_a_rollout]);
    hook.inbox.wait_for(New, &in_a_rollout);
}

#[test]
fn a_restart_plans_only_the_destinations_whose_subscriptions_changed() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let [changed, bystander] = [Webhook::slack(), Webhook::slack()];
    let common = base()
        .operator("metro", &feed)
        .webhook("changed", &changed)
        .subscribed_webhook("bystander", &bystander);
    // Each claim raises it.
    let epochs = || {
        let query = "SELECT epoch FROM destinations ORDER BY id";
        <[String; 2]>::try_from(sql(&common, query)).unwrap()
    };
    let mut service = Service::start(&common);
    bystander.inbox.wait_for(New, &alert);
    let mute = format!("mute = [{:?}]", service.incident_id(&alert));
    settle(&feed, &common);
    let mut planned_by = |config: &Config| {
        let [bystander, changed] = epochs();
        restart(&mut service, &feed, config);
        let [bystander_now, changed_now] = epochs();
        let claimed = [
            ("bystander", bystander != bystander_now),
            ("changed", changed != changed_now),
        ];
        Vec::from_iter(claimed.iter().filter(|it| it.1).map(|it| it.0))
    };
    assert_eq!(planned_by(&common), [""; 0]);

    let muting = format!("routes = ['Red']\n{mute}");
    let muted = common.clone().subscribe_with("changed", "metro", &muting);
    assert_eq!(planned_by(&muted), ["changed"]);
    let both = muted.subscribe("changed", "metro");
    assert_eq!(planned_by(&both), ["changed"]);
    assert_eq!(planned_by(&both), [""; 0]);
    assert_eq!(changed.request_count(), 0);

    let unmuted = common.clone().subscribe("changed", "metro");
    assert_eq!(planned_by(&unmuted), ["changed"]);
    changed.inbox.wait_for(New, &alert);
}

#[test]
fn a_restart_without_an_operator_plans_those_who_follow_it_by_the_api() {
    let [metro, ferry] = [(); 2].map(|()| Feed::start(&[]));
    let hook = Webhook::slack();
    let without = base().operator("metro", &metro).webhook("me", &hook);
    let mut service = Service::start(&without.clone().operator("ferry", &ferry));
    service.wait_for_status("/readyz", 200);
    let keys = json!({"destination": "me", "operator": "ferry"});
    service.admin("POST /subscriptions", keys, 201);
    settle(&metro, &without);

    service.stop(SIGTERM);
    // Riders hear of an outage only after 30 minutes.
    let missed = "UPDATE feeds SET next_poll = now() - interval '1 hour' WHERE operator = 'ferry'";
    sql(&without, missed);
    service.rewrite_config(&without);
    service.start_again();
    eventually("the rider is told", || hook.inbox.has(&["ferry"]));
}

/// An admin has no timer for a feed that nobody polled, and no change of the feed may come.
#[test]
fn a_restart_plans_the_admins() {
    let feed = Feed::start(&[]);
    let pager = Webhook::slack();
    let config = base()
        .operator("metro", &feed)
        .webhook("pager", &pager)
        .adding_to("[[destinations]]", "admin = true");
    let epoch = || sql(&config, "SELECT epoch FROM destinations");
    let mut service = Service::start(&config);
    settle(&feed, &config);
    let before = epoch();
    restart(&mut service, &feed, &config);
    assert_ne!(epoch(), before);
}

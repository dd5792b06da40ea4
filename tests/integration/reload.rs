//! Changing the configuration of a running service.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::config::POLLS_ONCE;
use crate::support::prelude::*;
use crate::support::scratch;

#[test]
fn a_changed_file_touches_only_the_operators_that_changed() {
    let [on_kept, on_dropped, on_added, on_moved] = samples();
    let kept = Feed::start(&[&on_kept]);
    let dropped = Feed::start(&[&on_dropped]);
    let added = Feed::start(&[&on_added]);
    let old_home = Feed::start(&[]);
    let new_home = Feed::start(&[&on_moved]);
    let webhook = Webhook::slack();

    let common = Config::fresh()
        .operator_at("kept", &kept.alerts_url(), POLLS_ONCE)
        .webhook("office", &webhook)
        .subscribe("office", "kept")
        .subscribe("office", "moved");
    let before = common
        .clone()
        .operator("moved", &old_home)
        .operator("dropped", &dropped);
    let after = common
        .operator("moved", &new_home)
        .operator("added", &added);
    let mut service = Service::start(&before.subscribe("office", "dropped"));
    webhook.inbox.wait_for(New, &on_kept);
    webhook.inbox.wait_for(New, &on_dropped);
    old_home.wait_for_requests(1);

    service.rewrite_config(&after.subscribe("office", "added"));
    service.wait_for_log(&["configuration reloaded"]);
    webhook.inbox.wait_for(New, &on_added);
    webhook.inbox.wait_for(New, &on_moved);

    added.wait_for_polls(1);
    let polls_of_old_feeds = || [dropped.request_count(), old_home.request_count()];
    let polls_at_reload = polls_of_old_feeds();
    added.wait_for_polls(3);
    assert_eq!(polls_of_old_feeds(), polls_at_reload);
    assert_eq!(kept.request_count(), 1);
    assert_eq!(webhook.inbox.story(&on_kept), [New]);
    assert_eq!(
        webhook.inbox.story(&on_dropped),
        [New],
        "dropping an operator is not an all-clear"
    );
}

/// The configuration file itself stays the same, so only the signal can cause this reload.
#[test]
fn sighup_picks_up_a_rotated_key() {
    let feed = Feed::start(&[]);
    let key_file = scratch::file("metro-key", format!("old-{SECRET}\n"));
    let headers = r#"headers = { x-api-key = "${METRO_KEY}" }"#;
    let config = Config::fresh()
        .env("METRO_KEY_FILE", &key_file)
        .operator_at("metro", &feed.alerts_url(), headers);
    let mut service = Service::start(&config);
    let last_key = || Some(feed.requests().last()?.header("x-api-key")?.to_owned());
    feed.wait_for_requests(1);
    assert_eq!(last_key(), Some(format!("old-{SECRET}")));

    fs::write(&key_file, format!("new-{SECRET}\n")).unwrap();
    service.signal(SIGHUP);

    service.wait_for_log(&["configuration reloaded"]);
    eventually("a poll carries the new key", || {
        last_key() == Some(format!("new-{SECRET}"))
    });
}

#[test]
fn a_bad_file_is_reported_and_kept_out_until_it_is_mended() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let added = Feed::start(&[]);
    let webhook = Webhook::signed();
    let config = Config::fresh()
        .operator("metro", &feed)
        .subscribed_webhook("signage", &webhook);
    let mut service = Service::start(&config);
    feed.wait_for_requests(1);

    let misspelt = config
        .clone()
        .operator_at("ferry", &added.alerts_url(), r#"timeuot = "5s""#);
    service.rewrite_config(&misspelt);
    service.wait_for_log(&["keeping the previous configuration"]);
    service.wait_for_log(&["timeuot"]);
    feed.publish(&[&alert]);
    webhook.inbox.wait_for(New, &alert);
    assert_eq!(service.get("/readyz").status, 200);
    assert_eq!(added.request_count(), 0);

    service.rewrite_config(&config.operator("ferry", &added));
    added.wait_for_requests(1);
}

#[test]
fn a_config_map_update_is_noticed_and_a_new_subscriber_is_told_what_is_in_effect() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let webhook = Webhook::teams();
    let config = Config::fresh().operator("metro", &feed);
    let volume = scratch::folder();
    update_volume(&volume, "..first", &config);
    symlink("..data/linewatch.toml", volume.join("linewatch.toml")).unwrap();
    let mut service = Service::start_from(&volume.join("linewatch.toml"), &config);
    feed.wait_for_requests(2);

    update_volume(
        &volume,
        "..second",
        &config.subscribed_webhook("depot", &webhook),
    );
    fs::remove_dir_all(volume.join("..first")).unwrap();

    service.wait_for_log(&["configuration reloaded"]);
    webhook.inbox.wait_for(New, &alert);
}

/// Updates a volume as Kubernetes does: it writes a new folder, then swaps the `..data` link over
/// to it.
fn update_volume(volume: &Path, version: &str, config: &Config) {
    fs::create_dir(volume.join(version)).unwrap();
    fs::write(volume.join(version).join("linewatch.toml"), &config.text).unwrap();
    symlink(version, volume.join("..data_tmp")).unwrap();
    fs::rename(volume.join("..data_tmp"), volume.join("..data")).unwrap();
}

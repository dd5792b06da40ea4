//! Several processes on one database.

use std::time::Duration;

use nix::sys::signal::Signal::{SIGCONT, SIGSTOP};

use crate::support::prelude::*;

/// Longer than any test waits, so that nothing can be put down to a lease that ran out.
const ENDLESS_LEASE: &str = "lease = \"5m\"";

fn with_endless_lease(mut config: Config) -> Config {
    config.text = config.text.replace("lease = \"2s\"", ENDLESS_LEASE);
    assert_says(&config.text, &[ENDLESS_LEASE]);
    config
}

/// Each poll says which replica made it.
fn polling(config: Config, id: &str, feed: &Feed) -> Config {
    config.operator_at(
        id,
        &feed.alerts_url(),
        "headers = { x-replica = \"${REPLICA}\" }",
    )
}

fn start(name: &str, config: &Config) -> Service {
    let service = Service::start(&config.clone().env("REPLICA", name));
    service.wait_for_status("/readyz", 200);
    service
}

fn is_polled_by(feed: &Feed, name: &str) -> bool {
    feed.requests()
        .last()
        .is_some_and(|poll| poll.header("x-replica") == Some(name))
}

#[track_caller]
fn wait_for_shares(feeds: &[Feed], shares: &[(&str, usize)]) {
    let has = |(name, share): &(&str, usize)| {
        feeds.iter().filter(|feed| is_polled_by(feed, name)).count() == *share
    };
    eventually(&format!("the feeds are shared as {shares:?}"), || {
        shares.iter().all(has)
    });
}

fn six_feeds() -> (Vec<Feed>, Config) {
    let feeds: Vec<Feed> = (0..6).map(|_| Feed::start(&[])).collect();
    let add = |config, (index, feed)| polling(config, &format!("operator-{index}"), feed);
    let config = feeds.iter().enumerate().fold(Config::fresh(), add);
    (feeds, config)
}

#[test]
fn operators_spread_as_replicas_join_and_are_handed_over_by_one_that_drains() {
    let (feeds, config) = six_feeds();
    let config = with_endless_lease(config);
    let mut first = start("a", &config);
    wait_for_shares(&feeds, &[("a", 6)]);
    let _second = start("b", &config);
    wait_for_shares(&feeds, &[("a", 3), ("b", 3)]);
    let _third = start("c", &config);
    wait_for_shares(&feeds, &[("a", 2), ("b", 2), ("c", 2)]);

    first.stop(SIGTERM);
    wait_for_shares(&feeds, &[("b", 3), ("c", 3)]);
}

#[test]
fn a_draining_replica_hands_over_without_waiting_for_a_request_that_hangs() {
    let [alert] = samples();
    let (feeds, config) = six_feeds();
    let hook = Webhook::signed();
    let config = with_endless_lease(config)
        .webhook("signage", &hook)
        .subscribe("signage", "operator-0");
    feeds[0].publish(&[&alert]);
    hook.accept_next_then_hang();
    let mut first = start("a", &config);
    hook.wait_for_requests(1);
    let _second = start("b", &config);

    first.signal(SIGTERM);
    first.wait_for_log(&["operators are given up"]);
    // Frozen, it never gets as far as leaving.
    first.signal(SIGSTOP);
    wait_for_shares(&feeds, &[("b", 6)]);
}

#[test]
fn a_killed_replicas_operators_are_polled_again() {
    let (feeds, config) = six_feeds();
    let mut first = start("a", &config);
    let _second = start("b", &config);
    wait_for_shares(&feeds, &[("a", 3), ("b", 3)]);

    first.kill();
    wait_for_shares(&feeds, &[("b", 6)]);
}

#[test]
fn a_replica_frozen_past_its_lease_writes_nothing_stale_and_rejoins() {
    let [alert] = samples();
    let revised = alert.revised();
    let last = alert.adding("Buses are on their way");
    // Each replica has a copy of the feed, and the frozen one's is stuck on a state that nobody
    // else has seen.
    let stale_feed = Feed::start(&[&alert]);
    let feed = Feed::start(&[&revised]);
    let hook = Webhook::signed();
    let config = Config::fresh().subscribed_webhook("signage", &hook);
    let mut frozen = start("a", &polling(config.clone(), "metro", &stale_feed));
    hook.inbox.wait_for(New, &alert);

    frozen.signal(SIGSTOP);
    stale_feed.publish(&[&alert.adding("This is old news")]);
    let mut successor = start("b", &polling(config, "metro", &feed));
    hook.inbox.wait_for(Update, &revised);
    frozen.signal(SIGCONT);
    frozen.wait_for_log(&["taken for dead"]);
    feed.wait_for_polls(3);

    stale_feed.publish(&[&last]);
    successor.stop(SIGTERM);
    hook.inbox.wait_for(Update, &last);
    assert!(!hook.inbox.has(&["old news"]));
}

#[test]
fn a_send_that_may_have_arrived_late_has_the_current_state_sent_again() {
    let [alert] = samples();
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let config = Config::fresh()
        .operator("metro", &feed)
        .subscribed_webhook("signage", &hook);
    hook.accept_next_then_hang();
    let frozen = start("a", &config);
    hook.wait_for_requests(1);

    frozen.signal(SIGSTOP);
    feed.publish(&[&revised]);
    let _successor = start("b", &config);
    hook.inbox.wait_for(Update, &revised);
    assert_eq!(hook.inbox.story(&alert), [New, Update]);
    frozen.signal(SIGCONT);

    eventually("the state is said again", || {
        hook.inbox.messages().len() == 3
    });
    assert_eq!(hook.inbox.messages()[2].text, revised.header);
}

#[test]
fn a_late_send_reported_while_the_successor_is_still_sending_is_not_lost() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let config = Config::fresh()
        .operator("metro", &feed)
        .subscribed_webhook("signage", &hook);
    let mut service = start("a", &config);
    hook.inbox.wait_for(New, &alert);
    feed.publish(&[]);
    hook.inbox.wait_for(Cleared, &alert);
    service.stop(SIGTERM);

    // What that race leaves behind: a note that a send may have arrived late, and a thread that was
    // marked done after it.
    sql(
        &config,
        "UPDATE destinations
         SET doubted = ARRAY(SELECT incident FROM threads WHERE done), due_at = now()",
    );
    service.start_again();
    eventually("the all-clear is said again", || {
        hook.inbox.story(&alert) == [New, Cleared, Cleared]
    });
}

#[test]
fn an_edit_that_may_have_arrived_late_is_made_again_and_notifies_nobody() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let config = channels.following(&feed, Config::fresh());
    let inbox = &channels.slack_channel;
    let edits = || {
        let sent = "SELECT destination FROM deliveries
                    JOIN destinations d ON d.id = destination
                    WHERE d.kind = 'slack' AND deliveries.kind = 'edit'";
        sql(&config, sent).len()
    };
    let mut service = start("a", &config);
    inbox.wait_for(New, &alert);
    feed.publish(&[]);
    inbox.wait_for(Cleared, &alert);
    eventually("every thread is done", || {
        sql(&config, "SELECT incident FROM threads WHERE NOT done").is_empty()
    });
    service.stop(SIGTERM);
    let edits_before = edits();

    sql(
        &config,
        "UPDATE destinations SET due_at = now(), only_edits_doubted = true,
             doubted = ARRAY(SELECT DISTINCT incident FROM threads) WHERE kind = 'slack'",
    );
    service.start_again();
    eventually("the edits are made again", || edits() == 2 * edits_before);
    assert!(edits_before > 0);
    assert_eq!(inbox.story(&alert), [New, Cleared]);
}

#[test]
fn retry_after_from_a_destination_or_a_feed_holds_across_replicas() {
    const WAIT: Duration = Duration::from_secs(8);
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let busy_feed = Feed::start(&[]);
    let hook = Webhook::signed();
    let config = with_endless_lease(Config::fresh())
        .operator("metro", &feed)
        .operator("ferry", &busy_feed)
        .subscribed_webhook("signage", &hook);
    hook.fail_next(Reply::too_many_requests(WAIT));
    busy_feed.fail_next(Reply::too_many_requests(WAIT));
    let mut first = start("a", &config);
    hook.wait_for_requests(1);
    first.wait_for_log(&["ferry", "429"]);

    let _second = start("b", &config);
    first.stop(SIGTERM);
    hook.inbox.wait_for(New, &alert);
    busy_feed.wait_for_requests(2);
    for (name, pause) in [
        ("destination", hook.pause_after(0)),
        ("feed", busy_feed.pause_after(0)),
    ] {
        assert!(pause >= WAIT, "the {name} was left alone for {pause:?}");
    }
}

#[test]
fn replicas_with_different_files_keep_each_others_subscriptions_and_repeat_nothing() {
    let [alert] = samples();
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let [kept, removed, added] = [Webhook::slack(), Webhook::slack(), Webhook::slack()];
    let common = with_endless_lease(Config::fresh())
        .operator("metro", &feed)
        .webhook("kept", &kept);
    let old = common
        .clone()
        .subscribe("kept", "metro")
        .subscribed_webhook("removed", &removed);
    let new = common.subscribe_with("kept", "metro", "routes = [\"Red\"]");
    let new = new.subscribed_webhook("added", &added);
    let mut before = start("a", &old);
    removed.inbox.wait_for(New, &alert);
    kept.inbox.wait_for(New, &alert);
    let _after = start("b", &new);
    added.inbox.wait_for(New, &alert);

    feed.publish(&[&revised]);
    for hook in [&kept, &removed, &added] {
        hook.inbox.wait_for(Update, &revised);
    }
    before.stop(SIGTERM);
    feed.publish(&[]);
    for hook in [&kept, &added] {
        hook.inbox.wait_for(Cleared, &alert);
        assert_eq!(hook.inbox.story(&alert), [New, Update, Cleared]);
    }
    assert_eq!(removed.inbox.story(&alert), [New, Update]);
}

#[test]
fn an_all_clear_that_a_late_send_may_have_overtaken_is_said_again() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::slack();
    let config = Config::fresh()
        .operator("metro", &feed)
        .subscribed_webhook("office", &hook);
    hook.accept_next_then_hang();
    let frozen = start("a", &config);
    hook.wait_for_requests(1);
    frozen.signal(SIGSTOP);
    feed.publish(&[]);
    let _successor = start("b", &config);
    hook.inbox.wait_for(Cleared, &alert);
    let told = hook.inbox.messages().len();
    frozen.signal(SIGCONT);
    eventually("the all-clear is said again", || {
        hook.inbox.messages().len() > told
    });
}

#[test]
fn a_replicas_board_and_api_follow_an_operator_that_another_polls() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let config = with_endless_lease(polling(Config::fresh(), "metro", &feed));
    let _first = start("a", &config);
    feed.wait_for_polls(1);
    let second = start("b", &config);
    let wait_for_both = |what: &str, holds: &dyn Fn(&str) -> bool| {
        for path in ["/", "/api/v1/incidents"] {
            eventually(&format!("{path} {what}"), || {
                let page = second.get(path);
                page.status == 200 && holds(&page.body)
            });
        }
    };

    for version in [&alert, &alert.revised()] {
        feed.publish(&[version]);
        wait_for_both("shows the alert", &|body| body.contains(&version.header));
    }
    feed.publish(&[]);
    wait_for_both("drops the alert", &|body| !body.contains(&alert.subject));
    for poll in feed.requests() {
        assert_eq!(poll.header("x-replica"), Some("a"));
    }
}

//! Commutes through the binary: `record`, `replay`, `preview`, `why`, and windows on the real
//! clock.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::alert::protobuf_feed;
use crate::support::config::POLLS_ONCE;
use crate::support::json_lines;
use crate::support::prelude::*;
use crate::support::process::Outcome;
use crate::support::scratch;

/// A console that follows `metro`, with a data folder that these commands must leave alone.
fn offline(feed: &Feed, keys: &str) -> Config {
    Config::with_data_dir(&scratch::folder())
        .operator("metro", feed)
        .destination("me", "console", "")
        .subscribe_with("me", "metro", keys)
}

fn replay(config: &Config, folder: &str) -> Outcome {
    config.command(&["replay", folder, "--operator", "metro", "--json"])
}

/// A folder with this index, and `poll.pb` to name in it.
fn recording(alerts: &[&Alert], index: &str) -> String {
    let folder = scratch::folder();
    fs::write(folder.join("poll.pb"), protobuf_feed(alerts)).unwrap();
    fs::write(folder.join("index.tsv"), index).unwrap();
    folder.to_str().unwrap().to_owned()
}

/// Keys for a window that opens at `opens`. Windows start on a whole minute, so the lead supplies
/// the seconds.
fn window_opening_at(opens: Timestamp) -> String {
    let start = Timestamp::from_second((opens.as_second() / 60 + 2) * 60).unwrap();
    let end = start + SignedDuration::from_hours(1);
    let window = format!("{}-{}", start.strftime("%F %H:%M"), end.strftime("%H:%M"));
    let lead = start.as_second() - opens.as_second();
    format!("when = [{window:?}]\nlead = \"{lead}s\"\ntimezone = \"UTC\"")
}

fn seconds_ahead(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap()
}

#[test]
fn what_record_captures_is_replayed_with_its_failed_polls() {
    let [red, blue] = samples();
    let feed = Feed::start(&[&red, &blue]);
    let config = offline(&feed, "routes = [\"Red\"]");
    let folder = scratch::folder().join("polls");
    let folder = folder.to_str().unwrap();
    feed.fail_next(Reply::status(500));

    let progress = config
        .command(&["record", folder, "--operator", "metro", "--polls", "2"])
        .success();
    assert_says(&progress, &["failed", "2 alerts"]);

    let outcome = replay(&config, folder);
    assert_says(&outcome.stderr, &["2 polls (1 failed) gave 1 message"]);
    let lines = json_lines(&outcome.success());
    let [told, untold] = [&red, &blue].map(|alert| {
        lines
            .iter()
            .find(|line| line["alert"] == *alert.id)
            .unwrap()
    });
    for seen in [told, untold] {
        assert_eq!(seen["type"], "alert");
        assert!(seen["reason"].is_string(), "{seen}");
        let at = seen["at"].as_str().unwrap();
        assert!(at.parse::<Timestamp>().is_ok(), "{seen}");
    }
    assert_ne!(told["incident"], untold["incident"]);
    let text = lines[2]["text"].as_str().unwrap();
    assert_says(text, &[&red.header]);
    let message = json!({
        "type": "message", "at": told["at"], "destination": "me", "kind": "new",
        "incidents": [told["incident"]], "text": text,
    });
    assert_eq!(lines[2..], [message]);
    assert_eq!(feed.request_count(), 2, "a replay fetches nothing");
}

#[test]
fn a_replayed_window_opens_between_two_polls_and_the_summary_counts_its_day() {
    let [red] = samples();
    let folder = recording(
        &[&red],
        "file\ttime\npoll.pb\t2027-01-04T06:20:00Z\npoll.pb\t2027-01-04T06:40:00Z\n",
    );
    let config = offline(
        &Feed::start(&[]),
        "when = [\"weekdays 7am-9am\"]\ntimezone = \"UTC\"",
    );

    let lines = json_lines(&replay(&config, &folder).success());
    let timeline: Vec<Value> = lines
        .iter()
        .map(|line| json!([line["type"], line["at"]]))
        .collect();
    assert_eq!(
        timeline,
        [
            json!(["alert", "2027-01-04T06:20:00Z"]),
            json!(["message", "2027-01-04T06:30:00Z"])
        ]
    );

    let shown = config
        .command(&["replay", &folder, "--operator", "metro"])
        .success();
    assert_says(&shown, &["06:30 UTC → me", &red.header]);
    let summary: Vec<&str> = shown.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(summary, ["me", "Mon", "2027-01-04", "1", "1", "new"]);
}

#[test]
fn a_bad_index_is_refused_with_its_line() {
    let config = offline(&Feed::start(&[]), "");
    for (index, cause) in [
        (
            "file\ttime\npoll.pb\tyesterday\n",
            "index.tsv:2: expected a file name",
        ),
        (
            "file\ttime\ngone.pb\t2027-01-04T06:20:00Z\n",
            "index.tsv:2: there is no file \"gone.pb\"",
        ),
        ("file\ttime\n", "lists no polls"),
    ] {
        replay(&config, &recording(&[], index)).assert_failure(1, &[cause]);
    }
    replay(&config, scratch::folder().to_str().unwrap())
        .assert_failure(1, &["cannot read", "index.tsv"]);
}

#[test]
fn a_preview_polls_once_and_neither_sends_nor_stores() {
    let [red, blue] = samples();
    let feed = Feed::start(&[&red, &blue]);
    let webhook = Webhook::slack();
    let data_dir = scratch::folder();
    let config = Config::with_data_dir(&data_dir)
        .operator("metro", &feed)
        .webhook("office", &webhook)
        .subscribe_with("office", "metro", "routes = [\"Red\"]");

    let shown = config.command(&["preview"]).success();
    assert_says(&shown, &["would get 1 message", &red.header]);
    assert_lacks(&shown, &[&blue.header]);
    assert_eq!(feed.request_count(), 1);
    assert_eq!(webhook.request_count(), 0);
    assert_eq!(fs::read_dir(data_dir).unwrap().count(), 0);
}

#[test]
fn why_explains_a_told_and_an_untold_incident() {
    let [red, blue] = samples();
    let feed = Feed::start(&[&red, &blue]);
    let webhook = Webhook::slack();
    let config = Config::fresh()
        .operator("metro", &feed)
        .webhook("office", &webhook);
    let service = Service::start(&config.subscribe_with("office", "metro", "routes = [\"Red\"]"));
    webhook.inbox.wait_for(New, &red);

    // The message arrives a moment before it is recorded as told.
    eventually("`why` says that it was told", || {
        let told = service.command(&["why", &red.id, "office"]).success();
        told.contains("Last told at") && told.contains("it matches")
    });
    let untold = service.command(&["why", "flooding near harbour"]).success();
    assert_says(
        &untold,
        &["Not told", "it affects Blue, which is not on your ride"],
    );
    service
        .command(&["why", "volcano"])
        .assert_failure(1, &["no incident"]);
    service
        .command(&["why", &red.id, "attic"])
        .assert_failure(2, &["no destination \"attic\""]);
    service
        .command(&["resume", "attic"])
        .assert_failure(2, &["no destination \"attic\""]);

    feed.publish(&[&red]);
    for typed in [blue.id.as_str(), "flooding near harbour"] {
        eventually("`why` finds it after it has gone", || {
            service
                .command(&["why", typed])
                .success()
                .contains(", ended)")
        });
    }
}

#[test]
fn a_window_opens_with_no_poll_to_prompt_it() {
    let [red] = samples();
    let feed = Feed::start(&[&red]);
    let webhook = Webhook::slack();
    let config = Config::fresh()
        .operator_at("metro", &feed.alerts_url(), POLLS_ONCE)
        .webhook("office", &webhook);
    let opens = seconds_ahead(6);
    let _service =
        Service::start(&config.subscribe_with("office", "metro", &window_opening_at(opens)));

    webhook.inbox.wait_for(New, &red);
    assert!(
        Timestamp::now() >= opens,
        "it was told before the window opened"
    );
    assert_eq!(feed.request_count(), 1);
}

#[test]
fn a_window_opens_across_a_restart_from_what_was_stored() {
    let [red] = samples();
    let feed = Feed::start(&[&red]);
    let witness = Webhook::slack();
    let webhook = Webhook::slack();
    let config = Config::fresh()
        .operator_at("metro", &feed.alerts_url(), POLLS_ONCE)
        .subscribed_webhook("witness", &witness)
        .webhook("office", &webhook);
    let opens = seconds_ahead(8);
    let mut service =
        Service::start(&config.subscribe_with("office", "metro", &window_opening_at(opens)));
    witness.inbox.wait_for(New, &red);
    service.stop(SIGTERM);
    feed.fail(Reply::status(503));
    service.start_again();

    webhook.inbox.wait_for(New, &red);
    assert!(
        Timestamp::now() >= opens,
        "it was told before the window opened"
    );
    service.stop(SIGTERM);
    assert_eq!(webhook.inbox.story(&red), [New]);
}

#[test]
fn a_new_drop_rule_closes_an_incident_without_an_all_clear() {
    let [dropped, withdrawn] = samples();
    let feed = Feed::start(&[&dropped, &withdrawn]);
    let webhook = Webhook::slack();
    let base = Config::fresh();
    let config = |keys| {
        let config = base.clone().operator_at("metro", &feed.alerts_url(), keys);
        config.subscribed_webhook("office", &webhook)
    };
    let mut service = Service::start(&config(""));
    webhook.inbox.wait_for(New, &dropped);
    webhook.inbox.wait_for(New, &withdrawn);

    service.rewrite_config(&config("drop = ['signal fault']"));
    service.wait_for_log(&["configuration reloaded"]);
    eventually("the incident has ended", || {
        service
            .command(&["why", &dropped.id])
            .success()
            .contains(", ended)")
    });
    // A real all-clear comes later, so a false one would have arrived before it.
    feed.publish(&[&dropped]);
    webhook.inbox.wait_for(Cleared, &withdrawn);
    assert_eq!(webhook.inbox.story(&dropped), [New]);
}

#[test]
fn changing_the_language_sends_nothing() {
    let entity = |id: &str, route: &str, english: &str, french: &str| {
        let translation =
            json!([{"text": english, "language": "en"}, {"text": french, "language": "fr"}]);
        json!({"id": id, "alert": {
            "informed_entity": [{"route_id": route}],
            "header_text": {"translation": translation},
        }})
    };
    let flood = entity(
        "1",
        "Red",
        "Flooding slows all journeys",
        "Une inondation ralentit les trajets",
    );
    let tree = entity(
        "2",
        "Blue",
        "A tree blocks one track",
        "Un arbre bloque une voie",
    );
    let feed = Feed::start(&[]);
    let webhook = Webhook::slack();
    let base = Config::fresh();
    let publish = |entities: &[&Value]| {
        let body = json!({"header": {"gtfs_realtime_version": "2.0"}, "entity": entities});
        feed.serve("/bilingual", Reply::status(200).json(&body))
    };
    let url = publish(&[&flood]);
    let config = |keys| {
        base.clone()
            .operator_at("metro", &url, keys)
            .subscribed_webhook("office", &webhook)
    };
    let mut service = Service::start(&config("language = \"en\""));
    webhook
        .inbox
        .wait_for(New, &Alert::new("1", "Flooding slows all journeys"));

    service.rewrite_config(&config("language = \"fr\""));
    service.wait_for_log(&["configuration reloaded"]);
    feed.wait_for_polls(3);
    publish(&[&flood, &tree]);
    webhook
        .inbox
        .wait_for(New, &Alert::new("2", "Un arbre bloque une voie"));
    assert_eq!(webhook.inbox.messages().len(), 2);
}

#[test]
fn checking_an_operator_shows_the_names_that_a_subscription_can_use() {
    let [red, blue] = samples();
    let feed = Feed::start(&[&red, &blue]);
    let gtfs = scratch::folder();
    fs::write(
        gtfs.join("routes.txt"),
        "route_id,route_long_name,route_type\nRed,Crimson Line,1\n",
    )
    .unwrap();
    fs::write(gtfs.join("stops.txt"), "stop_id,stop_name\nC,Central\n").unwrap();
    let config = Config::with_data_dir(&scratch::folder());
    let config = config.operator_at("metro", &feed.alerts_url(), &format!("gtfs = {gtfs:?}"));

    let shown = config.command(&["check", "metro"]).success();
    assert_says(&shown, &["Crimson Line", "1 of 2 route ids (50%)"]);
    assert_lacks(
        &config.command(&["check", "metro", "--gtfs", ""]).success(),
        &["Crimson Line"],
    );
}

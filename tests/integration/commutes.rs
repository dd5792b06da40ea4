//! Commutes through the binary: `record`, `replay`, `preview`, `why`, and windows on the real clock.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::alert::protobuf_feed;
use crate::support::prelude::*;
use crate::support::process::{Outcome, linewatch};
use crate::support::scratch;

const POLLS_ONCE: &str = "interval = \"1h\"\ncadence = \"rest\"";

/// A console that follows `metro`, with a data folder that these commands must leave alone.
fn offline(feed: &Feed, keys: &str) -> Config {
    Config::with_data_dir(&scratch::folder())
        .operator("metro", feed)
        .destination("me", "console", "")
        .subscribe_with("me", "metro", keys)
}

fn command(config: &Config, args: &[&str]) -> Outcome {
    linewatch(
        &[
            args,
            &["--config", &scratch::file("linewatch.toml", &config.text)],
        ]
        .concat(),
    )
}

fn replay(config: &Config, folder: &str) -> Outcome {
    command(config, &["replay", folder, "--operator", "metro", "--json"])
}

fn lines(outcome: Outcome) -> Vec<Value> {
    outcome
        .success()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A folder with this index, and `poll.pb` to name in it.
fn recording(alerts: &[&Alert], index: &str) -> String {
    let folder = scratch::folder();
    fs::write(folder.join("poll.pb"), protobuf_feed(alerts)).unwrap();
    fs::write(folder.join("index.tsv"), index).unwrap();
    folder.to_str().unwrap().to_owned()
}

/// Keys for a window that opens at `opens`. Windows start on a whole minute, so the lead supplies the seconds.
fn window_opening_at(opens: Timestamp) -> String {
    let start = Timestamp::from_second((opens.as_second() / 60 + 2) * 60).unwrap();
    let (from, to) = (
        start.strftime("%F %H:%M"),
        (start + SignedDuration::from_hours(1)).strftime("%H:%M"),
    );
    format!(
        "when = [\"{from}-{to}\"]\nlead = \"{}s\"",
        start.as_second() - opens.as_second()
    )
}

fn seconds_ahead(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap()
}

#[test]
fn what_record_captures_is_replayed_with_its_failed_polls() {
    let [red, blue] = samples();
    let feed = Feed::start(&[&red, &blue]);
    let (config, folder) = (
        offline(&feed, "routes = [\"Red\"]"),
        scratch::folder().join("polls"),
    );
    let folder = folder.to_str().unwrap();
    feed.fail_next(Reply::status(500));

    let progress = command(
        &config,
        &["record", folder, "--operator", "metro", "--polls", "2"],
    )
    .success();
    assert!(
        progress.contains("failed") && progress.contains("2 alerts"),
        "{progress}"
    );

    let outcome = replay(&config, folder);
    assert!(
        outcome.stderr.contains("2 polls (1 failed) gave 1 message"),
        "{}",
        outcome.stderr
    );
    let lines = lines(outcome);
    let [told, untold] = [&red, &blue].map(|alert| {
        lines
            .iter()
            .find(|line| line["alert"] == *alert.id)
            .unwrap()
    });
    for seen in [told, untold] {
        assert_eq!(seen["type"], "alert");
        assert!(
            seen["reason"].is_string() && seen["at"].as_str().unwrap().parse::<Timestamp>().is_ok(),
            "{seen}"
        );
    }
    assert_ne!(told["incident"], untold["incident"]);
    let text = lines[2]["text"].as_str().unwrap();
    assert!(text.contains(&red.header), "{text}");
    let message = json!({"type": "message", "at": told["at"], "destination": "me", "kind": "new",
                         "incidents": [told["incident"]], "text": text});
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
    let config = offline(&Feed::start(&[]), "when = [\"weekdays 7am-9am\"]");

    let lines = lines(replay(&config, &folder));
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

    let shown = command(&config, &["replay", &folder, "--operator", "metro"]).success();
    assert!(
        shown.contains("06:30 UTC → me") && shown.contains(&red.header),
        "{shown}"
    );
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
    let (feed, webhook, data_dir) = (
        Feed::start(&[&red, &blue]),
        Webhook::slack(),
        scratch::folder(),
    );
    let config = Config::with_data_dir(&data_dir)
        .operator("metro", &feed)
        .webhook("office", &webhook)
        .subscribe_with("office", "metro", "routes = [\"Red\"]");

    let shown = command(&config, &["preview"]).success();
    assert!(
        shown.contains("would get 1 message") && shown.contains(&red.header),
        "{shown}"
    );
    assert!(!shown.contains(&blue.header), "{shown}");
    assert_eq!((feed.request_count(), webhook.request_count()), (1, 0));
    assert_eq!(fs::read_dir(data_dir).unwrap().count(), 0);
}

#[test]
fn why_explains_a_told_and_an_untold_incident() {
    let [red, blue] = samples();
    let (feed, webhook) = (Feed::start(&[&red, &blue]), Webhook::slack());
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
    assert!(
        untold.contains("Not told")
            && untold.contains("it affects Blue, which is not on your ride"),
        "{untold}"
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
    let (feed, webhook) = (Feed::start(&[&red]), Webhook::slack());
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
    let (feed, witness, webhook) = (Feed::start(&[&red]), Webhook::slack(), Webhook::slack());
    let config = Config::fresh()
        .operator_at("metro", &feed.alerts_url(), POLLS_ONCE)
        .webhook("witness", &witness)
        .subscribe("witness", "metro")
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
    let (feed, webhook, base) = (
        Feed::start(&[&dropped, &withdrawn]),
        Webhook::slack(),
        Config::fresh(),
    );
    let config = |keys| {
        let config = base.clone().operator_at("metro", &feed.alerts_url(), keys);
        config
            .webhook("office", &webhook)
            .subscribe("office", "metro")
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
        json!({"id": id, "alert": {"informed_entity": [{"route_id": route}], "header_text": {"translation": translation}}})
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
    let (feed, webhook, base) = (Feed::start(&[]), Webhook::slack(), Config::fresh());
    let publish = |entities: &[&Value]| {
        let body = json!({"header": {"gtfs_realtime_version": "2.0"}, "entity": entities});
        feed.serve(
            "/bilingual",
            Reply::status(200).body("application/json", body.to_string().into_bytes()),
        )
    };
    let url = publish(&[&flood]);
    let config = |keys| {
        base.clone()
            .operator_at("metro", &url, keys)
            .webhook("office", &webhook)
            .subscribe("office", "metro")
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
    let (feed, gtfs) = (Feed::start(&[&red, &blue]), scratch::folder());
    fs::write(
        gtfs.join("routes.txt"),
        "route_id,route_long_name,route_type\nRed,Crimson Line,1\n",
    )
    .unwrap();
    fs::write(gtfs.join("stops.txt"), "stop_id,stop_name\nC,Central\n").unwrap();
    let config = Config::with_data_dir(&scratch::folder());
    let config = config.operator_at("metro", &feed.alerts_url(), &format!("gtfs = {gtfs:?}"));

    let shown = command(&config, &["check", "metro"]).success();
    assert!(
        shown.contains("Crimson Line") && shown.contains("1 of 2 route ids (50%)"),
        "{shown}"
    );
    assert!(
        !command(&config, &["check", "metro", "--gtfs", ""])
            .success()
            .contains("Crimson Line")
    );
}

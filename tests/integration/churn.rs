//! Feeds that keep changing an alert while nothing changes for riders.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::json_lines;
use crate::support::prelude::*;
use crate::support::scratch;

const HEADER: &str = "Ligne 4 : trafic interrompu entre Moulin et Quai";

/// The kind and minute of each message, when an RSS feed with no ids lists one title a minute.
fn replay_titles(titles: impl Iterator<Item = Option<String>>) -> Vec<(String, i64)> {
    let start: Timestamp = "2027-01-04T12:00:00Z".parse().unwrap();
    let folder = scratch::folder();
    let mut index = String::new();
    for (minute, title) in titles.enumerate() {
        let item = title.map(|title| format!("<item><title>{title}</title></item>"));
        let body = format!("<rss><channel>{}</channel></rss>", item.unwrap_or_default());
        fs::write(folder.join(format!("{minute}.xml")), body).unwrap();
        let at = start + SignedDuration::from_mins(minute as i64);
        index += &format!("{minute}.xml\t{at}\n");
    }
    fs::write(folder.join("index.tsv"), index).unwrap();
    let config = Config::with_data_dir(&scratch::folder())
        .operator("metro", &Feed::start(&[]))
        .destination("me", "console", "")
        .subscribe_with("me", "metro", "routes = [\"4\"]");
    let folder = folder.to_str().unwrap();
    let outcome = config.command(&["replay", folder, "--operator", "metro", "--json"]);
    let summary = |line: &Value| {
        let at: Timestamp = line["at"].as_str()?.parse().ok()?;
        let kind = line["kind"].as_str()?;
        Some((kind.to_owned(), at.duration_since(start).as_mins()))
    };
    let lines = json_lines(&outcome.success());
    lines.iter().filter_map(summary).collect()
}

#[test]
fn a_clock_in_an_rss_title_is_no_news_and_hides_neither_a_new_stretch_nor_the_end() {
    let title = |minute: i64| {
        let end = if minute < 20 { "Quai" } else { "Gare" };
        let header = HEADER.replace("Quai", end);
        (minute < 45).then(|| format!("{header} (mis à jour à 13h{minute:02})"))
    };
    let expected = [("new", 0), ("update", 20), ("cleared", 47)];
    let expected = expected.map(|(kind, minute)| (kind.to_owned(), minute));
    assert_eq!(replay_titles((0..60).map(title)), expected);
}

#[test]
fn a_counter_under_new_ids_keeps_one_alert_and_a_short_history_and_ends_on_its_last_state() {
    let issue = |number: u32| {
        let header = format!("{HEADER}, bulletin {number}");
        Alert::new(&format!("id-{number}"), &header).on("4")
    };
    let feed = Feed::start(&[&issue(0)]);
    let hook = Webhook::signed();
    let config = Config::fresh()
        .operator("metro", &feed)
        .subscribed_webhook("hook", &hook);
    let _service = Service::start(&config);
    hook.inbox.wait_for(New, &issue(0));
    for number in 1..=10 {
        feed.publish(&[&issue(number)]);
        eventually("the issue is stored", || {
            let headers = sql(&config, "SELECT header FROM incident_events");
            headers.contains(&issue(number).header)
        });
    }

    hook.inbox.wait_for(Update, &issue(10));
    let messages = hook.inbox.messages();
    assert!(messages[1..].iter().all(|message| message.kind == Update));
    assert!(messages.len() < 11, "{messages:?}");
    let alert_ids = sql(&config, "SELECT unnest(alert_ids) FROM incidents");
    assert_eq!(alert_ids, ["id-0", "id-10"]);
    let lines = sql(&config, "SELECT revision FROM incident_events");
    assert!(lines.len() < 11, "{lines:?}");
}

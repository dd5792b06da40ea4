//! No time zone is ever guessed.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};
use crate::support::{old_rows, scratch};

const WINDOW: &str = "when = ['weekdays 7:30-9:30']";

/// `zone` may be blank.
fn timetable(zone: &str) -> Vec<u8> {
    gtfs_zip(&[
        (
            "agency.txt",
            &["agency_name,agency_timezone", &format!("Metro,{zone}")],
        ),
        ("routes.txt", &["route_id,route_short_name", "Red,Red"]),
    ])
}

fn on_disk(zone: &str) -> String {
    format!("gtfs = {:?}", scratch::file("gtfs.zip", timetable(zone)))
}

fn file(feed: &Feed, operator_keys: &str, subscription_keys: &str) -> Config {
    Config::fresh()
        .operator_at("metro", &feed.alerts_url(), operator_keys)
        .destination("me", "console", "")
        .subscribe_with("me", "metro", subscription_keys)
}

/// A window that is shut now, in UTC and in the zones within four hours of it.
fn shut_window() -> String {
    let start = Timestamp::now() + SignedDuration::from_hours(12);
    format!("when = ['daily {0}:00-{0}:30']", start.strftime("%H"))
}

#[test]
fn the_file_is_refused_with_a_local_time_and_no_zone() {
    let feed = Feed::start(&[]);
    for operator_keys in [String::new(), on_disk("")] {
        for keys in [
            WINDOW,
            "briefing_at = '17:00'",
            "paused_until = '2090-01-01'",
        ] {
            let config = file(&feed, &operator_keys, keys);
            let key = keys.split(' ').next().unwrap();
            for command in ["validate", "run"] {
                config
                    .command(&[command])
                    .assert_failure(2, &[key, "set `timezone`"]);
            }
        }
    }
}

#[test]
fn validate_names_each_zone() {
    let feed = Feed::start(&[]);
    let own = format!("{WINDOW}\ntimezone = 'Asia/Tokyo'");
    let cases: [(&str, &str, &[&str]); 4] = [
        (
            "timezone = 'Europe/Oslo'",
            WINDOW,
            &["zone is Europe/Oslo", "09:30 (Europe/Oslo time)"],
        ),
        (
            &on_disk("Europe/Rome"),
            WINDOW,
            &["zone is Europe/Rome", "09:30 (Europe/Rome time)"],
        ),
        ("", &own, &["has no time zone", "09:30 (Asia/Tokyo time)"]),
        (
            "gtfs = 'http://127.0.0.1/gtfs.zip'",
            WINDOW,
            &["will be its timetable's"],
        ),
    ];
    for (operator_keys, keys, expected) in cases {
        let config = file(&feed, operator_keys, keys);
        assert_says(&config.command(&["validate"]).success(), expected);
    }
}

#[test]
fn the_api_and_chat_refuse_a_window_until_it_has_a_zone() {
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let config = file(&feed, "", "").with_admin_token();
    let service = Service::start(&config.slack_app(&slack, &Slack::single_workspace_keys()));
    feed.wait_for_polls(2);

    let mut keys = json!({"destination": "me", "operator": "metro", "when": ["sat 10:00-12:00"]});
    let refusal = service.admin("POST /subscriptions", &keys, 422);
    assert_says(&refusal.to_string(), &["when", "set `timezone`"]);
    keys["timezone"] = "Europe/Oslo".into();
    service.admin("POST /subscriptions", &keys, 201);

    let transport = Transport::Http(service.url("/slack/events"));
    let ana = Person::new(&slack, transport, HOME_TEAM, "UANA");
    let command = "subscribe metro red weekdays 7am-9am";
    assert_says(&ana.say(command), &["I do not know your time zone"]);
    assert_says(&ana.say("list"), &["no subscriptions"]);
    let accepted = ana.say(&format!("{command} in Europe/Oslo"));
    assert_says(&accepted, &["subscribed", "Europe/Oslo"]);
}

#[test]
fn a_window_waits_for_a_downloaded_zone_and_holds_nothing_back_if_none_comes() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let served = |zone| Reply::status(200).body("application/zip", timetable(zone));
    let timetables = [
        ("named", served("Europe/London")),
        ("unnamed", served("")),
        ("missing", Reply::status(404)),
    ];
    let webhooks = [(); 3].map(|()| Webhook::signed());
    let mut config = Config::fresh();
    for ((id, reply), webhook) in timetables.into_iter().zip(&webhooks) {
        let gtfs = format!("gtfs = {:?}", feed.serve(&format!("/{id}"), reply));
        config = config
            .operator_at(id, &feed.alerts_url(), &gtfs)
            .webhook(id, webhook)
            .subscribe_with(id, id, &shut_window());
    }
    let mut service = Service::start(&config);

    let [named, unnamed, missing] = &webhooks;
    unnamed.inbox.wait_for(New, &alert);
    missing.inbox.wait_for(New, &alert);
    service.wait_for_log(&["unnamed", "set `timezone`"]);
    feed.wait_for_polls(6);
    assert_eq!(named.inbox.story(&alert), []);
}

#[test]
fn a_feeds_local_time_is_unknown_so_its_alert_is_told() {
    let [alert] = samples();
    // In New York it has hours to run, and read as UTC it would be over.
    let end = (Timestamp::now() - SignedDuration::from_hours(1)).strftime("%FT%T");
    let siri = format!(
        "<Siri><ResponseTimestamp>{end}</ResponseTimestamp><PtSituationElement>\
         <SituationNumber>1</SituationNumber><Summary>{}</Summary>\
         <ValidityPeriod><EndTime>{end}</EndTime></ValidityPeriod></PtSituationElement></Siri>",
        alert.header
    );
    let feed = Feed::start(&[]);
    let url = feed.serve("/siri", Reply::status(200).text(&siri));
    let webhook = Webhook::signed();
    let config = Config::fresh().operator_at("metro", &url, "");
    let service = Service::start(&config.subscribed_webhook("signage", &webhook));

    webhook.inbox.wait_for(New, &alert);
    let checked = service.command(&["check", "metro"]).success();
    assert_says(
        &checked,
        &["undated", "while listed", "set the operator's `timezone`"],
    );
}

#[test]
fn windows_that_0_1_0_read_as_utc_stay_in_utc_when_their_operator_gets_a_zone() {
    let mut statements = "INSERT INTO public.operators (id, name, timezone)
        VALUES ('bare', '', NULL), ('zoned', '', 'Europe/Oslo');"
        .to_owned();
    let stored = [
        ("bare", json!(["sat 10:00-12:00"]), json!("UTC")),
        ("metro", json!(["sat 10:00-12:00"]), json!("UTC")),
        ("zoned", json!(["sat 10:00-12:00"]), Value::Null),
        ("bare", json!([]), Value::Null),
    ];
    for (id, (operator, when, _)) in stored.iter().enumerate() {
        let spec = json!({"destination": "signage", "operator": operator, "when": when});
        statements += &format!(
            "INSERT INTO public.subscriptions (id, destination, operator, origin, spec)
             VALUES ('{id}', 'signage', '{operator}', 'api', {});",
            old_rows::quoted(&spec)
        );
    }
    let feed = Feed::start(&[]);
    let mut config = old_rows::config_after(&statements).with_admin_token();
    for id in ["bare", "metro", "zoned"] {
        config = config.operator_at(id, &feed.alerts_url(), "timezone = 'Asia/Tokyo'");
    }
    let service = Service::start(&config.destination("signage", "console", ""));
    service.wait_for_status("/readyz", 200);

    for (id, (_, _, zone)) in stored.iter().enumerate() {
        let shown = service.admin_get(&format!("/subscriptions/{id}"));
        assert_eq!(shown["timezone"], *zone, "{shown}");
    }
}

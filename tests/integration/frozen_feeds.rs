//! A feed that answers while its clock stands still is shown and told as one that is down.
//! So is one whose clock has gone back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::alert::json_feed;
use crate::support::endpoint::Endpoint;
use crate::support::prelude::*;

fn rss(at: Timestamp) -> Reply {
    let date = at.strftime("%a, %d %b %Y %H:%M:%S GMT");
    let body = format!("<rss><channel><lastBuildDate>{date}</lastBuildDate></channel></rss>");
    Reply::status(200).body("application/xml", body.into_bytes())
}

fn bart(at: Timestamp) -> Reply {
    let date = at.strftime("%m/%d/%Y");
    let time = at.strftime("%H:%M:%S %p PST");
    let root = serde_json::json!({"date": date.to_string(), "time": time.to_string(), "bsa": []});
    Reply::status(200).json(&serde_json::json!({ "root": root }))
}

/// Moves back the poll that first found each feed's present date.
fn two_hours_pass(config: &Config) {
    sql(
        config,
        "UPDATE feeds SET health = jsonb_set(
             health::jsonb, '{data,clock_watch,first_seen}', to_jsonb(now() - interval '2 hours'))",
    );
}

/// The type, operator and cause of each event, sorted.
fn notices(program: &Endpoint) -> Vec<String> {
    let notice = |event: Value| {
        let data = &event["data"];
        format!("{} {} {}", event["type"], data["operator"], data["cause"]).replace('"', "")
    };
    let requests = program.requests();
    let events = requests.iter().map(|request| request.json().unwrap());
    let mut notices: Vec<String> = events.map(notice).collect();
    notices.sort();
    notices
}

#[test]
fn a_stopped_clock_is_told_across_a_restart_and_a_date_of_last_change_is_not() {
    let feed = Feed::start(&[]);
    let tick = || {
        let now = Timestamp::now();
        [feed.serve("/rss", rss(now)), feed.serve("/bart", bart(now))]
    };
    let [rss_url, bart_url] = tick();
    let last_change = "2020-01-01T00:00:00Z".parse().unwrap();
    let dated_url = feed.serve("/dated", rss(last_change));
    let program = Endpoint::start("the program", |_| Ok(Reply::status(204)));
    let keys = format!("url = {:?}", program.url("/events"));
    let mut config = Config::fresh().destination("program", "webhook", &keys);
    for (id, url) in [("rss", rss_url), ("bart", bart_url), ("dated", dated_url)] {
        config = config.operator_at(id, &url, "").subscribe("program", id);
    }
    let mut service = Service::start(&config);
    service.wait_for_status("/readyz", 200);
    let count_where = |condition: &str| {
        let query = format!("SELECT operator FROM feeds WHERE {condition}");
        sql(&config, &query).len()
    };
    eventually("both clocks are known to run", || {
        tick();
        count_where("health #>> '{data,clock_watch,dating}' = 'clock'") == 2
    });
    feed.wait_for_polls(9);

    service.stop(SIGTERM);
    two_hours_pass(&config);
    service.start_again();
    let down = ["feed.down bart frozen", "feed.down rss frozen"];
    eventually("both are told as down", || notices(&program) == down);
    let state = |id: &str| service.public_get(&format!("/operators/{id}"))["state"].clone();
    assert_eq!(
        ["rss", "bart", "dated"].map(state),
        ["frozen", "frozen", "healthy"]
    );
    assert_says(
        &service.command(&["status"]).success(),
        &["1 of 3", "frozen"],
    );
    assert_says(&service.get("/operators").body, &["Frozen"]);
    let metric = r#"linewatch_feed_frozen{operator="rss"} 1"#;
    assert_says(&service.get("/metrics").body, &[metric]);

    tick();
    let back = ["feed.recovered bart frozen", "feed.recovered rss frozen"];
    eventually("both are told as back", || {
        notices(&program) == [down, back].concat()
    });
}

#[test]
fn a_feed_whose_clock_is_put_back_is_in_trouble_and_its_new_alert_is_told() {
    let [old, new] = samples();
    let webhook = Webhook::signed();
    let (before, after) = (json_feed(&[&old]), json_feed(&[&new]));
    let is_put_back = Arc::new(AtomicBool::new(false));
    let seen_by_the_feed = is_put_back.clone();
    let feed = Endpoint::start("the feed", move |_| {
        let (body, minutes) = match seen_by_the_feed.load(Ordering::Relaxed) {
            true => (&after, 5),
            false => (&before, 0),
        };
        let mut body: Value = serde_json::from_slice(body).unwrap();
        let date = Timestamp::now() - SignedDuration::from_mins(minutes);
        body["header"]["timestamp"] = date.as_second().into();
        Ok(Reply::status(200).json(&body))
    });
    let config = Config::fresh().operator_at("metro", &feed.url("/alerts"), "");
    let service = Service::start(&config.subscribed_webhook("signage", &webhook));
    webhook.inbox.wait_for(New, &old);

    is_put_back.store(true, Ordering::Relaxed);
    webhook.inbox.wait_for(New, &new);
    eventually("the feed shows as failing", || {
        service.public_get("/operators/metro")["state"] == "failing"
    });
    assert_says(&service.command(&["status"]).success(), &["dated before"]);
    feed.wait_for_requests(feed.request_count() + 4);
    assert_eq!(webhook.inbox.story(&old), [New]);
}

//! What an earlier release said to programs, this one still says.
//!
//! Each function here asks the binary a set of questions. A release's answers were saved by the
//! same function, and today's must have every saved key with the same value. They may have more.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::scene::{Release, Scene, events_at, input};
use crate::support::api::values_of;
use crate::support::endpoint::Endpoint;
use crate::support::json_lines;
use crate::support::prelude::*;
use crate::support::process::linewatch;

/// Stands for a value that differs from run to run. Its key must still be there, and not be null.
const VARIES: &str = "(varies)";

#[test]
fn the_api_gives_the_saved_answers() {
    for release in Release::all() {
        assert_keeps(&release, "api.json", &api(&release));
    }
}

#[test]
fn webhooks_get_the_saved_events() {
    for release in Release::all() {
        assert_keeps(&release, "events.json", &events(&release));
    }
}

#[test]
fn the_saved_metrics_are_served_with_their_labels() {
    for release in Release::all() {
        assert_keeps(&release, "metrics.json", &metrics(&release));
    }
}

#[test]
fn commands_print_the_saved_json() {
    for release in Release::all() {
        assert_keeps(&release, "commands.json", &commands());
    }
}

/// The dump's last poll is long past, and a feed's health is written only every few seconds.
fn resume_until_healthy(scene: &Scene) -> Service {
    let service = scene.resume();
    eventually("the feed's health is written", || {
        let metro = service.public_get("/operators/metro");
        metro["state"] == "healthy" && metro["timetable_error"].is_string()
    });
    if scene.tram.is_some() {
        eventually("both feeds' health is written", || {
            service.public_get("/operators/tram")["state"] == "healthy"
        });
    }
    service
}

/// The answer of every route that reads, about everything in the dump, and some refusals.
pub fn api(release: &Release) -> Value {
    let (scene, _) = Scene::restore(release);
    let service = resume_until_healthy(&scene);
    let mut answers = BTreeMap::new();
    let mut get = |path: &str| {
        let answer = service.admin_get(path);
        answers.insert(format!("GET {path}"), answer.clone());
        answer
    };

    for list in ["/operators", "/destinations", "/subscriptions"] {
        for id in values_of(&get(list), "id") {
            get(&format!("{list}/{id}"));
        }
    }
    for id in values_of(&get("/incidents?state=all"), "id") {
        get(&format!("/incidents/{id}"));
    }
    let first_page = get("/incidents?limit=2");
    let cursor = first_page["next_cursor"].as_str().unwrap();
    get(&format!("/incidents?limit=2&cursor={cursor}"));
    get("/incidents?state=planned");
    get("/incidents?operator=metro&route=Red&q=signal");
    get("/subscriptions?destination=screen&operator=metro");
    get("/suppressions");
    let signal = service.incident_id(&scene.alerts.signal);
    get(&format!("/destinations/partner/why/{signal}"));

    let mut deliveries = service.admin_get("/deliveries");
    deliveries["items"]
        .as_array_mut()
        .unwrap()
        .retain(|delivery| {
            let at: Timestamp = delivery["at"].as_str().unwrap().parse().unwrap();
            at < scene.began
        });
    answers.insert("GET /deliveries".to_owned(), deliveries);

    let ride = json!({
        "destination": "partner", "operator": "metro", "from": "Park Street", "to": "Quay",
    });
    let half_a_ride = json!({"destination": "partner", "operator": "metro", "to": "Quay"});
    let twin_of_the_files = json!({"destination": "signage", "operator": "metro"});
    for (request, body, status) in [
        ("POST /subscriptions", ride, 200),
        ("POST /subscriptions", twin_of_the_files, 409),
        ("POST /subscriptions", half_a_ride, 422),
        ("GET /incidents?limit=0", Value::Null, 400),
        ("GET /incidents/unknown", Value::Null, 404),
    ] {
        let answer = service.admin(request, body, status);
        answers.insert(format!("{request}, answered {status}"), answer);
    }
    answers.insert("operations".to_owned(), operations(&service));

    let mut answers = json!(answers);
    let polling = ["last_good_poll_at", "next_poll_at", "feed_updated_at"];
    mask(&mut answers, &polling);
    // `rail` goes on failing.
    mask(&mut answers["GET /operators"]["items"][1], &["failures"]);
    mask(&mut answers["GET /operators/rail"], &["failures"]);
    // The lines of `why` give times as seen from today, and a problem's wording may change.
    mask(
        &mut answers[format!("GET /destinations/partner/why/{signal}")],
        &["lines"],
    );
    let problems = answers.as_object_mut().unwrap().values_mut();
    for problem in problems.filter(|answer| answer["status"].is_number()) {
        mask(problem, &["detail"]);
    }
    answers
}

/// The id of each operation in the OpenAPI document, from which clients take their method names.
fn operations(service: &Service) -> Value {
    let document = service.public_get("/openapi.json");
    let mut ids = json!({});
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            ids[format!("{method} {path}")] = operation["operationId"].clone();
        }
    }
    ids
}

/// The events that webhooks get as the dump's incidents and outage go on to their end.
pub fn events(release: &Release) -> Value {
    let (scene, _) = Scene::restore(release);
    let alerts = &scene.alerts;
    let signage = &scene.channels.signed;
    // The dump's pager has had `feed.down` already.
    let new_pager = Endpoint::start("the new pager", |_| Ok(Reply::status(204)));
    let config = scene.config_without_timetable().destination(
        "new-pager",
        "webhook",
        &scene.admin_keys("new-pager", &new_pager),
    );
    let service = scene.resume_with(&config);
    // The outage, and the hold if the dump has one.
    let notices = 1 + usize::from(release.has_tram());
    new_pager.wait_for_requests(notices);
    service.command(&["send-test", "new-pager"]).success();
    scene.rail.recover();
    service.admin("POST /operators/rail/poll", "", 202);
    new_pager.wait_for_requests(notices + 2);

    let worse = alerts
        .signal
        .revised()
        .adding("Trains are now suspended")
        .with_no_service();
    let doors = Alert::new("doors", "Faulty doors keep a tram at Orchard")
        .on("Green")
        .at("orchard");
    let mut listed = vec![
        &alerts.flood,
        &alerts.police,
        &alerts.works,
        &alerts.bridge,
        &worse,
    ];
    scene.metro.publish(&listed);
    signage.inbox.wait_for(Update, &worse);
    listed.pop();
    scene.metro.publish(&listed);
    signage.inbox.wait_for(Cleared, &worse);
    listed.push(&doors);
    scene.metro.publish(&listed);
    signage.inbox.wait_for(New, &doors);

    let mut to_signage = events_at(signage);
    // An incident's id depends on when it opened.
    mask(to_signage.last_mut().unwrap(), &["incident"]);
    let mut events = json!({"signage": to_signage, "new-pager": events_at(&new_pager)});
    mask(&mut events, &["timestamp"]);
    events
}

/// The type of each metric, and each series with its labels.
pub fn metrics(release: &Release) -> Value {
    /// These count what is in the dump. The others count what this process has done, or time it.
    const STEADY: [&str; 7] = [
        "linewatch_database_up",
        "linewatch_destinations_suspended",
        "linewatch_feed_failing",
        "linewatch_feed_frozen",
        "linewatch_feed_stale",
        "linewatch_incidents_open",
        "linewatch_replicas",
    ];
    let (scene, _) = Scene::restore(release);
    let service = resume_until_healthy(&scene);
    // An actor's mailbox has a series only once something has been sent to it.
    let [_, _, _, _, news] = samples();
    scene.publish_as_dumped(&[&news]);
    scene.channels.signed.inbox.wait_for(New, &news);

    let mut metrics = json!({});
    for line in service.get("/metrics").body.lines() {
        let (name, value) = line.rsplit_once(' ').unwrap();
        if let Some(metric) = name.strip_prefix("# TYPE ") {
            metrics["types"][metric] = json!(value);
        } else if STEADY.iter().any(|steady| name.starts_with(steady)) {
            metrics["series"][name] = json!(value.parse::<f64>().unwrap());
        } else if !name.starts_with('#') {
            metrics["series"][name] = json!(VARIES);
        }
    }
    metrics
}

/// The output of each command that has `--json`.
pub fn commands() -> Value {
    let feed = input("polls/1.json");
    let mut check = linewatch(&["check", &feed, "--gtfs", &input("timetable"), "--json"]).json();
    // They are sentences for people, and one of them gives the feed's age.
    for warning in check["warnings"].as_array_mut().unwrap() {
        assert!(warning.is_string(), "{warning}");
        *warning = json!(VARIES);
    }

    let polls = input("polls");
    let config = input("replay.toml");
    let replay = [
        "replay",
        &polls,
        "--config",
        &config,
        "--operator",
        "metro",
        "--json",
    ];
    let lines = json_lines(&linewatch(&replay).success());
    json!({"check": check, "replay": lines})
}

/// Replaces the value of each of `keys`, at any depth, unless it is null.
fn mask(value: &mut Value, keys: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, keys)),
        Value::Object(fields) => {
            for (key, field) in fields {
                if keys.contains(&key.as_str()) && !field.is_null() {
                    *field = json!(VARIES);
                } else {
                    mask(field, keys);
                }
            }
        }
        _ => {}
    }
}

#[track_caller]
fn assert_keeps(release: &Release, file: &str, today: &Value) {
    let saved: Value = serde_json::from_str(&release.read(file)).unwrap();
    let losses = losses(file, &saved, today);
    assert!(losses.is_empty(), "\n{}", losses.join("\n"));
}

/// Describes each thing in `saved` that `today` lacks or has changed.
fn losses(path: &str, saved: &Value, today: &Value) -> Vec<String> {
    match (saved, today) {
        (Value::Object(saved), Value::Object(today)) => saved
            .iter()
            .flat_map(|(key, saved)| match today.get(key) {
                Some(today) => losses(&format!("{path} > {key}"), saved, today),
                None => vec![format!("{path} > {key} is gone")],
            })
            .collect(),
        (Value::Array(saved), Value::Array(today)) if saved.len() == today.len() => {
            let pairs = saved.iter().zip(today).enumerate();
            pairs
                .flat_map(|(index, (saved, today))| {
                    losses(&format!("{path}[{index}]"), saved, today)
                })
                .collect()
        }
        _ if saved == today => Vec::new(),
        _ => vec![format!("{path} was {saved}, and is now {today}")],
    }
}

#[test]
fn only_a_new_key_is_no_loss() {
    let saved = json!({"items": [{"id": 1, "end": null}]});
    let count = |today: Value| losses("", &saved, &today).len();

    assert_eq!(
        count(json!({"items": [{"id": 1, "end": null, "new": 2}]})),
        0
    );
    assert_eq!(count(json!({"items": [{"id": 1}]})), 1);
    assert_eq!(count(json!({"items": [{"id": "1", "end": null}]})), 1);
    assert_eq!(count(json!({"items": []})), 1);
}

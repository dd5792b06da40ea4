//! Saves what a release stores and says. `tests/dumps/README.md` says when and how to run it.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;

use super::answers;
use super::scene::{HELD_TEAM, OAUTH_TEAM, Outside, Release, Scene, dumps, events_at, input};
use super::tram::Tram;
use crate::support::api::values_of;
use crate::support::inbox::Inbox;
use crate::support::postgres;
use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::slack::{HOME_TEAM, Install};

/// A workspace that has removed the app.
const RETIRED_TEAM: &str = "T0004";

#[test]
#[ignore = "run once for each release"]
fn save_the_release() {
    let name_and_version = linewatch(&["--version"]).success();
    let version = name_and_version.split_whitespace().last().unwrap();
    let release = Release(dumps().join(version));
    fs::create_dir(&release.0).expect("a saved release is never replaced");

    let scene = Scene::of(&release);
    let outside = fill_the_database(&scene);
    fs::write(release.0.join("database.sql"), dump(&scene.database_url)).unwrap();
    save(&release, "outside.json", outside);

    save(&release, "api.json", answers::api(&release));
    save(&release, "events.json", answers::events(&release));
    save(&release, "metrics.json", answers::metrics(&release));
    save(&release, "commands.json", answers::commands());
    fs::write(dumps().join(format!("{version}-catalog.txt")), catalog()).unwrap();
}

/// A line for each entry: its id, and the variables that hold its keys.
fn catalog() -> String {
    let catalog: toml::Table = include_str!("../../../config/catalog.toml")
        .parse()
        .unwrap();
    let mut lines = String::new();
    for entry in catalog["operators"].as_array().unwrap() {
        let keys = ["key", "gtfs_key", "trip_key"].map(|key| entry.get(key));
        let variables = keys.into_iter().flatten().map(|key| &key["variable"]);
        let variables = BTreeSet::from_iter(variables.filter_map(toml::Value::as_str));
        let words = Vec::from_iter(entry["id"].as_str().into_iter().chain(variables));
        lines += &(words.join(" ") + "\n");
    }
    lines
}

fn save(release: &Release, name: &str, content: impl Serialize) {
    let text = serde_json::to_string_pretty(&content).unwrap();
    fs::write(release.0.join(name), text + "\n").unwrap();
}

fn fill_the_database(scene: &Scene) -> Outside {
    let tram = scene.tram.as_ref().unwrap();
    let tram_leaves = Timestamp::now() + SignedDuration::from_mins(25);
    tram.serve_timetable(tram_leaves);
    let mut service = Service::start(&scene.config(&input("timetable")));
    for operator in ["metro", "tram"] {
        service.wait_for_log(&["loaded the", "routes=", operator]);
    }
    scene.metro.wait_for_polls(2);

    subscribe_in_chat(scene, &service);
    subscribe_by_api(scene, &service);
    tell_of_incidents(scene, &service);
    hold_and_retire(scene, tram, &service);
    tell_of_a_cancellation(scene, tram, tram_leaves, &service);
    leave_a_question_open(scene, &service);
    move_dates(scene, &mut service);
    wait_until_the_outage_is_told(scene);
    die_while_sending(scene, &mut service);

    let root = |inbox: Inbox| inbox.wait_for(New, &scene.alerts.signal).id;
    let history = |inbox: Inbox| {
        inbox
            .messages()
            .into_iter()
            .filter_map(|message| message.id)
            .collect()
    };
    let unanswered = scene.channels.signed.requests().pop().unwrap();
    Outside {
        oauth_token: scene.channels.slack.token_of(OAUTH_TEAM).unwrap(),
        slack_history: scene.slack_inboxes().map(history).into(),
        slack_roots: scene.slack_inboxes().into_iter().filter_map(root).collect(),
        unanswered_id: unanswered.header("webhook-id").unwrap().to_owned(),
        unanswered_body: String::from_utf8(unanswered.body.to_vec()).unwrap(),
    }
}

/// Subscriptions with real windows follow the Orange Line, which has no alerts, so that the hour
/// at which a test runs makes no difference.
fn subscribe_in_chat(scene: &Scene, service: &Service) {
    let ada = scene
        .person(service, HOME_TEAM, "UADA")
        .living_in("Europe/Oslo");
    ada.say("subscribe metro from park street to quay");
    ada.say("subscribe metro blue");
    ada.say("subscribe metro orange weekdays 7:30-9:30 in Europe/Oslo with elevators");

    let bo = scene.person(service, HOME_TEAM, "UBO");
    bo.say("subscribe metro at museum");
    assert_says(&bo.say("pause for 2 weeks"), &["Paused"]);
    // Chat refuses a pause of over a year, and this one must outlast the tests.
    let bos = service.admin_get("/subscriptions?destination=slack:T0001:UBO");
    pause_for_good(service, &values_of(&bos, "id")[0]);

    Install::complete(service, &scene.channels.slack, OAUTH_TEAM);
    let cy = scene
        .person(service, OAUTH_TEAM, "UCY")
        .in_channel("C0SHARED");
    cy.say("subscribe metro red line");
}

fn pause_for_good(service: &Service, subscription: &str) {
    let pause = json!({"paused_until": "2090-01-02"});
    service.admin(&format!("PATCH /subscriptions/{subscription}"), pause, 200);
}

fn subscribe_by_api(scene: &Scene, service: &Service) {
    let url = format!("http://partner.invalid/hooks/{SECRET}");
    let destinations = [
        json!({"id": "partner", "kind": "webhook", "url": url, "secret": scene.partner.secret}),
        json!({"id": "retired", "kind": "webhook", "url": url}),
        json!({"id": "screen", "kind": "console"}),
    ];
    for destination in destinations {
        service.admin("POST /destinations", destination, 201);
    }
    let subscriptions = [
        json!({"destination": "partner", "operator": "metro", "from": "Park Street", "to": "Quay"}),
        json!({"destination": "retired", "operator": "metro", "routes": ["Yellow"]}),
        json!({
            "destination": "screen", "operator": "metro", "routes": ["Orange Line"],
            "stops": ["Canal Wharf"], "when": ["sat 10:00-14:00", "2090-01-09"], "lead": "30m",
        }),
        json!({
            "destination": "screen", "operator": "metro", "stops": ["Museum", "quay"],
            "paused_until": "2090-01-02",
        }),
    ];
    for subscription in subscriptions {
        service.admin("POST /subscriptions", subscription, 201);
    }
}

/// Each alert is published once the one before it has been told, which keeps them out of briefings.
fn tell_of_incidents(scene: &Scene, service: &Service) {
    let alerts = &scene.alerts;
    let signage = &scene.channels.signed.inbox;

    scene.partner.fail_next(Reply::status(410));
    scene.metro.publish(&[&alerts.police]);
    signage.wait_for(New, &alerts.police);
    eventually("`retired` is suspended", || {
        service.admin_get("/destinations/retired")["state"] == "suspended"
    });

    let mut listed = vec![&alerts.police];
    for alert in [&alerts.flood, &alerts.works, &alerts.tree, &alerts.signal] {
        listed.push(alert);
        scene.metro.publish(&listed);
        signage.wait_for(New, alert);
    }
    for inbox in scene.slack_inboxes() {
        inbox.wait_for(New, &alerts.signal);
    }

    let revised = alerts.signal.revised();
    scene
        .metro
        .publish(&[&revised, &alerts.flood, &alerts.police, &alerts.works]);
    signage.wait_for(Cleared, &alerts.tree);
    for inbox in scene.slack_inboxes() {
        inbox.wait_for(Update, &revised);
    }

    scene
        .person(service, HOME_TEAM, "UADA")
        .say("mute flooding");
    let muting = json!({
        "destination": "screen", "operator": "metro", "routes": ["Blue"],
        "mute": [service.incident_id(&alerts.flood)],
    });
    service.admin("POST /subscriptions", muting, 201);
    let police = service.incident_id(&alerts.police);
    service.admin(&format!("PUT /suppressions/{police}"), "", 204);
    scene.metro.wait_for_polls(3);
}

/// The alerts of `tram` are told by mail, and are the first that the held workspace misses.
fn hold_and_retire(scene: &Scene, tram: &Tram, service: &Service) {
    let slack = &scene.channels.slack;
    let [_, leaver] = [(HELD_TEAM, "UED"), (RETIRED_TEAM, "UFAY")].map(|(team, id)| {
        Install::complete(service, slack, team);
        let person = scene.person(service, team, id);
        person.say("subscribe tram hill line");
        person
    });
    slack.revoke(RETIRED_TEAM);
    leaver.cause_event(json!({"type": "app_uninstalled"}));
    eventually("it is retired", || {
        service.admin_get("/destinations/slack:T0004:UFAY")["state"] == "retired"
    });

    slack.refuse(HELD_TEAM, Some("account_inactive"));
    for (feed, alert) in [(&tram.north, &tram.closure), (&tram.south, &tram.power)] {
        feed.publish(&[alert]);
        scene.channels.mail.inbox.wait_for(New, alert);
    }
    wait_for_event(scene, "sending.held");
}

fn tell_of_a_cancellation(scene: &Scene, tram: &Tram, leaves: Timestamp, service: &Service) {
    tram.cancel_the_tram_to_harbour();
    let ride = json!({
        "destination": "phone", "operator": "tram", "from": "Mill", "to": "Harbour",
        "when": [leaves.strftime("daily %H:%M").to_string()], "late": "10m",
    });
    let added = service.admin("POST /subscriptions", ride, 201);
    eventually("the rider is told", || {
        scene.channels.ntfy.inbox.has(&["cancelled"])
    });
    // Otherwise the trip feed would be polled only at some hours of the day.
    pause_for_good(service, added["id"].as_str().unwrap());
}

fn leave_a_question_open(scene: &Scene, service: &Service) {
    let di = scene.person(service, HOME_TEAM, "UDI");
    di.say("subscribe tram shore line");
    assert_says(&di.say("subscribe metro from canal wharf"), &["?"]);
}

/// These dates, and the end of the last replica's lease, are all that the release did not write.
fn move_dates(scene: &Scene, service: &mut Service) {
    // Riders hear of an outage only after 30 minutes.
    const EARLIER: &str = "UPDATE feeds SET failing_since = failing_since - interval '1 hour'";
    // What would otherwise expire, or fall due, between one test and a later one.
    const LATER: &str = r#"
        UPDATE conversations SET
            expires_at = '2090-01-02Z',
            body = regexp_replace(
                body::text, '"at":"[^"]+"', '"at":"2090-01-01T00:00:00Z"', 'g')::json;
        UPDATE holds SET next_trial = '2090-01-01Z' WHERE next_trial IS NOT NULL;
        UPDATE destinations SET presence_changed_at = '2090-01-01Z' WHERE retired_with IS NOT NULL;
        UPDATE timetable_sources SET due_at = '2090-01-01Z'"#;

    service.stop(SIGTERM);
    postgres::execute(&scene.database_url, EARLIER);
    postgres::execute(&scene.database_url, LATER);
    // Those who follow `rail` have timers for the date that it had.
    let announce = "UPDATE operators SET unannounced = '{*}' WHERE id = 'rail'";
    postgres::execute(&scene.database_url, announce);
    service.start_again();
}

fn wait_for_event(scene: &Scene, kind: &str) {
    eventually(&format!("the pager gets {kind}"), || {
        events_at(&scene.pager).iter().any(|it| it["type"] == kind)
    });
}

fn wait_until_the_outage_is_told(scene: &Scene) {
    wait_for_event(scene, "feed.down");
    eventually("the riders of `rail` are told", || {
        scene.channels.slack_channel.has(&["rail"])
    });
    scene.metro.wait_for_polls(2);
}

fn die_while_sending(scene: &Scene, service: &mut Service) {
    let receivers = [&scene.channels.signed, &scene.channels.teams];
    for receiver in receivers {
        receiver.accept_next_then_hang();
    }
    scene.publish_as_dumped(&[]);
    for receiver in receivers {
        receiver.inbox.wait_for(New, &scene.alerts.bridge);
    }
    service.kill();
    postgres::execute(
        &scene.database_url,
        "UPDATE replicas SET expires_at = now()",
    );
}

fn dump(database_url: &str) -> String {
    let output = Command::new("pg_dump")
        .args([
            "--inserts",
            "--no-owner",
            "--no-privileges",
            "--no-toast-compression",
            // As after a crash. What they hold is of use for minutes.
            "--no-unlogged-table-data",
        ])
        .arg(database_url)
        .output()
        .expect("pg_dump should be on the PATH");
    assert!(output.status.success(), "pg_dump failed: {output:?}");
    // Comments name this machine's PostgreSQL, and backslash commands need psql.
    let is_sql =
        |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\');
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines()
        .filter(is_sql)
        .flat_map(|line| [line, "\n"])
        .collect()
}

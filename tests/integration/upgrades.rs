//! What an earlier release stored opens, whole, in this one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::postgres::{self, Postgres};
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};

/// The same as when the dumps were made, so none of this may change.
struct Scene {
    feed: Feed,
    channels: Channels,
    database_url: String,
    open: Alert,
    ended: Alert,
}

fn dumps() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dumps")
}

impl Scene {
    fn new() -> Self {
        let open = Alert::new("open", "Trains are late after a signal fault at Quay").on("Red");
        let ended = Alert::new("ended", "Buses replace the ferry while fog lasts").on("Blue");
        let database_url = Postgres::shared().create_database();
        Self {
            feed: Feed::start(&[&open]),
            channels: Channels::start(),
            database_url,
            open,
            ended,
        }
    }

    fn start(&self, gtfs: &str) -> Service {
        let Channels {
            slack,
            slack_webhook,
            signed,
            ..
        } = &self.channels;
        let database = format!(
            "url = {:?}\nretention = \"3650d\"\nencryption_key = {:?}",
            self.database_url,
            "k".repeat(32)
        );
        let credentials = format!(
            "bot_token = {:?}\nsigning_secret = {:?}",
            Slack::bot_token(),
            Slack::signing_secret()
        );
        let config = Config {
            text: String::new(),
            env: Vec::new(),
            flags: Vec::new(),
        }
        .table("[server]", "listen = \"127.0.0.1:0\"")
        .table("[database]", &database)
        .table(
            "[slack]",
            &format!("api_url = {:?}\n{credentials}", slack.url("/api")),
        )
        .operator_at(
            "metro",
            &self.feed.alerts_url(),
            &format!("gtfs = {gtfs:?}"),
        )
        .webhook("office", slack_webhook)
        .webhook("signage", signed)
        .subscribe("office", "metro")
        .subscribe("signage", "metro");
        let service = Service::start(&config);
        service.wait_for_status("/readyz", 200);
        service
    }

    fn rider<'a>(&'a self, service: &Service) -> Person<'a> {
        Person::new(
            &self.channels.slack,
            Transport::Http(service.url("/slack/events")),
            HOME_TEAM,
            "URIDER",
        )
    }
}

#[test]
fn every_releases_dump_opens_and_its_threads_go_on() {
    let files = fs::read_dir(dumps())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "sql"))
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let scene = Scene::new();
        let Channels {
            slack,
            slack_webhook,
            signed,
            ..
        } = &scene.channels;
        postgres::execute(&scene.database_url, &fs::read_to_string(&file).unwrap());
        // The static GTFS is gone, so names can only come from the dump.
        let service = scene.start(&scene.feed.serve("/gtfs.zip", Reply::status(404)));
        scene.feed.wait_for_polls(3);

        let rider = scene.rider(&service);
        assert!(
            rider.say("list").contains("from Park Street to Quay"),
            "{file:?}"
        );
        assert!(
            rider.say("why signal fault").contains("Last told"),
            "{file:?}"
        );
        assert!(
            service
                .get("/api/v1/incidents?state=ended")
                .body
                .contains("Buses replace the ferry"),
            "{file:?}"
        );

        // This stand-in never saw the first message, so it only has to be asked for a reply to it.
        slack.fail(Reply::status(503));
        scene.feed.publish(&[]);
        for inbox in [&slack_webhook.inbox, &signed.inbox] {
            inbox.wait_for(Cleared, &scene.open);
            assert_eq!(inbox.messages().len(), 1, "{file:?} had something repeated");
        }
        eventually("the all-clear is a reply in the old thread", || {
            slack
                .requests()
                .iter()
                .any(|request| String::from_utf8_lossy(&request.body).contains("thread_ts"))
        });
    }
}

#[test]
#[ignore = "run once for each release"]
fn make_the_dump() {
    let scene = Scene::new();
    let mut service = scene.start(dumps().join("gtfs").to_str().unwrap());
    service.wait_for_log(&["loaded the static GTFS"]);
    let rider = scene.rider(&service);
    rider.say("subscribe metro from park street to quay");
    rider.inbox().wait_for(New, &scene.open);
    scene.feed.publish(&[&scene.open, &scene.ended]);
    scene.channels.signed.inbox.wait_for(New, &scene.ended);
    rider.say("mute ferry");
    scene.feed.publish(&[&scene.open]);
    scene.channels.signed.inbox.wait_for(Cleared, &scene.ended);
    scene
        .channels
        .slack_webhook
        .inbox
        .wait_for(Cleared, &scene.ended);
    service.stop(SIGTERM);

    let portable = [
        "--inserts",
        "--no-owner",
        "--no-privileges",
        "--no-toast-compression",
    ];
    let dump = Command::new("pg_dump")
        .args(portable)
        .arg(&scene.database_url)
        .output();
    let dump = String::from_utf8(dump.unwrap().stdout).unwrap();
    // Comments name this machine's PostgreSQL, and backslash commands need psql.
    let statements = dump
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\'));
    let file = dumps().join(format!("{}.sql", env!("CARGO_PKG_VERSION")));
    assert!(!file.exists(), "a release's dump is never replaced");
    fs::write(
        file,
        statements
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    )
    .unwrap();
}

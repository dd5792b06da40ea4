//! The app package, and `send-test` for a destination in the file.

use std::fs::File;
use std::io::Read;

use serde_json::Value;

use super::connector::{APP_ID, Connector};
use super::tenant::TEAM;
use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::scratch;

#[test]
fn the_package_has_the_manifest_and_icons_of_the_right_sizes() {
    let out = scratch::folder().join("app.zip");
    let build = |url, id| {
        linewatch(&[
            "teams-package",
            "--url",
            url,
            "--app-id",
            id,
            "--out",
            out.to_str().unwrap(),
        ])
    };
    build("http://alerts.example", APP_ID).assert_failure(2, &["https"]);
    build("https://alerts.example", "my-app").assert_failure(2, &["GUID"]);
    assert_says(
        &build("https://alerts.example/", APP_ID).success(),
        &["https://alerts.example/teams/messages"],
    );

    let mut zip = zip::ZipArchive::new(File::open(&out).unwrap()).unwrap();
    let manifest: Value = serde_json::from_reader(zip.by_name("manifest.json").unwrap()).unwrap();
    assert_eq!(manifest["bots"][0]["botId"], APP_ID);
    for (icon, side) in [("color", 192u32), ("outline", 32)] {
        let mut header = [0; 24];
        let name = manifest["icons"][icon].as_str().unwrap();
        zip.by_name(name).unwrap().read_exact(&mut header).unwrap();
        assert_eq!(&header[1..4], b"PNG");
        // The width and the height.
        assert_eq!(header[16..], side.to_be_bytes().repeat(2));
    }
}

#[test]
fn send_test_proves_a_destination_or_says_what_is_wrong() {
    let teams = Connector::start();
    let feed = Feed::start(&[]);
    let config = teams
        .configure(Config::fresh().operator("metro", &feed))
        .destination("team", "teams", &format!("channel = {TEAM:?}"))
        .destination("typo", "teams", "channel = \"general\"");
    let send = |id, secret: &str| {
        let config = config.clone().env("TEAMS_SECRET", secret);
        config.command(&["send-test", id])
    };

    assert_says(&send("team", SECRET).success(), &["delivered"]);
    teams.wait_for(TEAM, "linewatch is connected");
    send("typo", SECRET).assert_failure(1, &["ConversationNotFound", "check its id"]);
    send("team", &format!("old-{SECRET}")).assert_failure(1, &["invalid_client", "app_secret"]);
}

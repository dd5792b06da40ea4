//! `linewatch chat`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::process::Process;
use crate::support::{json_lines, scratch};

struct Chat {
    process: Process,
    answered: usize,
}

impl Chat {
    /// With no database and no destination.
    fn start(feed: &Feed, gtfs: &str, flags: &[&str]) -> Self {
        let keys = format!("gtfs = {gtfs:?}\ntimezone = 'Asia/Tokyo'");
        let config = Config::default().operator_at("metro", &feed.alerts_url(), &keys);
        let file = scratch::file("linewatch.toml", &config.text);
        let args = [&["chat", "--config", &file], flags].concat();
        Self {
            process: Process::spawn_reading(&args, &[], Stdio::piped()),
            answered: 0,
        }
    }

    #[track_caller]
    fn say(&mut self, typed: impl AsRef<[u8]>) -> Value {
        self.process.write(&[typed.as_ref(), b"\n"].concat());
        self.answered += 1;
        let output = eventually_some("the line is answered", || {
            Some(self.process.output()).filter(|it| it.matches('\n').count() >= self.answered)
        });
        json_lines(&output).remove(self.answered - 1)
    }

    #[track_caller]
    fn end(mut self) -> String {
        self.process.end_input();
        self.process.finish().success()
    }
}

fn timetable() -> String {
    let routes = ["route_id,route_long_name,route_type", "Red,Red Line,1"];
    let stops = ["stop_id,stop_name", "pk,Park Street", "qy,Quay"];
    let trips = ["route_id,trip_id,direction_id", "Red,out,0", "Red,back,1"];
    let calls = ["out,pk,1", "out,qy,2", "back,qy,1", "back,pk,2"];
    let calls = [&["trip_id,stop_id,stop_sequence"][..], &calls].concat();
    let archive = gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &calls),
    ]);
    scratch::file("gtfs.zip", archive)
}

#[test]
fn json_shows_the_commutes_and_all_that_they_watch_until_the_person_is_forgotten() {
    let feed = Feed::start(&[]);
    let mut chat = Chat::start(&feed, &timetable(), &["--json"]);

    let answer = chat.say("Park Street to Quay weekdays 8-9am, back 5-6pm");
    assert_eq!(answer["understood"], true, "{answer}");
    assert_eq!(answer["level"], "normal");
    assert_eq!(answer["commutes"][0]["from"], "Park Street");
    let upcoming = answer["upcoming"].as_array().unwrap();
    assert!(upcoming.is_sorted_by_key(|it| it["start"].as_str()));
    for (time, from, to) in [
        ("T08:00:00+09:00", "pk", "qy"),
        ("T17:00:00+09:00", "qy", "pk"),
    ] {
        let starts_then = |it: &&Value| it["start"].as_str().unwrap().ends_with(time);
        let travels = Vec::from_iter(upcoming.iter().filter(starts_then));
        assert!((10..=11).contains(&travels.len()), "{answer}");
        let leg = json!({"operator": "metro", "routes": ["Red"], "from": from, "to": to});
        assert_eq!(travels[0]["legs"], json!([leg]));
    }

    assert_eq!(chat.say("quieter")["level"], "major");
    assert_eq!(chat.say("undo")["level"], "normal");
    assert_says(&chat.say("test").to_string(), &["sends nothing"]);
    assert_eq!(chat.say("forget me")["commutes"], json!([]));
    assert_eq!(chat.say("undo")["upcoming"], json!([]));
    chat.end();
}

#[test]
fn a_verdict_follows_the_feed_as_it_changes_and_fails() {
    let feed = Feed::start(&[]);
    let mut chat = Chat::start(&feed, &timetable(), &["--json"]);
    let mut wait_for = |verdict: &str| {
        eventually(&format!("the line is {verdict}"), || {
            chat.say("is the red line running?")["verdict"] == verdict
        });
    };
    wait_for("clear");
    feed.fail(Reply::status(503));
    wait_for("unknown");
    let closure = Alert::new("shut", "No trains are running").on("Red");
    feed.publish(&[&closure.with_no_service()]);
    feed.recover();
    wait_for("disrupted");
}

#[test]
fn any_bytes_get_one_answer_a_line_even_if_nothing_could_be_loaded() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(503));
    let broken = scratch::file("gtfs.zip", "not an archive");
    let mut chat = Chat::start(&feed, &broken, &["--json", "--timezone", "Europe/Oslo"]);

    let huge = "從公園街 to ".repeat(50_000);
    let lines: [&[u8]; 4] = [b"\xff\xfe\0\x1b[2J\r", b"", huge.as_bytes(), b"status red"];
    for line in lines {
        let answer = chat.say(line);
        assert_ne!(answer["reply"], "");
        assert_ne!(answer["verdict"], "clear");
        assert_eq!(answer["commutes"], json!([]));
    }
    assert_eq!(json_lines(&chat.end()).len(), lines.len());
}

#[test]
fn plain_answers_hold_no_commands_to_the_terminal() {
    let feed = Feed::start(&[]);
    let mut chat = Chat::start(&feed, &timetable(), &[]);
    chat.process
        .write(b"from \x1b[2J to Quay\nsubscribe metro red");

    let output = chat.end();
    assert_says(&output, &["Red Line"]);
    assert_lacks(&output, &["\x1b"]);
}

#[test]
fn a_line_is_not_clear_while_one_of_its_operators_feeds_is_down() {
    let [rail, bus] = [Feed::start(&[]), Feed::start(&[])];
    let (urls, gtfs) = ([rail.alerts_url(), bus.alerts_url()], timetable());
    let keys = format!("id = 'metro'\nurl = {urls:?}\ngtfs = {gtfs:?}");
    let config = Config::default().table("[[operators]]", &keys);
    let file = scratch::file("linewatch.toml", &config.text);
    let ask = || {
        let args = ["chat", "--config", &file, "--json"];
        let mut chat = Chat {
            process: Process::spawn_reading(&args, &[], Stdio::piped()),
            answered: 0,
        };
        let answer = chat.say("is the Red Line running?");
        chat.end();
        answer
    };
    assert_eq!(ask()["verdict"], "clear");
    bus.fail(Reply::status(503));
    let answer = ask();
    assert_eq!(answer["verdict"], "unknown");
    assert_says(answer["reply"].as_str().unwrap(), &["Feed 2 of the 2"]);
}

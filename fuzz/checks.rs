//! What must hold for any input of each parser. What is read is also used, since a wild number may
//! do its harm only later. The integration tests run these on the seeds.

use std::path::Path;
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use linewatch::config::{self, Reading};
use linewatch::feeds::{self, Interpreter, timetable};
use linewatch_core::commute::{Audience, Destination, OperatorView, Spec, Subscription, Window};
use linewatch_core::fixtures::town::{Chat, TIMETABLES};
use linewatch_core::incident::Poll;
use linewatch_core::live::Published;
use linewatch_core::message;
use linewatch_core::simulation::Simulation;
use linewatch_core::transit::{Snapshot, Timetable};
use serde_json::{Value, json};

pub type Check = fn(&[u8]);

pub const ALL: [(&str, Check); 7] = [
    ("alerts", alerts),
    ("alert-text", alert_text),
    ("trips", trips),
    ("timetable", timetable),
    ("windows", windows),
    ("config", configuration),
    ("conversation", conversation),
];

const OPERATORS: &str = r#"
    [[operators]]
    id = "detected"
    url = "https://example.org/"
    timezone = "Europe/Paris"

    [[operators]]
    id = "mapped"
    url = "https://example.org/"
    timezone = "Europe/Paris"
    format = "json"
    mapping = { list = ".", id = "id", header = "title", routes = "routes", start = "start" }
"#;

static READINGS: LazyLock<Vec<Reading>> = LazyLock::new(|| {
    let config = config::parse(OPERATORS, Path::new("fuzz.toml"), &|_| None).unwrap();
    config
        .operators
        .iter()
        .map(|it| it.reading.clone())
        .collect()
});

fn now() -> Timestamp {
    "2027-01-04T07:30+01".parse().unwrap()
}

fn town() -> Timetable {
    let (network, schedule) = TIMETABLES[0].clone();
    Timetable {
        network,
        schedule: Some(schedule),
        ..Timetable::default()
    }
}

/// People and a program that subscribe with each of `keys`, to the operator "metro".
fn riders(timetable: Timetable, keys: &[Value]) -> Simulation {
    let subscription = |(id, keys): (usize, &Value)| {
        let mut keys = keys.clone();
        keys["destination"] = "me".into();
        keys["operator"] = "metro".into();
        let spec: Spec = serde_json::from_value(keys).ok()?;
        spec.check().ok()?;
        Some(Subscription::new(id.to_string(), spec))
    };
    let destination = |audience: Audience| Destination {
        id: format!("{audience:?}"),
        audience,
        subscriptions: keys.iter().enumerate().filter_map(subscription).collect(),
        ..Destination::default()
    };
    let mut simulation = Simulation::new(
        [Audience::Threaded, Audience::Machine]
            .map(destination)
            .into(),
    );
    simulation.add_operator(OperatorView {
        id: "metro".into(),
        zone: "Europe/Paris".parse().unwrap(),
        ..OperatorView::default()
    });
    simulation.set_timetable("metro", timetable, now());
    simulation
}

/// Polls `snapshot` and then an empty feed, and puts every message into words.
fn tell(simulation: &mut Simulation, snapshot: &Snapshot) {
    let interval = SignedDuration::from_mins(1);
    let empty = Snapshot::default();
    for (minute, listed) in (0..).zip([snapshot, snapshot, &empty, &empty, &empty]) {
        let at = now() + interval * minute;
        simulation.poll("metro", Some(listed), Poll { at, interval });
        for sent in simulation.advance(at) {
            assert!(!message::card(&sent.message).title.is_empty());
            serde_json::from_str::<Value>(&message::event(&sent.message)).unwrap();
        }
    }
}

fn alerts(body: &[u8]) {
    let timetable = town();
    feeds::body_digest(body);
    for reading in READINGS.iter() {
        let mut interpreter = Interpreter::new(reading, &timetable.network);
        let Ok(feed) = interpreter.read(body, None, &timetable.network) else {
            continue;
        };
        let again = interpreter.read(body, None, &timetable.network).unwrap();
        assert!(feed.snapshot.alerts().eq(again.snapshot.alerts()));
        for alert in feed.snapshot.alerts() {
            assert!(!alert.header.trim().is_empty());
            assert!(
                !alert.header.contains(char::is_control),
                "{:?}",
                alert.header
            );
            assert!(
                alert
                    .url
                    .iter()
                    .all(|url| url.to_lowercase().starts_with("http"))
            );
            // PostgreSQL refuses a NUL in text.
            let stored = serde_json::to_string(alert).unwrap();
            assert!(!stored.replace("\\\\", "").contains("\\u0000"), "{stored}");
        }
        let ride = json!({"from": "ash", "to": "cross", "when": ["weekdays 7:00-9:00"]});
        let keys = [json!({"level": "everything"}), ride];
        tell(&mut riders(timetable.clone(), &keys), &feed.snapshot);
    }
}

/// The first line is the header, and the rest the description.
fn alert_text(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (header, description) = text.split_once('\n').unwrap_or((&text, ""));
    let translated = |text| json!({"translation": [{"text": text}]});
    let entity = |id, selectors| {
        json!({"id": id, "alert": {
            "header_text": translated(header), "description_text": translated(description),
            "informed_entity": selectors,
        }})
    };
    let entities = [
        entity("1", json!([{"route_id": "Gold"}])),
        entity("2", json!([])),
    ];
    alerts(
        json!({"header": {}, "entity": entities})
            .to_string()
            .as_bytes(),
    );
}

fn trips(body: &[u8]) {
    let (network, schedule) = &TIMETABLES[0];
    let Ok(poll) = feeds::predict(body, &READINGS[0], network, schedule, now()) else {
        return;
    };
    let ride = json!({"from": "ash", "to": "cross", "when": ["weekdays 7:30-8:30"], "late": "2m"});
    let published = Published {
        as_of: now(),
        predictions: poll.predictions.into(),
    };
    let mut simulation = riders(town(), &[ride]);
    for seconds in [0, 30] {
        let at = now() + SignedDuration::from_secs(seconds);
        simulation.poll_trips("metro", vec![published.clone()], at);
        for sent in simulation.advance(at) {
            message::card(&sent.message);
        }
    }
}

/// A zip, or else tables with a line such as "==stops" before each.
fn timetable(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let mut path = folder.path().to_owned();
    if input.starts_with(b"PK") {
        path.push("gtfs.zip");
        std::fs::write(&path, input).unwrap();
    }
    let mut tables: Vec<(String, Vec<u8>)> = Vec::new();
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        let is_plain = |name: &&[u8]| {
            name.len() < 20
                && name
                    .iter()
                    .all(|it| b"_abcdefghijklmnopqrstuvwxyz".contains(it))
        };
        match (
            line.trim_ascii().strip_prefix(b"==").filter(is_plain),
            tables.last_mut(),
        ) {
            (Some(name), _) => tables.push((String::from_utf8_lossy(name).into(), Vec::new())),
            (None, Some((_, rows))) => rows.extend(line),
            (None, None) => {}
        }
    }
    for (name, rows) in tables {
        std::fs::write(folder.path().join(name + ".txt"), rows).unwrap();
    }
    let Ok(timetable) = timetable::read_path(&path) else {
        return;
    };
    let mut chat = Chat::after(&[]);
    chat.simulation.set_timetable("metro", timetable, now());
    for typed in [
        "ash to dock weekdays 8am",
        "next train",
        "status",
        "stops on gold",
    ] {
        chat.say(typed);
    }
}

/// A line for each key that is written in a small language of ours.
fn windows(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let lines = Vec::from_iter(text.lines());
    for window in lines.iter().filter_map(|line| line.parse::<Window>().ok()) {
        assert_eq!(window.to_string().parse(), Ok(window));
    }
    let mut keys = json!({"from": "ash", "to": "cross"});
    for (key, value) in lines.iter().filter_map(|line| line.split_once('=')) {
        let is_list = ["when", "back", "skip", "taking"].contains(&key);
        keys[key] = if is_list {
            json!([value])
        } else {
            json!(value)
        };
    }
    let alert = linewatch_core::fixtures::alert("1", "No trains.").on_route("Gold");
    tell(
        &mut riders(town(), &[keys]),
        &linewatch_core::fixtures::snapshot(&[alert]),
    );
}

fn configuration(input: &[u8]) {
    // These would have it read this machine's files.
    let source = String::from_utf8_lossy(input)
        .replace("file", "")
        .replace("\\", "");
    let _ = config::parse(&source, Path::new("/nonexistent/fuzz.toml"), &|_| {
        Some("x".into())
    });
}

/// A line for each turn.
fn conversation(input: &[u8]) {
    let mut chat = Chat::after(&[]);
    for typed in String::from_utf8_lossy(input).lines().take(6) {
        let before = chat.commutes.clone();
        let reply = chat.say(typed);
        assert!(!reply.text().trim().is_empty());
        assert!(
            !reply.is_refusal || chat.commutes == before,
            "a refusal changed something"
        );
        for commute in &chat.commutes {
            let stored = serde_json::to_string(&commute.spec).unwrap();
            assert_eq!(serde_json::from_str::<Spec>(&stored).unwrap(), commute.spec);
            assert_eq!(commute.spec.check(), Ok(()));
        }
    }
}

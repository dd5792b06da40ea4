//! Each file in `golden/` holds records that use every field and variant. A change to a struct that
//! would lose or misread stored data fails here.

use std::collections::BTreeSet;
use std::fs;

use linewatch_core::commute::{Resolved, RideNews, Spec, Thread};
use linewatch_core::conversation::Session;
use linewatch_core::delivery::Attempt;
use linewatch_core::incident::{FeedClock, Incident, Vocabulary};
use linewatch_core::polling::Health;
use linewatch_core::transit::{Network, Schedule};
use serde_json::{Value, json};

use crate::config::{DestinationKind, Target};
use crate::store::records::{self, Record};
use crate::store::timetable_bodies;

fn lines(file: &str) -> Vec<String> {
    let path = format!("{}/src/store/golden/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    assert!(!text.is_empty(), "{path}");
    text.lines().map(str::to_owned).collect()
}

fn assert_pinned<T: Record>() {
    for line in lines(&format!("{}.{}.jsonl", T::KIND, T::VERSION)) {
        let record: T = records::decode(line.as_bytes()).unwrap();
        let stored: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(json!(records::wrap(&record)), stored, "{}", T::KIND);
    }
}

#[test]
fn every_record_is_written_back_as_it_was_read() {
    assert_pinned::<Attempt>();
    assert_pinned::<FeedClock>();
    assert_pinned::<Health>();
    assert_pinned::<Incident>();
    assert_pinned::<Network>();
    assert_pinned::<Vec<Resolved>>();
    assert_pinned::<RideNews>();
    assert_pinned::<Session>();
    assert_pinned::<Spec>();
    assert_pinned::<Thread>();
    assert_pinned::<Vocabulary>();
}

#[test]
fn every_kind_of_target_is_written_back_as_it_was_read() {
    let mut kinds = BTreeSet::new();
    for line in lines("targets.jsonl") {
        let stored: Value = serde_json::from_str(&line).unwrap();
        let target = Target::from_stored(stored.clone(), None).expect(&line);
        assert_eq!(target.to_stored(), stored);
        kinds.insert(target.kind());
    }
    assert_eq!(Vec::from_iter(kinds), DestinationKind::names());
}

#[test]
fn a_schedule_is_written_back_as_it_was_read() {
    let file = format!("{}.{}.hex", Schedule::KIND, Schedule::VERSION);
    let hex = lines(&file).concat();
    let bytes = data_encoding::HEXLOWER.decode(hex.as_bytes()).unwrap();
    let schedule = Schedule::from_bytes(&bytes).unwrap();
    assert_eq!(schedule.to_bytes(), bytes);
    // Its bytes name no fields, so a twin in JSON pins what they mean.
    let twin = lines(&format!("{}.{}.jsonl", Schedule::KIND, Schedule::VERSION));
    assert_eq!(
        records::decode::<Schedule>(twin[0].as_bytes()).unwrap(),
        schedule
    );
    let calls = schedule.trip("t").unwrap().calls();
    let calls = calls.map(|it| (it.stop, it.sequence, it.arrival, it.departure, it.picks_up));
    let expected = [
        ("a", 1, 28_800, 28_830, true),
        ("b", 5, 29_100, 29_100, false),
    ];
    assert_eq!(Vec::from_iter(calls), expected);
}

#[test]
fn another_version_is_refused_as_that() {
    let error = records::decode::<Thread>(br#"{"v":2,"data":[]}"#).unwrap_err();
    assert!(error.contains("it has version 2"), "{error}");
    assert!(records::decode::<Thread>(b"{}").is_err());
}

#[test]
fn equal_timetables_give_equal_bytes() {
    let encoded = || {
        let mut network = Network::default();
        network
            .trips
            .extend((0..100).map(|number| (format!("trip {number}"), 0)));
        timetable_bodies::encode(&network).unwrap()
    };
    assert_eq!(encoded(), encoded());
    assert_eq!(
        timetable_bodies::decode(Network::VERSION, &encoded())
            .unwrap()
            .trips
            .len(),
        100
    );
}

//! Each file in `golden/` holds records that use every field and variant. A change to a struct that
//! would lose or misread stored data fails here.

use std::collections::BTreeSet;
use std::fs;

use linewatch_core::commute::{Resolved, RideNews, Spec, Thread};
use linewatch_core::conversation::Session;
use linewatch_core::delivery::Attempt;
use linewatch_core::incident::{FeedClock, Incident, Vocabulary};
use linewatch_core::live::Predictions;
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

/// A variant, with all those of its enum, which tell it from a namesake in another.
type Variant = (String, Vec<String>);

#[derive(Default)]
struct Variants {
    in_files: BTreeSet<Variant>,
    /// Those that can be stored, of each enum that the files hold.
    storable: BTreeSet<Variant>,
}

impl Variants {
    /// Finds the enums in a record by spoiling each value in turn, since the refusal of an unknown
    /// variant lists the known ones.
    fn note<T: Record>(&mut self, stored: &Value) {
        for (pointer, name) in possible_variants(stored, "") {
            let with = |name: &str| {
                let mut changed = stored.clone();
                *changed.pointer_mut(&pointer).unwrap() = json!(name);
                changed
            };
            let refusal = written_back::<T>(&with("?")).err().unwrap_or_default();
            let Some(list) = refusal.strip_prefix("unknown variant `?`") else {
                continue;
            };
            let all = Vec::from_iter(list.split('`').skip(1).step_by(2).map(str::to_owned));
            for other in &all {
                // An alias, or a default that is left out, is never stored. One with data is refused.
                let changed = with(other);
                if written_back::<T>(&changed)
                    .ok()
                    .is_none_or(|it| it == changed)
                {
                    self.storable.insert((other.clone(), all.clone()));
                }
            }
            self.in_files.insert((name, all));
        }
    }
}

/// The JSON pointer and the name of each string, and of each object with one key.
fn possible_variants(value: &Value, pointer: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    match value {
        Value::String(name) => found.push((pointer.to_owned(), name.clone())),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                found.extend(possible_variants(item, &format!("{pointer}/{index}")));
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                found.extend((fields.len() == 1).then(|| (pointer.to_owned(), key.clone())));
                found.extend(possible_variants(field, &format!("{pointer}/{key}")));
            }
        }
        _ => {}
    }
    found
}

fn written_back<T: Record>(stored: &Value) -> Result<Value, String> {
    let record: T = records::decode(stored.to_string().as_bytes())?;
    Ok(json!(records::wrap(&record)))
}

fn assert_pinned<T: Record>(variants: &mut Variants) {
    for line in lines(&format!("{}.{}.jsonl", T::KIND, T::VERSION)) {
        let stored: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(written_back::<T>(&stored).unwrap(), stored, "{}", T::KIND);
        variants.note::<T>(&stored);
    }
}

#[test]
fn every_record_is_written_back_as_it_was_read_and_every_variant_is_among_them() {
    let mut variants = Variants::default();
    assert_pinned::<Attempt>(&mut variants);
    assert_pinned::<FeedClock>(&mut variants);
    assert_pinned::<Health>(&mut variants);
    assert_pinned::<Incident>(&mut variants);
    assert_pinned::<Network>(&mut variants);
    assert_pinned::<Predictions>(&mut variants);
    assert_pinned::<Vec<Resolved>>(&mut variants);
    assert_pinned::<RideNews>(&mut variants);
    assert_pinned::<Session>(&mut variants);
    assert_pinned::<Spec>(&mut variants);
    assert_pinned::<Thread>(&mut variants);
    assert_pinned::<Vocabulary>(&mut variants);

    assert!(variants.storable.iter().any(|(name, _)| name == "for-good"));
    let missing = Vec::from_iter(variants.storable.difference(&variants.in_files));
    assert!(missing.is_empty(), "no golden file has {missing:?}");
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

/// The bytes name no fields, so a twin in JSON pins what they mean.
fn bytes_and_twin<T: Record>() -> (Vec<u8>, T) {
    let hex = lines(&format!("{}.{}.hex", T::KIND, T::VERSION)).concat();
    let bytes = data_encoding::HEXLOWER.decode(hex.as_bytes()).unwrap();
    let twin = lines(&format!("{}.{}.jsonl", T::KIND, T::VERSION));
    (bytes, records::decode(twin[0].as_bytes()).unwrap())
}

#[test]
fn predictions_are_written_back_as_they_were_read() {
    let (bytes, twin) = bytes_and_twin::<Predictions>();
    assert_eq!(twin.to_bytes(), bytes);
    assert_eq!(Predictions::from_bytes(&bytes), Ok(twin));
}

#[test]
fn a_schedule_is_written_back_as_it_was_read() {
    let (bytes, twin) = bytes_and_twin::<Schedule>();
    let schedule = Schedule::from_bytes(&bytes).unwrap();
    assert_eq!(schedule.to_bytes(), bytes);
    assert_eq!(schedule, twin);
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

#[test]
fn resolved_names_are_read_past_a_later_releases_field() {
    let stored = br#"{"v":1,"data":[{"routes":{},"stops":{},"later":1}]}"#;
    assert_eq!(records::decode(stored), Ok(vec![Resolved::default()]));
}

use jiff::Timestamp;
use jiff::civil::date;
use linewatch_core::fixtures::{TimetableBuilder, seeded};
use linewatch_core::live::{
    Duplicate, Event, Relationship, StopRelationship, StopUpdate, TripUpdate,
};
use proptest::prelude::*;
use prost::encoding::{bytes, int64};
use serde_json::{Value, json};

use super::support::gzip;
use crate::config::{Reading, Size};
use crate::feeds::{FeedError, predict, read_trips};

/// 2027-01-04 at 08:00 UTC.
const NOW: i64 = 1_799_049_600;

fn number(tag: u32, value: i64) -> Vec<u8> {
    let mut field = Vec::new();
    int64::encode(tag, &value, &mut field);
    field
}

fn text(tag: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut field = Vec::new();
    bytes::encode(tag, &content.as_ref().to_vec(), &mut field);
    field
}

fn message(tag: u32, fields: &[Vec<u8>]) -> Vec<u8> {
    text(tag, fields.concat())
}

fn entity(update: &[Vec<u8>]) -> Vec<u8> {
    message(2, &[text(1, "e"), message(3, update)])
}

fn trip(id: &str) -> Vec<u8> {
    message(1, &[text(1, id)])
}

fn feed(entities: &[Vec<u8>]) -> Vec<u8> {
    [
        message(1, &[text(1, "2.0"), number(3, NOW)]),
        entities.concat(),
    ]
    .concat()
}

fn json_feed(entities: &Value) -> Vec<u8> {
    let feed = json!({"header": {"timestamp": NOW.to_string()}, "entity": entities});
    feed.to_string().into_bytes()
}

fn trip_ids(body: &[u8]) -> Result<Vec<String>, FeedError> {
    let mut ids = Vec::new();
    read_trips(body, |update| ids.push(update.trip_id.to_owned()))?;
    Ok(ids)
}

fn every_field_in_protobuf() -> Vec<u8> {
    let descriptor = [
        text(1, "t/1"),
        text(2, "25:10:00"),
        text(3, "20270104"),
        number(4, 6),
        text(5, "7"),
        number(6, 0),
        message(1001, &[text(1, "an extension")]),
    ];
    let first_stop = [
        number(1, 0),
        message(2, &[number(1, -90), number(3, 30)]),
        message(3, &[number(1, 0), number(2, NOW), number(4, NOW - 60)]),
        message(6, &[text(1, "elm-2"), number(3, 1), number(4, 2)]),
    ];
    feed(&[entity(&[
        message(2, &first_stop),
        message(1, &descriptor),
        message(2, &[text(4, "oak"), number(5, 1)]),
        message(2, &[number(5, 2), message(6, &[number(4, 1)])]),
        number(5, -5),
        message(
            6,
            &[text(1, "copy"), text(2, "20270105"), text(3, "08:00:00")],
        ),
    ])])
}

fn every_field_in_json() -> Value {
    json!([{"id": "e", "trip_update": {
        "trip": {"trip_id": "t/1", "start_time": "25:10:00", "start_date": 20270104,
                 "schedule_relationship": "DUPLICATED", "route_id": 7, "direction_id": 0},
        "stop_time_update": [
            {"stop_sequence": 0, "stop_id": null, "arrival": {"delay": -90.0, "uncertainty": 30},
             "departure": {"delay": 0, "time": NOW.to_string(), "scheduled_time": NOW - 60},
             "stop_time_properties":
                {"assigned_stop_id": "elm-2", "pickup_type": "NONE", "drop_off_type": 2}},
            {"stop_id": "oak", "schedule_relationship": 1, "arrival": null},
            {"schedule_relationship": "NO_DATA", "stop_time_properties": {"drop_off_type": 1}},
        ],
        "delay": "-5",
        "trip_properties": {"trip_id": "copy", "start_date": "20270105", "start_time": "08:00:00"},
    }}])
}

/// From snake_case. `capitals` is the number of the first word that gets one.
fn respelt(value: &Value, capitals: usize) -> Value {
    let name = |snake: &str| -> String {
        let word = |(index, word): (usize, &str)| match index >= capitals {
            true => word[..1].to_uppercase() + &word[1..],
            false => word.to_owned(),
        };
        snake.split('_').enumerate().map(word).collect()
    };
    match value {
        Value::Array(items) => items.iter().map(|it| respelt(it, capitals)).collect(),
        Value::Object(members) => (members.iter())
            .map(|(key, it)| (name(key), respelt(it, capitals)))
            .collect(),
        scalar => scalar.clone(),
    }
}

#[test]
fn every_field_reads_the_same_in_each_encoding() {
    let stops = [
        StopUpdate {
            sequence: Some(0),
            assigned_stop_id: "elm-2",
            arrival: Event {
                delay: Some(-90),
                ..Event::default()
            },
            departure: Event {
                delay: Some(0),
                time: Some(NOW),
                scheduled_time: Some(NOW - 60),
            },
            no_pickup: true,
            ..StopUpdate::default()
        },
        StopUpdate {
            stop_id: "oak",
            relationship: StopRelationship::Skipped,
            ..StopUpdate::default()
        },
        StopUpdate {
            relationship: StopRelationship::NoData,
            no_drop_off: true,
            ..StopUpdate::default()
        },
    ];
    let expected = TripUpdate {
        trip_id: "t/1",
        route_id: "7",
        direction: Some(0),
        start_date: Some(date(2027, 1, 4)),
        start_time: Some(25 * 3600 + 600),
        relationship: Relationship::Duplicated,
        delay: Some(-5),
        duplicate: Duplicate {
            trip_id: "copy",
            start_date: Some(date(2027, 1, 5)),
            start_time: Some(8 * 3600),
        },
        stops: &stops,
    };
    let snake_case = json_feed(&every_field_in_json());
    let escaped = str::from_utf8(&snake_case).unwrap().replace('/', "\\/");
    for body in [
        every_field_in_protobuf(),
        snake_case,
        format!("\u{feff}{escaped}").into_bytes(),
        json_feed(&respelt(&every_field_in_json(), 1)),
        json_feed(&respelt(&every_field_in_json(), 0)),
    ] {
        let mut count = 0;
        let made_at = read_trips(&body, |update| {
            assert_eq!(*update, expected);
            count += 1;
        });
        assert_eq!(made_at, Ok(Timestamp::from_second(NOW).ok()));
        assert_eq!(count, 1);
    }
}

#[test]
fn a_list_of_stops_may_be_null_or_its_only_item() {
    let update = |stops| json!({"trip_update": {"trip": {}, "stop_time_update": stops}});
    let body = json_feed(&json!([
        update(json!({"stop_id": "a"})),
        update(json!(null))
    ]));
    let mut counts = Vec::new();
    read_trips(&body, |update| counts.push(update.stops.len())).unwrap();
    assert_eq!(counts, [1, 0]);
}

#[test]
fn other_entities_are_passed_over_and_a_damaged_one_costs_only_itself() {
    let body = feed(&[
        entity(&[trip("a")]),
        message(2, &[text(1, "vehicle"), message(4, &[])]),
        message(2, &[text(1, "alert"), message(5, &[])]),
        message(2, &[number(2, 1), message(3, &[trip("deleted")])]),
        entity(&[trip("cut off"), text(2, b"\x12\x09")]),
        entity(&[message(
            1,
            &[text(1, "of a later specification"), number(4, 99)],
        )]),
        entity(&[trip("too long"), message(2, &[]).repeat(2_001)]),
        entity(&[trip("b")]),
    ]);
    assert_eq!(trip_ids(&body).unwrap(), ["a", "", "", "", "b"]);

    let body = json_feed(&json!([
        {"trip_update": {"trip": {"trip_id": "a"}}},
        {"vehicle": {}},
        {"is_deleted": true, "trip_update": {"trip": {"trip_id": "deleted"}}},
        {"trip_update": {"trip": {"trip_id": "wrong"}, "stop_time_update": 3}},
        {"trip_update": {"trip": {"trip_id": "later", "schedule_relationship": "PAUSED"}}},
        {"trip_update": {"trip": {"trip_id": "long"}, "stop_time_update": vec![json!({}); 2_001]}},
        {"trip_update": {"trip": {"trip_id": "b"}}},
    ]));
    assert_eq!(trip_ids(&body).unwrap(), ["a", "", "", "", "b"]);
}

#[test]
fn a_body_that_is_no_trip_feed_is_named() {
    let whole = every_field_in_protobuf();
    let in_json = json_feed(&every_field_in_json());
    let cases: [(&[u8], &str); 13] = [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (&whole[..whole.len() - 1], "protobuf is cut off"),
        (&in_json[..in_json.len() - 9], "JSON is cut off"),
        (
            b"<!DOCTYPE html><title>Sign in</title>",
            "an HTML page titled Sign in",
        ),
        (b"<Siri/>", "XML"),
        (b"PK\x03\x04", "belongs under `gtfs`"),
        (&message(1, &[text(1, "2.0"), number(2, 1)]), "DIFFERENTIAL"),
        (
            br#"{"header": {"timestamp": 1, "incrementality": "DIFFERENTIAL"}}"#,
            "DIFFERENTIAL",
        ),
        (&entity(&[trip("a")]), "no GTFS-Realtime header"),
        (br#"{"error": "no key"}"#, "an error message"),
        (
            &feed(&[entity(&[vec![0xff]])]),
            "none of the feed's trip updates",
        ),
        (
            &feed(&[message(2, &[number(2, 1)]).repeat(500_001)]),
            "more than 500000 entries",
        ),
    ];
    for (body, cause) in cases {
        let error = trip_ids(body).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} should say {cause}");
    }
    assert_eq!(
        trip_ids(&feed(&[])),
        Ok(Vec::new()),
        "no train runs at night"
    );
}

#[test]
fn predictions_follow_the_feeds_spelling_and_the_operators_aliases_and_limit() {
    let builder = TimetableBuilder::default().trip("t", "red", 0, "elm 8:00, oak 8:10");
    let (network, schedule) = builder.build();
    let now = Timestamp::from_second(NOW).unwrap();
    let body = |route, stop| {
        let late = message(2, &[text(4, stop), message(3, &[number(1, 60)])]);
        feed(&[entity(&[
            message(1, &[text(5, route), text(2, "08:00:00")]),
            late,
        ])])
    };
    let mut reading = Reading::default();
    let plain = predict(&body("red", "elm"), &reading, &network, &schedule, now).unwrap();
    assert_eq!(plain.tally.by_start, 1);

    let spelt = body("X:Line::red:", "X:StopPoint:Q:elm:");
    let respelt = predict(&spelt, &reading, &network, &schedule, now).unwrap();
    assert_eq!(respelt.predictions, plain.predictions);

    reading.rules.route_aliases.insert("R".into(), "red".into());
    reading.rules.stop_aliases.insert("E".into(), "elm".into());
    let aliased = predict(&gzip(&body("R", "E")), &reading, &network, &schedule, now);
    assert_eq!(aliased.unwrap().predictions, plain.predictions);

    reading.max_size = Size(9);
    let refused = predict(&body("R", "E"), &reading, &network, &schedule, now);
    assert_eq!(refused.unwrap_err(), FeedError::TooLarge(Size(9)));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_body_with_wrong_bytes_counts_each_update_once_or_is_refused(
        is_json: bool,
        faults in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut body = match is_json {
            true => json_feed(&every_field_in_json()),
            false => every_field_in_protobuf(),
        };
        for (place, byte) in faults {
            *place.get_mut(&mut body) = byte;
        }
        let builder = TimetableBuilder::default().trip("t/1", "7", 0, "elm 8:00, oak 8:10");
        let (network, schedule) = builder.build();
        let now = Timestamp::from_second(NOW).unwrap();
        let poll = predict(&body, &Reading::default(), &network, &schedule, now);
        let count = trip_ids(&body).map(|ids| ids.len());
        prop_assert_eq!(poll.map(|it| it.tally.total()), count);
    }
}

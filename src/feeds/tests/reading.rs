use std::collections::BTreeSet;
use std::sync::Arc;

use linewatch_core::transit::{Alert, Effect, Entry, Selector};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::support::{first_alert, gzip, interpreter, json_feed, read_with};
use crate::config::{Reading, Size};
use crate::feeds::{Feed, FeedError};

fn read(body: &[u8]) -> Result<Feed, FeedError> {
    read_with(Reading::default(), body)
}

fn field(number: u32, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &content.to_vec(), &mut bytes);
    bytes
}

fn entity(id: &str, header: &[u8]) -> Vec<u8> {
    let alert = [
        field(5, &field(4, &field(5, b"Red"))),
        field(10, &field(1, &field(1, header))),
    ]
    .concat();
    field(2, &[field(1, id.as_bytes()), field(5, &alert)].concat())
}

fn binary(entities: &[&[u8]]) -> Vec<u8> {
    [field(1, &field(1, b"2.0")), entities.concat()].concat()
}

fn only_alert(body: &[u8]) -> Alert {
    first_alert(&read(body).unwrap())
}

#[test]
fn order_and_the_feeds_clock_change_nothing_and_known_alerts_are_reused() {
    let first = entity("1", b"Delays");
    let second = entity("2", b"Detour");
    let mut reader = interpreter(Reading::default());
    let before = reader
        .read(&binary(&[&first, &second]), None, &Default::default())
        .unwrap();
    reader.read(b"", None, &Default::default()).unwrap_err();
    let after = reader
        .read(
            &[field(1, b"\x18\x80\x80\x80\x80\x06"), second, first.clone()].concat(),
            None,
            &Default::default(),
        )
        .unwrap();

    assert!(after.snapshot.generated_at.is_some());
    assert_eq!(before.digest, after.digest);
    assert!(Arc::ptr_eq(
        before.snapshot.alerts().next().unwrap(),
        after.snapshot.alerts().last().unwrap()
    ));
    assert_ne!(
        reader
            .read(&binary(&[&first]), None, &Default::default())
            .unwrap()
            .digest,
        before.digest
    );
}

#[test]
fn duplicate_and_missing_ids_become_unique_whatever_the_order() {
    let entities = [
        entity("1", b"A"),
        entity("1", b"B"),
        entity("1", b"B"),
        entity("", b"C"),
        entity(" ", b"C"),
    ];
    let ids = |order: [usize; 5]| -> BTreeSet<_> {
        let feed = read(&binary(&order.map(|at| entities[at].as_slice()))).unwrap();
        feed.snapshot
            .alerts()
            .map(|alert| (alert.id.clone(), alert.source))
            .collect()
    };
    assert_eq!(ids([0, 1, 2, 3, 4]), ids([4, 3, 2, 1, 0]));
    assert_eq!(
        ids([0, 1, 2, 3, 4])
            .into_iter()
            .map(|(id, _)| id)
            .collect::<BTreeSet<_>>()
            .len(),
        5
    );
}

#[test]
fn an_unreadable_entity_costs_only_itself() {
    let broken = field(2, &[field(1, b"9"), field(5, b"\x52\x7f")].concat());
    let json = br#"{"header": {"timestamp": 1},
        "entity": [{"id": "9", "alert": {"url": "\ud800"}}, {"alert": {}}]}"#;
    let cut_short = field(2, &[field(1, b"9"), b"\x2a\x7f".to_vec()].concat());
    let listing = |selectors| {
        let alert = field(5, b"").repeat(selectors);
        field(2, &[field(1, b"9"), field(5, &alert)].concat())
    };
    assert!(read(&binary(&[&listing(20_000)])).is_ok());
    let beside_a_good_one = |bad: &[u8]| binary(&[bad, &entity("1", b"Delays")]);
    for body in [
        beside_a_good_one(&broken),
        beside_a_good_one(&cut_short),
        beside_a_good_one(&listing(20_001)),
        json.to_vec(),
    ] {
        let entries = read(&body).unwrap().snapshot.entries;
        assert!(matches!(
            entries[..],
            [Entry::Unreadable { .. }, Entry::Alert(_)]
        ));
        assert_eq!(entries[0].id(), Some("9"));
    }
    assert_eq!(
        read(&binary(&[&broken])).unwrap_err(),
        FeedError::AllUnreadable
    );
}

#[test]
fn a_body_that_is_no_good_feed_is_refused_with_its_cause() {
    let whole = binary(&[&entity("1", b"Delays")]);
    let cases: [(&[u8], &str); 12] = [
        (b" \n", "empty"),
        (&whole[..whole.len() - 1], "cut off"),
        (br#"{"header": {"timestamp": 1}, "entity": ["#, "cut off"),
        (b"{\"header\": \"a\nb\"}", "not valid at line"),
        (b"\n<html><body>No", "HTML"),
        (b"{}", "no GTFS-Realtime header"),
        (&entity("1", b"Delays"), "no GTFS-Realtime header"),
        (
            br#"{"header": {"timestamp": 1}, "error": "over quota"}"#,
            "an error message",
        ),
        (&field(1, b"\x0a\x032.0\x10\x01"), "DIFFERENTIAL"),
        (
            br#"{"header": {"timestamp": 1, "incrementality": "DIFFERENTIAL"}}"#,
            "DIFFERENTIAL",
        ),
        (b"header { gtfs_realtime_version: \"2.0\" }", "text format"),
        (b"\x1f\x8b\x08", "gzipped"),
    ];
    for (body, cause) in cases {
        let error = read(body).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} should say {cause}");
    }
}

#[test]
fn gzip_is_unpacked_only_up_to_the_limit() {
    let plain = binary(&[&entity("1", &[b'z'; 5_000])]);
    let within = |bytes| {
        let reading = Reading {
            max_size: Size(bytes),
            ..Reading::default()
        };
        read_with(reading, &gzip(&plain))
    };

    assert!(within(plain.len()).is_ok());
    assert!(matches!(
        within(plain.len() - 1),
        Err(FeedError::TooLarge(_))
    ));
}

#[test]
fn a_byte_that_is_not_utf_8_costs_one_character() {
    let alert = only_alert(&binary(&[&entity("1\0", b"Caf\xe9\0 stop\r\nshut")]));
    assert_eq!(alert.id, "1");
    assert_eq!(alert.header, "Caf\u{fffd} stop shut");
    assert_eq!(alert.selectors, [Selector::route("Red")]);

    let json = b"\xef\xbb\xbf{\"header\": {\"timestamp\": 1},
        \"entity\": [{\"alert\": {\"header_text\": \"Caf\xe9 shut\"}}]}";
    assert_eq!(only_alert(json).header, "Caf\u{fffd} shut");
}

#[test]
fn extensions_are_read_and_a_fault_in_one_is_passed_over() {
    let effect_with = |extension: Vec<u8>| {
        let entity = field(2, &[field(1, b"1"), field(5, &extension)].concat());
        only_alert(&binary(&[&entity])).effect
    };
    let detail = field(18, &field(1, &field(1, b"DETOUR")));
    let mercury = field(1001, &field(3, b"Delays"));
    assert_eq!(
        effect_with([detail, field(1001, b"\xff")].concat()),
        Effect::Detour
    );
    assert_eq!(
        effect_with([field(18, b"\xff"), mercury].concat()),
        Effect::Delays
    );
}

#[test]
fn every_spelling_of_json_reads_the_same() {
    let spellings = [
        json!({
            "effect": "NO_SERVICE",
            "informed_entity": [{"route_id": "7"}],
            "active_period": [{"start": 1_799_064_000}],
            "header_text": [{"translation": {"text": "Shut"}}],
        }),
        json!({
            "effect": "1",
            "informedEntity": [{"routeId": 7}],
            "activePeriod": [{"start": "1799064000"}],
            "headerText": {"translation": [{"text": " ", "language": "en"}, {"text": "Shut"}]},
        }),
        json!({
            "Effect": 1,
            "InformedEntities": [{"RouteId": "7", "Trip": null}, {"RouteId": "7", "StopId": ""}],
            "ActivePeriods": [{"Start": 1_799_064_000, "End": 0}],
            "HeaderText": {"Translations": [{"Text": "Shut"}]},
        }),
    ];
    let alerts = spellings.map(|alert| Alert {
        source: 0,
        ..only_alert(&json_feed(&alert))
    });
    assert_eq!(
        (
            alerts[0].effect,
            alerts[0].header.as_str(),
            alerts[0].periods.len()
        ),
        (Effect::NoService, "Shut", 1)
    );
    assert!(
        alerts.iter().all(|alert| *alert == alerts[0]),
        "{alerts:#?}"
    );
}

#[test]
fn periods_are_the_impact_else_the_active_else_the_communication_ones() {
    let mut alert = json!({});
    for (name, start) in [
        ("communication_period", 1_799_000_000),
        ("active_period", 1_799_000_001),
        ("impact_period", 1_799_000_002),
    ] {
        alert[name] = json!([{"start": start}]);
        let read = only_alert(&json_feed(&alert));
        assert_eq!(read.periods[0].start.unwrap().as_second(), start);
        assert_eq!(
            read.communication[0].start.unwrap().as_second(),
            1_799_000_000
        );
    }
}

#[test]
fn a_missing_header_is_made_from_the_description_or_the_scope() {
    let header = |alert: Value| only_alert(&json_feed(&alert)).header;
    let description = "<p>Notice</p><p>Trams stop short of Harbour today. Use buses.</p>";
    assert_eq!(
        header(json!({"description_text": description})),
        "Notice Trams stop short of Harbour today."
    );
    let scope = json!([{"route_id": "66", "stop_id": "12"}, {"stop_id": "14"}]);
    assert_eq!(
        header(json!({"effect": "DETOUR", "informed_entity": scope})),
        "Detour on route 66 at stops 12 and 14"
    );
}

/// Bits of markup and any characters, in any order.
fn text_with_markup() -> impl Strategy<Value = String> {
    const MARKUP: &[&str] = &[
        "<",
        ">",
        "</",
        "p",
        "li",
        "style",
        "<!--",
        "\"",
        "&",
        "#0;",
        "&#27;",
        "&lt;",
        "\n",
        ". ",
        "<li>",
        "<svg>",
        "<img src=a alt=",
        "<td>",
        "</p>",
    ];
    let piece = prop_oneof![
        select(MARKUP).prop_map(String::from),
        any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(linewatch_core::fixtures::seeded(500))]

    #[test]
    fn no_damage_to_a_body_causes_a_panic(
        is_json: bool,
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let mut body = if is_json {
            let periods = json!([{"start": 1, "end": 9e30}]);
            json_feed(&json!({"header_text": "<b>é</b>", "active_period": periods}))
        } else {
            binary(&[&entity("1", b"A"), &entity("1", b"B")])
        };
        for (at, byte) in edits {
            *at.get_mut(&mut body) = byte;
        }
        read(&body).ok();
    }

    #[test]
    fn any_text_leaves_in_normal_form(text in text_with_markup()) {
        for name in ["header_text", "description_text"] {
            let alert = only_alert(&json_feed(&json!({name: text, "url": text})));
            prop_assert!(!alert.header.trim().is_empty());
            prop_assert!(!alert.header.contains(char::is_control));
            prop_assert!(!alert.full_text().contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}

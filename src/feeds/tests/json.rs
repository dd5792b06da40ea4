use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::support::read_with;
use crate::config::{Format, Reading};
use crate::feeds::{Feed, FeedError};

const MAPPING: &str = r#"
    list = "notices"
    id = "id"
    header = "title"
    routes = "lines.name"
    start = "from"
    url = "page"
    effect = "kind"
"#;

/// A body with one alert in each JSON format.
fn samples() -> Vec<(Format, Value)> {
    let cta = json!({"CTAAlerts": {"TimeStamp": "2027-01-04T09:00:00", "ErrorCode": "0", "Alert": [{
        "AlertId": "1", "Headline": "Café stop shut", "Impact": "Delays",
        "EventStart": "2027-01-04T09:00:00",
        "ImpactedService": {"Service": [{"ServiceType": "R", "ServiceId": "Red"}]},
    }]}});
    let tfl = json!([{"id": "red", "name": "Red", "modeName": "tube", "lineStatuses": [{
        "statusSeverity": 9, "statusSeverityDescription": "Minor Delays",
        "reason": "Café stop shut",
        "validityPeriods": [{"fromDate": "2027-01-04T09:00:00Z", "toDate": "2027-01-04T12:00:00Z"}],
    }]}]);
    let wmata = json!({"Incidents": [{
        "IncidentID": "1", "Description": "Café stop shut", "LinesAffected": "RD; BL;",
    }]});
    let mapped = json!({"notices": [{
        "id": 1, "title": "Café stop shut", "lines": [{"name": "Red"}],
        "from": "2027-01-04T09:00:00Z", "page": "https://metro.example/1", "kind": "detour",
    }]});
    vec![
        (Format::Cta, cta),
        (Format::Tfl, tfl),
        (Format::Wmata, wmata),
        (Format::Json, mapped),
    ]
}

fn read(format: Format, body: &[u8]) -> Result<Feed, FeedError> {
    let mapping = (format == Format::Json).then(|| toml::from_str(MAPPING).unwrap());
    let reading = Reading {
        format,
        mapping,
        ..Reading::default()
    };
    read_with(reading, body)
}

fn assert_refused_or_readable(format: Format, body: &[u8]) {
    for feed in [format, Format::Auto]
        .into_iter()
        .filter_map(|format| read(format, body).ok())
    {
        assert!(
            feed.snapshot
                .alerts()
                .all(|alert| !alert.id.is_empty() && !alert.header.trim().is_empty())
        );
    }
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, own: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, child)| (key.clone(), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (index.to_string(), child))
            .collect(),
        _ => Vec::new(),
    };
    let below = children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, &format!("{own}/{key}")));
    below.chain([own.to_owned()]).collect()
}

#[test]
fn any_value_may_be_of_the_wrong_kind_or_absurd() {
    let odd_values = json!([
        null,
        true,
        -1,
        i64::MIN,
        u64::MAX,
        9e300,
        "",
        "é\u{0}",
        "9999-12-31T23:59:59-23:59",
        "-009999-01-01T00:00:00",
        "/Date(9223372036854775807)/",
        [],
        [[null]],
        {}
    ]);
    for (format, sample) in samples() {
        assert_eq!(
            read(format, sample.to_string().as_bytes())
                .unwrap()
                .snapshot
                .alerts()
                .count(),
            1,
            "{sample}"
        );
        for pointer in pointers(&sample, "") {
            for odd_value in odd_values.as_array().unwrap() {
                let mut changed = sample.clone();
                *changed.pointer_mut(&pointer).unwrap() = odd_value.clone();
                assert_refused_or_readable(format, changed.to_string().as_bytes());
            }
        }
    }
}

#[test]
fn the_configured_format_is_read_whatever_else_the_body_looks_like() {
    let body = br#"{"Incidents": [], "root": {"message": ""}}"#;
    assert_eq!(read(Format::Wmata, body).unwrap().format, "wmata");
}

#[test]
fn a_body_of_another_format_is_named_once_the_configured_reader_has_failed() {
    let built_in = &samples()[..3];
    for (own, sample) in built_in {
        let body = sample.to_string();
        assert_eq!(
            read(Format::Auto, body.as_bytes()).unwrap().format,
            own.name()
        );
        for (other, _) in built_in.iter().filter(|(other, _)| other != own) {
            let error = read(*other, body.as_bytes()).unwrap_err().to_string();
            assert!(
                error.contains(&format!("looks like {:?}", own.name())),
                "{error}"
            );
        }
    }
}

proptest! {
    #![proptest_config(linewatch_core::fixtures::seeded(500))]

    #[test]
    fn arbitrary_bytes_cause_no_panic(
        (format, _) in select(samples()),
        opening in select(&["", "{", "[", "{\""][..]),
        rest: Vec<u8>,
    ) {
        assert_refused_or_readable(format, &[opening.as_bytes(), &rest].concat());
    }

    #[test]
    fn no_damage_to_these_formats_causes_a_panic(
        (format, sample) in select(samples()),
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![select(&b"{}[]\",:\\-9\0"[..]), any::<u8>()]),
            1..4,
        ),
    ) {
        let mut body = sample.to_string().into_bytes();
        for (at, byte) in edits {
            *at.get_mut(&mut body) = byte;
        }
        assert_refused_or_readable(format, &body);
    }
}

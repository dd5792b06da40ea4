//! One alert in JSON, whose names are already folded. `None` means that it is unreadable.

use linewatch_core::transit::Selector;
use linewatch_core::transit::calendar::{parse_service_date, parse_service_time};
use serde_json::Value;

use super::extensions;
use super::schema::{EFFECTS, MAX_REPEATS, SEVERITIES, numbered};
use crate::feeds::json;
use crate::feeds::normal::{Draft, Span, TaggedText, untagged};

/// The same for snake_case, camelCase and PascalCase.
pub fn folded(name: &str) -> String {
    name.chars()
        .filter(|c| *c != '_')
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

/// A negative number reads as 0.
pub fn number(value: &Value) -> Option<u64> {
    let float = || {
        value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
    };
    value
        .as_u64()
        .or_else(|| float().map(|number| number as u64))
}

pub fn string(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn draft(id: Option<String>, alert: &Value) -> Option<Draft> {
    let members = alert.as_object()?;
    let mut draft = Draft {
        id,
        estimated_end: alert["durationcertainty"] == "ESTIMATED",
        header: translations(&alert["headertext"])?,
        description: translations(&alert["descriptiontext"])?,
        url: translations(&alert["url"]).unwrap_or_default(),
        effect: named_or_numbered(&EFFECTS, &alert["effect"]),
        severity: named_or_numbered(&SEVERITIES, &alert["severitylevel"]),
        // MBTA keeps an alert listed for a while after closing it.
        closed: number(&alert["closedtimestamp"]).is_some_and(|time| time > 0),
        selectors: each(
            either(alert, "informedentity", "informedentities"),
            selector,
        )?,
        active: each(either(alert, "activeperiod", "activeperiods"), span)?,
        impact: each(either(alert, "impactperiod", "impactperiods"), span)?,
        communication: each(
            either(alert, "communicationperiod", "communicationperiods"),
            span,
        )?,
        ..Draft::default()
    };
    let details = translations(&alert["effectdetail"]).unwrap_or_default();
    if let Some(detail) = details.first() {
        extensions::apply_effect_detail(&mut draft, &detail.text);
    }
    // Encoders differ in how they qualify and bracket an extension's name.
    let mercury = members
        .iter()
        .find(|(name, _)| name.contains("mercuryalert"));
    if let Some(alert_type) = mercury.and_then(|(_, extension)| extension["alerttype"].as_str()) {
        extensions::apply_mercury(&mut draft, alert_type);
    }
    Some(draft)
}

/// 511.org names its lists in the plural.
fn either<'a>(object: &'a Value, singular: &str, plural: &str) -> &'a Value {
    object.get(singular).unwrap_or(&object[plural])
}

/// Reads a list, which may be absent or written as its only item.
fn each<T>(list: &Value, read: fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    let items = json::items(list);
    if items.len() > MAX_REPEATS {
        None
    } else {
        items.iter().map(read).collect()
    }
}

fn named_or_numbered<T: Copy + Default>(values: &[(&str, T)], written: &Value) -> T {
    let name = folded(written.as_str().unwrap_or_default());
    let named = values
        .iter()
        .find(|(known, _)| folded(known) == name)
        .map(|(_, value)| *value);
    named.unwrap_or_else(|| numbered(values, number(written).unwrap_or_default()))
}

fn span(range: &Value) -> Option<Span> {
    range.as_object()?;
    let bound = |written: &Value| match written {
        Value::Null => Some(None),
        _ if written == "" => Some(None),
        _ => number(written).or_else(|| rfc3339(written)).map(Some),
    };
    Some(Span {
        start: bound(&range["start"])?,
        end: bound(&range["end"])?,
    })
}

fn rfc3339(written: &Value) -> Option<u64> {
    let time: jiff::Timestamp = written.as_str()?.parse().ok()?;
    Some(time.as_second().try_into().unwrap_or_default())
}

fn selector(entity: &Value) -> Option<Selector> {
    entity.as_object()?;
    let own_or_trips = |name| string(&entity[name]).or_else(|| string(&entity["trip"][name]));
    let of_trip = |name| string(&entity["trip"][name]);
    Some(Selector {
        agency: string(&entity["agencyid"]).map(Into::into),
        route: own_or_trips("routeid").map(Into::into),
        route_type: string(&entity["routetype"]).and_then(|kind| kind.parse().ok()),
        direction: own_or_trips("directionid").and_then(|direction| direction.parse().ok()),
        trip: string(&entity["trip"]["tripid"]).map(Into::into),
        stop: string(&entity["stopid"]).map(Into::into),
        start_date: of_trip("startdate").and_then(|date| parse_service_date(&date)),
        start_time: of_trip("starttime").and_then(|time| parse_service_time(&time)),
    })
}

/// Takes `{translation: [{text}]}`, MBTA's `[{translation: {text}}]`, and a bare string.
fn translations(written: &Value) -> Option<Vec<TaggedText>> {
    match written {
        Value::String(text) => Some(untagged([text.clone()])),
        Value::Object(members) if members.contains_key("text") => {
            let language = string(&written["language"]).unwrap_or_default();
            Some(vec![TaggedText {
                text: string(&written["text"]).unwrap_or_default(),
                language,
            }])
        }
        Value::Object(_) => translations(either(written, "translation", "translations")),
        Value::Array(_) | Value::Null => {
            Some(each(written, translations)?.into_iter().flatten().collect())
        }
        Value::Bool(_) | Value::Number(_) => None,
    }
}

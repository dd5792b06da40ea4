//! The rail and bus incidents of Washington's Metro.

use linewatch_core::transit::Selector;
use serde_json::Value;

use super::common::{add, effect_named_in, refusal};
use crate::feeds::error::FeedError;
use crate::feeds::json::{field, items, member, text};
use crate::feeds::listing::Listing;
use crate::feeds::normal::{Draft, untagged};

/// The API's codes for the rail lines, and their ids in the timetable.
const LINES: [(&str, &str); 6] = [
    ("RD", "RED"),
    ("OR", "ORANGE"),
    ("SV", "SILVER"),
    ("BL", "BLUE"),
    ("YL", "YELLOW"),
    ("GR", "GREEN"),
];

pub fn is_match(document: &Value) -> bool {
    // Other APIs have "incidents" too.
    let has_ids = |list: &Vec<Value>| {
        list.iter()
            .any(|incident| !member(incident, "IncidentID").is_null())
    };
    incidents(document).is_some_and(|list| list.is_empty() || has_ids(list))
        || is_gateway_error(document)
}

/// How the gateway in front of WMATA's API refuses a key.
fn is_gateway_error(document: &Value) -> bool {
    let status = document["statusCode"].as_u64();
    status.is_some_and(|status| status >= 400) && document["message"].is_string()
}

fn incidents(document: &Value) -> Option<&Vec<Value>> {
    member(document, "Incidents")
        .as_array()
        .or(member(document, "BusIncidents").as_array())
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let list = incidents(document)
        .ok_or_else(|| refusal(document, "`Incidents` or `BusIncidents` list"))?;
    list.iter().try_for_each(|incident| {
        add(listing, incident, field(incident, "IncidentID"), || {
            draft(incident)
        })
    })
}

/// `DateUpdated` moves with each edit, so it is no start.
fn draft(incident: &Value) -> Option<Draft> {
    let lines = field(incident, "LinesAffected").unwrap_or_default();
    let lines = lines.split([';', ',', ' ']).filter(|code| !code.is_empty());
    let lines = lines.map(|code| {
        LINES
            .iter()
            .find(|(known, _)| *known == code)
            .map_or(code, |(_, id)| id)
    });
    let buses = items(member(incident, "RoutesAffected"))
        .iter()
        .filter_map(text);
    let selectors: Vec<Selector> = lines
        .map(Selector::route)
        .chain(buses.map(Selector::route))
        .collect();
    Some(Draft {
        header: untagged(Some(field(incident, "Description")?)),
        effect: effect_named_in(&field(incident, "IncidentType").unwrap_or_default()),
        scope_in_text: selectors.is_empty(),
        selectors,
        ..Draft::default()
    })
}

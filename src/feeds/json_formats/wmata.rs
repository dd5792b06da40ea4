//! The rail and bus incidents of Washington's Metro.

use linewatch_core::transit::Selector;
use serde_json::Value;

use super::values::{field, items, member, text, untagged};
use super::{add, effect_named_in};
use crate::feeds::FeedError;
use crate::feeds::listing::Listing;
use crate::feeds::normal::Draft;

/// The API's codes for the rail lines, and their ids in the static GTFS.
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
}

fn incidents(document: &Value) -> Option<&Vec<Value>> {
    member(document, "Incidents")
        .as_array()
        .or(member(document, "BusIncidents").as_array())
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let list = incidents(document)
        .ok_or_else(|| super::refusal(document, "`Incidents` or `BusIncidents` list"))?;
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

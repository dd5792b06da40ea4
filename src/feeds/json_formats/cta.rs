//! The Chicago Transit Authority's Customer Alerts API.

use std::collections::BTreeMap;

use linewatch_core::transit::{Id, Selector, Severity, Zone};
use serde_json::Value;

use super::common::{add, effect_named_in, routes_at_stops};
use super::times;
use crate::feeds::error::FeedError;
use crate::feeds::json::{field, is_set, items, member, text};
use crate::feeds::listing::Listing;
use crate::feeds::normal::{Draft, untagged};

/// The error codes for "no alerts at all" and "none that pass the query's filter".
const ALL_IS_WELL: [&str; 2] = ["25", "50"];
const SUBWAY: i32 = 1;
const BUS: i32 = 3;

pub fn is_match(document: &Value) -> bool {
    envelope(document).is_some()
}

/// The API's other endpoints count too, so that their errors are passed on.
fn envelope(document: &Value) -> Option<&Value> {
    ["CTAAlerts", "CTARoutes"]
        .into_iter()
        .map(|name| member(document, name))
        .find(|root| root.is_object())
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let missing = || FeedError::Unexpected("the JSON has no `CTAAlerts.Alert` list".to_owned());
    let root = envelope(document).ok_or_else(missing)?;
    let zone = times::zone(listing.reading(), "America/Chicago");
    listing.set_generated_at(times::span(field(root, "TimeStamp"), None, zone.as_ref()).start);
    let mut codes = Vec::from_iter(items(member(root, "ErrorCode")).iter().filter_map(text));
    codes.retain(|code| code != "0");
    let is_error = |code: &&String| !ALL_IS_WELL.contains(&code.as_str());
    if let Some(code) = codes.iter().find(is_error) {
        let messages = items(member(root, "ErrorMessage"));
        let message = messages.iter().find_map(text).unwrap_or_default();
        let report = format!("{message} (code {code})");
        return Err(FeedError::Reported(report.trim().to_owned()));
    }
    let alerts = member(root, "Alert");
    if alerts.is_null() && codes.is_empty() {
        return Err(missing());
    }
    for alert in items(alerts) {
        let id = field(alert, "AlertId");
        add(listing, alert, id, || draft(alert, zone.as_ref()))?;
    }
    Ok(())
}

fn draft(alert: &Value, zone: Option<&Zone>) -> Option<Draft> {
    let summary = field(alert, "ShortDescription");
    let headline = field(alert, "Headline").or(summary.clone())?;
    let services = items(member(member(alert, "ImpactedService"), "Service"));
    // The full one has the advice, and does not always repeat the summary.
    let description = match (summary, field(alert, "FullDescription")) {
        (Some(summary), Some(full)) => {
            let summary = html_escape::encode_text(&summary);
            Some(format!("<p>{summary}</p><div>{full}</div>"))
        }
        (summary, full) => summary.or(full),
    };
    Some(Draft {
        header: untagged([headline]),
        description: untagged(description),
        route_names: names(services, "R"),
        stop_names: names(services, "T"),
        url: untagged(field(alert, "AlertURL")),
        effect: effect_named_in(&field(alert, "Impact").unwrap_or_default()),
        severity: if is_set(member(alert, "MajorAlert")) {
            Severity::Severe
        } else {
            Severity::Unknown
        },
        selectors: selectors(services),
        scope_in_text: services.is_empty(),
        active: vec![times::span(
            field(alert, "EventStart"),
            field(alert, "EventEnd"),
            zone,
        )],
        estimated_end: is_set(member(alert, "TBD")),
        ..Draft::default()
    })
}

fn names(services: &[Value], wanted: &str) -> BTreeMap<Id, String> {
    let named = |service: &Value| {
        field(service, "ServiceType").filter(|kind| kind == wanted)?;
        let id = field(service, "ServiceId")?;
        Some((id.into(), field(service, "ServiceName")?))
    };
    services.iter().filter_map(named).collect()
}

/// Stations that are listed beside routes narrow those routes.
fn selectors(services: &[Value]) -> Vec<Selector> {
    let ids = |kind: &str| -> Vec<String> {
        let is_wanted = |service: &&Value| field(service, "ServiceType").as_deref() == Some(kind);
        services
            .iter()
            .filter(is_wanted)
            .filter_map(|service| field(service, "ServiceId"))
            .collect()
    };
    let rail_routes = ids("R");
    let stations = ids("T");
    let bus_routes = ids("B");
    let whole_modes = ids("X");
    let mut selectors = routes_at_stops(&rail_routes, &stations);
    selectors.extend(bus_routes.into_iter().map(Selector::route));
    for mode in whole_modes {
        let route_type = match mode.to_lowercase().as_str() {
            "bus" => BUS,
            "train" | "rail" => SUBWAY,
            _ => return Vec::new(),
        };
        selectors.push(Selector {
            route_type: Some(route_type),
            ..Selector::default()
        });
    }
    selectors
}

//! The Chicago Transit Authority's Customer Alerts API.

use linewatch_core::transit::{Selector, Severity, Zone};
use serde_json::Value;

use super::values::{field, is_set, items, member, text, untagged};
use super::{add, effect_named_in, times};
use crate::feeds::FeedError;
use crate::feeds::listing::Listing;
use crate::feeds::normal::Draft;

/// No alerts at all, and none that pass the query's filter.
const ALL_IS_WELL: [&str; 2] = ["25", "50"];
const SUBWAY: i32 = 1;
const BUS: i32 = 3;

/// The API's other endpoints count too, so that their errors are passed on.
pub fn envelope(document: &Value) -> Option<&Value> {
    ["CTAAlerts", "CTARoutes"]
        .into_iter()
        .map(|name| member(document, name))
        .find(|root| root.is_object())
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let missing = || FeedError::Unexpected("the JSON has no `CTAAlerts.Alert` list".to_owned());
    let root = envelope(document).ok_or_else(missing)?;
    let zone = times::zone(listing.reading(), "America/Chicago");
    listing.stamp(times::span(field(root, "TimeStamp"), None, &zone).start);
    let codes: Vec<String> = items(member(root, "ErrorCode"))
        .iter()
        .filter_map(text)
        .filter(|code| code != "0")
        .collect();
    if let Some(code) = codes
        .iter()
        .find(|code| !ALL_IS_WELL.contains(&code.as_str()))
    {
        let message = items(member(root, "ErrorMessage"))
            .iter()
            .find_map(text)
            .unwrap_or_default();
        return Err(FeedError::Reported(
            format!("{message} (code {code})").trim().to_owned(),
        ));
    }
    let alerts = member(root, "Alert");
    if alerts.is_null() && codes.is_empty() {
        return Err(missing());
    }
    items(alerts).iter().try_for_each(|alert| {
        add(listing, alert, field(alert, "AlertId"), || {
            draft(alert, &zone)
        })
    })
}

fn draft(alert: &Value, zone: &Zone) -> Option<Draft> {
    let (headline, summary) = (field(alert, "Headline"), field(alert, "ShortDescription"));
    let services = items(member(member(alert, "ImpactedService"), "Service"));
    Some(Draft {
        header: untagged(Some(headline.or(summary.clone())?)),
        description: untagged(summary.or_else(|| field(alert, "FullDescription"))),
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

/// Stations that are listed beside routes narrow those routes.
fn selectors(services: &[Value]) -> Vec<Selector> {
    let ids = |kinds: &[&str]| -> Vec<String> {
        let is_wanted = |service: &&Value| {
            field(service, "ServiceType").is_some_and(|kind| kinds.contains(&kind.as_str()))
        };
        services
            .iter()
            .filter(is_wanted)
            .filter_map(|service| field(service, "ServiceId"))
            .collect()
    };
    let mut selectors = super::routes_at_stops(&ids(&["R"]), &ids(&["T"]));
    selectors.extend(ids(&["B"]).into_iter().map(Selector::route));
    for group in ids(&["X"]) {
        let route_type = match group.to_lowercase().as_str() {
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

//! Operators' own JSON APIs: those that are built in, and any other through a mapping.

mod cta;
mod mapped;
mod tfl;
mod times;
mod values;
mod wmata;

use linewatch_core::transit::{Effect, Selector};
use serde_json::Value;

use super::FeedError;
use super::listing::{Decoded, Listing};
use super::normal::Draft;
use crate::config::Format;

/// Past this many pairs of a route and a stop, an alert is kept to its routes.
const MAX_PAIRS: usize = 20_000;

pub fn recognise(document: &Value) -> Option<Format> {
    if cta::envelope(document).is_some() {
        Some(Format::Cta)
    } else if tfl::is_match(document) {
        Some(Format::Tfl)
    } else if wmata::is_match(document) || is_gateway_error(document) {
        Some(Format::Wmata)
    } else {
        None
    }
}

/// Returns the format's name.
pub fn read(
    format: Format,
    document: &Value,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    match format {
        Format::Cta => cta::read(document, listing).map(|()| "cta"),
        Format::Tfl => tfl::read(document, listing).map(|()| "tfl"),
        Format::Wmata => wmata::read(document, listing).map(|()| "wmata"),
        _ => mapped::read(document, listing).map(|()| "json"),
    }
}

/// How the gateway in front of WMATA's API refuses a key.
fn is_gateway_error(document: &Value) -> bool {
    document["statusCode"]
        .as_u64()
        .is_some_and(|status| status >= 400)
        && document["message"].is_string()
}

/// Why a document lacks the list that was `wanted`. That is never a sign that all is well.
fn refusal(document: &Value, wanted: &str) -> FeedError {
    let message = values::field(document, "message");
    message.map_or_else(
        || FeedError::Unexpected(format!("the JSON has no {wanted}")),
        FeedError::Reported,
    )
}

/// Lists one entry. `draft` is called only if the entry is new, and returns `None` if it is unreadable.
fn add(
    listing: &mut Listing,
    entry: &Value,
    id: Option<String>,
    draft: impl FnOnce() -> Option<Draft>,
) -> Result<(), FeedError> {
    listing.add(entry.to_string().as_bytes(), |source| match draft() {
        Some(draft) => Decoded::Alert(Box::new(Draft {
            id,
            source,
            ..draft
        })),
        None => Decoded::Unreadable { id, source },
    })
}

fn routes_at_stops(routes: &[String], stops: &[String]) -> Vec<Selector> {
    if routes.is_empty() {
        return stops.iter().map(Selector::stop).collect();
    }
    if stops.is_empty() || routes.len().saturating_mul(stops.len()) > MAX_PAIRS {
        return routes.iter().map(Selector::route).collect();
    }
    let pair = |route, stop: &String| Selector {
        stop: Some(stop.into()),
        ..Selector::route(route)
    };
    routes
        .iter()
        .flat_map(|route| stops.iter().map(move |stop| pair(route, stop)))
        .collect()
}

/// The effect of a category such as "Planned Reroute" or "partSuspended".
fn effect_named_in(label: &str) -> Effect {
    const STEMS: [(&[&str], Effect); 9] = [
        (
            &["elevator", "escalator", "stepfree"],
            Effect::AccessibilityIssue,
        ),
        (
            &["suspend", "closure", "closed", "notrunning"],
            Effect::NoService,
        ),
        (&["delay"], Effect::Delays),
        (&["reroute", "divert"], Effect::Detour),
        (&["reduced"], Effect::ReducedService),
        (&["relocation"], Effect::StopMoved),
        (&["added"], Effect::AdditionalService),
        (
            &[
                "change",
                "plannedwork",
                "specialservice",
                "busservice",
                "exitonly",
            ],
            Effect::ModifiedService,
        ),
        (&["normalservice"], Effect::Nothing),
    ];
    let label = label.to_lowercase().replace([' ', '-'], "");
    let named = STEMS
        .iter()
        .find(|(stems, _)| stems.iter().any(|stem| label.contains(stem)));
    named.map_or(Effect::Unknown, |(_, effect)| *effect)
}

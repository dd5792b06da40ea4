//! What the JSON formats do alike.

use linewatch_core::transit::{Effect, Selector};
use serde_json::Value;

use crate::feeds::error::FeedError;
use crate::feeds::json;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::Draft;

/// Past this many pairs of a route and a stop, an alert is kept to its routes.
const MAX_PAIRS: usize = 20_000;

/// Why a document lacks the list that was `wanted`. That is never a sign that all is well.
pub fn refusal(document: &Value, wanted: &str) -> FeedError {
    let message = json::field(document, "message");
    message.map_or_else(
        || FeedError::Unexpected(format!("the JSON has no {wanted}")),
        FeedError::Reported,
    )
}

/// Lists one entry. `draft` is called only for a new one, and returns `None` if it is unreadable.
pub fn add(
    listing: &mut Listing,
    entry: &Value,
    id: Option<String>,
    draft: impl FnOnce() -> Option<Draft>,
) -> Result<(), FeedError> {
    let sound_draft = || (!json::is_malformed(entry)).then(draft).flatten();
    listing.add_text(&entry.to_string(), |source| match sound_draft() {
        Some(draft) => Decoded::Alert(Box::new(Draft {
            id,
            source,
            ..draft
        })),
        None => Decoded::Unreadable { id, source },
    })
}

pub fn routes_at_stops(routes: &[String], stops: &[String]) -> Vec<Selector> {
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
pub fn effect_named_in(label: &str) -> Effect {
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

//! A subscription in words, so that people can see what was understood.

use crate::commute::{OperatorView, Spec};
use crate::transit::{Network, text};

/// With the operator at hand, names are given as the operator writes them, and the time zone is always named.
pub fn describe(spec: &Spec, operator: Option<&OperatorView>) -> String {
    let no_names = Network::default();
    let network = operator.map_or(&no_names, |operator| &operator.network);
    let route = |typed: &String| {
        network
            .find_route(typed)
            .map_or(typed.as_str(), |id| network.route_name(id))
            .to_owned()
    };
    let stop = |typed: &str| {
        let station = network
            .find_stations(typed)
            .ok()
            .and_then(|ids| ids.first());
        station.map_or(typed, |id| network.stop_name(id)).to_owned()
    };
    let routes: Vec<String> = spec.routes.iter().map(route).collect();
    let stops: Vec<String> = spec.stops.iter().map(|typed| stop(typed)).collect();
    let scope = [
        (!spec.has_filter()).then(|| "everything".to_owned()),
        (!routes.is_empty()).then(|| text::list(&routes, 10)),
        spec.ride()
            .map(|(from, to)| format!("from {} to {}", stop(from), stop(to))),
        (!stops.is_empty()).then(|| format!("at {}", text::list(&stops, 10))),
    ];
    let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
    let when = if windows.is_empty() {
        "at any time".to_owned()
    } else {
        text::list(&windows, 10)
    };
    let zone = spec
        .timezone
        .as_ref()
        .or(operator.map(|operator| &operator.zone));
    let topics: Vec<&str> = spec.include.iter().map(|topic| topic.label()).collect();
    let parts = [
        Some(scope.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        spec.direction.map(|id| format!("direction {id}")),
        Some(zone.map_or_else(|| when.clone(), |zone| format!("{when} ({})", zone.label()))),
        spec.accessibility
            .then(|| "with elevator and escalator notices".to_owned()),
        spec.min_effect
            .map(|least| format!("{} or worse", least.label().to_lowercase())),
        spec.min_severity
            .map(|least| format!("severity {least:?} or worse").to_lowercase()),
        (!topics.is_empty()).then(|| format!("with {} notices", text::list(&topics, 5))),
        (spec.operator_wide == Some(false)).then(|| "no operator-wide notices".to_owned()),
        (!spec.exclude.is_empty()).then(|| format!("except {}", text::list(&spec.exclude, 10))),
        spec.paused_until
            .map(|date| format!("paused until {}", date.strftime("%a %-d %b %Y"))),
    ];
    let name = operator.map_or(&spec.operator, |operator| &operator.name);
    format!(
        "{name}: {}",
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}

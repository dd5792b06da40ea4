//! A subscription in words, so that people can see what was understood.

use crate::commute::{Filter, Level, OperatorView, Resolved, Spec, Subscription};
use crate::transit::text;

/// With the operator at hand, names are given as the operator writes them, and the time zone is
/// named if one is known.
pub fn describe(spec: &Spec, operator: Option<&OperatorView>) -> String {
    let resolved = operator.map(|operator| Filter::new(spec, &operator.network).resolved);
    describe_resolved(spec, &resolved.unwrap_or_default(), operator)
}

/// The same for a stored one, whose routes and stops may have been renamed since.
pub fn describe_stored(subscription: &Subscription, operator: Option<&OperatorView>) -> String {
    let resolved = operator.map(|operator| Filter::of(subscription, &operator.network).resolved);
    describe_resolved(
        &subscription.spec,
        resolved.as_ref().unwrap_or(&subscription.resolved),
        operator,
    )
}

/// Why a local time in the file or the API is refused.
pub fn no_zone(operator: &str) -> String {
    format!(
        "it needs a time zone, and none is known for the operator {operator}; \
         set `timezone`, such as \"Europe/Paris\", on the operator or on the subscription"
    )
}

/// For whoever runs linewatch, a clause on each name that may be wrong.
pub fn name_problems(filter: &Filter) -> Vec<String> {
    let unseen = |typed| {
        format!("no alert has named the route \"{typed}\" yet, and no timetable can confirm it")
    };
    let problems = filter.problems.iter().map(|(_, why)| why.clone());
    let doubts = filter.unseen_routes.iter().map(unseen);
    problems.chain(doubts).collect()
}

/// Why the subscription may miss alerts for want of a timetable, if it may.
pub fn unchecked_names(spec: &Spec, filter: &Filter, operator: &OperatorView) -> Option<String> {
    let name = &operator.name;
    if operator.lacks_timetable_for(spec, filter) {
        let lack = if operator.awaits_network {
            format!("The timetable of {name} has not loaded")
        } else {
            format!("I have no timetable of {name} any more")
        };
        return Some(format!(
            "{lack}, so I cannot check those names, and may miss alerts."
        ));
    }
    let quoted = |typed: &String| format!("\"{typed}\"");
    let unseen: Vec<String> = filter.unseen_routes.iter().map(quoted).collect();
    if !unseen.is_empty() {
        return Some(format!(
            "I have no list of the routes of {name}, and have not seen {} in its alerts yet, so I \
             am not sure that I would recognise it.",
            text::list(&unseen, 10)
        ));
    }
    let has_unknown_stops = !spec.stops.is_empty() && operator.network.stops.is_empty();
    has_unknown_stops.then(|| {
        format!(
            "I have no list of the stops of {name}, so I am not sure that I would recognise yours."
        )
    })
}

fn describe_resolved(spec: &Spec, resolved: &Resolved, operator: Option<&OperatorView>) -> String {
    let mut parts = vec![scope(spec, resolved, operator)];
    parts.extend(spec.direction.map(|id| format!("direction {id}")));
    parts.push(times(spec, operator));
    parts.extend(spec.level.map(|level| format!("level {}", level.name())));
    if spec.accessibility {
        parts.push("with elevator and escalator notices".to_owned());
    }
    if let Some(least) = spec.min_effect {
        parts.push(format!("{} or worse", least.label().to_lowercase()));
    }
    if let Some(least) = spec.min_severity {
        parts.push(format!("severity {least:?} or worse").to_lowercase());
    }
    if !spec.include.is_empty() {
        let topics: Vec<&str> = spec.include.iter().map(|topic| topic.label()).collect();
        parts.push(format!("with {} notices", text::list(&topics, 5)));
    }
    if spec.operator_wide == Some(false) {
        parts.push("no operator-wide notices".to_owned());
    }
    if !spec.exclude.is_empty() {
        parts.push(format!("except {}", text::list(&spec.exclude, 10)));
    }
    if let Some(language) = &spec.language {
        parts.push(format!("language {language}"));
    }
    if let Some(date) = spec.paused_until {
        parts.push(format!("paused until {}", date.strftime("%a %-d %b %Y")));
    }
    let name = operator.map_or(&spec.operator, |operator| &operator.name);
    format!("{name}: {}", parts.join(", "))
}

fn scope(spec: &Spec, resolved: &Resolved, operator: Option<&OperatorView>) -> String {
    if !spec.has_filter() {
        let is_everything = spec.level_or_default() == Level::Everything;
        return if is_everything {
            "everything"
        } else {
            "all routes"
        }
        .to_owned();
    }
    // A name that stands for several routes, such as a line with branches, is kept as typed.
    let route = |typed: &String| match resolved.routes.get(typed).map(Vec::as_slice) {
        Some([only]) => {
            let long_name = operator.and_then(|it| it.network.distinguishing_name(&only.id));
            long_name.map_or(only.name.clone(), |long| format!("{} ({long})", only.name))
        }
        _ => typed.clone(),
    };
    let stop = |typed: &str| {
        let first = resolved
            .stops
            .get(typed)
            .and_then(|stations| stations.first());
        first.map_or(typed, |station| &station.name).to_owned()
    };
    let mut parts = Vec::new();
    if !spec.routes.is_empty() {
        let routes: Vec<String> = spec.routes.iter().map(route).collect();
        parts.push(text::list(&routes, 10));
    }
    if let Some((from, to)) = spec.ride() {
        parts.push(format!("from {} to {}", stop(from), stop(to)));
    }
    if !spec.stops.is_empty() {
        let stops: Vec<String> = spec.stops.iter().map(|typed| stop(typed)).collect();
        parts.push(format!("at {}", text::list(&stops, 10)));
    }
    parts.join(" ")
}

fn times(spec: &Spec, operator: Option<&OperatorView>) -> String {
    let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
    let when = if windows.is_empty() {
        "at any time".to_owned()
    } else {
        text::list(&windows, 10)
    };
    let zone = operator.map_or(spec.timezone.as_ref(), |operator| operator.zone_of(spec));
    match zone {
        Some(zone) => format!("{when} ({})", zone.label()),
        None if operator.is_some() && spec.has_windows() => {
            format!("{when} (in no known time zone, so told at any time)")
        }
        None => when,
    }
}

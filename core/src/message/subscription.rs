//! A subscription in words, so that people can see what was understood.

use jiff::civil::Date;

use crate::commute::{
    DEFAULT_LEAD, Days, DaysOff, Filter, Late, Leg, Level, OperatorView, Resolved, Spec,
    Subscription, Times, Way, Window, World,
};
use crate::transit::text;

/// Where the world has its operators, names are given as they write them, and the time zone is
/// named if one is known.
pub fn describe(spec: &Spec, world: &World) -> String {
    describe_stored(&Subscription::new("", spec.clone()), world)
}

/// The same for a stored one, whose routes and stops may have been renamed since.
pub fn describe_stored(subscription: &Subscription, world: &World) -> String {
    let spec = &subscription.spec;
    let home = world.get(spec.home_operator()).map(AsRef::as_ref);
    let mut parts = vec![describe_legs(subscription, world), times(spec, home)];
    parts.extend(settings(spec));
    parts.join(", ")
}

/// Its name, and where it goes.
pub fn describe_legs(subscription: &Subscription, world: &World) -> String {
    let spec = &subscription.spec;
    let mut legs = Vec::new();
    for (index, leg) in spec.legs.iter().enumerate() {
        let operator = world.get(&leg.operator).map(AsRef::as_ref);
        let mut resolved = subscription
            .resolved
            .get(index)
            .cloned()
            .unwrap_or_default();
        if let Some(operator) = operator {
            resolved = Filter::of(leg, Way::Out, resolved, &operator.network).resolved;
        }
        let mut words = scope(leg, spec, &resolved, operator);
        if index == 0 || spec.legs[index - 1].operator != leg.operator {
            let name = operator.map_or(&leg.operator, |operator| &operator.name);
            words = format!("{name}: {words}");
        }
        words.extend(leg.direction.map(|id| format!(", direction {id}")));
        legs.push(words);
    }
    let name = spec.name.as_ref().map(|name| format!("\"{name}\", "));
    name.unwrap_or_default() + &legs.join(", then ")
}

/// "Tue 5 Jan".
pub fn day(date: Date) -> String {
    date.strftime("%a %-d %b").to_string()
}

pub fn days_off(days: DaysOff) -> String {
    match days {
        DaysOff::Holidays => "holidays".to_owned(),
        DaysOff::Between(first, last) if first == last => day(first),
        DaysOff::Between(first, last) => format!("{} to {}", day(first), day(last)),
    }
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
    let problems = filter.problems.iter().map(|(_, why)| why.to_string());
    let doubts = filter.unseen_routes.iter().map(unseen);
    problems.chain(doubts).collect()
}

/// Why the subscription may miss alerts for want of a timetable, if it may.
pub fn unchecked_names(leg: &Leg, filter: &Filter, operator: &OperatorView) -> Option<String> {
    let name = &operator.name;
    if operator.lacks_timetable_for(leg, filter) {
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
    let has_unknown_stops = !leg.stops.is_empty() && operator.network.stops.is_empty();
    has_unknown_stops.then(|| {
        format!(
            "I have no list of the stops of {name}, so I am not sure that I would recognise yours."
        )
    })
}

fn settings(spec: &Spec) -> Vec<String> {
    let mut parts = Vec::new();
    for train in &spec.taking {
        let way = if train.way == Way::Back { " back" } else { "" };
        parts.push(format!(
            "the {}{way} on {}",
            Times::At(train.time),
            day(train.day)
        ));
    }
    if !spec.skip.is_empty() {
        let days: Vec<String> = spec.skip.iter().copied().map(days_off).collect();
        parts.push(format!("off {}", text::list(&days, 6)));
    }
    parts.extend(
        spec.report_at
            .map(|at| format!("a report at {}", at.strftime("%H:%M"))),
    );
    let lead = spec.lead.filter(|lead| *lead != DEFAULT_LEAD);
    parts.extend(lead.map(|lead| format!("told from {lead} before")));
    parts.extend(spec.level.map(|level| format!("level {}", level.name())));
    parts.extend(spec.late.map(|late| match late {
        Late::Off => "not told of late trains".to_owned(),
        Late::After(length) => format!("told if {length} late"),
    }));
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
    if let Some(end) = spec.paused_until {
        let pattern = end
            .whole_day()
            .map_or("%a %-d %b %H:%M", |_| "%a %-d %b %Y");
        parts.push(format!("paused until {}", end.0.strftime(pattern)));
    }
    parts
}

fn scope(leg: &Leg, spec: &Spec, resolved: &Resolved, operator: Option<&OperatorView>) -> String {
    if !leg.has_filter() {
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
    if !leg.routes.is_empty() {
        let routes: Vec<String> = leg.routes.iter().map(route).collect();
        parts.push(text::list(&routes, 10));
    }
    if let Some((from, to)) = leg.ride() {
        parts.push(format!("from {} to {}", stop(from), stop(to)));
    }
    if !leg.stops.is_empty() {
        let stops: Vec<String> = leg.stops.iter().map(|typed| stop(typed)).collect();
        parts.push(format!("at {}", text::list(&stops, 10)));
    }
    parts.join(" ")
}

/// "mon-fri 08:00-09:00, back 17:30".
pub fn describe_times(spec: &Spec) -> String {
    let written = |window: &Window| match window.days {
        Days::Dated(date) if window.times.is_all_day() => day(date),
        Days::Dated(date) => format!("{} {}", day(date), window.times),
        Days::Weekly(_) => window.to_string(),
    };
    let listed = |windows: &[Window]| text::list(&Vec::from_iter(windows.iter().map(written)), 10);
    match (&spec.when[..], &spec.back[..]) {
        ([], _) => "at any time".to_owned(),
        (out, []) => listed(out),
        ([out], [back]) if out.days == back.days => {
            format!("{}, back {}", written(out), back.times)
        }
        (out, back) => format!("{}, back {}", listed(out), listed(back)),
    }
}

fn times(spec: &Spec, operator: Option<&OperatorView>) -> String {
    let when = describe_times(spec);
    let zone = operator.map_or(spec.timezone.as_ref(), |operator| operator.zone_of(spec));
    match zone {
        Some(zone) => format!("{when} ({})", zone.label()),
        None if operator.is_some() && spec.has_windows() => {
            format!("{when} (in no known time zone, so told at any time)")
        }
        None => when,
    }
}

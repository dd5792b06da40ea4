//! Turns a request to subscribe into a subscription, checking every name in the timetable. Pure.

use jiff::Timestamp;
use linewatch_core::commute::{Filter, OperatorView, Spec, Subscription};
use linewatch_core::conversation::SubscribeRequest;
use linewatch_core::message;
use linewatch_core::transit::{Network, SeenRoutes, name_key, text};

use super::exchange::Caller;

const DIRECTIONS: [&str; 6] = [
    "northbound",
    "southbound",
    "eastbound",
    "westbound",
    "inbound",
    "outbound",
];

/// Why a request cannot be followed.
pub struct Problem {
    /// The subscription's key that is at fault.
    pub key: &'static str,
    /// Worded for the person.
    pub text: String,
}

fn problem(key: &'static str, text: String) -> Problem {
    Problem { key, text }
}

pub fn spec(
    request: SubscribeRequest,
    caller: &Caller,
    operator: &OperatorView,
    now: Timestamp,
) -> Result<Spec, Problem> {
    let network = &*operator.network;
    let has_timetable = !network.routes.is_empty();
    if request.from.is_some() && !has_timetable && !operator.awaits_network {
        let why = format!(
            "I do not know the stops of {}, so I can follow its routes but not a ride.",
            operator.name
        );
        return Err(problem("from", why));
    }
    let mut spec = Spec {
        destination: caller.destination.id.clone(),
        operator: request.operator,
        stops: request.stops,
        from: request.from,
        to: request.to,
        when: request.when,
        timezone: request.timezone.or_else(|| caller.timezone.clone()),
        accessibility: request.accessibility,
        ..Spec::default()
    };
    if spec.is_over(operator.zone_of(&spec), now) {
        let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
        let windows = text::list(&windows, 3);
        let why = format!("That is in the past: {windows}. Check the date and its year.");
        return Err(problem("when", why));
    }
    if operator.lacks_zone && spec.key_that_needs_a_zone().is_some() {
        let why = format!(
            "I do not know your time zone, or that of {}. \
             Add it after the times, as in \"in Europe/Paris\".",
            operator.name
        );
        return Err(problem("when", why));
    }
    for typed in request.routes {
        refuse_direction(&typed, &spec.operator, network).map_err(|why| problem("routes", why))?;
        if has_timetable {
            add_routes_or_stop(&typed, network, &mut spec).map_err(|why| problem("routes", why))?;
        } else {
            let ids = routes_in_alerts(&typed, &operator.seen_routes);
            spec.routes.extend(ids);
        }
    }
    spec.check()
        .map_err(|(key, why)| problem(key, sentence(why)))?;
    if let Some((key, why)) = Filter::new(&spec, network).problems.first() {
        return Err(problem(key, sentence(why)));
    }

    // Written one way, so that the same commute typed twice is one subscription.
    let ride_ends = spec.from.iter_mut().chain(&mut spec.to);
    for name in ride_ends.chain(&mut spec.stops) {
        *name = official_stop_name(name, network);
    }
    spec.routes.sort();
    spec.routes.dedup();
    Ok(spec)
}

/// What to tell the person if there was no timetable to check their names in.
pub fn unchecked_names_caution(spec: &Spec, operator: &OperatorView) -> Option<String> {
    let filter = operator.filter(&Subscription::new("", spec.clone()));
    message::unchecked_names(spec, &filter, operator)
}

/// A timetable numbers a route's directions without naming them, so only a ride can choose one.
fn refuse_direction(typed: &str, operator: &str, network: &Network) -> Result<(), String> {
    let is_direction = |word: &&str| DIRECTIONS.contains(&word.to_ascii_lowercase().as_str());
    let (directions, name): (Vec<_>, Vec<_>) = typed.split(' ').partition(is_direction);
    let Some(direction) = directions.first() else {
        return Ok(());
    };
    let is_known_name = network.find_routes(typed).is_ok() || network.find_stations(typed).is_ok();
    if name.is_empty() || is_known_name {
        return Ok(());
    }
    let command = format!("subscribe {operator} {}", name.join(" "));
    let mut advice =
        format!("I cannot tell which way is {direction}. For both directions, say \"{command}\".");
    if !network.stops.is_empty() {
        advice += &format!(" For one, give your ride: \"{command} from STOP to STOP\".");
    }
    Err(advice)
}

/// "red line" is one route, "red orange" is two, and "park street" is a stop.
fn add_routes_or_stop(typed: &str, network: &Network, spec: &mut Spec) -> Result<(), String> {
    if let Some(ids) = routes_named(typed, network) {
        if let [id] = ids[..]
            && is_a_guess(typed, id, network)
        {
            let name = network.route_name(id);
            return Err(format!(
                "\"{typed}\" is only part of the name of route {name}. If you mean that route, \
                 say \"{id}\". For a stop, put \"at\" before its name."
            ));
        }
        spec.routes.extend(ids.into_iter().map(str::to_owned));
    } else if network.find_stations(typed).is_ok() {
        spec.stops.push(typed.to_owned());
    } else if let Some(ids) = routes_word_by_word(typed, network) {
        spec.routes.extend(ids.into_iter().map(str::to_owned));
    } else {
        // The check of the whole subscription will say that there is no such route.
        spec.routes.push(typed.to_owned());
    }
    Ok(())
}

/// The routes that the whole phrase fits. A stop's exact name beats part of a route's name.
fn routes_named<'a>(typed: &str, network: &'a Network) -> Option<Vec<&'a str>> {
    let ids = network.find_routes(typed).ok()?;
    let is_typed = |name: &str| text::fold(name) == text::fold(typed);
    let is_exact_route = ids
        .iter()
        .any(|id| is_typed(network.route_name(id)) || id.eq_ignore_ascii_case(typed));
    let is_exact_stop =
        network.find_stations(typed).is_ok() && is_typed(&official_stop_name(typed, network));
    (is_exact_route || !is_exact_stop).then_some(ids)
}

/// The routes, if every word names some. In "green b c" the letters pick branches of the line, so
/// a word is dropped when another word names a part of its routes.
fn routes_word_by_word<'a>(typed: &str, network: &'a Network) -> Option<Vec<&'a str>> {
    let mut groups = Vec::new();
    for word in typed.split(' ') {
        groups.push(network.find_routes(word).ok()?);
    }
    let is_part_of = |part: &[&str], whole: &[&str]| {
        part.len() < whole.len() && part.iter().all(|id| whole.contains(id))
    };
    let narrowest = groups
        .iter()
        .filter(|group| !groups.iter().any(|other| is_part_of(other, group)));
    Some(narrowest.flatten().copied().collect())
}

/// Whether the words fit only a replacement shuttle, or only part of a bus's termini. Following
/// that route would leave the rider with no alerts about the one that they meant.
fn is_a_guess(typed: &str, id: &str, network: &Network) -> bool {
    let wanted = name_key(typed);
    let is_full_name = network.routes.get(id).is_some_and(|route| {
        name_key(&route.short_name) == wanted || name_key(&route.long_name) == wanted
    });
    if is_full_name || name_key(id) == wanted {
        return false;
    }
    let name = name_key(network.route_name(id));
    let is_unasked_shuttle =
        text::has_phrase(&name, "shuttle") && !text::has_phrase(&wanted, "shuttle");
    is_unasked_shuttle || !text::has_phrase(&name, &wanted)
}

/// The timetable's name for the stop, unless that would stand for other stations too.
fn official_stop_name(typed: &str, network: &Network) -> String {
    let stations = network.find_stations(typed).ok();
    let first = stations.and_then(|ids| ids.first());
    match first.map(|id| network.stop_name(id)) {
        Some(name) if network.find_stations(name).ok() == stations => name.to_owned(),
        _ => typed.to_owned(),
    }
}

/// With no timetable, the ids that alerts have named are all that we know. As with one, "central
/// line" is one route and "central victoria" is two.
fn routes_in_alerts(typed: &str, seen: &SeenRoutes) -> Vec<String> {
    let only_id = |name: &str| match Vec::from_iter(seen.named(&name_key(name)))[..] {
        [id] => Some(id.to_owned()),
        _ => None,
    };
    if let Some(id) = only_id(typed) {
        return vec![id];
    }
    let word_by_word: Option<Vec<String>> = typed.split(' ').map(only_id).collect();
    word_by_word
        .filter(|_| seen.find(&name_key(typed)).is_empty())
        .unwrap_or_else(|| vec![typed.to_owned()])
}

/// The clause with a capital letter and, unless it is a question, a full stop.
fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    let first = characters.next().unwrap_or(' ').to_uppercase();
    let full_stop = if clause.ends_with('?') { "" } else { "." };
    format!("{first}{}{full_stop}", characters.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use linewatch_core::transit::Route;

    fn routes(typed: &str) -> Result<Vec<String>, String> {
        let known = [
            ("gb", "B", "Green Line B"),
            ("gc", "C", "Green Line C"),
            ("gd", "D", "Green Line D"),
            ("gs", "Green Line Subway Shuttle", "Mill - Quay"),
            ("9", "9", "Copper Line Way - Hill"),
        ];
        let mut spec = Spec::default();
        let mut network = Network::default();
        for (id, short_name, long_name) in known {
            let route = Route {
                short_name: short_name.into(),
                long_name: long_name.into(),
                ..Route::default()
            };
            network.routes.insert(id.into(), route);
        }
        add_routes_or_stop(typed, &network, &mut spec)?;
        Ok(spec.routes)
    }

    #[test]
    fn letters_after_a_line_pick_its_branches() {
        assert_eq!(routes("green b c").unwrap(), ["gb", "gc"]);
        assert_eq!(routes("b line").unwrap(), ["gb"]);
    }

    #[test]
    fn a_direction_that_is_part_of_a_routes_name_is_no_mistake() {
        let mut network = Network::default();
        network.routes.insert(
            "x".into(),
            Route {
                long_name: "Airport Inbound".into(),
                ..Route::default()
            },
        );
        assert_eq!(
            refuse_direction("airport inbound", "metro", &network),
            Ok(())
        );
        let advice = refuse_direction("airport outbound", "metro", &network).unwrap_err();
        assert!(
            advice.ends_with("say \"subscribe metro airport\"."),
            "{advice}"
        );
    }

    #[test]
    fn a_shuttle_or_a_bus_is_not_guessed_from_part_of_its_name() {
        for typed in ["subway", "copper line"] {
            assert!(
                routes(typed).unwrap_err().contains("only part of the name"),
                "{typed}"
            );
        }
        assert_eq!(routes("bus 9").unwrap(), ["9"]);
    }
}

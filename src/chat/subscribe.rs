//! Turns a wish into a subscription, with every name checked against the operator's own. Pure.

use jiff::Timestamp;
use linewatch_core::commute::{Filter, OperatorView, Spec};
use linewatch_core::transit::{Network, name_key, text};

use super::{Caller, SubscribeRequest};

/// The subscription, and a caution if some name could not be checked.
pub fn resolve(
    wish: SubscribeRequest,
    caller: &Caller,
    operator: &OperatorView,
    now: Timestamp,
) -> Result<(Spec, Option<String>), String> {
    let network = &*operator.network;
    let has_names = !network.routes.is_empty();
    if wish.from.is_some() && !has_names && !operator.awaits_network {
        return Err(format!(
            "I do not know the stops of {}, so I can follow its routes but not a ride.",
            operator.name
        ));
    }
    let mut spec = Spec {
        destination: caller.place.id.clone(),
        operator: wish.operator,
        stops: wish.stops,
        from: wish.from,
        to: wish.to,
        when: wish.when,
        timezone: wish.timezone.or_else(|| caller.timezone.clone()),
        accessibility: wish.accessibility,
        ..Spec::default()
    };
    if spec.is_over(&operator.zone, now) {
        let windows: Vec<String> = spec.when.iter().map(ToString::to_string).collect();
        return Err(format!(
            "That is in the past: {}. Check the date and its year.",
            text::list(&windows, 3)
        ));
    }
    for typed in wish.routes {
        refuse_direction(&typed, &spec.operator, network)?;
        if has_names {
            place_name(&typed, network, &mut spec)?
        } else {
            spec.routes.push(id_in_feed(&typed, operator))
        }
    }
    spec.check().map_err(|(_, why)| sentence(why))?;
    if let Some((_, problem)) = Filter::new(&spec, network).problems.first() {
        return Err(sentence(problem));
    }
    // Written one way, so that the same commute typed twice is one subscription.
    for name in spec
        .stops
        .iter_mut()
        .chain(&mut spec.from)
        .chain(&mut spec.to)
    {
        *name = stop_as_written(name, network);
    }
    spec.routes.sort();
    spec.routes.dedup();

    let caution = (spec.has_filter() && !has_names).then(|| match operator.awaits_network {
        true => format!(
            "I am still loading the routes and stops of {}, so I could not check those names yet.",
            operator.name
        ),
        false => format!(
            "I have no list of the routes of {}, so that must be exactly what its feed calls it.",
            operator.name
        ),
    });
    Ok((spec, caution))
}

/// GTFS numbers a route's directions and does not say which is which, so only a ride can choose one.
fn refuse_direction(typed: &str, operator: &str, network: &Network) -> Result<(), String> {
    const DIRECTIONS: [&str; 6] = [
        "northbound",
        "southbound",
        "eastbound",
        "westbound",
        "inbound",
        "outbound",
    ];
    let (directions, name): (Vec<&str>, Vec<&str>) = typed.split(' ').partition(|word| {
        DIRECTIONS
            .iter()
            .any(|direction| word.eq_ignore_ascii_case(direction))
    });
    let Some(direction) = directions.first() else {
        return Ok(());
    };
    if name.is_empty() || network.find_routes(typed).is_ok() || network.find_stations(typed).is_ok()
    {
        return Ok(());
    }
    let command = format!("subscribe {operator} {}", name.join(" "));
    let one_way = match network.stops.is_empty() {
        true => String::new(),
        false => format!(" For one, give your ride: \"{command} from STOP to STOP\"."),
    };
    Err(format!(
        "I cannot tell which way is {direction}. For both directions, say \"{command}\".{one_way}"
    ))
}

/// "red line" is one route, "red orange" is two, and "park street" is a stop.
fn place_name(typed: &str, network: &Network, spec: &mut Spec) -> Result<(), String> {
    let word_by_word = || {
        typed
            .split(' ')
            .map(|word| network.find_routes(word).ok())
            .collect::<Option<Vec<_>>>()
    };
    let is_stop = network.find_stations(typed).is_ok();
    let is_exact_stop =
        is_stop && text::fold(&stop_as_written(typed, network)) == text::fold(typed);
    let is_exact_route = |ids: &Vec<&str>| {
        ids.iter().any(|id| {
            text::fold(network.route_name(id)) == text::fold(typed)
                || id.eq_ignore_ascii_case(typed)
        })
    };
    let routes = network
        .find_routes(typed)
        .ok()
        .filter(|ids| !is_exact_stop || is_exact_route(ids));
    if let Some(&[id]) = routes.as_deref()
        && is_a_guess(typed, id, network)
    {
        let name = network.route_name(id);
        return Err(format!(
            "\"{typed}\" is only part of the name of route {name}. If you mean that route, say \"{id}\". \
             For a stop, put \"at\" before its name."
        ));
    }
    // In "green b c", the letters pick branches of the line.
    let narrowest = |all: Vec<Vec<&str>>| -> Vec<String> {
        let is_narrowed = |ids: &Vec<&str>| {
            all.iter()
                .any(|other| other.len() < ids.len() && other.iter().all(|id| ids.contains(id)))
        };
        all.iter()
            .filter(|ids| !is_narrowed(ids))
            .flatten()
            .map(|id| id.to_string())
            .collect()
    };
    match routes
        .map(|ids| vec![ids])
        .or_else(|| word_by_word().filter(|_| !is_stop))
    {
        Some(ids) => spec.routes.extend(narrowest(ids)),
        None if is_stop => spec.stops.push(typed.to_owned()),
        None => spec.routes.push(typed.to_owned()),
    }
    Ok(())
}

/// Words that fit only a replacement shuttle, or only part of a bus's termini, would leave a rider in silence.
fn is_a_guess(typed: &str, id: &str, network: &Network) -> bool {
    let (wanted, name) = (name_key(typed), name_key(network.route_name(id)));
    let long_name = network
        .routes
        .get(id)
        .map(|route| name_key(&route.long_name));
    let is_exact = name_key(id) == wanted || long_name.is_some_and(|long_name| long_name == wanted);
    let is_short_name = network
        .routes
        .get(id)
        .is_some_and(|route| name_key(&route.short_name) == wanted);
    let is_unasked_shuttle =
        text::has_phrase(&name, "shuttle") && !text::has_phrase(&wanted, "shuttle");
    !is_exact && !is_short_name && (is_unasked_shuttle || !text::has_phrase(&name, &wanted))
}

/// The operator's own name for it, unless that would stand for other stations too.
fn stop_as_written(typed: &str, network: &Network) -> String {
    let stations = network.find_stations(typed).ok();
    let name = stations
        .and_then(|ids| ids.first())
        .map(|id| network.stop_name(id));
    name.filter(|name| network.find_stations(name).ok() == stations)
        .unwrap_or(typed)
        .to_owned()
}

/// With no static GTFS, the ids in today's alerts are all that we know.
fn id_in_feed(typed: &str, operator: &OperatorView) -> String {
    let bare = |name: &str| {
        text::fold(name)
            .trim_end_matches(" line")
            .trim_start_matches("route ")
            .to_owned()
    };
    let alerts = operator
        .incidents
        .values()
        .flat_map(|incident| &incident.alerts);
    let known = alerts
        .flat_map(|tracked| tracked.alert.routes())
        .find(|id| bare(id) == bare(typed));
    known.unwrap_or(typed).to_owned()
}

fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    let first: String = characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect();
    format!(
        "{first}{}{}",
        characters.as_str(),
        if clause.ends_with('?') { "" } else { "." }
    )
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
        let route = |(id, short, long): (&str, &str, &str)| {
            (
                id.into(),
                Route {
                    short_name: short.into(),
                    long_name: long.into(),
                    ..Route::default()
                },
            )
        };
        let mut spec = Spec::default();
        let mut network = Network::default();
        network.routes = known.map(route).into();
        place_name(typed, &network, &mut spec)?;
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

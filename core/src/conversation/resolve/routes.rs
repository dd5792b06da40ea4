//! The routes, or else the stops, that some words name.

use super::stops;
use crate::commute::{Leg, OperatorView};
use crate::conversation::read::Name;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::transit::{NameError, Network, SeenRoutes, name_key, text};

/// The operators that have the route, each with its ids for it.
pub fn line(talk: Talk, name: &Name, operator: Option<&str>) -> Outcome<Vec<(String, String)>> {
    let mut found = Vec::new();
    for view in talk
        .operator_views()
        .filter(|it| operator.is_none_or(|id| id == it.id))
    {
        let ids = match view.network.find_routes(&name.text) {
            Err(NameError::SeveralRoutes { routes, .. }) => {
                routes.into_iter().map(|it| it.id).collect()
            }
            _ => named(&name.text, &view.network).unwrap_or_default(),
        };
        found.extend(ids.into_iter().map(|id| (view.id.clone(), id)));
    }
    if found.is_empty() {
        let typed = text::shorten(&name.text, 60);
        return Err(Stop::refuse(format!("I know of no route \"{typed}\".")));
    }
    Ok(found)
}

/// Whether the operator has the name as a whole (2), in part (1) or not at all (0).
pub fn likeness(name: &Name, operator: &OperatorView) -> u8 {
    let (typed, network) = (&name.text, &operator.network);
    let is_seen =
        network.routes.is_empty() && !operator.seen_routes.find(&name_key(typed)).is_empty();
    if network.has_route_named(typed) || network.has_station_named(typed) || is_seen {
        return 2;
    }
    u8::from(named(typed, network).is_some() || !network.places_named(typed).1.is_empty())
}

/// "red line" is one route, "red orange" is two, and "park street" is a stop.
pub fn add_route_or_stop(
    talk: Talk,
    name: &Name,
    operator: &OperatorView,
    leg: &mut Leg,
) -> Outcome<()> {
    let (typed, network) = (name.text.as_str(), &*operator.network);
    if network.routes.is_empty() {
        leg.routes.extend(in_alerts(typed, &operator.seen_routes));
        return Ok(());
    }
    let is_a_stop =
        !says_line(typed) && network.has_station_named(typed) && !network.has_route_named(typed);
    match named(typed, network).filter(|_| !is_a_stop) {
        Some(ids) => leg.routes.extend(ids),
        None if !says_line(typed)
            && !name.is_only_a_route()
            && !network.places_named(typed).1.is_empty() =>
        {
            return add_stop(talk, name, operator, leg);
        }
        None => leg.routes.push(choose(talk, typed, network)?),
    }
    Ok(())
}

fn says_line(typed: &str) -> bool {
    text::fold(typed).ends_with(" line")
}

pub fn add_stop(talk: Talk, name: &Name, operator: &OperatorView, leg: &mut Leg) -> Outcome<()> {
    if operator.network.stops.is_empty() {
        leg.stops.push(name.text.clone());
        return Ok(());
    }
    let mut places = stops::candidates(talk, &name.text, Some(&operator.id))?;
    let is_on_route = |it: &stops::Place| {
        leg.routes
            .iter()
            .any(|id| it.routes().contains(id.as_str()))
    };
    if places.iter().any(is_on_route) {
        places.retain(is_on_route);
    } else if !leg.routes.is_empty() && places.iter().any(|it| !it.routes().is_empty()) {
        return Err(Stop::refuse(format!(
            "That route does not call at {}.",
            name.text
        )));
    }
    let place = stops::choose(talk, &name.text, places)?;
    if place.operator.id != operator.id {
        return Err(Stop::refuse(format!(
            "{} is not a stop of {}.",
            place.name(),
            operator.name
        )));
    }
    leg.stops.extend(
        place
            .stations
            .iter()
            .map(|id| stops::written(id, &operator.network)),
    );
    Ok(())
}

/// For words that are no one route's name.
fn choose(talk: Talk, typed: &str, network: &Network) -> Outcome<String> {
    let label = |id: &str| match network.distinguishing_name(id) {
        Some(long) => format!("{} ({long})", network.route_name(id)),
        None => network.route_name(id).to_owned(),
    };
    match network.find_routes(typed) {
        Err(NameError::SeveralRoutes { routes, .. })
            if routes.len() <= crate::conversation::talk::MOST_CHOICES =>
        {
            let options = routes.into_iter().map(|it| (label(&it.id), it.id));
            talk.pick(&format!("Which route \"{typed}\"?"), options.collect())
        }
        Err(error) => Err(Stop::refuse(text::as_sentence(&error.to_string()))),
        Ok(ids) => {
            let id = ids.first().copied().unwrap_or_default();
            let question =
                format!("\"{typed}\" is only part of the name of a route. Do you mean it?");
            talk.confirm(&question, &label(id)).map(|()| id.to_owned())
        }
    }
}

/// The routes that the whole phrase fits, or else each of its words.
fn named(typed: &str, network: &Network) -> Option<Vec<String>> {
    let ids = match network.find_routes(typed) {
        Ok(ids) if matches!(ids[..], [id] if is_a_guess(typed, id, network)) => return None,
        Ok(ids) => ids,
        Err(_) => word_by_word(typed, network)?,
    };
    Some(ids.into_iter().map(str::to_owned).collect())
}

fn word_by_word<'a>(typed: &str, network: &'a Network) -> Option<Vec<&'a str>> {
    let groups = typed.split(' ').map(|word| network.find_routes(word).ok());
    Some(narrowest(groups.collect::<Option<_>>()?))
}

/// In "green b c" the letters pick branches of the line, so a word is dropped when another word
/// names a part of its routes.
pub fn narrowest<T: PartialEq + Clone>(groups: Vec<Vec<T>>) -> Vec<T> {
    let is_part_of = |part: &[T], whole: &[T]| {
        (1..whole.len()).contains(&part.len()) && part.iter().all(|id| whole.contains(id))
    };
    let narrowest = groups
        .iter()
        .filter(|group| !groups.iter().any(|other| is_part_of(other, group)));
    narrowest.flatten().cloned().collect()
}

/// Whether the words fit only a replacement shuttle, or only part of a bus's termini. Following
/// that route would leave the rider with no alerts about the one that they meant.
fn is_a_guess(typed: &str, id: &str, network: &Network) -> bool {
    let wanted = name_key(typed);
    if network.has_route_named(typed) || name_key(id) == wanted {
        return false;
    }
    let name = name_key(network.route_name(id));
    let is_unasked_shuttle =
        text::has_phrase(&name, "shuttle") && !text::has_phrase(&wanted, "shuttle");
    is_unasked_shuttle || !text::has_phrase(&name, &wanted)
}

/// With no timetable, the ids that alerts have named are all that we know. As with one, "central
/// line" is one route and "central victoria" is two.
fn in_alerts(typed: &str, seen: &SeenRoutes) -> Vec<String> {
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

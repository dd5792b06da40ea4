//! The legs that a sentence names: a ride, or routes and stops, or a whole operator.

use super::{rides, routes};
use crate::commute::{Leg, OperatorView, Remedy};
use crate::conversation::grammar::{Part, Scope};
use crate::conversation::question::Gap;
use crate::conversation::read::Name;
use crate::conversation::talk::{MOST_CHOICES, Outcome, Stop, Talk};
use crate::transit::text;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub is_step_free: bool,
    /// Whether names may be taken as typed where there is no timetable to find them in.
    pub takes_unknown_names: bool,
}

pub fn legs(talk: Talk, scope: &Scope, options: Options) -> Outcome<Vec<Leg>> {
    if let [part] = &scope.parts[..]
        && !scope.is_of_a_ride()
    {
        return Ok(vec![of_routes(talk, part, options)?]);
    }
    let part = scope.parts.first().cloned().unwrap_or_default();
    let named = part.operator.as_ref().and_then(|id| talk.world.get(id));
    let operator = named.map(AsRef::as_ref).or_else(|| only_operator(talk));
    if let Some(operator) = operator.filter(|it| it.network.stops.is_empty()) {
        return unchecked_ride(talk, scope, operator, options);
    }
    let check = |name: Option<&Name>, key| match name {
        Some(name) => rides::Waypoint::new(talk, name, key, part.operator.as_deref()).map(drop),
        None => Ok(()),
    };
    if !scope.is_a_whole_ride() {
        // A wrong name is pointed out now, and not after two more questions.
        check(scope.from(), "from")?;
        check(scope.to(), "to")?;
    }
    match (scope.from(), scope.to()) {
        (None, _) => Err(Stop::lacks(Gap::From, "Where do you get on?", &[]).about("from")),
        (_, None) => Err(Stop::lacks(Gap::To, "Where do you get off?", &[]).about("to")),
        _ => rides::legs(talk, scope, options.is_step_free),
    }
}

fn only_operator<'a>(talk: Talk<'a>) -> Option<&'a OperatorView> {
    talk.operator_views()
        .next()
        .filter(|_| talk.operators.len() == 1)
}

fn unchecked_ride(
    talk: Talk,
    scope: &Scope,
    operator: &OperatorView,
    options: Options,
) -> Outcome<Vec<Leg>> {
    let name = &operator.name;
    match (&scope.parts[..], scope.from(), scope.to()) {
        _ if !operator.awaits_network => Err(Stop::refuse(format!(
            "I do not know the stops of {name}, so I can follow its routes but not a ride."
        ))
        .about("from")),
        ([part], Some(from), Some(to)) if options.takes_unknown_names && part.via.is_empty() => {
            Ok(vec![Leg {
                from: Some(from.text.clone()),
                to: Some(to.text.clone()),
                ..on_operator(talk, part, operator)?
            }])
        }
        _ => Err(Stop::refuse(format!(
            "The timetable of {name} has not loaded, so I do not know its stops yet."
        ))
        .about("from")),
    }
}

fn of_routes(talk: Talk, part: &Part, options: Options) -> Outcome<Leg> {
    let names = || part.routes.iter().chain(&part.stops);
    let operator = match &part.operator {
        Some(id) => talk.world.get(id).map(AsRef::as_ref),
        None => only_operator(talk),
    };
    let operator = match operator {
        Some(operator) => operator,
        None if part.operator.is_some() => {
            return Err(Stop::refuse("I do not watch that operator."));
        }
        None => operator_with(talk, &Vec::from_iter(names()))?,
    };
    let is_unknown = |name: &&Name| routes::likeness(name, operator) == 0;
    let is_unchecked = operator.network.routes.is_empty() && !options.takes_unknown_names;
    if let Some(name) = names().find(is_unknown).filter(|_| is_unchecked) {
        let (typed, id) = (text::shorten(&name.text, 60), &operator.id);
        return Err(Stop::refuse(format!(
            "I have not seen a route \"{typed}\" in the alerts of {}. To follow it all the same, \
             say \"subscribe {id} {typed}\".",
            operator.name
        )));
    }
    on_operator(talk, part, operator)
}

fn on_operator(talk: Talk, part: &Part, operator: &OperatorView) -> Outcome<Leg> {
    let mut leg = Leg::on(&operator.id);
    let mut groups = Vec::new();
    for name in &part.routes {
        let added = routes::add_route_or_stop(talk, name, operator, &mut leg);
        added.map_err(|stop| stop.about("routes"))?;
        groups.push(std::mem::take(&mut leg.routes));
    }
    leg.routes = routes::narrowest(groups);
    for name in &part.stops {
        routes::add_stop(talk, name, operator, &mut leg)?;
    }
    leg.routes.sort();
    leg.routes.dedup();
    leg.stops.dedup();
    Ok(leg)
}

/// The operator that the names fit best.
fn operator_with<'a>(talk: Talk<'a>, names: &[&Name]) -> Outcome<&'a OperatorView> {
    let fit = |operator| {
        names
            .iter()
            .map(|name| routes::likeness(name, operator))
            .min()
    };
    let mut fits = Vec::from_iter(talk.operator_views().map(|it| (fit(it).unwrap_or(0), it)));
    let best = fits
        .iter()
        .map(|(fit, _)| *fit)
        .max()
        .filter(|fit| *fit > 0);
    fits.retain(|(fit, _)| Some(*fit) == best);
    if (1..=MOST_CHOICES).contains(&fits.len()) {
        let options = fits.into_iter().map(|(_, it)| (it.name.clone(), it));
        return talk.pick("With which operator?", options.collect());
    }
    let is_nowhere = |name: &&&Name| {
        talk.operator_views()
            .all(|it| routes::likeness(name, it) == 0)
    };
    Err(Stop::refuse(match names.iter().find(is_nowhere) {
        Some(name) => format!(
            "I know of no route, stop or operator \"{}\". Say \"operators\" to see those that I watch.",
            text::shorten(&name.text, 60)
        ),
        None => "Name one operator at a time, and then its routes.".to_owned(),
    }))
}

/// What a person can say about a leg that the timetable cannot place.
pub fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::TellStopsApart => "give its id, or name the route",
        Remedy::SplitRide => "for a ride with a change, add \"via\" and the stop",
    }
}

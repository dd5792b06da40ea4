//! The legs of a commute with another home, another place of work or another change.

use crate::commute::{Leg, Rider, Subscription, Way};
use crate::conversation::grammar::Rerouting;
use crate::conversation::read::Name;
use crate::conversation::resolve::rides::{self, Waypoint};
use crate::conversation::resolve::stops::{self, Place};
use crate::conversation::talk::{Outcome, Stop, Talk};

pub fn legs(talk: Talk, commute: &Subscription, rerouting: &Rerouting) -> Outcome<Vec<Leg>> {
    let stops = stops_of(talk, commute);
    let [home, .., work] = &stops[..] else {
        let why = "That commute is no ride between two stops. Say where it goes, as in \"Elm to Central\".";
        return Err(Stop::refuse(why));
    };
    let mut rerouting = rerouting.clone();
    if let Some((old, new)) = rerouting.swap.take() {
        match swapped(talk, old.as_ref(), &new, &stops)? {
            0 => rerouting.home = Some(new),
            index if index + 1 == stops.len() => rerouting.work = Some(new),
            _ => rerouting.via = vec![new],
        }
    }
    let end = |new: &Option<Name>, old: &Place<'_>, key| match new {
        Some(name) => Waypoint::new(talk, name, key, None),
        None => {
            let operator = talk.world.get(&old.operator.id).ok_or(Stop::NoCommutes)?;
            let stations = old.stations.clone();
            Ok(Waypoint::known(
                old.name(),
                key,
                vec![Place { operator, stations }],
            ))
        }
    };
    let mut waypoints = vec![end(&rerouting.home, home, "from")?];
    for name in &rerouting.via {
        waypoints.push(Waypoint::new(talk, name, "via", None)?);
    }
    waypoints.push(end(&rerouting.work, work, "to")?);
    rides::through(talk, waypoints, &[], commute.spec.accessibility)
}

/// Where each leg starts and ends, on the way out.
fn stops_of<'a>(talk: Talk<'a>, commute: &'a Subscription) -> Vec<Place<'a>> {
    let mut stops = Vec::new();
    for rider in Rider::all_of(commute, talk.world, talk.now) {
        let ends = [rider.filter.origins, rider.filter.destinations];
        let ends = ends
            .into_iter()
            .filter(|it| rider.way == Way::Out && !it.is_empty());
        let operator = rider.operator;
        stops.extend(ends.map(|stations| Place { operator, stations }));
    }
    stops
}

/// The index of the stop that is replaced.
fn swapped(talk: Talk, old: Option<&Name>, new: &Name, stops: &[Place]) -> Outcome<usize> {
    let Some(old) = old else {
        let ends = [0, stops.len() - 1].map(|at| (stops[at].name().to_owned(), at));
        return talk.pick(
            &format!("Which stop does {} replace?", new.text),
            ends.into(),
        );
    };
    let named = stops::candidates(talk, &old.text, None)?;
    let is_it = |own: &Place| {
        named
            .iter()
            .any(|it| it.operator.id == own.operator.id && !it.stations.is_disjoint(&own.stations))
    };
    stops.iter().position(is_it).ok_or_else(|| {
        Stop::refuse(format!(
            "{} is not on that commute. For another ride, say \"make it\" and its two stops.",
            old.text
        ))
    })
}

//! Answers, which change no commute.

pub mod alerts;
pub mod help;
mod history;
pub mod own_train;
mod periods;
mod stops;
mod trains;
pub mod verdict;

use super::act::read_back::cautions;
use super::grammar::{Query, Topic};
use super::reply::{Reply, RidePage};
use super::resolve::{commutes, legs};
use super::talk::{Outcome, Stop, Talk};
use crate::commute::{Leg, Rider, Spec, Subscription, Way};
use crate::transit::{Mode, text};

const MOST_PAGES: usize = 4;

pub fn answer(talk: Talk, query: &Query) -> Outcome<Reply> {
    let mut subjects = subjects(talk, query)?;
    for subject in &mut subjects {
        subject.spec.accessibility |= query.is_about_lifts;
    }
    let reply = match query.topic {
        Topic::Verdict | Topic::Planned => verdict::verdict(talk, &subjects, query),
        Topic::Trains => trains::next(talk, &subjects, &query.moment),
        Topic::Stops => stops::of_routes(talk, &subjects),
        Topic::History => history::history(talk, &subjects, &query.moment),
    };
    Ok(Reply {
        pages: pages(talk, &subjects),
        ..reply?
    })
}

/// A page shows one ride, or some routes.
fn pages(talk: Talk, subjects: &[Subscription]) -> Vec<RidePage> {
    let page = |rider: Rider| {
        let network = &rider.operator.network;
        let routes = rider.filter.routes.iter().map(|id| network.route_name(id));
        let label = match rider.ride_names() {
            Some([from, to]) => rider.ride().map(|_| format!("{from} to {to}"))?,
            None if rider.leg.routes.is_empty() => return None,
            None => text::list(&Vec::from_iter(routes), 3),
        };
        (rider.way == Way::Out && rider.filter.problems.is_empty()).then(|| RidePage {
            label,
            leg: rider.leg.clone().into_owned(),
            url: None,
        })
    };
    let riders = subjects
        .iter()
        .flat_map(|it| Rider::all_of(it, talk.world, talk.now));
    riders.filter_map(page).take(MOST_PAGES).collect()
}

/// What is asked about. A ride or a line that nobody follows stands as a subscription with no id.
fn subjects(talk: Talk, query: &Query) -> Outcome<Vec<Subscription>> {
    if let Some(index) = query.commute {
        let commute = talk.commutes.get(index).cloned();
        return Ok(vec![
            commute.ok_or_else(|| Stop::refuse("There is no such commute here."))?,
        ]);
    }
    if query.scope.is_empty() {
        return own(talk, query.mode);
    }
    if query.topic == Topic::Trains && !query.scope.is_of_a_ride() {
        return riding(
            talk,
            &legs::legs(talk, &query.scope, legs::Options::default())?,
        );
    }
    let mut scope = query.scope.clone();
    // "Is the 7:25 from Elm late?" is about one train, which its stop's alerts say nothing of.
    let has_live_times = talk.operator_views().any(|it| it.has_trip_feed);
    let is_of_a_train =
        has_live_times && query.topic == Topic::Verdict && query.moment.hours.is_some();
    let boards_at = query
        .scope
        .from()
        .filter(|_| is_of_a_train && query.scope.to().is_none());
    if let Some(own) = boards_at.and_then(|name| own_ride_from(talk, &name.text)) {
        return Ok(vec![own]);
    }
    if let [part] = &mut scope.parts[..]
        && query.topic != Topic::Trains
        && boards_at.is_none()
        && !query.scope.is_a_whole_ride()
    {
        // "Any trouble from Central?" is about that stop.
        part.stops.extend(
            part.from
                .take()
                .into_iter()
                .chain(part.to.take())
                .chain(part.via.drain(..)),
        );
    }
    let legs = legs::legs(talk, &scope, legs::Options::default())?;
    let spec = Spec {
        legs,
        ..Spec::default()
    };
    let subject = Subscription::new("", spec);
    match cautions(talk, &subject)
        .first()
        .filter(|_| query.topic == Topic::Trains)
    {
        Some(caution) => Err(Stop::refuse(caution)),
        None => Ok(vec![subject]),
    }
}

/// The rest of one of the person's rides, from the leg that starts at this stop.
fn own_ride_from(talk: Talk, stop: &str) -> Option<Subscription> {
    let starts_there = |rider: &Rider| {
        let network = &rider.operator.network;
        let stations = network.find_stations(stop);
        stations.is_ok_and(|ids| !ids.is_disjoint(&rider.filter.origins))
    };
    talk.all_commutes().find_map(|commute| {
        let riders = Rider::all_of(commute, talk.world, talk.now);
        let first = riders.iter().position(starts_there)?;
        let rest = riders[first..]
            .iter()
            .filter(|it| it.way == riders[first].way);
        let spec = Spec {
            legs: rest.map(|rider| rider.leg.clone().into_owned()).collect(),
            timezone: commute.spec.timezone.clone(),
            ..Spec::default()
        };
        Some(Subscription::new("", spec))
    })
}

/// With a mode, those that may use it.
fn own(talk: Talk, mode: Option<Mode>) -> Outcome<Vec<Subscription>> {
    let may_use_it = |rider: &Rider| {
        let routes = rider
            .filter
            .routes
            .iter()
            .map(|id| rider.operator.network.routes.get(id));
        let modes = Vec::from_iter(routes.map(|route| Mode::of(route?.route_type?)));
        mode.is_none() || modes.is_empty() || modes.contains(&None) || modes.contains(&mode)
    };
    let is_meant = |it: &&Subscription| {
        mode.is_none()
            || Rider::all_of(it, talk.world, talk.now)
                .iter()
                .any(may_use_it)
    };
    match Vec::from_iter(talk.all_commutes().filter(is_meant).cloned()) {
        _ if talk.all_commutes().next().is_none() => Err(Stop::NoCommutes),
        own if own.is_empty() => Err(Stop::refuse(
            "No commute here uses that. Name a line or a ride.",
        )),
        own => Ok(own),
    }
}

/// The commutes that are made on one of these routes.
fn riding(talk: Talk, legs: &[Leg]) -> Outcome<Vec<Subscription>> {
    let is_on = |rider: &Rider, leg: &Leg| {
        leg.operator == rider.operator.id && leg.routes.iter().any(|id| rider.filter.has_route(id))
    };
    let mut own = own(talk, None)?;
    own.retain(|commute| {
        let riders = Rider::all_of(commute, talk.world, talk.now);
        riders
            .iter()
            .any(|rider| legs.iter().any(|leg| is_on(rider, leg)))
    });
    Ok(own)
}

fn describe(talk: Talk, subject: &Subscription) -> String {
    match subject.id.as_str() {
        "" => crate::message::describe_legs(subject, talk.world),
        _ => commutes::describe(talk, subject),
    }
}

pub fn list(talk: Talk) -> Outcome<Reply> {
    let mut lines = commutes::list(talk);
    if !talk.managed.is_empty() {
        lines.push("Set up by whoever runs linewatch, and only they can change these:".into());
        lines.extend(
            talk.managed
                .iter()
                .map(|it| format!("• {}", describe(talk, it))),
        );
    }
    if lines.is_empty() {
        Err(Stop::NoCommutes)
    } else {
        Ok(Reply::new(lines.join("\n")))
    }
}

pub fn level(talk: Talk) -> Outcome<Reply> {
    let levels = talk.commutes.iter().map(|it| it.spec.level_or_default());
    let level = super::act::level_in_words(levels.max().ok_or(Stop::NoCommutes)?, "is");
    let prefix = talk.speaker.prefix;
    Ok(Reply::new(format!(
        "{level} Say {prefix}quieter or {prefix}louder to change it."
    )))
}

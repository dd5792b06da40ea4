//! Which of a person's commutes they mean.

use crate::commute::{Rider, Subscription};
use crate::conversation::grammar::Target;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;
use crate::transit::{name_key, text};

/// The indexes of those that the words fit: all, if they said nothing. Never empty.
pub fn meant(talk: Talk, target: &Target) -> Outcome<Vec<usize>> {
    let all = || 0..talk.commutes.len();
    if let Some(index) = target.indexes.iter().find(|it| **it >= talk.commutes.len()) {
        return Err(no_such(talk, &format!("#{}", index.wrapping_add(1))));
    }
    let fitting = |typed: &str, place: Option<usize>| {
        let mut found =
            Vec::from_iter(all().filter(|at| place == Some(*at) || is_named(talk, *at, typed)));
        if found.is_empty() {
            found.extend(all().filter(|at| is_ridden(talk, *at, typed)));
        }
        (!found.is_empty())
            .then_some(found)
            .ok_or_else(|| no_such(talk, &format!("\"{typed}\"")))
    };
    let mut sets = Vec::new();
    for name in &target.names {
        sets.push(fitting(&name.text, None)?);
    }
    for number in &target.numbers {
        sets.push(fitting(
            &number.to_string(),
            usize::try_from(number - 1).ok(),
        )?);
    }
    let fits = |at: &usize| {
        let spec = &talk.commutes[*at].spec;
        let readings = target.hours.map(|hours| hours.readings());
        let mut starts = spec
            .when
            .iter()
            .chain(&spec.back)
            .map(|it| it.times.start());
        (target.indexes.is_empty() || target.indexes.contains(at))
            && target.operator.as_ref().is_none_or(|id| spec.follows(id))
            && readings
                .is_none_or(|all| starts.any(|start| all.iter().any(|it| it.start() == start)))
            && sets.iter().all(|set| set.contains(at))
    };
    let found = Vec::from_iter(all().filter(fits));
    if found.is_empty() {
        return Err(no_such(talk, "with all that"));
    }
    Ok(found)
}

/// One of the candidates.
pub fn one(talk: Talk, candidates: &[usize]) -> Outcome<usize> {
    let options = candidates.iter().map(|at| (label(talk, *at), *at));
    talk.pick("Which one?", options.collect())
}

/// One of them or all, unless the target has said so.
pub fn one_or_all(talk: Talk, target: &Target, candidates: Vec<usize>) -> Outcome<Vec<usize>> {
    if target.is_all || !target.indexes.is_empty() || candidates.len() < 2 {
        return Ok(candidates);
    }
    let mut options = Vec::from_iter(candidates.iter().map(|at| (label(talk, *at), vec![*at])));
    options.extend(
        target
            .numbers
            .is_empty()
            .then(|| ("All of them".to_owned(), candidates)),
    );
    talk.pick("Which one?", options)
}

/// "#2 Metro: Red Line, sat,sun".
pub fn label(talk: Talk, index: usize) -> String {
    let commute = &talk.commutes[index];
    let legs = message::describe_legs(commute, talk.world);
    format!(
        "#{} {legs}, {}",
        index + 1,
        message::describe_times(&commute.spec)
    )
}

/// Whether the commute's line in the list has the name, or its legs have.
fn is_named(talk: Talk, index: usize, typed: &str) -> bool {
    let commute = &talk.commutes[index];
    let legs = commute.spec.legs.iter();
    let names = legs.flat_map(|leg| leg.routes.iter().chain(&leg.stops).chain([&leg.operator]));
    let mut line = message::describe_legs(commute, talk.world);
    names.for_each(|name| line.extend([" ", name]));
    let (line, wanted) = (name_key(&line), name_key(typed));
    !wanted.is_empty() && text::words(&wanted).all(|word| text::has_phrase(&line, word))
}

/// Whether a ride of the commute is made on that route.
fn is_ridden(talk: Talk, index: usize, typed: &str) -> bool {
    let riders = Rider::all_of(&talk.commutes[index], talk.world, talk.now);
    riders.iter().any(|rider| {
        let routes = rider
            .operator
            .network
            .find_routes(typed)
            .unwrap_or_default();
        routes.iter().any(|id| rider.filter.has_route(id))
    })
}

fn no_such(talk: Talk, what: &str) -> Stop {
    let what = text::shorten(what, 60);
    Stop::refuse(format!(
        "There is no commute {what} here. These are:\n{}",
        list(talk).join("\n")
    ))
}

pub fn list(talk: Talk) -> Vec<String> {
    let line = |(index, commute)| format!("{}. {}", index + 1, describe(talk, commute));
    talk.commutes.iter().enumerate().map(line).collect()
}

/// Without a pause, days off or other trains that are over.
pub fn describe(talk: Talk, commute: &Subscription) -> String {
    let mut shown = commute.clone();
    let zone = talk.context.zone_of(&commute.spec);
    shown
        .spec
        .paused_until
        .take_if(|end| end.instant(zone) <= Some(talk.now));
    let today = talk.today(&commute.spec);
    shown.spec.drop_days_off_before(today);
    shown.spec.taking.retain(|train| train.day >= today);
    message::describe_stored(&shown, talk.world)
}

//! Says what has changed, in plain words, with the next time that it applies.

use std::collections::BTreeSet;

use super::Change;
use crate::commute::{Audience, Rider, Subscription, Way, upcoming};
use crate::conversation::reply::Reply;
use crate::conversation::resolve::commutes::describe;
use crate::conversation::resolve::legs;
use crate::conversation::talk::Talk;
use crate::message;
use crate::transit::text;

/// How far ahead the next time is looked for, at first and at most.
const DAYS_AHEAD: [usize; 2] = [14, 400];

pub fn who_is(talk: Talk) -> &'static str {
    if talk.speaker.is_personal {
        "You are"
    } else {
        "This channel is"
    }
}

/// `None` if nothing has changed.
pub fn reply(talk: Talk, change: &Change) -> Option<Reply> {
    let mut lines = change.headlines.clone();
    let mut announced = Vec::new();
    let mut is_private = false;
    for commute in &change.after {
        let before = talk.commutes.iter().find(|it| it.id == commute.id);
        if before.is_some_and(|before| before.spec == commute.spec) {
            continue;
        }
        let description = describe(talk, commute);
        let (said, verb) = match before {
            None => (
                format!("{} subscribed to", who_is(talk)),
                "subscribed this channel to",
            ),
            Some(_) => ("Now:".to_owned(), "changed this channel's commute to"),
        };
        lines.push(format!("{said} {description}."));
        lines.extend(next_time(talk, commute));
        if before.is_none_or(|before| before.spec.legs != commute.spec.legs) {
            lines.extend(routes_ridden(talk, commute));
            lines.extend(cautions(talk, commute));
            lines.extend(without_alerts(talk, commute));
        }
        announced.push(format!("{verb} {description}."));
        is_private |= commute.spec.has_stops_or_times();
    }
    let is_gone = |commute: &&Subscription| change.after.iter().all(|it| it.id != commute.id);
    for commute in talk.commutes.iter().filter(is_gone) {
        let description = describe(talk, commute);
        lines.push(format!("Unsubscribed from {description}."));
        announced.push(format!("unsubscribed this channel from {description}."));
        is_private |= commute.spec.has_stops_or_times();
    }
    (!announced.is_empty()).then(|| Reply {
        notes: change.notes.clone(),
        is_anonymous: is_private && change.announcement.is_none(),
        change: change
            .announcement
            .clone()
            .or(Some(announced.join("\nAnd "))),
        ..Reply::new(lines.join("\n"))
    })
}

/// What a change would do, in words that follow "it would". `None` if nothing.
pub fn preview(talk: Talk, change: &Change) -> Option<String> {
    let is_in = |list: &[Subscription], it: &Subscription| list.iter().any(|own| own.id == it.id);
    let mut parts = Vec::new();
    for commute in change.after.iter().filter(|it| !talk.commutes.contains(it)) {
        let verb = if is_in(talk.commutes, commute) {
            "make it"
        } else {
            "add"
        };
        parts.push(format!("{verb} {}", describe(talk, commute)));
    }
    for commute in talk.commutes.iter().filter(|it| !is_in(&change.after, it)) {
        parts.push(format!("remove {}", describe(talk, commute)));
    }
    (!parts.is_empty()).then(|| parts.join(", and "))
}

/// "Routes: Red Line, then Green Line B." It shows which of two namesakes was taken.
fn routes_ridden(talk: Talk, commute: &Subscription) -> Option<String> {
    let riders = Rider::all_of(commute, talk.world, talk.now);
    let routes = |rider: &Rider| {
        let names = rider
            .filter
            .routes
            .iter()
            .map(|id| rider.operator.network.route_name(id));
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        (!rider.filter.origins.is_empty()).then(|| text::list(&names, 4))
    };
    let legs = riders.iter().filter(|it| it.way == Way::Out).map(routes);
    let legs: Vec<String> = legs.collect::<Option<_>>()?;
    (!legs.is_empty()).then(|| format!("Routes: {}.", legs.join(", then ")))
}

fn next_time(talk: Talk, commute: &Subscription) -> Option<String> {
    let has_times = commute.spec.has_windows() && talk.context.zone_of(&commute.spec).is_some();
    let mut searches = DAYS_AHEAD.into_iter().filter(|_| has_times);
    let next = searches.find_map(|days| {
        upcoming(commute, talk.world, talk.now, days)
            .into_iter()
            .next()
    })?;
    let occurrence = next.occurrence;
    let date = next.zone.local(occurrence.start).date();
    let day = match (date - talk.today(&commute.spec)).get_days() {
        ..=0 => "today".to_owned(),
        1 => "tomorrow".to_owned(),
        _ => message::day(date),
    };
    let way = if occurrence.way == Way::Back {
        ", the way back"
    } else {
        ""
    };
    Some(match occurrence.times {
        times if times.is_all_day() => format!("Next: {day}."),
        times => format!("Next: {day} {times}{way}."),
    })
}

/// What will and will not be told, where an operator publishes no alerts.
fn without_alerts(talk: Talk, commute: &Subscription) -> Option<String> {
    let operators = commute.spec.operators().filter_map(|id| talk.world.get(id));
    let silent = operators.filter(|it| it.has_no_alerts);
    let names = Vec::from_iter(BTreeSet::from_iter(silent.map(|it| it.name.as_str())));
    let note = message::without_alerts(&names, &commute.spec, Audience::Flat)?;
    Some(format!("⚠️ {note}"))
}

/// Why it may miss alerts.
pub fn cautions(talk: Talk, commute: &Subscription) -> Vec<String> {
    let mut cautions = Vec::new();
    for rider in Rider::all_of(commute, talk.world, talk.now) {
        let problems = rider
            .filter
            .problems
            .iter()
            .map(|(_, why)| why.with_advice(legs::advice));
        let doubts = message::unchecked_names(&rider.leg, &rider.filter, rider.operator);
        for caution in problems.chain(doubts).map(|why| format!("⚠️ {why}")) {
            if !cautions.contains(&caution) {
                cautions.push(caution);
            }
        }
    }
    cautions
}

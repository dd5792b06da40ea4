//! Removes commutes, or one route of several.

use super::Change;
use crate::conversation::grammar::{Firmness, Target};
use crate::conversation::question::Choice;
use crate::conversation::read::Name;
use crate::conversation::resolve::commutes;
use crate::conversation::talk::{Asking, Outcome, Stop, Talk};

pub fn remove(talk: Talk, target: &Target, firmness: Firmness) -> Outcome<Change> {
    if firmness == Firmness::Loose {
        let choices = [
            Choice::saying("Pause for a while", "pause"),
            Choice::saying("Only major disruption", "level major"),
            Choice::saying("Remove all my commutes", "unsubscribe all"),
        ];
        let undo = talk
            .session
            .steps
            .last()
            .map(|_| Choice::saying("Undo my last change", "undo"));
        let choices = choices.into_iter().chain(undo);
        return Err(Stop::Ask(Asking::new("Which do you mean?", choices)));
    }
    let removed = commutes::one_or_all(talk, target, commutes::meant(talk, target)?)?;
    let mut change = Change::of(talk);
    if let [index] = removed[..]
        && let Some(routes) = other_routes(talk, target, index)
    {
        let options = [("Only that route", true), ("The whole subscription", false)];
        let options = options.map(|(label, is_part)| (label.to_owned(), is_part));
        if talk.pick(
            "It follows other routes too. What shall I remove?",
            options.into(),
        )? {
            change.after[index].spec.legs[0].routes = routes;
            return Ok(change);
        }
    }
    let has_other_legs = |at: &usize| talk.commutes[*at].spec.legs.len() > 1;
    if (target.operator.is_some() || !target.names.is_empty()) && removed.iter().any(has_other_legs)
    {
        talk.confirm(
            "That is one part of a commute. Shall I remove all of it?",
            "Remove all of it",
        )?;
    }
    if removed.iter().any(|at| names_one_way(talk, target, *at)) {
        talk.confirm(
            "That commute has a way back. Shall I remove both ways?",
            "Remove both ways",
        )?;
    }
    let kept = talk
        .commutes
        .iter()
        .enumerate()
        .filter(|(at, _)| !removed.contains(at));
    change.after = kept.map(|(_, commute)| commute.clone()).collect();
    if change.after.is_empty() {
        change.notes.push(format!(
            "That was the last one. I have deleted all that I stored about this conversation, but \
             for a copy that lets you undo this for a day. To delete that too, say {}forget me.",
            talk.speaker.prefix
        ));
    }
    Ok(change)
}

/// The routes that are left, if the target names some of a commute's routes and not all.
fn other_routes(talk: Talk, target: &Target, index: usize) -> Option<Vec<String>> {
    let [leg] = &talk.commutes[index].spec.legs[..] else {
        return None;
    };
    let network = &talk.world.get(&leg.operator)?.network;
    let names = target.names.iter().map(|name| name.text.clone());
    let names = Vec::from_iter(names.chain(target.numbers.iter().map(ToString::to_string)));
    let is_named = |id: &&String| {
        let is_it = |typed: &String| {
            network
                .find_routes(typed)
                .is_ok_and(|ids| ids.contains(&id.as_str()))
        };
        names.iter().any(is_it)
    };
    let others = Vec::from_iter(leg.routes.iter().filter(|id| !is_named(id)).cloned());
    (1..leg.routes.len())
        .contains(&others.len())
        .then_some(others)
}

/// Whether the target gives one of the commute's times, or its stops in reverse.
fn names_one_way(talk: Talk, target: &Target, index: usize) -> bool {
    let spec = &talk.commutes[index].spec;
    let end = spec.legs.last().and_then(|leg| leg.to.as_deref());
    let is_reversed = match (&target.names[..], end) {
        ([first, _, ..], Some(end)) => first.is_like(&Name::unknown(end)),
        _ => false,
    };
    !spec.back.is_empty() && (target.hours.is_some() || is_reversed)
}

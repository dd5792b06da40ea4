//! Another stop for a commute that there is.

use super::intent::{Edit, Order, Request, Rerouting, Target};
use super::places::{Part, Scope};
use super::schedule::DaySet;
use crate::conversation::read::{Cue, Item, Name, Sentence};

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 15] = [
    Change, MakeIt, Moved, Now, ForGood, Instead, Travel, Commute, Vehicle, Is, At, To, Only, Once,
    Home,
];

pub fn read(mut sentence: Sentence) -> Option<Order> {
    let target = Target::take_listed(&mut sentence);
    // A change cannot be set to start on a later day.
    if sentence
        .items
        .windows(2)
        .any(|it| it[0].is(From) && it[1].is_days())
    {
        return None;
    }
    let dates = sentence.take_each(|item| DaySet::of(item).filter(|it| !it.is_weekly()));
    // "Tomorrow I go to the airport" is one more trip, and "I moved today" is for good.
    let is_for_a_day =
        sentence.has_any(&[Instead, InsteadOf, HomeEnd, WorkEnd]) && !sentence.has(Moved);
    if !dates.is_empty() && !is_for_a_day {
        return None;
    }
    let rerouting = swap(&mut sentence).or_else(|| ends(&mut sentence))?;
    let edit = Edit::Route(rerouting);
    sentence
        .has_only(&IGNORED)
        .then_some(Order::Edit(target, dates, edit))
}

fn stop(item: &Item) -> Option<Name> {
    item.name().filter(|name| !name.is_only_a_route()).cloned()
}

/// "Change Central to Museum", and "Museum instead of Central".
fn swap(sentence: &mut Sentence) -> Option<Rerouting> {
    let items = &sentence.items;
    let places = Vec::from_iter((0..items.len()).filter(|at| stop(&items[*at]).is_some()));
    let [first, second] = places[..] else {
        return None;
    };
    let has_between = |cues: &[Cue]| items[first..second].iter().any(|it| it.is_any(cues));
    let is_led_by = |cues: &[Cue]| {
        let before = items[..first].iter().rev().find(|it| !it.is(From));
        before.is_some_and(|it| it.is_any(cues))
    };
    let (old, new) = if has_between(&[InsteadOf, Not]) {
        (second, first)
    } else if is_led_by(&[Change, Moved, InsteadOf]) && !has_between(&[Via, From]) {
        (first, second)
    } else {
        return None;
    };
    let swap = Some((stop(&items[old]), stop(&items[new])?));
    let denial = (first..second).find(|at| items[*at].is(Not));
    denial.inspect(|at| drop(sentence.items.remove(*at)));
    sentence.take_each(stop);
    sentence.take(&[InsteadOf, With, From, HomeEnd, WorkEnd]);
    Some(Rerouting {
        swap,
        ..Rerouting::default()
    })
}

/// "I moved to Maple Avenue", "my office is at Central now", and "via Market Street instead".
fn ends(sentence: &mut Sentence) -> Option<Rerouting> {
    let is_a_change = sentence.has_any(&[Change, MakeIt, Moved, Now, ForGood, Instead]);
    let mut rerouting = Rerouting::default();
    let mut words = Vec::new();
    for item in &sentence.items {
        let Some(name) = stop(item) else {
            words.push(item);
            continue;
        };
        let says = |cues: &[Cue]| words.iter().any(|it| it.is_any(cues));
        if says(&[Home]) && (says(&[From]) || sentence.has_word(&["way"])) {
            // "I go home from Elm" is about the way back alone.
            return None;
        }
        let was_set = if says(&[Via]) {
            rerouting.via.push(name);
            false
        } else if says(&[WorkEnd]) || (says(&[Travel]) && says(&[Moved])) {
            rerouting.work.replace(name).is_some()
        } else if says(&[HomeEnd, Moved, Home]) || (is_a_change && says(&[From])) {
            rerouting.home.replace(name).is_some()
        } else if is_a_change && says(&[To]) && says(&[Travel]) {
            rerouting.work.replace(name).is_some()
        } else if says(&[Change, MakeIt]) || sentence.has(Instead) {
            rerouting.swap.replace((None, name)).is_some()
        } else {
            return None;
        };
        if was_set {
            return None;
        }
        words.clear();
    }
    let Rerouting {
        home, work, swap, ..
    } = &rerouting;
    // With two ends it is a whole ride.
    let ends = [home.is_some(), work.is_some(), swap.is_some()];
    let count = ends.iter().filter(|is_set| **is_set).count();
    if count > 1 || rerouting == Rerouting::default() {
        return None;
    }
    sentence.take_each(stop);
    sentence.take(&[Via, HomeEnd, WorkEnd, From]);
    Some(rerouting)
}

impl Rerouting {
    /// From someone with no commute, "I live at Elm" is the start of one.
    pub fn as_request(&self) -> Request {
        let part = Part {
            from: self.home.clone(),
            via: self.via.clone(),
            to: self.work.clone(),
            ..Part::default()
        };
        let parts = Vec::from_iter((part != Part::default()).then_some(part));
        Request {
            scope: Scope { parts },
            ..Request::default()
        }
    }
}

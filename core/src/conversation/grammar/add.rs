//! A commute in one sentence.

use super::intent::{Order, Relation, Request, Target, Verb};
use super::places::Scope;
use super::schedule::Schedule;
use super::settings;
use crate::conversation::read::{Cue, Item, Name, Sentence};

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 23] = [
    Subscribe, Follow, Tell, About, If, Trouble, Alerts, Travel, Commute, Vehicle, Also, Only, Once,
    With, Is, Now, ForGood, Change, MakeIt, Instead, Moved, Everything, All,
];

pub fn read(mut sentence: Sentence) -> Option<Order> {
    let settings = settings::take(&mut sentence);
    let listed = Target::take_listed(&mut sentence).indexes;
    mark_way_back(&mut sentence);
    drop_words_before_the_ride(&mut sentence);
    // "Red on weekdays and Blue at weekends" is two commutes, and ", make that 6" is a change.
    let is_a_time = |it: &Item| it.is_days() || it.is_hours();
    let is_a_name = |it: &Item| it.name().is_some();
    let mut after_names = sentence.items.iter().rev().take_while(|it| !is_a_name(it));
    let is_timed_twice =
        sentence.between(is_a_name).iter().any(is_a_time) && after_names.clone().any(is_a_time);
    if after_names.any(|it| it.is(MakeIt)) {
        return None;
    }
    // ", and remind me at 7:30" is no way back.
    let mut after_hours = sentence.items.iter().skip_while(|it| !it.is_hours());
    if after_hours.any(|it| it.is(Tell)) && after_hours.any(Item::is_hours) {
        return None;
    }
    let is_one_journey = sentence.items.iter().filter(|it| it.is_hours()).count() < 2;
    let schedule = Schedule::take(&mut sentence)?;
    let scope = Scope::take(&mut sentence)?;
    if is_timed_twice && (!scope.is_of_a_ride() || (scope.parts.len() > 1 && !is_one_journey)) {
        return None;
    }
    if scope.is_a_whole_ride() {
        // Its stops say which way it goes.
        sentence.take(&[Direction, Outbound]);
    }
    if sentence.has_any(&[If, About]) {
        // As in "if anything is wrong".
        sentence.take(&[Ask, Status, Happened]);
    }
    let verb = verb(&sentence);
    let has_times = !schedule.groups.is_empty() || schedule.is_vague;
    let is_a_habit = schedule.days().any(|it| !it.is_dated()) || schedule.slots().next().is_some();
    let is_asked_for = match verb {
        Verb::Subscribe => true,
        // "Tell me about the Red Line" asks how it is.
        Verb::Follow => sentence.has_any(&[Follow, If, Alerts, Also]) || is_a_habit,
        // "The Red Line is late" and "Red Line tomorrow" ask for nothing.
        Verb::None if sentence.has(Trouble) && settings.is_empty() => false,
        Verb::None => {
            let is_ridden = sentence.has_any(&[Travel, Commute]) && (is_a_habit || !has_times);
            let mut names = scope
                .parts
                .iter()
                .flat_map(|it| it.routes.iter().chain(&it.stops));
            let has_a_stop = names.any(|it| it.is_station && !it.is_route);
            scope.is_of_a_ride()
                || (!has_a_stop && (is_ridden || (is_a_habit && !sentence.has(Is))))
        }
    };
    let relation = relation(&sentence, listed.first().copied());
    let is_a_change_of_times =
        matches!(relation, Relation::Replaces(_)) && !scope.is_a_whole_ride();
    let is_read = sentence.has_only(&IGNORED) && !scope.is_empty() && !is_a_change_of_times;
    let request = Request {
        is_once: sentence.has(Once),
        has_instead: sentence.has(Instead),
        scope,
        schedule,
        settings,
        verb,
        relation,
    };
    (is_read && is_asked_for).then(|| Order::Add(Box::new(request)))
}

fn verb(sentence: &Sentence) -> Verb {
    let opens_with_add = sentence.words_before(Also) == Some("") && sentence.has(Also);
    if sentence.has(Subscribe) {
        Verb::Subscribe
    } else if sentence.has_any(&[Follow, Tell, Alerts]) || opens_with_add {
        Verb::Follow
    } else {
        Verb::None
    }
}

fn relation(sentence: &Sentence, listed: Option<usize>) -> Relation {
    if sentence.has_any(&[Change, MakeIt, Instead]) || listed.is_some() {
        Relation::Replaces(listed)
    } else if sentence.has_any(&[Also, Subscribe, Once]) {
        Relation::Besides
    } else if sentence.has_any(&[Now, ForGood, Moved]) {
        Relation::PerhapsReplaces
    } else {
        Relation::Unsaid
    }
}

/// In "A to B at 8 and B to A at 5", the second ride is "back".
fn mark_way_back(sentence: &mut Sentence) {
    let ride = |three: &[Item]| -> Option<[Name; 2]> {
        let is_joined = three[1].is(To) || three[1] == Item::Dash;
        let ends = [three[0].name()?.clone(), three[2].name()?.clone()];
        is_joined.then_some(ends)
    };
    let rides = sentence.items.windows(3).enumerate();
    let rides = Vec::from_iter(rides.filter_map(|(at, three)| Some((at, ride(three)?))));
    let [(first, [from, to]), (at, [back_from, back_to])] = &rides[..] else {
        return;
    };
    if from.is_like(back_to) && to.is_like(back_from) && *at > first + 2 {
        let leads_to_it = |item: &Item| item.is_any(&[From, Then]);
        let before = sentence.items[..*at]
            .iter()
            .rev()
            .take_while(|it| leads_to_it(it));
        sentence
            .items
            .splice(at - before.count()..at + 3, [Item::Cue(Back)]);
    }
}

/// The "to" of "change it to A to B" leads to no stop, and nor does the "home" of "I go home from".
fn drop_words_before_the_ride(sentence: &mut Sentence) {
    let items = &mut sentence.items;
    let arrows = items.iter().filter(|it| it.is(To)).count();
    let first_name = items.iter().position(|it| it.name().is_some());
    if let Some(at) = first_name.and_then(|at| at.checked_sub(1)) {
        let is_a_ride = arrows > 1 && items.get(at + 2).is_some_and(|it| it.is(To));
        if items[at].is(To) && is_a_ride {
            items.remove(at);
        } else if items[at].is(Out) {
            items[at] = Item::Cue(From);
        } else if items[at].is(From) && at > 0 && items[at - 1].is(Home) {
            items[at - 1] = Item::Cue(Evening);
        }
    }
    // In "A to B at 8, back from B at 5", the second B adds nothing.
    let is_named_before = |at: usize, name: &Name| {
        items[..at]
            .iter()
            .filter_map(Item::name)
            .any(|it| it.is_like(name))
    };
    let repeats = |(at, three): (usize, &[Item])| {
        let name = three[2]
            .name()
            .filter(|_| three[0].is(Back) && three[1].is_any(&[From, To]))?;
        is_named_before(at, name).then_some(at)
    };
    if let Some(at) = items.windows(3).enumerate().find_map(repeats) {
        items.drain(at + 1..at + 3);
    }
    // "And then back at 5" starts no further part of the ride.
    let is_then_back = |pair: &[Item]| pair[0].is(Then) && pair[1].is_any(&[Back, Home]);
    if let Some(at) = items.windows(2).position(is_then_back) {
        items[at] = Item::Comma;
    }
}

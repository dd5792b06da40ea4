//! Other times and other days for a commute that there is.

use super::intent::{DaysChange, Edit, Order, Retiming, Target, Which};
use super::schedule::{DaySet, Schedule, Slot, half_of, way_of};
use crate::conversation::read::{Cue, Hours, Item, Length, Sentence};

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 19] = [
    Change, MakeIt, Moved, Now, ForGood, Instead, Travel, Commute, Vehicle, Is, At, To, Only, Once,
    Also, Follow, Alerts, Tell, With,
];

/// "Drop the way back", and "mornings only".
pub fn drop_times(mut sentence: Sentence) -> Option<Order> {
    // "Off in the morning" is no lasting change.
    let has_date = sentence.items.iter().any(Item::is_days);
    let is_a_denial = |item: &Item| {
        item.is_any(&[Remove, Unsubscribe, Not, Skip])
            || (has_date && item.is_any(&[Off, Wfh, Pause]))
    };
    let denials = sentence
        .take_each(|item| is_a_denial(item).then_some(()))
        .len();
    let is_kept = sentence.has(Only);
    let target = Target::take(&mut sentence);
    let which = take_which(&mut sentence).filter(|which| *which != Which::default())?;
    let dates = sentence.take_each(|item| DaySet::of(item).filter(|it| it.is_dated()));
    let edit = match (denials, is_kept) {
        (1, false) => Edit::DropTimes(which),
        (0, true) => Edit::KeepTimes(which),
        _ => return None,
    };
    let is_read = sentence.has_only(&IGNORED) && !sentence.has_any(&[Change, MakeIt]);
    is_read.then_some(Order::Edit(target, dates, edit))
}

pub fn read(mut sentence: Sentence) -> Option<Order> {
    if Target::is_two(&sentence) {
        return None;
    }
    let opens_with_and = sentence.items.first().is_some_and(|it| it.is(And));
    let is_bare = sentence
        .items
        .iter()
        .all(|it| it.is_hours() || it.is_days() || it.is(At));
    if sentence.has_any(&[Earlier, Later]) && sentence.items.iter().any(|it| it.length().is_some())
    {
        return shift(sentence);
    }
    let old = take_old_hours(&mut sentence);
    if sentence.items.iter().any(Item::is_hours) {
        // In "an earlier train, the 7:12", the time says it all.
        sentence.take(&[Earlier, Later]);
    }
    // "Change Fridays to 9" is about Fridays alone.
    let picks_days = sentence
        .items
        .windows(2)
        .any(|it| it[0].is_days() && it[1].is(To));
    let mut schedule = Schedule::take(&mut sentence)?;
    let target = Target::take(&mut sentence);
    if !sentence.has_only(&IGNORED) || schedule.groups.is_empty() {
        return None;
    }
    // "Tell me tomorrow at 7" is no time of travel.
    let is_single =
        |slot: &Slot| slot.hours.is_some_and(|it| it.ends().is_none()) && slot.way.is_none();
    if sentence.has_any(&[Tell, Follow]) && schedule.slots().any(is_single) {
        return None;
    }
    let change = if sentence.has(Also) || (opens_with_and && !sentence.has(Instead)) {
        Some(DaysChange::Add)
    } else if sentence.has(Only) {
        Some(DaysChange::Only)
    } else {
        let is_changed = sentence.has_any(&[Change, MakeIt, Instead, Moved]) && !picks_days;
        is_changed.then_some(DaysChange::Unsaid)
    };
    if schedule.slots().next().is_none() {
        // "Swap Fridays for Sundays" is no list of days.
        if picks_days || sentence.has_word(&["swap", "replace"]) {
            return None;
        }
        return days(&schedule, change).map(|edit| Order::Edit(target, Vec::new(), edit));
    }
    if sentence.has_any(&[ForGood, Now]) {
        for days in schedule.groups.iter_mut().flat_map(|group| &mut group.days) {
            *days = days.as_weekly().map_or(*days, DaySet::Weekly);
        }
    }
    let (schedule, dates) = without_dates(schedule, sentence.has_any(&[Once, Instead]))?;
    let retiming = Retiming {
        schedule,
        old,
        change,
        is_bare,
    };
    Some(Order::Edit(target, dates, Edit::Times(retiming)))
}

fn days(schedule: &Schedule, change: Option<DaysChange>) -> Option<Edit> {
    let [group] = &schedule.groups[..] else {
        return None;
    };
    let is_of_a_way = schedule.lone_way.is_some() || schedule.is_vague;
    if is_of_a_way || group.days.iter().any(|it| it.is_dated()) {
        return None;
    }
    let change = match change {
        _ if !group.except.is_empty() => DaysChange::Only,
        Some(DaysChange::Unsaid) => DaysChange::Only,
        change => change.unwrap_or(DaysChange::Unsaid),
    };
    Some(Edit::Days(vec![DaySet::Weekly(group.week()?)], change))
}

/// Parts the dates on which a change holds from the change.
fn without_dates(mut schedule: Schedule, is_once: bool) -> Option<(Schedule, Vec<DaySet>)> {
    let is_one_bare_day = matches!(Vec::from_iter(schedule.days())[..], [DaySet::Day(_)]);
    let is_for_dates = schedule.days().any(DaySet::is_dated) || (is_once && is_one_bare_day);
    if !is_for_dates {
        return Some((schedule, Vec::new()));
    }
    match &mut schedule.groups[..] {
        [group] if group.except.is_empty() => {
            let dates = std::mem::take(&mut group.days);
            Some((schedule, dates))
        }
        _ => None,
    }
}

/// The 8 of "7:30 instead of 8", and the first of "change 8-9am to 7-8am".
fn take_old_hours(sentence: &mut Sentence) -> Option<Hours> {
    let as_hours = |item: &Item| match item {
        Item::Number(number, _) => Some(Hours::of_number(*number)),
        other => other.hours(),
    };
    let items = &mut sentence.items;
    let is_replaced =
        |pair: &[Item]| pair[0].is_any(&[InsteadOf, Not]) && as_hours(&pair[1]).is_some();
    let has_two = items.iter().filter(|it| as_hours(it).is_some()).count() > 1;
    if let Some(at) = items.windows(2).position(is_replaced).filter(|_| has_two) {
        let old = as_hours(&items[at + 1]);
        items.splice(at..at + 2, [Item::Cue(Instead)]);
        return old;
    }
    let is_changed = |three: &[Item]| three[0].is_hours() && three[1].is(To) && three[2].is_hours();
    let at = items.windows(3).position(is_changed)?;
    items.remove(at).hours()
}

fn shift(mut sentence: Sentence) -> Option<Order> {
    let [Length::Minutes(minutes)] = sentence.take_each(Item::length)[..] else {
        return None;
    };
    let minutes = match (sentence.take(&[Earlier]), sentence.take(&[Later])) {
        (true, false) => -minutes,
        (false, true) => minutes,
        _ => return None,
    };
    let is_all = sentence.take(&[All, Everything]) || sentence.has_word(&["both"]);
    let mut which = take_which(&mut sentence)?;
    which.way.take_if(|_| is_all);
    which.is_all = is_all;
    let dates = sentence.take_each(|item| DaySet::of(item).filter(|it| !it.is_weekly()));
    let target = Target::take(&mut sentence);
    // "The train is 10 minutes early" is news.
    let is_read = sentence.has_only(&IGNORED) && !sentence.has_any(&[Is, Tell, Alerts]);
    is_read.then_some(Order::Edit(target, dates, Edit::Shift(which, minutes)))
}

/// `None` if it names both halves of the day.
fn take_which(sentence: &mut Sentence) -> Option<Which> {
    let way = sentence.take_each(way_of).into_iter().max();
    let halves = sentence.take_each(half_of);
    let which = Which {
        way,
        half: halves.first().copied(),
        is_all: false,
    };
    (halves.len() < 2).then_some(which)
}

//! Items whose meaning depends on those around them.

use super::day::{Day, Pick};
use super::item::Item;
use super::vocabulary::Cue;

pub fn disambiguate(items: &mut Vec<Item>) {
    joints(items);
    days_of_a_week(items);
    days_of_a_month(items);
}

/// "But" may mean "except". "Sorry" between two of a kind takes the first back, which no reader
/// understands, and elsewhere means nothing.
fn joints(items: &mut [Item]) {
    let kinds: [fn(&Item) -> bool; 3] = [Item::is_days, Item::is_hours, |it| it.name().is_some()];
    for at in 0..items.len() {
        let (before, after) = (&items[..at], &items[at + 1..]);
        let next = after.iter().find(|it| !it.adds_nothing());
        let repeats = |is_of_kind: &fn(&Item) -> bool| {
            before.iter().any(is_of_kind) && next.is_some_and(is_of_kind)
        };
        let is_listed = |it: Option<&Item>| matches!(it, Some(Item::Commute(_)));
        let follows_all = before
            .iter()
            .any(|it| it.is_any(&[Cue::All, Cue::Everything]));
        if items[at].is(Cue::But) && (repeats(&kinds[0]) || follows_all) {
            items[at] = Item::Cue(Cue::Except);
        } else if items[at].is(Cue::Correction) && !kinds.iter().any(repeats) {
            items[at] = Item::Cue(Cue::Filler);
        } else if items[at] == Item::Dash && is_listed(before.last()) && is_listed(next) {
            items[at] = Item::Unreadable("name each one, as in \"#1 and #2\"".to_owned());
        }
    }
}

/// Where a week or a month stands beside other days, with no "and" between.
fn qualifier(items: &[Item], is_it: fn(Day) -> Option<Pick>) -> Option<(usize, Pick)> {
    let mut numbered = items.iter().enumerate();
    let (at, pick) = numbered.find_map(|(at, item)| match item {
        Item::Day(day) => Some((at, is_it(*day)?)),
        _ => None,
    })?;
    let is_said = |it: &&Item| !it.is(Cue::Filler) && **it != Item::Comma;
    let neighbours = [
        items[..at].iter().rfind(is_said),
        items[at + 1..].iter().find(is_said),
    ];
    let joints = [
        Cue::And,
        Cue::Also,
        Cue::Until,
        Cue::Through,
        Cue::Except,
        Cue::Back,
        Cue::Not,
    ];
    let is_apart = neighbours
        .into_iter()
        .flatten()
        .any(|it| it.is_any(&joints));
    (!is_apart).then_some((at, pick))
}

fn days(items: &mut [Item]) -> impl Iterator<Item = &mut Day> {
    items.iter_mut().flat_map(|item| match item {
        Item::Day(day) => std::slice::from_mut(day),
        Item::DayRange(ends) => ends,
        _ => &mut [],
    })
}

/// "Tuesday next week" is one day.
fn days_of_a_week(items: &mut Vec<Item>) {
    let week = |day| {
        if let Day::Week(pick) = day {
            Some(pick)
        } else {
            None
        }
    };
    let Some((at, pick)) = qualifier(items, week) else {
        return;
    };
    let mut is_used = false;
    for day in days(items) {
        if let Day::Weekday(weekday, Pick::Bare) = *day {
            *day = Day::InWeek(weekday, pick);
            is_used = true;
        }
    }
    if is_used {
        items.remove(at);
    }
}

/// Both days of "the 5th and 6th of February" are in February.
fn days_of_a_month(items: &mut [Item]) {
    let month = |day| {
        if let Day::Month(pick) = day {
            Some(pick)
        } else {
            None
        }
    };
    let has_a_date = days(items).any(|it| matches!(it, Day::OfMonth { .. }));
    if let Some((at, _)) = qualifier(items, month).filter(|_| has_a_date) {
        items[at] = Item::Unreadable("name the month".to_owned());
    }
    let mut dates: Vec<(i8, &mut Option<i8>)> = Vec::new();
    for item in items {
        if let Item::Day(Day::OfMonth { day, month, .. }) = item {
            dates.push((*day, month));
        }
    }
    for at in (1..dates.len()).rev() {
        if dates[at - 1].0 < dates[at].0 {
            *dates[at - 1].1 = dates[at - 1].1.or(*dates[at].1);
        }
    }
    for at in 1..dates.len() {
        if dates[at - 1].0 < dates[at].0 {
            *dates[at].1 = dates[at].1.or(*dates[at - 1].1);
        }
    }
}

//! Days off, pauses, and their ends.

use super::intent::{Absence, End, Order, Target};
use super::schedule::{DaySet, half_of};
use crate::conversation::read::{Cue, Item, Sentence};

use Cue::*;

pub const OF_ABSENCE: [Cue; 7] = [Off, Wfh, Pause, Skip, Mute, Holidays, Driving];
const IGNORED: [Cue; 13] = [
    Travel, Commute, Alerts, Also, Only, Once, Now, Everything, AllDay, Follow, Tell, ForGood,
    Every,
];

pub fn read(mut sentence: Sentence) -> Option<Order> {
    let target = Target::take(&mut sentence);
    let absence = present(sentence.clone()).or_else(|| absent(sentence))?;
    Some(Order::Absent(target, absence))
}

fn present(mut sentence: Sentence) -> Option<Absence> {
    if sentence.has(Arrived) {
        return sentence
            .has_only(&[Arrived, Now, Home, Travel, Only])
            .then_some(Absence::Arrived);
    }
    let opens_with_add = sentence.items.first().is_some_and(|it| it.is(Also));
    let days = sentence.take_each(DaySet::of);
    let verbs = [Remove, Unsubscribe, Undo];
    let cancels = |pair: &[Item]| pair[0].is_any(&verbs) && pair[1].is_any(&[Off, Pause]);
    let is_cancelled = sentence.items.windows(2).any(cancels);
    if is_cancelled {
        sentence.take(&[Remove, Unsubscribe, Undo, Off, Pause]);
    }
    let is_after_all = sentence.take(&[AfterAll]);
    if is_after_all && sentence.has(Not) && sentence.take(&OF_ABSENCE) {
        sentence.take(&[Not]);
    }
    let is_back = sentence.take(&[Back]);
    if is_back && sentence.take(&[From]) {
        sentence.take(&[Off, Holidays]);
    }
    let resumes = sentence.take(&[Resume, Unmute]);
    if !sentence.has_only(&IGNORED) {
        return None;
    }
    let is_dated = |day: &DaySet| day.is_dated() || is_after_all || is_cancelled;
    let travels = sentence.has(Travel) || opens_with_add || is_after_all || is_cancelled;
    match days[..] {
        [] if resumes || is_back || is_cancelled => Some(Absence::Resume),
        [DaySet::Day(day)] if (resumes || is_back) && day.is_today() => Some(Absence::Resume),
        [day @ DaySet::Day(_)] if resumes || is_back => Some(Absence::Span {
            start: None,
            end: End::Before(Some(day), None),
        }),
        _ if resumes || is_back || sentence.has(Only) => None,
        [_, ..]
            if travels && days.iter().any(is_dated) && !days.iter().any(|it| it.is_weekly()) =>
        {
            Some(Absence::Present(days))
        }
        _ => None,
    }
}

fn absent(mut sentence: Sentence) -> Option<Absence> {
    // In "off Friday, working Saturday", the days are not one list.
    let joins_days = |it: &Item| {
        let is_also = it.is(Also) && !sentence.asks_to_add();
        let linking_words = [Until, Through, Back, Resume, To, At];
        it.is_days() || it.adds_nothing() || it.is_any(&linking_words) || is_also
    };
    if !sentence.between(Item::is_days).iter().all(joins_days) {
        return None;
    }
    // "Off" and "pause" are left out: they are said of single days.
    let is_a_habit = sentence.has_any(&[Wfh, Not, Remove, Unsubscribe, Driving]);
    let is_said = take_denial(&mut sentence)? | sentence.take(&OF_ABSENCE);
    let is_removed = !is_said && sentence.take(&[Remove, Unsubscribe, Except]);
    if !(is_said || is_removed) {
        return None;
    }
    let end = take_end(&mut sentence)?;
    // "Not going in until 10" is a later train, and "pause the way back" names no end.
    let is_a_late_start = matches!(end, End::Before(_, Some(_))) && sentence.has(Travel);
    if is_a_late_start || sentence.has_word(&["way"]) {
        return None;
    }
    // As in "Friday is a day off".
    if !sentence.has_word(&["holiday"]) && sentence.items.first().is_some_and(Item::is_days) {
        sentence.take(&[Is]);
    }
    let has_start = sentence.take(&[From, Starting, Between]);
    let is_for_good = sentence.has_any(&[ForGood, Every]);
    let is_once = sentence.has(Once);
    let days = sentence.take_each(DaySet::of);
    if !sentence.has_only(&IGNORED) {
        return None;
    }
    let are_bare = days.iter().all(|it| !it.is_dated() && !it.is_weekly());
    let is_one_day = matches!(days[..], [DaySet::Day(_)]);
    let weekly = || days.iter().map(|it| it.as_weekly().map(DaySet::Weekly));
    Some(match (&days[..], end) {
        ([], End::Unsaid) if is_removed || is_for_good => return None,
        ([], end) => Absence::Span { start: None, end },
        ([start @ DaySet::Day(_)], end) if end != End::Unsaid || has_start => Absence::Span {
            start: Some(*start),
            end,
        },
        (_, End::Unsaid) if is_for_good => Absence::Days(weekly().collect::<Option<_>>()?),
        (_, End::Unsaid) if are_bare && !is_once && (is_removed || (is_a_habit && !is_one_day)) => {
            Absence::UnclearDays(days)
        }
        (_, End::Unsaid) => Absence::Days(days),
        _ => return None,
    })
}

/// Takes the "not" of "not going in" and "not today". `None` if it denies an absence, as in "not
/// going on holiday".
fn take_denial(sentence: &mut Sentence) -> Option<bool> {
    let items = &sentence.items;
    let Some(at) = items.iter().position(|item| item.is(Not)) else {
        return Some(false);
    };
    let is_a_conjunction = |item: &Item| *item == Item::Comma || item.is_any(&[And, But]);
    let mut clause = items[at + 1..]
        .iter()
        .take_while(|item| !is_a_conjunction(item));
    let denies_absence =
        clause.any(|it| it.is_any(&OF_ABSENCE) || it.is_any(&[Remove, Unsubscribe]));
    let denies_a_verb = |it: &Item| it.is_any(&[Travel, Commute, Alerts, Tell, Follow, Out]);
    let next = items.get(at + 1)?;
    // In "off tomorrow, not Friday", Friday is no day off.
    let is_alone = !sentence.has_any(&OF_ABSENCE) && !items[..at].iter().any(Item::is_days);
    let is_sound = !denies_absence && (denies_a_verb(next) || (next.is_days() && is_alone));
    let has_days_before = items[..at].iter().any(Item::is_days);
    let has_days_after = items[at..].iter().any(Item::is_days);
    if !is_sound || (has_days_before && has_days_after) {
        return None;
    }
    sentence.items.remove(at);
    sentence.take(&[Out]);
    Some(true)
}

/// Takes "until Monday", "back on the 9th" or "for two weeks".
fn take_end(sentence: &mut Sentence) -> Option<End> {
    let ends = [Until, Through, Back, Resume, To];
    let Some(at) = sentence.items.iter().position(|item| item.is_any(&ends)) else {
        return match sentence.take_each(Item::length)[..] {
            [] => Some(End::Unsaid),
            [length] => Some(End::Length(length)),
            _ => None,
        };
    };
    let mut tail = sentence.with_items(&sentence.items[at..]);
    sentence.items.truncate(at);
    let is_included = tail.has_any(&[Through, To]);
    let days = tail.take_each(DaySet::of);
    let half = tail.take_each(half_of).pop();
    let hours = tail.take_each(|item| Some(item.hours()?.in_half(half)));
    if half.is_some() && hours.is_empty() {
        return None;
    }
    let lengths = tail.take_each(Item::length);
    if !tail.has_only(&[&ends[..], &[At, Travel]].concat()) {
        return None;
    }
    match (&days[..], &hours[..], &lengths[..]) {
        ([day @ DaySet::Day(_)], [], []) if is_included => Some(End::After(*day)),
        ([] | [DaySet::Day(_)], [] | [_], []) if days.len() + hours.len() > 0 => {
            Some(End::Before(days.first().copied(), hours.first().copied()))
        }
        ([], [], [length]) => Some(End::Length(*length)),
        _ => None,
    }
}

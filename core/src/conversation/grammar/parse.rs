//! Tries the readers on a sentence, whole or in pieces.

use super::intent::{Absence, DaysChange, Edit, Intent, Order};
use super::{absence, add, commands, edits, late, queries, reroute, settings, taking, target};
use crate::conversation::read::{Cue, Item, Names, Sentence};
use crate::transit::text;

/// A sentence is split into no more orders than this.
const MOST_ORDERS: usize = 3;
const MOST_CONJUNCTIONS: usize = 12;
const UNDER_WAY: [&str; 6] = ["going", "heading", "getting", "leaving", "coming", "taking"];

/// `Ok(None)` if it is not understood. An error is worded for the person.
pub fn parse(whole: &Sentence, names: Names) -> Result<Option<Intent>, String> {
    let sentence = whole.without_filler();
    if let Some(command) = commands::read(whole, &sentence)? {
        return Ok(Some(command));
    }
    if let Some(Item::Unreadable(why)) = sentence.items.iter().find(|it| it.is_unreadable()) {
        return Err(text::as_sentence(why));
    }
    // "Took" and "unless" would otherwise cast doubt on these.
    let of_own_train = taking::read(sentence.clone()).or_else(|| late::read(sentence.clone()));
    if let Some(order) = of_own_train.filter(|_| !sentence.is_question) {
        return Ok(Some(Intent::Orders(vec![order])));
    }
    if sentence.has(Cue::Missed) && sentence.items.iter().all(is_of_a_missed_train) {
        return Err("Say which one you take instead, as in \"I'm getting the 8:30\".".to_owned());
    }
    let mut plain = sentence.clone();
    let is_in_doubt =
        plain.take(&[Cue::HowTo, Cue::Hedge, Cue::Took, Cue::Missed]) || sentence.is_question;
    if is_in_doubt {
        let as_orders = || Some(Intent::Perhaps(orders(&plain, MOST_ORDERS)?));
        return Ok(match sentence.has(Cue::HowTo) {
            true if plain.has(Cue::Travel) => queries::read(&plain).or_else(as_orders),
            true => as_orders()
                .or_else(|| queries::read(&plain))
                .or(Some(Intent::Help)),
            false => queries::read(&sentence).or_else(as_orders),
        });
    }
    if let Some(named) = settings::with_name(whole, names) {
        return Ok(Some(Intent::Orders(named)));
    }
    let intent = |orders: Vec<Order>| match whole.opens_a_remark()
        || orders.iter().any(|it| it.may_be_a_remark(&sentence))
    {
        true => Intent::Perhaps(orders),
        false => Intent::Orders(orders),
    };
    let as_orders = orders(&sentence, MOST_ORDERS).map(intent);
    Ok(as_orders.or_else(|| queries::read(&sentence)))
}

fn is_of_a_missed_train(item: &Item) -> bool {
    item.is_hours() || item.adds_nothing() || item.is_any(&[Cue::Missed, Cue::Vehicle, Cue::Only])
}

/// The sentence as one order, or else as several with "and" or a comma between them.
fn orders(sentence: &Sentence, most: usize) -> Option<Vec<Order>> {
    if let Some(order) = order(sentence) {
        return Some(vec![order]);
    }
    let items = &sentence.items;
    let is_a_conjunction = |at: &usize| items[*at] == Item::Comma || items[*at].is(Cue::And);
    let conjunctions = (0..items.len()).filter(|at| most > 1 && is_a_conjunction(at));
    conjunctions.take(MOST_CONJUNCTIONS).find_map(|at| {
        if matches!(&items[at + 1..], [not, day, ..] if not.is(Cue::Not) && day.is_days()) {
            // "Off tomorrow, not Friday" corrects a day, and names no second one.
            return None;
        }
        let first = order(&sentence.with_items(&items[..at]))?;
        let others = orders(&sentence.with_items(&items[at + 1..]), most - 1)?;
        // A piece of a ride, or days or times alone, would belong to the order beside it.
        let all = [vec![first], others].concat();
        (!is_renumbered(&all)).then_some(())?;
        all.iter().all(Order::stands_alone).then_some(all)
    })
}

/// Whether a removal would change the places in the list that a later order goes by.
fn is_renumbered(orders: &[Order]) -> bool {
    let is_listed = |order: &Order| match order {
        Order::Add(_) => false,
        Order::Remove(target, _)
        | Order::Set(target, _)
        | Order::Absent(target, _)
        | Order::Take(target, _)
        | Order::Edit(target, ..) => !target.indexes.is_empty() || !target.numbers.is_empty(),
    };
    let mut from_removal = orders
        .iter()
        .skip_while(|it| !matches!(it, Order::Remove(..)));
    from_removal.next().is_some() && from_removal.any(is_listed)
}

/// The first reader that fits wins, so a narrow one goes before any that takes the same words.
fn order(sentence: &Sentence) -> Option<Order> {
    let readers = [
        taking::read,
        late::read,
        settings::read,
        absence::read,
        edits::drop_times,
        target::removal,
        reroute::read,
        add::read,
        edits::read,
    ];
    readers.into_iter().find_map(|read| read(sentence.clone()))
}

impl Order {
    /// "I'm going to the airport now" and "back on Tuesday" may only be news.
    fn may_be_a_remark(&self, sentence: &Sentence) -> bool {
        use Cue::*;
        let is_under_way = sentence.has_word(&UNDER_WAY);
        let is_asked_for = sentence.has_any(&[Change, MakeIt, ForGood, Moved, Instead, Remove]);
        match self {
            Self::Edit(_, dates, Edit::Route(_) | Edit::DropTimes(_) | Edit::KeepTimes(_)) => {
                dates.is_empty() && is_under_way && !is_asked_for
            }
            // "Also working Saturday" may be about one Saturday.
            Self::Edit(_, _, Edit::Days(..)) => {
                let days = Vec::from_iter(sentence.items.iter().filter(|it| it.is_days()));
                let is_one_day = matches!(days[..], [Item::Day(_)]);
                let is_moved =
                    matches!(days[..], [Item::DayRange(_)]) && sentence.has_word(&["move"]);
                is_moved || (is_one_day && !sentence.has(ForGood) && !sentence.asks_to_add())
            }
            Self::Absent(_, Absence::Span { .. }) => {
                !sentence.has_any(&absence::OF_ABSENCE) && !sentence.has_any(&[Not, Remove])
            }
            _ => false,
        }
    }

    fn stands_alone(&self) -> bool {
        match self {
            Self::Add(request) => {
                let is_whole = request.scope.is_a_whole_ride() || !request.scope.is_of_a_ride();
                is_whole && !request.schedule.groups.is_empty()
            }
            Self::Edit(_, _, Edit::Times(retiming)) => !retiming.is_bare,
            Self::Edit(_, _, Edit::Days(_, change)) => *change != DaysChange::Unsaid,
            _ => true,
        }
    }
}

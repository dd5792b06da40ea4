//! Which commutes a sentence is about, and the order to remove them.

use super::intent::{Firmness, Order, Target};
use crate::conversation::read::{Cue, Item, Sentence};

use Cue::*;

impl Target {
    /// Takes "#2" and a commute's name.
    pub fn take_listed(sentence: &mut Sentence) -> Self {
        let index = |item: &Item| match item {
            Item::Commute(index) => Some(*index),
            _ => None,
        };
        Self {
            indexes: sentence.take_each(index),
            ..Self::default()
        }
    }

    /// Also takes the routes, stops and operator that point to one.
    pub fn take(sentence: &mut Sentence) -> Self {
        let mut target = Self::take_listed(sentence);
        if Self::is_two(sentence) {
            return target;
        }
        let items = std::mem::take(&mut sentence.items);
        for (index, item) in items.iter().enumerate() {
            let leads_to_a_name = items.get(index + 1).is_some_and(|it| it.name().is_some());
            match item {
                Item::Number(_, name) if target.operator.is_some() || sentence.has(Vehicle) => {
                    target.names.push(name.clone());
                }
                Item::Number(number, _) => target.numbers.push(*number),
                Item::Name(name) if name.is_known() => target.names.push(name.clone()),
                Item::Operator(id) => target.operator = Some(id.clone()),
                Item::Cue(From) if leads_to_a_name => {}
                Item::Cue(To) if leads_to_a_name && !target.names.is_empty() => {}
                Item::Cue(All) => target.is_all = true,
                _ => sentence.items.push(item.clone()),
            }
        }
        target
    }

    /// Whether each name has its own days or times, so that there are two orders.
    pub fn is_two(sentence: &Sentence) -> bool {
        let between_names = sentence.between(|it| it.name().is_some());
        between_names.iter().any(|it| it.is_days() || it.is_hours())
    }

    pub fn is_said(&self) -> bool {
        *self != Self::default()
    }
}

pub fn removal(mut sentence: Sentence) -> Option<Order> {
    // "The train stopped" and "done with my commute" are news.
    if sentence.has_word(&["stopped", "done"]) && !sentence.has_any(&[Travel, Follow]) {
        return None;
    }
    let is_firm = sentence.take(&[Unsubscribe]);
    let verbs = [Follow, Travel, Tell, Subscribe, Alerts];
    let is_denied = |pair: &[Item]| pair[0].is(Not) && pair[1].is_any(&verbs);
    let denial = sentence.items.windows(2).position(is_denied);
    let is_no_longer = denial.is_some() && !is_firm && !sentence.has(Remove);
    if let Some(at) = denial.filter(|_| is_no_longer) {
        sentence.items.remove(at);
    }
    if !(sentence.take(&[Remove]) || is_firm || is_no_longer) {
        return None;
    }
    let mut target = Target::take(&mut sentence);
    target.is_all |= sentence.take(&[Everything]);
    target.hours = sentence.take_each(Item::hours).pop();
    // A timetable need not have the name: the commute's line in the list decides.
    target
        .names
        .extend(sentence.take_each(|item| item.name().cloned()));
    let names_a_commute = sentence.has(Commute) || !target.indexes.is_empty();
    let names_a_route = !target.names.is_empty() || target.operator.is_some();
    let is_clear = names_a_commute || names_a_route || !target.numbers.is_empty();
    let firmness = if is_firm || is_clear {
        Firmness::Firm
    } else {
        Firmness::Loose
    };
    let others = [Commute, Vehicle, From, About, ForGood, Now, Trouble, At];
    let is_read = sentence.has_only(&[&verbs[..], &others].concat());
    // "I don't go to Central" may be about today.
    let is_unclear = is_no_longer && !sentence.has_any(&[ForGood, Tell, Alerts, Follow]);
    let is_about_a_kind = sentence.has(Trouble) && !names_a_route;
    (is_read && !is_unclear && !is_about_a_kind).then_some(Order::Remove(target, firmness))
}

//! "I took the 7:31" and "I'm getting the 8:30": another train, for today. The tense tells these
//! from "I get the 8:30 now", which is a habit.

use super::intent::{Order, Target, Tense, Train};
use super::schedule::{half_of, way_of};
use crate::conversation::read::{Cue, Item, Name, Sentence};

use Cue::*;

#[rustfmt::skip]
const IGNORED: [Cue; 12] = [
    Took, Travel, Vehicle, Commute, Now, Instead, Earlier, Later, Only, Once, At, Okay,
];
#[rustfmt::skip]
const OF_A_HABIT: [&str; 10] = [
    "usually", "normally", "typically", "generally", "mostly", "regularly", "days", "nowadays",
    "new", "started",
];
const BOARDING: [&str; 5] = ["getting", "taking", "catching", "grabbing", "riding"];
const MOVING: [&str; 5] = ["going", "heading", "coming", "leaving", "travelling"];
const PLAIN_VERBS: [&str; 5] = ["get", "take", "catch", "grab", "be"];

pub fn read(whole: Sentence) -> Option<Order> {
    let mut sentence = whole.clone();
    let is_today = |it: &Item| matches!(it, Item::Day(day) if day.is_today()).then_some(());
    let says_today = !sentence.take_each(is_today).is_empty();
    let tense = tense(&sentence, says_today)?;
    drop_train_not_taken(&mut sentence);
    let [hours] = sentence.take_each(Item::hours)[..] else {
        return None;
    };
    let from = take_stop(&mut sentence, &[From, At]);
    let to = take_stop(&mut sentence, &[To]);
    let train = Train {
        hours,
        tense,
        way: sentence.take_each(way_of).into_iter().max(),
        half: sentence.take_each(half_of).pop(),
        from,
        to,
        otherwise: super::edits::read(whole).filter(|_| tense == Tense::Coming),
    };
    let target = Target::take(&mut sentence);
    // "I'm taking the 7:42 from Elm to Central" may describe a new commute.
    let may_add = tense == Tense::Coming && train.from.is_some() && train.to.is_some();
    let is_read = sentence.has_only(&IGNORED) && hours.ends().is_none() && !may_add;
    is_read.then(|| Order::Take(target, Box::new(train)))
}

/// `None` if the words do not speak of one ride.
fn tense(sentence: &Sentence, says_today: bool) -> Option<Tense> {
    if sentence.has_word(&OF_A_HABIT) {
        return None;
    }
    let words = Vec::from_iter(sentence.words());
    let is_a_time = |word: &str| word.starts_with(|it: char| it.is_ascii_digit());
    let names_a_train = |pair: &[&str]| {
        let is_another = matches!(pair[1], "earlier" | "later");
        matches!(pair[0], "the" | "an" | "a") && (is_a_time(pair[1]) || is_another)
    };
    let mut trains = (0..words.len().saturating_sub(1)).filter(|at| names_a_train(&words[*at..]));
    trains.find_map(|at| {
        let before = &words[..at];
        let has = |some: &[&str]| before.iter().any(|word| some.contains(word));
        let is_intended = has(&["ill", "will", "gonna", "going"]);
        match before {
            [.., "missed" | "of" | "not"] => None,
            [.., "got"] => Some(Tense::Past),
            _ if sentence.has(Took) => Some(Tense::Past),
            ["on"] | [.., "im" | "am" | "now" | "already" | "currently", "on"] => {
                Some(Tense::Aboard)
            }
            [.., verb] | [.., verb, "on"] if BOARDING.contains(verb) => Some(Tense::Coming),
            [.., verb] | [.., verb, "on"] if PLAIN_VERBS.contains(verb) && is_intended => {
                Some(Tense::Coming)
            }
            // "And coming back on the 5:30" goes on describing a commute.
            [first, .., "on"] if has(&MOVING) && *first != "and" => Some(Tense::Coming),
            _ => says_today.then_some(Tense::Coming),
        }
    })
}

/// Takes out the 7:42 of "I missed the 7:42" and of "instead of the 7:42".
fn drop_train_not_taken(sentence: &mut Sentence) {
    let items = &mut sentence.items;
    let is_not_taken =
        |pair: &[Item]| pair[0].is_any(&[Missed, InsteadOf, Not]) && pair[1].is_hours();
    if let Some(at) = items.windows(2).position(is_not_taken) {
        items.drain(at..at + 2);
    }
    sentence.take(&[Missed]);
}

fn take_stop(sentence: &mut Sentence, cues: &[Cue]) -> Option<Name> {
    let is_a_stop = |item: &Item| item.name().is_some_and(|name| name.is_station);
    let mut pairs = sentence.items.windows(2);
    let at = pairs.position(|pair| pair[0].is_any(cues) && is_a_stop(&pair[1]))?;
    sentence
        .items
        .drain(at..at + 2)
        .next_back()?
        .name()
        .cloned()
}

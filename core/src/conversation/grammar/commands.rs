//! The wishes that are one phrase, or a phrase and then free words.

use super::wish::{AlertName, Order, Setting, Target, Wish};
use crate::conversation::language::read_language;
use crate::conversation::read::{Cue, Item, Sentence};

use Cue::*;

/// Each cue, what may come with it, and its wish.
const PHRASES: [(Cue, &[Cue], Wish); 10] = [
    (ForgetMe, &[Now, Everything], Wish::Forget),
    (Undo, &[Not, Cancel, Change, Now], Wish::Undo),
    (Help, &[Ask, Show, Now, Tell], Wish::Help),
    (Test, &[Tell, Alerts, Travel, Now, Only], Wish::Test),
    (
        List,
        &[Show, All, Commute, Alerts, Everything, Ask, Is, Now, Tell],
        Wish::List,
    ),
    (
        Show,
        &[All, Commute, Everything, Now, Follow, Ask],
        Wish::List,
    ),
    (Commute, &[All], Wish::List),
    (Level, &[Ask, Is, Show, Now, Alerts], Wish::ShowLevel),
    (Subscribe, &[], Wish::OpenForm),
    (Cancel, &[Not, Okay], Wish::Cancel),
];

/// `sentence` is `whole` without its filler.
pub fn read(whole: &Sentence, sentence: &Sentence) -> Result<Option<Wish>, String> {
    let is_just =
        |cue, others: &[Cue]| sentence.has(cue) && sentence.has_only(&[&[cue], others].concat());
    // "Don't undo" is no undo, and "no, undo" is.
    let is_denied = sentence
        .items
        .windows(2)
        .any(|it| it[0].is(Not) && it[1].is(Undo));
    let mut phrases = PHRASES.into_iter().filter(|_| !is_denied);
    if let Some((.., wish)) = phrases.find(|(cue, others, _)| is_just(*cue, others)) {
        return Ok(Some(wish));
    }
    let words_after = |cue| whole.words_after(cue).unwrap_or_default();
    let alert = |cue| AlertName {
        words: match sentence.has_only(&[cue, Alerts]) {
            true => String::new(),
            false => words_after(cue).replace('"', ""),
        },
        names: sentence.names().cloned().collect(),
        is_a_question: cue == Why
            && sentence.has_any(&[Not, Tell, Follow, Alerts, Hedge, Took, Missed, Travel]),
    };
    let is_a_time = |item: &Item| {
        item.is_days() || matches!(item, Item::Length(_)) || item.is_any(&[Until, All, Everything])
    };
    let is_a_pause = sentence.items.iter().any(is_a_time) && sentence.names().next().is_none();
    Ok(Some(match sentence.first() {
        None if whole.has(Thanks) => Wish::Thank,
        None if whole.has(Greeting) => Wish::Greet,
        None => Wish::Help,
        Some(Item::Cue(Why)) => Wish::Why(alert(Why)),
        Some(Item::Cue(Mute)) if !is_a_pause => Wish::Mute(alert(Mute)),
        Some(Item::Cue(Unmute)) if !is_a_pause => Wish::Unmute(alert(Unmute)),
        Some(Item::Cue(Operators)) => {
            // "Nice" is a city as well as a word of thanks.
            let has_word = !sentence.has_only(&[Operators, Is, Follow])
                || words_after(Operators).eq_ignore_ascii_case("nice");
            Wish::Operators(if has_word { words_after(Operators) } else { "" }.to_owned())
        }
        Some(Item::Cue(Language)) if !sentence.items.iter().any(Item::is_language) => {
            let language = read_language(words_after(Language))?;
            Wish::Orders(vec![Order::Set(
                Target::default(),
                vec![Setting::Language(language)],
            )])
        }
        _ if is_just(Operators, &[List, Show]) => Wish::Operators(String::new()),
        _ if is_just(Not, &[]) => Wish::Cancel,
        _ if !sentence.is_question && sentence.has_only(&[Okay, Yes]) => Wish::Thank,
        _ if sentence.has_only(&[Follow, Also, Commute, Now, Alerts, Subscribe])
            && sentence.has_any(&[Follow, Also, Now]) =>
        {
            Wish::Orders(vec![Order::Add(Box::default())])
        }
        _ => return Ok(None),
    }))
}

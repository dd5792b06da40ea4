//! The intents that are one phrase, or a phrase and then free words.

use super::intent::{AlertName, Intent, Order, Setting, Target};
use crate::conversation::language::read_language;
use crate::conversation::read::{Cue, Item, Sentence};

use Cue::*;

/// Each cue, what may come with it, and its intent.
const PHRASES: [(Cue, &[Cue], Intent); 10] = [
    (ForgetMe, &[Now, Everything], Intent::Forget),
    (Undo, &[Not, Cancel, Change, Now], Intent::Undo),
    (Help, &[Ask, Show, Now, Tell], Intent::Help),
    (Test, &[Tell, Alerts, Travel, Now, Only], Intent::Test),
    (
        List,
        &[Show, All, Commute, Alerts, Everything, Ask, Is, Now, Tell],
        Intent::List,
    ),
    (
        Show,
        &[All, Commute, Everything, Now, Follow, Ask],
        Intent::List,
    ),
    (Commute, &[All], Intent::List),
    (Level, &[Ask, Is, Show, Now, Alerts], Intent::ShowLevel),
    (Subscribe, &[], Intent::OpenForm),
    (Cancel, &[Not, Okay], Intent::Cancel),
];

/// `sentence` is `whole` without its filler.
pub fn read(whole: &Sentence, sentence: &Sentence) -> Result<Option<Intent>, String> {
    let is_just =
        |cue, others: &[Cue]| sentence.has(cue) && sentence.has_only(&[&[cue], others].concat());
    // "Don't undo" is no undo, and "no, undo" is.
    let is_denied = sentence
        .items
        .windows(2)
        .any(|it| it[0].is(Not) && it[1].is(Undo));
    let mut phrases = PHRASES.into_iter().filter(|_| !is_denied);
    if let Some((.., intent)) = phrases.find(|(cue, others, _)| is_just(*cue, others)) {
        return Ok(Some(intent));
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
        None if whole.has(Thanks) => Intent::Thank,
        None if whole.has(Greeting) => Intent::Greet,
        None => Intent::Help,
        Some(Item::Cue(Why)) => Intent::Why(alert(Why)),
        Some(Item::Cue(Mute)) if !is_a_pause => Intent::Mute(alert(Mute)),
        Some(Item::Cue(Unmute)) if !is_a_pause => Intent::Unmute(alert(Unmute)),
        Some(Item::Cue(Operators)) => {
            // "Nice" is a city as well as a word of thanks.
            let has_word = !sentence.has_only(&[Operators, Is, Follow])
                || words_after(Operators).eq_ignore_ascii_case("nice");
            Intent::Operators(if has_word { words_after(Operators) } else { "" }.to_owned())
        }
        Some(Item::Cue(Language)) if !sentence.items.iter().any(Item::is_language) => {
            let language = read_language(words_after(Language))?;
            Intent::Orders(vec![Order::Set(
                Target::default(),
                vec![Setting::Language(language)],
            )])
        }
        _ if is_just(Operators, &[List, Show]) => Intent::Operators(String::new()),
        _ if is_just(Not, &[]) => Intent::Cancel,
        _ if !sentence.is_question && sentence.has_only(&[Okay, Yes]) => Intent::Thank,
        _ if sentence.has_only(&[Follow, Also, Commute, Now, Alerts, Subscribe])
            && sentence.has_any(&[Follow, Also, Now]) =>
        {
            Intent::Orders(vec![Order::Add(Box::default())])
        }
        _ => return Ok(None),
    }))
}

//! What the phrases in `vocabulary.toml` mean.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::token::{Shape, Text};

/// In words. A hyphen that is typed between two counts as one.
const LONGEST_PHRASE: usize = 7;

/// `vocabulary.toml` has the phrases of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Cue {
    Filler, Correction, Polite, Greeting, Thanks, Okay, Yes, Cancel, And, Not, If, Hedge, Arrive,
    Took, Missed, Over, Under,
    Help, HowTo, List, Show, Undo, ForgetMe, Test, Operators, Why, Mute, Unmute, Language, CallIt,
    Subscribe, Follow, Tell, About, Also, Only, Once, Instead, InsteadOf, Now, ForGood, Travel,
    Commute, Vehicle, Alerts, MyZone,
    From, To, At, With, Between, Via, Then, Walk, HomeEnd, WorkEnd, Moved, Direction, Outbound,
    Out, Back, Home, Morning, Evening, RushHour, AllDay, Every, Except, But, Until, Through,
    Starting, Earlier, Later, Before, Report,
    Change, MakeIt, Unsubscribe, Night, Minor, Driving, Off, Wfh, Pause, Skip, Remove, All, Everything, Resume, AfterAll, Arrived, Holidays,
    Lifts,
    Level, Quieter, Louder, Major, Normal,
    Is, Ask, Status, Fine, Trouble, Planned, Next, Stops, Happened,
}

static PHRASES: LazyLock<HashMap<String, Cue>> = LazyLock::new(|| expanded().collect());

fn expanded() -> impl Iterator<Item = (String, Cue)> {
    let lists: BTreeMap<Cue, Vec<String>> =
        toml::from_str(include_str!("vocabulary.toml")).expect("a test reads the vocabulary");
    let with_cue = |(cue, written): (Cue, Vec<String>)| {
        let phrases = written.into_iter().flat_map(|it| spellings(&it));
        phrases.map(move |phrase| (phrase, cue))
    };
    lists.into_iter().flat_map(with_cue)
}

/// "a|b c" is "a c" and "b c".
fn spellings(written: &str) -> Vec<String> {
    let mut phrases = vec![String::new()];
    for choices in written.split(' ') {
        let longer = |start: &String| {
            let each = choices.split('|').map(|word| format!("{start} {word}"));
            Vec::from_iter(each.map(|phrase| phrase.trim_start().to_owned()))
        };
        phrases = phrases.iter().flat_map(longer).collect();
    }
    phrases
}

/// The longest phrase that starts at a token, and the index of the token after it.
pub fn cue_at(text: &Text, start: usize) -> Option<(Cue, usize)> {
    let mut phrase = String::new();
    let mut found = None;
    for (index, token) in text.tokens.iter().enumerate().skip(start) {
        let is_a_hyphen = token.shape == Shape::Dash && text.is_glued(index) && index > start;
        if is_a_hyphen {
            continue;
        }
        if token.shape != Shape::Word || index >= start + LONGEST_PHRASE {
            break;
        }
        phrase.extend([if index > start { " " } else { "" }, &token.plain]);
        found = PHRASES.get(&phrase).map(|cue| (*cue, index + 1)).or(found);
    }
    found
}

pub fn words() -> BTreeSet<&'static str> {
    PHRASES.keys().flat_map(|it| it.split(' ')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One with a capital, an accent, an apostrophe or too many words could never match.
    #[test]
    fn every_phrase_is_found_when_it_is_typed() {
        let is_missed = |(phrase, cue): &(String, Cue)| {
            let text = Text::new(phrase);
            cue_at(&text, 0) != Some((*cue, text.tokens.len())) || !is_plain(phrase)
        };
        assert_eq!(Vec::from_iter(expanded().filter(is_missed)), []);
    }

    fn is_plain(phrase: &str) -> bool {
        phrase
            .chars()
            .all(|it| it.is_ascii_lowercase() || it == ' ')
    }

    #[test]
    fn no_phrase_has_two_meanings() {
        let clashes = expanded().filter(|(phrase, cue)| PHRASES[phrase] != *cue);
        assert_eq!(Vec::from_iter(clashes), []);
    }
}

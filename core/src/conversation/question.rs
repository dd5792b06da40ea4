//! An open question, and whether what a person types next answers it.
//!
//! A question holds no half-built commute. It holds the sentence that raised it, which is read
//! again with the answer.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::read::{Cue, Item, Names, Sentence};
use super::reply::Button;
use super::session::short_id;
use crate::transit::text;

pub const NEVER_MIND: &str = "never mind";
const ORDINALS: [&str; 8] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth",
];
/// Words of an answer that need not be in a label.
const SMALL_WORDS: &str = "the one i mean meant want take use on at via in line station stop please \
    thanks it its that option number no with by for a to my s train sorry oh oops actually";
/// A sentence with one of these is a command, even if its words are all in a label.
#[rustfmt::skip]
const COMMANDS: [Cue; 16] = [
    Cue::Subscribe, Cue::Follow, Cue::Status, Cue::Pause, Cue::Unsubscribe, Cue::Level,
    Cue::Quieter, Cue::Louder, Cue::Undo, Cue::List, Cue::Help, Cue::Off, Cue::Skip, Cue::Resume,
    Cue::Is, Cue::Not,
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub at: Timestamp,
    pub said: Said,
    pub text: String,
    pub choices: Vec<Choice>,
    pub gap: Option<Gap>,
}

/// A sentence, with the choices that have been made about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    /// Each question's text, and the label of its answer.
    pub picked: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    /// A sentence that takes the place of the one that was said.
    pub says: Option<String>,
}

/// What a sentence lacks. The answer is added to its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gap {
    From,
    To,
    /// Its choices are ways that were found, and a stop may be typed instead.
    Via,
    When,
    Back,
    Until,
}

impl Said {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            picked: Vec::new(),
        }
    }
}

impl Choice {
    pub fn plain(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            says: None,
        }
    }

    pub fn saying(label: impl Into<String>, sentence: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            says: Some(sentence.into()),
        }
    }

    pub fn sentence(sentence: &str) -> Self {
        Self::saying(sentence, sentence)
    }

    pub fn no() -> Self {
        Self::saying("No", NEVER_MIND)
    }
}

impl Question {
    pub fn buttons(&self) -> Vec<Button> {
        let id = short_id(self);
        let button = |(index, choice): (usize, &Choice)| Button {
            label: choice.label.clone(),
            value: format!("{id} {index}"),
        };
        self.choices.iter().enumerate().map(button).collect()
    }

    /// `None` if the button is another question's.
    pub fn after_press(&self, value: &str, names: Names) -> Option<Said> {
        let index = self.buttons().iter().position(|it| it.value == value)?;
        Some(self.after_choice(&self.choices[index], names))
    }

    /// `None` if it is no answer to this question.
    pub fn after_typing(&self, typed: &str, names: Names) -> Option<Said> {
        let sentence = Sentence::read(typed, names);
        let is_typed = |it: &&Choice| text::fold(&it.label) == text::fold(typed);
        let chosen = self.choices.iter().find(is_typed);
        let chosen = chosen.or_else(|| self.agreed_to(&sentence));
        if let Some(choice) = chosen {
            return Some(self.after_choice(choice, names));
        }
        let has_labels = matches!(self.gap, None | Some(Gap::Via));
        match self.named_in_part(typed)[..] {
            _ if !has_labels || sentence.has_any(&COMMANDS) => {}
            [] => {}
            [choice] => return Some(self.after_choice(choice, names)),
            _ => return Some(self.said.clone()),
        }
        let gap = self.gap.filter(|gap| gap.is_filled_by(&sentence))?;
        Some(self.with_gap_filled(gap, typed, names))
    }

    fn after_choice(&self, choice: &Choice, names: Names) -> Said {
        match (&choice.says, self.gap) {
            (Some(sentence), _) => Said::new(sentence),
            (None, Some(gap)) if gap != Gap::Via => self.with_gap_filled(gap, &choice.label, names),
            (None, _) => {
                let mut said = self.said.clone();
                said.picked.push((self.text.clone(), choice.label.clone()));
                said
            }
        }
    }

    fn agreed_to(&self, sentence: &Sentence) -> Option<&Choice> {
        let agreeing = [Cue::Yes, Cue::Okay];
        let is_yes = sentence.has_any(&agreeing) && sentence.has_only(&agreeing);
        let offered = self.choices.iter().filter(|it| **it != Choice::no());
        only(offered).filter(|_| is_yes && matches!(self.gap, None | Some(Gap::Via)))
    }

    /// Those that fit, by their place or by their words.
    fn named_in_part(&self, typed: &str) -> Vec<&Choice> {
        let typed = text::fold(typed);
        let is_small = |word: &&str| text::has_phrase(SMALL_WORDS, word);
        let words = Vec::from_iter(text::words(&typed).filter(|word| !is_small(word)));
        let has_word = |label: &str, word: &str| match word {
            "am" => label.contains("morning"),
            "pm" => label.contains("afternoon") || label.contains("evening"),
            _ => text::has_phrase(label, word),
        };
        let has_all = |choice: &&Choice| {
            let label = text::fold(&choice.label);
            !words.is_empty() && words.iter().all(|word| has_word(&label, word))
        };
        let mut by_words = Vec::from_iter(self.choices.iter().filter(has_all));
        let by_place = match words[..] {
            ["last"] => self.choices.last(),
            [word] => place(word).and_then(|index| self.choices.get(index)),
            _ => None,
        };
        // "The 2" is a route if a label has one, and "2" may be either.
        let is_a_route = !by_words.is_empty() && text::words(&typed).count() > 1;
        by_words.extend(by_place.filter(|it| !is_a_route && !by_words.contains(it)));
        by_words
    }

    fn with_gap_filled(&self, gap: Gap, answer: &str, names: Names) -> Said {
        let sentence = Sentence::read(answer, names);
        let (joining_word, own_words): (_, &[Cue]) = match gap {
            Gap::From => ("from", &[Cue::From, Cue::HomeEnd]),
            Gap::To => ("to", &[Cue::To, Cue::WorkEnd]),
            Gap::Via => ("via", &[Cue::Via]),
            Gap::When => ("", &[]),
            Gap::Back => ("back", &[Cue::Back, Cue::Home]),
            Gap::Until => ("until", &[Cue::Until, Cue::Through, Cue::Back]),
        };
        let is_whole = |item: &Item| item.is_any(own_words) || matches!(item, Item::Length(_));
        let needs_no_word = sentence.items.iter().any(is_whole);
        let joining_word = if needs_no_word { "" } else { joining_word };
        Said {
            text: format!("{}, {joining_word} {answer}", self.said.text),
            picked: self.said.picked.clone(),
        }
    }
}

impl Gap {
    fn is_filled_by(self, sentence: &Sentence) -> bool {
        use Cue::*;
        let is_a_time = |item: &Item| {
            item.is_days() || matches!(item, Item::Hours(_) | Item::Length(_) | Item::Number(..))
        };
        let items = || sentence.items.iter().filter(|item| !item.adds_nothing());
        let has_only = |is_wanted: &dyn Fn(&Item) -> bool, cues: &[Cue]| {
            items().any(is_wanted) && items().all(|it| is_wanted(it) || it.is_any(cues))
        };
        let is_a_place = |item: &Item| item.name().is_some() || matches!(item, Item::Operator(_));
        let of_times = [
            At, From, Between, Back, Home, Out, Morning, Evening, Night, Every, Except, Travel,
            Until, Through, AllDay, Only, Once, Vehicle, Commute, MyZone,
        ];
        match self {
            _ if sentence.is_question => false,
            Self::From => has_only(&is_a_place, &[From, HomeEnd, At, Travel, Out, Vehicle]),
            Self::Via => has_only(&is_a_place, &[Via, At]),
            Self::To => {
                let is_a_ride = sentence.names().count() > 1 && sentence.has(To);
                let starts_with_to = sentence.first().is_some_and(|it| it.is_any(&[To, Travel]));
                let cues = [&of_times[..], &[To, WorkEnd, Via]].concat();
                sentence.names().next().is_some()
                    && !sentence.has(From)
                    && (starts_with_to || !is_a_ride)
                    && has_only(&|item| is_a_place(item) || is_a_time(item), &cues)
            }
            Self::When | Self::Back | Self::Until => {
                let vague = [Morning, Evening, AllDay, RushHour, ForGood];
                let says_when =
                    |it: &Item| is_a_time(it) || it.is_any(&vague) || matches!(it, Item::Zone(_));
                has_only(&says_when, &of_times)
            }
        }
    }
}

/// From 0, for "2" or "second".
fn place(word: &str) -> Option<usize> {
    let digits = word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
    let number = digits
        .parse::<usize>()
        .ok()
        .and_then(|it| it.checked_sub(1));
    number.or_else(|| ORDINALS.iter().position(|ordinal| *ordinal == word))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

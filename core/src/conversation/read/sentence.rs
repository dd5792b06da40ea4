//! A sentence's items. A reader takes out those that it understands, and may act only if none is
//! left.

use super::disambiguate::disambiguate;
use super::item::{Item, Name};
use super::lexer::{self, Names};
use super::token::{Shape, Text};
use super::vocabulary::{Cue, cue_at};

#[derive(Clone, Debug)]
pub struct Sentence {
    pub items: Vec<Item>,
    /// It asks something. A polite request does not.
    pub is_question: bool,
    pub(super) text: Text,
}

impl Sentence {
    pub fn read(typed: &str, names: Names) -> Self {
        let typed = typed.trim();
        let text = Text::new(typed.strip_prefix("/commute").unwrap_or(typed));
        let mut items = lexer::items(&text, names);
        disambiguate(&mut items);
        // "OK, make it 8" and "no, make it 8" open with a word that is not part of the request.
        let opens = |items: &[Item]| match items {
            [Item::Cue(Cue::Not), Item::Comma, _, ..] => true,
            [first, _, ..] => {
                first.is_any(&[Cue::Okay, Cue::Yes, Cue::Greeting]) || *first == Item::Comma
            }
            _ => false,
        };
        while opens(&items) {
            items.remove(0);
        }
        let first = items
            .iter()
            .find(|item| !item.is_any(&[Cue::And, Cue::But, Cue::Polite]));
        let has_mark = text.tokens.iter().any(|it| it.shape == Shape::QuestionMark);
        let is_polite = items.iter().any(|item| item.is(Cue::Polite));
        let opens_a_question = first.is_some_and(|it| it.is_any(&[Cue::Is, Cue::Ask]));
        Self {
            is_question: opens_a_question || (has_mark && !is_polite),
            items,
            text,
        }
    }

    /// The same with other items, for a part of it.
    pub fn with_items(&self, items: &[Item]) -> Self {
        Self {
            items: items.to_vec(),
            ..self.clone()
        }
    }

    /// As "it's quiet today" does, which may be no request at all.
    pub fn opens_a_remark(&self) -> bool {
        matches!(
            self.text.word(0),
            "its" | "thats" | "theyre" | "it" | "that"
        ) && !self.items.iter().any(Item::is_hours)
    }

    pub fn without_filler(&self) -> Self {
        let mut sentence = self.clone();
        sentence.take(&[Cue::Filler, Cue::Polite, Cue::Greeting, Cue::Thanks]);
        sentence
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.items.iter().any(|item| item.is(cue))
    }

    pub fn has_any(&self, cues: &[Cue]) -> bool {
        self.items.iter().any(|item| item.is_any(cues))
    }

    /// Removes the cues, and says whether there were any.
    pub fn take(&mut self, cues: &[Cue]) -> bool {
        self.items.extract_if(.., |item| item.is_any(cues)).count() > 0
    }

    /// Removes the items of which `read` makes something.
    pub fn take_each<T>(&mut self, read: impl Fn(&Item) -> Option<T>) -> Vec<T> {
        let found = self.items.iter().filter_map(&read).collect();
        self.items.retain(|item| read(item).is_none());
        found
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.items.iter().filter_map(Item::name)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text.tokens.iter().map(|token| token.plain.as_str())
    }

    /// What lies between the first and the last item of some kind.
    pub fn between(&self, is_of_kind: fn(&Item) -> bool) -> &[Item] {
        let first = self.items.iter().position(is_of_kind);
        let ends = first.zip(self.items.iter().rposition(is_of_kind));
        ends.and_then(|(first, last)| self.items.get(first + 1..last))
            .unwrap_or_default()
    }

    /// Those words of `Cue::Also` that are a command. "Plus" and "too" only go on with a list.
    pub fn asks_to_add(&self) -> bool {
        self.has_word(&["add", "adding", "include"])
    }

    /// For where one word of a cue means more than its synonyms do.
    pub fn has_word(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    pub fn first(&self) -> Option<&Item> {
        self.items.iter().find(|item| !item.adds_nothing())
    }

    /// Whether all that is left adds nothing, or is one of the cues.
    pub fn has_only(&self, cues: &[Cue]) -> bool {
        let mut items = self.items.iter();
        items.all(|item| item.adds_nothing() || item.is_any(cues))
    }

    /// What was typed after the first phrase with this cue.
    pub fn words_after(&self, cue: Cue) -> Option<&str> {
        let tokens = &self.text.tokens;
        let mut phrases = (0..tokens.len()).filter_map(|index| cue_at(&self.text, index));
        let (_, end) = phrases.find(|(found, _)| *found == cue)?;
        Some(self.text.cleaned[tokens[end - 1].span.end..].trim())
    }

    /// What was typed before it.
    pub fn words_before(&self, cue: Cue) -> Option<&str> {
        let has_it = |index: &usize| cue_at(&self.text, *index).is_some_and(|(it, _)| it == cue);
        let start = (0..self.text.tokens.len()).find(has_it)?;
        Some(self.text.written(0..start))
    }
}

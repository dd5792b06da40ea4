//! Where a sentence names an operator of the catalog, or its city or region.

use std::ops::Range;

use super::lexer::{self, Names};
use super::token::{Shape, Text};
use crate::transit::{Directory, Found, NamedBy};

const LONGEST: usize = 7;
const LONGEST_AREA: usize = 4;
/// A name after one of these is a place, even if it is also a word of ours or a stop: "in Nice".
const BEFORE_A_PLACE: [&str; 3] = ["in", "around", "near"];
const BEFORE_A_STOP: [&str; 4] = ["from", "to", "via", "at"];

pub struct Mention<'a> {
    /// As it was typed.
    pub name: String,
    /// Never empty. The best fit is first.
    pub listings: Vec<Found<'a>>,
    /// As in "Oakland to Fremont", it also names a stop, and so stays in the sentence.
    pub is_a_stop: bool,
    /// The region or country that follows a city, as in "Portland, Maine".
    pub area: Option<String>,
    is_placed: bool,
    before: String,
    after: String,
}

impl Mention<'_> {
    /// The sentence with an operator's id, or nothing, in its place.
    pub fn replaced_by(&self, id: &str) -> String {
        let kept = if self.is_a_stop { &self.name } else { id };
        format!("{}{kept}{}", self.before, self.after)
    }
}

/// A place after "in" comes first, and the name of a stop last. Otherwise it is the longest.
pub fn mention<'a>(typed: &str, names: Names, directory: &'a Directory) -> Option<Mention<'a>> {
    let text = Text::new(typed);
    let finder = Finder {
        is_unknown: lexer::unknown_tokens(&text, names),
        text: &text,
        directory,
    };
    let count = text.tokens.len();
    let spans =
        (0..count).flat_map(|at| (at + 1..=count.min(at + LONGEST)).map(move |end| at..end));
    let found = spans.filter_map(|span| Some((span.len(), finder.mention_at(span)?)));
    let best = found
        .rev()
        .max_by_key(|(length, it)| (it.is_placed, !it.is_a_stop, *length));
    best.map(|(_, mention)| mention)
}

struct Finder<'a, 't> {
    text: &'t Text,
    /// For each token: no word of ours, and no name that is in view.
    is_unknown: Vec<bool>,
    directory: &'a Directory,
}

impl<'a> Finder<'a, '_> {
    fn mention_at(&self, span: Range<usize>) -> Option<Mention<'a>> {
        let text = self.text;
        let is_a_word = |at| text.is(at, Shape::Word) || text.is(at, Shape::Number);
        let previous = span.start.checked_sub(1);
        let word_before = previous.map_or("", |at| text.word(at));
        let is_placed = BEFORE_A_PLACE.contains(&word_before);
        let is_unknown = |at: usize| self.is_unknown.get(at) == Some(&true);
        let has_unknown = span.clone().any(is_unknown);
        // An id may be a word of ours, as in "subscribe metro".
        let is_subscribed = word_before == "subscribe";
        if !is_a_word(span.start)
            || !is_a_word(span.end - 1)
            || !(is_placed || has_unknown || is_subscribed)
        {
            return None;
        }
        let name = text.written(span.clone());
        let mut listings = self.directory.named(name);
        // "Washington Square" and "Port Washington" are no cities, and "in Reading" no operator's id.
        let runs_on = is_unknown(span.end) && !is_placed;
        let is_a_tail = previous.is_some_and(is_unknown);
        listings.retain(|found| match is_a_place(found) {
            true => (is_placed || has_unknown) && !runs_on && !is_a_tail,
            false => (has_unknown && !is_a_tail) || (is_subscribed && found.id == name),
        });
        let best = listings.first()?;
        let is_an_end = BEFORE_A_STOP.contains(&word_before)
            || (!is_placed && (text.word(span.end) == "to" || text.is(span.end, Shape::Arrow)));
        let is_a_stop = is_a_place(best) && is_an_end;
        let first = previous
            .filter(|_| is_placed && !is_a_stop)
            .unwrap_or(span.start);
        let area = self
            .area_at(span.end)
            .filter(|_| is_a_place(best) && !is_a_stop);
        let end = area.as_ref().map_or(span.end, |area| area.end);
        Some(Mention {
            area: area.map(|area| text.written(area).to_owned()),
            name: name.to_owned(),
            listings,
            is_a_stop,
            is_placed,
            before: text.cleaned[..text.tokens[first].span.start].to_owned(),
            after: text.cleaned[text.tokens[end - 1].span.end..].to_owned(),
        })
    }

    /// Not the start of a ride, as in "in Boston, Washington Square to Park Street".
    fn area_at(&self, at: usize) -> Option<Range<usize>> {
        let text = self.text;
        let start = at + usize::from(text.is(at, Shape::Comma));
        let is_unknown = |at: usize| self.is_unknown.get(at) == Some(&true);
        let is_an_area = |span: &Range<usize>| {
            let starts_a_ride = text.word(span.end) == "to" || text.is(span.end, Shape::Arrow);
            span.clone().any(is_unknown)
                && text.is(span.end - 1, Shape::Word)
                && !starts_a_ride
                && !is_unknown(span.end)
                && self.directory.is_an_area(text.written(span.clone()))
        };
        let ends = start + 1..=text.tokens.len().min(start + LONGEST_AREA);
        ends.rev().map(|end| start..end).find(is_an_area)
    }
}

pub fn is_a_place(found: &Found) -> bool {
    found.by >= NamedBy::MainCity
}

//! Cuts text in any script into terms, and tells names and numbers from ordinary words.

use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use crate::language::{self, Phrases};
use crate::transit::{Alert, text};

/// Text past this many terms is advice and boilerplate, and would only cost time.
const MOST_TERMS: usize = 200;
/// A header with fewer terms, such as "Detour", is a label, and the description says what happened.
pub const LABEL_TERMS: usize = 4;
/// How many terms, from such a header and its description, then make the head.
const LABELLED_HEAD_TERMS: usize = 30;
/// How the word for minutes starts in some scripts that have no lists.
const OTHER_MINUTES: [&str; 5] = ["мин", "хв", "λεπτ", "分", "분"];
/// How many words may stand between "until" and its time, as in "fino alle ore 9".
const BEFORE_A_TIME: usize = 3;

static UNITS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("relate.units"));
static MORE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("relate.more"));
static RANGE_WORDS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.to"));
static NOT_NAMES: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("relate.not_names"));
static MOVING_TIMES: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["relate.estimates", "relate.updated"]));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// It holds a digit: a date, a time, a trip, a lift.
    Number,
    /// It has a capital, or its script has none.
    Name,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub digest: u32,
    pub shape: Shape,
}

impl Term {
    /// One term for the two in this order.
    pub fn followed_by(self, next: Self) -> Self {
        Self {
            digest: self.digest.rotate_left(1) ^ next.digest,
            shape: Shape::Plain,
        }
    }
}

/// The terms of an alert.
pub struct Terms {
    /// In the order in which they stand.
    pub header: Vec<Term>,
    /// The part that says what happened. These and `all` are distinct and sorted.
    pub head: Vec<Term>,
    pub all: Vec<Term>,
}

impl Terms {
    pub fn of(alert: &Alert) -> Self {
        let header = in_order(&alert.header);
        let mut all = header.clone();
        let head_length = if all.len() < LABEL_TERMS {
            LABELLED_HEAD_TERMS
        } else {
            all.len()
        };
        all.extend(in_order(alert.description.as_deref().unwrap_or_default()));
        all.truncate(MOST_TERMS);
        Self {
            header,
            head: distinct(all.iter().take(head_length).copied().collect()),
            all: distinct(all),
        }
    }
}

pub fn contains(terms: &[Term], digest: u32) -> bool {
    terms
        .binary_search_by_key(&digest, |term| term.digest)
        .is_ok()
}

/// The terms of a text. The length of a delay and the time of its end are left out, because they
/// are what an update changes.
pub fn in_order(text: &str) -> Vec<Term> {
    let pieces: Vec<&str> = text::words(text)
        .flat_map(split_by_script)
        .take(MOST_TERMS)
        .collect();
    let mut terms = Vec::with_capacity(pieces.len());
    for (at, piece) in pieces.iter().enumerate() {
        if piece.starts_with(is_unspaced) {
            terms.extend(character_pairs(piece));
        } else if !is_length_of_delay(text, piece, &pieces[at + 1..])
            && !is_moving_time(piece, &pieces[..at])
        {
            terms.push(Term {
                digest: digest(piece),
                shape: shape(piece),
            });
        }
    }
    terms
}

/// With no spaces to go by, each pair of neighbouring characters is a term.
fn character_pairs(piece: &str) -> Vec<Term> {
    let mut bounds: Vec<usize> = piece.char_indices().map(|(at, _)| at).collect();
    bounds.push(piece.len());
    let term = |pair: &str| Term {
        digest: digest(pair),
        shape: Shape::Name,
    };
    if bounds.len() < 3 {
        return vec![term(piece)];
    }
    let pairs = bounds.windows(3).map(|three| &piece[three[0]..three[2]]);
    pairs.take(MOST_TERMS).map(term).collect()
}

/// It is stored in the vocabulary, so it must not change between releases.
pub fn digest(word: &str) -> u32 {
    let is_folded = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    if word.bytes().all(is_folded) {
        xxh3_64(word.as_bytes()) as u32
    } else {
        xxh3_64(word.to_lowercase().as_bytes()) as u32
    }
}

fn distinct(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_unstable();
    terms.dedup_by_key(|term| term.digest);
    terms
}

fn shape(word: &str) -> Shape {
    if word.contains(char::is_numeric) {
        Shape::Number
    } else if word.starts_with(char::is_lowercase) || is_one_of(&NOT_NAMES, word) {
        Shape::Plain
    } else {
        Shape::Name
    }
}

/// The number in "10 minutes", "10 more minutes", "10min" and "10'", and both in "10-15 minutes"
/// and "10 to 15 minutes".
fn is_length_of_delay(text: &str, word: &str, following: &[&str]) -> bool {
    let suffix = word.trim_start_matches(char::is_numeric);
    if suffix.len() == word.len() {
        return false;
    }
    let is_number = |word: &str| word.chars().all(char::is_numeric);
    let is_range_to = |high: &str| {
        ["-", "–"]
            .iter()
            .any(|dash| text.contains(&format!("{word}{dash}{high}")))
    };
    match following {
        _ if !suffix.is_empty() => is_minutes(suffix),
        [unit, ..] if is_minutes(unit) => true,
        [more, unit, ..] if is_one_of(&MORE, more) && is_minutes(unit) => true,
        _ if has_minute_mark(text, word) => true,
        [high, unit, ..] if is_number(high) && is_minutes(unit) => is_range_to(high),
        [to, high, unit, ..] => is_number(high) && is_minutes(unit) && is_one_of(&RANGE_WORDS, to),
        _ => false,
    }
}

fn has_minute_mark(text: &str, number: &str) -> bool {
    let mut pieces = text.split_whitespace().take(MOST_TERMS);
    pieces.any(|piece| {
        let mark = piece.trim_start_matches('+').strip_prefix(number);
        mark.is_some_and(|mark| mark.starts_with(['\'', '’', '′']))
    })
}

fn is_minutes(word: &str) -> bool {
    is_one_of(&UNITS, word) || OTHER_MINUTES.iter().any(|stem| word.starts_with(stem))
}

/// A number in "until about 9:30" or "updated 12:07".
fn is_moving_time(word: &str, before: &[&str]) -> bool {
    let is_number = |word: &&str| word.starts_with(char::is_numeric);
    if !is_number(&word) {
        return false;
    }
    let numbers = before.iter().copied().rev().take_while(is_number).count();
    let words = &before[..before.len() - numbers];
    let lead_in = words[words.len().saturating_sub(BEFORE_A_TIME)..].join(" ");
    MOVING_TIMES.is_in(&language::read(&format!("{lead_in} {word}")))
}

fn is_one_of(list: &Phrases, word: &str) -> bool {
    list.is_in(&language::read(word))
}

/// Thai, Lao, Burmese, Khmer, kana and Han, which are written without spaces.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}')
}

fn split_by_script(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let unspaced = is_unspaced(word.chars().next()?);
        let other_script = word.find(|c| is_unspaced(c) != unspaced);
        let (piece, rest) = word.split_at(other_script.unwrap_or(word.len()));
        word = rest;
        Some(piece)
    })
}

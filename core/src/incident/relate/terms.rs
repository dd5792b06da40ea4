//! Cuts text in any script into terms, and tells names and numbers from ordinary words.

use xxhash_rust::xxh3::xxh3_64;

use crate::transit::{Alert, text};

/// Text past this many terms is advice and boilerplate, and would only cost time.
const MOST_TERMS: usize = 200;
/// A header with fewer terms, such as "Detour", is a label, and the description says what happened.
const LABEL_TERMS: usize = 4;
/// How many terms, from such a header and its description, then make the head.
const LABELLED_HEAD_TERMS: usize = 30;
/// How the word for minutes starts, in several languages.
const MINUTES: [&str; 7] = ["minut", "minuu", "мин", "хв", "λεπτ", "分", "분"];
const RANGE_WORDS: [&str; 4] = ["to", "bis", "à", "a"];
/// These often open a sentence, where their capital would make them look like a station.
const DEGREES: [&str; 5] = ["minor", "moderate", "major", "severe", "significant"];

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

/// The distinct terms of an alert, sorted.
pub struct Terms {
    /// The part that says what happened.
    pub head: Vec<Term>,
    pub all: Vec<Term>,
}

impl Terms {
    pub fn of(alert: &Alert) -> Self {
        let mut all = in_order(&alert.header);
        let head_length = if all.len() < LABEL_TERMS {
            LABELLED_HEAD_TERMS
        } else {
            all.len()
        };
        all.extend(in_order(alert.description.as_deref().unwrap_or_default()));
        all.truncate(MOST_TERMS);
        Self {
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

/// The terms of a text. Numbers of minutes are left out, because they are what an update changes.
pub fn in_order(text: &str) -> Vec<Term> {
    let pieces: Vec<&str> = text::words(text)
        .flat_map(split_by_script)
        .take(MOST_TERMS)
        .collect();
    let mut terms = Vec::with_capacity(pieces.len());
    for (at, piece) in pieces.iter().enumerate() {
        if piece.starts_with(is_unspaced) {
            terms.extend(character_pairs(piece));
        } else if !is_length_of_delay(text, piece, &pieces[at + 1..]) {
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
    let is_degree = |degree: &&str| word.eq_ignore_ascii_case(degree);
    if word.contains(char::is_numeric) {
        Shape::Number
    } else if word.starts_with(char::is_lowercase) || DEGREES.iter().any(is_degree) {
        Shape::Plain
    } else {
        Shape::Name
    }
}

/// The number in "10 minutes" and "10min", and both in "10-15 minutes" and "10 to 15 minutes".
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
        [high, unit, ..] if is_number(high) && is_minutes(unit) => is_range_to(high),
        [to, high, unit, ..] => RANGE_WORDS.contains(to) && is_number(high) && is_minutes(unit),
        _ => false,
    }
}

fn is_minutes(word: &str) -> bool {
    let word = word.to_lowercase();
    word == "min" || word == "mins" || MINUTES.iter().any(|stem| word.starts_with(stem))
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

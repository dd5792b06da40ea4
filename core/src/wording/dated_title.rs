//! Titles that are only a date, or a route and a date, such as "BUS 12 - Jan 4, 2027 7:05 AM".

use std::sync::LazyLock;

use crate::language::{self, Phrases, Word};

const MOST_WORDS: usize = 24;
/// "Red", or "North Jersey Coast". More words than these may be a message.
const MOST_WORDS_OF_A_NAME: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Date,
    Number,
    Route,
    Filler,
    Trouble,
    Other,
}

static KINDS: LazyLock<Phrases<Kind>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("wording.date", Kind::Date),
        ("wording.route", Kind::Route),
        ("wording.title_filler", Kind::Filler),
        ("wording.no_vehicles", Kind::Trouble),
        ("wording.stopped", Kind::Trouble),
        ("wording.closed", Kind::Trouble),
        ("wording.cancelled", Kind::Trouble),
        ("resumed.again", Kind::Trouble),
        ("resumed.over", Kind::Trouble),
        ("resumed.normal", Kind::Trouble),
        ("resumed.returning", Kind::Trouble),
    ])
});

/// If a title holds nothing but a date and a route, the words for the route. They may be empty.
pub fn route_of_dated_title(title: &str) -> Option<&str> {
    let words = language::read(title);
    if words.len() > MOST_WORDS {
        return None;
    }
    let kinds = kinds_of(&words, title);
    let count = |wanted| kinds.iter().filter(|kind| **kind == wanted).count();
    if count(Kind::Date) == 0 || count(Kind::Trouble) > 0 {
        return None;
    }
    let is_of_route = |index: &usize| match kinds[*index] {
        Kind::Route | Kind::Other => true,
        Kind::Number => !is_beside_date(*index, &words, &kinds, title),
        _ => false,
    };
    let of_route: Vec<usize> = (0..words.len()).filter(is_of_route).collect();
    let (Some(first), Some(last)) = (of_route.first(), of_route.last()) else {
        return Some("");
    };
    let others = of_route.iter().filter(|at| kinds[**at] == Kind::Other);
    let names: Vec<&str> = others.map(|at| &title[words[*at].span.clone()]).collect();
    let is_code = |name: &&str| name.len() <= 4 && !name.contains(char::is_lowercase);
    let is_capitalised = |name: &&str| !name.starts_with(char::is_lowercase);
    let is_a_route = names.iter().all(is_code)
        || (count(Kind::Route) > 0
            && names.len() <= MOST_WORDS_OF_A_NAME
            && names.iter().all(is_capitalised));
    is_a_route.then(|| &title[words[*first].span.start..words[*last].span.end])
}

fn kinds_of(words: &[Word], title: &str) -> Vec<Kind> {
    let mut kinds = vec![Kind::Other; words.len()];
    for found in KINDS.find(words) {
        kinds[found.words].fill(found.meaning);
    }
    for (word, kind) in words.iter().zip(&mut kinds) {
        if word.plain.starts_with(|first: char| first.is_ascii_digit()) {
            let is_date = is_date_in_digits(word, title);
            *kind = if is_date { Kind::Date } else { Kind::Number };
        }
    }
    kinds
}

/// Whether a word is part of something like "7:05", "07h05", "04/01/2027" or "2027-01-04T07".
fn is_date_in_digits(word: &Word, title: &str) -> bool {
    let start = title[..word.span.start].rfind(' ').map_or(0, |at| at + 1);
    let token = title[start..].split(' ').next().unwrap_or_default();
    let token = token.trim_matches(|sign: char| !sign.is_alphanumeric());
    let is_clock = token
        .split_once([':', 'h'])
        .is_some_and(|(hours, minutes)| {
            hours.ends_with(|last: char| last.is_ascii_digit())
                && minutes.starts_with(|first: char| first.is_ascii_digit())
        });
    is_clock || token.matches(['/', '.', '-']).count() >= 2
}

/// The day or the year, as in "Jan 4, 2027" and "4 de enero". The 12 of "Bus 12 Jan 4" is not.
fn is_beside_date(index: usize, words: &[Word], kinds: &[Kind], title: &str) -> bool {
    if index > 0 && kinds[index - 1] == Kind::Route {
        return false;
    }
    let is_parted = |left: usize| {
        let gap = &title[words[left].span.end..words[left + 1].span.start];
        gap.contains(['-', '–', '—', '|', ':'])
    };
    let parted_before = (0..index).rev().find(|left| is_parted(*left));
    let parted_after = (index..words.len() - 1).find(|left| is_parted(*left));
    let start = parted_before.map_or(0, |left| left + 1);
    let end = parted_after.map_or(words.len(), |left| left + 1);
    kinds[start..end].contains(&Kind::Date)
}

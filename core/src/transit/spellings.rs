//! The ways in which an operator's texts write the names of its stations and routes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::LazyLock;

use super::alert::Id;
use crate::language::{self, Phrases, Word};

/// Longer names are found by their parts.
const MOST_WORDS: usize = 12;
/// Signs that part a name such as "Kendall/MIT" or "Cathedral Pkwy (110 St)".
const JOINS: [char; 6] = ['-', '–', '/', '(', ')', ','];

static STOP_NOUNS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.stop_nouns"));
static ROUTE_NOUNS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.route_nouns"));
static AND: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.and"));

/// From "street" and "saint" to "st". Each entry of the list is a short form and its long ones.
static SHORT_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let mut forms = HashMap::new();
    for entry in language::list("reach.short_forms") {
        if let Some((short, long)) = entry.split_once(' ') {
            forms.extend(long.split(' ').map(|long| (long, short)));
        }
    }
    forms
});

/// By `key`.
#[derive(Clone, Debug, Default)]
pub struct Spellings(BTreeMap<Box<str>, Spelling>);

/// What some words can stand for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spelling {
    pub stations: Vec<(Fit, Id)>,
    pub routes: Vec<Id>,
}

/// How much of a station's name the words are, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    /// "Kendall" of "Kendall/MIT".
    Part,
    /// "King's Cross" of "King's Cross St Pancras".
    Start,
}

impl Spellings {
    /// An entry's share of its node, its key and its lists.
    pub(super) fn memory(&self) -> usize {
        self.0.len() * 260
    }

    /// What a label such as "N12" stands for.
    pub fn of_code(&self, code: &str) -> Option<&Spelling> {
        self.0.get(code.to_ascii_lowercase().as_str())
    }

    /// The names that start at `words[index]`, the shortest first, each with its number of words.
    pub fn at(&self, text: &str, words: &[Word], index: usize) -> Vec<(usize, &Spelling)> {
        let mut found = Vec::new();
        let mut key = String::new();
        for (count, word) in words[index..].iter().take(MOST_WORDS).enumerate() {
            if count > 0 {
                let gap = &text[words[index + count - 1].span.end..word.span.start];
                if gap.contains([';', ':', '[', ']']) {
                    break;
                }
                key.extend(gap.contains(',').then_some(','));
            }
            extend_key(&mut key, word);
            let from_key = (Bound::Included(key.as_str()), Bound::Unbounded);
            match self.0.range::<str, _>(from_key).next() {
                Some((name, spelling)) if **name == key => found.push((count + 1, spelling)),
                Some((name, _)) if name.starts_with(&key) => {}
                _ => break,
            }
        }
        found
    }

    pub(super) fn add_station(&mut self, id: &str, name: &str) {
        let mut words = language::read(name);
        words.truncate(MOST_WORDS);
        let mut add = |words: &[Word], fit| {
            for key in keys(name, words) {
                let stations = &mut self.0.entry(key.into()).or_default().stations;
                if stations.last().is_none_or(|(_, last)| last != id) {
                    stations.push((fit, id.into()));
                }
            }
        };
        add(&words, Fit::Whole);
        add(without(&STOP_NOUNS, &words), Fit::Whole);

        let is_joined = |a: &Word, b: &Word| !name[a.span.end..b.span.start].contains(JOINS);
        let mut ends = vec![0];
        for part in words.chunk_by(is_joined) {
            ends.push(ends[ends.len() - 1] + part.len());
        }
        for (index, start) in ends.iter().enumerate() {
            for end in &ends[index + 1..] {
                let part = without(&STOP_NOUNS, &words[*start..*end]);
                if is_distinctive(part) {
                    add(part, Fit::Part);
                }
            }
        }
        for end in 1..words.len() {
            if is_distinctive(&words[..end]) {
                add(&words[..end], Fit::Start);
            }
        }
    }

    pub(super) fn add_route(&mut self, id: &str, name: &str) {
        let mut words = language::read(name);
        words.truncate(MOST_WORDS);
        let mut bare = words.clone();
        for noun in ROUTE_NOUNS.find(&words).collect::<Vec<_>>().iter().rev() {
            bare.drain(noun.words.clone());
        }
        let mut forms = vec![&words[..], &bare[..]];
        // "Green Line" is each of "Green Line B" to "Green Line E".
        if let [line @ .., branch] = &bare[..]
            && branch.plain.len() == 1
            && !branch.is_number()
            && bare.len() < words.len()
        {
            forms.push(line);
        }
        for form in forms.into_iter().flat_map(|form| keys(name, form)) {
            let routes = &mut self.0.entry(form.into()).or_default().routes;
            if routes.last().is_none_or(|last| last != id) {
                routes.push(id.into());
            }
        }
    }
}

/// The name without a noun of the list at its end.
fn without<'a>(nouns: &Phrases, words: &'a [Word]) -> &'a [Word] {
    let at_end = nouns.find(words).find(|noun| noun.words.end == words.len());
    &words[..at_end.map_or(words.len(), |noun| noun.words.start)]
}

/// A bare number or a short word could be anything.
fn is_distinctive(words: &[Word]) -> bool {
    match words {
        [] => false,
        [only] => only.plain.len() >= 4 && only.plain.starts_with(char::is_alphabetic),
        _ => !words.iter().all(Word::is_number),
    }
}

/// The name with and without its commas, and with and without its "and" or "&".
fn keys(name: &str, words: &[Word]) -> Vec<String> {
    let mut keys = [const { String::new() }; 3];
    let [plain, with_commas, with_and] = &mut keys;
    for (index, word) in words.iter().enumerate() {
        let gap = match index {
            0 => "",
            _ => &name[words[index - 1].span.end..word.span.start],
        };
        with_commas.extend(gap.contains(',').then_some(','));
        with_and.extend(gap.contains('&').then_some("and"));
        let is_inner = index > 0 && index + 1 < words.len();
        if !(is_inner && AND.at(words, index).is_some()) {
            extend_key(plain, word);
        }
        extend_key(with_commas, word);
        extend_key(with_and, word);
    }
    let mut keys = Vec::from(keys);
    keys.retain(|key| !key.is_empty());
    keys.dedup();
    keys
}

/// A key has no spaces, so that "Kings Cross" is "King's Cross". Only two numbers are kept apart.
fn extend_key(key: &mut String, word: &Word) {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut word = word.plain.as_str();
    if word.starts_with(is_digit) {
        if key.ends_with(is_digit) {
            key.push(' ');
        }
        let ordinal = ["st", "nd", "rd", "th"].map(|ending| word.strip_suffix(ending));
        word = ordinal.into_iter().flatten().next().unwrap_or(word);
    }
    key.push_str(SHORT_FORMS.get(word).copied().unwrap_or(word));
}

//! Finds the words that may be slips of the finger.

use std::collections::BTreeSet;

use super::lexer::Names;
use super::sentence::Sentence;
use super::token::Shape;
use super::{day, vocabulary};
use crate::transit::text;

/// With more unknown words than this, it is not the spelling that is wrong.
const MOST_SLIPS: usize = 4;

/// The sentence with each unknown word replaced by the one known word that is nearest, and whether
/// any of those is a name. `None` if there is nothing to correct.
pub fn corrected(sentence: &Sentence, names: Names) -> Option<(String, bool)> {
    let unknown = sentence.names().filter(|name| !name.is_known());
    let unknown = Vec::from_iter(unknown.map(|name| plain(&name.text))).join(" ");
    let unknown: BTreeSet<&str> = unknown.split(' ').filter(|it| it.len() >= 3).collect();
    if !(1..=MOST_SLIPS).contains(&unknown.len()) {
        return None;
    }
    let mut ours = vocabulary::words();
    ours.extend(day::words());
    let all_names = words_of_names(names);
    // Of two that are as near, the first wins, and a slip is most often in a name.
    let known = || {
        all_names
            .iter()
            .map(String::as_str)
            .chain(ours.iter().copied())
    };

    let mut corrected = sentence.text.cleaned.clone();
    let mut has_a_name = false;
    for token in sentence.text.tokens.iter().rev() {
        let word = token.plain.as_str();
        let is_a_slip = token.shape == Shape::Word && unknown.contains(word);
        if is_a_slip && let Some(better) = nearest(word, known()).filter(|it| *it != word) {
            has_a_name |= !ours.contains(better);
            // They start alike, so the person's own capital is kept.
            let first = corrected[token.span.clone()].chars().take(1);
            let better: String = first.chain(better.chars().skip(1)).collect();
            corrected.replace_range(token.span.clone(), &better);
        }
    }
    (corrected != sentence.text.cleaned).then(|| (corrected.trim().to_owned(), has_a_name))
}

/// The sentence without the words that nothing knows. `None` if there are none.
pub fn without_unknown(sentence: &Sentence) -> Option<String> {
    let mut text = sentence.text.cleaned.clone();
    for name in sentence.names().filter(|name| !name.is_known()) {
        let is_whole = |(at, found): &(usize, &str)| {
            !text[..*at].ends_with(char::is_alphanumeric)
                && !text[at + found.len()..].starts_with(char::is_alphanumeric)
        };
        let (at, _) = text.match_indices(&name.text).find(is_whole)?;
        text.replace_range(at..at + name.text.len(), "");
    }
    (text != sentence.text.cleaned).then(|| Vec::from_iter(text.split_whitespace()).join(" "))
}

fn plain(name: &str) -> String {
    text::fold(&deunicode::deunicode(name).replace('\'', ""))
}

fn words_of_names(names: Names) -> BTreeSet<String> {
    let mut all: BTreeSet<&str> = BTreeSet::new();
    for network in names.world.values().map(|operator| &operator.network) {
        all.extend(network.stops.values().map(|stop| stop.name.as_str()));
        all.extend(network.routes.keys().map(|id| network.route_name(id)));
    }
    all.extend(names.operators.iter().map(|(id, _)| id.as_str()));
    let words = |name| Vec::from_iter(plain(name).split(' ').map(str::to_owned));
    all.into_iter().flat_map(words).collect()
}

fn nearest<'k>(word: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let most_slips = if word.len() >= 8 { 2 } else { 1 };
    let is_alike = |other: &&str| {
        other.len() >= 3
            && other.get(..1) == word.get(..1)
            && other.len().abs_diff(word.len()) <= most_slips
    };
    let scored = known.filter(is_alike);
    let scored = scored.map(|other| (strsim::damerau_levenshtein(word, other), other));
    // Of two that are as near, the longer needs no letter of the person's to be dropped.
    let (slips, best) = scored.min_by_key(|(slips, it)| (*slips, std::cmp::Reverse(it.len())))?;
    (slips <= most_slips).then_some(best)
}

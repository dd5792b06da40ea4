//! Shortens a text by whole sentences.

use std::ops::Range;
use std::sync::LazyLock;

use crate::language::{self, Phrases};
use crate::transit::text;

/// Stands for the sentences that are left out.
const GAP: &str = " […]";

static ADVICE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.advice"));

/// The first sentences, in at most `limit` characters. For a text with a link to the rest.
pub fn cut_at_sentence(whole: &str, limit: usize) -> String {
    if whole.chars().nth(limit).is_none() {
        return whole.to_owned();
    }
    let room = limit.saturating_sub(GAP.chars().count());
    let last_byte = whole.char_indices().nth(room).map_or(0, |(at, _)| at);
    let ends = sentence_spans(whole).map(|sentence| sentence.end);
    match ends.take_while(|end| *end <= last_byte).last() {
        Some(end) => format!("{}{GAP}", &whole[..end]),
        None => text::shorten(whole, limit),
    }
}

/// The sentences that matter most, in at most `limit` characters. For a text whose rest the reader
/// cannot reach, so it keeps the first sentence, the last, and those that give advice.
pub fn abridge(whole: &str, limit: usize) -> String {
    if whole.chars().nth(limit).is_none() {
        return whole.to_owned();
    }
    let sentences: Vec<Range<usize>> = sentence_spans(whole).collect();
    // Each piece starts with the space or the line break before its sentence.
    let piece = |index: usize| {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| sentences[before].end);
        &whole[start..sentences[index].end]
    };
    let mut by_importance: Vec<usize> = (0..sentences.len()).collect();
    by_importance.sort_by_cached_key(|index| {
        let is_at_an_end = *index == 0 || index + 1 == sentences.len();
        let sentence = piece(*index);
        let is_advice = sentence.contains("://") || ADVICE.is_in(&language::read(sentence));
        (!is_at_an_end, !is_advice)
    });

    let gap_length = GAP.chars().count();
    let mut is_kept = vec![false; sentences.len()];
    let mut room = limit.saturating_sub(gap_length);
    for index in by_importance {
        let follows_a_gap = index > 0 && !is_kept[index - 1];
        let length = piece(index).chars().count() + if follows_a_gap { gap_length } else { 0 };
        if length <= room {
            room -= length;
            is_kept[index] = true;
        }
    }
    if !is_kept.contains(&true) {
        return text::shorten(whole, limit);
    }

    let mut abridged = String::new();
    for index in 0..sentences.len() {
        if is_kept[index] {
            abridged.push_str(piece(index));
        } else if index == 0 || is_kept[index - 1] {
            abridged.push_str(GAP);
        }
    }
    abridged.trim_start().to_owned()
}

/// Where each sentence stands, in bytes. Unlike `text::sentences`, this also ends one after a
/// number or a short word, as in "Take bus 12.", but not after "St." or "p.m.".
fn sentence_spans(whole: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let mut start = 0;
    let pieces = whole.split_inclusive([' ', '\n', '。']);
    pieces.filter_map(move |piece| {
        end += piece.len();
        let word = piece.trim_end();
        let is_last = piece.ends_with(['\n', '。']) || end == whole.len();
        if !is_last && !ends_sentence(word, &whole[end..]) {
            return None;
        }
        let sentence = start..start + whole[start..end].trim_end().len();
        start = end;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn ends_sentence(word: &str, rest: &str) -> bool {
    let Some(letters) = word.strip_suffix('.') else {
        return word.ends_with(['!', '?']);
    };
    let is_short_name =
        letters.starts_with(char::is_uppercase) && (2..=3).contains(&letters.chars().count());
    let is_abbreviation = is_short_name || (letters.len() <= 4 && letters.contains('.'));
    let goes_on = rest.starts_with(|next: char| next.is_lowercase() || next.is_ascii_digit());
    !is_abbreviation && !goes_on
}

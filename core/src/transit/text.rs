//! Comparing and cutting text the way a reader would.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

/// Lower-case words or stems, written as one text with whitespace between them.
#[derive(Clone, Copy)]
pub struct WordList(pub &'static str);

impl WordList {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn contains(self, word: &str) -> bool {
        self.iter().any(|known| known == word)
    }

    /// Whether `word` starts with one of the entries.
    pub fn has_stem_of(self, word: &str) -> bool {
        self.iter().any(|stem| word.starts_with(stem))
    }
}

/// The runs of letters and digits in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Lower-case words with one space between them.
pub fn fold(text: &str) -> String {
    if !text.is_ascii() {
        return words(&text.to_lowercase()).collect::<Vec<_>>().join(" ");
    }
    // The same, several times as fast. Every first message folds its whole text.
    let mut folded = String::with_capacity(text.len());
    let pieces = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    for word in pieces.filter(|word| !word.is_empty()) {
        folded.push_str(str::from_utf8(word).unwrap_or_default());
        folded.push(' ');
    }
    folded.pop();
    folded.make_ascii_lowercase();
    folded
}

/// A digest of the words of `text`. It is stored, so it must not change between releases.
pub fn fingerprint(text: &str) -> u64 {
    xxh3_64(fold(text).as_bytes())
}

/// Whether `phrase` stands in `text` as whole words. Both must be folded.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    !phrase.is_empty()
        && text.match_indices(phrase).any(|(at, _)| {
            let before = &text[..at];
            let after = &text[at + phrase.len()..];
            (before.is_empty() || before.ends_with(' '))
                && (after.is_empty() || after.starts_with(' '))
        })
}

/// Whether folded `text` names a route or stop. A number or a letter counts only where a route's
/// would stand: "route 5", "the A train" or first in the text, but not "5 minutes" or "a delay".
pub fn mentions(text: &str, name: &str) -> bool {
    const BEFORE: WordList = WordList("route routes line lines bus tram linie ligne línea");
    const AFTER: WordList = WordList("line train trains bus buses route service");
    if name.chars().count() > 2 && !name.chars().all(|c| c.is_ascii_digit()) {
        return has_phrase(text, name);
    }
    let words: Vec<&str> = text.split(' ').collect();
    (0..words.len()).filter(|at| words[*at] == name).any(|at| {
        let previous = words[..at].last().copied().unwrap_or_default();
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_article = name == "a" && previous != "the" && !next.ends_with('s');
        let opens_text = at == 0 && name != "a" && !next.starts_with("min");
        opens_text || BEFORE.contains(previous) || (AFTER.contains(next) && !is_article)
    })
}

/// Splits at line breaks and full stops, but not after short abbreviations like "St." and "p.m.".
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| {
        let mut pieces = Vec::new();
        let mut start = 0;
        for (at, _) in line.match_indices(['.', '!', '?']) {
            let last_word = line[start..at]
                .rsplit([' ', '.'])
                .next()
                .unwrap_or_default();
            if line[at + 1..].starts_with(' ') && last_word.chars().count() > 3 {
                pieces.push(line[start..=at].trim());
                start = at + 1;
            }
        }
        pieces.push(line[start..].trim());
        pieces.into_iter().filter(|piece| !piece.is_empty())
    })
}

/// At most `limit` characters, cut at a word where there is one near, with an ellipsis.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    let last_space = kept.rfind(char::is_whitespace);
    let near_space = last_space.filter(|at| *at > kept.len() * 2 / 3);
    let kept = &kept[..near_space.unwrap_or(kept.len())];
    format!(
        "{}…",
        kept.trim_end_matches([' ', '\n', ',', ';', ':', '.'])
    )
}

/// "A", "A and B", "A, B and C", or past `limit` names "A, B and 7 more". A name that repeats
/// is said once.
pub fn list<S: AsRef<str>>(names: &[S], limit: usize) -> String {
    let mut seen = HashSet::new();
    let all = names.iter().map(AsRef::as_ref);
    let names: Vec<&str> = all.filter(|name| seen.insert(*name)).collect();
    let mut parts: Vec<String> = names
        .iter()
        .take(limit)
        .map(|it| (*it).to_owned())
        .collect();
    if names.len() > limit {
        parts.push(format!("{} more", names.len() - limit));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// Why text with a character that [`is_command`] is refused.
pub const NOT_PLAIN: &str =
    "it must be plain text, with no line break, control character or direction override";

/// Whether a terminal would obey `character`, and not show it.
pub fn is_command(character: char) -> bool {
    let breaks_the_line = matches!(character, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || breaks_the_line || sets_direction
}

/// Whether any of `texts` has a character that [`is_command`].
pub fn has_command<'a>(texts: impl IntoIterator<Item = &'a String>) -> bool {
    texts.into_iter().any(|text| text.contains(is_command))
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}

/// The clause with a capital letter and, unless it is a question, a full stop.
pub fn as_sentence(clause: &str) -> String {
    let full_stop = if clause.ends_with('?') { "" } else { "." };
    capitalised(clause) + full_stop
}

/// "1 alert", "2 alerts".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A length of time in its one largest unit: "40 seconds", "3 hours".
pub fn rough(length: jiff::SignedDuration) -> String {
    let seconds = length.as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= 2 * size)
        .unwrap_or((1, "second"));
    count(seconds / size, unit)
}

/// Up to three of `candidates` that look like `typed`, the nearest first.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = fold(&shorten(typed, 100));
    let mut scored: Vec<(f64, &str)> = candidates
        .into_iter()
        .map(|name| (likeness(&wanted, &fold(name)), name))
        .filter(|(score, _)| *score >= 0.55)
        .collect();
    scored.sort_by(|(a, a_name), (b, b_name)| b.total_cmp(a).then(a_name.cmp(b_name)));
    scored.dedup_by_key(|(_, name)| *name);
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// From 0 to 1: how much `wanted` is like the whole of `name`, one of its words, or a part of it.
fn likeness(wanted: &str, name: &str) -> f64 {
    let similarity = |other: &str| strsim::normalized_damerau_levenshtein(wanted, other);
    let best_word = name.split(' ').map(similarity).fold(0.0, f64::max);
    let is_part = wanted.len() > 2 && name.contains(wanted);
    let as_part = if is_part { 0.7 } else { 0.0 };
    similarity(name).max(best_word * 0.9).max(as_part)
}

/// `; did you mean "A" or "B"?`, or nothing when no candidate is near.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    suggest(&nearest(typed, candidates))
}

/// As `did_you_mean`, for names that are already chosen.
pub fn suggest(names: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = names
        .iter()
        .map(|name| format!("\"{}\"", name.as_ref()))
        .collect();
    if quoted.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", quoted.join(" or "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosmetic_edits_keep_the_fingerprint() {
        assert_eq!(
            fingerprint("Red Line:  DELAYS."),
            fingerprint("red line - delays")
        );
        assert_ne!(
            fingerprint("Delays of 10 minutes"),
            fingerprint("Delays of 25 minutes")
        );
    }

    #[test]
    fn ascii_folds_as_all_other_text_does() {
        let ascii: String = (0..128).map(char::from).collect();
        assert_eq!(fold(&ascii), fold(&format!("{ascii}…")));
        assert_eq!(fold(" Red--LINE 5 "), "red line 5");
    }

    #[test]
    fn abbreviations_do_not_end_a_sentence() {
        let found: Vec<_> =
            sentences("Closed at Park St. until 5 p.m. today. Use buses.\nSorry").collect();
        assert_eq!(
            found,
            [
                "Closed at Park St. until 5 p.m. today.",
                "Use buses.",
                "Sorry"
            ]
        );
    }

    #[test]
    fn phrases_match_whole_words_only() {
        assert!(has_phrase("the red line", "red line"));
        assert!(!has_phrase("covered line", "red line"));
    }
}

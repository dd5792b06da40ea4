//! Comparing and cutting text the way a reader would.

use xxhash_rust::xxh3::xxh3_64;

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
    for word in text
        .as_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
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
            let (before, after) = (&text[..at], &text[at + phrase.len()..]);
            (before.is_empty() || before.ends_with(' '))
                && (after.is_empty() || after.starts_with(' '))
        })
}

/// Whether folded `text` names a route or stop. A number or a letter counts only where a route's would stand:
/// "route 5", "the A train" or first in the text, but not "5 minutes" or "a delay".
pub fn mentions(text: &str, name: &str) -> bool {
    const BEFORE: [&str; 9] = [
        "route", "routes", "line", "lines", "bus", "tram", "linie", "ligne", "línea",
    ];
    const AFTER: [&str; 7] = [
        "line", "train", "trains", "bus", "buses", "route", "service",
    ];
    if name.chars().count() > 2 && !name.chars().all(|c| c.is_ascii_digit()) {
        return has_phrase(text, name);
    }
    let words: Vec<&str> = text.split(' ').collect();
    (0..words.len()).filter(|at| words[*at] == name).any(|at| {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_article = name == "a" && (at == 0 || words[at - 1] != "the") && !next.ends_with('s');
        let opens = at == 0 && name != "a" && !next.starts_with("min");
        opens
            || (at > 0 && BEFORE.contains(&words[at - 1]))
            || (AFTER.contains(&next) && !is_article)
    })
}

/// Splits at line breaks and at full stops, but not after short abbreviations such as "St." and "p.m.".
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
    let whole_words = kept
        .rfind(char::is_whitespace)
        .filter(|at| *at > kept.len() * 2 / 3)
        .unwrap_or(kept.len());
    format!(
        "{}…",
        kept[..whole_words].trim_end_matches([' ', '\n', ',', ';', ':', '.'])
    )
}

/// "A", "A and B", "A, B and C", or past `limit` names "A, B and 7 more".
pub fn list<S: AsRef<str>>(names: &[S], limit: usize) -> String {
    let mut parts: Vec<String> = names
        .iter()
        .take(limit)
        .map(|name| name.as_ref().to_owned())
        .collect();
    if names.len() > limit {
        parts.push(format!("{} more", names.len() - limit));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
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
    let likeness = |candidate: &str| {
        let folded = fold(candidate);
        let whole = strsim::normalized_damerau_levenshtein(&wanted, &folded);
        let best_word = folded
            .split(' ')
            .map(|word| strsim::normalized_damerau_levenshtein(&wanted, word))
            .fold(0.0, f64::max);
        let contained = if wanted.len() > 2 && folded.contains(&wanted) {
            0.7
        } else {
            0.0
        };
        whole.max(best_word * 0.9).max(contained)
    };
    let mut scored: Vec<(f64, &str)> = candidates
        .into_iter()
        .map(|name| (likeness(name), name))
        .collect();
    scored.retain(|(score, _)| *score >= 0.55);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|(_, name)| *name);
    scored.into_iter().take(3).map(|(_, name)| name).collect()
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

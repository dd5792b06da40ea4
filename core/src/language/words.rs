//! A text as a row of words that can be compared with the lists.

use std::ops::Range;

use lean_string::LeanString;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// In lower case, and with no accents.
    pub plain: LeanString,
    /// Where it stands in the text, in bytes.
    pub span: Range<usize>,
}

impl Word {
    pub fn is_number(&self) -> bool {
        self.plain.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// The runs of letters and digits in `text`. An apostrophe or a hyphen parts two words.
pub fn read(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut start = None;
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        if is_part_of_a_word(character) {
            start.get_or_insert(at);
        } else if let Some(start) = start.take() {
            words.push(Word {
                plain: plain(&text[start..at]),
                span: start..at,
            });
        }
    }
    words
}

/// The words of `text`, a clause at a time.
pub fn clauses<'a>(text: &'a str, words: &'a [Word]) -> impl Iterator<Item = &'a [Word]> {
    words.chunk_by(|before, after| !parts_clauses(text, before, after))
}

/// Punctuation and a space, but not the full stop of "St." or the colon of "7:30".
fn parts_clauses(text: &str, before: &Word, after: &Word) -> bool {
    let between = &text[before.span.end..after.span.start];
    let ends_sentence = between.contains('.') && (before.plain.len() > 3 || before.is_number());
    let has_mark = between.contains([',', ':', ';', '!', '?', '(', ')', '-', '–', '—', '|']);
    between.contains('\n') || (between.contains(' ') && (ends_sentence || has_mark))
}

/// Some feeds send a letter and its accent as two characters.
fn is_part_of_a_word(character: char) -> bool {
    character.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&character)
}

pub(super) fn plain(word: &str) -> LeanString {
    let lower = |letter: char| letter.to_ascii_lowercase();
    if word.is_ascii() {
        word.chars().map(lower).collect()
    } else {
        deunicode::deunicode(word).chars().map(lower).collect()
    }
}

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

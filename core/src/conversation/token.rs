//! Splits what was typed into words.

/// The longest text that is read.
pub const MAX_CHARS: usize = 500;

/// A word, or several in quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    pub is_quoted: bool,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        !self.is_quoted && self.text.eq_ignore_ascii_case(word)
    }
}

pub fn tokens(typed: &str) -> Vec<Token> {
    let cleaned = typed
        .replace(['“', '”', '„', '«', '»'], "\"")
        .replace(['‘', '’'], "'")
        .replace(char::is_control, " ");
    // A single quote opens or closes a name only at the edge of a word: King's Cross has neither.
    let has_single_quotes = cleaned.contains(" '") && format!("{cleaned} ").contains("' ");
    let cleaned = if has_single_quotes {
        format!("{cleaned} ")
            .replace(" '", " \"")
            .replace("' ", "\" ")
    } else {
        cleaned
    };
    let mut tokens = Vec::new();
    for (index, part) in cleaned.split('"').enumerate() {
        if index % 2 == 1 {
            let text = part.split_whitespace().collect::<Vec<_>>().join(" ");
            tokens.extend((!text.is_empty()).then_some(Token {
                text,
                is_quoted: true,
            }));
        } else {
            let spaced = part.replace([',', ';'], " , ").replace('`', "");
            tokens.extend(spaced.split_whitespace().map(|word| Token {
                text: word.to_owned(),
                is_quoted: false,
            }));
        }
    }
    tokens
}

pub fn is_one_of(token: &Token, words: &[&str]) -> bool {
    words.iter().any(|word| token.is(word))
}

pub fn joined(tokens: &[Token]) -> String {
    tokens
        .iter()
        .map(|token| token.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

//! Splits what was typed into words, numbers and signs.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The longest text that is read.
pub const MAX_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Quoted,
    /// As in "Europe/Paris".
    Zone,
    IsoDate,
    /// As in "#2".
    ListNumber,
    /// Hours and minutes.
    Clock,
    Number,
    Word,
    Arrow,
    Dash,
    /// Also a slash, "&" and the like.
    Comma,
    QuestionMark,
}

const PATTERNS: [(Shape, &str); 11] = [
    (Shape::Quoted, r#""[^"]*""#),
    (
        Shape::Zone,
        r"(?i:africa|america|asia|atlantic|australia|europe|indian|pacific|us|etc)/[\w/+-]+",
    ),
    (Shape::IsoDate, "[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    (Shape::ListNumber, "# ?[0-9]+"),
    (Shape::Clock, "[0-9]{1,2}[:.h][0-9]{2}"),
    (Shape::Number, "[0-9]+"),
    (Shape::Word, r"(?i:[ap]\.m\b\.?)|\w[\w']*"),
    (Shape::Arrow, "[-=]*>|[→➡➔⇒]"),
    (Shape::Dash, "[-–—‑−]"),
    (Shape::Comma, "[,;/&+]"),
    (Shape::QuestionMark, r"\?"),
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let groups = PATTERNS.map(|(_, pattern)| format!("({pattern})"));
    Regex::new(&groups.join("|")).expect("the pattern is valid")
});

#[derive(Clone, Debug)]
pub struct Token {
    pub shape: Shape,
    /// In lower case, with no accents or apostrophes.
    pub plain: String,
    pub span: Range<usize>,
}

/// Signs that no pattern has, such as full stops, are in no token.
#[derive(Clone, Debug)]
pub struct Text {
    pub cleaned: String,
    pub tokens: Vec<Token>,
}

impl Text {
    pub fn new(typed: &str) -> Self {
        let cleaned = with_plain_quotes(typed);
        let mut tokens = Vec::new();
        for found in TOKEN.captures_iter(&cleaned) {
            let mut groups = PATTERNS.iter().zip(found.iter().skip(1));
            let matched = groups.find_map(|((shape, _), group)| Some((*shape, group?)));
            tokens.extend(matched.map(|(shape, group)| {
                let mut plain = deunicode::deunicode(group.as_str()).to_lowercase();
                plain.retain(|sign| shape != Shape::Word || sign.is_alphanumeric());
                let span = group.range();
                Token { shape, plain, span }
            }));
        }
        Self { cleaned, tokens }
    }

    /// Empty past the end, and for a name in quotes.
    pub fn word(&self, index: usize) -> &str {
        let token = self
            .tokens
            .get(index)
            .filter(|it| it.shape != Shape::Quoted);
        token.map_or("", |token| &token.plain)
    }

    pub fn is(&self, index: usize, shape: Shape) -> bool {
        self.tokens.get(index).is_some_and(|it| it.shape == shape)
    }

    /// Whether no space comes before the token.
    pub fn is_glued(&self, index: usize) -> bool {
        let before = index.checked_sub(1).and_then(|it| self.tokens.get(it));
        let pair = before.zip(self.tokens.get(index));
        pair.is_some_and(|(before, token)| before.span.end == token.span.start)
    }

    /// As it was typed.
    pub fn written(&self, tokens: Range<usize>) -> &str {
        let last = self.tokens[..tokens.end].last();
        match self.tokens.get(tokens.start).zip(last) {
            Some((first, last)) if !tokens.is_empty() => {
                &self.cleaned[first.span.start..last.span.end]
            }
            _ => "",
        }
    }
}

fn with_plain_quotes(typed: &str) -> String {
    let cleaned = typed
        .replace(['“', '”', '„', '«', '»'], "\"")
        .replace(['‘', '’'], "'")
        .replace(crate::transit::text::is_command, " ");
    // A single quote opens or closes a name only at the edge of a word: King's Cross has neither.
    let spaced = format!("{cleaned} ");
    if spaced.contains(" '") && spaced.contains("' ") {
        return spaced.replace(" '", " \"").replace("' ", "\" ");
    }
    cleaned
}

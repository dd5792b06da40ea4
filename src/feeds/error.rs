//! Why a poll failed.
//!
//! A URL or a body may hold a key. So no error quotes a URL, and a body only through [`quotable`].
//! What is made public quotes neither.

use linewatch_core::polling::FetchError;
use linewatch_core::transit::text;

use crate::config::{KnownSecrets, Size};

const XML_FORMATS: &str = "SIRI, RSS, Atom or BART advisories";
const MAX_QUOTED_CHARS: usize = 200;
/// Far more than can be quoted, so that no secret is cut in two before it is found.
const MAX_SEARCHED_CHARS: usize = 20_000;

/// The body is not a good feed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FeedError {
    #[error("the body is empty")]
    Empty,
    #[error("the body is larger than {0}, the `max_size`")]
    TooLarge(Size),
    #[error("the feed lists more than {0} entries")]
    TooManyEntries(usize),
    #[error("the {0} has more than {1} {2}")]
    OverLimit(&'static str, usize, &'static str),
    #[error("the body is {0}")]
    WrongKind(&'static str),
    #[error("the {0} is cut off or damaged")]
    Damaged(&'static str),
    #[error("the JSON is not valid at line {line}, column {column}")]
    InvalidJson { line: usize, column: usize },
    #[error("the body has no GTFS-Realtime header")]
    NoHeader,
    #[error("the feed is DIFFERENTIAL, and only FULL_DATASET feeds can be read")]
    Differential,
    #[error("none of the feed's alerts is readable")]
    AllUnreadable,
    /// In our own words alone.
    #[error("{0}")]
    Unexpected(String),
    #[error("the body is an HTML page titled {}, not a feed", quotable(.0))]
    TitledPage(String),
    #[error(
        "the body is XML with the root <{}>, not {XML_FORMATS}",
        quotable(.0)
    )]
    UnknownRoot(String),
    /// The operator's own words for what went wrong.
    #[error("the operator reports an error: {}", quotable(.0))]
    Reported(String),
}

impl FeedError {
    /// Servers often repeat the key that they refuse.
    pub(super) fn without(mut self, secrets: &KnownSecrets) -> Self {
        if let Self::TitledPage(said) | Self::UnknownRoot(said) | Self::Reported(said) = &mut self {
            *said = secrets.hide_in(&text::shorten(said.trim(), MAX_SEARCHED_CHARS));
        }
        self
    }
}

impl From<FeedError> for FetchError {
    fn from(error: FeedError) -> Self {
        let without_quotes = match error {
            FeedError::TitledPage(_) => "the body is an HTML page, not a feed".to_owned(),
            FeedError::UnknownRoot(_) => format!("the body is XML, but not {XML_FORMATS}"),
            FeedError::Reported(_) => "the operator reports an error".to_owned(),
            _ => return Self::new(error),
        };
        Self::new(without_quotes).with_detail(error)
    }
}

/// One short line, without the words that could be a URL, or a key that we do not know.
fn quotable(said: &str) -> String {
    let words = said
        .split(|c: char| c.is_whitespace() || text::is_command(c))
        .filter(|word| !word.is_empty());
    let safe: Vec<&str> = words
        .take(MAX_QUOTED_CHARS)
        .map(|word| if may_be_secret(word) { "…" } else { word })
        .collect();
    text::shorten(&safe.join(" "), MAX_QUOTED_CHARS)
}

fn may_be_secret(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_grouped = word.matches('-').count() >= 3;
    word.contains("://")
        || word.contains('=')
        || word.len() >= 28
        || is_grouped
        || (word.len() >= 12 && has_digit)
}

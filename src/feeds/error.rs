//! Why a poll failed. No error quotes a URL or a body, since either may hold a key.

use std::time::Duration;

use crate::config::Size;

/// No whole body arrived.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct FetchError {
    pub cause: String,
    pub retry_after: Option<Duration>,
}

impl FetchError {
    pub(super) fn new(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry_after: None }
    }
}

/// The body is not a good feed.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FeedError {
    #[error("the body is empty")]
    Empty,
    #[error("the body is larger than {0}, the `max_size`")]
    TooLarge(Size),
    #[error("the feed lists more than {0} entries")]
    TooManyEntries(usize),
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
}

//! Why a timetable could not be loaded. No error quotes a URL, since it may hold a key.

use linewatch_core::polling::FetchError;
use linewatch_core::transit::schedule::TooLarge;

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum TimetableError {
    #[error("{0}")]
    Fetch(FetchError),
    #[error("{0}")]
    Io(io::Error),
    #[error("it is {0}, not a GTFS zip or folder")]
    WrongKind(&'static str),
    #[error("the zip is cut off or damaged")]
    Damaged,
    #[error("it has neither routes.txt nor stops.txt")]
    NoTables,
    #[error("it lists no routes and no stops")]
    Empty,
    #[error("it has more than {0} {1}")]
    TooMany(usize, &'static str),
    #[error("{0} {1}")]
    Table(&'static str, String),
}

impl From<io::Error> for TimetableError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<FetchError> for TimetableError {
    fn from(error: FetchError) -> Self {
        Self::Fetch(error)
    }
}

impl From<TooLarge> for TimetableError {
    fn from(TooLarge { limit, what }: TooLarge) -> Self {
        Self::TooMany(limit, what)
    }
}

pub fn at_most(limit: usize, found: usize, what: &'static str) -> Result<(), TimetableError> {
    Ok(TooLarge::check(limit, found, what)?)
}

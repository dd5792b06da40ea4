//! Why a timetable could not be loaded. No error quotes a URL, since it may hold a key.

use linewatch_core::polling::{FetchError, Flaw};
use linewatch_core::transit::schedule::TooLarge;
use linewatch_core::transit::text;

use std::io;
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum TimetableError {
    #[error("{0}{wait}", wait = wait_asked_for(.0))]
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
    #[error("{0} is larger than {1} MiB")]
    TooLarge(&'static str, u64),
    #[error("{0} unpacks to over {1} times its size, as a zip bomb does")]
    ZipBomb(&'static str, u64),
    /// With the ids of those that have routes.
    #[error("{NO_AGENCY}; it has routes of {}", text::list(.0, 30))]
    NoAgency(Vec<String>),
    /// One of several archives, counting from 1.
    #[error("in archive {0}, {1}")]
    InArchive(usize, Box<Self>),
}

pub const NO_AGENCY: &str = "`agencies` names no agency that has routes in it";

impl TimetableError {
    /// `None` if it is no fault of the files.
    pub fn flaw(&self) -> Option<Flaw> {
        match self {
            Self::Fetch(_) | Self::Io(_) => None,
            Self::InArchive(_, inner) => inner.flaw(),
            Self::NoAgency(_) => Some(Flaw::NoSuchAgency),
            Self::TooMany(..) | Self::TooLarge(..) | Self::ZipBomb(..) => Some(Flaw::PastALimit),
            _ => Some(Flaw::Broken),
        }
    }

    /// Names the archive at `index`, if there are several.
    pub fn in_archive(self, index: usize, count: usize) -> Self {
        match count {
            1 => self,
            _ => Self::InArchive(index + 1, Box::new(self)),
        }
    }
}

fn wait_asked_for(error: &FetchError) -> String {
    let ask = |wait: Duration| format!("; the server asks for a wait of {} s", wait.as_secs());
    error.retry_after.map(ask).unwrap_or_default()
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

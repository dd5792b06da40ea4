//! The archives and folders that make up an operator's timetable.

use super::location::Location;
use super::trip_feed::Headers;

/// One GTFS archive or folder.
#[derive(Clone, Debug, PartialEq)]
pub struct TimetableFile {
    pub location: Location,
    pub headers: Headers,
}

impl TimetableFile {
    pub fn is_local(&self) -> bool {
        matches!(self.location, Location::Path(_))
    }
}

impl From<Location> for TimetableFile {
    fn from(location: Location) -> Self {
        Self {
            location,
            headers: Headers::new(),
        }
    }
}

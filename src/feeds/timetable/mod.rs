//! Loads a timetable (static GTFS) from a folder, a zip or a URL.

mod archive;
mod download;
mod error;
mod table;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod trip_tests;
mod trips;

use std::path::Path;

use archive::Archive;
pub use error::TimetableError;
use linewatch_core::transit::Timetable;

use crate::config::{Location, TimetableFile};

/// A zip or a folder. It blocks.
pub fn read_path(path: &Path) -> Result<Timetable, TimetableError> {
    read(Archive::at(path)?)
}

/// During a download, `progress` gets the bytes so far and the total, if the server gave one.
pub async fn load(
    client: &reqwest::Client,
    files: &[TimetableFile],
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Timetable, TimetableError> {
    let [file] = files else {
        return Err(TimetableError::TooMany(1, "archive"));
    };
    let parsing = match file.location.clone() {
        Location::Path(path) => tokio::task::spawn_blocking(move || read_path(&path)),
        Location::Url(url) => {
            let file = download::download(client, &url, progress).await?;
            tokio::task::spawn_blocking(move || read(Archive::zip(file)?))
        }
    };
    parsing.await.map_err(std::io::Error::other)?
}

fn read(archive: Archive) -> Result<Timetable, TimetableError> {
    let timetable = tables::read(archive);
    // The allocator gives memory back only while it is in use, and a quiet service hardly uses it.
    mimalloc::collect(true);
    timetable
}

//! Loads a timetable (static GTFS) from folders, zips and URLs.

mod agencies;
mod archive;
#[cfg(test)]
mod archive_tests;
mod download;
mod error;
#[cfg(test)]
mod flaw_tests;
mod headings;
mod merge;
mod nested;
mod network;
pub mod shared;
mod table;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod trip_tests;
mod trips;

use std::path::{Path, PathBuf};

use archive::Archive;
use download::Download;
pub use error::TimetableError;
use linewatch_actors::ports::ArchiveBytes;
use linewatch_core::polling::{DOWNLOAD_TOO_LARGE, FetchError, Validators};
use linewatch_core::transit::Timetable;

use crate::config::{Location, TimetableFile};

/// One of a timetable's files, ready to be read.
enum Input {
    Path(PathBuf),
    Zip(ArchiveBytes),
}

/// A zip or a folder. It blocks.
pub fn read_path(path: &Path) -> Result<Timetable, TimetableError> {
    read(vec![Input::Path(path.to_owned())], &[])
}

/// With `agencies`, it keeps only theirs. During a download, `progress` gets the bytes so far and
/// the total, if the server gave one.
pub async fn load(
    client: &reqwest::Client,
    files: &[TimetableFile],
    agencies: &[String],
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Timetable, TimetableError> {
    let mut inputs = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let input = fetch(client, file, progress).await;
        inputs.push(input.map_err(|error| error.in_archive(index, files.len()))?);
    }
    read_off_thread(inputs, agencies).await
}

async fn fetch(
    client: &reqwest::Client,
    file: &TimetableFile,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Input, TimetableError> {
    let url = match &file.location {
        Location::Path(path) => return Ok(Input::Path(path.clone())),
        Location::Url(url) => url,
    };
    let none = Validators::default();
    match download::download(client, url, &file.headers, &none, progress).await? {
        Download::Whole { file, .. } => Ok(Input::Zip(Box::new(file))),
        Download::TooLarge(_) => Err(FetchError::new(DOWNLOAD_TOO_LARGE).into()),
        Download::NotModified => Err(FetchError::new("the server sent no body").into()),
    }
}

async fn read_off_thread(
    inputs: Vec<Input>,
    agencies: &[String],
) -> Result<Timetable, TimetableError> {
    let agencies = agencies.to_vec();
    let reading = tokio::task::spawn_blocking(move || read(inputs, &agencies));
    reading.await.map_err(std::io::Error::other)?
}

fn read(inputs: Vec<Input>, agencies: &[String]) -> Result<Timetable, TimetableError> {
    let count = inputs.len();
    let mut archives = Vec::new();
    for (index, input) in inputs.into_iter().enumerate() {
        let archive = match input {
            Input::Path(path) => Archive::at(&path),
            Input::Zip(bytes) => Archive::zip(bytes),
        };
        archives.push(archive.map_err(|error| error.in_archive(index, count))?);
    }
    let timetable = tables::read(archives, agencies);
    // The allocator gives memory back only while it is in use, and a quiet service hardly uses it.
    mimalloc::collect(true);
    timetable
}

//! The steps by which the service loads a timetable, once for all operators that share its files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use data_encoding::HEXLOWER;
use linewatch_actors::ports::{ArchiveBytes, FetchedFile, NotRead, TimetableSettings};
use linewatch_core::polling::{FetchError, Flaw, KnownFile, Origin, OriginFile, Validators};
use linewatch_core::transit::Timetable;
use reqwest::Client;
use ring::digest::{Context, SHA256};
use xxhash_rust::xxh3::Xxh3Default;

use super::download::{Download, download};
use super::error::{NO_AGENCY, TimetableError};
use super::{Input, archive, read_off_thread};
use crate::config::{Config, Location, OperatorConfig, TimetableFile};

/// Raise it when the same files would give another timetable. Every stored one is then read again.
const READER_VERSION: u8 = 1;

/// `None` for an operator with no timetable.
pub fn settings(operator: &OperatorConfig, config: &Config) -> Option<TimetableSettings> {
    if operator.gtfs.is_empty() {
        return None;
    }
    let mut agencies = operator.agencies.clone();
    agencies.sort();
    agencies.dedup();
    let mut others = config.operators.iter();
    let is_split = !agencies.is_empty()
        || others.any(|it| !it.agencies.is_empty() && it.gtfs == operator.gtfs);
    let file = |file: &TimetableFile| OriginFile {
        is_local: file.is_local(),
        is_budgeted: is_beside_a_feed(file, operator),
    };
    let origin = Origin {
        id: origin_id(&operator.gtfs),
        files: operator.gtfs.iter().map(file).collect(),
        is_split,
    };
    Some(TimetableSettings { origin, agencies })
}

/// A budget is for the server of the feeds.
fn is_beside_a_feed(file: &TimetableFile, operator: &OperatorConfig) -> bool {
    let origin_of = |location: &Location| match location {
        Location::Url(url) => Some(url.expose().origin()),
        Location::Path(_) => None,
    };
    let alerts = operator.urls.iter().map(|url| url.expose().origin());
    let trips = operator.trip_updates.iter();
    let mut feeds = alerts.chain(trips.filter_map(|feed| origin_of(&feed.location)));
    origin_of(&file.location).is_some_and(|own| feeds.any(|it| it == own))
}

/// Headers are part of it, so that one operator's wrong key fails no other.
fn origin_id(files: &[TimetableFile]) -> String {
    let mut digest = Context::new(&SHA256);
    let mut add = |bytes: &[u8]| {
        digest.update(&(bytes.len() as u64).to_le_bytes());
        digest.update(bytes);
    };
    add(&[READER_VERSION]);
    for file in files {
        match &file.location {
            Location::Url(url) => add(url.expose().as_str().as_bytes()),
            Location::Path(path) => {
                let whole = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                add(whole.as_os_str().as_encoded_bytes());
            }
        }
        for (name, value) in &file.headers {
            add(name.to_lowercase().as_bytes());
            add(value.expose().as_bytes());
        }
    }
    HEXLOWER.encode(&digest.finish().as_ref()[..16])
}

/// For the file at `index` in the operator's `gtfs`.
pub async fn fetch(
    client: &Client,
    operator: &OperatorConfig,
    index: usize,
    known: &Validators,
) -> Result<FetchedFile, FetchError> {
    let file = operator.gtfs.get(index);
    let file = file.ok_or_else(|| FetchError::new("the operator has no such `gtfs`"))?;
    let mut error = match fetch_file(client, file, known).await {
        Ok(fetched) => return Ok(fetched),
        Err(TimetableError::Fetch(error)) => error,
        Err(other) => FetchError::new(other),
    };
    if let Some(detail) = &error.detail {
        tracing::warn!(operator = %operator.id, %detail, "the timetable's download failed");
    }
    if operator.gtfs.len() > 1 {
        error.cause = format!("in archive {}, {}", index + 1, error.cause);
    }
    Err(error)
}

async fn fetch_file(
    client: &Client,
    file: &TimetableFile,
    known: &Validators,
) -> Result<FetchedFile, TimetableError> {
    let in_hex = |digest: u128| Some(format!("{digest:032x}"));
    let url = match &file.location {
        Location::Url(url) => url,
        Location::Path(path) => {
            let path = path.clone();
            let digesting = tokio::task::spawn_blocking(move || digest_path(&path));
            let file = KnownFile {
                digest: in_hex(digesting.await.map_err(io::Error::other)??),
                is_at_hand: true,
                ..KnownFile::default()
            };
            return Ok(FetchedFile::New(file, None));
        }
    };
    Ok(
        match download(client, url, &file.headers, known, &|_, _| ()).await? {
            Download::NotModified => FetchedFile::NotModified,
            Download::TooLarge(validators) => FetchedFile::New(
                KnownFile {
                    validators,
                    ..KnownFile::default()
                },
                None,
            ),
            Download::Whole {
                file,
                size,
                digest,
                validators,
            } => {
                let known = KnownFile {
                    validators,
                    digest: in_hex(digest),
                    size,
                    is_at_hand: false,
                };
                FetchedFile::New(known, Some(Box::new(file)))
            }
        },
    )
}

/// Of a file, or of the tables and zips in a folder. It blocks.
fn digest_path(path: &Path) -> Result<u128, TimetableError> {
    let mut digest = Xxh3Default::new();
    if !path.is_dir() {
        digest_file(path, &mut digest)?;
        return Ok(digest.digest128());
    }
    for file in archive::files_of_folder(path)? {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if (extension == "txt" || extension == "zip") && file.is_file() {
            digest.update(file.as_os_str().as_encoded_bytes());
            // If it is a table, reading the timetable will say what is wrong with it.
            let is_readable = digest_file(&file, &mut digest).is_ok();
            digest.update(&[u8::from(is_readable)]);
        }
    }
    Ok(digest.digest128())
}

fn digest_file(path: &Path, digest: &mut Xxh3Default) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = file.take(size);
    let mut buffer = vec![0; 1 << 16];
    loop {
        match bytes.read(&mut buffer)? {
            0 => return Ok(()),
            count => digest.update(&buffer[..count]),
        }
    }
}

/// `downloads` has the bytes of each of the operator's files that is not on disk.
pub async fn read(
    operator: &OperatorConfig,
    downloads: Vec<Option<ArchiveBytes>>,
) -> Result<Timetable, NotRead> {
    let input = |(file, bytes): (&TimetableFile, Option<ArchiveBytes>)| match &file.location {
        Location::Path(path) => Some(Input::Path(path.clone())),
        Location::Url(_) => bytes.map(Input::Zip),
    };
    let inputs = operator.gtfs.iter().zip(downloads).filter_map(input);
    let outcome = read_off_thread(inputs.collect(), &operator.agencies).await;
    outcome.map_err(|error| {
        let flaw = error.flaw();
        let cause = match flaw {
            Some(Flaw::PastALimit) => format!("it passes a limit: {error}"),
            // The cause is public, and the ids are the server's words.
            Some(Flaw::NoSuchAgency) => {
                tracing::warn!(operator = %operator.id, "in the timetable, {error}");
                NO_AGENCY.to_owned()
            }
            _ => error.to_string(),
        };
        NotRead { flaw, cause }
    })
}

//! Streams a timetable into a temporary file.

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use bytes::Bytes;
use linewatch_core::polling::{FetchError, Validators};
use linewatch_core::transit::Length;
use reqwest::{Client, Response, StatusCode};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use xxhash_rust::xxh3::Xxh3Default;

use super::error::TimetableError;
use crate::config::{Secret, SecretUrl};
use crate::feeds::fetch;
use crate::feeds::redirect::Source;
use crate::net;

const MAX_BYTES: u64 = 1 << 30;
const STALL: Length = Length::seconds(60);
/// Ends a download that trickles and so never stalls.
const DEADLINE: Duration = Duration::from_secs(3600);

pub enum Download {
    NotModified,
    /// It was broken off.
    TooLarge(Validators),
    Whole {
        /// It has no name, so it is gone once dropped, even after a crash.
        file: File,
        size: u64,
        digest: u128,
        validators: Validators,
    },
}

/// `progress` gets the bytes so far and the total, if the server gave one.
pub async fn download(
    client: &Client,
    url: &SecretUrl,
    headers: &BTreeMap<String, Secret>,
    known: &Validators,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Download, TimetableError> {
    let source = Source {
        url: url.expose(),
        secret_headers: fetch::configured_headers(headers)?,
    };
    let whole = async {
        let request = source.get(client, fetch::conditional_headers(known));
        let response = unless_stalled(request).await??;
        match response.status() {
            StatusCode::NOT_MODIFIED if *known != Validators::default() => {
                Ok(Download::NotModified)
            }
            StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => {
                save(response, progress).await
            }
            _ => Err(fetch::refusal(&response).into()),
        }
    };
    timeout(DEADLINE, whole)
        .await
        .map_err(|_| FetchError::new("the download took more than an hour"))?
}

async fn save(
    mut response: Response,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Download, TimetableError> {
    let validators = fetch::validators_of(&response);
    let total = response.content_length();
    if total.is_some_and(|total| total > MAX_BYTES) {
        return Ok(Download::TooLarge(validators));
    }
    let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
    let mut size = 0;
    let mut digest = Box::new(Xxh3Default::new());
    while let Some(chunk) = next_chunk(&mut response).await? {
        size += chunk.len() as u64;
        if size > MAX_BYTES {
            return Ok(Download::TooLarge(validators));
        }
        digest.update(&chunk);
        file.write_all(&chunk).await?;
        progress(size, total);
    }
    file.flush().await?;
    Ok(Download::Whole {
        file: file.into_std().await,
        size,
        digest: digest.digest128(),
        validators,
    })
}

async fn next_chunk(response: &mut Response) -> Result<Option<Bytes>, FetchError> {
    let chunk = unless_stalled(response.chunk()).await?;
    chunk.map_err(|error| net::failed_fetch(&error))
}

async fn unless_stalled<T>(step: impl Future<Output = T>) -> Result<T, FetchError> {
    let outcome = timeout(STALL.get(), step).await;
    outcome.map_err(|_| FetchError::new(format!("the server sent nothing for {STALL}")))
}

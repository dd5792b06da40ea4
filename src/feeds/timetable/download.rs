//! Streams a timetable into a temporary file.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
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
/// For all downloads under way, of which there can be many. Past it, only small ones go on.
const MAX_BYTES_TOGETHER: u64 = 4 << 30;
const SMALL: u64 = 64 << 20;
const STALL: Length = Length::seconds(60);
/// Ends a download that trickles and so never stalls.
const DEADLINE: Duration = Duration::from_secs(3600);

static BYTES_UNDER_WAY: AtomicU64 = AtomicU64::new(0);

/// One download's part of a `total`, until it is dropped.
struct Written<'a> {
    total: &'a AtomicU64,
    size: u64,
}

impl Written<'_> {
    fn add(&mut self, bytes: u64) -> Result<(), FetchError> {
        self.size += bytes;
        let total = self.total.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if total > MAX_BYTES_TOGETHER && self.size > SMALL {
            return Err(FetchError::new(
                "the downloads under way pass 4 GiB together",
            ));
        }
        Ok(())
    }
}

impl Drop for Written<'_> {
    fn drop(&mut self) {
        self.total.fetch_sub(self.size, Ordering::Relaxed);
    }
}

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
        url,
        secret_headers: headers,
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
    let mut written = Written {
        total: &BYTES_UNDER_WAY,
        size: 0,
    };
    let mut digest = Box::new(Xxh3Default::new());
    while let Some(chunk) = next_chunk(&mut response).await? {
        written.add(chunk.len() as u64)?;
        if written.size > MAX_BYTES {
            return Ok(Download::TooLarge(validators));
        }
        digest.update(&chunk);
        file.write_all(&chunk).await?;
        progress(written.size, total);
    }
    file.flush().await?;
    Ok(Download::Whole {
        file: file.into_std().await,
        size: written.size,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_downloads_share_one_limit_and_a_small_one_always_goes_on() {
        let total = &AtomicU64::new(0);
        let start = |bytes| {
            let mut written = Written { total, size: 0 };
            written.add(bytes).ok().map(|()| written)
        };
        let mut four = Vec::from_iter((0..4).map(|_| start(MAX_BYTES).unwrap()));
        assert!(start(SMALL + 1).is_none());
        assert!(start(SMALL).is_some());
        four.pop();
        assert!(start(MAX_BYTES).is_some());
    }
}

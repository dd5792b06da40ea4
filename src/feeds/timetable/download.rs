//! Streams a timetable into a temporary file.

use std::fs::File;
use std::time::Duration;

use bytes::Bytes;
use linewatch_core::polling::FetchError;
use linewatch_core::transit::Length;
use reqwest::header::HeaderMap;
use reqwest::{Client, Response, StatusCode};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::error::TimetableError;
use crate::config::SecretUrl;
use crate::feeds::redirect::Source;
use crate::net;

const MAX_BYTES: u64 = 1 << 30;
const STALL: Length = Length::seconds(60);
/// Ends a download that trickles and so never stalls.
const DEADLINE: Duration = Duration::from_secs(3600);

/// The file has no name, so it is gone once dropped, even after a crash.
pub async fn download(
    client: &Client,
    url: &SecretUrl,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<File, TimetableError> {
    let whole = async { save(get(client, url).await?, progress).await };
    timeout(DEADLINE, whole)
        .await
        .map_err(|_| FetchError::new("the download took more than an hour"))?
}

async fn save(
    mut response: Response,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<File, TimetableError> {
    let total = response.content_length();
    let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
    let mut received = 0;
    while let Some(chunk) = next_chunk(&mut response).await? {
        received += chunk.len() as u64;
        if received.max(total.unwrap_or(0)) > MAX_BYTES {
            return Err(FetchError::new("the download is larger than 1 GiB").into());
        }
        file.write_all(&chunk).await?;
        progress(received, total);
    }
    file.flush().await?;
    Ok(file.into_std().await)
}

async fn get(client: &Client, url: &SecretUrl) -> Result<Response, FetchError> {
    let source = Source {
        url: url.expose(),
        secret_headers: HeaderMap::new(),
    };
    let response = unless_stalled(source.get(client, HeaderMap::new())).await??;
    match response.status() {
        StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => Ok(response),
        status => Err(FetchError::new(format!("HTTP {status}"))),
    }
}

async fn next_chunk(response: &mut Response) -> Result<Option<Bytes>, FetchError> {
    let chunk = unless_stalled(response.chunk()).await?;
    chunk.map_err(|error| net::failed_fetch(&error))
}

async fn unless_stalled<T>(step: impl Future<Output = T>) -> Result<T, FetchError> {
    let outcome = timeout(STALL.get(), step).await;
    outcome.map_err(|_| FetchError::new(format!("the server sent nothing for {STALL}")))
}

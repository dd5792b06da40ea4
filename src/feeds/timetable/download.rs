//! Streams a static GTFS into a temporary file.

use std::fs::File;
use std::time::Duration;

use linewatch_core::transit::Length;
use reqwest::{Client, Response, StatusCode, header};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::ScheduleError;
use crate::config::{OperatorConfig, SecretUrl};
use crate::feeds::{FetchError, redirect};
use crate::net;

const MAX_BYTES: u64 = 1 << 30;
const MAX_REDIRECTS: usize = 5;
const STALL: Length = Length::seconds(60);
/// Ends a download that trickles and so never stalls.
const DEADLINE: Duration = Duration::from_secs(3600);

/// The file has no name, so it is gone once dropped, even after a crash.
pub async fn download(
    client: &Client,
    url: &SecretUrl,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<File, ScheduleError> {
    let whole = async { save(get(client, url).await?, progress).await };
    timeout(DEADLINE, whole)
        .await
        .map_err(|_| FetchError::new("the download took more than an hour"))?
}

async fn save(
    mut response: Response,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<File, ScheduleError> {
    let total = response.content_length();
    let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
    let mut received = 0;
    while let Some(chunk) = unless_stalled(response.chunk()).await? {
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

async fn get(client: &Client, home: &SecretUrl) -> Result<Response, FetchError> {
    // The rules for redirects guard an operator's keys. Here, the only keys are in the URL.
    let keys = OperatorConfig {
        id: String::new(),
        name: String::new(),
        url: home.clone(),
        headers: Default::default(),
        interval: STALL,
        timeout: STALL,
        cadence: Default::default(),
        gtfs: None,
        budget: None,
        reading: Default::default(),
    };
    let mut url = home.expose().clone();
    for _ in 0..=MAX_REDIRECTS {
        let response = unless_stalled(client.get(url.clone()).send()).await?;
        match (response.status(), response.headers().get(header::LOCATION)) {
            (StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION, _) => return Ok(response),
            (status, Some(location)) if status.is_redirection() => {
                url = redirect::target(&keys, &url, &String::from_utf8_lossy(location.as_bytes()))?;
            }
            (status, _) => return Err(FetchError::new(format!("HTTP {status}"))),
        }
    }
    Err(FetchError::new(format!(
        "redirected more than {MAX_REDIRECTS} times"
    )))
}

async fn unless_stalled<T>(
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, FetchError> {
    let answer = timeout(STALL.get(), step).await;
    let answer =
        answer.map_err(|_| FetchError::new(format!("the server sent nothing for {STALL}")))?;
    answer.map_err(|error| FetchError::new(net::describe(&error)))
}

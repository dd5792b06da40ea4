//! One conditional GET of a feed, or one reading of its file.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use jiff::Timestamp;
use linewatch_actors::ports::Opened;
use linewatch_core::polling::FetchError;
use linewatch_core::polling::Validators;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode};
use tokio::io::AsyncReadExt;

use super::error::FeedError;
use super::redirect::Source;
use crate::config::{Location, OperatorConfig, Secret, SecretUrl, Size};
use crate::net;

/// Opens the feed at `index` in the operator's `urls`. Returns when the headers have arrived. The
/// caller limits how long that and the body may take.
pub async fn open(
    client: &Client,
    operator: &OperatorConfig,
    index: usize,
    validators: &Validators,
) -> Result<Opened, FetchError> {
    let limit = operator.reading.max_size;
    let url = operator.urls.get(index);
    let url = url.ok_or_else(|| FetchError::new("the operator has no such feed of alerts"))?;
    open_url(client, url, &operator.headers, limit, validators).await
}

/// As [`open`], for the next page that a SIRI server has for `requestor`.
pub async fn open_page(
    client: &Client,
    operator: &OperatorConfig,
    index: usize,
    requestor: u128,
) -> Result<Opened, FetchError> {
    let limit = operator.reading.max_size;
    let url = operator.urls.get(index);
    let url = url.ok_or_else(|| FetchError::new("the operator has no such feed of alerts"))?;
    let url = url.with_only("requestorId", &format!("{requestor:032x}"));
    open_url(
        client,
        &url,
        &operator.headers,
        limit,
        &Validators::default(),
    )
    .await
}

/// As [`open`], for the feed at `index` in the operator's `trip_updates`.
pub async fn open_trips(
    client: &Client,
    operator: &OperatorConfig,
    index: usize,
    validators: &Validators,
) -> Result<Opened, FetchError> {
    let feed = operator.trip_updates.get(index);
    let feed = feed.ok_or_else(|| FetchError::new("the operator has no such trip feed"))?;
    let limit = operator.reading.max_size;
    match &feed.location {
        Location::Url(url) => open_url(client, url, &feed.headers, limit, validators).await,
        Location::Path(path) => open_file(path, limit).await,
    }
}

async fn open_file(path: &Path, limit: Size) -> Result<Opened, FetchError> {
    let unreadable = |error| FetchError::new(format!("the file cannot be read: {error}"));
    let file = tokio::fs::File::open(path).await.map_err(unreadable)?;
    let mut body = Vec::new();
    let mut within_limit = file.take((limit.0 as u64).saturating_add(1));
    within_limit
        .read_to_end(&mut body)
        .await
        .map_err(unreadable)?;
    if body.len() > limit.0 {
        return Err(FeedError::TooLarge(limit).into());
    }
    Ok(Opened::Body {
        validators: Validators::default(),
        content_type: None,
        chunks: stream::iter([Ok(body.into())]).boxed_local(),
    })
}

async fn open_url(
    client: &Client,
    url: &SecretUrl,
    headers: &BTreeMap<String, Secret>,
    limit: Size,
    validators: &Validators,
) -> Result<Opened, FetchError> {
    let source = Source {
        url,
        secret_headers: headers,
    };
    let response = source.get(client, conditional_headers(validators)).await?;
    match response.status() {
        StatusCode::NOT_MODIFIED if *validators != Validators::default() => Ok(Opened::NotModified),
        StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => {
            let validators = validators_of(&response);
            let content_type = response.headers().get(header::CONTENT_TYPE);
            let content_type = content_type.and_then(|value| value.to_str().ok());
            Ok(Opened::Body {
                validators,
                content_type: content_type.map(str::to_owned),
                chunks: chunks(response, limit),
            })
        }
        _ => Err(refusal(&response)),
    }
}

pub(super) fn validators_of(response: &Response) -> Validators {
    let value_of = |name| Some(response.headers().get(name)?.as_bytes().to_vec());
    Validators {
        etag: value_of(header::ETAG),
        last_modified: value_of(header::LAST_MODIFIED),
    }
}

/// For an answer with a status that brings no body.
pub(super) fn refusal(response: &Response) -> FetchError {
    let status = response.status();
    let reason = status.canonical_reason().unwrap_or("(unknown status)");
    FetchError {
        retry_after: net::retry_after(response.headers(), Timestamp::now()),
        ..FetchError::new(format!("HTTP {} {reason}", status.as_u16()))
    }
}

pub(super) fn conditional_headers(validators: &Validators) -> HeaderMap {
    let value = |bytes: &Option<Vec<u8>>| HeaderValue::from_bytes(bytes.as_ref()?).ok();
    let mut headers = HeaderMap::new();
    if let Some(etag) = value(&validators.etag) {
        headers.insert(header::IF_NONE_MATCH, etag);
    }
    if let Some(time) = value(&validators.last_modified) {
        headers.insert(header::IF_MODIFIED_SINCE, time);
    }
    headers
}

/// The limit counts the bytes after decompression.
fn chunks(response: Response, limit: Size) -> LocalBoxStream<'static, Result<Bytes, FetchError>> {
    let next = move |(mut response, room): (Response, usize)| async move {
        let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| net::failed_fetch(&error))?
        else {
            return Ok(None);
        };
        let room_left = room
            .checked_sub(chunk.len())
            .ok_or_else(|| FetchError::new(FeedError::TooLarge(limit)))?;
        Ok(Some((chunk, (response, room_left))))
    };
    stream::try_unfold((response, limit.0), next).boxed_local()
}

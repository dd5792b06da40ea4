//! One conditional GET of a feed.

use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use jiff::Timestamp;
use linewatch_actors::ports::Opened;
use linewatch_core::polling::FetchError;
use linewatch_core::polling::Validators;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, StatusCode};

use super::error::FeedError;
use super::redirect::Source;
use crate::config::{OperatorConfig, Size};
use crate::net;

/// Returns when the headers have arrived. The caller limits how long that and the body may take.
pub async fn open(
    client: &Client,
    operator: &OperatorConfig,
    validators: &Validators,
) -> Result<Opened, FetchError> {
    let source = Source {
        url: operator.url.expose(),
        secret_headers: configured_headers(operator)?,
    };
    let response = source.get(client, conditional_headers(validators)).await?;
    match response.status() {
        StatusCode::NOT_MODIFIED if *validators != Validators::default() => Ok(Opened::NotModified),
        StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => {
            let value_of = |name| Some(response.headers().get(name)?.as_bytes().to_vec());
            let validators = Validators {
                etag: value_of(header::ETAG),
                last_modified: value_of(header::LAST_MODIFIED),
            };
            let content_type = response.headers().get(header::CONTENT_TYPE);
            let content_type = content_type.and_then(|value| value.to_str().ok());
            Ok(Opened::Body {
                validators,
                content_type: content_type.map(str::to_owned),
                chunks: chunks(response, operator.reading.max_size),
            })
        }
        status => Err(FetchError {
            retry_after: net::retry_after(response.headers(), Timestamp::now()),
            ..FetchError::new(format!(
                "HTTP {} {}",
                status.as_u16(),
                status.canonical_reason().unwrap_or("(unknown status)")
            ))
        }),
    }
}

fn conditional_headers(validators: &Validators) -> HeaderMap {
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

fn configured_headers(operator: &OperatorConfig) -> Result<HeaderMap, FetchError> {
    let mut headers = HeaderMap::new();
    for (name, secret) in &operator.headers {
        let invalid = || FetchError::new(format!("the header {name} cannot be sent as written"));
        let mut value = HeaderValue::from_str(secret.expose()).map_err(|_| invalid())?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    }
    Ok(headers)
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

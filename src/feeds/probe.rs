//! One request that finds out whether a URL works, for `linewatch operators --check`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use linewatch_core::polling::FetchError;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode};

use super::redirect::Source;
use crate::config::{Secret, SecretUrl, Size};
use crate::net;

/// Enough to tell an archive from a page.
const START_BYTES: usize = 4;
const START_RANGE: &str = "bytes=0-1023";

#[derive(Clone, Copy)]
pub enum Extent {
    /// It stops once past this size, which is enough for a reader to refuse the body.
    Whole(Size),
    /// It hangs up on a server that sends more than it was asked for.
    Start,
}

pub struct Body {
    pub bytes: Vec<u8>,
    pub content_type: Option<String>,
}

pub enum Answer {
    Body(Body),
    Refused {
        status: StatusCode,
        asks_to_wait: bool,
    },
}

/// The caller limits how long it may take.
pub async fn probe(
    client: &Client,
    url: &SecretUrl,
    headers: &BTreeMap<String, Secret>,
    extent: Extent,
) -> Result<Answer, FetchError> {
    let source = Source {
        url,
        secret_headers: headers,
    };
    let mut range = HeaderMap::new();
    let enough = match extent {
        Extent::Whole(limit) => limit.0.saturating_add(1),
        Extent::Start => {
            range.insert(header::RANGE, HeaderValue::from_static(START_RANGE));
            START_BYTES
        }
    };
    let response = source.get(client, range).await?;
    match (response.status(), extent) {
        (StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION, _)
        | (StatusCode::PARTIAL_CONTENT, Extent::Start) => read(response, enough).await,
        (status, _) => Ok(Answer::Refused {
            status,
            asks_to_wait: status == StatusCode::TOO_MANY_REQUESTS
                || net::retry_after(response.headers(), Timestamp::now()).is_some(),
        }),
    }
}

async fn read(mut response: Response, enough: usize) -> Result<Answer, FetchError> {
    let content_type = response.headers().get(header::CONTENT_TYPE);
    let content_type = content_type.and_then(|value| Some(value.to_str().ok()?.to_owned()));
    let mut bytes = Vec::new();
    while bytes.len() < enough {
        let chunk = response.chunk().await;
        let Some(chunk) = chunk.map_err(|error| net::failed_fetch(&error))? else {
            break;
        };
        bytes.extend_from_slice(&chunk);
    }
    Ok(Answer::Body(Body {
        bytes,
        content_type,
    }))
}

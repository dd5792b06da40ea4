//! The calls that the Slack app makes while it answers someone. Alerts go through `api`, which sorts their failures.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use url::Url;

use crate::channels::http;
use crate::config::{Secret, Slack};
use crate::net;

/// Someone is waiting.
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct CallError {
    /// Slack's error code, or else a few words. It holds no token or URL.
    pub cause: String,
    pub retry_after: Option<Duration>,
}

impl From<&str> for CallError {
    fn from(cause: &str) -> Self {
        Self {
            cause: cause.to_owned(),
            retry_after: None,
        }
    }
}

pub struct Methods<'a> {
    pub client: &'a Client,
    pub slack: &'a Slack,
}

impl Methods<'_> {
    pub async fn json(
        &self,
        token: &Secret,
        method: &str,
        arguments: &Value,
    ) -> Result<Value, CallError> {
        let request = self
            .client
            .post(self.slack.method_url(method))
            .bearer_auth(token.expose());
        outcome(with_json(request, arguments)).await
    }

    /// For the methods that take no JSON.
    pub async fn form(
        &self,
        token: Option<&Secret>,
        method: &str,
        fields: &[(&str, &str)],
    ) -> Result<Value, CallError> {
        let request = self.client.post(self.slack.method_url(method)).form(fields);
        outcome(token.into_iter().fold(request, |request, token| {
            request.bearer_auth(token.expose())
        }))
        .await
    }

    /// Posts to the `response_url` of a command or a click.
    pub async fn respond(&self, url: &str, message: &Value) -> Result<(), CallError> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| self.slack.owns(url))
            .ok_or("the response URL is not Slack's")?;
        send(with_json(self.client.post(url), message))
            .await
            .map(drop)
    }
}

fn with_json(request: RequestBuilder, body: &Value) -> RequestBuilder {
    request
        .header(CONTENT_TYPE, "application/json; charset=utf-8")
        .body(body.to_string())
}

async fn send(request: RequestBuilder) -> Result<Response, CallError> {
    let response = request
        .timeout(TIMEOUT)
        .send()
        .await
        .map_err(|error| CallError::from(&*net::describe(&error)))?;
    if response.status().is_success() {
        return Ok(response);
    }
    let retry_after = net::retry_after(response.headers(), Timestamp::now());
    Err(CallError {
        cause: format!("HTTP {}", response.status().as_u16()),
        retry_after,
    })
}

async fn outcome(request: RequestBuilder) -> Result<Value, CallError> {
    let answer: Value = send(request)
        .await?
        .json()
        .await
        .map_err(|_| "Slack's answer could not be read")?;
    if answer["ok"] == true {
        return Ok(answer);
    }
    Err(answer["error"]
        .as_str()
        .and_then(http::error_code)
        .unwrap_or("no error code")
        .into())
}

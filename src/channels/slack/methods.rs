//! The calls that the Slack app makes while it answers someone. Alerts go through `api`, which
//! also decides what to do about a failure.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use url::Url;

use crate::channels::http;
use crate::config::{Secret, Slack};
use crate::net;

/// Short, because a person is waiting for the answer.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Safe to log and show: it holds no token or URL.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// Slack's own error code, such as `not_in_channel`.
    #[error("{0}")]
    Code(String),
    #[error("HTTP {status}")]
    Status {
        status: u16,
        retry_after: Option<Duration>,
    },
    #[error("{0}")]
    Other(String),
}

impl CallError {
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Code(code) => Some(code),
            _ => None,
        }
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Status { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

impl From<&str> for CallError {
    fn from(cause: &str) -> Self {
        Self::Other(cause.to_owned())
    }
}

/// A string in Slack's JSON, where a missing field may also be null or empty.
pub fn non_empty(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    (!text.is_empty()).then(|| text.to_owned())
}

pub struct Methods<'a> {
    client: &'a Client,
    slack: &'a Slack,
}

impl<'a> Methods<'a> {
    pub fn new(client: &'a Client, slack: &'a Slack) -> Self {
        Self { client, slack }
    }

    pub async fn json(
        &self,
        token: &Secret,
        method: &str,
        arguments: &Value,
    ) -> Result<Value, CallError> {
        let url = self.slack.method_url(method);
        let request = self.client.post(url).bearer_auth(token.expose());
        call(http::with_json(request, arguments.to_string())).await
    }

    /// For the methods that take no JSON.
    pub async fn form(
        &self,
        token: Option<&Secret>,
        method: &str,
        fields: &[(&str, &str)],
    ) -> Result<Value, CallError> {
        let mut request = self.client.post(self.slack.method_url(method)).form(fields);
        if let Some(token) = token {
            request = request.bearer_auth(token.expose());
        }
        call(request).await
    }

    /// Posts to the `response_url` of a command or a click.
    pub async fn respond(&self, url: &str, message: &Value) -> Result<(), CallError> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| self.slack.owns(url))
            .ok_or("the response URL is not Slack's")?;
        send(http::with_json(self.client.post(url), message.to_string())).await?;
        Ok(())
    }
}

async fn send(request: RequestBuilder) -> Result<Response, CallError> {
    let response = request
        .timeout(TIMEOUT)
        .send()
        .await
        .map_err(|error| CallError::Other(net::describe(&error)))?;
    if response.status().is_success() {
        return Ok(response);
    }
    Err(CallError::Status {
        status: response.status().as_u16(),
        retry_after: net::retry_after(response.headers(), Timestamp::now()),
    })
}

async fn call(request: RequestBuilder) -> Result<Value, CallError> {
    let response = send(request).await?;
    let Ok(answer) = response.json::<Value>().await else {
        return Err("Slack's answer could not be read".into());
    };
    if answer["ok"] == true {
        return Ok(answer);
    }
    match answer["error"].as_str().and_then(http::error_code) {
        Some(code) => Err(CallError::Code(code.to_owned())),
        None => Err("no error code".into()),
    }
}

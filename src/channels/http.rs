//! One POST, and the failures that mean the same on every service.

use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::delivery::{Next, SendError};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;

use crate::config::{KnownSecrets, SecretUrl};
use crate::net;

pub const TIMEOUT: Duration = Duration::from_secs(15);
/// Slack's answer repeats the whole message, with its own escapes.
const MAX_ANSWER_BYTES: usize = 256 << 10;
const MAX_REFUSAL_BYTES: usize = 16 << 10;
const DEFAULT_WAIT: Duration = Duration::from_secs(30);
const SHORTEST_WAIT: Duration = Duration::from_secs(1);
/// Waits are stored, so one absurd header must not silence a destination for good.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub struct Answer {
    pub status: StatusCode,
    pub retry_after: Option<Duration>,
    /// Empty if it was too long or broke off. The status still stands.
    pub body: Vec<u8>,
}

pub fn with_json(request: RequestBuilder, body: String) -> RequestBuilder {
    request
        .header(CONTENT_TYPE, "application/json; charset=utf-8")
        .body(body)
}

pub async fn post_json(request: RequestBuilder, body: String) -> Result<Answer, SendError> {
    let request = with_json(request, body).timeout(TIMEOUT);
    let response = request.send().await.map_err(|error| unanswered(&error))?;
    Ok(Answer {
        status: response.status(),
        retry_after: net::retry_after(response.headers(), Timestamp::now()),
        body: read_body(response).await.unwrap_or_default(),
    })
}

/// The URL is the secret, and a refusal may repeat a part of it that could pass for an error code.
pub async fn post_to_webhook(
    client: &Client,
    url: &SecretUrl,
    body: String,
) -> Result<Answer, SendError> {
    let mut answer = post_json(client.post(url.expose().clone()), body).await?;
    if answer.is_rejection() {
        answer.body.truncate(MAX_REFUSAL_BYTES);
        let secrets = KnownSecrets::of(url, &Default::default());
        answer.body = secrets
            .hide_in(&String::from_utf8_lossy(&answer.body))
            .into();
    }
    Ok(answer)
}

fn unanswered(error: &reqwest::Error) -> SendError {
    if error.is_builder() {
        SendError::refused(
            Next::Suspend,
            "no request can be made; look for stray characters in the token or URL",
        )
    } else if error.is_connect() {
        SendError::refused(Next::BackOff, net::describe(error))
    } else {
        SendError::in_doubt(net::describe(error))
    }
}

async fn read_body(mut response: Response) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()? {
        if body.len() + chunk.len() > MAX_ANSWER_BYTES {
            return None;
        }
        body.extend_from_slice(&chunk);
    }
    Some(body)
}

impl Answer {
    /// Whether the request itself was refused, so that repeating it at once would not help.
    pub fn is_rejection(&self) -> bool {
        let is_temporary = matches!(
            self.status,
            StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS
        );
        self.status.is_client_error() && !is_temporary
    }

    /// What follows a webhook's rejection. Only a 410 says that it is gone for good.
    pub fn after_rejection(&self) -> Next {
        match self.status {
            StatusCode::GONE => Next::Suspend,
            _ => Next::BackOffSlowly,
        }
    }

    /// A wait of as long as the service asked, within our limits.
    pub fn wait(&self) -> Next {
        let asked = self.retry_after.unwrap_or(DEFAULT_WAIT);
        Next::Wait(asked.clamp(SHORTEST_WAIT, LONGEST_WAIT))
    }

    /// The error for a failure that may be temporary.
    pub fn try_later(&self, service: &str) -> SendError {
        let is_told_to_wait =
            self.retry_after.is_some() || self.status == StatusCode::TOO_MANY_REQUESTS;
        let next = if is_told_to_wait {
            self.wait()
        } else {
            Next::BackOff
        };
        let mut cause = self.describe(service, None);
        if self.status.is_redirection() {
            cause += "; redirects are not followed, so check the URL";
        }
        SendError {
            next,
            perhaps_arrived: self.status.is_server_error(),
            cause,
        }
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn describe(&self, service: &str, code: Option<&str>) -> String {
        let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
        format!("{service} answered HTTP {}{code}", self.status.as_u16())
    }
}

/// `text` if it looks like an error code. Nothing else that the other end says is repeated, as it
/// may echo a secret.
pub fn error_code(text: &str) -> Option<&str> {
    let code = text.trim();
    let is_code =
        (1..=60).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    is_code.then_some(code)
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::TcpListener;

    use super::*;
    use crate::channels::samples::answer;

    #[test]
    fn waits_are_as_told_within_reason() {
        let next = |status, seconds: Option<u64>| {
            let mut answer = answer(status, "");
            answer.retry_after = seconds.map(Duration::from_secs);
            answer.try_later("it").next
        };
        assert_eq!(next(429, Some(7)), Next::Wait(Duration::from_secs(7)));
        assert_eq!(next(429, None), Next::Wait(DEFAULT_WAIT));
        assert_eq!(next(429, Some(0)), Next::Wait(SHORTEST_WAIT));
        assert_eq!(next(503, Some(u64::MAX)), Next::Wait(LONGEST_WAIT));
        assert_eq!(next(503, None), Next::BackOff);
    }

    #[tokio::test]
    async fn a_dropped_request_perhaps_arrived_and_a_refused_connection_did_not() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hunter2", listener.local_addr().unwrap());
        let server =
            std::thread::spawn(move || listener.accept().unwrap().0.read(&mut [0; 64]).unwrap());
        let client = net::client().unwrap();

        let dropped = post_json(client.post(&url), "{}".into())
            .await
            .err()
            .unwrap();
        server.join().unwrap();
        let refused = post_json(client.post(&url), "{}".into())
            .await
            .err()
            .unwrap();

        assert!(dropped.perhaps_arrived && !refused.perhaps_arrived);
        for error in [dropped, refused] {
            assert!(
                error.next == Next::BackOff && !error.cause.contains("hunter2"),
                "{error:?}"
            );
        }
    }
}

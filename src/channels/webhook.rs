//! Events for other programs, sent and signed as Standard Webhooks.

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use linewatch_core::commute::Audience;
use linewatch_core::delivery::{Next, SendError};
use reqwest::StatusCode;
use ring::hmac;

use super::http::{self, Answer};
use crate::config::channel::{ChannelKind, Keys, Recipient};
use crate::config::{Fault, Secret};

struct Webhook;

inventory::submit!(&Webhook as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for Webhook {
    fn name(&self) -> &'static str {
        "webhook"
    }

    fn keys(&self) -> &'static [&'static str] {
        &["url", "secret"]
    }

    fn optional_keys(&self) -> &'static [&'static str] {
        &["secret"]
    }

    /// Without the secret: only a 410 suspends, and a new secret does not undo that.
    fn credential(&self, keys: &Keys) -> String {
        let url = keys.url.as_ref();
        url.map_or_else(String::new, |url| url.expose().to_string())
    }

    fn audience(&self) -> Audience {
        Audience::Machine
    }

    fn check_keys(&self, keys: &Keys) -> Result<(), Fault> {
        let is_readable = keys.secret.iter().all(|it| it.webhook_key().is_some());
        let problem = "it must be \"whsec_\" and then base64; \
                       make one with: echo whsec_$(openssl rand -base64 32)";
        Fault::unless(is_readable, "secret", problem)
    }

    fn check_new_secret(&self, secret: &Secret) -> Result<(), Fault> {
        let problem = "it must have 16 characters or more after \"whsec_\"; \
                       make one with: echo whsec_$(openssl rand -base64 32)";
        Fault::unless(!secret.is_guessable(), "secret", problem)
    }

    async fn send_event(&self, to: Recipient<'_>, id: &str, body: &str) -> Result<(), SendError> {
        let timestamp = Timestamp::now().as_second();
        let mut request = to
            .client
            .post(to.url()?.expose().clone())
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp);
        if let Some(key) = to.keys.secret.as_ref().and_then(Secret::webhook_key) {
            request = request.header("webhook-signature", signature(&key, id, timestamp, body));
        }
        read(&http::post_json(request, body.to_owned()).await?)
    }
}

fn signature(key: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, key);
    let tag = hmac::sign(&key, format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(tag))
}

fn read(answer: &Answer) -> Result<(), SendError> {
    match answer.status {
        status if status.is_success() => Ok(()),
        StatusCode::GONE => Err(SendError::refused(
            Next::Suspend,
            "the receiver answered HTTP 410: it wants no more events",
        )),
        // Even a 401 or 404 is often over once the receiver has finished deploying.
        _ => Err(answer.try_later("the receiver")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::{answer, class};

    #[test]
    fn the_signature_matches_the_published_vector() {
        let key = Secret::from("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".to_owned())
            .webhook_key()
            .unwrap();
        let signed = signature(
            &key,
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            1_614_265_330,
            r#"{"test": 2432232314}"#,
        );
        assert_eq!(signed, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    #[test]
    fn only_a_410_suspends() {
        let outcome = |status| class(read(&answer(status, "")));
        assert_eq!(outcome(204), None);
        assert_eq!(outcome(410), Some((Next::Suspend, false)));
        assert_eq!(outcome(302), Some((Next::BackOff, false)));
        assert_eq!(outcome(404), Some((Next::BackOff, false)));
        assert_eq!(outcome(502), Some((Next::BackOff, true)));
    }
}

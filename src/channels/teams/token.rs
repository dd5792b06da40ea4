//! The bot's access token: fetched once, shared by every send, and renewed early.

use std::time::{Duration, Instant};

use reqwest::Client;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::channels::{Next, SendError, TIMEOUT, http};
use crate::config::{Secret, Teams};
use crate::net;

const RENEW_EARLY_BY: Duration = Duration::from_secs(300);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);
/// A failure is kept too, or each waiting destination would sit through a failure of its own.
const FAILURE_LIFE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Tokens(Mutex<Option<Cached>>);

struct Cached {
    settings: Teams,
    outcome: Result<Secret, String>,
    until: Instant,
}

impl Tokens {
    /// Any token but the one that was just `refused`.
    pub async fn get(
        &self,
        client: &Client,
        settings: &Teams,
        refused: Option<&Secret>,
    ) -> Result<Secret, SendError> {
        let mut slot = self.0.lock().await;
        let is_usable = |cached: &Cached| {
            let was_refused = cached
                .outcome
                .as_ref()
                .is_ok_and(|token| Some(token) == refused);
            cached.settings == *settings && Instant::now() < cached.until && !was_refused
        };
        let cached = match slot.take().filter(is_usable) {
            Some(cached) => cached,
            None => {
                let fetched = fetch(client, settings).await;
                let until = Instant::now()
                    + fetched
                        .as_ref()
                        .map_or(FAILURE_LIFE, |(_, life)| useful_part(*life));
                Cached {
                    settings: settings.clone(),
                    outcome: fetched.map(|(token, _)| token),
                    until,
                }
            }
        };
        // Never a suspension: once the secret is mended, nobody should have to resume every conversation.
        slot.insert(cached)
            .outcome
            .clone()
            .map_err(|cause| SendError::refused(Next::BackOff, cause))
    }
}

fn useful_part(life: Duration) -> Duration {
    life.saturating_sub(RENEW_EARLY_BY)
        .max(life / 2)
        .min(LONGEST_LIFE)
}

async fn fetch(client: &Client, settings: &Teams) -> Result<(Secret, Duration), String> {
    let scope = format!("{}/.default", settings.issuer());
    let form = [
        ("grant_type", "client_credentials"),
        ("client_id", &settings.app_id),
        ("client_secret", settings.app_secret.expose()),
        ("scope", &scope),
    ];
    let sent = client
        .post(settings.token_url())
        .form(&form)
        .timeout(TIMEOUT)
        .send()
        .await;
    let response =
        sent.map_err(|error| format!("cannot sign in to Microsoft: {}", net::describe(&error)))?;
    let status = response.status().as_u16();
    let body: Value = response.json().await.unwrap_or_default();
    if let (200, Some(token)) = (status, body["access_token"].as_str()) {
        return Ok((
            token.to_owned().into(),
            Duration::from_secs(body["expires_in"].as_u64().unwrap_or(600)),
        ));
    }
    let code = body["error"]
        .as_str()
        .and_then(http::error_code)
        .map(|code| format!(" ({code})"))
        .unwrap_or_default();
    let advice = match status {
        400 | 401 => {
            "; check `app_id`, `tenant_id` and `app_secret` in [teams], and that the secret has not expired"
        }
        _ => "",
    };
    Err(format!(
        "Microsoft's sign-in answered HTTP {status}{code} and gave no token{advice}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_given_up_before_it_expires() {
        let used = |seconds| useful_part(Duration::from_secs(seconds)).as_secs();
        assert_eq!([used(3600), used(60), used(u64::MAX)], [3300, 30, 86_400]);
    }
}

//! The bot's access token: fetched once, shared by every send, and renewed early.

use std::time::{Duration, Instant};

use linewatch_core::delivery::{Next, SendError};
use reqwest::Client;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::channels::http::{self, TIMEOUT};
use crate::config::{Secret, Teams};
use crate::net;

const RENEW_EARLY_BY: Duration = Duration::from_secs(300);
const DEFAULT_LIFE: Duration = Duration::from_secs(600);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);
/// A failure is cached too, or each waiting destination would try in turn and fail as slowly.
const FAILURE_LIFE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Tokens(Mutex<Option<Cached>>);

struct Cached {
    settings: Teams,
    outcome: Result<Secret, String>,
    until: Instant,
}

impl Tokens {
    /// The cached token, or a new one if that is old or is the one that Teams just `refused`.
    pub async fn get(
        &self,
        client: &Client,
        settings: &Teams,
        refused: Option<&Secret>,
    ) -> Result<Secret, SendError> {
        let mut slot = self.0.lock().await;
        let cached = match slot.take() {
            Some(cached) if cached.is_usable(settings, refused) => cached,
            _ => Cached::fetch(client, settings).await,
        };
        let outcome = slot.insert(cached).outcome.clone();
        // Never a suspension, or every conversation would need resuming once the secret is mended.
        outcome.map_err(|cause| SendError::refused(Next::BackOff, cause))
    }
}

impl Cached {
    async fn fetch(client: &Client, settings: &Teams) -> Self {
        let signed_in = sign_in(client, settings).await;
        let life = match &signed_in {
            Ok((_, life)) => useful_part(*life),
            Err(_) => FAILURE_LIFE,
        };
        Self {
            settings: settings.clone(),
            outcome: signed_in.map(|(token, _)| token),
            until: Instant::now() + life,
        }
    }

    fn is_usable(&self, settings: &Teams, refused: Option<&Secret>) -> bool {
        let was_refused = refused.is_some() && self.outcome.as_ref().ok() == refused;
        self.settings == *settings && Instant::now() < self.until && !was_refused
    }
}

/// How much of a token's life we use it for.
fn useful_part(life: Duration) -> Duration {
    life.saturating_sub(RENEW_EARLY_BY)
        .max(life / 2)
        .min(LONGEST_LIFE)
}

/// A new token, and how long it lasts.
async fn sign_in(client: &Client, settings: &Teams) -> Result<(Secret, Duration), String> {
    let scope = format!("{}/.default", settings.issuer());
    let form = [
        ("grant_type", "client_credentials"),
        ("client_id", &settings.app_id),
        ("client_secret", settings.app_secret.expose()),
        ("scope", &scope),
    ];
    let request = client.post(settings.token_url()).form(&form);
    let sent = request.timeout(TIMEOUT).send().await;
    let response =
        sent.map_err(|error| format!("cannot sign in to Microsoft: {}", net::describe(&error)))?;
    let status = response.status().as_u16();
    let body: Value = response.json().await.unwrap_or_default();
    if status == 200
        && let Some(token) = body["access_token"].as_str()
    {
        let life = body["expires_in"].as_u64().map(Duration::from_secs);
        return Ok((token.to_owned().into(), life.unwrap_or(DEFAULT_LIFE)));
    }

    let mut cause = format!("Microsoft's sign-in answered HTTP {status}");
    if let Some(code) = body["error"].as_str().and_then(http::error_code) {
        cause += &format!(" ({code})");
    }
    cause += " and gave no token";
    if matches!(status, 400 | 401) {
        cause += "; check `app_id`, `tenant_id` and `app_secret` in [teams], \
                  and that the secret has not expired";
    }
    Err(cause)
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

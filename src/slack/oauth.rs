//! "Add to Slack", by which one deployment serves many workspaces.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use linewatch_actors::ports::StoreError;
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use serde_json::Value;
use url::Url;

use crate::app::App;
use crate::channels::slack::{CallError, Methods, non_empty};
use crate::config::{Config, Installation, Secret};

/// Slack tells us that the bot was invited only if we have `channels:read` and `groups:read`.
pub const SCOPES: [&str; 8] = [
    "commands",
    "chat:write",
    "chat:write.public",
    "users:read",
    "channels:read",
    "groups:read",
    "im:history",
    "app_mentions:read",
];
/// How long a person has to approve the installation.
pub const STATE_SECONDS: i64 = 600;

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("This link has expired, has been used, or was started in another browser.")]
    State,
    #[error("Slack did not complete the installation ({0}).")]
    Slack(#[from] CallError),
    #[error("linewatch cannot reach its database just now.")]
    Database(#[from] StoreError),
}

pub struct OAuth<'a> {
    config: &'a Config,
    client_id: &'a str,
    client_secret: &'a Secret,
    pub redirect_url: String,
}

impl<'a> OAuth<'a> {
    /// None if it is not set up.
    pub fn of(config: &'a Config) -> Option<Self> {
        let public_url = config.server.public_url.as_ref()?.expose();
        let base = public_url.as_str().trim_end_matches('/');
        Some(Self {
            config,
            client_id: config.slack.client_id.as_deref()?,
            client_secret: config.slack.client_secret.as_ref()?,
            redirect_url: format!("{base}/slack/oauth"),
        })
    }

    /// Where to send the browser, and the nonce that it must bring back in a cookie.
    pub fn begin(&self, now: i64) -> Option<(Url, String)> {
        let random: [u8; 24] = generate(&SystemRandom::new()).ok()?.expose();
        let nonce = BASE64.encode(random);
        let state = state(self.client_secret, &nonce, now + STATE_SECONDS);
        let scope = SCOPES.join(",");
        let query = [
            ("client_id", self.client_id),
            ("scope", &scope),
            ("redirect_uri", &self.redirect_url),
            ("state", &state),
        ];
        let url = Url::parse_with_params(self.config.slack.authorize_url(), query).ok()?;
        Some((url, nonce))
    }

    /// Exchanges the code that the browser brought back for the workspace's token, and stores it.
    pub async fn finish(
        &self,
        app: &App,
        code: &str,
        state: &str,
        nonce: &str,
        now: i64,
    ) -> Result<(), InstallError> {
        let is_genuine = is_valid(self.client_secret, state, nonce, now);
        let once_only_key = format!("slack state {nonce}");
        if !is_genuine || !app.db.is_first_request(&once_only_key).await? {
            return Err(InstallError::State);
        }
        let fields = [
            ("client_id", self.client_id),
            ("client_secret", self.client_secret.expose()),
            ("code", code),
            ("redirect_uri", &self.redirect_url),
        ];
        let methods = Methods::new(&app.client, &self.config.slack);
        let granted = methods.form(None, "oauth.v2.access", &fields).await?;
        let installation = installation(&granted)?;
        let organisation = granted["enterprise"]["id"].as_str();
        app.db.install(&installation, organisation).await?;
        app.wake_notifier();
        tracing::info!(
            workspace = installation.workspace,
            "the Slack app was installed"
        );
        Ok(())
    }
}

fn installation(granted: &Value) -> Result<Installation, CallError> {
    if granted["refresh_token"].is_string() {
        return Err("the app has token rotation on, which linewatch does not support".into());
    }
    let workspace =
        non_empty(&granted["team"]["id"]).ok_or("choose one workspace to install in")?;
    let token = non_empty(&granted["access_token"]).ok_or("it gave no token")?;
    Ok(Installation {
        workspace,
        token: token.into(),
    })
}

/// OAuth's `state`. The nonce is signed but not shown, so a leaked link is no use without the
/// cookie.
fn state(secret: &Secret, nonce: &str, expires: i64) -> String {
    let tag = hmac::sign(&key(secret), claim(nonce, expires).as_bytes());
    format!("{expires}.{}", BASE64.encode(tag))
}

fn is_valid(secret: &Secret, state: &str, nonce: &str, now: i64) -> bool {
    let Some((expires, tag)) = read_state(state) else {
        return false;
    };
    now <= expires && hmac::verify(&key(secret), claim(nonce, expires).as_bytes(), &tag).is_ok()
}

fn read_state(state: &str) -> Option<(i64, Vec<u8>)> {
    let (expires, tag) = state.split_once('.')?;
    Some((expires.parse().ok()?, BASE64.decode(tag).ok()?))
}

fn claim(nonce: &str, expires: i64) -> String {
    format!("install {expires} {nonce}")
}

fn key(secret: &Secret) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, secret.expose().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_holds_only_with_its_cookie_and_until_its_own_expiry() {
        let secret = Secret::from("key".to_owned());
        let state = state(&secret, "nonce", 600);

        assert!(is_valid(&secret, &state, "nonce", 600));
        assert!(!is_valid(&secret, &state, "nonce", 601));
        assert!(!is_valid(&secret, &state, "other", 0));
        assert!(!is_valid(
            &secret,
            &state.replacen("600", "900", 1),
            "nonce",
            0
        ));
    }
}

//! "Add to Slack", by which one deployment serves many workspaces.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use url::Url;

use super::SCOPES;
use super::payload::text;
use crate::app::App;
use crate::channels::slack::{CallError, Methods};
use crate::config::{Config, Installation, Secret};
use crate::store::StoreError;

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
        let (client_id, client_secret) = (
            config.slack.client_id.as_deref()?,
            config.slack.client_secret.as_ref()?,
        );
        let base = config
            .server
            .public_url
            .as_ref()?
            .expose()
            .as_str()
            .trim_end_matches('/');
        Some(Self {
            config,
            client_id,
            client_secret,
            redirect_url: format!("{base}/slack/oauth"),
        })
    }

    /// Where to send the browser, and the nonce that it must bring back in a cookie.
    pub fn begin(&self, now: i64) -> Option<(Url, String)> {
        let nonce = BASE64.encode(generate::<[u8; 24]>(&SystemRandom::new()).ok()?.expose());
        let (state, scope) = (
            state(self.client_secret, &nonce, now + STATE_SECONDS),
            SCOPES.join(","),
        );
        let query = [
            ("client_id", self.client_id),
            ("scope", &scope),
            ("redirect_uri", &self.redirect_url),
            ("state", &state),
        ];
        Some((
            Url::parse_with_params(self.config.slack.authorize_url(), query).ok()?,
            nonce,
        ))
    }

    pub async fn finish(
        &self,
        app: &App,
        code: &str,
        state: &str,
        nonce: &str,
        now: i64,
    ) -> Result<(), InstallError> {
        let is_ours = is_valid(self.client_secret, state, nonce, now);
        if !is_ours
            || !app
                .db
                .is_first_request(&format!("slack state {nonce}"))
                .await?
        {
            return Err(InstallError::State);
        }
        let fields = [
            ("client_id", self.client_id),
            ("client_secret", self.client_secret.expose()),
            ("code", code),
            ("redirect_uri", &self.redirect_url),
        ];
        let methods = Methods {
            client: &app.client,
            slack: &self.config.slack,
        };
        let granted = methods.form(None, "oauth.v2.access", &fields).await?;
        if granted["refresh_token"].is_string() {
            return Err(CallError::from(
                "the app has token rotation on, which linewatch does not support",
            )
            .into());
        }
        let workspace = text(&granted["team"]["id"])
            .ok_or(CallError::from("choose one workspace to install in"))?;
        let token = text(&granted["access_token"])
            .ok_or(CallError::from("it gave no token"))?
            .into();
        let installation = Installation { workspace, token };
        app.db.install(&installation).await?;
        app.wake_notifier();
        tracing::info!(
            workspace = installation.workspace,
            "the Slack app was installed"
        );
        Ok(())
    }
}

/// The nonce is signed but not shown, so a leaked link is no use without the cookie.
fn state(secret: &Secret, nonce: &str, expires: i64) -> String {
    format!(
        "{expires}.{}",
        BASE64.encode(hmac::sign(&key(secret), claim(nonce, expires).as_bytes()))
    )
}

fn is_valid(secret: &Secret, state: &str, nonce: &str, now: i64) -> bool {
    let parts = state
        .split_once('.')
        .and_then(|(time, tag)| Some((time.parse().ok()?, BASE64.decode(tag).ok()?)));
    parts.is_some_and(|(expires, tag)| {
        now <= expires && hmac::verify(&key(secret), claim(nonce, expires).as_bytes(), &tag).is_ok()
    })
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

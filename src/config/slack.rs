//! The `[slack]` table.

use serde::Deserialize;
use url::Url;

use super::error::Fault;
use super::{Config, Secret, SecretUrl};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slack {
    pub bot_token: Option<Secret>,
    pub signing_secret: Option<Secret>,
    pub app_token: Option<Secret>,
    pub client_id: Option<String>,
    pub client_secret: Option<Secret>,
    api_url: Option<SecretUrl>,
    authorize_url: Option<SecretUrl>,
}

impl Slack {
    pub fn can_send(&self) -> bool {
        self.bot_token.is_some() || self.client_id.is_some()
    }

    /// Whether commands and clicks can reach us.
    pub fn is_interactive(&self) -> bool {
        self.signing_secret.is_some() || self.app_token.is_some()
    }

    pub(super) fn check(&self, config: &Config) -> Result<(), Fault> {
        // Anyone could sign with an empty secret.
        for (key, secret) in [
            ("signing_secret", &self.signing_secret),
            ("app_token", &self.app_token),
            ("client_secret", &self.client_secret),
        ] {
            Fault::unless(
                secret
                    .as_ref()
                    .is_none_or(|secret| !secret.expose().is_empty()),
                key,
                "it is empty",
            )?;
        }
        if self.client_id.is_none() {
            Fault::unless(
                self.client_secret.is_none(),
                "client_secret",
                "it needs `client_id` beside it",
            )?;
            let key = if self.app_token.is_some() {
                "app_token"
            } else {
                "signing_secret"
            };
            let advice = "to answer commands, add `bot_token`, or `client_id` and `client_secret`";
            return Fault::unless(self.can_send() || !self.is_interactive(), key, advice);
        }
        let needs = [
            (self.client_secret.is_some(), "`client_secret`"),
            (
                self.is_interactive(),
                "`signing_secret` or `app_token`, to hear commands",
            ),
            (
                config.server.public_url.is_some(),
                "`public_url` in the [server] table, for Slack to send people back to",
            ),
            (
                config.database.encryption_key.is_some(),
                "`encryption_key` in the [database] table, to protect tokens",
            ),
        ];
        needs.iter().try_for_each(|(has, what)| {
            Fault::unless(*has, "client_id", format!("OAuth needs {what}"))
        })
    }

    pub fn method_url(&self, method: &str) -> String {
        let base = self
            .api_url
            .as_ref()
            .map_or("https://slack.com/api", |url| url.expose().as_str());
        format!("{}/{method}", base.trim_end_matches('/'))
    }

    pub fn authorize_url(&self) -> &str {
        self.authorize_url
            .as_ref()
            .map_or("https://slack.com/oauth/v2/authorize", |url| {
                url.expose().as_str()
            })
    }

    /// Whether a URL that came in a request or an answer leads to Slack, or to the host of `api_url`.
    pub fn owns(&self, url: &Url) -> bool {
        let is_encrypted = |url: &Url| matches!(url.scheme(), "https" | "wss");
        let is_under = |domain: &str| {
            let prefix = url.domain().and_then(|host| host.strip_suffix(domain));
            prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
        };
        let is_api_host =
            |api: &Url| api.host() == url.host() && (is_encrypted(url) || !is_encrypted(api));
        (is_encrypted(url) && (is_under("slack.com") || is_under("slack-gov.com")))
            || self
                .api_url
                .as_ref()
                .is_some_and(|api| is_api_host(api.expose()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slacks_own_encrypted_hosts_and_the_api_host_are_trusted() {
        let api_url = Some("https://proxy.example/api".to_owned().try_into().unwrap());
        let owns = |url: &str| {
            Slack {
                api_url: api_url.clone(),
                ..Slack::default()
            }
            .owns(&url.parse().unwrap())
        };

        for url in [
            "https://hooks.slack.com/a",
            "wss://wss.slack-gov.com/",
            "https://proxy.example/b",
        ] {
            assert!(owns(url), "{url}");
        }
        for url in [
            "http://hooks.slack.com/a",
            "https://notslack.com/",
            "https://slack.com.example/",
            "https://slack.com@other.example/",
            "http://proxy.example/b",
        ] {
            assert!(!owns(url), "{url}");
        }
    }
}

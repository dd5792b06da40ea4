//! The `[slack]` table.

use linewatch_core::commute::{Account, Service};
use linewatch_core::delivery::HoldScope;
use serde::Deserialize;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::destination::Installation;
use super::error::Fault;
use super::secret::{Secret, SecretUrl, url_or};
use super::settings::{Database, Server};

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
    /// For an installation's token, or else for `bot_token`.
    pub fn hold_scope(&self, installation: Option<&Installation>) -> HoldScope {
        let token = installation.map(|it| &it.token).or(self.bot_token.as_ref());
        let digest = xxh3_64(token.map_or("", Secret::expose).as_bytes());
        HoldScope {
            account: Account {
                service: Service::Slack,
                workspace: installation
                    .map(|it| it.workspace.clone())
                    .unwrap_or_default(),
            },
            // Short enough to give nothing away, and long enough to notice a change.
            credential: format!("{:08x}", digest as u32),
        }
    }

    pub fn can_send(&self) -> bool {
        self.bot_token.is_some() || self.client_id.is_some()
    }

    /// Whether commands and clicks can reach us.
    pub fn is_interactive(&self) -> bool {
        self.signing_secret.is_some() || self.app_token.is_some()
    }

    pub(super) fn check(&self, server: &Server, database: &Database) -> Result<(), Fault> {
        // Anyone could sign with an empty secret.
        for (key, secret) in [
            ("signing_secret", &self.signing_secret),
            ("app_token", &self.app_token),
            ("client_secret", &self.client_secret),
        ] {
            let is_empty = secret.as_ref().is_some_and(|it| it.expose().is_empty());
            Fault::unless(!is_empty, key, "it is empty")?;
        }
        if self.client_id.is_some() {
            return self.check_oauth(server, database);
        }
        let problem = "it needs `client_id` beside it";
        Fault::unless(self.client_secret.is_none(), "client_secret", problem)?;

        let key = match self.app_token {
            Some(_) => "app_token",
            None => "signing_secret",
        };
        let problem = "to answer commands, add `bot_token`, or `client_id` and `client_secret`";
        Fault::unless(self.can_send() || !self.is_interactive(), key, problem)
    }

    fn check_oauth(&self, server: &Server, database: &Database) -> Result<(), Fault> {
        let missing = if self.client_secret.is_none() {
            "`client_secret`"
        } else if !self.is_interactive() {
            "`signing_secret` or `app_token`, to hear commands"
        } else if server.public_url.is_none() {
            "`public_url` in the [server] table, for Slack to send people back to"
        } else if database.encryption_key.is_none() {
            "`encryption_key` in the [database] table, to protect tokens"
        } else {
            return Ok(());
        };
        Err(Fault::new("client_id", format!("OAuth needs {missing}")))
    }

    pub fn method_url(&self, method: &str) -> String {
        let base = url_or(&self.api_url, "https://slack.com/api");
        format!("{}/{method}", base.trim_end_matches('/'))
    }

    pub fn authorize_url(&self) -> &str {
        url_or(&self.authorize_url, "https://slack.com/oauth/v2/authorize")
    }

    /// Whether a URL from a request or an answer leads to Slack, or to the host of `api_url`.
    pub fn owns(&self, url: &Url) -> bool {
        let is_slack = is_in_domain(url, "slack.com") || is_in_domain(url, "slack-gov.com");
        if is_slack && is_encrypted(url) {
            return true;
        }
        let Some(api) = self.api_url.as_ref().map(SecretUrl::expose) else {
            return false;
        };
        api.host() == url.host() && (is_encrypted(url) || !is_encrypted(api))
    }
}

fn is_encrypted(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss")
}

fn is_in_domain(url: &Url, domain: &str) -> bool {
    let prefix = url.domain().and_then(|host| host.strip_suffix(domain));
    prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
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

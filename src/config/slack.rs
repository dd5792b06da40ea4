//! The `[slack]` table.

use serde::Deserialize;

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
}

impl Slack {
    pub fn can_send(&self) -> bool {
        self.bot_token.is_some() || self.client_id.is_some()
    }

    pub(super) fn check(&self, _config: &Config) -> Result<(), Fault> {
        Ok(())
    }

    pub fn method_url(&self, method: &str) -> String {
        let base = self.api_url.as_ref().map_or("https://slack.com/api", |url| url.expose().as_str());
        format!("{}/{method}", base.trim_end_matches('/'))
    }
}

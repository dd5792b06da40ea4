//! One `[[destinations]]` table: where messages go.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use super::error::Fault;
use super::{Secret, SecretUrl};
use crate::commute::Audience;

#[derive(Clone, Debug, PartialEq)]
pub struct DestinationConfig {
    pub id: String,
    pub target: Target,
    pub admin: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Slack { channel: String },
    SlackWebhook { url: SecretUrl },
    TeamsWebhook { url: SecretUrl },
    Webhook { url: SecretUrl, secret: Option<Secret> },
    Console,
}

impl Target {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Slack { .. } => "slack",
            Self::SlackWebhook { .. } => "slack-webhook",
            Self::TeamsWebhook { .. } => "teams-webhook",
            Self::Webhook { .. } => "webhook",
            Self::Console => "console",
        }
    }

    pub fn audience(&self) -> Audience {
        Audience::of(self.kind())
    }

    /// Who is at the other end, with nothing secret in it. When it changes, they have been told nothing yet.
    pub fn address(&self) -> String {
        match self {
            Self::Slack { channel } => format!("slack {channel}"),
            other => other.kind().to_owned(),
        }
    }
}

impl Secret {
    /// The bytes of a Standard Webhooks secret.
    pub fn webhook_key(&self) -> Option<Vec<u8>> {
        let encoded = self.expose().strip_prefix("whsec_").unwrap_or(self.expose());
        BASE64_STANDARD.decode(encoded).ok().filter(|key| !key.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Slack,
    SlackWebhook,
    TeamsWebhook,
    Webhook,
    Console,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DestinationTable {
    id: String,
    kind: Kind,
    channel: Option<String>,
    url: Option<SecretUrl>,
    secret: Option<Secret>,
    #[serde(default)]
    admin: bool,
}

impl DestinationTable {
    pub(super) fn validate(mut self) -> Result<DestinationConfig, Fault> {
        Fault::check_id(&self.id)?;
        let mut url = || self.url.take().ok_or_else(|| Fault::new("kind", "this kind needs a `url`"));
        let target = match self.kind {
            Kind::Slack => Target::Slack { channel: slack_channel(self.channel.take())? },
            Kind::SlackWebhook => Target::SlackWebhook { url: url()? },
            Kind::TeamsWebhook => Target::TeamsWebhook { url: workflows_url(url()?)? },
            Kind::Webhook => Target::Webhook { url: url()?, secret: signing_secret(self.secret.take())? },
            Kind::Console => Target::Console,
        };
        let unused =
            [("channel", self.channel.is_some()), ("url", self.url.is_some()), ("secret", self.secret.is_some())];
        for (key, is_left) in unused {
            Fault::unless(!is_left, key, format!("a {} destination takes no `{key}`", target.kind()))?;
        }
        Ok(DestinationConfig { id: self.id, target, admin: self.admin })
    }
}

fn slack_channel(channel: Option<String>) -> Result<String, Fault> {
    let channel = channel.filter(|channel| !channel.trim().is_empty());
    channel.ok_or_else(|| Fault::new("kind", "it needs a `channel`, such as \"C0123456789\""))
}

fn workflows_url(url: SecretUrl) -> Result<SecretUrl, Fault> {
    let is_connector = url.host().ends_with(".webhook.office.com") || url.host() == "outlook.office.com";
    let advice = "Office 365 Connectors were switched off in May 2026; in Teams, make a Workflow from the template \
                  \"Send webhook alerts to a channel\" and use its URL";
    Fault::unless(!is_connector, "url", advice).map(|()| url)
}

fn signing_secret(secret: Option<Secret>) -> Result<Option<Secret>, Fault> {
    let is_valid = secret.as_ref().is_none_or(|secret| secret.webhook_key().is_some());
    let advice = "it must be \"whsec_\" and then base64; make one with: echo whsec_$(openssl rand -base64 32)";
    Fault::unless(is_valid, "secret", advice).map(|()| secret)
}

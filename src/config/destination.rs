//! One `[[destinations]]` table: where messages go.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use linewatch_core::commute::Audience;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::Fault;
use super::{Config, Secret, SecretUrl};

#[derive(Clone, Debug, PartialEq)]
pub struct DestinationConfig {
    pub id: String,
    pub target: Target,
    pub admin: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// With no installation, it is in the workspace of `bot_token`.
    Slack {
        channel: String,
        installation: Option<Installation>,
    },
    /// With no service URL, the one in `[teams]` is used.
    Teams {
        conversation: String,
        service_url: Option<SecretUrl>,
    },
    SlackWebhook {
        url: SecretUrl,
    },
    TeamsWebhook {
        url: SecretUrl,
    },
    Webhook {
        url: SecretUrl,
        secret: Option<Secret>,
    },
    Console,
}

/// A Slack workspace that added the app by OAuth.
#[derive(Clone, Debug, PartialEq)]
pub struct Installation {
    pub workspace: String,
    pub token: Secret,
}

impl DestinationConfig {
    /// From the keys of a `[[destinations]]` table, given as JSON.
    pub fn from_json(keys: Value) -> Result<Self, Fault> {
        Fault::read::<DestinationTable>(keys)?.validate()
    }
}

impl Target {
    /// The keys that `from_stored` reads back. They hold secrets, but never an installation's token.
    pub fn to_stored(&self) -> Value {
        let link = |url: &SecretUrl| url.expose().to_string();
        let mut keys = match self {
            Self::Slack { channel, .. } => json!({"channel": channel}),
            Self::Teams {
                conversation,
                service_url,
            } => {
                json!({"channel": conversation, "service_url": service_url.as_ref().map(link)})
            }
            Self::SlackWebhook { url } | Self::TeamsWebhook { url } => json!({"url": link(url)}),
            Self::Webhook { url, secret } => {
                json!({"url": link(url), "secret": secret.as_ref().map(Secret::expose)})
            }
            Self::Console => json!({}),
        };
        keys["kind"] = self.kind().into();
        keys
    }

    pub fn from_stored(mut keys: Value, installation: Option<Installation>) -> Option<Self> {
        keys.as_object_mut()?.insert("id".into(), "stored".into());
        Some(match DestinationConfig::from_json(keys).ok()?.target {
            Self::Slack { channel, .. } => Self::Slack {
                channel,
                installation,
            },
            // Only the API stores webhooks.
            Self::SlackWebhook { url } => Self::SlackWebhook {
                url: url.sent_by_api(),
            },
            Self::TeamsWebhook { url } => Self::TeamsWebhook {
                url: url.sent_by_api(),
            },
            Self::Webhook { url, secret } => Self::Webhook {
                url: url.sent_by_api(),
                secret,
            },
            other => other,
        })
    }

    /// Whether the configuration has the credentials that it needs.
    pub fn check(&self, config: &Config) -> Result<(), Fault> {
        match self {
            Self::Slack {
                installation: None, ..
            } if config.slack.bot_token.is_none() => Err(Fault::new(
                "kind",
                "a slack destination needs `bot_token` in the [slack] table",
            )),
            Self::Teams { .. } if config.teams.is_none() => Err(Fault::new(
                "kind",
                "a teams destination needs a [teams] table; \"teams-webhook\" needs only a `url`",
            )),
            _ => Ok(()),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Slack { .. } => "slack",
            Self::Teams { .. } => "teams",
            Self::SlackWebhook { .. } => "slack-webhook",
            Self::TeamsWebhook { .. } => "teams-webhook",
            Self::Webhook { .. } => "webhook",
            Self::Console => "console",
        }
    }

    pub fn webhook_url(&self) -> Option<&SecretUrl> {
        match self {
            Self::SlackWebhook { url } | Self::TeamsWebhook { url } | Self::Webhook { url, .. } => {
                Some(url)
            }
            Self::Slack { .. } | Self::Teams { .. } | Self::Console => None,
        }
    }

    pub fn audience(&self) -> Audience {
        Audience::of(self.kind())
    }

    /// Who is at the other end, with nothing secret in it. When it changes, they have been told nothing yet.
    pub fn address(&self) -> String {
        match self {
            Self::Slack { channel, .. } => format!("slack {channel}"),
            Self::Teams { conversation, .. } => format!("teams {conversation}"),
            other => other.kind().to_owned(),
        }
    }
}

impl Secret {
    /// The bytes of a Standard Webhooks secret.
    pub fn webhook_key(&self) -> Option<Vec<u8>> {
        let encoded = self
            .expose()
            .strip_prefix("whsec_")
            .unwrap_or(self.expose());
        BASE64_STANDARD
            .decode(encoded)
            .ok()
            .filter(|key| !key.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Slack,
    Teams,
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
    service_url: Option<SecretUrl>,
    #[serde(default)]
    admin: bool,
}

impl DestinationTable {
    pub(super) fn validate(mut self) -> Result<DestinationConfig, Fault> {
        Fault::check_id(&self.id)?;
        let mut url = || {
            self.url
                .take()
                .ok_or_else(|| Fault::new("kind", "this kind needs a `url`"))
        };
        let target = match self.kind {
            Kind::Slack => Target::Slack {
                channel: channel(self.channel.take(), "C0123456789")?,
                installation: None,
            },
            Kind::Teams => Target::Teams {
                conversation: channel(self.channel.take(), "19:...@thread.tacv2")?,
                service_url: self.service_url.take(),
            },
            Kind::SlackWebhook => Target::SlackWebhook { url: url()? },
            Kind::TeamsWebhook => Target::TeamsWebhook {
                url: workflows_url(url()?)?,
            },
            Kind::Webhook => Target::Webhook {
                url: url()?,
                secret: signing_secret(self.secret.take())?,
            },
            Kind::Console => Target::Console,
        };
        let unused = [
            ("channel", self.channel.is_some()),
            ("url", self.url.is_some()),
            ("secret", self.secret.is_some()),
            ("service_url", self.service_url.is_some()),
        ];
        for (key, is_left) in unused {
            Fault::unless(
                !is_left,
                key,
                format!("a {} destination takes no `{key}`", target.kind()),
            )?;
        }
        Ok(DestinationConfig {
            id: self.id,
            target,
            admin: self.admin,
        })
    }
}

fn channel(channel: Option<String>, example: &str) -> Result<String, Fault> {
    let channel = channel.filter(|channel| !channel.trim().is_empty());
    channel.ok_or_else(|| {
        Fault::new(
            "kind",
            format!("it needs a `channel`, such as \"{example}\""),
        )
    })
}

fn workflows_url(url: SecretUrl) -> Result<SecretUrl, Fault> {
    let is_connector =
        url.host().ends_with(".webhook.office.com") || url.host() == "outlook.office.com";
    let advice = "Office 365 Connectors were switched off in May 2026; in Teams, make a Workflow from the template \
                  \"Send webhook alerts to a channel\" and use its URL";
    Fault::unless(!is_connector, "url", advice).map(|()| url)
}

fn signing_secret(secret: Option<Secret>) -> Result<Option<Secret>, Fault> {
    let is_valid = secret
        .as_ref()
        .is_none_or(|secret| secret.webhook_key().is_some());
    let advice = "it must be \"whsec_\" and then base64; make one with: echo whsec_$(openssl rand -base64 32)";
    Fault::unless(is_valid, "secret", advice).map(|()| secret)
}

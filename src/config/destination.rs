//! One `[[destinations]]` table: where messages go.

use linewatch_core::commute::Audience;
use linewatch_core::transit::text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::Fault;
use super::secret::{Secret, SecretUrl};

#[derive(Clone, Debug, PartialEq)]
pub struct DestinationConfig {
    pub id: String,
    pub renamed_from: Option<String>,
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
    /// The keys that `from_stored` reads. They hold secrets, but never an installation's token.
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
        let mut target = DestinationConfig::from_json(keys).ok()?.target;
        match &mut target {
            Self::Slack {
                installation: slot, ..
            } => *slot = installation,
            // Only the API stores webhooks.
            Self::SlackWebhook { url } | Self::TeamsWebhook { url } | Self::Webhook { url, .. } => {
                url.mark_as_from_api();
            }
            Self::Teams { .. } | Self::Console => {}
        }
        Some(target)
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

    /// For a new signing secret. One that is already stored goes on working.
    pub fn check_secret_length(&self) -> Result<(), Fault> {
        let is_short = matches!(self, Self::Webhook { secret: Some(it), .. } if it.is_guessable());
        let problem = "it must have 16 characters or more after \"whsec_\"; \
                       make one with: echo whsec_$(openssl rand -base64 32)";
        Fault::unless(!is_short, "secret", problem)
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

    /// Who is at the other end, without any secret. A new recipient has been told nothing.
    pub fn recipient(&self) -> String {
        match self.webhook_url() {
            Some(url) => format!("{} {}", self.kind(), url.digest()),
            None => self.address(),
        }
    }

    /// Its kind, and its channel if it has one.
    pub fn address(&self) -> String {
        match self {
            Self::Slack { channel, .. } => format!("slack {channel}"),
            Self::Teams { conversation, .. } => format!("teams {conversation}"),
            other => other.kind().to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DestinationKind {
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
    renamed_from: Option<String>,
    kind: DestinationKind,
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
        // Each kind takes the keys that it uses, so any key that is left does not belong.
        let missing_url = || Fault::new("kind", "this kind needs a `url`").for_missing_key("url");
        let mut url = || self.url.take().ok_or_else(missing_url);
        let target = match self.kind {
            DestinationKind::Slack => Target::Slack {
                channel: channel(self.channel.take(), "C0123456789")?,
                installation: None,
            },
            DestinationKind::Teams => Target::Teams {
                conversation: channel(self.channel.take(), "19:...@thread.tacv2")?,
                service_url: self.service_url.take(),
            },
            DestinationKind::SlackWebhook => Target::SlackWebhook { url: url()? },
            DestinationKind::TeamsWebhook => Target::TeamsWebhook {
                url: workflows_url(url()?)?,
            },
            DestinationKind::Webhook => Target::Webhook {
                url: url()?,
                secret: signing_secret(self.secret.take())?,
            },
            DestinationKind::Console => Target::Console,
        };
        let unused = [
            ("channel", self.channel.is_some()),
            ("url", self.url.is_some()),
            ("secret", self.secret.is_some()),
            ("service_url", self.service_url.is_some()),
        ];
        for (key, is_left) in unused {
            let problem = format!("a {} destination takes no `{key}`", target.kind());
            Fault::unless(!is_left, key, problem)?;
        }
        Ok(DestinationConfig {
            id: self.id,
            renamed_from: self.renamed_from,
            target,
            admin: self.admin,
        })
    }
}

fn channel(channel: Option<String>, example: &str) -> Result<String, Fault> {
    Fault::unless(!text::has_command(&channel), "channel", text::NOT_PLAIN)?;
    let problem = format!("it needs a `channel`, such as \"{example}\"");
    channel
        .filter(|channel| !channel.trim().is_empty())
        .ok_or_else(|| Fault::new("kind", problem).for_missing_key("channel"))
}

fn workflows_url(url: SecretUrl) -> Result<SecretUrl, Fault> {
    if url.host().ends_with(".webhook.office.com") || url.host() == "outlook.office.com" {
        let problem = "Office 365 Connectors were switched off in May 2026; in Teams, make a \
                       Workflow from the template \"Send webhook alerts to a channel\" and use \
                       its URL";
        return Err(Fault::new("url", problem));
    }
    Ok(url)
}

fn signing_secret(secret: Option<Secret>) -> Result<Option<Secret>, Fault> {
    if secret.as_ref().is_some_and(|it| it.webhook_key().is_none()) {
        let problem = "it must be \"whsec_\" and then base64; \
                       make one with: echo whsec_$(openssl rand -base64 32)";
        return Err(Fault::new("secret", problem));
    }
    Ok(secret)
}

//! One `[[destinations]]` table: where messages go.

use linewatch_core::commute::Audience;
use linewatch_core::transit::text;
use serde::Deserialize;
use serde_json::{Value, json};

use super::channel::{ChannelKind, DestinationKind, Keys};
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
    Channel {
        kind: &'static dyn ChannelKind,
        keys: Keys,
    },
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
            Self::Channel { kind, keys } => {
                let own = keys.exposed().into_iter();
                own.filter(|(key, _)| kind.keys().contains(key)).collect()
            }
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
            // Only the API stores these.
            Self::Channel { keys, .. } => keys.url.iter_mut().for_each(SecretUrl::mark_as_from_api),
            Self::Teams { .. } => {}
        }
        Some(target)
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Slack { .. } => "slack",
            Self::Teams { .. } => "teams",
            Self::Channel { kind, .. } => kind.name(),
        }
    }

    /// `None` for the Slack and Teams apps.
    pub fn keys(&self) -> Option<&Keys> {
        match self {
            Self::Channel { keys, .. } => Some(keys),
            Self::Slack { .. } | Self::Teams { .. } => None,
        }
    }

    /// For a new signing secret. One that is already stored goes on working.
    pub fn check_secret_length(&self) -> Result<(), Fault> {
        let secret = self.keys().and_then(|keys| keys.secret.as_ref());
        let is_short = secret.is_some_and(Secret::is_guessable);
        let problem = "it must have 16 characters or more after \"whsec_\"; \
                       make one with: echo whsec_$(openssl rand -base64 32)";
        Fault::unless(!is_short, "secret", problem)
    }

    pub fn webhook_url(&self) -> Option<&SecretUrl> {
        self.keys()?.url.as_ref()
    }

    pub fn audience(&self) -> Audience {
        DestinationKind::audience_of(self.kind())
    }

    /// Who is at the other end, without any secret. A new recipient has been told nothing.
    pub fn recipient(&self) -> String {
        match self.webhook_url() {
            Some(url) => format!("{} {}", self.address(), url.digest()),
            None => self.address(),
        }
    }

    /// Its kind, and its `channel` or `to` if it has one.
    pub fn address(&self) -> String {
        match self {
            Self::Slack { channel, .. } => format!("slack {channel}"),
            Self::Teams { conversation, .. } => format!("teams {conversation}"),
            Self::Channel { kind, keys } => match &keys.to {
                Some(to) => format!("{} {to}", kind.name()),
                None => kind.name().to_owned(),
            },
        }
    }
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
    token: Option<Secret>,
    to: Option<String>,
    service_url: Option<SecretUrl>,
    #[serde(default)]
    admin: bool,
}

impl DestinationTable {
    pub(super) fn validate(mut self) -> Result<DestinationConfig, Fault> {
        Fault::check_id(&self.id)?;
        let keys = Keys {
            url: self.url,
            secret: self.secret,
            token: self.token,
            to: self.to.map(|to| to.trim().to_owned()),
        };
        let name = self.kind.0;
        let (target, taken) = match DestinationKind::channel(name) {
            Some(kind) => (channel_target(kind, keys.clone())?, kind.keys()),
            None if name == "slack" => {
                let target = Target::Slack {
                    channel: channel(self.channel.take(), "C0123456789")?,
                    installation: None,
                };
                (target, [].as_slice())
            }
            None => {
                let target = Target::Teams {
                    conversation: channel(self.channel.take(), "19:...@thread.tacv2")?,
                    service_url: self.service_url.take(),
                };
                (target, [].as_slice())
            }
        };
        let of_apps = [
            ("channel", self.channel.is_some()),
            ("service_url", self.service_url.is_some()),
        ];
        let given = keys.exposed().map(|(key, value)| (key, value.is_some()));
        for (key, is_given) in of_apps.into_iter().chain(given) {
            let problem = format!("a {name} destination takes no `{key}`");
            Fault::unless(!is_given || taken.contains(&key), key, problem)?;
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

fn channel_target(kind: &'static dyn ChannelKind, keys: Keys) -> Result<Target, Fault> {
    for (key, value) in keys.exposed() {
        if value.is_none() && kind.keys().first() == Some(&key) {
            let problem = format!("this kind needs a `{key}`");
            return Err(Fault::new("kind", problem).for_missing_key(key));
        }
    }
    kind.check_keys(&keys)?;
    Ok(Target::Channel { kind, keys })
}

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

    /// One that is already stored goes on working, so this is not part of reading a target.
    pub fn check_new_secret(&self) -> Result<(), Fault> {
        let Self::Channel { kind, keys } = self else {
            return Ok(());
        };
        keys.secret
            .iter()
            .try_for_each(|it| kind.check_new_secret(it))
    }

    /// The first of its kind's keys that is stored only encrypted.
    pub fn first_secret_key(&self) -> Option<&'static str> {
        let Self::Channel { kind, .. } = self else {
            return None;
        };
        let secrets = Keys::secret_names();
        kind.keys()
            .iter()
            .copied()
            .find(|key| secrets.contains(key))
    }

    pub fn webhook_url(&self) -> Option<&SecretUrl> {
        self.keys()?.url.as_ref()
    }

    pub fn audience(&self) -> Audience {
        DestinationKind::audience_of(self.kind())
    }

    /// Who is at the other end, without any secret. A new recipient has been told nothing.
    pub fn recipient(&self) -> String {
        let digest = match self {
            Self::Channel { kind, keys } => kind.recipient(keys),
            Self::Slack { .. } | Self::Teams { .. } => None,
        };
        match digest {
            Some(digest) => format!("{} {digest}", self.address()),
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
        let is_required = kind.keys().contains(&key) && !kind.optional_keys().contains(&key);
        if is_required && value.is_none() {
            let problem = format!("this kind needs a `{key}`");
            return Err(Fault::new("kind", problem).for_missing_key(key));
        }
    }
    kind.check_keys(&keys)?;
    Ok(Target::Channel { kind, keys })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A service at a fixed host, with one key for the app and one for the user.
    struct Pager;

    impl ChannelKind for Pager {
        fn name(&self) -> &'static str {
            "pager"
        }

        fn keys(&self) -> &'static [&'static str] {
            &["token", "secret"]
        }

        fn recipient(&self, keys: &Keys) -> Option<String> {
            keys.secret.as_ref().map(|it| it.expose().to_uppercase())
        }
    }

    fn keys(user: Option<&str>) -> Keys {
        Keys {
            token: Some("app".to_owned().into()),
            secret: user.map(|user| user.to_owned().into()),
            ..Keys::default()
        }
    }

    #[test]
    fn a_kind_may_require_several_keys() {
        let fault = channel_target(&Pager, keys(None)).unwrap_err();
        assert!(
            format!("{fault:?}").contains("needs a `secret`"),
            "{fault:?}"
        );
    }

    #[test]
    fn a_kind_with_no_url_has_its_own_recipients_and_rules() {
        let target = channel_target(&Pager, keys(Some("u1"))).unwrap();
        assert_eq!(target.recipient(), "pager U1");
        assert_eq!(target.first_secret_key(), Some("token"));
        assert!(target.check_new_secret().is_ok());
    }

    #[test]
    fn a_corrected_key_is_a_new_credential() {
        let credential = |user| Pager.credential(&keys(Some(user)));
        assert_ne!(credential("u1"), credential("u2"));
    }
}

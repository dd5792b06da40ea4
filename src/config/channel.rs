//! What a channel must provide to be a `kind` of destination, and the list of those that do.
//!
//! Each channel enters itself with `inventory::submit!`, so nothing here imports one. The Slack and
//! Teams apps are not among them, since they also receive, and are installed and removed.

use std::fmt;
use std::sync::LazyLock;

use async_trait::async_trait;
use linewatch_core::commute::{Audience, Placement};
use linewatch_core::delivery::{Label, Next, Pace, SendError};
use linewatch_core::message::Card;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use super::error::Fault;
use super::model::Config;
use super::secret::{Secret, SecretUrl};

const APPS: [&str; 2] = ["slack", "teams"];
/// The one of `Keys` that is stored in the clear, and shown by the API.
const SHOWN_KEY: &str = "to";
pub const DELIVERED: &str = "was delivered";

#[async_trait]
pub trait ChannelKind: Sync {
    /// Its `kind` in the file, the API and the database.
    fn name(&self) -> &'static str;

    /// Those of `Keys` that it takes.
    fn keys(&self) -> &'static [&'static str];

    /// Those of `keys` that may be left out.
    fn optional_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// Tells apart the recipients that `to` does not. It is stored in the clear, so it is a digest.
    fn recipient(&self, keys: &Keys) -> Option<String> {
        keys.url.as_ref().map(SecretUrl::digest)
    }

    /// What the service checks. When the file changes it, a suspension ends.
    fn credential(&self, keys: &Keys) -> String {
        keys.secrets().filter_map(|(_, value)| value).collect()
    }

    /// Never `Threaded`, which is for the apps: `send_card` gives back no id of a message.
    fn audience(&self) -> Audience {
        Audience::Flat
    }

    /// Stored destinations pass through this too, so it must go on accepting what it once did.
    fn check_keys(&self, _keys: &Keys) -> Result<(), Fault> {
        Ok(())
    }

    /// A stricter rule for a `secret` that is not stored yet.
    fn check_new_secret(&self, _secret: &Secret) -> Result<(), Fault> {
        Ok(())
    }

    /// Fails if the rest of the file lacks something that sending needs.
    fn check_settings(&self, _config: &Config) -> Result<(), Fault> {
        Ok(())
    }

    fn pace(&self, _destination: &str, _keys: &Keys) -> Pace {
        Pace::default()
    }

    /// Ends "The test message to ID ...", once the service has taken it.
    fn test_outcome(&self) -> &'static str {
        DELIVERED
    }

    /// Makes one attempt. It is called for every audience but `Machine`.
    ///
    /// The card still holds whatever the feed wrote: `fit::within` cleans it. `post_to_webhook` in
    /// `http` keeps a URL out of a refusal.
    async fn send_card(&self, _to: Recipient<'_>, _card: Outgoing<'_>) -> Result<(), SendError> {
        Err(wrong_content(self.name()))
    }

    /// The same, for `Machine`.
    async fn send_event(
        &self,
        _to: Recipient<'_>,
        _id: &str,
        _body: &str,
    ) -> Result<(), SendError> {
        Err(wrong_content(self.name()))
    }
}

inventory::collect!(&'static dyn ChannelKind);

/// What a destination says about where and how to send. All but `to` are secrets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys {
    pub url: Option<SecretUrl>,
    pub secret: Option<Secret>,
    pub token: Option<Secret>,
    pub to: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Recipient<'a> {
    pub destination: &'a str,
    pub keys: &'a Keys,
    pub config: &'a Config,
    /// For a `url` from the API, it reaches only the addresses that are allowed.
    pub client: &'a reqwest::Client,
}

#[derive(Clone, Copy)]
pub struct Outgoing<'a> {
    pub card: &'a Card,
    pub placement: &'a Placement,
    pub label: &'a Label,
    /// Send plain text: the last try ended in `Next::PlainText`.
    pub plain: bool,
}

impl Keys {
    /// The name and value of each.
    pub(super) fn exposed(&self) -> [(&'static str, Option<&str>); 4] {
        // Names every field, so that a new one does not compile until it is listed.
        let Self {
            url,
            secret,
            token,
            to,
        } = self;
        [
            ("url", url.as_ref().map(|url| url.expose().as_str())),
            ("secret", secret.as_ref().map(Secret::expose)),
            ("token", token.as_ref().map(Secret::expose)),
            ("to", to.as_deref()),
        ]
    }

    fn secrets(&self) -> impl Iterator<Item = (&'static str, Option<&str>)> {
        self.exposed()
            .into_iter()
            .filter(|(key, _)| *key != SHOWN_KEY)
    }

    pub fn secret_names() -> Vec<&'static str> {
        Self::default().secrets().map(|(key, _)| key).collect()
    }
}

impl Recipient<'_> {
    pub fn url(&self) -> Result<&SecretUrl, SendError> {
        let missing = || SendError::refused(Next::Suspend, "the destination has no `url`");
        self.keys.url.as_ref().ok_or_else(missing)
    }
}

pub fn wrong_content(kind: &str) -> SendError {
    let cause = format!("this message is not for a {kind} destination");
    SendError::refused(Next::BackOff, cause)
}

impl PartialEq for dyn ChannelKind {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn ChannelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn channels() -> impl Iterator<Item = &'static dyn ChannelKind> {
    inventory::iter::<&'static dyn ChannelKind>
        .into_iter()
        .copied()
}

/// The name of an app or a channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DestinationKind(pub(super) &'static str);

impl DestinationKind {
    pub fn names() -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let mut names = Vec::from_iter(channels().map(|it| it.name()).chain(APPS));
            names.sort_unstable();
            names
        });
        &NAMES
    }

    /// Their targets are stored as they are, so that they need no `encryption_key`.
    pub fn without_secrets() -> Vec<&'static str> {
        let open = channels().filter(|it| it.keys().iter().all(|key| *key == SHOWN_KEY));
        open.map(|it| it.name()).chain(APPS).collect()
    }

    pub fn audience_of(name: &str) -> Audience {
        match Self::channel(name) {
            Some(channel) => channel.audience(),
            None if APPS.contains(&name) => Audience::Threaded,
            None => Audience::Flat,
        }
    }

    pub(super) fn channel(name: &str) -> Option<&'static dyn ChannelKind> {
        channels().find(|channel| channel.name() == name)
    }
}

impl<'de> Deserialize<'de> for DestinationKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = String::deserialize(deserializer)?;
        let known = Self::names().iter().find(|name| **name == written);
        let unknown = || de::Error::unknown_variant(&written, Self::names());
        known.map(|name| Self(name)).ok_or_else(unknown)
    }
}

impl utoipa::PartialSchema for DestinationKind {
    fn schema() -> RefOr<Schema> {
        let text = ObjectBuilder::new().schema_type(Type::String);
        text.enum_values(Some(Self::names().iter().copied())).into()
    }
}

impl utoipa::ToSchema for DestinationKind {}

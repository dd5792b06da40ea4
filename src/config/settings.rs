//! The tables that set up the process as a whole.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use linewatch_core::transit::Length;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::error::Fault;
use super::secret::{Secret, SecretUrl};

const DEFAULT_RETENTION: Duration = Duration::from_secs(30 * 86_400);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    pub admin_token: Option<Secret>,
    /// Where the outside world reaches this server.
    pub public_url: Option<SecretUrl>,
    /// Lets webhook URLs that arrive by the API reach private addresses.
    pub allow_private_webhooks: bool,
}

impl Server {
    /// The whole address of one of our routes. `path` starts with a slash.
    pub fn public_link(&self, path: &str) -> Option<String> {
        let url = self.public_url.as_ref()?.expose();
        let origin = url.origin().ascii_serialization();
        Some(format!(
            "{origin}{}{path}",
            url.path().trim_end_matches('/')
        ))
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let is_short = self.admin_token.as_ref().is_some_and(Secret::is_guessable);
        let problem = "it must be 16 random characters or more; try: openssl rand -hex 32";
        Fault::unless(!is_short, "admin_token", problem)
    }
}

impl Default for Server {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            admin_token: None,
            public_url: None,
            allow_private_webhooks: false,
        }
    }
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    let written = String::deserialize(deserializer)?;
    let problem = format!("\"{written}\" is not an address such as \"127.0.0.1:8080\"");
    // A name such as `localhost` has several addresses, and IPv4 sorts first.
    let lowest = written.to_socket_addrs().ok().and_then(Iterator::min);
    lowest.ok_or_else(|| D::Error::custom(problem))
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Database {
    pub url: Option<Secret>,
    pub data_dir: Option<PathBuf>,
    /// Encrypts the tokens and URLs that are stored.
    pub encryption_key: Option<Secret>,
    /// What is stored under this key is encrypted anew with `encryption_key` at the start.
    pub previous_encryption_key: Option<Secret>,
    retention: Option<Length>,
}

impl Database {
    /// How long ended incidents and the log of deliveries are kept.
    pub fn retention(&self) -> Duration {
        let retention = self.retention.map_or(DEFAULT_RETENTION, Length::get);
        retention.max(Duration::from_secs(1))
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let key = self.encryption_key.as_ref();
        let is_long_enough = key.is_none_or(|key| key.expose().len() >= 32);
        let problem = "it must be 32 random characters or more; try: openssl rand -hex 32";
        Fault::unless(is_long_enough, "encryption_key", problem)?;
        let lacks_new_key = self.previous_encryption_key.is_some() && key.is_none();
        let problem = "it needs the new `encryption_key` beside it";
        Fault::unless(!lacks_new_key, "previous_encryption_key", problem)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    pub lease: Length,
}

impl Cluster {
    pub(super) fn check(&self) -> Result<(), Fault> {
        Fault::check_at_least_a_second("lease", self.lease)
    }
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            lease: Length::seconds(15),
        }
    }
}

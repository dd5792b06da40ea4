//! The tables that set up the process as a whole.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use linewatch_core::transit::Length;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Secret, SecretUrl};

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
    let found = written
        .to_socket_addrs()
        .ok()
        .and_then(|addresses| addresses.min());
    found.ok_or_else(|| {
        D::Error::custom(format!(
            "\"{written}\" is not an address such as \"127.0.0.1:8080\""
        ))
    })
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Database {
    pub url: Option<Secret>,
    pub data_dir: Option<PathBuf>,
    /// Encrypts the tokens and URLs that are stored.
    pub encryption_key: Option<Secret>,
    retention: Option<Length>,
}

impl Database {
    /// How long ended incidents and the log of deliveries are kept.
    pub fn retention(&self) -> Duration {
        self.retention
            .map_or(Duration::from_secs(30 * 86_400), Length::get)
            .max(Duration::from_secs(1))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    pub lease: Length,
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            lease: Length::seconds(15),
        }
    }
}

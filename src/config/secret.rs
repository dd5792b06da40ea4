//! Values that must reach no log, error, metric or page.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use url::Url;

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// For one in which spaces at the ends count.
    pub(super) fn exactly(value: String) -> Self {
        Self(value)
    }

    /// For a secret that its user makes up, and not one that a service issues.
    pub fn is_guessable(&self) -> bool {
        let chosen = self.0.strip_prefix("whsec_").unwrap_or(&self.0);
        chosen.chars().count() < 16
    }

    /// The bytes of a Standard Webhooks secret.
    pub fn webhook_key(&self) -> Option<Vec<u8>> {
        let encoded = self.0.strip_prefix("whsec_").unwrap_or(&self.0);
        let key = BASE64_STANDARD.decode(encoded).ok()?;
        (!key.is_empty()).then_some(key)
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self(value.trim().to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

/// An http or https URL whose path or query may hold a key. It shows as its host alone.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct SecretUrl {
    url: Url,
    is_from_api: bool,
    /// The parameter in which the catalog has put a key.
    key_parameter: Option<Box<str>>,
}

impl SecretUrl {
    pub fn expose(&self) -> &Url {
        &self.url
    }

    /// Unlike a URL from the file, one from the API may not lead to a private address.
    pub fn is_from_api(&self) -> bool {
        self.is_from_api
    }

    pub(super) fn mark_as_from_api(&mut self) {
        self.is_from_api = true;
    }

    pub(super) fn with_parameter(&self, name: &str, value: &Secret) -> Self {
        let mut url = self.url.clone();
        url.query_pairs_mut().append_pair(name, value.expose());
        Self {
            url,
            key_parameter: Some(name.into()),
            ..*self
        }
    }

    pub(super) fn key_parameter(&self) -> Option<&str> {
        self.key_parameter.as_deref()
    }

    /// With `value` in place of any that the parameter had. The others stay as they were written.
    pub fn with_only(&self, name: &str, value: &str) -> Self {
        let is_another = |pair: &&str| !pair.is_empty() && pair.split('=').next() != Some(name);
        let pairs = self.url.query().unwrap_or_default().split('&');
        let mut url = self.url.clone();
        url.set_query(Some(&Vec::from_iter(pairs.filter(is_another)).join("&")));
        url.query_pairs_mut().append_pair(name, value);
        Self {
            url,
            ..self.clone()
        }
    }

    /// Tells URLs apart without giving one away. A new password makes no new URL.
    pub fn digest(&self) -> String {
        let mut url = self.url.clone();
        let _ = url.set_password(None);
        let digest = digest(&SHA256, url.as_str().as_bytes());
        BASE64_STANDARD.encode(&digest.as_ref()[..15])
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }
}

/// The URL that the file gives, or else `default`.
pub(super) fn url_or<'a>(url: &'a Option<SecretUrl>, default: &'a str) -> &'a str {
    url.as_ref().map_or(default, |url| url.expose().as_str())
}

impl TryFrom<String> for SecretUrl {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match Url::parse(written.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self {
                url,
                is_from_api: false,
                key_parameter: None,
            }),
            Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
                Err("it must start with https:// or http://".into())
            }
            Err(error) => Err(format!("it is not a URL: {error}")),
        }
    }
}

impl fmt::Display for SecretUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.host())
    }
}

impl fmt::Debug for SecretUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

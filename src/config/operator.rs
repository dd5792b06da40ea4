//! One `[[operators]]` table: a feed, and how to fetch and read it.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use super::error::Fault;
use super::{Secret, SecretUrl};
use crate::transit::{Length, Zone};

#[derive(Clone, Debug, PartialEq)]
pub struct OperatorConfig {
    pub id: String,
    pub name: String,
    pub url: SecretUrl,
    pub headers: BTreeMap<String, Secret>,
    pub interval: Length,
    pub timeout: Length,
    pub cadence: Cadence,
    pub reading: Reading,
}

/// What turns a body into alerts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub format: Format,
    pub timezone: Option<Zone>,
    pub language: Option<String>,
    /// The most that a body may hold, after decompression.
    pub max_size: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cadence {
    /// Sleeps what is left of the interval.
    #[default]
    Steady,
    /// Sleeps the whole interval after each fetch.
    Rest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Auto,
    GtfsRt,
}

/// A number of bytes, written as "32MiB".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub usize);

impl Default for Size {
    fn default() -> Self {
        Self(32 << 20)
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let lower = written.trim().to_lowercase();
        let units = [("kib", 1 << 10), ("mib", 1 << 20), ("gib", 1 << 30), ("kb", 1_000), ("mb", 1_000_000)];
        let bytes = units
            .iter()
            .find_map(|(unit, scale)| lower.strip_suffix(unit)?.trim().parse::<usize>().ok()?.checked_mul(*scale));
        bytes
            .filter(|bytes| *bytes > 0)
            .map(Self)
            .ok_or_else(|| format!("\"{written}\" is not a size such as \"32MiB\""))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes if bytes % (1 << 20) == 0 => write!(f, "{} MiB", bytes >> 20),
            bytes => write!(f, "{} KiB", bytes.div_ceil(1 << 10)),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OperatorTable {
    id: String,
    name: Option<String>,
    url: Option<SecretUrl>,
    format: Option<Format>,
    interval: Option<Length>,
    timeout: Option<Length>,
    cadence: Option<Cadence>,
    #[serde(default)]
    headers: BTreeMap<String, Secret>,
    timezone: Option<Zone>,
    language: Option<String>,
    max_size: Option<Size>,
}

impl OperatorTable {
    pub(super) fn validate(self) -> Result<OperatorConfig, Fault> {
        Fault::check_id(&self.id)?;
        let url = self.url.ok_or_else(|| Fault::new("id", "it needs a `url`"))?;
        let interval = self.interval.unwrap_or(Length::seconds(60));
        Fault::unless(interval >= Length::seconds(1), "interval", "it must be 1s or more")?;
        let timeout = self.timeout.unwrap_or(Length::seconds(20));
        Fault::unless(timeout > Length::seconds(0), "timeout", "it must be more than 0s")?;
        for (name, value) in &self.headers {
            let is_token = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            Fault::unless(is_token, "headers", "a header's name holds only letters, digits, `-`, `_` and `.`")?;
            let is_one_line = !value.expose().contains(char::is_control);
            Fault::unless(is_one_line, "headers", format!("the value of {name} holds a line break"))?;
        }
        Ok(OperatorConfig {
            name: self.name.unwrap_or_else(|| self.id.clone()),
            id: self.id,
            url,
            headers: self.headers,
            interval,
            timeout,
            cadence: self.cadence.unwrap_or_default(),
            reading: Reading {
                format: self.format.unwrap_or_default(),
                timezone: self.timezone,
                language: self.language,
                max_size: self.max_size.unwrap_or_default(),
            },
        })
    }
}

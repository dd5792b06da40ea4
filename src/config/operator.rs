//! One `[[operators]]` table: a feed, and how to fetch and read it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use linewatch_core::transit::{Length, Zone};
use serde::Deserialize;

use super::budget::BudgetTable;
use super::error::Fault;
use super::rules::DropPattern;
use super::{Budget, Mapping, Rules, Secret, SecretUrl};

#[derive(Clone, Debug, PartialEq)]
pub struct OperatorConfig {
    pub id: String,
    pub name: String,
    pub url: SecretUrl,
    pub headers: BTreeMap<String, Secret>,
    pub interval: Length,
    pub timeout: Length,
    pub cadence: Cadence,
    pub gtfs: Option<Gtfs>,
    pub budget: Option<Budget>,
    pub reading: Reading,
}

impl OperatorConfig {
    pub fn poll_at(&self, at: jiff::Timestamp) -> linewatch_core::incident::Poll {
        linewatch_core::incident::Poll {
            at,
            interval: self.interval.signed(),
        }
    }
}

/// What turns a body into alerts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub format: Format,
    pub timezone: Option<Zone>,
    pub language: Option<String>,
    /// The most that a body may hold, after decompression.
    pub max_size: Size,
    /// For `Format::Json`.
    pub mapping: Option<Mapping>,
    pub rules: Rules,
}

/// Where an operator's static GTFS is.
#[derive(Clone, Debug, PartialEq)]
pub enum Gtfs {
    Url(SecretUrl),
    /// A zip or a folder.
    Path(PathBuf),
}

impl Gtfs {
    /// A URL, or else a path that starts from `folder`.
    pub fn parse(written: &str, folder: &Path) -> Result<Self, String> {
        if written.contains("://") {
            SecretUrl::try_from(written.to_owned()).map(Self::Url)
        } else {
            Ok(Self::Path(folder.join(written)))
        }
    }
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
    SiriSx,
    /// RSS or Atom
    #[serde(alias = "atom")]
    #[value(alias = "atom")]
    Rss,
    Cta,
    Tfl,
    Bart,
    Wmata,
    /// Any JSON, read by the operator's mapping
    Json,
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
        let units = [
            ("kib", 1 << 10),
            ("mib", 1 << 20),
            ("gib", 1 << 30),
            ("kb", 1_000),
            ("mb", 1_000_000),
        ];
        let bytes = units.iter().find_map(|(unit, scale)| {
            lower
                .strip_suffix(unit)?
                .trim()
                .parse::<usize>()
                .ok()?
                .checked_mul(*scale)
        });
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

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OperatorTable {
    pub id: String,
    pub name: Option<String>,
    pub url: Option<SecretUrl>,
    pub format: Option<Format>,
    pub interval: Option<Length>,
    pub timeout: Option<Length>,
    pub cadence: Option<Cadence>,
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    pub timezone: Option<Zone>,
    pub language: Option<String>,
    pub max_size: Option<Size>,
    pub mapping: Option<Mapping>,
    pub gtfs: Option<Secret>,
    pub budget: Option<BudgetTable>,
    #[serde(default)]
    pub drop: Vec<DropPattern>,
    #[serde(default)]
    pub route_aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub stop_aliases: BTreeMap<String, String>,
}

impl OperatorTable {
    pub(super) fn validate(self, folder: &Path) -> Result<OperatorConfig, Fault> {
        let url = self
            .url
            .ok_or_else(|| Fault::new("id", "it needs a `url`"))?;
        let format = choose_format(self.format.unwrap_or_default(), self.mapping.is_some())?;
        let interval = self.interval.unwrap_or(Length::seconds(60));
        Fault::unless(
            interval >= Length::seconds(1),
            "interval",
            "it must be 1s or more",
        )?;
        let timeout = self.timeout.unwrap_or(Length::seconds(20));
        Fault::unless(
            timeout > Length::seconds(0),
            "timeout",
            "it must be more than 0s",
        )?;
        for (name, value) in &self.headers {
            let is_token = !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            Fault::unless(
                is_token,
                "headers",
                "a header's name holds only letters, digits, `-`, `_` and `.`",
            )?;
            let is_one_line = !value.expose().contains(char::is_control);
            Fault::unless(
                is_one_line,
                "headers",
                format!("the value of {name} holds a line break"),
            )?;
        }
        let gtfs = self
            .gtfs
            .as_ref()
            .map(Secret::expose)
            .filter(|written| !written.is_empty());
        let gtfs = gtfs.map(|written| Gtfs::parse(written, folder));
        Ok(OperatorConfig {
            name: self.name.unwrap_or_else(|| self.id.clone()),
            id: self.id,
            url,
            headers: self.headers,
            interval,
            timeout,
            cadence: self.cadence.unwrap_or_default(),
            gtfs: gtfs.transpose().map_err(|why| Fault::new("gtfs", why))?,
            budget: self
                .budget
                .map(BudgetTable::validate)
                .transpose()
                .map_err(|fault| fault.in_table("budget"))?,
            reading: Reading {
                mapping: self.mapping,
                rules: Rules {
                    drop: self.drop,
                    route_aliases: self.route_aliases,
                    stop_aliases: self.stop_aliases,
                },
                format,
                timezone: self.timezone,
                language: self.language,
                max_size: self.max_size.unwrap_or_default(),
            },
        })
    }
}

/// A mapping alone implies its format.
fn choose_format(written: Format, has_mapping: bool) -> Result<Format, Fault> {
    match (written, has_mapping) {
        (Format::Auto | Format::Json, true) => Ok(Format::Json),
        (_, true) => Err(Fault::new(
            "format",
            "a `mapping` goes only with the format \"json\"",
        )),
        (Format::Json, false) => Err(Fault::new(
            "format",
            "\"json\" needs a `mapping` (see docs/json-mapping.md); for GTFS-Realtime in JSON, use \"gtfs-rt\"",
        )),
        (format, false) => Ok(format),
    }
}

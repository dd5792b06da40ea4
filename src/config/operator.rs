//! One `[[operators]]` table: a feed, and how to fetch and read it.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use linewatch_core::delivery::Bucket;
use linewatch_core::incident::Poll;
use linewatch_core::polling::Cadence;
use linewatch_core::transit::{Length, MissingKey, Network, Zone};
use serde::Deserialize;

use super::alert_feeds::{self, Urls};
use super::budget::BudgetTable;
use super::credit::{self, Credit};
use super::error::{Fault, is_plain_name};
use super::format::Format;
use super::known_secrets::KnownSecrets;
use super::mapping::Mapping;
use super::rules::{DropPattern, Rules, SharedFeed};
use super::secret::{Secret, SecretUrl};
use super::size::Size;
use super::timetable_file::TimetableFile;
use super::trip_feed::{self, TripFeed};

const DEFAULT_TRIP_INTERVAL: Length = Length::seconds(30);

#[derive(Clone, Debug, PartialEq)]
pub struct OperatorConfig {
    pub id: String,
    pub renamed_from: Option<String>,
    pub name: String,
    /// Its feeds of alerts. Empty only if it has `trip_updates`.
    pub urls: Vec<SecretUrl>,
    /// The agencies to keep of shared feeds. Empty keeps all.
    pub agencies: Vec<String>,
    pub headers: BTreeMap<String, Secret>,
    pub interval: Length,
    pub timeout: Length,
    pub cadence: Cadence,
    /// Read together as one timetable. Empty if there is none.
    pub gtfs: Vec<TimetableFile>,
    /// Empty unless there is a `gtfs`.
    pub trip_updates: Vec<TripFeed>,
    pub trip_interval: Length,
    /// The key that would bring the catalog's trip updates.
    pub missing_trip_key: Option<MissingKey>,
    /// The key that would bring the catalog's timetable.
    pub missing_gtfs_key: Option<MissingKey>,
    pub credit: Option<Credit>,
    pub budget: Option<Bucket>,
    pub reading: Reading,
}

impl OperatorConfig {
    /// The hosts of its feeds of alerts, which hold no secret.
    pub fn hosts(&self) -> String {
        let mut hosts = Vec::from_iter(self.urls.iter().map(SecretUrl::host));
        hosts.dedup();
        hosts.join(", ")
    }

    /// Tells sets of `urls` apart, in whatever order, without giving one away.
    pub fn urls_digest(&self) -> String {
        let mut digests = Vec::from_iter(self.urls.iter().map(SecretUrl::digest));
        digests.sort();
        digests.join(" ")
    }

    /// Whether it has a timetable that can be read with no download.
    pub fn has_local_timetable(&self) -> bool {
        !self.gtfs.is_empty() && self.gtfs.iter().all(TimetableFile::is_local)
    }

    pub fn poll_at(&self, at: Timestamp) -> Poll {
        Poll {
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
    /// To be hidden if a body repeats them.
    pub secrets: KnownSecrets,
}

impl Reading {
    /// The zone of local times: the one that is configured, else the timetable's.
    pub fn zone(&self, network: &Network) -> Option<Zone> {
        self.timezone.clone().or_else(|| network.zone())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OperatorTable {
    pub id: String,
    pub renamed_from: Option<String>,
    pub name: Option<String>,
    pub url: Option<Urls>,
    pub agencies: Option<Vec<String>>,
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
    pub gtfs: Option<trip_feed::Written>,
    pub trip_updates: Option<trip_feed::Written>,
    pub trip_interval: Option<Length>,
    pub budget: Option<BudgetTable>,
    pub licence: Option<String>,
    pub credit: Option<credit::Written>,
    #[serde(default)]
    pub drop: Vec<DropPattern>,
    #[serde(default)]
    pub route_aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub stop_aliases: BTreeMap<String, String>,
    #[serde(skip)]
    pub from_catalog: FromCatalog,
}

/// What the catalog adds to a table, beyond the keys that a file can hold.
#[derive(Debug, Default)]
pub(super) struct FromCatalog {
    /// The name of the header in `headers` that carries the catalog's key.
    pub key_header: Option<String>,
    pub limits_pace: bool,
    pub timetable_files: Vec<TimetableFile>,
    pub trip_feeds: Vec<TripFeed>,
    pub missing_trip_key: Option<MissingKey>,
    pub missing_gtfs_key: Option<MissingKey>,
}

impl OperatorTable {
    pub(super) fn validate(self, folder: &Path) -> Result<OperatorConfig, Fault> {
        let Some(Urls(urls)) = self.url.clone() else {
            return Err(Fault::new("id", "it needs a `url`").for_missing_key("url"));
        };
        let format = choose_format(self.format.unwrap_or_default(), self.mapping.is_some())?;
        let interval = self.interval.unwrap_or(Length::seconds(60));
        Fault::check_at_least_a_second("interval", interval)?;
        let timeout = self.timeout.unwrap_or(Length::seconds(20));
        let problem = "it must be more than 0s";
        Fault::unless(timeout > Length::seconds(0), "timeout", problem)?;
        check_headers(&self.headers)?;

        let gtfs = self.timetable_files(&urls, folder)?;
        for file in &gtfs {
            check_headers(&file.headers)?;
        }
        let trip_updates = self.trip_feeds(&urls, folder)?;
        let problem = "it is empty, so the operator needs `trip_updates` and a `gtfs`";
        Fault::unless(!urls.is_empty() || !trip_updates.is_empty(), "url", problem)?;
        let problem = "trip updates are read against a timetable; give the operator a `gtfs`";
        Fault::unless(
            !gtfs.is_empty() || trip_updates.is_empty(),
            "trip_updates",
            problem,
        )?;
        for feed in &trip_updates {
            check_headers(&feed.headers)?;
        }
        let trip_interval = self.trip_interval(interval);
        Fault::check_at_least_a_second("trip_interval", trip_interval)?;

        let budget = self.budget.map(BudgetTable::validate).transpose();
        let budget = budget.map_err(|fault| fault.in_table("budget"))?;
        let name = self.name.unwrap_or_else(|| self.id.clone());
        let licence = self.licence.as_deref();
        let agencies = alert_feeds::agencies(&self.agencies.unwrap_or_default())?;
        let shared_feed = (!agencies.is_empty()).then(|| SharedFeed {
            agencies: agencies.clone(),
            has_timetable: !gtfs.is_empty(),
        });
        let secrets = KnownSecrets::of_feeds(&urls, &self.headers, &trip_updates);
        Ok(OperatorConfig {
            credit: self.credit.and_then(|it| it.credit(&name, licence)),
            name,
            id: self.id,
            renamed_from: self.renamed_from,
            urls,
            agencies,
            headers: self.headers,
            interval,
            timeout,
            cadence: self.cadence.unwrap_or_default(),
            gtfs,
            trip_updates,
            trip_interval,
            missing_trip_key: self.from_catalog.missing_trip_key,
            missing_gtfs_key: self.from_catalog.missing_gtfs_key,
            budget,
            reading: Reading {
                mapping: self.mapping,
                rules: Rules {
                    drop: self.drop,
                    route_aliases: self.route_aliases,
                    stop_aliases: self.stop_aliases,
                    shared_feed,
                },
                format,
                timezone: self.timezone,
                language: self.language,
                max_size: self.max_size.unwrap_or_default(),
                secrets,
            },
        })
    }

    /// Only a timetable with the origin of the alerts gets their headers.
    fn timetable_files(
        &self,
        alerts: &[SecretUrl],
        folder: &Path,
    ) -> Result<Vec<TimetableFile>, Fault> {
        let Some(written) = &self.gtfs else {
            return Ok(self.from_catalog.timetable_files.clone());
        };
        let file = |location| TimetableFile {
            headers: trip_feed::shared_headers(&location, alerts, &self.headers),
            location,
        };
        Ok(written
            .locations("gtfs", folder)?
            .into_iter()
            .map(file)
            .collect())
    }

    /// A feed that the file names gets the file's headers. The catalog's key stays on its origin.
    fn trip_feeds(&self, alerts: &[SecretUrl], folder: &Path) -> Result<Vec<TripFeed>, Fault> {
        let Some(written) = &self.trip_updates else {
            return Ok(self.from_catalog.trip_feeds.clone());
        };
        let mut own_headers = self.headers.clone();
        own_headers.retain(|name, _| self.from_catalog.key_header.as_ref() != Some(name));
        let feed = |location| {
            let mut headers = trip_feed::shared_headers(&location, alerts, &self.headers);
            headers.extend(own_headers.clone());
            TripFeed { location, headers }
        };
        Ok(written
            .locations("trip_updates", folder)?
            .into_iter()
            .map(feed)
            .collect())
    }

    fn trip_interval(&self, interval: Length) -> Length {
        let is_limited = self.budget.is_some() || self.from_catalog.limits_pace;
        match self.trip_interval {
            Some(written) => written,
            None if is_limited && interval > DEFAULT_TRIP_INTERVAL => interval,
            None => DEFAULT_TRIP_INTERVAL,
        }
    }
}

fn check_headers(headers: &BTreeMap<String, Secret>) -> Result<(), Fault> {
    for (name, value) in headers {
        let problem = "a header's name holds only letters, digits, `-`, `_` and `.`";
        Fault::unless(is_plain_name(name), "headers", problem)?;
        let is_one_line = !value.expose().contains(char::is_control);
        let problem = format!("the value of {name} holds a line break");
        Fault::unless(is_one_line, "headers", problem)?;
    }
    Ok(())
}

/// A mapping implies the format "json", and goes with no other.
fn choose_format(written: Format, has_mapping: bool) -> Result<Format, Fault> {
    let problem = match (written, has_mapping) {
        (Format::Auto | Format::Json, true) => return Ok(Format::Json),
        (_, true) => "a `mapping` goes only with the format \"json\"",
        (Format::Json, false) => {
            "\"json\" needs a `mapping` (see docs/json-mapping.md); \
             for GTFS-Realtime in JSON, use \"gtfs-rt\""
        }
        (format, false) => return Ok(format),
    };
    Err(Fault::new("format", problem))
}

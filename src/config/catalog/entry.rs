//! One `[[operators]]` table of the catalog.

use std::path::PathBuf;

use linewatch_core::transit::Length;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::keys::Key;
use super::summary::Summary;
use crate::config::alert_feeds::Urls;
use crate::config::budget::BudgetTable;
use crate::config::credit::{self, Credit};
use crate::config::format::Format;
use crate::config::mapping::Mapping;
use crate::config::rules::DropPattern;
use crate::config::size::Size;
use crate::config::trip_feed::{Headers, Written};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub(super) name: String,
    #[serde(default)]
    other_names: Vec<String>,
    city: Option<String>,
    #[serde(default)]
    other_cities: Vec<String>,
    region: Option<String>,
    country: Option<String>,
    // Looked up on use, so that a zone that this system lacks spoils only its own entry.
    pub(super) timezone: Option<String>,
    pub(super) language: Option<String>,
    #[serde(default)]
    pub(super) url: Urls,
    pub(super) key: Option<Key>,
    pub(super) format: Option<Format>,
    pub(super) mapping: Option<Mapping>,
    #[serde(default)]
    pub(super) drop: Vec<DropPattern>,
    pub(super) gtfs: Option<Written>,
    pub(super) gtfs_key: Option<Key>,
    pub(super) trip_updates: Option<Written>,
    pub(super) trip_key: Option<Key>,
    pub(super) key_url: Option<String>,
    #[serde(default)]
    pub(super) agencies: Vec<String>,
    #[serde(default)]
    pub(super) headers: Headers,
    pub(super) interval: Option<Length>,
    pub(super) trip_interval: Option<Length>,
    pub(super) timeout: Option<Length>,
    pub(super) max_size: Option<Size>,
    pub(super) budget: Option<BudgetTable>,
    pub(super) licence: Option<String>,
    pub(super) credit: Option<credit::Written>,
    /// Where its paths start from.
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

impl Entry {
    pub(super) fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            name: self.name.clone(),
            other_names: self.other_names.clone(),
            city: self.city.clone(),
            other_cities: self.other_cities.clone(),
            region: self.region.clone(),
            country: self.country.clone(),
            url: self.has_alerts().then_some(IgnoredAny),
            key: self.key.clone(),
            trip_key: self.trip_key.clone(),
            gtfs_key: self.gtfs_key.clone(),
            key_url: self.key_url.clone(),
        }
    }

    pub(super) fn credit(&self) -> Option<Credit> {
        let written = self.credit.as_ref()?;
        written.credit(&self.name, self.licence.as_deref())
    }

    pub(super) fn has_alerts(&self) -> bool {
        !self.url.0.is_empty()
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let keys = self.key.iter().chain(&self.gtfs_key).chain(&self.trip_key);
        keys.map(|key| key.variable.as_str())
    }

    pub fn key_url(&self) -> Option<&str> {
        self.key_url.as_deref()
    }

    /// The environment variables that it cannot work without.
    pub fn needed_variables(&self) -> Vec<&str> {
        if self.has_alerts() {
            variables_of([&self.key, &None])
        } else {
            variables_of([&self.trip_key, &self.gtfs_key])
        }
    }

    /// The variables that its timetable needs as well. `None` if it has no timetable.
    pub fn timetable_variables(&self) -> Option<Vec<&str>> {
        self.gtfs.as_ref().filter(|it| !it.is_blank())?;
        Some(self.further_variables([&self.gtfs_key, &None]))
    }

    /// The variables that its live times need as well. `None` if it has no trip updates.
    pub fn trip_variables(&self) -> Option<Vec<&str>> {
        self.trip_updates.as_ref().filter(|it| !it.is_blank())?;
        Some(self.further_variables([&self.trip_key, &self.gtfs_key]))
    }

    fn further_variables<'a>(&self, keys: [&'a Option<Key>; 2]) -> Vec<&'a str> {
        let needed = self.needed_variables();
        let mut variables = variables_of(keys);
        variables.retain(|variable| !needed.contains(variable));
        variables
    }
}

fn variables_of(keys: [&Option<Key>; 2]) -> Vec<&str> {
    let keys = keys.into_iter().flatten();
    let mut variables = Vec::from_iter(keys.map(|key| key.variable.as_str()));
    variables.dedup();
    variables
}

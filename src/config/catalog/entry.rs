//! One `[[operators]]` table of the catalog, and what it fills in for an operator.

use std::path::Path;

use linewatch_core::transit::{Length, Zone};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::credit::{self, Credit};
use super::keys::{Key, Keys, SentIn};
use super::summary::Summary;
use crate::config::alert_feeds::Urls;
use crate::config::budget::BudgetTable;
use crate::config::error::Fault;
use crate::config::operator::{Format, Location, OperatorConfig, OperatorTable};
use crate::config::secret::{Secret, SecretUrl};
use crate::config::timetable_file::TimetableFile;
use crate::config::trip_feed::{self, TripFeed};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    name: String,
    #[serde(default)]
    other_names: Vec<String>,
    city: Option<String>,
    #[serde(default)]
    other_cities: Vec<String>,
    region: Option<String>,
    country: Option<String>,
    // Looked up on use, so that a zone that this system lacks spoils only its own entry.
    timezone: String,
    language: String,
    url: SecretUrl,
    key: Option<Key>,
    format: Option<Format>,
    gtfs: Option<SecretUrl>,
    gtfs_key: Option<Key>,
    #[serde(default)]
    trip_updates: Vec<SecretUrl>,
    trip_key: Option<Key>,
    interval: Option<Length>,
    budget: Option<BudgetTable>,
    key_url: Option<String>,
    licence: Option<String>,
    credit: Option<credit::Written>,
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
            url: Some(IgnoredAny),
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

    /// The operator that its id alone configures.
    pub(super) fn operator(&self, keys: &Keys) -> Result<OperatorConfig, Fault> {
        let mut table = OperatorTable {
            id: self.id.clone(),
            ..OperatorTable::default()
        };
        self.complete(&mut table, keys)?;
        table.validate(Path::new(""))
    }

    pub(super) fn all_variables(&self) -> impl Iterator<Item = &str> {
        let keys = self.key.iter().chain(&self.gtfs_key).chain(&self.trip_key);
        keys.map(|key| key.variable.as_str())
    }

    /// The environment variables that hold its keys.
    pub fn variables(&self) -> Vec<&str> {
        let keys = self.key.iter().chain(&self.gtfs_key);
        let mut names: Vec<&str> = keys.map(|key| key.variable.as_str()).collect();
        names.dedup();
        names
    }

    pub fn has_trip_updates(&self) -> bool {
        !self.trip_updates.is_empty()
    }

    /// The variable that only its trip updates need.
    pub fn trip_variable(&self) -> Option<&str> {
        let name = self.trip_key.as_ref()?.variable.as_str();
        (!self.variables().contains(&name)).then_some(name)
    }

    /// Fills in what `table` leaves out. A key is needed only for the parts that come from here.
    pub(super) fn complete(&self, table: &mut OperatorTable, keys: &Keys) -> Result<(), Fault> {
        table.url = Some(Urls(vec![self.with_key(
            &self.url,
            self.key.as_ref(),
            keys,
        )?]));
        if let Some(key) = &self.key
            && let SentIn::Header(name) = &key.sent_in
            && !trip_feed::has_header(&table.headers, name)
        {
            let value = self.read_key(key, keys)?;
            table.headers.insert(name.clone(), value);
            table.from_catalog.key_header = Some(name.clone());
        }
        if table.gtfs.is_none()
            && let Some(url) = self.gtfs_url(keys)?
        {
            let location = Location::Url(url);
            let headers = trip_feed::shared_headers(
                &location,
                std::slice::from_ref(&self.url),
                &table.headers,
            );
            table.from_catalog.timetable_files = vec![TimetableFile { location, headers }];
        }
        let has_timetable = match &table.gtfs {
            Some(written) => !written.locations("gtfs", Path::new(""))?.is_empty(),
            None => !table.from_catalog.timetable_files.is_empty(),
        };
        if table.trip_updates.is_none() && has_timetable {
            self.add_trip_feeds(table, keys)?;
        }
        if table.timezone.is_none() {
            let zone = self.timezone.parse::<Zone>();
            table.timezone = Some(zone.map_err(|why| Fault::new("id", why))?);
        }
        if table.mapping.is_none() {
            table.format = table.format.or(self.format);
        }
        table.name.get_or_insert_with(|| self.name.clone());
        table.language.get_or_insert_with(|| self.language.clone());
        table.interval = table.interval.or(self.interval);
        table.from_catalog.limits_pace = self.interval.is_some();
        table.budget = table.budget.take().or_else(|| self.budget.clone());
        Ok(())
    }

    /// Without their key there are none, and the alerts still work.
    fn add_trip_feeds(&self, table: &mut OperatorTable, keys: &Keys) -> Result<(), Fault> {
        for url in &self.trip_updates {
            let mut location = Location::Url(url.clone());
            let mut headers = trip_feed::shared_headers(
                &location,
                std::slice::from_ref(&self.url),
                &table.headers,
            );
            let is_needed = |key: &&Key| match &key.sent_in {
                SentIn::Header(name) => !trip_feed::has_header(&headers, name),
                SentIn::Query(_) => true,
            };
            if let Some(key) = self.trip_key.as_ref().filter(is_needed) {
                let Some(value) = keys.value(key)? else {
                    table.from_catalog.missing_trip_key = Some(key.variable.clone());
                    continue;
                };
                match &key.sent_in {
                    SentIn::Header(name) => _ = headers.insert(name.clone(), value),
                    SentIn::Query(name) => {
                        location = Location::Url(url.with_parameter(name, &value))
                    }
                }
            }
            table
                .from_catalog
                .trip_feeds
                .push(TripFeed { location, headers });
        }
        Ok(())
    }

    pub(super) fn gtfs_url(&self, keys: &Keys) -> Result<Option<SecretUrl>, Fault> {
        self.gtfs
            .as_ref()
            .map(|url| self.with_key(url, self.gtfs_key.as_ref(), keys))
            .transpose()
    }

    /// Adds `key` to `url`, if it is one that goes in the query.
    fn with_key(
        &self,
        url: &SecretUrl,
        key: Option<&Key>,
        keys: &Keys,
    ) -> Result<SecretUrl, Fault> {
        if let Some(key) = key
            && let SentIn::Query(name) = &key.sent_in
        {
            return Ok(url.with_parameter(name, &self.read_key(key, keys)?));
        }
        Ok(url.clone())
    }

    fn read_key(&self, key: &Key, keys: &Keys) -> Result<Secret, Fault> {
        keys.value(key)?.ok_or_else(|| {
            let name = &key.variable;
            let mut advice = format!("set the environment variable {name}, or {name}_FILE");
            if let Some(url) = &self.key_url {
                advice += &format!(". Ask for one at {url}");
            }
            Fault::new("id", format!("{} needs an API key; {advice}", self.id))
        })
    }
}

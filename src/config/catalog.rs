//! The operators that an id alone can name, from `config/catalog.toml`.

use std::path::Path;
use std::sync::LazyLock;

use linewatch_core::transit::{Length, Zone, text};
use serde::Deserialize;

use super::alert_feeds::Urls;
use super::budget::BudgetTable;
use super::environment::{self, Environment};
use super::error::{ConfigError, Fault};
use super::operator::{Format, Location, OperatorConfig, OperatorTable};
use super::secret::{Secret, SecretUrl};
use super::timetable_file::TimetableFile;
use super::trip_feed::{self, TripFeed};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub name: String,
    pub city: String,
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
}

/// Where an API key is read from, and where it goes in a request.
#[derive(Debug, Deserialize)]
struct Key {
    variable: String,
    #[serde(flatten)]
    sent_in: SentIn,
}

/// With the name of the header or query parameter.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SentIn {
    Header(String),
    Query(String),
}

pub fn entries() -> &'static [Entry] {
    #[derive(Deserialize)]
    struct File {
        operators: Vec<Entry>,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| {
        toml::from_str(include_str!("../../config/catalog.toml"))
            .expect("a test loads the built-in catalog")
    });
    &FILE.operators
}

/// A table with no `url` takes the rest of its keys from the catalog.
pub(super) fn resolve(
    mut table: OperatorTable,
    folder: &Path,
    environment: Environment,
) -> Result<OperatorConfig, Fault> {
    Fault::check_id(&table.id)?;
    table.name.take_if(|name| name.trim().is_empty());
    if table.url.is_none() {
        let id = &table.id;
        let Some(entry) = find(id) else {
            let hint = suggestion(id);
            let problem = format!("\"{id}\" is not in the catalog, so it needs a `url`{hint}");
            return Err(Fault::new("id", problem));
        };
        entry.complete(&mut table, environment)?;
    }
    table.validate(folder)
}

fn find(id: &str) -> Option<&'static Entry> {
    entries()
        .iter()
        .find(|entry| entry.id.eq_ignore_ascii_case(id))
}

/// The entries whose id, name or city holds every word of `typed`.
pub fn search(typed: &str) -> Vec<&'static Entry> {
    let plain = |text: &str| text::fold(&deunicode::deunicode(text));
    let wanted = plain(typed);
    let matches = |entry: &&Entry| {
        let known = plain(&format!("{} {} {}", entry.id, entry.name, entry.city));
        wanted.split(' ').all(|word| known.contains(word))
    };
    entries().iter().filter(matches).collect()
}

/// Suggests ids for one that is not in the catalog: those of a city of that name, or else those
/// spelt like it.
pub fn suggestion(typed: &str) -> String {
    let found: Vec<String> = search(typed)
        .iter()
        .map(|entry| format!("\"{}\"", entry.id))
        .collect();
    match found.len() {
        1..=5 => format!("; did you mean {}?", found.join(" or ")),
        _ => text::did_you_mean(typed, entries().iter().map(|entry| entry.id.as_str())),
    }
}

/// The operator that `id` alone configures, with its keys from the environment.
/// `None` if the catalog lacks it.
pub fn operator_from_catalog(id: &str) -> Option<Result<OperatorConfig, ConfigError>> {
    let table = OperatorTable {
        id: find(id)?.id.clone(),
        ..OperatorTable::default()
    };
    let operator = resolve(table, Path::new(""), &environment::real);
    Some(operator.map_err(|fault| ConfigError(fault.problem)))
}

/// Where an entry's timetable is. It does not need the feed's key.
/// `None` if the catalog lacks `id`.
pub fn catalog_gtfs(id: &str) -> Option<Result<Vec<TimetableFile>, ConfigError>> {
    let problem = match find(id)?.gtfs_url(&environment::real) {
        Ok(Some(url)) => return Some(Ok(vec![Location::Url(url).into()])),
        Ok(None) => format!("the catalog has no timetable for {id}"),
        Err(fault) => fault.problem,
    };
    Some(Err(ConfigError(problem)))
}

impl Entry {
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
    fn complete(&self, table: &mut OperatorTable, environment: Environment) -> Result<(), Fault> {
        let url = self.with_key(&self.url, self.key.as_ref(), environment)?;
        table.url = Some(Urls(vec![url]));
        if let Some(key) = &self.key
            && let SentIn::Header(name) = &key.sent_in
            && !trip_feed::has_header(&table.headers, name)
        {
            let value = self.read_key(key, environment)?;
            table.headers.insert(name.clone(), value);
            table.from_catalog.key_header = Some(name.clone());
        }
        if table.gtfs.is_none()
            && let Some(url) = self.gtfs_url(environment)?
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
            self.add_trip_feeds(table, environment)?;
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
    fn add_trip_feeds(
        &self,
        table: &mut OperatorTable,
        environment: Environment,
    ) -> Result<(), Fault> {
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
                let Some(value) = key.value(environment)? else {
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

    fn gtfs_url(&self, environment: Environment) -> Result<Option<SecretUrl>, Fault> {
        self.gtfs
            .as_ref()
            .map(|url| self.with_key(url, self.gtfs_key.as_ref(), environment))
            .transpose()
    }

    /// Adds `key` to `url`, if it is one that goes in the query.
    fn with_key(
        &self,
        url: &SecretUrl,
        key: Option<&Key>,
        environment: Environment,
    ) -> Result<SecretUrl, Fault> {
        if let Some(key) = key
            && let SentIn::Query(name) = &key.sent_in
        {
            return Ok(url.with_parameter(name, &self.read_key(key, environment)?));
        }
        Ok(url.clone())
    }

    fn read_key(&self, key: &Key, environment: Environment) -> Result<Secret, Fault> {
        key.value(environment)?.ok_or_else(|| {
            let name = &key.variable;
            let advice = format!("set the environment variable {name}, or {name}_FILE");
            Fault::new("id", format!("{} needs an API key; {advice}", self.id))
        })
    }
}

impl Key {
    /// `None` if its variable is unset or blank.
    fn value(&self, environment: Environment) -> Result<Option<Secret>, Fault> {
        let value = environment::variable(&self.variable, environment);
        let secret = value
            .map_err(|why| Fault::new("id", why))?
            .map(Secret::from);
        Ok(secret.filter(|it| !it.expose().is_empty()))
    }
}

//! The `[catalog]` table, and the file of entries that it may name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::entry::Entry;
use super::keys::Keys;
use crate::config::environment::{self, Environment};
use crate::config::error::{ConfigError, Fault};
use crate::config::operator::OperatorConfig;
use crate::config::{checks, load};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::config) struct CatalogTable {
    pub on_demand: bool,
    pub max_running: Option<usize>,
    pub file: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    operators: Vec<Entry>,
}

/// Every entry is checked now, so that a mistake does not wait for the first person who asks.
pub fn read(path: &Path, environment: Environment) -> Result<Vec<Entry>, ConfigError> {
    let name = path.display().to_string();
    let source = load::read_text(path)?;
    let table = load::parse_toml(&source, &name)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    entries(table, folder, environment).map_err(|fault| fault.in_file(&name, &source))
}

fn entries(
    table: toml::Table,
    folder: &Path,
    environment: Environment,
) -> Result<Vec<Entry>, Fault> {
    let mut file: File = Fault::read(environment::expand(table.into(), environment)?)?;
    let mut ids = HashSet::new();
    let mut operators = Vec::new();
    for (index, entry) in file.operators.iter_mut().enumerate() {
        entry.folder = folder.to_owned();
        let is_new = ids.insert(entry.id.to_ascii_lowercase());
        let operator = Fault::unless(is_new, "id", format!("\"{}\" is used twice", entry.id))
            .and_then(|()| check(entry))
            .map_err(|fault| fault.in_entry("operators", index))?;
        operators.push(Arc::new(operator));
    }
    checks::check_budgets_agree(&operators)?;
    Ok(file.operators)
}

/// The operator that `entry` would configure, given its keys.
pub fn check(entry: &Entry) -> Result<OperatorConfig, Fault> {
    Fault::check_id(&entry.id)?;
    Fault::unless(!entry.name.trim().is_empty(), "name", "it is blank")?;
    let has_timetable = entry.timetable_variables().is_some();
    let has_trips = entry.trip_variables().is_some();
    let problem = "it needs a `url`, or `trip_updates` and a `gtfs`";
    Fault::unless(entry.has_alerts() || has_trips, "id", problem)?;
    let problem = "trip updates are read against a timetable; give the entry a `gtfs`";
    Fault::unless(has_timetable || !has_trips, "trip_updates", problem)?;
    for (name, key, urls, has_urls) in [
        ("key", &entry.key, "url", entry.has_alerts()),
        ("gtfs_key", &entry.gtfs_key, "gtfs", has_timetable),
        ("trip_key", &entry.trip_key, "trip_updates", has_trips),
    ] {
        let problem = format!("it goes with `{urls}`, which the entry lacks");
        Fault::unless(key.is_none() || has_urls, name, problem)?;
    }
    entry.operator(&Keys::read(entry.variables(), &|_| Some("key".into())))
}

//! The `[catalog]` table, and the file of entries that it may name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::entry::Entry;
use super::keys::Keys;
use crate::config::environment::{self, Environment};
use crate::config::error::{ConfigError, Fault};
use crate::config::load;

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
    entries(table, environment).map_err(|fault| fault.in_file(&name, &source))
}

fn entries(table: toml::Table, environment: Environment) -> Result<Vec<Entry>, Fault> {
    let file: File = Fault::read(environment::expand(table.into(), environment)?)?;
    let mut ids = HashSet::new();
    for (index, entry) in file.operators.iter().enumerate() {
        let is_new = ids.insert(entry.id.to_ascii_lowercase());
        Fault::unless(is_new, "id", format!("\"{}\" is used twice", entry.id))
            .and_then(|()| check(entry))
            .map_err(|fault| fault.in_entry("operators", index))?;
    }
    Ok(file.operators)
}

/// Whether `entry` would configure an operator, given its keys.
fn check(entry: &Entry) -> Result<(), Fault> {
    Fault::check_id(&entry.id)?;
    let keys = Keys::read(entry.all_variables(), &|_| Some("key".into()));
    entry.operator(&keys).map(drop)
}

//! The file as far as it has been answered. The real loader judges each answer.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use linewatch_core::commute::Spec;
use toml::{Table, Value};

use crate::config::{self, Config, OperatorConfig};

pub const DESTINATION: &str = "me";
const HEADING: &str = "# Written by `linewatch init`. Edit it freely, and check it with \
                       `linewatch validate`.\n";
/// These keys come first, in the order in which they are read. The rest follow by name.
const KEY_ORDER: [&str; 14] = [
    "id",
    "destination",
    "name",
    "kind",
    "url",
    "operator",
    "routes",
    "stops",
    "from",
    "to",
    "legs",
    "when",
    "back",
    "skip",
];
/// What errors call the file, which is not written yet. Paths in it are absolute.
const NAME: &str = "draft";

#[derive(Clone, Default)]
pub struct Draft {
    catalog: Table,
    /// By id.
    pub operators: BTreeMap<String, Table>,
    pub mail: Table,
    pub destination: Table,
    subscriptions: Vec<Table>,
}

pub fn table<const N: usize>(keys: [(&str, &str); N]) -> Table {
    Table::from_iter(keys.map(|(key, value)| (key.to_owned(), value.into())))
}

impl Draft {
    pub fn new(catalog_file: Option<&Path>) -> Self {
        let catalog = catalog_file.map(|path| table([("file", &path.to_string_lossy())]));
        Self {
            catalog: catalog.unwrap_or_default(),
            ..Self::default()
        }
    }

    /// A configuration in which the conversation may start any operator of the catalog.
    pub fn on_demand(&self) -> Result<Config, String> {
        let mut draft = self.only_catalog();
        draft.catalog.insert("on_demand".into(), true.into());
        draft.load()
    }

    /// What these keys of an `[[operators]]` table would configure.
    pub fn operator(&self, keys: &Table) -> Result<Arc<OperatorConfig>, String> {
        let mut draft = self.only_catalog();
        draft.operators.insert(String::new(), keys.clone());
        Ok(draft.load()?.operators.remove(0))
    }

    fn only_catalog(&self) -> Self {
        Self {
            catalog: self.catalog.clone(),
            ..Self::default()
        }
    }

    pub fn set_commutes<'a>(&mut self, specs: impl Iterator<Item = &'a Spec>) -> Result<()> {
        self.subscriptions.clear();
        for spec in specs {
            let mut keys = Table::try_from(spec)?;
            keys.insert("destination".into(), DESTINATION.into());
            self.subscriptions.push(keys);
        }
        Ok(())
    }

    /// The error is the problem alone: a line and a key mean nothing to whoever answers.
    pub fn load(&self) -> Result<Config, String> {
        let loaded = config::parse(&self.text(), Path::new(NAME), &|name| env::var(name).ok());
        loaded.map_err(|error| {
            let problem = error.0.splitn(3, ": ").last();
            problem.unwrap_or_default().to_owned()
        })
    }

    pub fn text(&self) -> String {
        let mut text = HEADING.to_owned();
        text += &section("[catalog]", &self.catalog);
        text += &section("[mail]", &self.mail);
        for (id, operator) in &self.operators {
            if self.subscriptions.is_empty() || self.follows(id) {
                text += &section("[[operators]]", operator);
            }
        }
        text += &section("[[destinations]]", &self.destination);
        for subscription in &self.subscriptions {
            text += &section("[[subscriptions]]", subscription);
        }
        text
    }

    fn follows(&self, operator: &str) -> bool {
        let is_on_it =
            |keys: &Table| keys.get("operator").and_then(Value::as_str) == Some(operator);
        let legs = self.subscriptions.iter().filter_map(|it| it.get("legs"));
        let legs = legs.filter_map(Value::as_array).flatten();
        let legs = legs.filter_map(Value::as_table);
        self.subscriptions.iter().chain(legs).any(is_on_it)
    }
}

/// Nothing for a table with no keys.
fn section(heading: &str, keys: &Table) -> String {
    if keys.is_empty() {
        return String::new();
    }
    format!("\n{heading}\n{}\n", pairs(keys).join("\n"))
}

fn pairs(keys: &Table) -> Vec<String> {
    let place = |key: &str| KEY_ORDER.iter().position(|it| *it == key);
    let mut keys = Vec::from_iter(keys);
    keys.sort_by_key(|(key, _)| place(key).unwrap_or(usize::MAX));
    let pair = |(key, value)| format!("{key} = {}", written(value));
    keys.into_iter().map(pair).collect()
}

fn written(value: &Value) -> String {
    match value {
        // The loader would take `${` for the start of a variable.
        Value::String(text) => Value::from(text.replace("${", "$${")).to_string(),
        Value::Table(keys) => format!("{{ {} }}", pairs(keys).join(", ")),
        Value::Array(items) if items.iter().any(Value::is_table) => {
            let lines = items.iter().map(|item| format!("  {},\n", written(item)));
            format!("[\n{}]", String::from_iter(lines))
        }
        Value::Array(items) => {
            let items = Vec::from_iter(items.iter().map(written));
            format!("[{}]", items.join(", "))
        }
        other => other.to_string(),
    }
}

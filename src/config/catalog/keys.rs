//! API keys: where an entry reads one from, and where it goes in a request.

use std::collections::HashMap;

use serde::Deserialize;

use crate::config::environment::{self, Environment};
use crate::config::error::Fault;
use crate::config::secret::Secret;

#[derive(Clone, Debug, Deserialize)]
pub struct Key {
    pub variable: String,
    #[serde(flatten)]
    pub sent_in: SentIn,
}

/// With the name of the header or query parameter.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SentIn {
    Header(String),
    Query(String),
}

/// By variable, the keys that were set when the configuration was loaded. One whose file could not
/// be read has the reason, which matters only to the entries that use it.
#[derive(Debug, Default)]
pub struct Keys(HashMap<String, Result<Secret, String>>);

impl Keys {
    pub fn read<'a>(variables: impl Iterator<Item = &'a str>, environment: Environment) -> Self {
        let mut keys = HashMap::new();
        for name in variables {
            let value = environment::variable(name, environment);
            let secret = value.map(|it| it.map(Secret::from));
            let filled = secret.map(|it| it.filter(|secret| !secret.expose().is_empty()));
            keys.extend(filled.transpose().map(|key| (name.to_owned(), key)));
        }
        Self(keys)
    }

    /// `None` if its variable is unset or blank.
    pub fn value(&self, key: &Key) -> Result<Option<Secret>, Fault> {
        let found = self.0.get(&key.variable).cloned();
        found.transpose().map_err(|why| Fault::new("id", why))
    }

    pub fn has(&self, key: &Key) -> bool {
        self.0.get(&key.variable).is_some_and(Result::is_ok)
    }
}

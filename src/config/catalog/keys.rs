//! API keys: where an entry reads one from, and where it goes in a request.

use std::collections::HashMap;

use serde::Deserialize;

use crate::config::environment::{self, Environment};
use crate::config::error::{Fault, is_plain_name};
use crate::config::secret::Secret;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Key {
    pub variable: String,
    pub sent_in: SentIn,
    /// A word that goes before the key, such as "Bearer".
    prefix: Option<String>,
}

/// With the name of the header or query parameter.
#[derive(Clone, Debug)]
pub enum SentIn {
    Header(String),
    Query(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    variable: String,
    header: Option<String>,
    query: Option<String>,
    prefix: Option<String>,
}

impl TryFrom<Written> for Key {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        if !environment::is_name(&written.variable) {
            return Err("`variable` is the name of an environment variable, such as \"METRO_KEY\"");
        }
        let sent_in = match (written.header, written.query) {
            (Some(name), None) if is_plain_name(&name) => SentIn::Header(name),
            (None, Some(name)) if !name.is_empty() => SentIn::Query(name),
            _ => return Err("it needs the name of either a `header` or a `query` parameter"),
        };
        Ok(Self {
            variable: written.variable,
            sent_in,
            prefix: written.prefix,
        })
    }
}

impl Key {
    /// A variable that holds the prefix too does not get it twice.
    fn with_prefix(&self, value: Secret) -> Secret {
        let first_word = value.expose().split_once(' ').map(|(word, _)| word);
        match &self.prefix {
            Some(prefix) if !first_word.is_some_and(|it| it.eq_ignore_ascii_case(prefix)) => {
                format!("{prefix} {}", value.expose()).into()
            }
            _ => value,
        }
    }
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

    /// As it is sent. `None` if its variable is unset or blank.
    pub fn value(&self, key: &Key) -> Result<Option<Secret>, Fault> {
        let found = self.0.get(&key.variable).cloned().transpose();
        let value = found.map_err(|why| Fault::new("id", why))?;
        Ok(value.map(|value| key.with_prefix(value)))
    }

    pub fn has(&self, key: &Key) -> bool {
        self.0.get(&key.variable).is_some_and(Result::is_ok)
    }
}

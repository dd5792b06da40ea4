//! An operator's own corrections to its feed.

use std::collections::BTreeMap;

use regex_lite::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub drop: Vec<DropPattern>,
    /// From the feed's id to the static GTFS's.
    pub route_aliases: BTreeMap<String, String>,
    pub stop_aliases: BTreeMap<String, String>,
}

/// A regular expression that ignores letter case.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct DropPattern(Regex);

impl DropPattern {
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

impl PartialEq for DropPattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl TryFrom<String> for DropPattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let pattern = RegexBuilder::new(&written).case_insensitive(true).build();
        let pattern =
            pattern.map_err(|error| format!("it is not a regular expression: {error}"))?;
        if pattern.is_match("") {
            Err("it would drop every alert".into())
        } else {
            Ok(Self(pattern))
        }
    }
}

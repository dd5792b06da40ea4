//! An operator's own corrections to its feed.

use std::collections::BTreeMap;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// A pattern that compiles to more than this is refused.
const MAX_PATTERN_BYTES: usize = 10 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub drop: Vec<DropPattern>,
    /// From the feed's id to the timetable's.
    pub route_aliases: BTreeMap<String, String>,
    pub stop_aliases: BTreeMap<String, String>,
    /// Set if the operator has `agencies`.
    pub shared_feed: Option<SharedFeed>,
}

/// What to keep of a feed that several agencies share.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedFeed {
    pub agencies: Vec<String>,
    /// One is configured, so what only it can place waits until it has loaded.
    pub has_timetable: bool,
}

/// A regular expression that ignores letter case, in any alphabet.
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
        let pattern = RegexBuilder::new(&written)
            .case_insensitive(true)
            .size_limit(MAX_PATTERN_BYTES)
            .build()
            .map_err(|error| describe(&error))?;
        if pattern.is_match("") {
            Err("it would drop every alert".into())
        } else {
            Ok(Self(pattern))
        }
    }
}

fn describe(error: &regex::Error) -> String {
    // The lines before the last draw the pattern, which the configuration's error shows already.
    let message = error.to_string();
    let cause = message.lines().last().unwrap_or_default();
    let cause = cause.trim_start_matches("error: ");
    format!("it is not a regular expression: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(written: &str) -> Result<DropPattern, String> {
        written.to_owned().try_into()
    }

    #[test]
    fn letter_case_and_words_follow_unicode() {
        assert!(pattern("^übung").unwrap().is_match("ÜBUNG am Gleis 2"));
        assert!(pattern(r"\bтест\b").unwrap().is_match("Это ТЕСТ"));
        assert!(!pattern(r"\btest\b").unwrap().is_match("Testé"));
    }

    #[test]
    fn a_bad_or_huge_pattern_is_refused_in_one_line() {
        for (written, cause) in [("(a", "unclosed group"), ("(a{1000}){1000}", "size limit")] {
            let error = pattern(written).unwrap_err();
            assert!(error.contains(cause) && !error.contains('\n'), "{error}");
        }
    }
}

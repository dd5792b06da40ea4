//! The `[operators.mapping]` table: where an operator's own JSON keeps each part of an alert.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::date;
use jiff::fmt::strtime;
use linewatch_core::transit::Effect;
use serde::Deserialize;
use url::Url;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    pub list: Paths,
    pub error: Option<Paths>,
    pub id: Option<Paths>,
    pub header: Paths,
    pub description: Option<Paths>,
    pub routes: Option<Paths>,
    pub stops: Option<Paths>,
    /// Splits a text that holds several route or stop ids.
    pub separator: Option<String>,
    /// A flag that says that the whole operator is affected.
    pub everywhere: Option<Paths>,
    pub start: Option<Paths>,
    pub end: Option<Paths>,
    #[serde(default)]
    pub time_format: TimeFormats,
    pub url: Option<Paths>,
    pub url_base: Option<UrlBase>,
    pub effect: Option<Paths>,
    #[serde(default)]
    pub effects: BTreeMap<String, Effect>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    fn into_list(self) -> Vec<String> {
        match self {
            Self::One(text) => vec![text],
            Self::Several(texts) => texts,
        }
    }
}

/// One or more places in a document, each as the keys that lead to it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Texts")]
pub struct Paths(pub Vec<Vec<String>>);

impl TryFrom<Texts> for Paths {
    type Error = String;

    fn try_from(written: Texts) -> Result<Self, String> {
        let paths: Vec<_> = written
            .into_list()
            .iter()
            .map(|path| keys(path.trim()))
            .collect::<Result<_, _>>()?;
        if paths.is_empty() {
            Err("it needs at least one path".to_owned())
        } else {
            Ok(Self(paths))
        }
    }
}

fn keys(path: &str) -> Result<Vec<String>, String> {
    if path == "." {
        return Ok(Vec::new());
    }
    let keys: Vec<String> = path.split('.').map(String::from).collect();
    if keys
        .iter()
        .any(|key| key.is_empty() || key == "$" || key.contains(['[', '*']))
    {
        return Err(format!(
            "\"{path}\" is not a path: join keys with dots, as in \"lines.name\", \
             or write \".\" for the top"
        ));
    }
    Ok(keys)
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |keys: &Vec<String>| {
            if keys.is_empty() {
                "`.`".to_owned()
            } else {
                format!("`{}`", keys.join("."))
            }
        };
        f.write_str(&self.0.iter().map(quoted).collect::<Vec<_>>().join(" or "))
    }
}

/// Patterns in the manner of strptime.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Texts")]
pub struct TimeFormats(pub Vec<String>);

impl TryFrom<Texts> for TimeFormats {
    type Error = String;

    fn try_from(written: Texts) -> Result<Self, String> {
        let patterns = written.into_list();
        match patterns.iter().find(|pattern| !keeps_the_date(pattern)) {
            Some(bad) => Err(format!(
                "\"{bad}\" is not a time format with a year, month and day, \
                 such as \"%d.%m.%Y %H:%M\""
            )),
            None => Ok(Self(patterns)),
        }
    }
}

fn keeps_the_date(pattern: &str) -> bool {
    let day = date(2020, 11, 23);
    let written = day
        .in_tz("UTC")
        .and_then(|time| strtime::format(pattern, &time));
    written
        .and_then(|text| strtime::parse(pattern, text)?.to_date())
        .is_ok_and(|read| read == day)
}

/// What relative links are relative to.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct UrlBase(pub Url);

impl TryFrom<String> for UrlBase {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&written)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("it must be an http(s) URL")
    }
}

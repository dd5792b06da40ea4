//! What is wrong with a configuration, where, and the likely fix.

use std::fmt;

use linewatch_core::transit::text;
use toml::de::{DeTable, DeValue};

/// Never quotes the file, whose lines may hold secrets.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

#[derive(Clone, Debug)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// A problem at a path of keys, not yet placed in a file.
#[derive(Debug)]
pub struct Fault {
    pub path: Vec<Step>,
    pub problem: String,
}

impl Fault {
    pub fn new(key: &str, problem: impl Into<String>) -> Self {
        Self {
            path: vec![Step::Key(key.to_owned())],
            problem: problem.into(),
        }
    }

    pub fn unless(is_fine: bool, key: &str, problem: impl Into<String>) -> Result<(), Self> {
        if is_fine {
            Ok(())
        } else {
            Err(Self::new(key, problem))
        }
    }

    /// Ids appear in URLs, metrics and commands.
    pub fn check_id(id: &str) -> Result<(), Self> {
        let is_plain = (1..=64).contains(&id.len())
            && id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        Self::unless(
            is_plain,
            "id",
            "an id is 1 to 64 letters, digits, `-`, `_` or `.`",
        )
    }

    pub fn under(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub fn in_table(self, table: &str) -> Self {
        self.under(Step::Key(table.to_owned()))
    }

    pub fn in_entry(self, list: &str, index: usize) -> Self {
        self.under(Step::Index(index)).in_table(list)
    }

    /// Reads keys as the file's are read, with the same errors.
    pub fn read<T: serde::de::DeserializeOwned>(keys: serde_json::Value) -> Result<T, Self> {
        serde_path_to_error::deserialize(keys)
            .map_err(|error| Self::from_serde(error.path(), &error.inner().to_string()))
    }

    fn from_serde(path: &serde_path_to_error::Path, message: &str) -> Self {
        use serde_path_to_error::Segment;
        let steps = path.iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } => Some(Step::Key(key.clone())),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        Self {
            path: steps.collect(),
            problem: reword(message),
        }
    }

    pub fn place(self, file: &str, source: &str) -> ConfigError {
        let line =
            offset_of(&self.path, source).map(|offset| format!(":{}", line_at(source, offset)));
        ConfigError(format!("{file}{}: {self}", line.unwrap_or_default()))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.path.iter().enumerate() {
            match step {
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        write!(
            f,
            "{}{}",
            if self.path.is_empty() { "" } else { ": " },
            self.problem
        )
    }
}

pub fn line_at(source: &str, offset: usize) -> usize {
    source
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

/// Where the deepest part of `path` that is in the file starts.
fn offset_of(path: &[Step], source: &str) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(source).ok()?.into_inner());
    let (mut value, mut offset) = (&root, None);
    for step in path {
        let child = match step {
            Step::Key(key) => value.get(key.as_str()),
            Step::Index(index) => value.get(*index),
        };
        let Some(child) = child else { break };
        (value, offset) = (child.get_ref(), Some(child.span().start));
    }
    offset
}

/// Puts serde's messages in the file's terms, with a suggestion, and without a value that could be a secret.
fn reword(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let choices =
        |found: &str, known: &[&str]| match text::did_you_mean(found, known.iter().copied()) {
            hint if hint.is_empty() => format!("; it can be {}", known.join(", ")),
            hint => hint,
        };
    match (quoted.split_first(), message.rsplit_once(", expected ")) {
        (Some((key, known)), _) if message.starts_with("unknown field") => {
            format!("unknown key{}", choices(key, known))
        }
        (Some((value, known)), _) if message.starts_with("unknown variant") => {
            format!(
                "\"{}\" is not known{}",
                text::shorten(value, 24),
                choices(value, known)
            )
        }
        (Some((key, _)), _) if message.starts_with("missing field") => {
            format!("the key `{key}` is missing")
        }
        (_, Some((_, expected))) if message.starts_with("invalid type") => match expected {
            "a sequence" if message.contains(": map") => {
                "it must be a list of tables, headed with [[double brackets]]".into()
            }
            "a sequence" => "it must be a list, such as [\"a\", \"b\"]".into(),
            "a string" => "it must be text in quotes".into(),
            "a boolean" => "it must be true or false, without quotes".into(),
            table if table.starts_with("struct") || table == "a map" => {
                "it must be a table of keys".into()
            }
            other => format!("it must be {other}"),
        },
        _ => message.to_owned(),
    }
}

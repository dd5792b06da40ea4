//! What is wrong with a configuration, where, and the likely fix.

use std::fmt;

use linewatch_core::transit::{Length, text};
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

/// A problem with one key, whether it came from the file or from the API.
#[derive(Debug)]
pub struct Fault {
    /// The keys and indexes that lead to where the file shows the problem.
    path: Vec<Step>,
    /// A key that should be there. It has no line in the file, so `path` leads to one near it.
    missing_key: Option<String>,
    pub problem: String,
}

impl Fault {
    pub fn new(key: &str, problem: impl Into<String>) -> Self {
        Self::without_key(problem).in_table(key)
    }

    /// For a key of a subscription, which may be in one of its legs: `legs[1].from`.
    pub(super) fn in_subscription(key: &str, problem: impl Into<String>) -> Self {
        let in_leg = key.strip_prefix("legs[").and_then(|it| it.split_once("]."));
        if let Some((index, key)) = in_leg
            && let Ok(index) = index.parse()
        {
            return Self::new(key, problem).in_entry("legs", index);
        }
        Self::new(key, problem)
    }

    pub(super) fn without_key(problem: impl Into<String>) -> Self {
        Self {
            path: Vec::new(),
            missing_key: None,
            problem: problem.into(),
        }
    }

    pub(super) fn for_missing_key(mut self, key: &str) -> Self {
        self.missing_key = Some(key.to_owned());
        self
    }

    /// Fails with `problem` unless `is_fine`.
    pub fn unless(is_fine: bool, key: &str, problem: impl Into<String>) -> Result<(), Self> {
        if is_fine {
            Ok(())
        } else {
            Err(Self::new(key, problem))
        }
    }

    /// Ids appear in URLs, metrics and commands, so they must need no escaping.
    pub(super) fn check_id(id: &str) -> Result<(), Self> {
        let problem = "an id is 1 to 64 letters, digits, `-`, `_` or `.`";
        Self::unless(id.len() <= 64 && is_plain_name(id), "id", problem)
    }

    pub(super) fn check_at_least_a_second(key: &str, length: Length) -> Result<(), Self> {
        Self::unless(length >= Length::seconds(1), key, "it must be 1s or more")
    }

    pub(super) fn under(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub(super) fn in_table(self, table: &str) -> Self {
        self.under(Step::Key(table.to_owned()))
    }

    pub(super) fn in_entry(self, list: &str, index: usize) -> Self {
        self.under(Step::Index(index)).in_table(list)
    }

    /// For a fault in a piece of a list, when so many entries come before that piece.
    pub(super) fn after_entries(mut self, count: usize) -> Self {
        if let Some(Step::Index(index)) = self.path.get_mut(1) {
            *index += count;
        }
        self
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
        let mut fault = reword(message);
        fault.path = steps.collect();
        fault
    }

    /// The key to correct, such as `when[1]`, if the problem is with one key.
    pub fn key(&self) -> Option<String> {
        self.missing_key.clone().or_else(|| self.written_path())
    }

    fn written_path(&self) -> Option<String> {
        let mut written = String::new();
        for (position, step) in self.path.iter().enumerate() {
            match step {
                Step::Key(key) if position == 0 => written += key,
                Step::Key(key) => written += &format!(".{key}"),
                Step::Index(index) => written += &format!("[{index}]"),
            }
        }
        (!self.path.is_empty()).then_some(written)
    }

    /// Adds the file's name, and the line of `source` that holds the key.
    pub(super) fn in_file(self, file: &str, source: &str) -> ConfigError {
        let offset = parse_with_offsets(source).and_then(|root| self.offset_in(&root));
        self.on_line(file, offset.map(|offset| line_at(source, offset)))
    }

    pub(super) fn on_line(self, file: &str, line: Option<usize>) -> ConfigError {
        ConfigError(match line {
            Some(line) => format!("{file}:{line}: {self}"),
            None => format!("{file}: {self}"),
        })
    }

    /// Where the deepest part of its path that is in the document starts.
    pub(super) fn offset_in(&self, root: &DeValue) -> Option<usize> {
        let mut value = root;
        let mut offset = None;
        for step in &self.path {
            let child = match step {
                Step::Key(key) => value.get(key.as_str()),
                Step::Index(index) => value.get(*index),
            };
            let Some(child) = child else { break };
            value = child.get_ref();
            offset = Some(child.span().start);
        }
        offset
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.written_path() {
            Some(path) => write!(f, "{path}: {}", self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

/// Whether `name` is made of letters, digits, `-`, `_` and `.`.
pub fn is_plain_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

pub fn line_at(source: &str, offset: usize) -> usize {
    let before = source.bytes().take(offset);
    1 + before.filter(|byte| *byte == b'\n').count()
}

/// The values of a document, each with its place in it.
pub(super) fn parse_with_offsets(source: &str) -> Option<DeValue<'_>> {
    Some(DeValue::Table(DeTable::parse(source).ok()?.into_inner()))
}

/// Puts one of serde's messages in the file's terms, and leaves out values that could be secrets.
/// serde gives its errors only as text, with the names in backticks.
fn reword(message: &str) -> Fault {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let found = quoted.next().unwrap_or_default();
    let known: Vec<&str> = quoted.collect();

    if message.starts_with("missing field") {
        return Fault::without_key(format!("the key `{found}` is missing")).for_missing_key(found);
    }
    let problem = if message.starts_with("unknown field") {
        format!("unknown key{}", suggest(found, &known))
    } else if message.starts_with("unknown variant") {
        let value = text::shorten(found, 24);
        format!("\"{value}\" is not known{}", suggest(found, &known))
    } else if message.starts_with("invalid type")
        && let Some((given, expected)) = message.rsplit_once(", expected ")
    {
        format!("it must be {}", describe_type(expected, given))
    } else if message.starts_with("invalid value: integer") {
        "the number is out of range".to_owned()
    } else {
        message.to_owned()
    };
    Fault::without_key(problem)
}

/// The names that are like `found`, or else all of them.
fn suggest(found: &str, known: &[&str]) -> String {
    let hint = text::did_you_mean(found, known.iter().copied());
    if hint.is_empty() {
        format!("; it can be {}", known.join(", "))
    } else {
        hint
    }
}

fn describe_type<'a>(expected: &'a str, given: &str) -> &'a str {
    match expected {
        "a sequence" if given.contains(": map") => {
            "a list of tables, headed with [[double brackets]]"
        }
        "a sequence" => "a list, such as [\"a\", \"b\"]",
        "a string" => "text in quotes",
        "a boolean" => "true or false, without quotes",
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number, without quotes",
        table if table.starts_with("struct") || table == "a map" => "a table of keys",
        other => other,
    }
}

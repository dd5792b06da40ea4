//! `${NAME}` in any string reads the environment, or the file named by `NAME_FILE`. `$${` is a literal `${`.

use serde_json::Value;

use super::error::{Fault, Step};

/// Looks a variable up. Tests pass their own.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn real(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub fn variable(name: &str, environment: Environment) -> Result<Option<String>, String> {
    let set = |name: &str| environment(name).filter(|value| !value.is_empty());
    match (set(name), set(&format!("{name}_FILE"))) {
        (Some(value), _) => Ok(Some(value)),
        (None, Some(path)) => match std::fs::read_to_string(&path) {
            Ok(content) => Ok(Some(content.trim().to_owned())),
            Err(error) => Err(format!(
                "{name}_FILE names {path}, which cannot be read: {error}"
            )),
        },
        (None, None) => Ok(None),
    }
}

/// Expands every string in a TOML value. The result is JSON, in which a bare TOML date is a string like any other.
pub fn expand(value: toml::Value, environment: Environment) -> Result<Value, Fault> {
    Ok(match value {
        toml::Value::String(text) => expand_text(&text, environment)
            .map_err(|problem| Fault {
                path: Vec::new(),
                problem,
            })?
            .into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => {
            let item = |(index, item)| {
                expand(item, environment).map_err(|fault| fault.under(Step::Index(index)))
            };
            items
                .into_iter()
                .enumerate()
                .map(item)
                .collect::<Result<_, _>>()?
        }
        toml::Value::Table(table) => {
            let entry = |(key, item): (String, _)| match expand(item, environment) {
                Ok(item) => Ok((key, item)),
                Err(fault) => Err(fault.in_table(&key)),
            };
            Value::Object(table.into_iter().map(entry).collect::<Result<_, _>>()?)
        }
    })
}

pub fn expand_text(text: &str, environment: Environment) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded += before;
            expanded += "${";
            rest = after;
            continue;
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (name, after) = after
            .split_once('}')
            .filter(|(name, _)| is_name(name))
            .ok_or("`${` must be followed by a variable's name and `}`; for a literal one, write `$${`")?;
        let value = variable(name, environment)?;
        expanded += before;
        expanded += &value.ok_or_else(|| {
            format!("the environment variable {name} is not set; set it, or {name}_FILE")
        })?;
        rest = after;
    }
    Ok(expanded + rest)
}

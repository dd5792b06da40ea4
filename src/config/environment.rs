//! `${NAME}` in any string reads the environment, or the file named by `NAME_FILE`.
//! `$${` is a literal `${`.

use serde_json::{Map, Value};

use super::error::{Fault, Step};

/// Looks a variable up. Tests pass their own.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn real(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// The value of `name`, or else what is in the file that `NAME_FILE` names. Empty counts as unset.
pub fn variable(name: &str, environment: Environment) -> Result<Option<String>, String> {
    let lookup = |name: &str| environment(name).filter(|value| !value.is_empty());
    if let Some(value) = lookup(name) {
        return Ok(Some(value));
    }
    let Some(path) = lookup(&format!("{name}_FILE")) else {
        return Ok(None);
    };
    let content = std::fs::read_to_string(&path)
        .map_err(|error| format!("{name}_FILE names {path}, which cannot be read: {error}"))?;
    Ok(Some(content.trim().to_owned()))
}

/// Expands every string in a TOML value. The result is JSON, in which a TOML date is a string.
pub fn expand(value: toml::Value, environment: Environment) -> Result<Value, Fault> {
    Ok(match value {
        toml::Value::String(text) => {
            Value::String(expand_text(&text, environment).map_err(Fault::without_key)?)
        }
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => {
            let mut expanded = Vec::new();
            for (index, item) in items.into_iter().enumerate() {
                let item = expand(item, environment);
                expanded.push(item.map_err(|fault| fault.under(Step::Index(index)))?);
            }
            Value::Array(expanded)
        }
        toml::Value::Table(table) => {
            let mut expanded = Map::new();
            for (key, item) in table {
                let item = expand(item, environment).map_err(|fault| fault.in_table(&key))?;
                expanded.insert(key, item);
            }
            Value::Object(expanded)
        }
    })
}

fn expand_text(text: &str, environment: Environment) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded += before;
            expanded += "${";
            rest = after;
            continue;
        }
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            let problem = "`${` must be followed by a variable's name and `}`; \
                           for a literal one, write `$${`";
            return Err(problem.to_owned());
        };
        let unset =
            || format!("the environment variable {name} is not set; set it, or {name}_FILE");
        expanded += before;
        expanded += &variable(name, environment)?.ok_or_else(unset)?;
        rest = after;
    }
    Ok(expanded + rest)
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

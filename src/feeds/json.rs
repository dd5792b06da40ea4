//! Parses a JSON body within limits, and takes values out of JSON that is loose about their types.

use std::slice;

use serde_json::Value;

use super::error::FeedError;

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 1_000_000;
const MAX_OBJECTS: usize = 200_000;

pub fn parse(text: &str) -> Result<Value, FeedError> {
    check_limits(text)?;
    serde_json::from_str(text).map_err(syntax_error)
}

/// Leaves out the parser's own message, which may quote the body.
pub fn syntax_error(error: serde_json::Error) -> FeedError {
    if error.is_eof() {
        return FeedError::Damaged("JSON");
    }
    FeedError::InvalidJson {
        line: error.line(),
        column: error.column(),
    }
}

/// Runs before parsing, since a tree of values takes many times the memory of its text.
fn check_limits(text: &str) -> Result<(), FeedError> {
    let mut depth = 0_usize;
    let mut values = 0;
    let mut objects = 0;
    let mut in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => continue,
            b'{' | b'[' => {
                depth += 1;
                values += 1;
                objects += usize::from(byte == b'{');
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => continue,
        }
        let limits = [
            (depth, MAX_DEPTH, "levels of nesting"),
            (values, MAX_VALUES, "values"),
            (objects, MAX_OBJECTS, "objects"),
        ];
        if let Some((_, limit, what)) = limits.into_iter().find(|(count, limit, _)| count > limit) {
            return Err(FeedError::OverLimit("JSON", limit, what));
        }
    }
    Ok(())
}

/// An object's member, in any letter case, or null.
pub fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let in_other_case = || {
        object
            .as_object()?
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    };
    object
        .get(name)
        .or_else(in_other_case)
        .unwrap_or(&Value::Null)
}

/// A list, which may be absent or written as its only item.
pub fn items(list: &Value) -> &[Value] {
    match list {
        Value::Null => &[],
        Value::Array(items) => items,
        only => slice::from_ref(only),
    }
}

/// A string or number that is not blank. JSON that was made from XML wraps some in an object.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        // 7.0 is the id 7.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| number.to_string())
        }
        Value::Number(number) => Some(number.to_string()),
        Value::Object(members) => text(members.get("#cdata-section").or(members.get("#text"))?),
        _ => None,
    }
}

pub fn field(object: &Value, name: &str) -> Option<String> {
    text(member(object, name))
}

pub fn is_set(flag: &Value) -> bool {
    *flag == true
        || text(flag)
            .is_some_and(|text| ["1", "true", "yes"].contains(&text.to_lowercase().as_str()))
}

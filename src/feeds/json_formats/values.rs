//! Takes values out of JSON that is loose about their types.

use std::slice;

use serde_json::Value;

use crate::feeds::normal::Translation;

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

pub fn untagged(text: Option<String>) -> Vec<Translation> {
    text.into_iter()
        .map(|text| Translation {
            text,
            language: String::new(),
        })
        .collect()
}

//! Parses a JSON body within limits, and takes values out of JSON that is loose about their types.

use std::slice;

use serde_json::{Map, Value};

use super::error::FeedError;
use super::json_split::{self, Fault};

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 1_000_000;
const MAX_OBJECTS: usize = 200_000;

/// The member that marks a malformed entry, and holds its text.
const MALFORMED: &str = "\0malformed";

/// Parses each entry on its own, so that a malformed one costs only itself: see [`is_malformed`].
///
/// Entries are the items of the outermost arrays, unless one of the paths in `lists` leads further.
pub fn parse(text: &str, lists: &[Vec<String>]) -> Result<Value, FeedError> {
    check_limits(text)?;
    let paths: Vec<&[String]> = lists.iter().map(Vec::as_slice).collect();
    around_entries(text.trim_ascii(), &paths).map_err(|fault| syntax_error(text, &fault))
}

/// `paths` holds what is left of each path that leads here.
fn around_entries<'a>(text: &'a str, paths: &[&[String]]) -> Result<Value, Fault<'a>> {
    let leads_further = paths.iter().any(|keys| !keys.is_empty());
    if text.starts_with('[') {
        let items = json_split::items(text)?.into_iter();
        if !leads_further {
            return Ok(items.map(entry).collect());
        }
        let inner = Vec::from_iter(paths.iter().copied().map(past_index));
        return items.map(|item| around_entries(item, &inner)).collect();
    }
    if !text.starts_with('{') {
        return serde_json::from_str(text).map_err(|_| Fault::Invalid(text));
    }
    // A list of one, written as its only item.
    if !paths.is_empty() && !leads_further {
        return Ok(entry(text));
    }
    let mut object = Map::new();
    for (name, value) in json_split::members(text)? {
        let inner = Vec::from_iter(paths.iter().filter_map(|keys| past_key(keys, &name)));
        object.insert(name, around_entries(value, &inner)?);
    }
    Ok(Value::Object(object))
}

fn past_key<'a>(keys: &'a [String], name: &str) -> Option<&'a [String]> {
    let (first, rest) = keys.split_first()?;
    first.eq_ignore_ascii_case(name).then_some(rest)
}

fn past_index(keys: &[String]) -> &[String] {
    match keys {
        [first, rest @ ..] if first.parse::<usize>().is_ok() => rest,
        _ => keys,
    }
}

fn entry(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| {
        let mut members = Map::from_iter(sound_members(text));
        members.insert(MALFORMED.to_owned(), text.into());
        Value::Object(members)
    })
}

/// Such an entry holds only those of its members that can be read, and is no alert.
pub fn is_malformed(entry: &Value) -> bool {
    entry.get(MALFORMED).is_some()
}

/// The members of a malformed entry that can be read. Its id may be among them.
fn sound_members(entry: &str) -> impl Iterator<Item = (String, Value)> {
    let is_one_entry = !json_split::has_stray_quote(entry);
    let members = json_split::members(entry).ok().filter(|_| is_one_entry);
    let parsed = |(name, value)| Some((name, serde_json::from_str(value).ok()?));
    members.into_iter().flatten().filter_map(parsed)
}

/// `fault` lies within `body`.
pub fn syntax_error(body: &str, fault: &Fault) -> FeedError {
    let Fault::Invalid(rest) = fault else {
        return FeedError::Damaged("JSON");
    };
    let offset = rest.as_ptr().addr().saturating_sub(body.as_ptr().addr());
    let before = body.get(..offset).unwrap_or_default();
    let own_line = before.rsplit('\n').next().unwrap_or_default();
    FeedError::InvalidJson {
        line: before.matches('\n').count() + 1,
        column: own_line.chars().count() + 1,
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

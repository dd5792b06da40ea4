//! Parses a whole JSON body, within limits, since a tree takes many times the memory of its text.

use serde_json::Value;

use super::FeedError;

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 1_000_000;
const MAX_OBJECTS: usize = 200_000;

pub fn parse(text: &str) -> Result<Value, FeedError> {
    check_limits(text)?;
    serde_json::from_str(text).or_else(|error| {
        if error.is_eof() {
            return Err(FeedError::Damaged("JSON"));
        }
        // Feeds that are put together by hand leave line breaks and NUL unescaped in their strings.
        serde_json::from_str(&text.replace(|c: char| c.is_ascii_control(), " ")).map_err(|_| {
            FeedError::InvalidJson {
                line: error.line(),
                column: error.column(),
            }
        })
    })
}

fn check_limits(text: &str) -> Result<(), FeedError> {
    let (mut depth, mut values, mut objects) = (0_usize, 0, 0);
    let mut in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => continue,
            b'{' => (depth, values, objects) = (depth + 1, values + 1, objects + 1),
            b'[' => (depth, values) = (depth + 1, values + 1),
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

//! Reading the JSON that Slack sends, in which a missing field may also be null or empty.

use serde_json::Value;

pub fn text(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

//! The JSON encoding, down to its entities. It has no standard, so every known spelling counts.

use std::collections::BTreeMap;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::json_alert::{self, folded, number, string};
use super::schema::DIFFERENTIAL;
use crate::feeds::digest_form::DigestForm;
use crate::feeds::error::FeedError;
use crate::feeds::json;
use crate::feeds::json_split::{self, Fault};
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::Draft;

const OTHER_CONTENT: [&str; 5] = [
    "tripupdate",
    "vehicle",
    "shape",
    "stop",
    "tripmodifications",
];
const ERROR_KEYS: [&str; 4] = ["error", "errors", "errormessage", "fault"];
/// A tree of JSON values takes many times the memory of its text.
const MAX_ENTITY_BYTES: usize = 4 << 20;

/// An object's members by their folded names, not yet parsed.
type Members<'a> = BTreeMap<String, &'a str>;

pub fn read(text: &str, listing: &mut Listing) -> Result<(), FeedError> {
    let (stamp, entities) = split(text)?;
    listing.set_generated_at(stamp);
    let form = listing.digest_form();
    for entity in entities {
        listing.add_text(entity, |digest| decode(entity, digest, form))?;
    }
    Ok(())
}

/// The header's time, and the entities as they are written.
pub fn split(text: &str) -> Result<(Option<u64>, Vec<&str>), FeedError> {
    let feed = members(text).map_err(|fault| json::syntax_error(text, &fault))?;
    let entities = match feed.get("entity").or(feed.get("entities")) {
        Some(list) => {
            json_split::items(list).map_err(|_| FeedError::Damaged("list of entities"))?
        }
        None => Vec::new(),
    };
    let reports_error = ERROR_KEYS
        .iter()
        .filter_map(|key| feed.get(*key))
        .any(|raw| says_something(raw));
    if reports_error && entities.is_empty() {
        return Err(FeedError::WrongKind("an error message, not a feed"));
    }
    Ok((read_header(&feed)?, entities))
}

fn members(object: &str) -> Result<Members<'_>, Fault<'_>> {
    Ok(json_split::members(object)?
        .into_iter()
        .filter(|(_, raw)| *raw != "null")
        .map(|(name, raw)| (folded(&name), raw))
        .collect())
}

fn says_something(raw: &str) -> bool {
    !matches!(raw, "false" | "0" | "\"\"" | "[]" | "{}")
}

fn read_header(feed: &Members) -> Result<Option<u64>, FeedError> {
    let header = feed
        .get("header")
        .and_then(|raw| parse(raw))
        .ok_or(FeedError::NoHeader)?;
    if header["gtfsrealtimeversion"].is_null() && header["timestamp"].is_null() {
        return Err(FeedError::NoHeader);
    }
    let incrementality = &header["incrementality"];
    let is_named_so = incrementality
        .as_str()
        .is_some_and(|name| name.eq_ignore_ascii_case("differential"));
    if is_named_so || number(incrementality) == Some(DIFFERENTIAL) {
        return Err(FeedError::Differential);
    }
    Ok(number(&header["timestamp"]))
}

fn decode(raw: &str, raw_digest: u64, form: DigestForm) -> Decoded {
    let Some(entity) = parse(raw) else {
        return Decoded::Unreadable {
            id: id_of_unreadable(raw),
            source: raw_digest,
        };
    };
    let is_deleted = entity["isdeleted"] == true || entity["isdeleted"] == "true";
    let holds_other_content = OTHER_CONTENT.iter().any(|key| !entity[key].is_null());
    if entity["alert"].is_null() && (is_deleted || holds_other_content) {
        return Decoded::NotAnAlert;
    }
    let id = string(&entity["id"]);
    // Made from the parsed entity, so that spacing and the order of members do not count.
    let source = xxh3_64(form.apply(&entity.to_string()).as_bytes());
    match json_alert::draft(id.clone(), &entity["alert"]) {
        Some(draft) => Decoded::Alert(Box::new(Draft {
            source,
            closed: draft.closed || is_deleted,
            ..draft
        })),
        None => Decoded::Unreadable { id, source },
    }
}

fn id_of_unreadable(entity: &str) -> Option<String> {
    if json_split::has_stray_quote(entity) {
        return None;
    }
    string(&parse(members(entity).ok()?.get("id")?)?)
}

fn parse(raw: &str) -> Option<Value> {
    let text = Some(raw).filter(|text| text.len() <= MAX_ENTITY_BYTES)?;
    serde_json::from_str(text).ok().map(canonical)
}

/// With names folded and sorted, and no nulls.
fn canonical(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(canonical).collect(),
        Value::Object(members) => {
            let present = members.into_iter().filter(|(_, value)| !value.is_null());
            let sorted: BTreeMap<_, _> = present
                .map(|(name, value)| (folded(&name), canonical(value)))
                .collect();
            sorted.into_iter().collect()
        }
        scalar => scalar,
    }
}

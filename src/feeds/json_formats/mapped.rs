//! Any JSON, read by the operator's mapping.

use std::collections::HashSet;

use linewatch_core::transit::{Effect, Zone};
use serde_json::Value;

use super::common::{add, refusal, routes_at_stops};
use super::times::{self, Bound};
use crate::config::Mapping;
use crate::config::mapping::Paths;
use crate::feeds::error::FeedError;
use crate::feeds::json::{is_malformed, is_set, items, member, text};
use crate::feeds::listing::Listing;
use crate::feeds::local_time;
use crate::feeds::normal::{Draft, Span, untagged};

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let reading = listing.reading();
    let zone = reading.timezone.as_ref();
    let needed = "the format \"json\" needs an [operators.mapping] table";
    let mapping = reading
        .mapping
        .as_ref()
        .ok_or_else(|| FeedError::Unexpected(needed.to_owned()))?;
    if let Some(error) = reported_error(document, mapping) {
        return Err(FeedError::Reported(error));
    }
    let entries = entries(document, mapping)
        .ok_or_else(|| refusal(document, &format!("list at {}", mapping.list)))?;
    let mut faults = Vec::new();
    for entry in &entries {
        let read = || {
            draft(entry, mapping, zone)
                .map_err(|fault| faults.push(fault))
                .ok()
        };
        add(listing, entry, first(entry, &mapping.id), read)?;
    }
    warn_of_paths_that_find_nothing(&entries, mapping, listing);
    match faults.first() {
        Some(fault) if faults.len() == entries.len() => Err(FeedError::Unexpected(format!(
            "no alert fits the mapping: {fault}"
        ))),
        _ => Ok(()),
    }
}

/// An optional path that is misspelt fails nothing, so nothing else would show it.
fn warn_of_paths_that_find_nothing(entries: &[&Value], mapping: &Mapping, listing: &mut Listing) {
    let optional = [
        ("id", &mapping.id),
        ("description", &mapping.description),
        ("routes", &mapping.routes),
        ("stops", &mapping.stops),
        ("everywhere", &mapping.everywhere),
        ("start", &mapping.start),
        ("end", &mapping.end),
        ("url", &mapping.url),
        ("effect", &mapping.effect),
    ];
    for (key, paths) in optional {
        let Some(paths) = paths else { continue };
        let is_usable = |value: &Value| {
            if key == "everywhere" {
                !value.is_null()
            } else {
                text(value).is_some()
            }
        };
        let mut found = entries.iter().flat_map(|entry| at(entry, paths));
        if !entries.is_empty() && !found.any(is_usable) {
            listing.warn(format!(
                "the mapping's `{key}` finds nothing at {paths} in any alert"
            ));
        }
    }
}

fn reported_error(document: &Value, mapping: &Mapping) -> Option<String> {
    all(document, &mapping.error).find_map(|value| match value {
        Value::Bool(true) => Some("no reason given".to_owned()),
        Value::Object(members) if !members.is_empty() => {
            text(member(value, "message")).or(Some("no reason given".to_owned()))
        }
        _ => text(value).filter(|code| code != "0"),
    })
}

/// `None` if none of the lists is there. An alert that an earlier list had too is left out.
fn entries<'a>(document: &'a Value, mapping: &Mapping) -> Option<Vec<&'a Value>> {
    let mut found: Option<Vec<&Value>> = None;
    for keys in &mapping.list.0 {
        let Some(list) = follow(document, keys) else {
            continue;
        };
        // JSON that was made from XML writes a list of one as an object. An error is an object too,
        // but has no header.
        let has_header = |value: &Value| first_of(value, &mapping.header).is_some();
        let is_entry =
            |value: &&Value| value.is_object() && (has_header(value) || is_malformed(value));
        if list.iter().all(|value| value.is_array() || is_entry(value)) {
            let entries = found.get_or_insert_default();
            let earlier: HashSet<String> = entries
                .iter()
                .filter_map(|entry| first(entry, &mapping.id))
                .collect();
            let is_new =
                |entry: &&Value| first(entry, &mapping.id).is_none_or(|id| !earlier.contains(&id));
            entries.extend(list.into_iter().flat_map(items).filter(is_new));
        }
    }
    found
}

/// What the keys lead to, through every item of each list on the way. `None` if a key is missing.
fn follow<'a>(value: &'a Value, keys: &[String]) -> Option<Vec<&'a Value>> {
    match (value, keys) {
        (Value::Null, _) => None,
        (_, []) => Some(vec![value]),
        (Value::Array(list), [key, rest @ ..]) => {
            if let Ok(index) = key.parse::<usize>() {
                return follow(list.get(index)?, rest);
            }
            let found: Vec<_> = list.iter().filter_map(|item| follow(item, keys)).collect();
            (list.is_empty() || !found.is_empty()).then(|| found.concat())
        }
        (_, [key, rest @ ..]) => follow(member(value, key), rest),
    }
}

fn at<'a>(value: &'a Value, paths: &'a Paths) -> impl Iterator<Item = &'a Value> {
    paths
        .0
        .iter()
        .filter_map(|keys| follow(value, keys))
        .flatten()
        .flat_map(items)
}

fn all<'a>(value: &'a Value, paths: &'a Option<Paths>) -> impl Iterator<Item = &'a Value> {
    paths.iter().flat_map(|paths| at(value, paths))
}

fn first_of(value: &Value, paths: &Paths) -> Option<String> {
    at(value, paths).find_map(text)
}

fn first(value: &Value, paths: &Option<Paths>) -> Option<String> {
    first_of(value, paths.as_ref()?)
}

fn draft(entry: &Value, mapping: &Mapping, zone: Option<&Zone>) -> Result<Draft, String> {
    let header = first_of(entry, &mapping.header);
    let description = first(entry, &mapping.description);
    if header.is_none() && description.is_none() {
        return Err(format!("there is no text at {}", mapping.header));
    }
    let is_everywhere = all(entry, &mapping.everywhere).any(is_set);
    let ids = |paths| {
        if is_everywhere {
            Vec::new()
        } else {
            ids(entry, paths, mapping.separator.as_deref())
        }
    };
    let selectors = routes_at_stops(&ids(&mapping.routes), &ids(&mapping.stops));
    let absolute = |link: String| match &mapping.url_base {
        Some(base) => base.0.join(&link).map_or(link, String::from),
        None => link,
    };
    let start = time(entry, Bound::Start, mapping, zone)?;
    let end = time(entry, Bound::End, mapping, zone)?;
    Ok(Draft {
        header: untagged(header),
        description: untagged(description),
        url: untagged(first(entry, &mapping.url).map(absolute)),
        effect: all(entry, &mapping.effect)
            .filter_map(text)
            .find_map(|name| effect(&name, mapping))
            .unwrap_or_default(),
        scope_in_text: selectors.is_empty() && !is_everywhere,
        selectors,
        active: vec![Span {
            start: start.known(),
            end: end.known(),
        }],
        has_time_without_zone: [start, end].contains(&Time::WithoutZone),
        ..Draft::default()
    })
}

fn ids(entry: &Value, paths: &Option<Paths>, separator: Option<&str>) -> Vec<String> {
    let written = all(entry, paths).filter_map(text);
    let Some(separator) = separator.filter(|separator| !separator.is_empty()) else {
        return written.collect();
    };
    let split = |ids: String| {
        ids.split(separator)
            .map(|id| id.trim().to_owned())
            .collect::<Vec<_>>()
    };
    written
        .flat_map(split)
        .filter(|id| !id.is_empty())
        .collect()
}

fn effect(name: &str, mapping: &Mapping) -> Option<Effect> {
    let listed = mapping
        .effects
        .iter()
        .find(|(known, _)| known.to_lowercase() == name.to_lowercase());
    let own_name = name.to_lowercase().replace(['_', ' '], "-");
    let by_own_name = || serde_json::from_value(own_name.into()).ok();
    listed.map(|(_, effect)| *effect).or_else(by_own_name)
}

#[derive(Clone, Copy, PartialEq)]
enum Time {
    Absent,
    WithoutZone,
    At(u64),
}

impl Time {
    fn known(self) -> Option<u64> {
        match self {
            Self::At(time) => Some(time),
            Self::Absent | Self::WithoutZone => None,
        }
    }
}

fn time(
    entry: &Value,
    bound: Bound,
    mapping: &Mapping,
    zone: Option<&Zone>,
) -> Result<Time, String> {
    let paths = match bound {
        Bound::Start => &mapping.start,
        Bound::End => &mapping.end,
    };
    let Some(paths) = paths else {
        return Ok(Time::Absent);
    };
    let Some(written) = first_of(entry, paths) else {
        return Ok(Time::Absent);
    };
    let read_in = |zone: Option<&Zone>| times::parse(&written, bound, &mapping.time_format.0, zone);
    match read_in(zone) {
        Some(time) => Ok(Time::At(time)),
        None if local_time::lacks_zone(zone, read_in) => Ok(Time::WithoutZone),
        // Such as "until further notice".
        None if bound == Bound::End => Ok(Time::At(times::UNREADABLE)),
        None => Err(format!("the time at {paths} fits no `time_format`")),
    }
}

//! Tells which format a body is in, and hands it to that format.

use serde_json::Value;

use super::body::Content;
use super::error::FeedError;
use super::listing::Listing;
use super::{bart, gtfs_rt, json, json_formats, siri, wrong_body, xml};
use crate::config::{Format, Reading};

const UNKNOWN_JSON: &str =
    "JSON in no known format; describe it with format = \"json\" and a mapping";

/// Returns the name of the format that it read.
pub fn read(content: &Content, listing: &mut Listing) -> Result<&'static str, FeedError> {
    let text = match content {
        Content::Text(text) => text,
        Content::Binary(bytes) => {
            wrong_body::expect(listing.reading().format, Format::GtfsRt)?;
            return gtfs_rt::read_binary(bytes, listing).map(|()| gtfs_rt::NAME);
        }
    };
    let may_be_gtfs_rt = matches!(configured(listing.reading()), Format::Auto | Format::GtfsRt);
    match text.trim_start().chars().next() {
        Some('<') => match wrong_body::html_page(text) {
            Some(error) => Err(error),
            None => xml::read(text, listing),
        },
        // GTFS-Realtime needs no tree of the whole body, and skips the entities that are known.
        Some('{') if may_be_gtfs_rt => match gtfs_rt::read_json(text, listing) {
            Err(error @ (FeedError::NoHeader | FeedError::WrongKind(_))) => {
                read_other_json(text, Some(error), listing)
            }
            outcome => outcome.map(|()| gtfs_rt::NAME),
        },
        Some('{' | '[') => read_other_json(text, None, listing),
        _ => Err(wrong_body::plain_text(text)),
    }
}

fn configured(reading: &Reading) -> Format {
    match reading.format {
        Format::Auto if reading.mapping.is_some() => Format::Json,
        format => format,
    }
}

/// `as_gtfs_rt` is why it is not GTFS-Realtime, if that was tried.
fn read_other_json(
    text: &str,
    as_gtfs_rt: Option<FeedError>,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    let mapping = listing.reading().mapping.as_ref();
    let lists: &[Vec<String>] = match mapping {
        Some(mapping) => &mapping.list.0,
        None if text.trim_start().starts_with('{') => &siri::json::LISTS,
        None => &[],
    };
    let document = json::parse(text, lists)?;
    let configured = configured(listing.reading());
    if configured != Format::Json && siri::json::is_match(&document) {
        return siri::json::read(&document, listing);
    }
    let format = match (configured, recognise(&document)) {
        (Format::Json, _) | (Format::Cta | Format::Tfl | Format::Wmata, None) => configured,
        (_, Some(found)) => wrong_body::expect(configured, found).map(|()| found)?,
        (_, None) => return Err(unknown(&document, configured, as_gtfs_rt)),
    };
    match format {
        Format::GtfsRt => Err(as_gtfs_rt.unwrap_or(FeedError::NoHeader)),
        Format::Bart => bart::read_json(&document, listing),
        _ => json_formats::read(format, &document, listing),
    }
}

fn recognise(document: &Value) -> Option<Format> {
    let has_entities = has_key(document, "entity") || has_key(document, "entities");
    if bart::is_json(document) {
        Some(Format::Bart)
    } else if has_key(document, "header") && has_entities {
        Some(Format::GtfsRt)
    } else {
        json_formats::recognise(document)
    }
}

fn unknown(document: &Value, configured: Format, as_gtfs_rt: Option<FeedError>) -> FeedError {
    let message = document["message"].as_str();
    let message = message.filter(|message| !message.trim().is_empty());
    let is_empty = document.as_object().is_some_and(|keys| keys.is_empty());
    match (as_gtfs_rt, message) {
        (Some(error @ FeedError::WrongKind(_)), _) => error,
        (_, Some(message)) => FeedError::Reported(message.to_owned()),
        (Some(error), None) if configured == Format::GtfsRt || is_empty => error,
        _ => FeedError::WrongKind(UNKNOWN_JSON),
    }
}

fn has_key(document: &Value, name: &str) -> bool {
    document
        .as_object()
        .is_some_and(|members| members.keys().any(|key| key.eq_ignore_ascii_case(name)))
}

//! Tells which format a body is in, and hands it to that format. Each function returns the format's name.

use serde_json::Value;

use super::body::{self, Content};
use super::listing::Listing;
use super::{FeedError, bart, gtfs_rt, json_formats, json_tree, wrong_body, xml};
use crate::config::Format;

const UNKNOWN_JSON: &str =
    "JSON in no known format; describe it with format = \"json\" and a mapping";

pub fn read(body: &[u8], listing: &mut Listing) -> Result<&'static str, FeedError> {
    if let Some(error) = wrong_body::known_file(body) {
        return Err(error);
    }
    let content = Content::of(body);
    let Content::Text(text) = &content else {
        wrong_body::expect(listing.reading().format, Format::GtfsRt)?;
        return gtfs_rt::read(&content, listing).map(|()| gtfs_rt::NAME);
    };
    match text.trim_start().chars().next() {
        Some('<') => wrong_body::html_page(text).map_or_else(|| xml::read(text, listing), Err),
        Some('{') if matches!(configured(listing), Format::Auto | Format::GtfsRt) => {
            // Tried first, because it builds no tree and skips the entities that it knows.
            match gtfs_rt::read(&content, listing) {
                Err(error @ (FeedError::NoHeader | FeedError::WrongKind(_))) => {
                    read_json(text, Some(error), listing)
                }
                outcome => outcome.map(|()| gtfs_rt::NAME),
            }
        }
        Some('{' | '[') => read_json(text, None, listing),
        _ => Err(body::refuse(text)),
    }
}

fn configured(listing: &Listing) -> Format {
    match listing.reading().format {
        Format::Auto if listing.reading().mapping.is_some() => Format::Json,
        format => format,
    }
}

/// `as_gtfs_rt` is why it is not GTFS-Realtime, if that was tried.
fn read_json(
    text: &str,
    as_gtfs_rt: Option<FeedError>,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    let document = json_tree::parse(text)?;
    let configured = configured(listing);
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
    if bart::is_json(document) {
        Some(Format::Bart)
    } else if has_key(document, "header")
        && (has_key(document, "entity") || has_key(document, "entities"))
    {
        Some(Format::GtfsRt)
    } else {
        json_formats::recognise(document)
    }
}

fn unknown(document: &Value, configured: Format, as_gtfs_rt: Option<FeedError>) -> FeedError {
    match (as_gtfs_rt, document["message"].as_str()) {
        _ if has_key(document, "siri") => {
            FeedError::WrongKind("SIRI in JSON; ask the server for XML")
        }
        (Some(error @ FeedError::WrongKind(_)), _) => error,
        (_, Some(message)) if !message.trim().is_empty() => FeedError::Reported(message.to_owned()),
        (Some(error), _)
            if configured == Format::GtfsRt
                || document.as_object().is_some_and(|keys| keys.is_empty()) =>
        {
            error
        }
        _ => FeedError::WrongKind(UNKNOWN_JSON),
    }
}

fn has_key(document: &Value, name: &str) -> bool {
    document
        .as_object()
        .is_some_and(|members| members.keys().any(|key| key.eq_ignore_ascii_case(name)))
}

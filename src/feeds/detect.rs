//! Hands a body to the reader of its format.
//!
//! The configured format decides. What a body looks like counts only for `Auto`, and to word the
//! error once the configured reader has failed.

use serde_json::Value;

use super::body::Content;
use super::error::FeedError;
use super::json_formats::{cta, mapped, tfl, wmata};
use super::listing::Listing;
use super::xml::{self, rss};
use super::{bart, gtfs_rt, json, siri, wrong_body};
use crate::config::{Format, Reading};

const UNKNOWN_JSON: &str =
    "JSON in no known format; describe it with format = \"json\" and a mapping";

/// A body of text, parsed as far as its first character allows.
enum Body<'a> {
    Json {
        document: &'a Value,
        /// Why it is not GTFS-Realtime, if that was tried.
        not_gtfs_rt: Option<FeedError>,
    },
    Xml(&'a xml::Document<'a>),
    Other(&'a str),
}

/// Returns the format that it read.
pub fn read(content: &Content, listing: &mut Listing) -> Result<Format, FeedError> {
    let configured = listing.reading().format;
    let text = match content {
        Content::Text(text) => text,
        Content::Binary(bytes) => {
            wrong_body::expect(configured, Format::GtfsRt)?;
            return gtfs_rt::read_binary(bytes, listing).map(|()| Format::GtfsRt);
        }
    };
    match text.trim_start().chars().next() {
        Some('<') => match wrong_body::html_page(text) {
            Some(error) => Err(error),
            None => xml::parse(text, xml_entries, |it| {
                read_body(&Body::Xml(it), configured, listing)
            }),
        },
        Some('{' | '[') => read_json(text, listing),
        _ => read_body(&Body::Other(text), configured, listing),
    }
}

fn read_json(text: &str, listing: &mut Listing) -> Result<Format, FeedError> {
    let configured = format_for_json(listing.reading());
    let is_object = text.trim_start().starts_with('{');
    let mut not_gtfs_rt = None;
    // GTFS-Realtime needs no tree of the whole body, and skips the entities that are known.
    if is_object && matches!(configured, Format::Auto | Format::GtfsRt) {
        match gtfs_rt::read_json(text, listing) {
            Err(error @ (FeedError::NoHeader | FeedError::WrongKind(_))) => {
                not_gtfs_rt = Some(error);
            }
            outcome => return outcome.map(|()| Format::GtfsRt),
        }
    }
    let lists: &[Vec<String>] = match &listing.reading().mapping {
        Some(mapping) => &mapping.list.0,
        None if is_object => &siri::json::LISTS,
        None => &[],
    };
    let document = &json::parse(text, lists)?;
    let body = Body::Json {
        document,
        not_gtfs_rt,
    };
    read_body(&body, configured, listing)
}

fn format_for_json(reading: &Reading) -> Format {
    match reading.format {
        Format::Auto if reading.mapping.is_some() => Format::Json,
        format => format,
    }
}

fn read_body(body: &Body, configured: Format, listing: &mut Listing) -> Result<Format, FeedError> {
    let format = match configured {
        Format::Auto => body.looks_like(configured).unwrap_or(Format::Auto),
        _ => configured,
    };
    let error = match read_as(format, body, listing) {
        Some(Ok(())) => return Ok(format),
        Some(Err(error)) => error,
        None => body.refusal(configured),
    };
    if let Some(found) = body.looks_like(configured) {
        wrong_body::expect(configured, found)?;
    }
    Err(error)
}

/// `None` if the format has no reader for such a body.
fn read_as(format: Format, body: &Body, listing: &mut Listing) -> Option<Result<(), FeedError>> {
    Some(match format {
        // GTFS-Realtime has had its turn before the body was parsed.
        Format::Auto | Format::GtfsRt => return None,
        Format::SiriSx | Format::SiriGm => match body.json() {
            Some(it) if siri::json::is_match(it) => siri::json::read(it, listing),
            _ => siri::xml::read(body.xml().filter(|it| siri::xml::is_match(it))?, listing),
        },
        Format::Bart => match body.json() {
            Some(it) if bart::is_json(it) => bart::read_json(it, listing),
            _ => bart::read_xml(body.xml().filter(|it| bart::is_xml(it))?, listing),
        },
        Format::Rss => rss::read(body.xml().filter(|it| rss::is_match(it))?, listing),
        Format::Cta => cta::read(body.json()?, listing),
        Format::Tfl => tfl::read(body.json()?, listing),
        Format::Wmata => wmata::read(body.json()?, listing),
        Format::Json => mapped::read(body.json()?, listing),
    })
}

/// The elements under a root that are parsed one by one, so that a malformed one costs only itself.
fn xml_entries(root: &str) -> xml::EntryKinds {
    match root {
        "rss" | "RDF" => &[("item", &["guid", "id"])],
        "feed" => &[("entry", &["guid", "id"])],
        "root" => &[("bsa", &[])],
        _ => &siri::ENTRIES,
    }
}

impl<'a> Body<'a> {
    fn json(&self) -> Option<&'a Value> {
        match self {
            Self::Json { document, .. } => Some(document),
            Self::Xml(_) | Self::Other(_) => None,
        }
    }

    fn xml(&self) -> Option<&'a xml::Document<'a>> {
        match self {
            Self::Xml(document) => Some(document),
            Self::Json { .. } | Self::Other(_) => None,
        }
    }

    /// A format that is not listed here is read only when it is configured.
    fn looks_like(&self, configured: Format) -> Option<Format> {
        match self {
            // A mapping may describe any JSON, also that of a format which is built in.
            Self::Json { .. } if configured == Format::Json => None,
            Self::Json { document, .. } => match document {
                it if siri::json::is_match(it) => Some(siri::json::format_of(it, configured)),
                it if bart::is_json(it) => Some(Format::Bart),
                it if has_header_and_entities(it) => Some(Format::GtfsRt),
                it if cta::is_match(it) => Some(Format::Cta),
                it if tfl::is_match(it) => Some(Format::Tfl),
                it if wmata::is_match(it) => Some(Format::Wmata),
                _ => None,
            },
            Self::Xml(document) => match document {
                it if rss::is_match(it) => Some(Format::Rss),
                it if bart::is_xml(it) => Some(Format::Bart),
                it if siri::xml::is_match(it) => Some(siri::format_of(it.root, configured)),
                _ => None,
            },
            Self::Other(_) => None,
        }
    }

    /// What to say of a body that no reader takes.
    fn refusal(&self, configured: Format) -> FeedError {
        match self {
            Self::Json {
                document,
                not_gtfs_rt,
            } => unknown_json(document, configured, not_gtfs_rt.clone()),
            Self::Xml(document) => document.refusal(),
            Self::Other(text) => wrong_body::plain_text(text),
        }
    }
}

fn unknown_json(document: &Value, configured: Format, not_gtfs_rt: Option<FeedError>) -> FeedError {
    let message = document["message"].as_str();
    let message = message.filter(|message| !message.trim().is_empty());
    let is_empty = document.as_object().is_some_and(|keys| keys.is_empty());
    match (not_gtfs_rt, message) {
        (Some(error @ FeedError::WrongKind(_)), _) => error,
        (Some(error), _) if has_header_and_entities(document) => error,
        (_, Some(message)) => FeedError::Reported(message.to_owned()),
        (Some(error), None) if configured == Format::GtfsRt || is_empty => error,
        _ => FeedError::WrongKind(UNKNOWN_JSON),
    }
}

fn has_header_and_entities(document: &Value) -> bool {
    let has_key = |name: &str| {
        let mut keys = document.as_object().into_iter().flat_map(|it| it.keys());
        keys.any(|key| key.eq_ignore_ascii_case(name))
    };
    has_key("header") && (has_key("entity") || has_key("entities"))
}

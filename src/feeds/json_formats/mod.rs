//! Operators' own JSON APIs: those that are built in, and any other through a mapping.

mod common;
mod cta;
mod mapped;
mod tfl;
mod times;
mod wmata;

use serde_json::Value;

use super::error::FeedError;
use super::listing::Listing;
use crate::config::Format;

pub fn recognise(document: &Value) -> Option<Format> {
    if cta::envelope(document).is_some() {
        Some(Format::Cta)
    } else if tfl::is_match(document) {
        Some(Format::Tfl)
    } else if wmata::is_match(document) {
        Some(Format::Wmata)
    } else {
        None
    }
}

/// Returns the format's name.
pub fn read(
    format: Format,
    document: &Value,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    match format {
        Format::Cta => cta::read(document, listing).map(|()| "cta"),
        Format::Tfl => tfl::read(document, listing).map(|()| "tfl"),
        Format::Wmata => wmata::read(document, listing).map(|()| "wmata"),
        _ => mapped::read(document, listing).map(|()| "json"),
    }
}

//! Finds SIRI's entries in JSON, where the names are those of the XML.

use std::sync::LazyLock;

use serde_json::Value;

use super::{MESSAGE_DELIVERY, MESSAGES, SITUATION, SITUATION_DELIVERY, message, situation};
use crate::config::Format;
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::json;
use crate::feeds::listing::{Decoded, Listing};

/// The paths to the lists of entries, with and without the outer envelope.
pub static LISTS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let envelopes: [&[&str]; 2] = [&["Siri", "ServiceDelivery"], &["ServiceDelivery"]];
    let lists: [&[&str]; 3] = [
        &[SITUATION_DELIVERY, "Situations", SITUATION],
        &[MESSAGE_DELIVERY, MESSAGES[0]],
        &[MESSAGE_DELIVERY, MESSAGES[1]],
    ];
    let paths = envelopes
        .into_iter()
        .flat_map(|envelope| lists.map(|list| [envelope, list].concat()));
    paths
        .map(|keys| keys.into_iter().map(str::to_owned).collect())
        .collect()
});

pub fn is_match(document: &Value) -> bool {
    let has_member = |name| !json::member(document, name).is_null();
    has_member("Siri") || has_member("ServiceDelivery")
}

pub fn format_of(document: &Value, configured: Format) -> Format {
    super::format_of(Element::Json("", document), configured)
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let root = Element::Json("", document);
    super::read_envelope(root, listing)?;
    for entry in super::entries(root) {
        match entry {
            Element::Json(_, value) if json::is_malformed(value) || !value.is_object() => {
                let mut ids = [situation::ID, message::ID].into_iter();
                let id = ids.find_map(|name| entry.text_of(name));
                listing.add_text(&value.to_string(), |source| Decoded::Unreadable {
                    id,
                    source,
                })?;
            }
            _ => super::add(entry, listing)?,
        }
    }
    Ok(())
}

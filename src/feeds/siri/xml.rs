//! Finds SIRI's entries in XML.

use super::{MESSAGE_DELIVERY, SITUATION, SITUATION_DELIVERY};
use crate::feeds::error::FeedError;
use crate::feeds::listing::Listing;
use crate::feeds::xml::Document;

pub fn is_match(document: &Document) -> bool {
    let parts = [SITUATION_DELIVERY, MESSAGE_DELIVERY, SITUATION];
    document
        .root
        .is_any(&["Siri", "ServiceDelivery", "Situations"])
        || parts.iter().any(|name| document.root.contains(name))
}

pub fn read(document: &Document, listing: &mut Listing) -> Result<(), FeedError> {
    super::read_envelope(document.root, listing)?;
    let cut_out = document.entry_name();
    document.list(cut_out, listing, super::add)?;
    // Only one kind of entry is cut out, and an answer may hold two.
    for other in super::entries(document.root).filter(|entry| !entry.is(cut_out)) {
        super::add(other, listing)?;
    }
    Ok(())
}

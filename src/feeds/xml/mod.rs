//! The formats that are written in XML.

mod entries;
mod precheck;
mod rss;
mod split;

use self::entries::Entries;
use super::element::Element;
use super::error::FeedError;
use super::listing::Listing;
use super::{bart, siri, wrong_body};
use crate::config::Format;

/// Returns the name of the format that it read.
pub fn read(text: &str, listing: &mut Listing) -> Result<&'static str, FeedError> {
    precheck::check_size(text)?;
    let (entries, envelope) = Entries::cut_from(text);
    let checked = precheck::check_and_repair(&envelope)?;
    let document = precheck::parse(&checked)?;
    let root = Element::root(&document);
    let found = recognise(root).ok_or_else(|| unknown(root))?;
    if found == Format::SiriSx {
        return read_siri(root, &entries, listing);
    }
    wrong_body::expect(listing.reading().format, found)?;
    match found {
        Format::Bart => {
            bart::check_xml(root)?;
            bart::stamp(|name| root.text_of(name), listing);
            entries.list(root, listing, bart::add_xml)?;
            Ok(bart::NAME)
        }
        _ => rss::read(root, &entries, listing),
    }
}

fn read_siri(
    root: Element,
    entries: &Entries,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    let format = siri::read_envelope(root, listing)?;
    entries.list(root, listing, siri::add)?;
    // Only one kind of entry is cut out, and an answer may hold two.
    for other in siri::entries(root).filter(|entry| !entry.is(entries.name())) {
        siri::add(other, listing)?;
    }
    Ok(format)
}

/// Both of SIRI's services count as `SiriSx` here.
fn recognise(root: Element) -> Option<Format> {
    match root.name() {
        "rss" | "feed" | "RDF" => Some(Format::Rss),
        "root" if root.child("bsa").or(root.child("message")).is_some() => Some(Format::Bart),
        _ => siri::is_siri(root).then_some(Format::SiriSx),
    }
}

fn unknown(root: Element) -> FeedError {
    let said = ["faultstring", "ErrorMessage", "Message", "message"]
        .iter()
        .find_map(|name| root.find(name).pop());
    match (root.name(), said.and_then(Element::text)) {
        ("CTAAlerts", _) => FeedError::WrongKind("CTA's XML; add outputType=JSON to the URL"),
        ("Error" | "error" | "Envelope", Some(said)) => FeedError::Reported(said),
        (name, _) => FeedError::UnknownRoot(name.to_owned()),
    }
}

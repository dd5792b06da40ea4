//! The formats that are written in XML.

mod precheck;
mod rss;
mod siri_scope;
mod siri_sx;

use roxmltree::{Document, Error, ParsingOptions};

use super::element::Element;
use super::error::{FeedError, quotable};
use super::listing::Listing;
use super::{bart, wrong_body};
use crate::config::Format;

/// Returns the name of the format that it read.
pub fn read(text: &str, listing: &mut Listing) -> Result<&'static str, FeedError> {
    let checked = precheck::check_and_repair(text)?;
    let options = ParsingOptions {
        nodes_limit: precheck::MAX_NODES,
        ..ParsingOptions::default()
    };
    let document =
        Document::parse_with_options(&checked, options).map_err(|error| cause(&error))?;
    let root = Element::root(&document);
    let found = recognise(root).ok_or_else(|| unknown(root))?;
    wrong_body::expect(listing.reading().format, found)?;
    match found {
        Format::SiriSx => siri_sx::read(root, listing),
        Format::Bart => bart::read_xml(root, listing),
        _ => rss::read(root, listing),
    }
}

fn recognise(root: Element) -> Option<Format> {
    match root.name() {
        "rss" | "feed" | "RDF" => Some(Format::Rss),
        "root" if root.child("bsa").or(root.child("message")).is_some() => Some(Format::Bart),
        _ => siri_sx::is_siri(root).then_some(Format::SiriSx),
    }
}

fn unknown(root: Element) -> FeedError {
    let said = ["faultstring", "ErrorMessage", "Message", "message"]
        .iter()
        .find_map(|name| root.find(name).pop());
    match (root.name(), said.and_then(Element::text)) {
        ("CTAAlerts", _) => FeedError::WrongKind("CTA's XML; add outputType=JSON to the URL"),
        ("Error" | "error" | "Envelope", Some(said)) => FeedError::Reported(said),
        (name, _) => FeedError::Unexpected(format!(
            "the body is XML with the root <{}>, not SIRI-SX, RSS, Atom or BART advisories",
            quotable(name)
        )),
    }
}

fn cause(error: &Error) -> FeedError {
    match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream | Error::NoRootNode => {
            FeedError::Damaged("XML")
        }
        Error::NodesLimitReached => precheck::TOO_MANY_NODES,
        _ => FeedError::Unexpected(format!("the XML is not valid at line {}", error.pos().row)),
    }
}

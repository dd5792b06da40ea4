//! RSS and Atom. Their dates say when something was written, so they give no periods.

use linewatch_core::transit::Zone;

use super::document::Document;
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::local_time;
use crate::feeds::normal::{Draft, untagged};

/// Generated feeds set these anew for each request, so a change in them is no edit.
const EXPORT_DETAILS: [&str; 6] = [
    "pubDate",
    "updated",
    "published",
    "date",
    "modified",
    "source",
];

pub fn is_match(document: &Document) -> bool {
    matches!(document.root.name(), "rss" | "feed" | "RDF")
}

pub fn read(document: &Document, listing: &mut Listing) -> Result<(), FeedError> {
    let root = document.root;
    let is_atom = root.name() == "feed";
    if !is_atom && root.child("channel").is_none() {
        return Err(FeedError::WrongKind("RSS with no channel"));
    }
    listing.set_built_at(built_at(root, listing.reading().timezone.as_ref()));
    let name = if is_atom { "entry" } else { "item" };
    document.list(name, listing, |item, listing| {
        let source = listing.digest_of(item, &EXPORT_DETAILS);
        listing.add(&source.to_le_bytes(), |_| decode(item, source))
    })
}

/// What matters is whether it moves, so any zone will do for a date that names none.
fn built_at(root: Element, zone: Option<&Zone>) -> Option<u64> {
    let channel = root.child("channel").unwrap_or(root);
    let names = ["lastBuildDate", "updated", "pubDate", "date"];
    let mut dates = names.iter().filter_map(|name| channel.text_of(name));
    dates.find_map(|date| local_time::parse(&date, zone.or(Some(&Zone::UTC))))
}

fn decode(item: Element, source: u64) -> Decoded {
    let first_of = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| item.all(name).find_map(Element::translation))
    };
    // A link is no id: many feeds give every item the same one.
    let id = item.text_of("guid").or_else(|| item.text_of("id"));
    let header = first_of(&["title"]);
    let description = first_of(&["encoded", "content", "description", "summary"]);
    if header.is_none() && description.is_none() {
        return Decoded::Unreadable { id, source };
    }
    Decoded::Alert(Box::new(Draft {
        id,
        header: Vec::from_iter(header),
        description: Vec::from_iter(description),
        url: untagged(link(item).into_iter().chain(links_in_xhtml(item))),
        scope_in_text: true,
        source,
        ..Draft::default()
    }))
}

/// Atom may hold its content as elements, whose text has lost their links.
fn links_in_xhtml(item: Element) -> Vec<String> {
    let anchors = item.find("a").into_iter();
    let hrefs = anchors.filter_map(|anchor| anchor.attribute("href"));
    hrefs.map(str::to_owned).collect()
}

fn link(item: Element) -> Option<String> {
    let mut pages = item
        .all("link")
        .filter(|link| matches!(link.attribute("rel"), None | Some("alternate")));
    pages.find_map(|link| {
        link.attribute("href")
            .map(str::to_owned)
            .or_else(|| link.text())
    })
}

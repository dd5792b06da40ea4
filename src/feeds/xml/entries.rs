//! Parses the entries of an XML body one by one, so that a malformed one costs only itself.

use super::precheck;
use super::split::{self, Piece};
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};

/// The name of each kind of entry, and those of the children that can hold its id. Never empty.
pub type EntryKinds = &'static [(&'static str, &'static [&'static str])];

pub struct Entries<'a> {
    pieces: Vec<Piece<'a>>,
    name: &'static str,
    /// The children that can hold an entry's id, the preferred one first. With none, it is the
    /// attribute `id`.
    id_names: &'static [&'static str],
}

impl<'a> Entries<'a> {
    /// Also gives the rest of the body, where an empty element stands for each entry.
    pub fn cut_from(body: &'a str, kinds: EntryKinds) -> (Self, String) {
        let mut cuts = kinds
            .iter()
            .map(|kind| (*kind, split::elements(body, kind.0)));
        let first_found = cuts.find(|(_, pieces)| !pieces.is_empty());
        let ((name, id_names), pieces) = first_found.unwrap_or((kinds[0], Vec::new()));
        let envelope = split::without(body, &pieces, name);
        let entries = Self {
            pieces,
            name,
            id_names,
        };
        (entries, envelope)
    }

    /// That of each entry's element.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Hands each sound entry to `add`, and lists the others as unreadable.
    pub fn list(
        &self,
        envelope: Element,
        listing: &mut Listing,
        mut add: impl FnMut(Element, &mut Listing) -> Result<(), FeedError>,
    ) -> Result<(), FeedError> {
        let places = envelope.find(self.name);
        if places.len() != self.pieces.len() {
            return Err(FeedError::Damaged("XML"));
        }
        for (piece, place) in self.pieces.iter().zip(places) {
            match parse(piece.text, place, |entry| add(entry, listing)) {
                Some(outcome) => outcome?,
                None => listing.add(piece.text.as_bytes(), |source| Decoded::Unreadable {
                    id: self.id_of_malformed(piece, place),
                    source,
                })?,
            }
        }
        Ok(())
    }

    fn id_of_malformed(&self, piece: &Piece, place: Element) -> Option<String> {
        if self.id_names.is_empty() {
            let emptied = format!("{}</{}>", piece.start_tag, piece.name);
            return parse(&emptied, place, |entry| {
                entry.attribute("id").map(str::to_owned)
            })?;
        }
        let mut candidates = self
            .id_names
            .iter()
            .map(|name| split::elements(piece.text, name));
        // Of several, one may be the id of another entry that this one refers to.
        match candidates.find(|found| !found.is_empty())?.as_slice() {
            [only] => parse(only.text, place, |id| id.text())?,
            _ => None,
        }
    }
}

/// What `read` makes of the element that was written as `text` at `place`. `None` if it is
/// malformed.
fn parse<T>(text: &str, place: Element, read: impl FnOnce(Element) -> T) -> Option<T> {
    // Elements go by their local names, so any namespace will do for a prefix.
    let used = place.prefixes().filter(|prefix| text.contains(prefix));
    let declarations = String::from_iter(used.map(|prefix| format!(" xmlns:{prefix}='{prefix}'")));
    let checked = precheck::check_and_repair(&format!("<_{declarations}>{text}</_>")).ok()?;
    let document = precheck::parse(&checked).ok()?;
    Element::root(&document).children().next().map(read)
}

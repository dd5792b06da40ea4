//! A body of XML, with its entries cut out so that each can be parsed on its own.

use super::entries::{Entries, EntryKinds};
use super::{precheck, split};
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::Listing;

pub struct Document<'a> {
    /// An empty element stands for each entry that was cut out.
    pub root: Element<'a>,
    entries: Entries<'a>,
}

/// `entries_under` is given the name of the root.
///
/// The document borrows from a repaired copy of `text`, so it lasts only for the call of `read`.
pub fn parse<T>(
    text: &str,
    entries_under: fn(&str) -> EntryKinds,
    read: impl FnOnce(&Document) -> Result<T, FeedError>,
) -> Result<T, FeedError> {
    precheck::check_size(text)?;
    let (entries, envelope) = Entries::cut_from(text, entries_under(&split::root_name(text)));
    let checked = precheck::check_and_repair(&envelope)?;
    let tree = precheck::parse(&checked)?;
    let root = Element::root(&tree);
    read(&Document { root, entries })
}

impl Document<'_> {
    /// That of the elements which were cut out.
    pub fn entry_name(&self) -> &'static str {
        self.entries.name()
    }

    /// Hands each element called `name` to `add`. If they were cut out, a malformed one is listed
    /// as unreadable. Otherwise it has failed the whole body.
    pub fn list(
        &self,
        name: &str,
        listing: &mut Listing,
        mut add: impl FnMut(Element, &mut Listing) -> Result<(), FeedError>,
    ) -> Result<(), FeedError> {
        if name == self.entry_name() {
            return self.entries.list(self.root, listing, add);
        }
        let mut elements = self.root.find(name).into_iter();
        elements.try_for_each(|element| add(element, listing))
    }

    /// What to say if no format takes it.
    pub fn refusal(&self) -> FeedError {
        let said = ["faultstring", "ErrorMessage", "Message", "message"]
            .iter()
            .find_map(|name| self.root.find(name).pop());
        match (self.root.name(), said.and_then(Element::text)) {
            ("CTAAlerts", _) => FeedError::WrongKind("CTA's XML; add outputType=JSON to the URL"),
            ("Error" | "error" | "Envelope", Some(said)) => FeedError::Reported(said),
            (name, _) => FeedError::UnknownRoot(name.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feeds::listing::KnownEntries;

    #[test]
    fn entries_are_listed_also_under_a_root_that_is_not_known() {
        let reading = Default::default();
        let known = KnownEntries::default();
        let mut listing = Listing::new(&reading, &known, Default::default());
        let mut texts = Vec::new();
        let body = "<notices><notice>A</notice><notice>B</notice></notices>";
        let listed = parse(
            body,
            |_| &[("item", &[])],
            |document| {
                document.list("notice", &mut listing, |notice, _| {
                    texts.extend(notice.text());
                    Ok(())
                })
            },
        );
        assert_eq!(listed, Ok(()));
        assert_eq!(texts, ["A", "B"]);
    }
}

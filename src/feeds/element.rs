//! An XML element, addressed by local names, since feeds use any prefix or namespace, or none.

use roxmltree::{Document, Node};
use xxhash_rust::xxh3::Xxh3Default;

use super::digest_form::DigestForm;
use super::normal::TaggedText;

#[derive(Clone, Copy)]
pub struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn root(document: &'a Document<'a>) -> Self {
        Self(document.root_element())
    }

    pub fn name(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.0
            .attributes()
            .find(|attribute| attribute.name() == name)
            .map(|attribute| attribute.value().trim())
    }

    /// The namespace prefixes that may be used here.
    pub fn prefixes(self) -> impl Iterator<Item = &'a str> {
        let prefixes = self.0.namespaces().filter_map(|namespace| namespace.name());
        prefixes.filter(|prefix| *prefix != "xml")
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }

    /// The outermost elements with this name, from this one down.
    pub fn find(self, name: &str) -> Vec<Self> {
        if self.name() == name {
            vec![self]
        } else {
            self.children().flat_map(|child| child.find(name)).collect()
        }
    }

    pub fn contains(self, name: &str) -> bool {
        !self.find(name).is_empty()
    }

    /// The texts of the outermost elements with this name.
    pub fn find_texts(self, name: &str) -> impl Iterator<Item = String> {
        self.find(name).into_iter().filter_map(Self::text)
    }

    /// All the text inside, unless it is blank.
    pub fn text(self) -> Option<String> {
        let mut text = String::new();
        self.push_text(&mut text);
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn push_text(self, text: &mut String) {
        let is_block = matches!(self.name(), "p" | "br" | "div" | "li" | "tr");
        text.extend(is_block.then_some('\n'));
        for node in self.0.children() {
            if node.is_element() {
                Self(node).push_text(text)
            } else {
                text.extend(node.text())
            }
        }
    }

    /// The text of the first child with this name that has any.
    pub fn text_of(self, name: &str) -> Option<String> {
        self.all(name).find_map(Self::text)
    }

    pub fn translation(self) -> Option<TaggedText> {
        Some(TaggedText {
            text: self.text()?,
            language: self.attribute("lang").unwrap_or_default().to_owned(),
        })
    }

    /// Covers names, attributes and text, but neither the layout nor the elements in `left_out`.
    pub fn digest(self, left_out: &[&str], form: DigestForm) -> u64 {
        let mut digest = Xxh3Default::new();
        let mut add = |part: &str| {
            if !part.is_empty() {
                digest.update(part.as_bytes());
                digest.update(b"\0");
            }
        };
        add(self.name());
        for attribute in self.0.attributes() {
            add(attribute.name());
            add(&form.apply(attribute.value()));
        }
        for text in self.0.children().filter(Node::is_text) {
            add(form.apply(text.text().unwrap_or_default()).trim());
        }
        for child in self.children() {
            if !left_out.contains(&child.name()) {
                digest.update(&child.digest(left_out, form).to_le_bytes());
            }
        }
        digest.digest()
    }
}

//! An XML element, or a JSON value that stands for one. It is addressed by local names, since
//! feeds use any prefix or namespace, or none.

use roxmltree::{Document, Node};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use super::digest_form::DigestForm;
use super::json;
use super::normal::TaggedText;

/// In JSON, the members that hold an element's own text and its language.
const TEXT_MEMBERS: [&str; 2] = ["value", "#text"];
const LANGUAGE_MEMBERS: [&str; 4] = ["lang", "xml:lang", "@lang", "@xml:lang"];

#[derive(Clone, Copy)]
pub enum Element<'a> {
    Xml(Node<'a, 'a>),
    /// A member's name and its value, or one item of its value if that is a list.
    Json(&'a str, &'a Value),
}

impl<'a> Element<'a> {
    pub fn root(document: &'a Document<'a>) -> Self {
        Self::Xml(document.root_element())
    }

    fn node(self) -> Option<Node<'a, 'a>> {
        match self {
            Self::Xml(node) => Some(node),
            Self::Json(..) => None,
        }
    }

    fn value(self) -> Option<&'a Value> {
        match self {
            Self::Xml(_) => None,
            Self::Json(_, value) => Some(value),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Xml(node) => node.tag_name().name(),
            Self::Json(name, _) => name,
        }
    }

    /// JSON's names match in any letter case.
    pub fn is(self, name: &str) -> bool {
        match self {
            Self::Xml(_) => self.name() == name,
            Self::Json(own, _) => own.eq_ignore_ascii_case(name),
        }
    }

    pub fn is_any(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.is(name))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node()?
            .attributes()
            .find(|attribute| attribute.name() == name)
            .map(|attribute| attribute.value().trim())
    }

    /// The namespace prefixes that may be used here.
    pub fn prefixes(self) -> impl Iterator<Item = &'a str> {
        let namespaces = self.node().into_iter().flat_map(|node| node.namespaces());
        let prefixes = namespaces.filter_map(|namespace| namespace.name());
        prefixes.filter(|prefix| *prefix != "xml")
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let nodes = self.node().into_iter().flat_map(|node| node.children());
        let members = self
            .value()
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let values = members.flat_map(|(name, list)| {
            let items = json::items(list).iter().filter(|item| !item.is_null());
            items.map(|item| Self::Json(name, item))
        });
        let is_child = |it: &Self| !it.is_any(&TEXT_MEMBERS) && !it.is_any(&LANGUAGE_MEMBERS);
        let elements = nodes.filter(Node::is_element).map(Self::Xml);
        elements.chain(values.filter(is_child))
    }

    pub fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }

    /// The outermost elements with this name, from this one down.
    pub fn find(self, name: &str) -> Vec<Self> {
        if self.is(name) {
            vec![self]
        } else {
            self.children().flat_map(|child| child.find(name)).collect()
        }
    }

    pub fn contains(self, name: &str) -> bool {
        self.is(name) || self.children().any(|child| child.contains(name))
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
        let Some(own) = self.node() else {
            match self.value().and_then(own_text) {
                Some(own) => text.extend([" ", &own]),
                None => self.children().for_each(|child| child.push_text(text)),
            }
            return;
        };
        let is_block = matches!(self.name(), "p" | "br" | "div" | "li" | "tr");
        text.extend(is_block.then_some('\n'));
        for node in own.children() {
            if node.is_element() {
                Self::Xml(node).push_text(text)
            } else {
                text.extend(node.text())
            }
        }
    }

    /// The text of the first child with this name that has any.
    pub fn text_of(self, name: &str) -> Option<String> {
        self.all(name).find_map(Self::text)
    }

    fn language(self) -> Option<&'a str> {
        let of_member = |name| json::member(self.value()?, name).as_str();
        let in_json = || LANGUAGE_MEMBERS.into_iter().find_map(of_member);
        self.attribute("lang").or_else(in_json)
    }

    pub fn translation(self) -> Option<TaggedText> {
        Some(TaggedText {
            text: self.text()?,
            language: self.language().unwrap_or_default().to_owned(),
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
        match self {
            Self::Xml(node) => {
                for attribute in node.attributes() {
                    add(attribute.name());
                    add(&form.apply(attribute.value()));
                }
                for text in node.children().filter(Node::is_text) {
                    add(form.apply(text.text().unwrap_or_default()).trim());
                }
            }
            Self::Json(_, value) => {
                add(self.language().unwrap_or_default());
                add(&form.apply(&own_text(value).unwrap_or_default()));
            }
        }
        for child in self.children().filter(|child| !child.is_any(left_out)) {
            digest.update(&child.digest(left_out, form).to_le_bytes());
        }
        digest.digest()
    }
}

/// Of a plain value, or of an object that wraps one.
fn own_text(value: &Value) -> Option<String> {
    match value {
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Object(_) => {
            let mut members = TEXT_MEMBERS.into_iter();
            members.find_map(|name| own_text(json::member(value, name)))
        }
        _ => json::text(value),
    }
}

//! One pass over XML before it is parsed.
//!
//! It enforces the limits that the parser lacks: the parser recurses for each level of nesting. It
//! also repairs what XML that was written from a template gets wrong, such as a bare `&`.

use roxmltree::{Document, Error, ParsingOptions};

use crate::feeds::error::FeedError;

const MAX_NODES: u32 = 2_000_000;
const TOO_MANY_NODES: FeedError =
    FeedError::OverLimit("XML", MAX_NODES as usize, "tags, attributes or texts");
const MAX_DEPTH: usize = 64;
/// The parser compares each attribute or namespace with all the others.
const MAX_ATTRIBUTES: usize = 100;
const MAX_NAMESPACES: usize = 50;
const CUT_OFF: FeedError = FeedError::Damaged("XML");

pub fn check_size(written: &str) -> Result<(), FeedError> {
    // The parser reserves memory for each of these, wherever it stands.
    let node_marks = written.bytes().filter(|byte| matches!(byte, b'<' | b'='));
    if node_marks.count() > MAX_NODES as usize {
        return Err(TOO_MANY_NODES);
    }
    Ok(())
}

/// Parses what [`check_and_repair`] gave.
pub fn parse(checked: &str) -> Result<Document<'_>, FeedError> {
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(checked, options).map_err(|error| match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream | Error::NoRootNode => CUT_OFF,
        Error::NodesLimitReached => TOO_MANY_NODES,
        _ => FeedError::Unexpected(format!("the XML is not valid at line {}", error.pos().row)),
    })
}

/// The same document on the same lines, with only elements, text and CDATA.
pub fn check_and_repair(written: &str) -> Result<String, FeedError> {
    let allowed = written.replace(|c| !is_allowed(c), "");
    let mut kept = String::with_capacity(allowed.len());
    let mut open = OpenElements::default();
    let mut rest = allowed.as_str();
    while let Some(start) = rest.find('<') {
        push_repairing_references(&mut kept, &rest[..start]);
        let length = markup_length(&rest[start..]).ok_or(CUT_OFF)?;
        let (markup, after) = rest[start..].split_at(length);
        if markup.starts_with("<![CDATA[") {
            kept.push_str(markup);
        } else if markup.starts_with("<!ENTITY")
            || (markup.starts_with("<!DOCTYPE") && markup.contains("<!ENTITY"))
        {
            return Err(FeedError::WrongKind(
                "XML that declares entities, which are never expanded",
            ));
        } else if markup.starts_with("<!") || markup.starts_with("<?") {
            kept.extend(markup.matches('\n'));
        } else {
            open.follow(markup)?;
            push_repairing_references(&mut kept, markup);
        }
        rest = after;
    }
    kept.push_str(rest);
    Ok(kept)
}

/// For each open element, the number of namespaces that it and those around it declare.
#[derive(Default)]
struct OpenElements(Vec<usize>);

impl OpenElements {
    fn follow(&mut self, tag: &str) -> Result<(), FeedError> {
        if tag.starts_with("</") {
            self.0.pop();
            return Ok(());
        }
        let namespaces = self.0.last().unwrap_or(&0) + tag.matches("xmlns:").count();
        if self.0.len() >= MAX_DEPTH {
            return Err(FeedError::OverLimit("XML", MAX_DEPTH, "levels of nesting"));
        } else if namespaces > MAX_NAMESPACES {
            return Err(FeedError::OverLimit(
                "XML",
                MAX_NAMESPACES,
                "namespaces around one element",
            ));
        } else if tag.matches('=').count() > MAX_ATTRIBUTES {
            return Err(FeedError::OverLimit(
                "XML",
                MAX_ATTRIBUTES,
                "attributes on one element",
            ));
        }
        if !tag.ends_with("/>") {
            self.0.push(namespaces);
        }
        Ok(())
    }
}

/// The length of the tag, comment, instruction or CDATA that `text` starts with, if it ends.
fn markup_length(text: &str) -> Option<usize> {
    for (opening, closing) in [("<![CDATA[", "]]>"), ("<!--", "-->"), ("<?", "?>")] {
        if let Some(inside) = text.strip_prefix(opening) {
            return Some(opening.len() + inside.find(closing)? + closing.len());
        }
    }
    let mut quote = None;
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return Some(at + 1),
            (None, b'"' | b'\'') => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    None
}

/// A bare `&` and HTML's `&nbsp;` become text. A reference to a forbidden character is left out.
fn push_repairing_references(kept: &mut String, text: &str) {
    let mut pieces = text.split('&');
    kept.extend(pieces.next());
    for piece in pieces {
        let (name, after) = piece.split_once(';').unwrap_or_default();
        match (name, code_point(name)) {
            (_, Some(code)) if !char::from_u32(code).is_some_and(is_allowed) => {
                kept.push_str(after)
            }
            (_, Some(_)) | ("amp" | "lt" | "gt" | "quot" | "apos", _) => kept.extend(["&", piece]),
            _ => kept.extend(["&amp;", piece]),
        }
    }
}

fn code_point(reference: &str) -> Option<u32> {
    let number = reference.strip_prefix('#')?;
    number
        .strip_prefix('x')
        .map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16))
        .ok()
}

fn is_allowed(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

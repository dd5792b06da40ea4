//! SIRI's enumerations, booleans and times, as either encoding writes them.

use linewatch_core::transit::{Id, Zone};

use crate::feeds::element::Element;
use crate::feeds::local_time;
use crate::feeds::normal::Span;

/// An id is copied into every selector under it, so one that is absurdly long is passed over.
const MAX_REFERENCE_BYTES: usize = 256;

/// A value of an enumeration. `shortMessage` and `SHORT_MESSAGE` are both `shortmessage`.
pub fn word(written: &str) -> String {
    written.to_lowercase().replace('_', "")
}

/// That of the child with this name, or else nothing.
pub fn word_of(element: Element, name: &str) -> String {
    word(&element.text_of(name).unwrap_or_default())
}

pub fn flag(written: &str) -> Option<bool> {
    match word(written).as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// The ids in the children with these names.
pub fn references(element: Element, names: &[&str]) -> impl Iterator<Item = Id> {
    let named = element.children().filter(|child| child.is_any(names));
    named
        .filter_map(Element::text)
        .filter(|id| id.len() <= MAX_REFERENCE_BYTES)
        .map(Id::from)
}

/// JSON may have a POSIX time in place of a text.
pub fn time(written: &str, zone: Option<&Zone>) -> Option<u64> {
    let posix = || written.split('.').next()?.parse().ok();
    local_time::parse(written, zone).or_else(posix)
}

pub fn lacks_zone(written: &str, zone: Option<&Zone>) -> bool {
    local_time::lacks_zone(zone, |zone| local_time::parse(written, zone))
}

/// From the children that hold the two bounds.
pub fn span(holder: Element, [start, end]: [&str; 2], zone: Option<&Zone>) -> Span {
    // A time that cannot be read counts as zero, so that it is reported as absurd.
    let bound = |name| {
        let written = holder.text_of(name)?;
        (!lacks_zone(&written, zone)).then(|| time(&written, zone).unwrap_or(0))
    };
    Span {
        start: bound(start),
        end: bound(end),
    }
}

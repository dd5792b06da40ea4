//! The ids of alerts, routes and stops. They are stored, so none may change between releases.

use std::collections::BTreeSet;

use linewatch_core::transit::{Selector, text};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::draft::Draft;
use super::plain;
use crate::feeds::digest_form::DigestForm;

const MAX_ID_CHARS: usize = 200;

/// An id that is safe to store and show, unless it is blank.
pub fn clean(written: &str) -> Option<String> {
    let id = plain::one_line(written);
    if id.chars().nth(MAX_ID_CHARS).is_some() {
        let suffix = format!("~{:016x}", xxh3_64(id.as_bytes()));
        let start: String = id.chars().take(MAX_ID_CHARS - suffix.len()).collect();
        return Some(start + &suffix);
    }
    (!id.is_empty()).then_some(id)
}

/// "stem" for the first alert that would have this id, then "stem-2" and so on.
pub fn numbered(stem: &str, number: usize) -> String {
    match number {
        1 => stem.to_owned(),
        _ => format!("{stem}-{number}"),
    }
}

/// Stands in for an id that is missing or shared.
///
/// It covers the texts as written and in every language, so that neither our cleaning nor the
/// `language` setting moves it. It covers no times, which often slide.
pub fn content_digest(draft: &Draft, selectors: &[Selector], form: DigestForm) -> u64 {
    let texts = draft.header.iter().chain(&draft.description);
    let wordings: BTreeSet<u64> = texts
        .map(|written| text::fingerprint(&form.apply(&written.text)))
        .collect();
    let mut digest = Xxh3Default::new();
    for wording in wordings {
        digest.update(&wording.to_le_bytes());
    }
    // A trip counts once, however many of its days are listed.
    let distinct: BTreeSet<Selector> = selectors.iter().map(Selector::on_any_run).collect();
    for selector in &distinct {
        for id in [
            &selector.agency,
            &selector.route,
            &selector.trip,
            &selector.stop,
        ] {
            digest.update(form.apply(id.as_deref().unwrap_or_default()).as_bytes());
            digest.update(b"\0");
        }
        digest.update(&selector.route_type.unwrap_or(-1).to_le_bytes());
        digest.update(&[selector.direction.unwrap_or(u8::MAX)]);
    }
    digest.digest()
}

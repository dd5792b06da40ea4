//! Ids that are unique in a snapshot and the same in the next, whatever the order of the entries.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use linewatch_core::transit::{Alert, Entry, Selector, text};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{Draft, Normal, plain};

const MAX_ID_CHARS: usize = 200;

/// An id of an alert, route or stop that is safe to store and show, unless it is blank.
pub fn clean(written: &str) -> Option<String> {
    let id = plain::one_line(written);
    if id.chars().nth(MAX_ID_CHARS).is_some() {
        let start: String = id.chars().take(MAX_ID_CHARS - 17).collect();
        return Some(format!("{start}~{:016x}", xxh3_64(id.as_bytes())));
    }
    (!id.is_empty()).then_some(id)
}

/// Covers every translation, so that the choice of language does not move it, and no times, which often slide.
/// It is stored in ids, so it must not change between releases.
pub fn content_digest(draft: &Draft, selectors: &[Selector]) -> u64 {
    let translations = draft.header.iter().chain(&draft.description);
    let wordings: BTreeSet<u64> = translations
        .map(|translation| text::fingerprint(&translation.text))
        .collect();
    let mut digest = Xxh3Default::new();
    for wording in wordings {
        digest.update(&wording.to_le_bytes());
    }
    for selector in selectors {
        for id in [
            &selector.agency,
            &selector.route,
            &selector.trip,
            &selector.stop,
        ] {
            digest.update(id.as_deref().unwrap_or_default().as_bytes());
            digest.update(b"\0");
        }
        digest.update(&selector.route_type.unwrap_or(-1).to_le_bytes());
        digest.update(&[selector.direction.unwrap_or(u8::MAX)]);
    }
    digest.digest()
}

/// The entries in their order, and how many of them shared an id. All of those get a suffix, as none has first claim.
pub fn with_unique_ids(listed: &[Arc<Normal>]) -> (Vec<Entry>, usize) {
    let mut uses: HashMap<&str, usize> = HashMap::with_capacity(listed.len());
    for id in listed.iter().filter_map(|normal| normal.entry.id()) {
        *uses.entry(id).or_default() += 1;
    }
    let is_shared = |normal: &Normal| normal.entry.id().is_some_and(|id| uses[id] > 1);
    let mut sharing: Vec<_> = listed
        .iter()
        .enumerate()
        .filter(|(_, normal)| is_shared(normal))
        .collect();
    sharing.sort_by_key(|(_, normal)| (first_start(&normal.entry), normal.source));

    let mut entries: Vec<Entry> = listed.iter().map(|normal| normal.entry.clone()).collect();
    let mut copies: HashMap<String, usize> = HashMap::new();
    let mut given = HashSet::new();
    for (index, normal) in &sharing {
        let Entry::Alert(alert) = &normal.entry else {
            // There is no telling which of the alerts with this id it was.
            entries[*index] = Entry::Unreadable { id: None };
            continue;
        };
        let stem = format!("{}~{:08x}", alert.id, normal.content >> 32);
        let copy = copies.entry(stem.clone()).or_default();
        let id = loop {
            *copy += 1;
            let id = if *copy == 1 {
                stem.clone()
            } else {
                format!("{stem}-{copy}")
            };
            if !uses.contains_key(id.as_str()) && given.insert(id.clone()) {
                break id;
            }
        };
        entries[*index] = Entry::Alert(
            Alert {
                id,
                ..Alert::clone(alert)
            }
            .shared(),
        );
    }
    (entries, sharing.len())
}

fn first_start(entry: &Entry) -> Option<jiff::Timestamp> {
    let Entry::Alert(alert) = entry else {
        return None;
    };
    alert.periods.first()?.start
}

//! Gathers the entries of one body into a feed, reusing those that the last body had too.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::transit::{Entry, Snapshot, text};
use xxhash_rust::xxh3::xxh3_64;

use super::digest_form::DigestForm;
use super::element::Element;
use super::error::FeedError;
use super::normal::{self, Draft, NormalEntry, Oddity};
use crate::config::{Format, Reading};

const MAX_ENTRIES: usize = 100_000;

/// What one good body says.
#[derive(Clone, Debug)]
pub struct Feed {
    pub format: &'static str,
    pub snapshot: Snapshot,
    /// Covers the entries as they were sent, but not their order, the feed's clock or our settings.
    pub digest: u64,
    pub warnings: Vec<String>,
}

/// What a format makes of one entry.
pub enum Decoded {
    Alert(Box<Draft>),
    Unreadable {
        id: Option<String>,
        source: u64,
    },
    /// Such as a trip update in a mixed feed.
    NotAnAlert,
}

/// Entries by the digest of their bytes.
#[derive(Default)]
pub struct KnownEntries(HashMap<u64, Arc<NormalEntry>>);

pub struct Listing<'a> {
    reading: &'a Reading,
    digest_form: DigestForm,
    previous: &'a KnownEntries,
    current: KnownEntries,
    entries: Vec<Arc<NormalEntry>>,
    other_entries: usize,
    cancelled: BTreeSet<String>,
    is_partial: bool,
    generated_at: Option<Timestamp>,
    built_at: Option<Timestamp>,
    format_warnings: Vec<String>,
}

impl<'a> Listing<'a> {
    pub fn new(reading: &'a Reading, previous: &'a KnownEntries, digest_form: DigestForm) -> Self {
        let current = KnownEntries(HashMap::with_capacity(previous.0.len()));
        Self {
            reading,
            digest_form,
            previous,
            current,
            entries: Vec::new(),
            other_entries: 0,
            cancelled: BTreeSet::new(),
            is_partial: false,
            generated_at: None,
            built_at: None,
            format_warnings: Vec::new(),
        }
    }

    pub fn reading(&self) -> &'a Reading {
        self.reading
    }

    /// A format that makes ids from text must put that text in this form first.
    pub fn digest_form(&self) -> DigestForm {
        self.digest_form
    }

    /// The `source` of an entry that is an element. Those in `left_out` do not count.
    pub fn digest_of(&self, entry: Element, left_out: &[&str]) -> u64 {
        entry.digest(left_out, self.digest_form)
    }

    /// Sets the feed's own clock, in POSIX seconds.
    pub fn set_generated_at(&mut self, time: Option<u64>) {
        self.generated_at = time.and_then(normal::instant);
    }

    pub fn generated_at(&self) -> Option<Timestamp> {
        self.generated_at
    }

    /// Notes that the feed has more than this body lists.
    pub fn mark_as_partial(&mut self) {
        self.is_partial = true;
    }

    /// Withdraws the alert with this id, also if the body still lists it.
    pub fn cancel(&mut self, id: &str) {
        self.cancelled
            .extend(normal::clean_id(&self.digest_form.apply(id)));
    }

    /// Sets a date that may be a clock, or only that of the last change.
    pub fn set_built_at(&mut self, time: Option<u64>) {
        self.built_at = time.and_then(normal::instant);
    }

    /// Notes what is odd about the body as a whole.
    pub fn warn(&mut self, warning: String) {
        self.format_warnings.push(warning);
    }

    /// As [`Self::add`], for an entry that was sent as text.
    pub fn add_text(
        &mut self,
        raw: &str,
        decode: impl FnOnce(u64) -> Decoded,
    ) -> Result<(), FeedError> {
        self.add(self.digest_form.apply(raw).as_bytes(), decode)
    }

    /// Adds the entry that was sent as `raw`. If it is new, `decode` is called with its digest.
    pub fn add(
        &mut self,
        raw: &[u8],
        decode: impl FnOnce(u64) -> Decoded,
    ) -> Result<(), FeedError> {
        if self.entries.len() + self.other_entries >= MAX_ENTRIES {
            return Err(FeedError::TooManyEntries(MAX_ENTRIES));
        }
        let language = self.reading.language.as_deref();
        let digest = xxh3_64(raw);
        let entry = match self.previous.0.get(&digest) {
            Some(known) => known.clone(),
            None => Arc::new(match decode(digest) {
                Decoded::Alert(draft) => NormalEntry::alert(*draft, language, self.digest_form),
                Decoded::Unreadable { id, source } => {
                    NormalEntry::unreadable(id.as_deref(), source, self.digest_form)
                }
                Decoded::NotAnAlert => {
                    self.other_entries += 1;
                    return Ok(());
                }
            }),
        };
        self.current.0.insert(digest, entry.clone());
        self.entries.push(entry);
        Ok(())
    }

    /// Takes the ids and digests of `other`, which is the same body in its digest form.
    pub fn identify_as(&mut self, other: Listing) -> KnownEntries {
        if self.entries.len() == other.entries.len() {
            for (entry, twin) in self.entries.iter_mut().zip(&other.entries) {
                if let Some(identified) = entry.identified_as(twin) {
                    *entry = Arc::new(identified);
                }
            }
            self.cancelled = other.cancelled;
        }
        other.current
    }

    pub fn finish(self, format: Format) -> Result<(Feed, KnownEntries), FeedError> {
        let is_unreadable = |entry: &Arc<NormalEntry>| entry.oddities.contains(&Oddity::Unreadable);
        if !self.entries.is_empty() && self.entries.iter().all(is_unreadable) {
            return Err(FeedError::AllUnreadable);
        }
        let (mut entries, sharing_an_id) = normal::with_unique_ids(&self.entries);
        entries.retain(|entry| entry.id().is_none_or(|id| !self.cancelled.contains(id)));
        let cancelled = self.cancelled.iter();
        entries.extend(
            cancelled
                .clone()
                .map(|id| Entry::Cancelled { id: id.clone() }),
        );
        let sources = self.entries.iter().map(|entry| entry.source);
        // A whole feed can end alerts and a partial one cannot, so their digests must differ.
        let sources = sources
            .chain(cancelled.map(|id| xxh3_64(id.as_bytes())))
            .chain(self.is_partial.then(|| xxh3_64(b"partial")));
        let feed = Feed {
            format: format.name(),
            snapshot: Snapshot {
                generated_at: self.generated_at,
                built_at: self.built_at,
                entries,
                is_partial: self.is_partial,
                ..Snapshot::default()
            },
            digest: sources.fold(0, u64::wrapping_add),
            warnings: self.warnings(format, sharing_an_id),
        };
        Ok((feed, self.current))
    }

    fn warnings(&self, format: Format, sharing_an_id: usize) -> Vec<String> {
        let mut counts = BTreeMap::from([(Oddity::SharedId, sharing_an_id)]);
        for oddity in self.entries.iter().flat_map(|normal| &normal.oddities) {
            *counts.entry(*oddity).or_default() += 1;
        }
        counts.retain(|_, count| *count > 0);
        let mut warnings: Vec<String> = counts
            .iter()
            .map(|(oddity, count)| format!("{}: {}", text::count(*count, "alert"), oddity.label()))
            .collect();
        // Not an error: a mixed feed looks like this whenever all is well.
        if format == Format::GtfsRt && self.entries.is_empty() && self.other_entries > 0 {
            warnings.push("the feed holds trip updates, not alerts".to_owned());
        }
        warnings.extend(self.format_warnings.iter().cloned());
        warnings
    }
}

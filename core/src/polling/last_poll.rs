//! Tells, as cheaply as it can, that a poll has nothing to add to what is stored. Most have not.

use jiff::Timestamp;

use super::clock::FeedDate;

/// The `ETag` and `Last-Modified` of an answer, which let a server answer "not modified".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validators {
    pub etag: Option<Vec<u8>>,
    pub last_modified: Option<Vec<u8>>,
}

/// Three ways to tell that a feed has not changed, the cheapest first.
#[derive(Clone, Debug, Default)]
pub struct Fingerprints {
    pub validators: Validators,
    /// A digest of the undecoded body, unless that was too large.
    pub body: Option<u64>,
    /// A digest of the entries.
    pub entries: u64,
}

/// The last poll whose snapshot was stored.
#[derive(Debug)]
pub struct LastPoll {
    pub fingerprints: Fingerprints,
    /// The snapshot's two dates, as of the latest poll that found the same entries.
    pub generated_at: Option<Timestamp>,
    pub built_at: Option<Timestamp>,
    /// From then on even the same snapshot changes something: an alert is missing or expires.
    pub look_again: Option<Timestamp>,
}

impl LastPoll {
    pub fn date(&self) -> Option<FeedDate> {
        FeedDate::new(self.generated_at, self.built_at, self.fingerprints.entries)
    }

    /// Whether the same snapshot again would change nothing.
    pub fn is_settled(&self, now: Timestamp) -> bool {
        self.look_again.is_none_or(|at| at > now)
    }

    /// "Not modified" is no use when the snapshot must be reconciled again and was not kept.
    pub fn validators(&self, has_snapshot: bool, now: Timestamp) -> Option<&Validators> {
        (has_snapshot || self.is_settled(now)).then_some(&self.fingerprints.validators)
    }

    pub fn covers_body(&self, digest: u64, now: Timestamp) -> bool {
        self.is_settled(now) && self.fingerprints.body == Some(digest)
    }

    pub fn covers_entries(&self, digest: u64, now: Timestamp) -> bool {
        self.is_settled(now) && self.fingerprints.entries == digest
    }
}

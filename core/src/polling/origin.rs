//! When to ask a timetable's origin again. All operators with the same files share this state.
//!
//! A good timetable is asked for again after a day, conditionally. A failed request or a small
//! broken file is tried again soon (`RETRY`), and a large broken one much later (`COSTLY_RETRY`).
//! The state is stored, so these waits hold across restarts and replicas.

use std::time::Duration;

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::health::FetchError;
use super::last_poll::Validators;
use crate::backoff::Backoff;

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
/// Each origin's day is shorter by its own part of this, so that refreshes drift apart.
const SPREAD_SECONDS: u64 = 2 * 3600;

const RETRY: Backoff = Backoff {
    first: Duration::from_secs(5),
    cap: HOUR,
};
/// After a download that was large and of no use. Some keys allow 50 a month.
const COSTLY_RETRY: Backoff = Backoff {
    first: HOUR,
    cap: DAY,
};
const COSTLY_BYTES: u64 = 1 << 20;

/// A process that runs out of memory in a reading would otherwise do so at every start.
const MOST_UNFINISHED_READS: u32 = 3;
const UNFINISHED: &str = "its reading was cut short three times; it may need more memory";
pub const DOWNLOAD_TOO_LARGE: &str = "the download is larger than 1 GiB";

/// What the configuration says of a timetable's files.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// A digest, since a URL may hold a key. It changes with the way in which we read timetables.
    pub id: String,
    pub files: Vec<OriginFile>,
    /// Operators read different agencies from it.
    pub is_split: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct OriginFile {
    pub is_local: bool,
    /// A request for it takes a token of the operator's budget.
    pub is_budgeted: bool,
}

impl Origin {
    pub fn is_local(&self) -> bool {
        self.files.iter().all(|file| file.is_local)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OriginState {
    /// In the order of `Origin::files`, as far as they have come.
    pub files: Vec<KnownFile>,
    /// Stands for the bytes of all files, as of the last check that got them all.
    pub content: Option<String>,
    pub checked_at: Timestamp,
    pub due_at: Timestamp,
    /// No request goes before it, even after a restart.
    pub not_before: Timestamp,
    pub read_not_before: Timestamp,
    pub failures: u32,
    pub unfinished_reads: u32,
    /// Why the files could not be had.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownFile {
    pub validators: Validators,
    /// `None` if it was too large to download.
    pub digest: Option<String>,
    /// The bytes that a download takes.
    pub size: u64,
    /// It is on disk, or the store has a copy.
    pub is_at_hand: bool,
}

/// Why some content gives no timetable. Reading it again would end the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Broken,
    PastALimit,
    NoSuchAgency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginStep {
    /// Ask for each file, and read them if they are new.
    Check,
    /// Read the files that are at hand.
    Read,
    WaitUntil(Timestamp),
}

impl OriginState {
    /// `read_from` is the content that the operator's agencies were last read from. `started_at` is
    /// when the operator started, until it has made a check of its own.
    pub fn next_step(
        &self,
        origin: &Origin,
        read_from: Option<&str>,
        started_at: Option<Timestamp>,
        now: Timestamp,
    ) -> OriginStep {
        let is_starting = started_at.is_some_and(|at| self.checked_at <= at);
        // A file on disk may have been replaced.
        if is_starting && origin.files.iter().any(|file| file.is_local) && self.not_before <= now {
            return OriginStep::Check;
        }
        let is_read = self.is_read(read_from);
        let can_read = !is_read && self.content.is_some() && self.has_all_at_hand(origin);
        if can_read && self.read_not_before <= now {
            return OriginStep::Read;
        }
        let is_wanted_sooner = if self.failures > 0 {
            // Whoever restarts the service may have mended what was wrong.
            is_starting
        } else {
            !is_read
        };
        let check_at = if is_wanted_sooner {
            self.not_before
        } else {
            self.due_at
        };
        if check_at <= now {
            OriginStep::Check
        } else if can_read {
            OriginStep::WaitUntil(check_at.min(self.read_not_before))
        } else {
            OriginStep::WaitUntil(check_at)
        }
    }

    pub fn is_read(&self, read_from: Option<&str>) -> bool {
        read_from.is_some() && self.content.as_deref() == read_from
    }

    fn has_all_at_hand(&self, origin: &Origin) -> bool {
        self.files.len() == origin.files.len() && self.files.iter().all(|file| file.is_at_hand)
    }

    /// A copy saves a download when other agencies are wanted, or when only another file changes.
    pub fn wants_copies(&self, origin: &Origin) -> bool {
        origin.is_split || origin.files.len() > 1 || self.files.iter().any(|file| file.is_at_hand)
    }

    /// None are sent for a file whose bytes may be needed, and would not come with a 304.
    pub fn validators(&self, origin: &Origin, index: usize, read_from: Option<&str>) -> Validators {
        let is_done_with = origin.files.len() == 1 && self.is_read(read_from);
        let known = self.files.get(index);
        let known = known.filter(|it| it.is_at_hand || it.digest.is_none() || is_done_with);
        known.map(|it| it.validators.clone()).unwrap_or_default()
    }

    /// Files must come in order.
    pub fn note_file(&mut self, index: usize, file: KnownFile) {
        match self.files.get_mut(index) {
            Some(known) => *known = file,
            None => self.files.push(file),
        }
    }

    pub fn note_all_files(&mut self) {
        let digests = self.files.iter().filter_map(|file| file.digest.as_deref());
        self.content = Some(Vec::from_iter(digests).join(" "));
    }

    /// Every file was had, and `flaw` is what is wrong with them.
    pub fn note_checked(&mut self, origin: &Origin, flaw: Option<Flaw>, now: Timestamp) {
        self.error = None;
        self.checked_at = now;
        if flaw == Some(Flaw::Broken) {
            return self.back_off_from_content(origin, now);
        }
        let is_too_large = flaw == Some(Flaw::PastALimit) && !origin.is_split;
        self.failures = 0;
        self.not_before = now;
        self.due_at = now + self.period(origin, is_too_large);
    }

    pub fn note_not_fetched(&mut self, origin: &Origin, error: &FetchError, now: Timestamp) {
        self.back_off(origin, now);
        let asked_until = now + error.retry_after.unwrap_or_default();
        self.not_before = self.not_before.max(asked_until);
        self.due_at = self.due_at.max(asked_until);
        self.error = Some(error.cause.clone());
    }

    pub fn note_download_too_large(&mut self, origin: &Origin, now: Timestamp) {
        self.back_off(origin, now);
        self.due_at = now + self.period(origin, true);
        self.not_before = self.due_at;
        self.error = Some(DOWNLOAD_TOO_LARGE.to_owned());
    }

    /// False, with the cause noted, if too many readings have begun and never ended.
    pub fn begin_reading(&mut self, now: Timestamp) -> bool {
        if self.unfinished_reads < MOST_UNFINISHED_READS {
            self.unfinished_reads += 1;
            return true;
        }
        self.unfinished_reads -= 1;
        self.checked_at = now;
        self.failures += 1;
        self.wait_long(now);
        self.read_not_before = self.due_at;
        self.error = Some(UNFINISHED.to_owned());
        false
    }

    /// `hitch` is a cause that may pass, such as a full disk.
    pub fn end_reading(&mut self, origin: &Origin, hitch: Option<String>, now: Timestamp) {
        self.unfinished_reads = 0;
        if hitch.is_some() {
            self.back_off_from_content(origin, now);
            self.read_not_before = self.due_at;
            self.error = hitch;
        }
    }

    fn back_off(&mut self, origin: &Origin, now: Timestamp) {
        self.checked_at = now;
        self.failures = self.failures.saturating_add(1);
        self.due_at = now + RETRY.after(self.failures);
        self.not_before = if origin.is_local() {
            now
        } else {
            now + RETRY.first
        };
    }

    fn back_off_from_content(&mut self, origin: &Origin, now: Timestamp) {
        self.back_off(origin, now);
        if self.files.iter().map(|file| file.size).sum::<u64>() > COSTLY_BYTES {
            self.wait_long(now);
        }
    }

    fn wait_long(&mut self, now: Timestamp) {
        self.due_at = now + COSTLY_RETRY.after(self.failures);
        self.not_before = self.due_at;
    }

    /// One that is too large waits longer if its server cannot say that it is unchanged.
    fn period(&self, origin: &Origin, is_too_large: bool) -> Duration {
        let lacks_validators = |file: &KnownFile| file.validators == Validators::default();
        if is_too_large && !origin.is_local() && self.files.iter().any(lacks_validators) {
            return WEEK;
        }
        DAY - Duration::from_secs(xxh3_64(origin.id.as_bytes()) % SPREAD_SECONDS)
    }
}

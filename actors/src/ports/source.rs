//! The way to one operator's feeds and timetable.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use jiff::Timestamp;
use linewatch_core::delivery::Bucket;
use linewatch_core::live::TripPoll;
use linewatch_core::polling::{Cadence, FetchError, Validators};
use linewatch_core::transit::{FeedId, Length, Network, Schedule, Snapshot, Timetable};

use super::timetables::{ArchiveBytes, FetchedFile, NotRead, TimetableSettings};

/// What the actors need to know of an operator's configuration.
pub struct OperatorSettings {
    pub interval: Length,
    pub timeout: Length,
    pub cadence: Cadence,
    /// Each poll takes a token from it.
    pub budget: Option<Bucket>,
    pub timetable: Option<TimetableSettings>,
    pub alert_feeds: Vec<AlertFeed>,
    /// For each, a key as in `AlertFeed`. A file has none.
    pub trip_feeds: Vec<Option<String>>,
    /// Its feeds serve other operators too, which may start at any time.
    pub expects_others: bool,
    pub source: Box<dyn Source>,
}

pub struct AlertFeed {
    pub id: FeedId,
    /// A digest of the request. Feeds with the same key share one fetch.
    pub key: String,
}

#[async_trait(?Send)]
pub trait Source: Send + Sync {
    /// Opens the feed at `index` in `alert_feeds`. Returns when the headers have arrived. The caller
    /// limits how long that and the body take.
    async fn open(&self, index: usize, validators: &Validators) -> Result<Opened, FetchError>;

    /// For a feed that answers in parts: the next page for `requestor`. A new one starts at the
    /// first page.
    async fn open_page(&self, index: usize, requestor: u128) -> Result<Opened, FetchError>;

    /// In bytes: of one body, and of one poll's pages together.
    fn max_size(&self) -> usize;

    /// Whether reading the body first unpacks it, to as much as `max_size`.
    fn is_packed(&self, body: &[u8]) -> bool;

    /// Quick enough for the actors' thread, since it decodes nothing.
    fn digest(&self, body: &[u8]) -> BodyDigest;

    fn reader(&self, network: &Network) -> Box<dyn Reader>;

    /// Downloads one of the timetable's files, or digests one that is on disk.
    async fn fetch_timetable_file(
        &self,
        index: usize,
        known: &Validators,
    ) -> Result<FetchedFile, FetchError>;

    /// Takes the bytes of each file that is not on disk.
    async fn read_timetable(&self, files: Vec<Option<ArchiveBytes>>) -> Result<Timetable, NotRead>;

    /// How often its rides are judged, and its trip feeds polled if they are wanted. `None` while
    /// no operator has a trip feed.
    fn trip_interval(&self) -> Option<Duration>;

    /// As `open`, for one of its trip feeds.
    async fn open_trips(&self, index: usize, validators: &Validators)
    -> Result<Opened, FetchError>;

    /// Reads a trip feed's body. It blocks.
    fn predict(
        &self,
        body: &[u8],
        network: &Network,
        schedule: &Schedule,
        now: Timestamp,
    ) -> Result<TripPoll, FetchError>;

    /// Logs the names in the configuration that the timetable lacks.
    fn check_configured_names(&self, network: &Network);
}

/// Turns bodies into snapshots. It may remember the last body, to decode only what has changed.
pub trait Reader: Send {
    /// `network` is the one that it was made with.
    fn read(
        &mut self,
        body: &[u8],
        content_type: Option<&str>,
        network: &Network,
    ) -> Result<Parsed, FetchError>;
}

pub enum Opened {
    NotModified,
    Body {
        validators: Validators,
        content_type: Option<String>,
        chunks: LocalBoxStream<'static, Result<Bytes, FetchError>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyDigest {
    /// Two bodies with the same digest list the same entries.
    pub digest: u64,
    /// The feed's own clock, where it was left out of the digest.
    pub stamp: Option<Timestamp>,
}

pub struct Parsed {
    pub snapshot: Snapshot,
    /// Of the entries as the feed sent them.
    pub digest: u64,
}

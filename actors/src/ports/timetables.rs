//! The files of a timetable, on their way from its origin to the store and the reader.

use std::io::{Read, Seek};

use async_trait::async_trait;
use linewatch_core::polling::{Flaw, KnownFile, Origin, OriginState};
use linewatch_core::transit::Timetable;

use super::lease::Lease;
use super::store_error::StoreResult;

/// The digests under which a timetable's parts are stored.
#[derive(Clone, Debug, PartialEq)]
pub struct TimetableParts {
    pub network: String,
    pub schedule: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredTimetable {
    pub parts: TimetableParts,
    /// Its `Timetable::digest`. Version 0.1.0 stored none.
    pub digest: Option<u64>,
}

pub trait ReadAndSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadAndSeek for T {}

/// A zip, most often in a temporary file. Reading it blocks.
pub type ArchiveBytes = Box<dyn ReadAndSeek>;

/// Where an operator's timetable is, and which part of it is the operator's.
#[derive(Clone)]
pub struct TimetableSettings {
    pub origin: Origin,
    /// Sorted. Empty for all.
    pub agencies: Vec<String>,
}

pub enum FetchedFile {
    NotModified,
    /// With no bytes if it is on disk, or too large.
    New(KnownFile, Option<ArchiveBytes>),
}

/// Why files gave no timetable.
#[derive(Clone, Debug)]
pub struct NotRead {
    /// `None` if another try may succeed.
    pub flaw: Option<Flaw>,
    /// Stored and shown to anyone.
    pub cause: String,
}

/// What the store knows of an origin, and of one set of agencies in it.
#[derive(Clone, Debug, Default)]
pub struct StoredOrigin {
    pub state: OriginState,
    /// The `OriginState::content` that was last read for these agencies.
    pub read_from: Option<String>,
    /// Why that gave no timetable.
    pub not_read: Option<NotRead>,
    pub last_good: Option<StoredTimetable>,
}

/// What operators with the same files share, so that only one of them loads those.
#[async_trait(?Send)]
pub trait Origins {
    async fn origin(&self, settings: &TimetableSettings) -> StoreResult<StoredOrigin>;

    /// False while another operator has it. A claim ends with its lease.
    async fn claim_origin(&self, lease: &Lease, origin: &Origin) -> StoreResult<bool>;

    /// Ends whatever claim the operator has.
    async fn release_origin(&self, lease: &Lease) -> StoreResult<()>;

    /// `Fenced` without the claim.
    async fn save_origin(
        &self,
        lease: &Lease,
        origin: &Origin,
        state: &OriginState,
    ) -> StoreResult<()>;

    async fn save_copy(
        &self,
        origin: &Origin,
        digest: &str,
        bytes: &mut ArchiveBytes,
    ) -> StoreResult<()>;

    /// `None` if it is gone or damaged.
    async fn copy(&self, origin: &Origin, digest: &str) -> StoreResult<Option<ArchiveBytes>>;

    /// Stores what `content` gave. If that is no timetable, the last good one stays.
    async fn save_reading(
        &self,
        settings: &TimetableSettings,
        content: &str,
        outcome: &Result<Timetable, NotRead>,
    ) -> StoreResult<()>;

    /// Has the files read again, since what was stored of them is damaged.
    async fn forget_reading(&self, settings: &TimetableSettings) -> StoreResult<()>;
}

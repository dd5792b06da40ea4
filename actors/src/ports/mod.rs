//! All that the actors ask of the outside world. Tests put in-memory ports here, and pause the
//! clock.

mod channel;
mod lease;
mod source;
mod store;
mod store_error;
mod timetables;
mod trips;

pub use channel::Channel;
pub use lease::Lease;
pub use source::{AlertFeed, BodyDigest, Opened, OperatorSettings, Parsed, Reader, Source};
pub use store::{
    Backlog, Batch, Buckets, Grant, HealthReport, Holds, Incidents, Leases, Outbox, Ports,
    Timetables, VersionedLedger, heartbeat_period,
};
pub use store_error::{StoreError, StoreResult};
pub use timetables::{
    ArchiveBytes, FetchedFile, NotRead, Origins, StoredOrigin, StoredTimetable, TimetableParts,
    TimetableSettings,
};
pub use trips::{Agenda, EncodedPredictions, Roster, TripReport, Trips};

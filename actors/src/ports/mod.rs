//! All that the actors ask of the outside world. Tests put in-memory ports here, and pause the
//! clock.

mod channel;
mod source;
mod store;
mod timetables;
mod trips;

pub use channel::Channel;
pub use source::{AlertFeed, BodyDigest, Opened, OperatorSettings, Parsed, Reader, Source};
pub use store::{
    Backlog, Batch, Buckets, Grant, HealthReport, Holds, Incidents, Lease, Leases, Outbox, Ports,
    StoreError, StoreResult, StoredTimetable, TimetableParts, Timetables, VersionedLedger,
    heartbeat_period,
};
pub use timetables::{
    ArchiveBytes, FetchedFile, NotRead, Origins, StoredOrigin, TimetableSettings,
};
pub use trips::{Agenda, EncodedPredictions, Roster, TripReport, Trips};

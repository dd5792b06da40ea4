//! The store, as small ports.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::World;
use linewatch_core::delivery::{Among, Bucket, Claim, HoldScope, Permission, Progress};
use linewatch_core::incident::{Changes, Ledger};
use linewatch_core::polling::Health;
use linewatch_core::transit::{FeedId, Network, Schedule, Timetable};

use super::channel::Channel;
use super::lease::Lease;
use super::source::OperatorSettings;
use super::store_error::StoreResult;
use super::timetables::{Origins, StoredTimetable, TimetableParts};
use super::trips::Trips;

/// The store and the clock. Sources come with leases, and channels with claims.
#[derive(Clone)]
pub struct Ports {
    pub leases: Rc<dyn Leases>,
    pub incidents: Rc<dyn Incidents>,
    pub timetables: Rc<dyn Timetables>,
    pub outbox: Rc<dyn Outbox>,
    pub buckets: Rc<dyn Buckets>,
    pub holds: Rc<dyn Holds>,
    pub trips: Rc<dyn Trips>,
    pub clock: Rc<dyn Fn() -> Timestamp>,
}

impl Ports {
    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }
}

/// Which operators this replica polls.
#[async_trait(?Send)]
pub trait Leases {
    /// One heartbeat, which joins the cluster if need be. Gives all of this replica's leases
    /// whenever they or the configuration may have changed.
    async fn renew(&self) -> StoreResult<Option<Vec<Grant>>>;

    /// Gives the operators to the other replicas, and keeps the claimed destinations.
    async fn hand_over_operators(&self) -> StoreResult<()>;

    /// Hands everything over at once, so that nobody waits for the lease to run out.
    async fn leave(&self) -> StoreResult<()>;
}

/// How often `renew` is called, for leases of this length.
pub fn heartbeat_period(lease: Duration) -> Duration {
    (lease / 6).min(Duration::from_secs(2))
}

pub struct Grant {
    pub lease: Lease,
    /// The same `Arc` for as long as the operator's configuration stays the same.
    pub settings: Arc<OperatorSettings>,
    /// That of each feed, as the last owner left it.
    pub health: BTreeMap<FeedId, Health>,
    /// Rises each time that an administrator asks for a poll.
    pub poll_requests: i64,
    /// Its trip feeds are wanted for a question, or for a ride that starts with another operator.
    pub trips_are_asked_for: bool,
}

/// What polls have found.
#[async_trait(?Send)]
pub trait Incidents {
    async fn load_ledger(&self, lease: &Lease, now: Timestamp) -> StoreResult<VersionedLedger>;

    /// Stores the changes and the interests to announce, all or nothing, and raises the version by
    /// one. Says whether any subscription has one of the interests.
    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> StoreResult<bool>;

    async fn save_health(&self, reports: &[HealthReport]) -> StoreResult<()>;

    /// Deletes one batch of what ended before `before`, and says whether there is more.
    async fn prune(&self, before: Timestamp) -> StoreResult<bool>;
}

pub struct HealthReport {
    pub lease: Lease,
    pub feed: FeedId,
    pub health: Health,
}

/// A ledger, and the version of the operator's row that it was read at.
#[derive(Clone, Debug, Default)]
pub struct VersionedLedger {
    pub ledger: Ledger,
    pub version: i64,
}

/// Timetables are kept, so that a restart or an outage of their origin costs nothing.
#[async_trait(?Send)]
pub trait Timetables: Origins {
    async fn current(&self, operator: &str) -> StoreResult<Option<StoredTimetable>>;

    /// `None` if it is gone or cannot be read.
    async fn network(&self, operator: &str, digest: &str) -> StoreResult<Option<Arc<Network>>>;

    /// The same for a schedule, which only the operator's owner needs.
    async fn schedule(&self, operator: &str, digest: &str) -> StoreResult<Option<Arc<Schedule>>>;

    /// Makes `timetable`, which is stored as `parts`, the operator's current one. Names may now
    /// match differently, so this is a change to announce.
    async fn put_in_use(
        &self,
        lease: &Lease,
        parts: &TimetableParts,
        timetable: &Timetable,
    ) -> StoreResult<()>;

    /// Notes that the current one is the latest, and nothing is wrong.
    async fn note_loaded(&self, lease: &Lease) -> StoreResult<()>;

    /// Notes that a timetable is wanted and has not come, until one does. With no `cause`, its
    /// download has only begun. Riders may come to be owed a notice, so the first is announced.
    async fn note_not_loaded(
        &self,
        lease: &Lease,
        cause: Option<&str>,
        now: Timestamp,
    ) -> StoreResult<()>;
}

/// The destinations that may be owed a message. Each has one owner at a time, so its messages keep
/// their order.
#[async_trait(?Send)]
pub trait Outbox {
    /// Marks as due the destinations that unannounced changes could concern, and says whether there
    /// were any.
    async fn announce(&self, now: Timestamp) -> StoreResult<bool>;

    /// Also makes due those whose turn at a shared bucket is near.
    async fn backlog(&self, among: Among, now: Timestamp) -> StoreResult<Backlog>;

    /// After an error, some destinations may be claimed all the same: see `release_all_but`.
    /// Those with fresh news come first, and those whose last request failed come last.
    async fn claim(&self, limit: usize, among: Among, now: Timestamp) -> StoreResult<Batch>;

    /// Gives back what this replica has claimed and is not working on.
    async fn release_all_but(&self, working_on: Vec<String>) -> StoreResult<()>;

    /// Says for each whether it was accepted. One is refused when its claim has another owner.
    async fn record(&self, batch: &[Progress]) -> StoreResult<Vec<bool>>;

    /// A request recorded in `refused` may have arrived after the new owner's. Has the present
    /// state of its incidents sent again, unless the write only repeated one that had got through.
    async fn report_late_send(&self, refused: &Progress, incidents: &[String]) -> StoreResult<()>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub next_due: Option<Timestamp>,
    pub has_unannounced: bool,
}

pub struct Batch {
    pub claims: Vec<(Claim, Box<dyn Channel>)>,
    /// The operators that the claimed destinations follow.
    pub world: Arc<World>,
}

/// Token buckets that hold across restarts and replicas.
#[async_trait(?Send)]
pub trait Buckets {
    /// Takes a token, or else gives the time at which there is one.
    async fn take(&self, bucket: &Bucket, now: Timestamp) -> StoreResult<Option<Timestamp>>;

    /// Takes a token if `Bucket::take_spare` gives one.
    async fn take_spare(&self, bucket: &Bucket, now: Timestamp) -> StoreResult<bool>;

    /// Gives out no token before `until`, as a `Retry-After` asks.
    async fn pause(&self, bucket: &Bucket, until: Timestamp) -> StoreResult<()>;
}

/// Where a service refuses the app itself, on every replica.
#[async_trait(?Send)]
pub trait Holds {
    /// A trial is given to one destination, and the next is then put off.
    async fn ask(
        &self,
        scope: &HoldScope,
        held_by: Option<i64>,
        now: Timestamp,
    ) -> StoreResult<Permission>;

    /// Gives the id of the scope's hold, which may have begun earlier.
    async fn begin(&self, scope: &HoldScope, cause: &str, now: Timestamp) -> StoreResult<i64>;

    /// Those who waited for it are due at once.
    async fn end(&self, hold: i64) -> StoreResult<()>;
}

//! The store's port for live times and for what is known of riders' own trains.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::trains::Follower;
use linewatch_core::commute::{RideNews, World};
use linewatch_core::live::{LastTripPoll, LiveByOperator, Predictions};

use super::lease::Lease;
use super::store_error::StoreResult;

/// Predictions and demand are not durable. With none stored, there is no live data.
#[async_trait(?Send)]
pub trait Trips {
    /// `known` is the `Roster::fingerprint` that the caller has.
    async fn agenda(
        &self,
        lease: &Lease,
        known: Option<i64>,
        now: Timestamp,
    ) -> StoreResult<Agenda>;

    async fn world(&self, operators: &BTreeSet<String>) -> StoreResult<World>;

    async fn live_times(&self, operators: &BTreeSet<String>) -> StoreResult<LiveByOperator>;

    /// Has these operators' trip feeds polled until then.
    async fn ask_for(&self, operators: &BTreeSet<String>, until: Timestamp) -> StoreResult<()>;

    /// The end of the wait that each feed last asked for, by its index.
    async fn waits(&self, operator: &str) -> StoreResult<Vec<(usize, Timestamp)>>;

    async fn publish(&self, lease: &Lease, report: &TripReport) -> StoreResult<()>;

    /// Marks their destinations as due.
    async fn save_rides(&self, lease: &Lease, news: &[RideNews], now: Timestamp)
    -> StoreResult<()>;
}

/// What an operator's trip feeds are wanted for.
pub struct Agenda {
    /// By a person's question, or for a ride that starts with another operator.
    pub is_asked_for: bool,
    /// `None` if it has not changed.
    pub roster: Option<Roster>,
}

/// The subscriptions that start with an operator, and have a trip feed on some leg.
pub struct Roster {
    pub fingerprint: i64,
    pub followers: Vec<Follower>,
    pub news: Vec<RideNews>,
}

/// One poll of one trip feed.
pub struct TripReport {
    /// Its index in `trip_updates`.
    pub feed: usize,
    pub poll: LastTripPoll,
    pub retry_after: Option<Timestamp>,
    /// `None` if the poll failed, which withdraws the earlier ones.
    pub predictions: Option<Arc<EncodedPredictions>>,
}

pub struct EncodedPredictions {
    pub predictions: Arc<Predictions>,
    /// The digest of the schedule that they are of.
    pub schedule: String,
    pub bytes: Vec<u8>,
    /// Of `bytes`.
    pub digest: i64,
}

impl EncodedPredictions {
    pub fn new(predictions: Predictions, schedule: String) -> Self {
        let bytes = predictions.to_bytes();
        Self {
            digest: xxhash_rust::xxh3::xxh3_64(&bytes).cast_signed(),
            predictions: Arc::new(predictions),
            schedule,
            bytes,
        }
    }
}

//! Both parts of an operator's timetable, as its owner holds them.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::network::Network;
use super::schedule::Schedule;

/// The default is that of an operator with no timetable.
#[derive(Clone, Debug, Default)]
pub struct Timetable {
    pub network: Arc<Network>,
    /// Version 0.1.0 stored none.
    pub schedule: Option<Arc<Schedule>>,
    /// Of both parts. 0 if there is no timetable.
    pub digest: u64,
    /// The operator's real timetable is loading or cannot be read, and this is what there is of it.
    pub is_incomplete: bool,
}

impl Timetable {
    /// Reads all of both parts, so it belongs off the actors' thread.
    pub fn new(network: impl Into<Arc<Network>>, schedule: Option<Arc<Schedule>>) -> Self {
        let network = network.into();
        let mut digest = Xxh3Default::new();
        digest.update(&serde_json::to_vec(&network).unwrap_or_default());
        if let Some(schedule) = &schedule {
            digest.update(&schedule.to_bytes());
        }
        Self {
            network,
            schedule,
            digest: digest.digest(),
            is_incomplete: false,
        }
    }
}

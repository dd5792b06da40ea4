//! The one copy that a process keeps of operators' open incidents, timetables and live times.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use linewatch_core::commute::OperatorView;
use linewatch_core::live::{FRESH_FOR, Predictions};
use linewatch_core::transit::{Network, Schedule};

/// Past this, the networks and schedules that were used longest ago are dropped, and read back when
/// needed.
const TIMETABLE_BYTES: usize = 512 << 20;

pub struct Cache {
    contents: Mutex<Contents>,
    timetable_bytes: usize,
}

/// All maps are by operator.
#[derive(Default)]
struct Contents {
    operators: HashMap<String, CachedOperator>,
    networks: Parts<Network>,
    schedules: Parts<Schedule>,
    /// By operator and trip feed.
    predictions: HashMap<(String, i32), CachedPredictions>,
    /// Counts uses of timetables, to tell which was used longest ago.
    uses: u64,
}

#[derive(Clone, Default)]
pub struct CachedOperator {
    /// The version of the operator's row at which the incidents were read.
    pub version: Option<i64>,
    pub view: Arc<OperatorView>,
}

struct CachedPredictions {
    digest: i64,
    predictions: Arc<Predictions>,
    put_at: Instant,
}

/// One part of each operator's timetable.
#[derive(Default)]
struct Parts<T>(HashMap<String, CachedPart<T>>);

struct CachedPart<T> {
    digest: String,
    part: Arc<T>,
    bytes: usize,
    last_use: u64,
}

impl<T> Parts<T> {
    fn get(&mut self, operator: &str, digest: &str, this_use: u64) -> Option<Arc<T>> {
        let cached = self.0.get_mut(operator).filter(|it| it.digest == digest)?;
        cached.last_use = this_use;
        Some(cached.part.clone())
    }

    /// The copy that any operator has of that digest.
    fn shared(&self, digest: &str) -> Option<Arc<T>> {
        let same = self.0.values().find(|cached| cached.digest == digest)?;
        Some(same.part.clone())
    }

    fn bytes(&self) -> usize {
        self.0.values().map(|cached| cached.bytes).sum()
    }

    /// The operator of the one that was used longest ago.
    fn oldest(&self) -> Option<String> {
        let (operator, _) = self.0.iter().min_by_key(|(_, cached)| cached.last_use)?;
        Some(operator.clone())
    }
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            contents: Mutex::default(),
            timetable_bytes: TIMETABLE_BYTES,
        }
    }
}

impl Cache {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn operator(&self, id: &str) -> Option<CachedOperator> {
        self.lock().operators.get(id).cloned()
    }

    pub fn put_operators(&self, operators: HashMap<String, CachedOperator>) {
        self.lock().operators.extend(operators);
    }

    pub fn network(&self, operator: &str, digest: &str) -> Option<Arc<Network>> {
        let mut contents = self.lock();
        let this_use = contents.next_use();
        contents.networks.get(operator, digest, this_use)
    }

    pub fn schedule(&self, operator: &str, digest: &str) -> Option<Arc<Schedule>> {
        let mut contents = self.lock();
        let this_use = contents.next_use();
        contents.schedules.get(operator, digest, this_use)
    }

    pub fn predictions(&self, operator: &str, feed: i32, digest: i64) -> Option<Arc<Predictions>> {
        let contents = self.lock();
        let cached = contents.predictions.get(&(operator.to_owned(), feed))?;
        (cached.digest == digest).then(|| cached.predictions.clone())
    }

    /// Also drops those that are too old to be live.
    pub fn put_predictions(
        &self,
        operator: &str,
        feed: i32,
        digest: i64,
        predictions: Arc<Predictions>,
    ) {
        let all = &mut self.lock().predictions;
        all.retain(|_, cached| cached.put_at.elapsed() < FRESH_FOR.unsigned_abs());
        let cached = CachedPredictions {
            digest,
            predictions,
            put_at: Instant::now(),
        };
        all.insert((operator.to_owned(), feed), cached);
    }

    /// Replaces the operator's last one. Gives the copy to use, which is an earlier one if the
    /// cache has that digest already.
    pub fn put_network(
        &self,
        operator: &str,
        digest: &str,
        network: Arc<Network>,
        bytes: usize,
    ) -> Arc<Network> {
        let mut contents = self.lock();
        let network = contents.networks.shared(digest).unwrap_or(network);
        contents.evict_network(operator);
        contents.make_room(self.timetable_bytes.saturating_sub(bytes));
        let cached = contents.entry(digest, network.clone(), bytes);
        contents.networks.0.insert(operator.to_owned(), cached);
        network
    }

    /// As `put_network`.
    pub fn put_schedule(
        &self,
        operator: &str,
        digest: &str,
        schedule: Arc<Schedule>,
    ) -> Arc<Schedule> {
        let mut contents = self.lock();
        let schedule = contents.schedules.shared(digest).unwrap_or(schedule);
        let bytes = schedule.memory();
        contents.schedules.0.remove(operator);
        contents.make_room(self.timetable_bytes.saturating_sub(bytes));
        let cached = contents.entry(digest, schedule.clone(), bytes);
        contents.schedules.0.insert(operator.to_owned(), cached);
        schedule
    }
}

impl Contents {
    fn next_use(&mut self) -> u64 {
        self.uses += 1;
        self.uses
    }

    fn entry<T>(&mut self, digest: &str, part: Arc<T>, bytes: usize) -> CachedPart<T> {
        CachedPart {
            digest: digest.to_owned(),
            part,
            bytes,
            last_use: self.next_use(),
        }
    }

    /// Evicts until at most `bytes` are held. Schedules go first, since claims wait for networks.
    fn make_room(&mut self, bytes: usize) {
        while self.networks.bytes() + self.schedules.bytes() > bytes {
            if let Some(operator) = self.schedules.oldest() {
                self.schedules.0.remove(&operator);
            } else if let Some(operator) = self.networks.oldest() {
                self.evict_network(&operator);
            }
        }
    }

    /// The operator's view holds the network too, and would keep it in memory.
    fn evict_network(&mut self, operator: &str) {
        self.networks.0.remove(operator);
        if let Some(cached) = self.operators.get_mut(operator) {
            Arc::make_mut(&mut cached.view).network = Arc::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use linewatch_core::fixtures::TimetableBuilder;

    use super::*;

    #[test]
    fn the_timetable_that_was_used_longest_ago_is_freed_first() {
        let cache = Cache {
            timetable_bytes: 250,
            ..Cache::default()
        };
        let put = |id: &str| {
            let network = cache.put_network(id, id, Arc::default(), 100);
            let view = Arc::new(OperatorView {
                network: network.clone(),
                ..OperatorView::default()
            });
            cache.put_operators(
                [(
                    id.to_owned(),
                    CachedOperator {
                        version: None,
                        view,
                    },
                )]
                .into(),
            );
            Arc::downgrade(&network)
        };
        let first = put("first");
        let second = put("second");
        assert!(cache.network("first", "first").is_some());
        let third = put("third");
        let is_in_memory = [first, second, third].map(|network| network.strong_count() > 0);
        assert_eq!(is_in_memory, [true, false, true]);
    }

    #[test]
    fn schedules_count_against_the_bound_and_are_freed_before_networks() {
        let (_, schedule) = TimetableBuilder::default()
            .trip("t", "r", 0, "a 8:00, b 8:05")
            .build();
        let cache = Cache {
            timetable_bytes: 100 + schedule.memory(),
            ..Cache::default()
        };
        cache.put_network("bus", "network", Arc::default(), 100);
        cache.put_schedule("bus", "schedule", Arc::new(schedule));
        assert!(cache.schedule("bus", "schedule").is_some());
        cache.put_network("tram", "other", Arc::default(), 1);
        assert!(cache.schedule("bus", "schedule").is_none());
        assert!(cache.network("bus", "network").is_some());
    }

    #[test]
    fn a_digest_is_held_once_and_a_replaced_timetable_not_at_all() {
        let cache = Cache::default();
        let own = cache.put_network("bus", "monday", Arc::default(), 1);
        let shared = cache.put_network("tram", "monday", Arc::default(), 1);
        assert!(Arc::ptr_eq(&own, &shared));

        cache.put_network("bus", "tuesday", Arc::default(), 1);
        cache.put_network("tram", "tuesday", Arc::default(), 1);
        drop(shared);
        assert_eq!(Arc::strong_count(&own), 1);
    }
}

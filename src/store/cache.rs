//! The one copy that a process keeps of operators' open incidents, timetables and live times.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use linewatch_core::commute::OperatorView;
use linewatch_core::live::{FRESH_FOR, Predictions};
use linewatch_core::transit::{Network, Schedule};

use super::timetable_cache::{Parts, Turns};

/// Past this, the networks and schedules that were used longest ago are dropped, and read back when
/// needed.
const TIMETABLE_BYTES: usize = 512 << 20;

pub struct Cache {
    contents: Mutex<Contents>,
    pub network_turns: Turns,
    pub schedule_turns: Turns,
}

struct Contents {
    timetable_bytes: usize,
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

impl Default for Cache {
    fn default() -> Self {
        Self::holding(TIMETABLE_BYTES)
    }
}

impl Cache {
    fn holding(timetable_bytes: usize) -> Self {
        let contents = Contents {
            timetable_bytes,
            operators: HashMap::new(),
            networks: Parts::new(Network::index_memory, timetable_bytes / 3),
            schedules: Parts::new(|_| 0, timetable_bytes / 3),
            predictions: HashMap::new(),
            uses: 0,
        };
        Self {
            contents: Mutex::new(contents),
            network_turns: Turns::default(),
            schedule_turns: Turns::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn operator(&self, id: &str) -> Option<CachedOperator> {
        self.lock().operators.get(id).cloned()
    }

    /// A network that was evicted while they were being read does not come back with them.
    pub fn put_operators(&self, operators: HashMap<String, CachedOperator>) {
        let mut contents = self.lock();
        for (id, mut cached) in operators {
            let network = &cached.view.network;
            let is_empty = network.routes.is_empty() && network.stops.is_empty();
            if !is_empty && !contents.networks.holds_for(&id, network) {
                cached.forget_network();
            }
            contents.operators.insert(id, cached);
        }
    }

    pub fn network(&self, operator: &str, digest: &str) -> Option<Arc<Network>> {
        let mut contents = self.lock();
        let this_use = contents.next_use();
        let network = contents.networks.get(digest, this_use)?;
        contents.after_network(Some(operator), digest);
        Some(network)
    }

    pub fn schedule(&self, operator: &str, digest: &str) -> Option<Arc<Schedule>> {
        let mut contents = self.lock();
        let this_use = contents.next_use();
        let schedule = contents.schedules.get(digest, this_use)?;
        contents.after_schedule(Some(operator), digest);
        Some(schedule)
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
        operator: Option<&str>,
        digest: &str,
        network: Arc<Network>,
        bytes: usize,
    ) -> Arc<Network> {
        let mut contents = self.lock();
        let this_use = contents.next_use();
        let network = contents.networks.put(digest, network, bytes, this_use);
        contents.after_network(operator, digest);
        network
    }

    /// As `put_network`.
    pub fn put_schedule(
        &self,
        operator: Option<&str>,
        digest: &str,
        schedule: Arc<Schedule>,
    ) -> Arc<Schedule> {
        let bytes = schedule.memory();
        let mut contents = self.lock();
        let this_use = contents.next_use();
        let schedule = contents.schedules.put(digest, schedule, bytes, this_use);
        contents.after_schedule(operator, digest);
        schedule
    }
}

impl CachedOperator {
    fn forget_network(&mut self) {
        let view = Arc::make_mut(&mut self.view);
        view.network = Arc::default();
        view.way_finder = Default::default();
    }
}

impl Contents {
    fn next_use(&mut self) -> u64 {
        self.uses += 1;
        self.uses
    }

    fn after_network(&mut self, operator: Option<&str>, digest: &str) {
        if let Some(former) = operator.and_then(|id| self.networks.note_user(id, digest)) {
            self.take_from_views(&former);
        }
        self.make_room();
    }

    fn after_schedule(&mut self, operator: Option<&str>, digest: &str) {
        if let Some(operator) = operator {
            self.schedules.note_user(operator, digest);
        }
        self.make_room();
    }

    /// Schedules go first, since claims wait for networks. But they keep a share, for live times.
    fn make_room(&mut self) {
        while self.networks.bytes() + self.schedules.bytes() > self.timetable_bytes {
            let is_past_share = self.schedules.bytes() > self.timetable_bytes / 3;
            if is_past_share && self.schedules.evict_oldest(self.uses).is_some() {
                continue;
            }
            match self.networks.evict_oldest(self.uses) {
                Some(network) => self.take_from_views(&network),
                None => return,
            }
        }
    }

    /// An operator's view holds its network too, and would keep it in memory.
    fn take_from_views(&mut self, network: &Arc<Network>) {
        for cached in self.operators.values_mut() {
            if Arc::ptr_eq(&cached.view.network, network) {
                cached.forget_network();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Weak;

    use linewatch_core::fixtures::TimetableBuilder;

    use super::*;

    fn timetable() -> (Arc<Network>, Arc<Schedule>) {
        let builder = TimetableBuilder::default().trip("t", "r", 0, "a 8:00, b 8:05");
        let (network, schedule) = builder.build();
        (network.into(), schedule.into())
    }

    fn put_view(cache: &Cache, operator: &str, network: Arc<Network>) {
        let view = Arc::new(OperatorView {
            network,
            ..OperatorView::default()
        });
        let cached = CachedOperator {
            version: None,
            view,
        };
        cache.put_operators([(operator.to_owned(), cached)].into());
    }

    /// With the operator's view of it.
    fn put(cache: &Cache, operator: &str, digest: &str, bytes: usize) -> Weak<Network> {
        let network = cache.put_network(Some(operator), digest, timetable().0, bytes);
        put_view(cache, operator, network.clone());
        Arc::downgrade(&network)
    }

    fn is_in_memory(network: &Weak<Network>) -> bool {
        network.strong_count() > 0
    }

    #[test]
    fn the_timetable_that_was_used_longest_ago_is_freed_first() {
        let cache = Cache::holding(350);
        let [a, b, c] = ["a", "b", "c"].map(|id| put(&cache, id, id, 100));
        assert!(cache.network("a", "a").is_some());
        let d = put(&cache, "d", "d", 100);
        assert_eq!(
            [&a, &b, &c, &d].map(is_in_memory),
            [true, false, true, true]
        );
    }

    #[test]
    fn a_view_that_is_put_late_does_not_keep_an_evicted_network() {
        let cache = Cache::holding(300);
        let network = cache.put_network(Some("a"), "a", timetable().0, 100);
        let first = Arc::downgrade(&network);
        _ = ["b", "c", "d"].map(|id| put(&cache, id, id, 100));
        put_view(&cache, "a", network);
        assert!(!is_in_memory(&first));
    }

    #[test]
    fn one_that_was_evicted_while_in_use_is_not_read_again() {
        let cache = Cache::holding(300);
        let in_use = cache.put_network(Some("a"), "a", timetable().0, 100);
        _ = ["b", "c", "d"].map(|id| put(&cache, id, id, 100));
        assert!(Arc::ptr_eq(&cache.network("a", "a").unwrap(), &in_use));
    }

    #[test]
    fn an_index_counts_once_it_is_built() {
        let cache = Cache::holding(300);
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| put(&cache, id, id, 75));
        assert!(b.upgrade().unwrap().find_stations("a").is_ok());
        cache.network("b", "b");
        assert_eq!(
            [&a, &b, &c, &d].map(is_in_memory),
            [false, true, true, true]
        );
    }

    #[test]
    fn schedules_count_against_the_bound_and_are_freed_before_networks() {
        let bytes = timetable().1.memory();
        let cache = Cache::holding(4 * bytes);
        let networks = ["bus", "tram"].map(|id| put(&cache, id, id, bytes));
        _ = ["bus", "tram"].map(|id| cache.put_schedule(Some(id), id, timetable().1));
        put(&cache, "ferry", "ferry", 1);
        assert!(cache.schedule("bus", "bus").is_none());
        assert!(cache.schedule("tram", "tram").is_some());
        assert!(networks.iter().all(is_in_memory));
    }

    #[test]
    fn a_digest_is_held_and_counted_once_and_a_replaced_timetable_not_at_all() {
        let cache = Cache::holding(300);
        let operators = ["a", "b", "c", "d", "e"];
        let monday = operators.map(|id| put(&cache, id, "monday", 100));
        assert!(
            monday
                .iter()
                .all(|it| it.ptr_eq(&monday[0]) && is_in_memory(it))
        );
        assert_eq!(cache.lock().networks.bytes(), 100);

        _ = operators.map(|id| put(&cache, id, "tuesday", 100));
        assert!(!is_in_memory(&monday[0]));
    }
}

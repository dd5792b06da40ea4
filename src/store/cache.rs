//! The one copy that a process keeps of operators' open incidents and timetables.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use linewatch_core::commute::OperatorView;
use linewatch_core::transit::Network;

/// Past this, the timetables that were used longest ago are dropped, and read back when needed.
const TIMETABLE_BYTES: usize = 512 << 20;

pub struct Cache {
    contents: Mutex<Contents>,
    timetable_bytes: usize,
}

/// Both maps are by operator.
#[derive(Default)]
struct Contents {
    operators: HashMap<String, CachedOperator>,
    timetables: HashMap<String, CachedTimetable>,
    /// Counts uses of timetables, to tell which was used longest ago.
    uses: u64,
}

#[derive(Clone, Default)]
pub struct CachedOperator {
    /// The version of the operator's row at which the incidents were read.
    pub version: Option<i64>,
    pub view: Arc<OperatorView>,
}

struct CachedTimetable {
    digest: String,
    network: Arc<Network>,
    bytes: usize,
    last_use: u64,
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

    pub fn timetable(&self, operator: &str, digest: &str) -> Option<Arc<Network>> {
        let contents = &mut *self.lock();
        let cached = contents
            .timetables
            .get_mut(operator)
            .filter(|it| it.digest == digest)?;
        contents.uses += 1;
        cached.last_use = contents.uses;
        Some(cached.network.clone())
    }

    /// Replaces the operator's last one. Gives the copy to use, which is an earlier one if the
    /// cache has that digest already.
    pub fn put_timetable(
        &self,
        operator: &str,
        digest: &str,
        network: Arc<Network>,
        bytes: usize,
    ) -> Arc<Network> {
        let mut contents = self.lock();
        let same = contents
            .timetables
            .values()
            .find(|cached| cached.digest == digest);
        let network = same.map_or(network, |cached| cached.network.clone());
        contents.evict(operator);
        contents.make_room(self.timetable_bytes.saturating_sub(bytes));
        contents.uses += 1;
        let cached = CachedTimetable {
            digest: digest.to_owned(),
            network: network.clone(),
            bytes,
            last_use: contents.uses,
        };
        contents.timetables.insert(operator.to_owned(), cached);
        network
    }
}

impl Contents {
    /// Evicts until at most `bytes` are held.
    fn make_room(&mut self, bytes: usize) {
        while self
            .timetables
            .values()
            .map(|cached| cached.bytes)
            .sum::<usize>()
            > bytes
        {
            let oldest = self
                .timetables
                .iter()
                .min_by_key(|(_, cached)| cached.last_use);
            let Some(operator) = oldest.map(|(operator, _)| operator.clone()) else {
                return;
            };
            self.evict(&operator);
        }
    }

    /// The operator's view holds the timetable too, and would keep it in memory.
    fn evict(&mut self, operator: &str) {
        self.timetables.remove(operator);
        if let Some(cached) = self.operators.get_mut(operator) {
            Arc::make_mut(&mut cached.view).network = Arc::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timetable_that_was_used_longest_ago_is_freed_first() {
        let cache = Cache {
            timetable_bytes: 250,
            ..Cache::default()
        };
        let put = |id: &str| {
            let network = cache.put_timetable(id, id, Arc::default(), 100);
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
        assert!(cache.timetable("first", "first").is_some());
        let third = put("third");
        let is_in_memory = [first, second, third].map(|network| network.strong_count() > 0);
        assert_eq!(is_in_memory, [true, false, true]);
    }

    #[test]
    fn a_digest_is_held_once_and_a_replaced_timetable_not_at_all() {
        let cache = Cache::default();
        let own = cache.put_timetable("bus", "monday", Arc::default(), 1);
        let shared = cache.put_timetable("tram", "monday", Arc::default(), 1);
        assert!(Arc::ptr_eq(&own, &shared));

        cache.put_timetable("bus", "tuesday", Arc::default(), 1);
        cache.put_timetable("tram", "tuesday", Arc::default(), 1);
        drop(shared);
        assert_eq!(Arc::strong_count(&own), 1);
    }
}

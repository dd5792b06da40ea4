//! Keeps one copy of each alert and incident in memory. Otherwise the poller, the notifier, chat and
//! the board would each hold the copy that they read from the store.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use serde::{Deserialize, Deserializer};
use xxhash_rust::xxh3::xxh3_64;

use super::alert::Alert;

static ALERTS: LazyLock<Pool<Alert>> = LazyLock::new(Pool::default);

pub struct Pool<T>(Mutex<Entries<T>>);

struct Entries<T> {
    by_key: HashMap<u64, Weak<T>>,
    /// How many were in use when unused entries were last removed.
    in_use: usize,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Entries {
            by_key: HashMap::new(),
            in_use: 0,
        }))
    }
}

impl<T: Clone + PartialEq> Pool<T> {
    /// An equal value that is in use, or else a copy. A copy has no spare capacity in its lists and
    /// strings. Equal values must have the same `key`.
    pub fn share(&self, key: u64, value: &T) -> Arc<T> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.by_key.len() > 2 * entries.in_use {
            entries.by_key.retain(|_, known| known.strong_count() > 0);
            entries.in_use = entries.by_key.len().max(64);
        }
        let entry = entries.by_key.entry(key).or_default();
        if let Some(known) = entry.upgrade().filter(|known| **known == *value) {
            return known;
        }
        let copy = Arc::new(value.clone());
        *entry = Arc::downgrade(&copy);
        copy
    }
}

impl Alert {
    /// As `Arc::new`, but an equal alert that is in use is given instead.
    pub fn shared(self) -> Arc<Self> {
        ALERTS.share(self.source ^ xxh3_64(self.id.as_bytes()), &self)
    }

    pub fn deserialize_shared<'de, D: Deserializer<'de>>(stored: D) -> Result<Arc<Self>, D::Error> {
        Self::deserialize(stored).map(Self::shared)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_equal_values_are_shared() {
        let pool = Pool::default();
        let first = pool.share(1, &"Delays");
        assert!(Arc::ptr_eq(&first, &pool.share(1, &"Delays")));
        assert_eq!(*pool.share(1, &"Read another way"), "Read another way");
    }

    #[test]
    fn values_that_nobody_holds_are_forgotten() {
        let pool = Pool::default();
        let kept = pool.share(0, &"Delays");
        (1..10_000).for_each(|key| drop(pool.share(key, &"Passing")));
        let entries = pool.0.lock().unwrap().by_key.len();
        assert!(entries < 200, "{entries}");
        assert!(Arc::ptr_eq(&kept, &pool.share(0, &"Delays")));
    }
}

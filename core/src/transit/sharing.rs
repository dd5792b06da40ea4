//! Keeps one copy of each alert in memory. Otherwise the poller, the notifier, chat and the board
//! would each hold the copy that they read from the store.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use serde::{Deserialize, Deserializer};
use xxhash_rust::xxh3::xxh3_64;

use super::alert::Alert;

static POOL: LazyLock<Mutex<Pool>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Pool {
    alerts: HashMap<u64, Weak<Alert>>,
    /// How many were in use when unused entries were last removed.
    in_use: usize,
}

impl Pool {
    fn share(&mut self, alert: Alert) -> Arc<Alert> {
        if self.alerts.len() > 2 * self.in_use {
            self.alerts.retain(|_, known| known.strong_count() > 0);
            self.in_use = self.alerts.len().max(64);
        }
        let key = alert.source ^ xxh3_64(alert.id.as_bytes());
        let entry = self.alerts.entry(key).or_default();
        if let Some(known) = entry.upgrade()
            && *known == alert
        {
            return known;
        }
        let alert = Arc::new(alert);
        *entry = Arc::downgrade(&alert);
        alert
    }
}

impl Alert {
    /// As `Arc::new`, but an equal alert that is in use is given instead.
    pub fn shared(self) -> Arc<Self> {
        POOL.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .share(self)
    }

    pub fn deserialize_shared<'de, D: Deserializer<'de>>(stored: D) -> Result<Arc<Self>, D::Error> {
        Self::deserialize(stored).map(Self::shared)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alert(source: u64, header: &str) -> Alert {
        Alert {
            source,
            header: header.into(),
            ..Alert::default()
        }
    }

    #[test]
    fn only_equal_alerts_are_shared() {
        let mut pool = Pool::default();
        let first = pool.share(alert(1, "Delays"));
        assert!(Arc::ptr_eq(&first, &pool.share(alert(1, "Delays"))));
        assert_eq!(
            pool.share(alert(1, "Read another way")).header,
            "Read another way"
        );
    }

    #[test]
    fn alerts_that_nobody_holds_are_forgotten() {
        let mut pool = Pool::default();
        let kept = pool.share(alert(0, "Delays"));
        (1..10_000).for_each(|source| drop(pool.share(alert(source, "Passing"))));
        assert!(pool.alerts.len() < 200, "{}", pool.alerts.len());
        assert!(Arc::ptr_eq(&kept, &pool.share(alert(0, "Delays"))));
    }
}

//! What the unit tests share.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use proptest::test_runner::{Config, RngSeed};
use xxhash_rust::xxh3::xxh3_64;

use crate::transit::{Alert, Effect, Entry, Period, Selector, Severity, Snapshot, Topic};

/// The same cases on every run. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` explore further.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// So many minutes after 08:00 UTC on Monday 2 March 2026.
pub fn minute(minutes: i64) -> Timestamp {
    "2026-03-02T08:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(minutes)
}

/// Operator-wide, and in effect for as long as it is listed.
pub fn alert(id: &str, header: &str) -> Alert {
    Alert {
        id: id.into(),
        header: header.into(),
        ..Alert::default()
    }
}

impl Alert {
    pub fn on_route(mut self, route: &str) -> Self {
        self.selectors.push(Selector::route(route));
        self.selectors.sort();
        self
    }

    pub fn with_header(self, header: impl Into<String>) -> Self {
        Self {
            header: header.into(),
            ..self
        }
    }

    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_topic(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub fn with_selectors(self, selectors: Vec<Selector>) -> Self {
        Self { selectors, ..self }
    }

    pub fn during(mut self, start: Timestamp, end: Timestamp) -> Self {
        self.periods.push(Period::between(start, end));
        self
    }

    /// With the digest that a feed's reader would give it, so that any difference counts as the
    /// operator's edit. A digest that the test has set stays.
    pub fn published(self) -> Arc<Self> {
        if self.source != 0 {
            return Arc::new(self);
        }
        Arc::new(Self {
            source: xxh3_64(format!("{self:?}").as_bytes()),
            ..self
        })
    }
}

impl Selector {
    pub fn in_direction(mut self, direction: u8) -> Self {
        self.direction = Some(direction);
        self
    }

    pub fn on_trip(mut self, trip: &str) -> Self {
        self.trip = Some(trip.into());
        self
    }
}

pub fn snapshot(alerts: &[Alert]) -> Snapshot {
    let entries = alerts
        .iter()
        .map(|alert| Entry::Alert(alert.clone().published()))
        .collect();
    Snapshot {
        generated_at: None,
        entries,
        ..Snapshot::default()
    }
}

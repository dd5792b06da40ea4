//! The port for trips on the store in memory. An operator has one trip feed at most.

use std::collections::BTreeSet;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::commute::{RideNews, World};
use linewatch_core::live::{LiveByOperator, Published};

use super::store::MemoryStore;
use crate::ports::*;

#[async_trait(?Send)]
impl Trips for MemoryStore {
    async fn agenda(
        &self,
        lease: &Lease,
        known: Option<i64>,
        now: Timestamp,
    ) -> StoreResult<Agenda> {
        let (followers, news) = self.memory.borrow().followers(&lease.operator);
        let fingerprint = followers.len() as i64;
        let roster = Roster {
            fingerprint,
            followers,
            news,
        };
        Ok(Agenda {
            is_asked_for: self.demand.borrow().get(&lease.operator) > Some(&now),
            roster: Some(roster).filter(|_| known != Some(fingerprint)),
        })
    }

    async fn world(&self, _: &BTreeSet<String>) -> StoreResult<World> {
        Ok(self.memory.borrow().world().clone())
    }

    async fn live_times(&self, _: &BTreeSet<String>) -> StoreResult<LiveByOperator> {
        Ok(self.live.borrow().clone())
    }

    async fn ask_for(&self, operators: &BTreeSet<String>, until: Timestamp) -> StoreResult<()> {
        let asked = operators.iter().map(|id| (id.clone(), until));
        self.demand.borrow_mut().extend(asked);
        self.has_new_leases.set(true);
        Ok(())
    }

    async fn waits(&self, _: &str) -> StoreResult<Vec<(usize, Timestamp)>> {
        Ok(Vec::new())
    }

    async fn publish(&self, lease: &Lease, report: &TripReport) -> StoreResult<()> {
        self.probe.enter("publish").await;
        let good = report
            .poll
            .outcome
            .as_ref()
            .ok()
            .zip(report.predictions.as_ref());
        let published = good.map(|((as_of, _), encoded)| Published {
            as_of: *as_of,
            predictions: encoded.predictions.clone(),
        });
        if let Some(live) = self.live.borrow_mut().get_mut(&lease.operator) {
            live.feeds = Vec::from_iter(published);
        }
        Ok(())
    }

    async fn save_rides(&self, _: &Lease, news: &[RideNews], now: Timestamp) -> StoreResult<()> {
        self.probe.enter("save rides").await;
        self.memory.borrow_mut().save_rides(news, now);
        Ok(())
    }
}

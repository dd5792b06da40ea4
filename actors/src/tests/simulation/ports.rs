//! The store's ports, each call as one transaction over a `Connection`.

use std::cell::Cell;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::delivery::{Among, Bucket, Claim, HoldScope, Permission, Progress};
use linewatch_core::incident::Changes;

use super::channels::Recipient;
use super::connection::Connection;
use super::database::Database;
use super::destinations::claim_id;
use super::feeds::operator_id;
use super::scenario::LEASE;
use crate::ports::*;

#[async_trait(?Send)]
impl Leases for Connection {
    async fn renew(&self) -> StoreResult<Option<Vec<Grant>>> {
        let (known, process, roster) = (self.member.get(), self.process, self.roster.get());
        let settings = self.settings.clone();
        // After an outage every heartbeat is late, so the others get one lease to send theirs.
        let failed_at = self.heartbeat_failed_at.get();
        let outage_is_over = failed_at.is_none_or(|at| self.scene.elapsed() > at + LEASE);
        let renew = move |database: &mut Database| {
            let member = database.heartbeat(known, process);
            if outage_is_over {
                database.remove_expired();
            }
            let rows = database.operators.iter().enumerate();
            let own = rows.filter(|(_, row)| row.owner == Some(member));
            let grants = own.map(|(feed, row)| Grant {
                lease: Lease {
                    operator: operator_id(feed),
                    epoch: row.epoch,
                },
                settings: settings[feed].clone(),
                health: row.health.clone(),
                poll_requests: 0,
                trips_are_asked_for: false,
            });
            let grants = (roster != Some(database.roster)).then(|| grants.collect());
            Ok((member, database.roster, grants))
        };
        let renewed = self.call("renew", renew).await;
        if renewed.is_err() {
            self.heartbeat_failed_at.set(Some(self.scene.elapsed()));
        }
        let (member, roster, grants) = renewed?;
        self.member.set(Some(member));
        self.roster.set(Some(roster));
        Ok(grants)
    }

    async fn hand_over_operators(&self) -> StoreResult<()> {
        let member = self.member()?;
        self.call_infallible("hand_over", move |it| it.drain(member))
            .await
    }

    async fn leave(&self) -> StoreResult<()> {
        let member = self.member()?;
        self.member.set(None);
        self.call_infallible("leave", move |it| it.remove(member))
            .await
    }
}

#[async_trait(?Send)]
impl Incidents for Connection {
    async fn load_ledger(&self, lease: &Lease, _: Timestamp) -> StoreResult<VersionedLedger> {
        let lease = lease.clone();
        self.call("load_ledger", move |it| it.load_ledger(&lease))
            .await
    }

    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> StoreResult<bool> {
        let (lease, changes) = (lease.clone(), changes.clone());
        let has_interests = !interests.is_empty();
        let save =
            move |it: &mut Database| it.save_changes((&lease, version), &changes, has_interests);
        self.call("save_changes", save).await
    }

    async fn save_health(&self, reports: &[HealthReport]) -> StoreResult<()> {
        let copy = |it: &HealthReport| (it.lease.clone(), it.feed, it.health.clone());
        let reports = Vec::from_iter(reports.iter().map(copy));
        let save = move |database: &mut Database| {
            for (lease, feed, health) in reports {
                if let Ok(row) = database.leased(&lease) {
                    row.health.insert(feed, health);
                }
            }
        };
        self.call_infallible("save_health", save).await
    }

    /// No run lasts for as long as the retention.
    async fn prune(&self, _: Timestamp) -> StoreResult<bool> {
        self.call_infallible("prune", |_| false).await
    }
}

#[async_trait(?Send)]
impl Outbox for Connection {
    async fn announce(&self, now: Timestamp) -> StoreResult<bool> {
        self.call_infallible("announce", move |it| it.announce(now))
            .await
    }

    /// There are too few destinations for any to be left out of `Among`.
    async fn backlog(&self, _: Among, now: Timestamp) -> StoreResult<Backlog> {
        self.member()?;
        let read = move |database: &mut Database| {
            database.destinations.call_waiters(now);
            Backlog {
                next_due: database.destinations.next_due(now),
                has_unannounced: database.has_unannounced(),
            }
        };
        self.call_infallible("backlog", read).await
    }

    async fn claim(&self, limit: usize, _: Among, now: Timestamp) -> StoreResult<Batch> {
        let member = self.member()?;
        let claimed_at = self.scene.elapsed();
        let claim = move |database: &mut Database| {
            let limit = if database.has_member(member) {
                limit
            } else {
                0
            };
            let mut claims = database.destinations.claim(member, limit, now);
            for claim in &mut claims {
                claim.destination.threads.retain(|id, thread| {
                    !thread.done || claim.doubted.contains(id) || database.has_reopened(id)
                });
            }
            let world = database.world(&Vec::from_iter(claims.iter().map(|it| &it.destination)));
            (claims, world)
        };
        let (claims, world) = self.call_infallible("claim", claim).await?;
        let with_channel = |claim: Claim| -> (Claim, Box<dyn Channel>) {
            let recipient = Recipient {
                scene: self.scene.clone(),
                replica: self.replica,
                sender: self.process,
                claim: claim_id(&claim.destination.id, claim.epoch),
                claimed_at,
                requests: Cell::new(0),
            };
            (claim, Box::new(recipient))
        };
        Ok(Batch {
            claims: claims.into_iter().map(with_channel).collect(),
            world: Arc::new(world),
        })
    }

    async fn release_all_but(&self, working_on: Vec<String>) -> StoreResult<()> {
        let member = self.member()?;
        let release = move |it: &mut Database| it.destinations.release_all_but(member, &working_on);
        self.call_infallible("release_all_but", release).await
    }

    async fn record(&self, batch: &[Progress]) -> StoreResult<Vec<bool>> {
        let batch = batch.to_vec();
        let record = move |database: &mut Database| {
            let record_one = |progress| database.destinations.record(progress);
            batch.iter().map(record_one).collect()
        };
        self.call_infallible("record", record).await
    }

    async fn report_late_send(&self, refused: &Progress, incidents: &[String]) -> StoreResult<()> {
        let (refused, incidents) = (refused.clone(), incidents.to_vec());
        let report =
            move |it: &mut Database| it.destinations.report_late_send(&refused, &incidents);
        self.call_infallible("report_late_send", report).await
    }
}

#[async_trait(?Send)]
impl Buckets for Connection {
    async fn take(&self, bucket: &Bucket, now: Timestamp) -> StoreResult<Option<Timestamp>> {
        let bucket = bucket.clone();
        let take = move |it: &mut Database| it.destinations.workspace.take(bucket, now);
        self.call_infallible("take", take).await
    }

    async fn take_spare(&self, _: &Bucket, _: Timestamp) -> StoreResult<bool> {
        unreachable!("no operator has a budget")
    }

    async fn pause(&self, _: &Bucket, until: Timestamp) -> StoreResult<()> {
        let pause = move |it: &mut Database| it.destinations.workspace.pause(until);
        self.call_infallible("pause", pause).await
    }
}

#[async_trait(?Send)]
impl Holds for Connection {
    async fn ask(
        &self,
        scope: &HoldScope,
        held_by: Option<i64>,
        now: Timestamp,
    ) -> StoreResult<Permission> {
        let scope = scope.clone();
        let ask = move |it: &mut Database| it.destinations.workspace.ask(&scope, held_by, now);
        self.call_infallible("ask", ask).await
    }

    async fn begin(&self, scope: &HoldScope, _: &str, now: Timestamp) -> StoreResult<i64> {
        let scope = scope.clone();
        let begin = move |it: &mut Database| it.destinations.workspace.begin_hold(&scope, now);
        self.call_infallible("begin_hold", begin).await
    }

    async fn end(&self, hold: i64) -> StoreResult<()> {
        let end = move |it: &mut Database| it.destinations.workspace.end_hold(hold);
        self.call_infallible("end_hold", end).await
    }
}

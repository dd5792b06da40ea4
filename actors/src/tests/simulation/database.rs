//! Replicas, leases and incidents in memory, by the rules of the SQL. Each method is a transaction.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Destination, OperatorView, World};
use linewatch_core::incident::{Changes, Incident, Ledger};
use linewatch_core::polling::Health;
use linewatch_core::transit::FeedId;

use super::destinations::Destinations;
use super::feeds::operator_id;
use super::scenario::{FEEDS, LEASE};
use super::scene::{Sabotage, Scene};
use super::trace::{Event, ProcessId, Upset};
use crate::ports::{Lease, StoreError, StoreResult, VersionedLedger, heartbeat_period};

/// A process that joins again gets a new one.
pub type MemberId = usize;

pub struct Database {
    scene: Arc<Scene>,
    members: BTreeMap<MemberId, Member>,
    joins: usize,
    /// Rises whenever the leases may have changed.
    pub roster: usize,
    pub operators: Vec<OperatorRow>,
    pub destinations: Destinations,
}

struct Member {
    process: ProcessId,
    expires_at: Timestamp,
    is_draining: bool,
}

#[derive(Default)]
pub struct OperatorRow {
    pub owner: Option<MemberId>,
    pub epoch: i64,
    pub health: BTreeMap<FeedId, Health>,
    pub is_unannounced: bool,
    known: VersionedLedger,
    incidents: BTreeMap<String, Arc<Incident>>,
}

impl Database {
    pub fn new(scene: &Arc<Scene>) -> Self {
        let operator = |feed| OperatorRow {
            known: VersionedLedger {
                ledger: Ledger::new(&operator_id(feed)),
                version: 0,
            },
            ..OperatorRow::default()
        };
        Self {
            scene: scene.clone(),
            members: BTreeMap::new(),
            joins: 0,
            roster: 0,
            operators: (0..FEEDS).map(operator).collect(),
            destinations: Destinations::new(scene),
        }
    }

    fn expiry(&self) -> Timestamp {
        self.scene.now() + (LEASE - 2 * heartbeat_period(LEASE))
    }

    pub fn has_member(&self, id: MemberId) -> bool {
        self.members.contains_key(&id)
    }

    /// Renews the membership, or else starts a new one.
    pub fn heartbeat(&mut self, id: Option<MemberId>, process: ProcessId) -> MemberId {
        let expires_at = self.expiry();
        if let Some((id, member)) = id.and_then(|id| Some((id, self.members.get_mut(&id)?))) {
            member.expires_at = expires_at;
            return id;
        }
        self.joins += 1;
        let member = Member {
            process,
            expires_at,
            is_draining: false,
        };
        self.members.insert(self.joins, member);
        self.rebalance();
        self.joins
    }

    pub fn remove_expired(&mut self) {
        let now = self.scene.now();
        while let Some((id, member)) = self.members.iter().find(|(_, it)| it.expires_at < now) {
            let upset = Event::Upset(member.process, Upset::TakenForDead);
            self.scene.note(upset);
            self.remove(*id);
        }
    }

    pub fn remove(&mut self, id: MemberId) {
        self.members.remove(&id);
        self.destinations.release_all_but(id, &[]);
        self.rebalance();
    }

    pub fn drain(&mut self, id: MemberId) {
        let has_others = self.members.keys().any(|other| *other != id);
        if let Some(member) = self.members.get_mut(&id) {
            member.is_draining = has_others;
        }
        self.rebalance();
    }

    /// It moves more operators than the SQL would, which only makes for more handovers.
    fn rebalance(&mut self) {
        let able = self.members.iter().filter(|(_, it)| !it.is_draining);
        let mut owners = able.map(|(id, _)| *id).cycle();
        for operator in &mut self.operators {
            let owner = owners.next();
            operator.epoch += i64::from(owner != operator.owner);
            operator.owner = owner;
        }
        self.roster += 1;
    }

    pub fn leased(&mut self, lease: &Lease) -> StoreResult<&mut OperatorRow> {
        let mut rows = self.operators.iter_mut();
        rows.find(|row| row.known.ledger.operator == lease.operator && row.epoch == lease.epoch)
            .ok_or(StoreError::Fenced)
    }

    pub fn load_ledger(&mut self, lease: &Lease) -> StoreResult<VersionedLedger> {
        Ok(self.leased(lease)?.known.clone())
    }

    pub fn save_changes(
        &mut self,
        (lease, version): (&Lease, i64),
        changes: &Changes,
        has_interests: bool,
    ) -> StoreResult<bool> {
        let now = self.scene.now();
        let announces = self.scene.sabotage != Some(Sabotage::NoAnnouncement) || version < 2;
        let row = self.leased(lease)?;
        if row.known.version != version {
            return Err(StoreError::Fenced);
        }
        row.known.version += 1;
        row.known.ledger.apply(changes, now);
        for incident in &changes.incidents {
            row.incidents.insert(incident.id.clone(), incident.clone());
        }
        row.is_unannounced |= has_interests && announces;
        Ok(has_interests)
    }

    pub fn has_unannounced(&self) -> bool {
        self.operators.iter().any(|row| row.is_unannounced)
    }

    pub fn announce(&mut self, now: Timestamp) -> bool {
        let has_news = self.has_unannounced();
        if has_news {
            self.destinations.mark_all_due(now);
            for row in &mut self.operators {
                row.is_unannounced = false;
            }
        }
        has_news
    }

    pub fn has_reopened(&self, incident: &str) -> bool {
        let mut found = self
            .operators
            .iter()
            .flat_map(|it| it.incidents.get(incident));
        found.any(|it| it.reopened && it.ended_at.is_none())
    }

    /// The open incidents, and the ended ones of which the `destinations` have a thread.
    pub fn world(&self, destinations: &[&Destination]) -> World {
        let is_needed = |(id, incident): &(&String, &Arc<Incident>)| {
            let has_thread = |it: &&Destination| it.threads.contains_key(*id);
            incident.ended_at.is_none() || destinations.iter().any(has_thread)
        };
        let view = |row: &OperatorRow| {
            let id = &row.known.ledger.operator;
            let incidents = row.incidents.iter().filter(is_needed);
            let view = OperatorView {
                id: id.clone(),
                name: id.clone(),
                incidents: incidents.map(|(id, it)| (id.clone(), it.clone())).collect(),
                ..OperatorView::default()
            };
            (id.clone(), Arc::new(view))
        };
        self.operators.iter().map(view).collect()
    }
}

//! Claims, threads and the log of deliveries in memory, by the rules of the SQL.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Destination, Kind, Leg, Spec, Subscription, interest};
use linewatch_core::delivery::{Attempt, Claim, Progress, Waiting};

use super::database::MemberId;
use super::feeds::operator_id;
use super::scenario::{DESTINATIONS, FEEDS};
use super::scene::{Sabotage, Scene};
use super::trace::{ClaimId, Event};
use super::workspace::Workspace;

pub struct Destinations {
    scene: Arc<Scene>,
    /// A destination's id is its place here.
    rows: Vec<Row>,
    pub workspace: Workspace,
}

#[derive(Default)]
struct Row {
    destination: Destination,
    owner: Option<MemberId>,
    epoch: i64,
    step: i32,
    due_at: Option<Timestamp>,
    not_before: Option<Timestamp>,
    full_at: Option<Timestamp>,
    failures: u32,
    attempt: Option<Attempt>,
    doubted: Vec<String>,
    only_edits_doubted: bool,
    held_by: Option<i64>,
    waiting: Option<Waiting>,
    /// The epoch and step of each write that logged a request.
    logged: BTreeSet<(i64, i32)>,
}

fn least(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}

pub fn claim_id(destination: &str, epoch: i64) -> ClaimId {
    let destination = destination.parse().unwrap();
    ClaimId { destination, epoch }
}

impl Row {
    fn new(number: usize) -> Self {
        let mut destination = Destination {
            id: number.to_string(),
            audience: DESTINATIONS[number],
            ..Destination::default()
        };
        for operator in (0..FEEDS).map(operator_id) {
            let spec = Spec {
                destination: destination.id.clone(),
                legs: vec![Leg::on(&operator)],
                ..Spec::default()
            };
            let subscription = Subscription::new(&operator, spec);
            destination.subscriptions.push(subscription);
            let any = vec![interest::ANY.to_owned()];
            destination.interests.insert(operator, any);
        }
        Self {
            destination,
            ..Self::default()
        }
    }

    /// When it may be claimed, while this `hold` is in force.
    fn free_at(&self, hold: Option<i64>) -> Option<Timestamp> {
        let is_held = hold.is_some() && self.held_by == hold;
        self.due_at.filter(|_| self.owner.is_none() && !is_held)
    }

    fn mark_due(&mut self, now: Timestamp) {
        self.due_at = least(self.due_at, self.not_before.max(Some(now)));
    }

    fn claim(&mut self, owner: MemberId) -> Claim {
        self.owner = Some(owner);
        self.epoch += 1;
        self.step = 0;
        let mut destination = self.destination.clone();
        for thread in self.attempt.iter().flat_map(Attempt::threads_in_doubt) {
            let id = thread.incident.clone();
            destination.threads.insert(id, thread.clone());
        }
        Claim {
            destination,
            epoch: self.epoch,
            due_at: self.due_at.take(),
            full_at: self.full_at,
            failures: self.failures,
            attempt: self.attempt.clone(),
            doubted: self.doubted.clone(),
            only_edits_doubted: self.only_edits_doubted,
            held_by: self.held_by,
            waiting: self.waiting.clone(),
        }
    }

    fn record(&mut self, progress: &Progress) {
        self.step = progress.step;
        self.attempt.clone_from(&progress.attempt);
        self.full_at = progress.full_at.or(self.full_at);
        if self.doubted == progress.doubts_taken_over {
            self.doubted.clear();
        }
        let destination = &mut self.destination;
        destination.threads.extend(progress.threads.clone());
        destination.threads.retain(|_, it| it.told.is_some());
        for leg in &progress.legs {
            let id = leg.subscription.clone();
            let mut subscriptions = destination.subscriptions.iter_mut();
            let own = subscriptions.find(|it| it.id == id).unwrap();
            own.resolved.clone_from(&leg.resolved);
            destination.interests.insert(id, leg.interest.clone());
        }
        self.not_before = progress.release.as_ref().and_then(|it| it.not_before);
        self.waiting = None;
        if let Some(release) = &progress.release {
            self.waiting = release.waiting.clone().map(|(waiting, _)| waiting);
            self.held_by = release.held_by;
            self.owner = None;
            self.failures = release.failures;
            self.due_at = least(self.due_at, release.due_at).max(release.not_before);
        }
    }
}

impl Destinations {
    pub fn new(scene: &Arc<Scene>) -> Self {
        Self {
            scene: scene.clone(),
            rows: (0..DESTINATIONS.len()).map(Row::new).collect(),
            workspace: Workspace::default(),
        }
    }

    /// Nobody is at work on any, and none is due within the hour.
    pub fn are_at_rest(&self) -> bool {
        let soon = self.scene.now() + jiff::SignedDuration::from_hours(1);
        let rests = |row: &Row| row.owner.is_none() && row.due_at.is_none_or(|at| at > soon);
        self.rows.iter().all(rests)
    }

    pub fn next_due(&self, now: Timestamp) -> Option<Timestamp> {
        let hold = self.workspace.hold_in_force(now);
        self.rows.iter().filter_map(|row| row.free_at(hold)).min()
    }

    /// Makes those who wait for a token due at their turns.
    pub fn call_waiters(&mut self, now: Timestamp) {
        let mut queue = Vec::from_iter(self.rows.iter_mut().filter(|it| it.waiting.is_some()));
        queue.sort_by_key(|row| row.waiting.as_ref().map(|it| it.since));
        for (row, turn) in queue.into_iter().zip(self.workspace.turns(now)) {
            if row.owner.is_none() {
                row.due_at = row.due_at.min(Some(turn));
            }
        }
    }

    pub fn mark_all_due(&mut self, now: Timestamp) {
        self.rows.iter_mut().for_each(|row| row.mark_due(now));
    }

    /// Each comes with all its threads, also the finished ones.
    pub fn claim(&mut self, owner: MemberId, limit: usize, now: Timestamp) -> Vec<Claim> {
        let hold = self.workspace.hold_in_force(now);
        let rows = self.rows.iter_mut();
        let due = rows.filter(|row| row.free_at(hold).is_some_and(|at| at <= now));
        due.take(limit).map(|row| row.claim(owner)).collect()
    }

    pub fn release_all_but(&mut self, owner: MemberId, working_on: &[String]) {
        for row in &mut self.rows {
            if row.owner == Some(owner) && !working_on.contains(&row.destination.id) {
                row.owner = None;
                row.epoch += 1;
                row.due_at = Some(self.scene.now());
            }
        }
    }

    pub fn record(&mut self, progress: &Progress) -> bool {
        let claim = claim_id(&progress.destination, progress.epoch);
        let row = &mut self.rows[claim.destination];
        let sabotage = self.scene.sabotage;
        if row.epoch != progress.epoch && sabotage != Some(Sabotage::NoFencing) {
            return false;
        }
        if row.epoch == progress.epoch && row.step >= progress.step {
            // The stored step got through before, and only its answer was lost.
            return row.step == progress.step;
        }
        match sabotage {
            Some(sabotage) => row.record(&sabotaged(progress.clone(), sabotage, self.scene.now())),
            None => row.record(progress),
        }
        if progress.log_entry.is_some() {
            row.logged.insert((progress.epoch, progress.step));
            self.scene.note(Event::Recorded(claim));
        }
        true
    }

    pub fn report_late_send(&mut self, refused: &Progress, incidents: &[String]) {
        let claim = claim_id(&refused.destination, refused.epoch);
        let row = &mut self.rows[claim.destination];
        if !row.logged.insert((refused.epoch, refused.step)) {
            return;
        }
        self.scene.note(Event::ReportedLate(claim));
        if self.scene.sabotage == Some(Sabotage::NoLateReport) {
            return;
        }
        let is_edit = refused.log_entry.iter().all(|it| it.kind == Kind::Edit);
        row.only_edits_doubted = is_edit && (row.doubted.is_empty() || row.only_edits_doubted);
        row.doubted.extend_from_slice(incidents);
        row.mark_due(self.scene.now());
        for thread in row.destination.threads.values_mut() {
            thread.done &= !incidents.contains(&thread.incident);
        }
    }
}

fn sabotaged(mut progress: Progress, sabotage: Sabotage, now: Timestamp) -> Progress {
    match (sabotage, &mut progress.release) {
        (Sabotage::LostThreads, None) => progress.threads.clear(),
        (Sabotage::LostAttempt, Some(_)) => progress.attempt = None,
        (Sabotage::NoWait, Some(release)) if release.not_before.is_some() => {
            release.not_before = None;
            release.due_at = Some(now);
        }
        _ => {}
    }
    progress
}

//! What the destinations with threads share in the store: one token bucket, and one hold.

use jiff::Timestamp;
use linewatch_core::delivery::{Bucket, Hold, HoldScope, Permission};

#[derive(Default)]
pub struct Workspace {
    /// With the time at which it is full again.
    bucket: Option<(Bucket, Timestamp)>,
    paused_until: Option<Timestamp>,
    hold: Option<Hold>,
    holds: i64,
}

impl Workspace {
    /// Takes a token, or else gives the time at which there is one.
    pub fn take(&mut self, bucket: Bucket, now: Timestamp) -> Option<Timestamp> {
        let (bucket, full_at) = self.bucket.get_or_insert((bucket, now));
        let paused_until = self.paused_until.filter(|until| *until > now);
        paused_until.or_else(|| bucket.take(*full_at, now).map(|it| *full_at = it).err())
    }

    pub fn pause(&mut self, until: Timestamp) {
        self.paused_until = self.paused_until.max(Some(until));
    }

    /// The times of the next tokens.
    pub fn turns(&self, now: Timestamp) -> Vec<Timestamp> {
        let Some((bucket, full_at)) = &self.bucket else {
            return Vec::new();
        };
        let next = now.max(*full_at) - bucket.period * (bucket.burst - 1);
        let next = next.max(self.paused_until.unwrap_or(next));
        let turn = |place| now.max(next + bucket.period * place);
        (0..bucket.burst + 3).map(turn).collect()
    }

    /// The hold whose destinations may not be claimed now.
    pub fn hold_in_force(&self, now: Timestamp) -> Option<i64> {
        let hold = self.hold.filter(|hold| hold.next_trial > Some(now))?;
        Some(hold.id)
    }

    pub fn ask(&mut self, scope: &HoldScope, held_by: Option<i64>, now: Timestamp) -> Permission {
        let Some(hold) = &mut self.hold else {
            return Permission::Free;
        };
        let permission = scope.permission(*hold, held_by, now);
        if permission == Permission::Trial(hold.id) {
            hold.next_trial = Some(scope.next_trial(hold.since, now));
        }
        permission
    }

    pub fn begin_hold(&mut self, scope: &HoldScope, now: Timestamp) -> i64 {
        self.holds += 1;
        let new = Hold {
            id: self.holds,
            since: now,
            next_trial: Some(scope.next_trial(now, now)),
        };
        self.hold.get_or_insert(new).id
    }

    pub fn end_hold(&mut self, id: i64) {
        self.hold.take_if(|hold| hold.id == id);
    }
}

//! Tells news from churn: changes that a feed keeps making, and that tell a rider nothing.
//!
//! Each part of an incident is watched by itself. Changes to one part that come close together make
//! a run. The first few of a run are news, and the rest wait until the part has stood still. So a
//! clock in the text holds back no change to the effect, nor to the words beside it.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::change::Poll;
use super::difference::Difference;
use super::model::{Ended, Ending, Tracked};
use super::runs::{Churn, LONGEST_WAIT, Part, Run};
use crate::transit::{Effect, Importance, Severity};

/// An alert that leaves a ride may be back with the next server's answer.
const POLLS_OFF_THE_RIDE: i32 = 5;
/// A run that never stops is told again after this long, and then each time its age has doubled.
const FIRST_REPEAT: SignedDuration = SignedDuration::from_mins(30);
/// Bounds the size of a stored incident.
const MOST_LOST: usize = 256;

/// How much of a run is told at once.
#[derive(Clone, Copy)]
pub struct Allowance {
    changes: u32,
    includes_clocks: bool,
}

impl Allowance {
    pub const PEOPLE: Self = Self {
        changes: 2,
        includes_clocks: false,
    };
    /// Also for an incident's history. One too many costs less there.
    pub const PROGRAMS: Self = Self {
        changes: 5,
        includes_clocks: true,
    };

    /// A reader who has seen none of the run is owed its first changes, however long it has grown.
    fn covers(self, run: &Run, seen: Seen) -> bool {
        let is_early = run.length <= self.changes || run.first_change > seen.change;
        is_early && (self.includes_clocks || run.part != Part::Clock)
    }
}

/// The state of an incident that a reader was last given. The default is its first state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    change: u32,
    at: Timestamp,
    gravity: Gravity,
}

/// Greater is worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Gravity {
    is_major: bool,
    effect: Effect,
    severity: Severity,
    delay_minutes: u32,
}

/// A change waits because this part keeps changing. If the part changes again, it may wait longer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub part: Part,
    pub until: Timestamp,
}

impl Churn {
    /// What a reader who is given `lead` now has seen. `None` if the incident has never changed.
    pub fn seen(&self, lead: &Tracked, now: Timestamp) -> Option<Seen> {
        (self.changes > 0).then(|| Seen {
            change: self.changes,
            at: now,
            gravity: self.gravity(lead),
        })
    }

    /// Why what has changed since `seen` must wait, if it must.
    pub fn hold(
        &self,
        seen: Seen,
        lead: &Tracked,
        allowance: Allowance,
        now: Timestamp,
    ) -> Option<Hold> {
        let gravity = self.gravity(lead);
        let is_worse = seen.change > 0 && gravity > seen.gravity;
        if is_worse || self.last_news > seen.change {
            return None;
        }
        let is_unseen = |run: &&Run| run.part != Part::Presence && run.last_change > seen.change;
        let due = |run: &Run| {
            let still_at = run.changed_at + self.wait(run);
            if allowance.covers(run, seen) {
                now
            } else if run.part == Part::Clock || gravity < seen.gravity {
                // A clock hides no news, and the milder of two states that take turns would only
                // have to be taken back.
                still_at
            } else {
                let age = seen.at.duration_since(run.started_at);
                still_at.min(seen.at + age.max(FIRST_REPEAT))
            }
        };
        let holds = self.runs.iter().filter(is_unseen).map(|run| Hold {
            part: run.part,
            until: due(run),
        });
        let first_due = holds.min_by_key(|hold| hold.until)?;
        (first_due.until > now).then_some(first_due)
    }

    /// When an ending has lasted long enough to be believed.
    pub fn believed_at(&self, ended: Ended) -> Timestamp {
        let wait = match ended.how {
            // A missing alert has done its waiting: see `misses_needed`.
            Ending::Withdrawn | Ending::Dropped => SignedDuration::ZERO,
            Ending::Narrowed => self.wait_off_the_ride(),
            Ending::Expired => self
                .wait_for_return(ended.at)
                .max(self.wait_for_later_end(ended.at)),
            _ => self.wait_for_return(ended.at),
        };
        ended.at + wait
    }

    /// How many polls must lack an alert of an incident that keeps coming back. Otherwise 0.
    pub(super) fn misses_needed(&self, poll: Poll) -> u32 {
        let wait = self.wait_for_return(poll.at);
        (wait.as_millis() / poll.interval.as_millis().max(1)) as u32
    }

    fn wait_for_return(&self, left_at: Timestamp) -> SignedDuration {
        let keeps_returning =
            |run: &&Run| run.part == Part::Presence && run.length > 1 && self.goes_on(run, left_at);
        let run = self.runs.iter().find(keeps_returning);
        run.map_or(SignedDuration::ZERO, |run| self.wait(run))
    }

    /// Of two ends that take turns, the earlier one is no ending.
    fn wait_for_later_end(&self, expired_at: Timestamp) -> SignedDuration {
        let keeps_moving = |run: &&Run| {
            let is_long = run.length > Allowance::PEOPLE.changes;
            run.part == Part::Times && is_long && self.goes_on(run, expired_at)
        };
        let run = self.runs.iter().find(keeps_moving);
        run.map_or(SignedDuration::ZERO, |run| self.wait(run))
    }

    fn wait_off_the_ride(&self) -> SignedDuration {
        let may_bring_it_back = |run: &&Run| match run.part {
            Part::Scope => run.length > 1,
            Part::Header | Part::Description => run.length > Allowance::PEOPLE.changes,
            _ => false,
        };
        let waits = self.runs.iter().filter(may_bring_it_back);
        let shortest = (self.interval * POLLS_OFF_THE_RIDE).min(LONGEST_WAIT);
        waits.map(|run| self.wait(run)).fold(shortest, Ord::max)
    }

    fn gravity(&self, lead: &Tracked) -> Gravity {
        Gravity {
            is_major: lead.alert.importance == Importance::Major,
            effect: lead.alert.effect.or_named_in(&lead.alert.header),
            severity: lead.alert.severity,
            delay_minutes: self.delay_minutes,
        }
    }

    /// Notes what a poll did to the incident's alerts.
    pub(super) fn watch(&mut self, before: &[Tracked], after: &[Tracked], poll: Poll) -> Watched {
        let mut difference = Difference::default();
        let mut returned = None;
        for (old, new) in versions(before, after) {
            if old.alert.source != new.alert.source {
                difference.add(old, new, poll.at);
            }
            if old.is_away() && !new.is_away() {
                returned = Some(old);
            }
        }
        let mut watched = Watched::Nothing;
        if !difference.gained.is_empty() || returned.is_some() {
            self.start_change(poll.interval, poll.at);
            self.add_difference(difference, poll.at);
            if let Some(old) = returned {
                self.add_return(old, poll);
            }
            watched = self.judge_last_change();
        }
        // An ending moves no part, but is churn if the alert keeps coming back from it.
        if watched == Watched::Nothing && self.wait_for_return(poll.at).is_positive() {
            watched = Watched::Churn;
        }
        watched
    }

    fn add_difference(&mut self, difference: Difference, now: Timestamp) {
        let lately: HashSet<u32> = self.lost.iter().copied().collect();
        let has_new = |gained: &BTreeSet<u32>| gained.iter().any(|it| !lately.contains(it));
        for (part, gained) in &difference.gained {
            self.extend_run(*part, false, now);
            if has_new(gained) {
                self.extend_run(*part, true, now);
            }
        }
        if has_new(&difference.gained_routes) {
            self.last_news = self.changes;
        }
        self.delay_minutes = difference.delay.unwrap_or(self.delay_minutes);

        let lost_now: HashSet<u32> = difference.lost.iter().copied().collect();
        self.lost.retain(|digest| !lost_now.contains(digest));
        self.lost.extend(difference.lost);
        let excess = self.lost.len().saturating_sub(MOST_LOST);
        self.lost.drain(..excess);
    }

    /// One return from a poll or two away may be a slip. One from a reported end never is.
    fn add_return(&mut self, old: &Tracked, poll: Poll) {
        let had_ended = old.ending().is_some_and(|how| how >= Ending::Withdrawn);
        let misses = old.absence.map_or(0, |absence| absence.misses);
        let ended_at = old.ended.map_or(poll.at, |ended| ended.at);
        let run = self.extend_run(Part::Presence, false, poll.at);
        if run.length == 1 {
            run.started_at = ended_at - poll.interval * misses as i32;
            run.length += u32::from(had_ended);
        }
    }

    fn judge_last_change(&self) -> Watched {
        let mut extended = self.runs.iter().filter(|it| it.last_change == self.changes);
        let is_early = extended.any(|run| run.length <= Allowance::PROGRAMS.changes);
        if is_early || self.last_news == self.changes {
            Watched::News
        } else {
            Watched::Churn
        }
    }
}

/// What a poll's changes to an incident amount to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Watched {
    Nothing,
    News,
    Churn,
}

/// Each alert with its version before the poll. For one that has just joined, that is the latest
/// alert with the same selectors, or else the one that was shown.
fn versions<'a>(before: &'a [Tracked], after: &'a [Tracked]) -> Vec<(&'a Tracked, &'a Tracked)> {
    let by_identity: HashMap<_, _> = before.iter().map(|old| (old.identity(), old)).collect();
    let earlier = |new: &Tracked| {
        by_identity.get(&new.identity()).copied().or_else(|| {
            let has_its_scope = |old: &Tracked| old.alert.selectors == new.alert.selectors;
            let olds = before.iter();
            olds.max_by_key(|old| (has_its_scope(old), old.precedence()))
        })
    };
    let pairs = after.iter().filter_map(|new| Some((earlier(new)?, new)));
    pairs.collect()
}

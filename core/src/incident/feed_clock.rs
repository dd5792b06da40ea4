//! What to make of a snapshot that is dated before one that we have seen.
//!
//! It comes from a stale cache, from a mirror that lags, or from a feed whose clock was put back.
//! The last two look alike, so both are believed only where a mirror could do no harm.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::change::{FASTEST_CLOCK, Poll};
use super::ledger::Ledger;
use crate::transit::Snapshot;

/// After this long, a feed whose clock went back is believed in full.
const DOUBT_FOR: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FeedClock {
    pub latest: Option<Timestamp>,
    /// Every snapshot since then has been dated before `latest`.
    pub behind_since: Option<Timestamp>,
    /// The latest date of those snapshots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_behind: Option<Timestamp>,
}

impl FeedClock {
    /// Notes the time of a snapshot that brought nothing else.
    pub fn advance(&mut self, generated_at: Option<Timestamp>, now: Timestamp) {
        self.latest = self.latest.max(generated_at.map(|at| at.min(now)));
    }

    /// One or two old answers are common behind a cache. From the third, the feed is in trouble.
    pub fn stays_behind(&self, poll: Poll) -> bool {
        let lasted = self.behind_since.map(|it| poll.at.duration_since(it));
        lasted.is_some_and(|lasted| lasted >= poll.interval * 3 / 2)
    }

    pub(super) fn after(self, generated_at: Option<Timestamp>, now: Timestamp) -> Self {
        let is_older = generated_at
            .zip(self.latest)
            .is_some_and(|(this, latest)| this < latest);
        let behind_since = self.behind_since.unwrap_or(now);
        if is_older && now.duration_since(behind_since) < DOUBT_FOR {
            return Self {
                latest: self.latest,
                behind_since: Some(behind_since),
                latest_behind: self.latest_behind.max(generated_at),
            };
        }
        // One timestamp from the future must not make every later snapshot look old.
        Self {
            latest: generated_at.map(|at| at.min(now)),
            ..Self::default()
        }
    }
}

/// For a snapshot that is behind: the part that can undo nothing that we know. `None` unless its
/// clock runs, which that of a cached copy does not.
pub fn safe_part(ledger: &Ledger, snapshot: &Snapshot) -> Option<Snapshot> {
    let clock = ledger.clock(snapshot.feed);
    let behind_since = clock.behind_since?;
    let date = snapshot.generated_at?;
    if date <= clock.latest_behind? {
        return None;
    }
    // A mirror may not have caught up with what we learnt in this time.
    let recent = date - FASTEST_CLOCK..behind_since;
    let mut perhaps_outdated = HashSet::new();
    for tracked in ledger.incidents.values().flat_map(|it| &it.alerts) {
        let ended_at = tracked.ended.map(|ended| ended.at);
        let is_recent = [Some(tracked.changed_at), ended_at]
            .iter()
            .flatten()
            .any(|at| recent.contains(at));
        if is_recent || tracked.reissued.is_some() {
            perhaps_outdated.extend(tracked.ids());
        }
    }
    let mut part = snapshot.clone();
    part.is_partial = true;
    part.entries
        .retain(|entry| entry.id().is_some_and(|id| !perhaps_outdated.contains(id)));
    Some(part)
}

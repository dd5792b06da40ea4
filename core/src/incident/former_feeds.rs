//! Alerts that came from a URL which the operator no longer has.
//!
//! A feed that lists such an alert takes it over, so nothing is told again. Those that no feed lists
//! are dropped, and get no all-clear: nothing has said that they are over.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::ledger::Ledger;
use super::model::{Absence, Ended, Ending, Reissued, Tracked};
use super::relate::are_disjoint;
use crate::transit::{Alert, FeedId, Snapshot};

/// The feeds that an operator has now.
#[derive(Clone, Debug, Default)]
pub struct FeedList {
    pub ids: Vec<FeedId>,
    /// Each has had a good poll, and so its chance to take alerts over.
    pub are_all_read: bool,
}

/// An alert of a former feed, and where it is in the ledger.
struct Stray<'a> {
    incident: &'a str,
    index: usize,
    tracked: &'a Tracked,
}

/// The ledger with the alerts that `snapshot` lists moved to its feed, and the ids of their
/// incidents. `None` if there are none.
pub fn take_over(
    ledger: &Ledger,
    snapshot: &Snapshot,
    now: Timestamp,
) -> Option<(Ledger, Vec<String>)> {
    let strays = strays(ledger, now);
    if strays.is_empty() {
        return None;
    }
    let all = ledger.incidents.values().flat_map(|it| &it.alerts);
    let own = all.filter(|it| it.feed == snapshot.feed && it.is_current(now));
    let known: HashSet<&str> = own.map(|it| it.alert.id.as_str()).collect();
    let newcomers = snapshot.alerts().filter(|it| !known.contains(&*it.id));

    let mut moved = ledger.clone();
    let mut incidents = Vec::new();
    for (stray, alert) in pair(&strays, newcomers.map(AsRef::as_ref).collect()) {
        let incident = Arc::make_mut(moved.incidents.get_mut(stray.incident)?);
        incident.alerts[stray.index] = stray.tracked.moved_to(snapshot.feed, &alert.id);
        incidents.push(stray.incident.to_owned());
    }
    (!incidents.is_empty()).then_some((moved, incidents))
}

/// Once every feed has been read, those that are left: each with its incident's id and its index.
pub fn drop_the_rest<'a>(
    ledger: &'a Ledger,
    snapshot: &Snapshot,
    now: Timestamp,
) -> Vec<(&'a str, usize, Tracked)> {
    if snapshot.is_partial || !ledger.feeds.as_ref().is_some_and(|it| it.are_all_read) {
        return Vec::new();
    }
    let strays = strays(ledger, now).into_iter();
    strays
        .filter(|stray| stray.tracked.gone_at().is_none())
        .map(|stray| (stray.incident, stray.index, stray.tracked.dropped(now)))
        .collect()
}

fn strays(ledger: &Ledger, now: Timestamp) -> Vec<Stray<'_>> {
    let Some(feeds) = &ledger.feeds else {
        return Vec::new();
    };
    let mut strays = Vec::new();
    for (incident, body) in &ledger.incidents {
        for (index, tracked) in body.alerts.iter().enumerate() {
            if !feeds.ids.contains(&tracked.feed) && tracked.is_current(now) {
                strays.push(Stray {
                    incident,
                    index,
                    tracked,
                });
            }
        }
    }
    strays
}

/// From the surest to the least sure.
#[derive(Clone, Copy)]
enum Likeness {
    IdAndWords,
    WordsAndScope,
    /// The text was edited while the feeds changed. An id alone may be another feed's.
    IdAndPlace,
}

impl Likeness {
    /// What two alerts must share to be compared.
    fn key(self, alert: &Alert) -> (&str, u64) {
        match self {
            Self::IdAndWords => (&alert.id, alert.wording()),
            Self::WordsAndScope => ("", alert.wording()),
            Self::IdAndPlace => (&alert.id, 0),
        }
    }

    fn holds(self, old: &Alert, new: &Alert) -> bool {
        let is_elsewhere =
            are_disjoint(&old.routes(), &new.routes()) || are_disjoint(&old.stops(), &new.stops());
        let shares_a_name =
            !old.routes().is_disjoint(&new.routes()) || !old.stops().is_disjoint(&new.stops());
        let has_same_scope = old.selectors == new.selectors;
        match self {
            Self::IdAndWords => !is_elsewhere,
            Self::WordsAndScope => has_same_scope && old.periods == new.periods,
            Self::IdAndPlace => has_same_scope || (shares_a_name && !is_elsewhere),
        }
    }
}

/// Each stray and each newcomer is used at most once.
fn pair<'s, 'n>(
    strays: &'s [Stray<'s>],
    mut newcomers: Vec<&'n Alert>,
) -> Vec<(&'s Stray<'s>, &'n Alert)> {
    use Likeness::*;
    let mut pairs = Vec::new();
    let mut left = Vec::from_iter(strays);
    for likeness in [IdAndWords, WordsAndScope, IdAndPlace] {
        let mut by_key: HashMap<_, Vec<&Stray>> = HashMap::new();
        for stray in left {
            let key = likeness.key(&stray.tracked.alert);
            by_key.entry(key).or_default().push(stray);
        }
        let mut unpaired = Vec::new();
        for new in newcomers {
            let (id, wording) = likeness.key(new);
            let alike = by_key.get_mut(&(id, wording));
            let found = alike.and_then(|alike| {
                let is_it = |it: &&Stray| likeness.holds(&it.tracked.alert, new);
                Some(alike.remove(alike.iter().position(is_it)?))
            });
            match found {
                Some(stray) => pairs.push((stray, new)),
                None => unpaired.push(new),
            }
        }
        newcomers = unpaired;
        left = by_key.into_values().flatten().collect();
        left.sort_by_key(|stray| (stray.incident, stray.index));
    }
    pairs
}

impl Tracked {
    /// Threads go on knowing it by its first id.
    fn moved_to(&self, feed: FeedId, id: &str) -> Self {
        let mut moved = Self {
            feed,
            ..self.clone()
        };
        if id != self.alert.id {
            moved.reissued.get_or_insert_with(|| {
                let first_id = self.alert.id.clone();
                Box::new(Reissued { first_id, times: 0 })
            });
            id.clone_into(&mut Arc::make_mut(&mut moved.alert).id);
        }
        moved
    }

    fn dropped(&self, now: Timestamp) -> Self {
        let how = Ending::Dropped;
        Self {
            ended: self.ended.or(Some(Ended { at: now, how })),
            absence: Some(Absence {
                misses: 1,
                needed: 1,
                counted_at: now,
                since: None,
            }),
            ..self.clone()
        }
    }
}

//! Finds the few known alerts worth comparing with a new one, however large the feed is.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::terms;
use crate::incident::model::Tracked;

/// A key that more alerts have than this says little, so only the latest are kept.
const ALERTS_PER_KEY: usize = 12;
const KEYS_CONSULTED: usize = 12;
const SHORTLIST: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    /// A digest of the words, the scope and the schedule.
    Copy(u64),
    /// A digest of the words and the scope.
    Reissue(u64),
    Trip(&'a str),
    Route(&'a str),
    Stop(&'a str),
    Term(u32),
}

/// The keys that only a reissue shares.
pub fn exact_keys(tracked: &Tracked) -> Vec<Key<'_>> {
    let mut digest = DefaultHasher::new();
    (tracked.wording, &tracked.alert.selectors).hash(&mut digest);
    let reissue = Key::Reissue(digest.finish());
    tracked.alert.periods.last().hash(&mut digest);
    vec![Key::Copy(digest.finish()), reissue]
}

pub fn keys(tracked: &Tracked) -> Vec<Key<'_>> {
    let mut keys = exact_keys(tracked);
    for selector in &tracked.alert.selectors {
        keys.extend(selector.trip.as_deref().map(Key::Trip));
        keys.extend(selector.route.as_deref().map(Key::Route));
        keys.extend(selector.stop.as_deref().map(Key::Stop));
    }
    let header = terms::in_order(&tracked.alert.header);
    keys.extend(header.iter().map(|term| Key::Term(term.digest)));
    keys
}

/// The alerts that have one key.
#[derive(Default)]
struct Holders {
    /// Positions, at most `ALERTS_PER_KEY`.
    latest: Vec<usize>,
    total: usize,
}

pub struct Index<'a>(HashMap<Key<'a>, Holders>);

impl<'a> Index<'a> {
    /// An index of only the keys that will be asked for.
    pub fn of(wanted: impl Iterator<Item = Key<'a>>) -> Self {
        Self(wanted.map(|key| (key, Holders::default())).collect())
    }

    /// Alerts must be added from the latest to the oldest, with rising positions.
    pub fn add(&mut self, position: usize, keys: &[Key<'a>]) {
        for key in keys {
            let Some(holders) = self.0.get_mut(key) else {
                continue;
            };
            if holders.latest.last() == Some(&position) {
                continue;
            }
            holders.total += 1;
            if holders.latest.len() < ALERTS_PER_KEY {
                holders.latest.push(position);
            }
        }
    }

    /// The positions of the alerts that share the most of the rarest keys.
    pub fn shortlist(&self, keys: &[Key<'a>]) -> Vec<usize> {
        let mut shared: Vec<(Key, &Holders)> = keys
            .iter()
            .filter_map(|key| Some((*key, self.0.get(key)?)))
            .filter(|(_, holders)| holders.total > 0)
            .collect();
        let is_exact = |key: &Key| matches!(key, Key::Copy(_) | Key::Reissue(_));
        shared.sort_unstable_by_key(|(key, holders)| (!is_exact(key), holders.total, *key));
        shared.dedup_by_key(|(key, _)| *key);

        let mut votes: BTreeMap<usize, f32> = BTreeMap::new();
        for (key, holders) in shared.iter().take(KEYS_CONSULTED) {
            let weight = if is_exact(key) {
                KEYS_CONSULTED as f32
            } else {
                1.0 / holders.total as f32
            };
            for position in &holders.latest {
                *votes.entry(*position).or_default() += weight;
            }
        }
        let mut ranked = Vec::from_iter(votes);
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        ranked
            .into_iter()
            .take(SHORTLIST)
            .map(|(position, _)| position)
            .collect()
    }
}

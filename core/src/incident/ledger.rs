//! What is known of one operator, and how a snapshot changes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::feed_clock::FeedClock;
use super::former_feeds::FeedList;
use super::history::Event;
use super::model::Incident;
use super::relate::{Sighting, Vocabulary};
use crate::transit::FeedId;

/// Bounds what is stored for a feed that keeps making up route ids.
const MOST_SEEN_ROUTES: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub operator: String,
    /// The incidents that a snapshot could still continue, by id.
    pub incidents: BTreeMap<String, Arc<Incident>>,
    pub clocks: BTreeMap<FeedId, FeedClock>,
    /// It is not stored. With none, every alert's feed is taken to be still polled.
    pub feeds: Option<FeedList>,
    pub vocabulary: Arc<Vocabulary>,
    /// The ids of the routes that its alerts have ever named.
    pub seen_routes: BTreeSet<String>,
}

/// What must leave the store, because the feed shows it to be for staff only.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Erased {
    /// The ids of incidents that go whole, with their history and threads.
    pub incidents: Vec<String>,
    /// The ids of incidents that lose only some of their alerts.
    pub parts_of: Vec<String>,
    /// An incident's id, and a header that must leave its history.
    pub headers: Vec<(String, String)>,
}

impl Erased {
    pub fn is_empty(&self) -> bool {
        self.incidents.is_empty() && self.parts_of.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub erased: Erased,
    /// The incidents to store: new ones, and those that differ in any way.
    pub incidents: Vec<Arc<Incident>>,
    pub events: Vec<Event>,
    pub sightings: Vec<Sighting>,
    /// The vocabulary to store, when new alerts have added to it.
    pub vocabulary: Option<Arc<Vocabulary>>,
    /// The routes of `incidents` that the ledger has not seen.
    pub new_routes: Vec<String>,
    /// Whether there is room to keep those.
    pub keeps_new_routes: bool,
    /// The feed that was polled, and its clock.
    pub feed: FeedId,
    pub clock: FeedClock,
    /// Whether some destination may now be owed something.
    pub is_news: bool,
    /// The snapshot was older than the last one, and was not used.
    pub ignored: bool,
    /// From when the very same snapshot would change something again.
    pub look_again: Option<Timestamp>,
}

impl Changes {
    /// Lets whoever reads these incidents back from the store use this copy.
    pub fn share_incidents(&mut self) {
        for incident in &mut self.incidents {
            *incident = incident.shared();
        }
    }
}

impl Ledger {
    pub fn new(operator: &str) -> Self {
        Self {
            operator: operator.to_owned(),
            ..Self::default()
        }
    }

    pub fn clock(&self, feed: FeedId) -> FeedClock {
        self.clocks.get(&feed).copied().unwrap_or_default()
    }

    /// For changes that no poll brings.
    pub fn no_changes(&self) -> Changes {
        Changes {
            feed: FeedId::MAIN,
            clock: self.clock(FeedId::MAIN),
            ..Changes::default()
        }
    }

    /// The clock alone moves at every poll, and is stored only when it starts or stops lagging.
    pub fn must_store(&self, changes: &Changes) -> bool {
        let stored = self.clock(changes.feed);
        !changes.incidents.is_empty()
            || !changes.erased.is_empty()
            || changes.clock.behind_since != stored.behind_since
    }

    pub(super) fn note_new_routes(&self, changes: &mut Changes) {
        let routes = changes
            .incidents
            .iter()
            .flat_map(|each| each.named_routes());
        let unseen: BTreeSet<&str> = routes
            .filter(|id| !self.seen_routes.contains(*id))
            .collect();
        changes.new_routes = unseen.into_iter().map(str::to_owned).collect();
        changes.keeps_new_routes =
            self.seen_routes.len() + changes.new_routes.len() <= MOST_SEEN_ROUTES;
    }

    pub fn apply(&mut self, changes: &Changes, now: Timestamp) {
        if changes.keeps_new_routes {
            self.seen_routes.extend(changes.new_routes.iter().cloned());
        }
        self.clocks.insert(changes.feed, changes.clock);
        if let Some(vocabulary) = &changes.vocabulary {
            self.vocabulary = vocabulary.clone();
        }
        for id in &changes.erased.incidents {
            self.incidents.remove(id);
        }
        self.incidents.extend(
            changes
                .incidents
                .iter()
                .map(|incident| (incident.id.clone(), incident.clone())),
        );
        self.incidents
            .retain(|_, incident| incident.is_current(now));
    }
}

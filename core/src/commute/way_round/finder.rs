//! Searches one operator's network as it runs at one time. A suspension makes thousands of plans
//! at once, so they share the graph and the answers.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};

use super::service::{HORIZON, Service};
use crate::commute::situation::OperatorView;
use crate::journey::{Graph, Journey, Place, Stretches};
use crate::reach::Part;
use crate::transit::{Network, Pattern};

/// With more, all are forgotten.
const MOST_ANSWERS: usize = 4096;
const MOST_TIMES: usize = 32;
/// The graph has one operator, so any id will do.
const OPERATOR: &str = "";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub from: BTreeSet<String>,
    pub to: BTreeSet<String>,
    pub at: Timestamp,
    pub longest: SignedDuration,
    pub is_step_free: bool,
}

/// It holds nothing until it is first asked, and changes no answer.
#[derive(Clone, Default)]
pub struct WayFinder(Arc<Mutex<Option<Arc<Prepared>>>>);

self_cell::self_cell!(
    struct NetworkAndGraph {
        owner: Arc<Network>,
        #[not_covariant]
        dependent: Graph,
    }
);

struct Prepared {
    graph: NetworkAndGraph,
    /// By the query and a digest of the closures.
    answers: Mutex<HashMap<(Query, u64), Option<Journey>>>,
    /// What runs, by the time and the same digest.
    running: Mutex<HashMap<(Timestamp, u64), Arc<Stretches>>>,
}

impl WayFinder {
    pub fn find(
        &self,
        operator: &OperatorView,
        query: Query,
        closures: &[Part],
    ) -> Option<Journey> {
        // Without times, nothing is known to be running.
        if operator.network.calendars.is_empty() || operator.lacks_zone {
            return None;
        }
        let prepared = self.prepared(&operator.network);
        let digest = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(closures).ok()?);
        remembered(
            &prepared.answers,
            (query.clone(), digest),
            MOST_ANSWERS,
            || {
                let running = remembered(&prepared.running, (query.at, digest), MOST_TIMES, || {
                    prepared.stretches(&Service::new(operator, query.at, closures))
                });
                prepared.search(&query, &running)
            },
        )
    }

    fn prepared(&self, network: &Arc<Network>) -> Arc<Prepared> {
        let mut kept = locked(&self.0);
        kept.take_if(|it| !Arc::ptr_eq(it.graph.borrow_owner(), network));
        let prepare = || {
            Arc::new(Prepared {
                graph: NetworkAndGraph::new(network.clone(), |it| Graph::new([(OPERATOR, &**it)])),
                answers: Mutex::default(),
                running: Mutex::default(),
            })
        };
        kept.get_or_insert_with(prepare).clone()
    }
}

/// No lock is held during the work, so two plans may both do it.
fn remembered<K: Eq + Hash, V: Clone>(
    known: &Mutex<HashMap<K, V>>,
    key: K,
    most: usize,
    work: impl FnOnce() -> V,
) -> V {
    if let Some(value) = locked(known).get(&key) {
        return value.clone();
    }
    let value = work();
    let mut known = locked(known);
    if known.len() >= most {
        known.clear();
    }
    known.insert(key, value.clone());
    value
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for WayFinder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("WayFinder")
    }
}

impl Prepared {
    fn stretches(&self, service: &Service) -> Arc<Stretches> {
        let of_pattern = |route: &str, pattern: &Pattern| service.stretches(route, pattern);
        Arc::new(
            self.graph
                .with_dependent(|_, graph| graph.stretches(of_pattern)),
        )
    }

    fn search(&self, query: &Query, running: &Stretches) -> Option<Journey> {
        let [from, to] = [&query.from, &query.to].map(|stations| Place {
            operator: OPERATOR.to_owned(),
            stations: stations.clone(),
        });
        let most_seconds = query.longest.min(HORIZON).as_secs() as u32;
        self.graph.with_dependent(|_, graph| {
            graph.quickest_along([&from, &to], query.is_step_free, running, most_seconds)
        })
    }
}

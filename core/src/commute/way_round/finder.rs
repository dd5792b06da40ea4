//! Searches one operator's network as it runs at one time. A suspension makes thousands of plans
//! at once, so they share the graph and the answers.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::commute::situation::OperatorView;
use crate::journey::{Graph, Journey, Place, Stretch};
use crate::reach::Part;
use crate::transit::{Network, Pattern, Spell, service_day_start};

/// With more, all are forgotten.
const MOST_ANSWERS: usize = 4096;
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
        let key = (query, digest);
        if let Some(known) = locked(&prepared.answers).get(&key) {
            return known.clone();
        }
        let found = prepared.search(&Service::new(operator, &key.0, closures));
        let mut answers = locked(&prepared.answers);
        if answers.len() >= MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(key, found.clone());
        found
    }

    fn prepared(&self, network: &Arc<Network>) -> Arc<Prepared> {
        let mut kept = locked(&self.0);
        kept.take_if(|it| !Arc::ptr_eq(it.graph.borrow_owner(), network));
        let prepare = || {
            Arc::new(Prepared {
                graph: NetworkAndGraph::new(network.clone(), |it| Graph::new([(OPERATOR, &**it)])),
                answers: Mutex::default(),
            })
        };
        kept.get_or_insert_with(prepare).clone()
    }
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
    fn search(&self, service: &Service) -> Option<Journey> {
        let query = service.query;
        let [from, to] = [&query.from, &query.to].map(|stations| Place {
            operator: OPERATOR.to_owned(),
            stations: stations.clone(),
        });
        let stretches = |route: &str, pattern: &Pattern| service.stretches(route, pattern);
        let journey = self.graph.with_dependent(|_, graph| {
            graph.quickest_along(&from, &to, query.is_step_free, stretches)
        })?;
        (i64::from(journey.seconds_under_way()) <= query.longest.as_secs()).then_some(journey)
    }
}

/// What runs in the time of one query.
struct Service<'a> {
    network: &'a Network,
    query: &'a Query,
    closures: &'a [Part],
    /// The service days that may have trips then, each with its start in seconds after the query's.
    days: Vec<(Date, i64)>,
}

impl<'a> Service<'a> {
    fn new(operator: &'a OperatorView, query: &'a Query, closures: &'a [Part]) -> Self {
        let zone = operator.network.zone().unwrap_or(operator.zone.clone());
        let today = zone.local(query.at).date();
        let with_start = |offset: i32| {
            let day = today.checked_add(offset.days()).ok()?;
            let start = service_day_start(day, &zone)?;
            Some((day, start.duration_since(query.at).as_secs()))
        };
        Self {
            network: &operator.network,
            query,
            closures,
            days: (-1..=1).filter_map(with_start).collect(),
        }
    }

    /// Those of the pattern along which trips run, cut where the track is closed.
    fn stretches(&self, route_id: &str, pattern: &Pattern) -> Vec<Stretch> {
        let Some(route) = self.network.routes.get(route_id) else {
            return Vec::new();
        };
        let holds = |it: &&Part| it.holds_for(route_id, pattern, self.network);
        let closures = Vec::from_iter(self.closures.iter().filter(holds));
        let station = |index: usize| pattern.stations[index].as_str();
        let is_closed = |index: &usize| closures.iter().any(|it| it.closes_stop(station(*index)));
        let is_cut_after = |index: usize| {
            let hop = [station(index), station(index + 1)];
            closures.iter().any(|it| it.closes_hop(hop, route))
        };
        let mut stretches = Vec::new();
        for spells in pattern.spells.chunk_by(|a, b| a.calls == b.calls) {
            let [mut first, last] = spells[0].calls.map(|index| index as usize);
            let departures = self.departures(spells, pattern);
            if departures.is_empty() || last >= pattern.stations.len() {
                continue;
            }
            for end in (first..=last).filter(|index| *index == last || is_cut_after(*index)) {
                stretches.extend((first < end).then(|| Stretch {
                    calls: first..=end,
                    closed: (first..=end).filter(is_closed).collect(),
                    departures: departures.clone(),
                }));
                first = end + 1;
            }
        }
        stretches
    }

    /// See `Stretch::departures`. It leaves out the spells that are over, or come too late.
    fn departures(&self, spells: &[Spell], pattern: &Pattern) -> Vec<[i64; 2]> {
        let mut departures = Vec::new();
        for spell in spells {
            let from_start = |index: u32| i64::from(pattern.seconds_between(0, index as usize));
            let [to_first, to_last] = spell.calls.map(from_start);
            let calendar = self.network.calendars.get(spell.calendar as usize);
            for (day, start) in &self.days {
                let [first, last] = spell
                    .minutes
                    .map(|it| start + i64::from(it) * 60 - to_first);
                let is_of_use =
                    last + to_last >= 0 && first + to_first <= self.query.longest.as_secs();
                if is_of_use && calendar.is_some_and(|days| days.includes(*day)) {
                    departures.push([first, last]);
                }
            }
        }
        departures
    }
}

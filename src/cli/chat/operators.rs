//! The operators in memory. They are polled only when somebody is about to be answered.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::commute::World;
use linewatch_core::conversation::{NotStarted, STARTS_IN_AN_HOUR};
use linewatch_core::incident::Incident;
use linewatch_core::live::{LiveByOperator, Published};
use linewatch_core::polling::Health;
use linewatch_core::simulation::Simulation;
use linewatch_core::transit::{Directory, Snapshot, Timetable};

use crate::cli::alert_feeds::Round;
use crate::cli::output;
use crate::cli::{simulation, source, terminal, trip_feeds};
use crate::config::{Config, OperatorConfig};

const POLLS_AT_ONCE: usize = 4;

pub struct Operators<'a> {
    config: &'a Config,
    /// The file's, and then those of the catalog that have been asked for.
    running: Vec<Arc<OperatorConfig>>,
    /// When each of the catalog's was started.
    starts: Vec<Timestamp>,
    simulation: Simulation,
    /// By operator. One that has not loaded is missing, and is tried again with the next poll.
    timetables: HashMap<String, Timetable>,
    polled_at: HashMap<String, Timestamp>,
    trips_polled_at: HashMap<String, Timestamp>,
}

/// What one poll brought. A part that failed, or was not needed, is `None`.
struct Polled {
    timetable: Option<Timetable>,
    snapshots: Vec<Option<Snapshot>>,
}

impl<'a> Operators<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            running: config.operators.clone(),
            starts: Vec::new(),
            simulation: Simulation::new(Vec::new()),
            timetables: HashMap::new(),
            polled_at: HashMap::new(),
            trips_polled_at: HashMap::new(),
        }
    }

    pub async fn poll_those_due(&mut self) {
        let now = Timestamp::now();
        let running = self.running.clone();
        let is_due = |operator: &&Arc<OperatorConfig>| {
            let last = self.polled_at.get(&operator.id);
            last.is_none_or(|last| now.duration_since(*last) >= operator.interval.signed())
        };
        let round = Round::default();
        let polls = stream::iter(running.iter().filter(is_due))
            .map(async |operator| (operator, self.poll(operator, &round).await));
        let polls: Vec<_> = polls.buffered(POLLS_AT_ONCE).collect().await;
        for (operator, polled) in polls {
            self.record(operator, polled, Timestamp::now());
        }
        self.simulation.store.forget_what_is_over();
    }

    /// It returns once the timetable is read and the first poll has ended.
    pub async fn start(&mut self, id: &str, now: Timestamp) -> Result<(), NotStarted> {
        let operator = self.config.runnable(id)?;
        self.starts
            .retain(|at| now.duration_since(*at).as_hours() < 1);
        let most = self.config.catalog.max_running;
        if self.starts.len() >= STARTS_IN_AN_HOUR {
            return Err(NotStarted::TooManyStarts);
        }
        if self.running.len() - self.config.operators.len() >= most {
            return Err(NotStarted::TooManyRunning(most));
        }
        let note = format!("The timetable of {} is loading.", operator.name);
        let _ = terminal::without_progress(|| writeln!(output::stderr(), "{note}"));
        self.starts.push(now);
        self.running.push(operator);
        self.poll_those_due().await;
        Ok(())
    }

    /// Loads it anew, in place of any that has its id.
    pub async fn replace(&mut self, operator: Arc<OperatorConfig>) {
        self.running.retain(|it| it.id != operator.id);
        self.timetables.remove(&operator.id);
        self.polled_at.remove(&operator.id);
        self.running.push(operator);
        self.poll_those_due().await;
    }

    pub fn directory(&self) -> Option<&'a Directory> {
        self.config.directory()
    }

    async fn poll(&self, operator: &OperatorConfig, round: &Round) -> Polled {
        let known = self.timetables.get(&operator.id);
        let timetable = match known {
            Some(_) => None,
            None => or_warn(source::timetable(operator, self.config).await, operator),
        };
        let network = known.or(timetable.as_ref()).map(|it| it.network.clone());
        let snapshots = round.poll(operator, &network.unwrap_or_default()).await;
        Polled {
            timetable,
            snapshots: Vec::from_iter(snapshots.into_iter().map(|it| or_warn(it, operator))),
        }
    }

    fn record(&mut self, operator: &OperatorConfig, polled: Polled, now: Timestamp) {
        let id = &operator.id;
        let is_first = self.polled_at.insert(id.clone(), now).is_none();
        // A timetable brings the zone and the names by which alerts are read, so all starts anew.
        if let Some(timetable) = polled.timetable {
            self.timetables.insert(id.clone(), timetable.clone());
            simulation::add_operator(&mut self.simulation, operator, timetable, now);
        } else if is_first {
            let missing = Timetable {
                is_incomplete: true,
                ..Timetable::default()
            };
            simulation::add_operator(&mut self.simulation, operator, missing, now);
            self.simulation.store.note_timetable_not_loaded(id, now);
            self.simulation.store.note_timetable_error(id);
        }
        simulation::poll(&mut self.simulation, operator, &polled.snapshots, now);
    }

    /// The id and the name of each.
    pub fn names(&self) -> Vec<(String, String)> {
        let running = self.running.iter();
        running.map(|it| (it.id.clone(), it.name.clone())).collect()
    }

    pub fn world(&self) -> &World {
        self.simulation.store.world()
    }

    pub fn health(&self) -> HashMap<String, Health> {
        let mut healths = self.simulation.health();
        for operator in &self.running {
            let polled_at = self.polled_at.get(&operator.id);
            if let Some(health) = healths.get_mut(&operator.id) {
                health.next_poll = polled_at.map(|at| *at + operator.interval.signed());
            }
        }
        healths
    }

    /// Polls the trip feeds of those that are due.
    pub async fn live_times(&mut self, ids: &[String]) -> LiveByOperator {
        let running = self.running.clone();
        for operator in running.iter().filter(|it| ids.contains(&it.id)) {
            let now = Timestamp::now();
            let last = self.trips_polled_at.get(&operator.id);
            let is_due = last.is_none_or(|at| now >= *at + operator.trip_interval.signed());
            if is_due && !operator.trip_updates.is_empty() {
                self.trips_polled_at.insert(operator.id.clone(), now);
                let feeds = self.poll_trips(operator, now).await;
                self.simulation.poll_trips(&operator.id, feeds, now);
            }
        }
        self.simulation.live_times()
    }

    async fn poll_trips(&self, operator: &OperatorConfig, now: Timestamp) -> Vec<Published> {
        let Some(timetable) = self.timetables.get(&operator.id) else {
            return Vec::new();
        };
        let predict =
            |body: Result<_>| trip_feeds::predict(&body?, &operator.reading, timetable, now);
        let polls = trip_feeds::download_all(operator)
            .await
            .into_iter()
            .map(predict);
        let good = polls.filter_map(|poll| or_warn(poll, operator));
        good.map(|poll| poll.published(now)).collect()
    }

    pub fn ended_since(&self, operators: &[String], since: Timestamp) -> Vec<Arc<Incident>> {
        let store = &self.simulation.store;
        let ledgers = operators.iter().filter_map(|id| store.ledger(id));
        ledgers
            .flat_map(|ledger| ledger.incidents.values())
            .filter(|incident| incident.ended_at >= Some(since))
            .cloned()
            .collect()
    }
}

fn or_warn<T>(outcome: Result<T>, operator: &OperatorConfig) -> Option<T> {
    let warn = |error: &anyhow::Error| {
        terminal::without_progress(|| tracing::warn!(operator = operator.id, "{error:#}"));
    };
    outcome.inspect_err(warn).ok()
}

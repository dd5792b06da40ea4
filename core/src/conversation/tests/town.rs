//! The town, and a conversation that keeps its records in memory.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jiff::Timestamp;

use crate::commute::{Destination, OperatorView, Subscription};
use crate::conversation::*;
use crate::fixtures::{TimetableBuilder, snapshot};
use crate::incident::{Incident, Poll};
use crate::message::describe_times;
use crate::polling::Health;
use crate::simulation::Simulation;
use crate::transit::{Alert, Directory, Network, Position, Schedule, Timetable};

/// Each operator's routes, with their stops' ids. An id is its name in lower case, but for a digit
/// at the end, which tells namesakes apart.
const LINES: [(&str, &[(&str, &str)]); 2] = [
    (
        "metro",
        &[
            ("Gold", "ash birch high-street1 cross dock back-lane"),
            ("Silver", "elm high-street2 cross fort"),
            ("9", "fort glen"),
        ],
    ),
    (
        "rail",
        &[("Moor", "kirk lodge times-green-north w-4-road dock-halt")],
    ),
];

static TIMETABLES: LazyLock<Vec<(Arc<Network>, Arc<Schedule>)>> =
    LazyLock::new(|| LINES.iter().map(|(_, lines)| timetable(lines)).collect());

fn timetable(lines: &[(&str, &str)]) -> (Arc<Network>, Arc<Schedule>) {
    let mut builder = TimetableBuilder::default();
    for (route, stops) in lines {
        let mut stops: Vec<&str> = stops.split(' ').collect();
        for direction in 0..2 {
            let call = |(index, stop): (usize, &&str)| format!("{stop} 8:{:02}", index * 5);
            let calls = Vec::from_iter(stops.iter().enumerate().map(call)).join(", ");
            builder = builder.trip(&format!("{route}{direction}"), route, direction, &calls);
            builder = builder.every(10, "6:05", "22:00");
            stops.reverse();
        }
    }
    let (mut network, schedule) = builder.build();
    for (id, route) in &mut network.routes {
        route.short_name = id.clone();
    }
    for (id, stop) in &mut network.stops {
        let name = id.trim_end_matches(['1', '2']).replace('-', " ");
        stop.name = name[..1].to_uppercase() + &name[1..];
        // Dock and Dock halt are a short walk apart, and all others far.
        let north = id
            .bytes()
            .take(if id.starts_with("dock") { 4 } else { 99 })
            .map(f64::from);
        stop.position = Position::new(40.0 + north.sum::<f64>() / 100.0, 8.0);
    }
    network.holidays.insert(jiff::civil::date(2027, 1, 18));
    (Arc::new(network), Arc::new(schedule))
}

pub struct Chat {
    pub simulation: Simulation,
    pub speaker: Speaker,
    pub commutes: Vec<Subscription>,
    pub muted: Vec<Arc<Incident>>,
    pub session: Session,
    pub health: HashMap<String, Health>,
    pub errand: Option<Errand>,
    /// With one, the file has no operators.
    pub directory: Option<Directory>,
    /// The operators that have been started on demand.
    pub started: Vec<String>,
    /// Those of them whose timetable is still to come.
    pub loading: Vec<String>,
    pub now: Timestamp,
}

impl Chat {
    pub fn after(turns: &[&str]) -> Self {
        let mut chat = Self {
            simulation: Simulation::new(Vec::new()),
            speaker: Speaker {
                is_personal: true,
                ..Speaker::default()
            },
            commutes: Vec::new(),
            muted: Vec::new(),
            session: Session::default(),
            health: HashMap::new(),
            errand: None,
            directory: None,
            started: Vec::new(),
            loading: Vec::new(),
            now: "2027-01-04T06:00+01".parse().unwrap(),
        };
        for ((id, _), (network, schedule)) in LINES.iter().zip(&*TIMETABLES) {
            chat.simulation.add_operator(OperatorView {
                id: id.to_string(),
                name: format!("Town {id}"),
                zone: "Europe/Paris".parse().unwrap(),
                network: network.clone(),
                ..OperatorView::default()
            });
            let timetable = Timetable {
                network: network.clone(),
                schedule: Some(schedule.clone()),
                ..Timetable::default()
            };
            chat.simulation.set_timetable(id, timetable, chat.now);
            chat.poll(id, &[]);
        }
        for typed in turns {
            assert!(chat.say(typed).change.is_some(), "{typed}");
        }
        chat.session.question = None;
        chat
    }

    pub fn poll(&mut self, operator: &str, alerts: &[Alert]) {
        let poll = Poll {
            at: self.now,
            interval: jiff::SignedDuration::from_mins(1),
        };
        self.simulation
            .poll(operator, Some(&snapshot(alerts)), poll);
        let health = self.health.entry(operator.to_owned()).or_default();
        health.record_poll(Ok(None), Duration::ZERO, self.now);
        health.next_poll = Some(self.now + poll.interval);
    }

    pub fn say(&mut self, typed: &str) -> Reply {
        self.send(&Input::Typed(typed.to_owned()))
    }

    pub fn has_question(&self) -> bool {
        self.session.question.is_some()
    }

    pub fn send(&mut self, input: &Input) -> Reply {
        let mut fetched = Fetched::default();
        let turn = loop {
            match self.with_context(&fetched, |context| converse(input, context)) {
                Ok(turn) => break turn,
                Err(need) => self.fetch(need, &mut fetched),
            }
        };
        // As it is between two replicas.
        self.session = serde_json::from_value(serde_json::json!(turn.session)).unwrap();
        self.commutes = turn.commutes.unwrap_or(self.commutes.clone());
        self.errand = turn.errand;
        if let Some(mute) = turn.mute {
            self.muted.retain(|it| it.id != mute.incident);
            let world = self.simulation.store.world();
            let incident = world
                .values()
                .find_map(|it| it.incidents.get(&mute.incident));
            self.muted
                .extend(incident.filter(|_| mute.is_muted).cloned());
        }
        turn.reply
    }

    pub fn with_context<T>(&self, fetched: &Fetched, work: impl Fn(Context) -> T) -> T {
        let is_in_view = |id: &str| {
            let is_followed = self.commutes.iter().any(|it| it.spec.follows(id));
            self.directory.is_none() || is_followed || fetched.started.iter().any(|it| it == id)
        };
        let mut operators = LINES
            .map(|(id, _)| (id.to_owned(), format!("Town {id}")))
            .to_vec();
        operators.retain(|(id, _)| is_in_view(id));
        let mut world = self.simulation.store.world().clone();
        world.retain(|id, _| is_in_view(id));
        for view in world
            .values_mut()
            .filter(|it| self.loading.contains(&it.id))
        {
            let view = Arc::make_mut(view);
            view.network = Arc::default();
            view.awaits_network = true;
        }
        work(Context {
            speaker: &self.speaker,
            destination: "me",
            commutes: &self.commutes,
            managed: &[],
            muted: &self.muted,
            session: &self.session,
            operators: &operators,
            directory: self.directory.as_ref(),
            world: &world,
            health: &self.health,
            fetched,
            now: self.now,
        })
    }

    fn fetch(&mut self, need: Need, fetched: &mut Fetched) {
        let case = |incident: Option<&Arc<Incident>>| Case {
            incident: incident.map(|it| it.id.clone()),
            destination: Destination {
                subscriptions: self.commutes.clone(),
                ..Destination::default()
            },
            world: self.simulation.store.world().clone(),
            suspended: None,
        };
        match need {
            Need::Operators(ids) => {
                for id in ids {
                    if LINES.iter().all(|(known, _)| *known != id) {
                        fetched.not_started.insert(id, NotStarted::TooManyStarts);
                        continue;
                    }
                    self.started
                        .extend((!self.started.contains(&id)).then(|| id.clone()));
                    fetched.started.push(id);
                }
            }
            Need::LiveTimes(_) => fetched.live = Some(self.simulation.live_times()),
            Need::TrainCases => fetched.train_cases = Some(vec![case(None)]),
            Need::Ended(..) => fetched.ended = Some(Vec::new()),
            Need::Search(..) => fetched.found = Some(Vec::new()),
            Need::Cases(incidents) => {
                fetched.cases = Some(incidents.iter().map(Some).map(case).collect())
            }
        }
    }

    /// The commutes in short: "Ash>Cross mon-fri 08:00, back 17:00; Gold at any time".
    pub fn summary(&self) -> String {
        let line = |commute: &Subscription| {
            let spec = &commute.spec;
            let leg = |leg: &crate::commute::Leg| match leg.ride() {
                Some((from, to)) => format!("{from}>{to}"),
                None if leg.has_filter() => [&leg.routes[..], &leg.stops].concat().join(","),
                None => leg.operator.clone(),
            };
            let mut parts = Vec::from_iter(spec.legs.iter().map(leg));
            parts.push(describe_times(spec));
            parts.extend(
                spec.skip
                    .iter()
                    .map(|days| format!("-{}", String::from(*days))),
            );
            parts.extend(spec.paused_until.map(|end| format!("until {end}")));
            parts.extend(spec.level.map(|level| level.name().to_owned()));
            parts.extend(spec.late.map(|late| format!("late {late}")));
            parts.extend(spec.taking.iter().map(|train| format!("taking {train}")));
            parts.extend(spec.report_at.map(|at| format!("report {at}")));
            parts.extend(spec.lead.map(|lead| format!("lead {lead}")));
            parts.extend(spec.language.iter().map(ToString::to_string));
            parts.extend(spec.timezone.iter().map(ToString::to_string));
            parts.extend(spec.name.clone());
            parts.extend(spec.accessibility.then(|| "lifts".to_owned()));
            parts.join(" ")
        };
        Vec::from_iter(self.commutes.iter().map(line)).join("; ")
    }
}

//! The SQL that marks destinations as due may leave one out only if `plan` would tell it nothing.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use linewatch_actors::ports::{Incidents, Lease, Origins, Ports, TimetableSettings, Timetables};
use linewatch_core::commute::{
    self, Audience, Destination, Kind, Message, OperatorView, Posted, Situation, Thread, interest,
};
use linewatch_core::delivery::{self, Among, Stop, Work};
use linewatch_core::fixtures::{alert, seeded, snapshot};
use linewatch_core::incident::{Poll, reconcile};
use linewatch_core::polling::Origin;
use linewatch_core::transit::{self, Alert, Network, Pattern, Route, Selector, Timetable, Topic};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use proptest::{option, sample};
use tokio::sync::watch;

use super::wiring::{self, Outside};
use crate::channels::Channels;
use crate::config::{self, Config};
use crate::private_postgres::PrivateServer;
use crate::store::{Db, Vault};

const FILTERS: [&str; 12] = [
    "",
    "routes = ['Red']",
    "routes = ['b']",
    "routes = ['the other line']",
    "routes = ['Night Bus']",
    "routes = ['Green']",
    "routes = ['Blue Line']\naccessibility = true",
    "stops = ['Mill']",
    "routes = ['Red']\nstops = ['Quay']",
    "from = 'Mill'\nto = 'Quay'",
    "from = 'Quay'\nto = 'Hill'\ninclude = ['parking']",
    "routes = ['Red']\nwhen = ['daily 00:00-00:20', 'daily 12:00-23:00']",
];
const KINDS: [&str; 2] = [
    "kind = 'slack'\nchannel = 'C0123456789'",
    "kind = 'webhook'\nurl = 'https://example.org/'",
];
const HEADERS: [&str; 4] = [
    "Signal trouble is holding Red Line trains",
    "Flooding at Mill",
    "Swans block the Blue Line near Quay",
    "Regular service has resumed",
];

#[derive(Clone, Debug)]
enum Step {
    /// One of the feed's three alerts changes or goes, and the feed is polled so many times.
    Poll {
        slot: usize,
        alert: Option<Box<Alert>>,
        times: usize,
    },
    /// In the second timetable, the two lines have swapped their stations.
    Timetable { is_second: bool },
}

fn selector() -> impl Strategy<Value = Selector> {
    // No timetable has the later ones. Without a timetable, their ids serve as names.
    let routes = vec!["r", "R", "b", "other", "night-owl", "Green", "Green-B"];
    let route = option::weighted(0.8, sample::select(routes));
    let stop = option::weighted(0.4, sample::select(vec!["m", "q", "h"]));
    (route, stop, option::weighted(0.1, Just("red-trip"))).prop_map(|(route, stop, trip)| {
        Selector {
            route: route.map(Into::into),
            stop: stop.map(Into::into),
            trip: trip.map(Into::into),
            ..Selector::default()
        }
    })
}

fn any_alert() -> impl Strategy<Value = Box<Alert>> {
    let topics = vec![
        Topic::Service,
        Topic::Service,
        Topic::Service,
        Topic::Accessibility,
        Topic::Parking,
    ];
    let selectors =
        prop_oneof![1 => Just(Vec::new()), 9 => prop::collection::vec(selector(), 1..3)];
    let parts = (
        sample::select(&HEADERS[..]),
        selectors,
        sample::select(topics),
        prop::bool::weighted(0.1),
    );
    parts.prop_map(|(header, selectors, topic, scope_in_text)| {
        Box::new(Alert {
            selectors,
            topic,
            scope_in_text,
            ..alert("", header)
        })
    })
}

fn step() -> impl Strategy<Value = Step> {
    let poll = (
        0..3usize,
        option::weighted(0.75, any_alert()),
        sample::select(vec![1, 1, 3]),
    );
    prop_oneof![
        8 => poll.prop_map(|(slot, alert, times)| Step::Poll { slot, alert, times }),
        1 => any::<bool>().prop_map(|is_second| Step::Timetable { is_second }),
    ]
}

fn timetable(is_second: bool) -> Arc<Network> {
    let mut network = Network::default();
    for (id, name) in [("m", "Mill"), ("q", "Quay"), ("h", "Hill")] {
        network.stops.insert(
            id.into(),
            transit::Stop {
                name: name.into(),
                ..Default::default()
            },
        );
    }
    let mut stations = [["m", "q"], ["q", "h"]];
    if is_second {
        stations.reverse();
    }
    for ((id, name), stations) in [("r", "Red Line"), ("b", "Blue Line")]
        .into_iter()
        .zip(stations)
    {
        let patterns = vec![Pattern {
            direction: Some(0),
            stations: stations.map(String::from).into(),
            ..Pattern::default()
        }];
        network.routes.insert(
            id.into(),
            Route {
                long_name: name.into(),
                patterns,
                ..Route::default()
            },
        );
    }
    network.trips.insert("red-trip".into(), 0);
    network.services.push(("r".into(), Some(0)));
    Arc::new(network)
}

/// An operator of its own for each case, and a destination of each kind for each filter.
fn config(case: usize, has_timetable: bool) -> Config {
    let mut file = format!(
        "[slack]\nbot_token = 'xoxb-test'\n[[operators]]\nid = 'metro{case}'\n\
         url = 'https://example.org/'\ntimezone = 'UTC'\n"
    );
    if has_timetable {
        file += "gtfs = 'https://example.org/gtfs.zip'\n";
    }
    let pairs = FILTERS
        .iter()
        .filter(|filter| has_timetable || !filter.starts_with("from"))
        .flat_map(|filter| KINDS.map(|kind| (filter, kind)));
    for (number, (filter, kind)) in pairs.enumerate() {
        // Destinations that share a channel are told through one of them.
        let kind = kind.replace("C0123456789", &format!("C{case:05}{number:05}"));
        file += &format!(
            "[[destinations]]\nid = 'd{case}-{number}'\n{kind}\n[[subscriptions]]\n\
             destination = 'd{case}-{number}'\noperator = 'metro{case}'\n{filter}\n"
        );
    }
    config::parse(&file, Path::new("linewatch.toml"), &|_| None).unwrap()
}

/// Two quiet edits wait for the next plan, and tell nobody anything. A miss is no news until it
/// ends its alert, though it can change which of two twins is shown. And once a thread has had its
/// all-clear, how the incident ends for other riders is no news in it.
fn is_edit_that_may_wait(message: &Message, operator: &OperatorView) -> bool {
    let may_wait = |thread: &Thread| {
        let is_cleared = thread.told.as_ref().is_some_and(|told| told.cleared);
        let mut alerts = operator.incidents[&thread.incident].live();
        is_cleared || alerts.any(|alert| alert.absence.is_some())
    };
    message.kind == Kind::Edit
        && message
            .threads
            .iter()
            .all(|change| may_wait(&change.before))
}

/// One operator's history, played against the real store on a simulated clock.
struct Run<'a> {
    db: &'a Db,
    ports: &'a Ports,
    config: Arc<Config>,
    lease: Lease,
    now: Timestamp,
}

impl Run<'_> {
    /// Gives how many times a destination was left out after news.
    async fn play(&mut self, steps: Vec<Step>) -> usize {
        let mut feed: [Option<Alert>; 3] = Default::default();
        let mut left_out = 0;
        for step in steps {
            match step {
                Step::Timetable { is_second } => {
                    self.load(Timetable::new(timetable(is_second), None)).await;
                    self.deliver_and_check().await;
                }
                Step::Poll { slot, alert, times } => {
                    feed[slot] = alert.map(|alert| Alert {
                        id: slot.to_string(),
                        ..*alert
                    });
                    let listed: Vec<Alert> = feed.iter().flatten().cloned().collect();
                    for _ in 0..times {
                        let is_news = self.poll(&listed).await;
                        let claimed = self.deliver_and_check().await;
                        if is_news {
                            left_out += self.config.destinations.len().saturating_sub(claimed);
                        }
                    }
                }
            }
        }
        left_out
    }

    async fn load(&self, timetable: Timetable) {
        let (db, lease) = (self.db, &self.lease);
        let settings = TimetableSettings {
            origin: Origin::default(),
            agencies: Vec::new(),
        };
        assert!(db.claim_origin(lease, &settings.origin).await.unwrap());
        db.save_reading(&settings, "", &Ok(timetable.clone()))
            .await
            .unwrap();
        db.release_origin(lease).await.unwrap();
        let stored = db.origin(&settings).await.unwrap().last_good.unwrap();
        db.put_in_use(lease, &stored.parts, &timetable)
            .await
            .unwrap();
    }

    async fn poll(&mut self, listed: &[Alert]) -> bool {
        let interval = SignedDuration::from_mins(7);
        self.now += interval;
        let db = self.db;
        let known = db.load_ledger(&self.lease, self.now).await.unwrap();
        let changes = reconcile(
            &known.ledger,
            &snapshot(listed),
            Poll {
                at: self.now,
                interval,
            },
        );
        let interests = interest::of_changes(&known.ledger, &changes);
        db.save_changes(&self.lease, known.version, &changes, &interests)
            .await
            .unwrap();
        changes.is_news
    }

    /// Delivers to those that are due, and then plans for everyone. Gives how many were due.
    async fn deliver_and_check(&self) -> usize {
        let now = self.now;
        self.ports.outbox.announce(now).await.unwrap();
        let due = self.deliver().await;
        while self.deliver().await > 0 {}

        let destination = |each: &config::DestinationConfig| Destination {
            id: each.id.clone(),
            audience: each.target.audience(),
            ..Destination::default()
        };
        let mut everyone: Vec<Destination> =
            self.config.destinations.iter().map(destination).collect();
        let db = self.db;
        let world = db
            .load_situations(everyone.iter_mut().collect(), Vec::new())
            .await
            .unwrap();
        for destination in &everyone {
            let mut owed = commute::plan(Situation {
                destination,
                world: &world,
                now,
            })
            .messages;
            owed.retain(|message| !is_edit_that_may_wait(message, &world[&self.lease.operator]));
            assert_eq!(
                owed,
                [],
                "{:?} was not marked as due",
                destination.subscriptions
            );
        }
        due
    }

    async fn deliver(&self) -> usize {
        let now = self.now;
        let batch = self.ports.outbox.claim(100, Among::All, now).await.unwrap();
        let mut writes = Vec::new();
        for (claim, _) in batch.claims {
            let (mut work, destination) = Work::new(claim);
            let prepared = delivery::prepare(Situation {
                destination: &destination,
                world: &batch.world,
                now,
            });
            let look_again = prepared.look_again;
            for message in work.adopt(prepared) {
                let root = Posted {
                    conversation: "C0123456789".into(),
                    id: now.to_string(),
                };
                let posted = (destination.audience == Audience::Threaded).then_some(root);
                let mut outgoing = work.outgoing(&message);
                work.begin(&outgoing);
                work.settle(&mut outgoing, Ok(posted), now, 0.0);
            }
            work.release(Stop::Done { look_again }, now);
            writes.push(work.take_write());
        }
        assert!(
            !self
                .ports
                .outbox
                .record(&writes)
                .await
                .unwrap()
                .contains(&false)
        );
        writes.len()
    }
}

#[test]
fn no_destination_that_is_owed_a_message_is_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = PrivateServer::start(&folder.path().join("data")).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let db = Db::new(
        &server.url().into(),
        Duration::from_secs(600),
        Vault::default(),
    )
    .unwrap();
    let (set_config, configs) = watch::channel(Arc::default());
    // Nothing is fetched or sent through it.
    let client = crate::net::client().unwrap();
    let outside = Outside {
        channels: Channels::new(client.clone()),
        send_thread: super::send_thread::SendThread::start().unwrap(),
        client,
        configs,
    };
    let ports = wiring::ports(db.clone(), outside, true).unwrap();

    let cases = Cell::new(0);
    let left_out = Cell::new(0);
    let histories = (
        prop::bool::weighted(0.65),
        prop::bool::weighted(0.8),
        prop::collection::vec(step(), 4..16),
    );
    let outcome = TestRunner::new(ProptestConfig {
        max_shrink_iters: 100,
        ..seeded(48)
    })
    .run(&histories, |(has_timetable, is_loaded, mut steps)| {
        if is_loaded {
            steps.insert(0, Step::Timetable { is_second: false });
        }
        steps.retain(|step| has_timetable || matches!(step, Step::Poll { .. }));
        cases.set(cases.get() + 1);
        let config = Arc::new(config(cases.get(), has_timetable));
        set_config.send_replace(config.clone());
        runtime.block_on(async {
            let lease = ports.leases.renew().await.unwrap().unwrap().remove(0).lease;
            // Later than the database's own clock, by which new destinations are due.
            let now = "2100-01-04T11:30:00Z".parse().unwrap();
            let mut run = Run {
                db: &db,
                ports: &ports,
                config,
                lease,
                now,
            };
            left_out.set(left_out.get() + run.play(steps).await);
        });
        Ok(())
    });
    outcome.unwrap();
    let left_out = left_out.get();
    assert!(
        left_out > 100,
        "only {left_out} were left out, so this shows little"
    );
}

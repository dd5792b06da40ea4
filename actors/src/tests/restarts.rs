//! Children that panic, hang or stop.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use actix::{Actor, ActorContext, Context};
use prometheus_client::encoding::text::encode;
use prometheus_client::registry::Registry;
use tokio::time::Instant;

use linewatch_core::transit::Length;

use super::feeds::{Configured, Feed, ONE_ALERT, TWO_ALERTS, operator};
use super::probe::{Fault, gaps};
use super::rig::{Rig, paused, wait};
use crate::metrics::METRICS;
use crate::restart::keep_running;
use crate::{Probe, State};

const BACKOFF: [f64; 9] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 60.0, 60.0];
/// Two minutes, and the time that it takes to notice.
const HANG: f64 = 135.0;

fn two_operators() -> Rig {
    Rig::start(["a", "b"].map(operator)).with_subscriber("desk")
}

fn assert_b_kept_its_rhythm(rig: &Rig) {
    assert_eq!(rig.probe.times("fetch b")[..4], [1.0, 90.0, 150.0, 210.0]);
}

#[test]
fn a_panicking_operator_is_restarted_with_backoff_and_shows_as_failing() {
    paused(async {
        let rig = two_operators();
        rig.probe.inject("fetch a", Fault::Panics);
        wait(220).await;
        assert_eq!(rig.probe.gaps("fetch a"), BACKOFF);
        assert!(rig.health("a").failing_since.is_some());
        assert_b_kept_its_rhythm(&rig);

        rig.probe.mend();
        wait(60).await;
        assert_eq!(
            (rig.probe.count("send desk"), rig.health("a").failing_since),
            (1, None)
        );
    });
}

#[test]
fn an_operator_that_hangs_in_its_parser_is_restarted() {
    paused(async {
        let rig = two_operators();
        wait(10).await;
        rig.feeds.set("b", Feed::NotModified);
        // The clock does not move by itself while blocking work is under way.
        let (unjam, jam) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || jam.recv());
        for _ in 0..2200 {
            tokio::time::advance(Duration::from_millis(100)).await;
        }
        drop(unjam);
        wait(10).await;
        let a = rig.health("a");
        let b = rig.health("b");
        assert_eq!(
            (a.restarts, a.failures, b.restarts, b.recent.len()),
            (1, 0, 0, 4)
        );
    });
}

#[test]
fn a_panicking_storage_is_restarted_with_backoff() {
    paused(async {
        let rig = Rig::start([Configured {
            interval: Length::seconds(1),
            ..operator("a")
        }]);
        rig.probe.inject("save health", Fault::Panics);
        wait(240).await;
        // Each incarnation lives until its first write of health.
        assert_eq!(
            rig.probe.gaps("save health"),
            BACKOFF.map(|wait| wait + 5.0)
        );
        assert!(rig.probe.gaps("fetch a").iter().all(|gap| *gap == 1.0));

        rig.probe.mend();
        rig.feeds.set("a", TWO_ALERTS);
        wait(60).await;
        assert_eq!(rig.probe.count("save a"), 2);
    });
}

#[test]
fn a_hung_storage_is_restarted_and_given_the_same_snapshot() {
    paused(async {
        let rig = two_operators();
        rig.probe.inject("save a", Fault::Hangs);
        wait(200).await;
        rig.probe.mend();
        wait(72).await;
        assert_eq!(rig.probe.gaps("save a"), [HANG + 0.5, HANG + 1.0]);
        assert_eq!(
            (rig.probe.count("fetch a"), rig.probe.count("send desk")),
            (1, 1)
        );
        assert_b_kept_its_rhythm(&rig);
    });
}

#[test]
fn a_snapshot_that_panics_in_storage_fails_only_its_own_poll() {
    paused(async {
        let rig = two_operators();
        rig.probe.inject("save a", Fault::Panics);
        wait(80).await;
        rig.feeds.set("b", TWO_ALERTS);
        wait(20).await;
        assert_eq!(
            (rig.probe.times("save b"), rig.health("a").failures),
            (vec![1.0, 90.0], 2)
        );
    });
}

#[test]
fn a_panicking_notifier_is_restarted_with_backoff() {
    paused(async {
        let rig = two_operators();
        rig.feeds.set("a", Feed::Lists(&[]));
        rig.feeds.set("b", Feed::Lists(&[]));
        rig.probe.inject("backlog", Fault::Panics);
        wait(220).await;
        assert_eq!(rig.probe.gaps("backlog"), BACKOFF);
        assert_b_kept_its_rhythm(&rig);

        rig.probe.mend();
        rig.feeds.set("a", ONE_ALERT);
        wait(60).await;
        assert_eq!(rig.probe.count("send desk"), 1);
    });
}

#[test]
fn a_hung_notifier_is_restarted_and_takes_up_what_it_had_claimed() {
    paused(async {
        let rig = two_operators();
        rig.probe.inject("send desk", Fault::Hangs);
        wait(200).await;
        rig.probe.mend();
        wait(600).await;
        assert_eq!(rig.probe.gaps("send desk"), [HANG + 0.5, HANG + 1.0]);
        assert_b_kept_its_rhythm(&rig);
    });
}

#[test]
fn the_heartbeat_outlives_a_panic() {
    paused(async {
        let rig = two_operators();
        wait(10).await;
        rig.probe.inject("renew", Fault::Panics);
        wait(10).await;
        assert_eq!(
            rig.supervisor.send(Probe).await.unwrap(),
            State::WaitingForDatabase
        );
        rig.probe.mend();
        wait(10).await;
        assert_eq!(rig.supervisor.send(Probe).await.unwrap(), State::Running);
    });
}

fn counted_restarts(actor: &str) -> u64 {
    let mut registry = Registry::default();
    let mut scrape = String::new();
    METRICS.register(&mut registry);
    encode(&mut scrape, &registry).unwrap();
    let series = format!("actor_restarts_total{{actor=\"{actor}\"}} ");
    scrape
        .lines()
        .find_map(|line| line.strip_prefix(&series))
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn each_kind_of_actor_has_its_restarts_counted() {
    paused(async {
        for (actor, call) in [
            ("operator", "fetch a"),
            ("storage", "save health"),
            ("notifier", "backlog"),
        ] {
            // Other tests add to the same counters, so only a rise can be asked for.
            let before = counted_restarts(actor);
            let rig = two_operators();
            rig.probe.inject(call, Fault::Panics);
            wait(10).await;
            assert!(counted_restarts(actor) > before, "{actor}");
        }
    });
}

struct Quitter;

impl Actor for Quitter {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.stop();
    }
}

#[test]
fn a_child_that_stops_is_restarted_with_backoff() {
    paused(async {
        let starts = Rc::new(RefCell::new(Vec::new()));
        let began = Instant::now();
        let log = starts.clone();
        let _kept = keep_running("quitter", None, move |_, _| {
            log.borrow_mut().push(began.elapsed().as_secs_f64());
            Quitter
        });
        wait(220).await;
        assert_eq!(gaps(&starts.borrow()), BACKOFF);
    });
}

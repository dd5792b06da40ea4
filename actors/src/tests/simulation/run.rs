//! One run, from its seed to its verdict.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Once};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::sleep;

use super::checker::{Figures, History, Rule, Violation};
use super::database::Database;
use super::feeds::Feed;
use super::replicas::Cluster;
use super::scenario::{FEEDS, FaultKind, INTERVAL, Scenario};
use super::scene::{Sabotage, Scene};
use super::trace::{Entry, Event};
use crate::tasks::RUNS_ON_THIS_THREAD;

/// After the last fault: a feed or destination may back off for five minutes.
const SETTLES_WITHIN: Duration = Duration::from_secs(6 * 60);

thread_local!(static PANICS: RefCell<Vec<String>> = RefCell::default());

pub struct Run {
    pub trace: Vec<Entry>,
    pub violations: Vec<Violation>,
    pub figures: Figures,
}

pub fn run(seed: u64, sabotage: Option<Sabotage>) -> Run {
    fastrand::seed(seed);
    RUNS_ON_THIS_THREAD.set(true);
    note_panics();
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    let (scene, has_settled) = LocalSet::new().block_on(&runtime, async {
        let scene = Arc::new(Scene::new(Scenario::random(), sabotage));
        let has_settled = play(&scene).await;
        (scene, has_settled)
    });
    RUNS_ON_THIS_THREAD.set(false);
    let trace = std::mem::take(&mut *scene.trace());
    let (mut violations, figures) = History::new(&scene.scenario, &trace).check();
    if !has_settled && violations.is_empty() {
        violations.push(Violation::new(Rule::Restless, "a destination is still due"));
    }
    let panics = PANICS.take().into_iter();
    violations.extend(panics.map(|message| Violation::new(Rule::Panic, message)));
    Run {
        trace,
        violations,
        figures,
    }
}

/// The actors survive their own panics, so only the hook sees them.
fn note_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !RUNS_ON_THIS_THREAD.get() {
                return print(panic);
            }
            // This is how the notifier restarts when the store refuses its write.
            let message = panic.to_string();
            if !message.contains("deliveries cannot be recorded") {
                print(panic);
                PANICS.with_borrow_mut(|panics| panics.push(message));
            }
        }));
    });
}

/// Says whether all came to rest, with every destination on the truth.
async fn play(scene: &Arc<Scene>) -> bool {
    let (network, mut in_transit) = mpsc::unbounded_channel();
    let in_transit = stream::poll_fn(move |context| in_transit.poll_recv(context));
    spawn_local(in_transit.for_each(async |work| drop(spawn_local(work))));
    let cluster = Rc::new(Cluster {
        scene: scene.clone(),
        database: Rc::new(RefCell::new(Database::new(scene))),
        feeds: (0..FEEDS).map(|feed| Feed::new(scene, feed)).collect(),
        network,
        starts: Cell::new(0),
        recovered: Cell::new(0),
    });
    let scenario = &scene.scenario;
    for replica in 0..scenario.replicas {
        spawn_local(cluster.clone().run_replica(replica));
    }
    for fault in &scenario.faults {
        if !matches!(fault.kind, FaultKind::Process(..)) {
            sleep(fault.at.saturating_sub(scene.elapsed())).await;
            scene.note(Event::Fault(*fault));
        }
    }
    sleep(scenario.calm_from().saturating_sub(scene.elapsed())).await;
    while cluster.recovered.get() < scenario.replicas {
        sleep(INTERVAL).await;
    }
    let deadline = scene.elapsed() + SETTLES_WITHIN;
    let mut was_settled = false;
    while scene.elapsed() < deadline {
        sleep(INTERVAL).await;
        let database = cluster.database.borrow();
        let is_settled = database.destinations.are_at_rest()
            && !database.has_unannounced()
            && History::new(scenario, &scene.trace()).is_settled();
        if is_settled && was_settled {
            return true;
        }
        was_settled = is_settled;
    }
    false
}

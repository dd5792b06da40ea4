//! Replicas as processes that can be killed, frozen and drained.
//!
//! A process is a `LocalSet` with a real supervisor in it. It runs only while that is polled.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr};
use futures_util::future::LocalBoxFuture;
use tokio::sync::mpsc;
use tokio::task::LocalSet;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::database::Database;
use super::feeds::Feed;
use super::scenario::{FaultKind, LEASE, ProcessFault};
use super::scene::Scene;
use super::trace::{Event, ProcessId, Upset};
use crate::ports::Ports;
use crate::tests::feeds::Feeds;
use crate::tests::probe::Probe;
use crate::tests::store::MemoryStore;
use crate::{Drain, Supervisor};

const RETENTION: Duration = Duration::from_secs(14 * 24 * 3600);
const WAIT_FOR_A_REQUEST: Duration = Duration::from_secs(8);

pub struct Cluster {
    pub scene: Arc<Scene>,
    pub database: Rc<RefCell<Database>>,
    pub feeds: Vec<Feed>,
    pub network: mpsc::UnboundedSender<LocalBoxFuture<'static, ()>>,
    pub starts: Cell<ProcessId>,
    /// The replicas that have been through all their faults.
    pub recovered: Cell<usize>,
}

struct Process {
    id: ProcessId,
    tasks: LocalSet,
    supervisor: Addr<Supervisor>,
}

impl Cluster {
    /// Runs one replica through its faults, and then for ever.
    pub async fn run_replica(self: Rc<Self>, replica: usize) {
        let scene = &self.scene;
        let mut process = self.start(replica).await;
        for fault in &scene.scenario.faults {
            let FaultKind::Process(own, kind) = fault.kind else {
                continue;
            };
            if own != replica {
                continue;
            }
            let until_it_strikes = async {
                sleep(fault.at.saturating_sub(scene.elapsed())).await;
                let _ = timeout(WAIT_FOR_A_REQUEST, scene.sending[replica].notified()).await;
                sleep(Duration::from_millis(fastrand::u64(..250))).await;
            };
            process.tasks.run_until(until_it_strikes).await;
            scene.note(Event::Fault(*fault));
            match kind {
                ProcessFault::Freeze => {
                    sleep(fault.lasts).await;
                    continue;
                }
                ProcessFault::Drain => {
                    let drained = process.supervisor.send(Drain);
                    // A panic on the way out ends the process too.
                    let _ = process.tasks.run_until(drained).await;
                }
                ProcessFault::Kill => {}
            }
            scene.note(Event::Upset(process.id, Upset::Ended));
            drop(process);
            sleep(fault.lasts / 4).await;
            process = self.start(replica).await;
        }
        self.recovered.set(self.recovered.get() + 1);
        process.tasks.await;
    }

    async fn start(&self, replica: usize) -> Process {
        let id = self.starts.replace(self.starts.get() + 1);
        self.scene.note(Event::Started(id));
        let ports = self.ports(replica, id);
        let tasks = LocalSet::new();
        let start = async { Supervisor::new(ports, LEASE, RETENTION).start() };
        let supervisor = tasks.run_until(start).await;
        Process {
            id,
            tasks,
            supervisor,
        }
    }

    fn ports(&self, replica: usize, process: ProcessId) -> Ports {
        let connection = Rc::new(Connection {
            scene: self.scene.clone(),
            database: self.database.clone(),
            network: self.network.clone(),
            replica,
            process,
            settings: Vec::from_iter(self.feeds.iter().map(|feed| feed.settings().into())),
            member: Cell::default(),
            roster: Cell::default(),
            heartbeat_failed_at: Cell::default(),
        });
        // No operator here has a timetable or trips.
        let probe = Arc::new(Probe::new());
        let unused = Rc::new(MemoryStore::new(probe.clone(), Feeds::new(probe).into()));
        let scene = self.scene.clone();
        Ports {
            leases: connection.clone(),
            incidents: connection.clone(),
            outbox: connection.clone(),
            holds: connection.clone(),
            buckets: connection,
            timetables: unused.clone(),
            trips: unused,
            clock: Rc::new(move || scene.now()),
        }
    }
}

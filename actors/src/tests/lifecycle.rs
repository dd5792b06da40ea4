//! Reloading and draining.

use tokio::time::Instant;

use linewatch_core::transit::Length;

use super::feeds::{Configured, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};
use crate::Drain;

#[test]
fn a_reload_touches_only_the_operators_that_changed() {
    paused(async {
        let rig = Rig::start(["kept", "edited", "removed", "last"].map(operator));
        wait(10).await;
        let edited = Configured {
            interval: Length::seconds(20),
            ..operator("edited")
        };
        rig.reload([operator("kept"), operator("added"), edited])
            .await;
        wait(65).await;
        assert_eq!(rig.probe.times("fetch kept"), [0.0, 60.0]);
        assert_eq!(rig.probe.times("fetch added"), [10.0, 70.0]);
        assert_eq!(rig.probe.times("fetch edited"), [0.5, 11.0, 40.0, 60.0]);
        assert_eq!(rig.probe.times("fetch removed"), [1.0]);
    });
}

/// Drains one second after the start, and gives the whole seconds that it took.
async fn drain_with(call: &str, fault: Fault) -> (Rig, u64) {
    let rig = Rig::start([operator("a")]).with_subscriber("desk");
    rig.probe.inject(call, fault);
    wait(1).await;
    let asked = Instant::now();
    rig.supervisor.send(Drain).await.unwrap();
    (rig, asked.elapsed().as_secs())
}

#[test]
fn a_drain_ends_at_once_when_idle_and_nothing_runs_after_it() {
    paused(async {
        let (rig, took) = drain_with("send desk", Fault::Takes(0.1)).await;
        wait(300).await;
        assert_eq!(took, 0);
        assert_eq!(
            ["fetch a", "renew", "leave"].map(|call| rig.probe.count(call)),
            [1, 1, 1]
        );
    });
}

#[test]
fn a_drain_does_not_wait_for_a_feed() {
    paused(async { assert_eq!(drain_with("fetch a", Fault::Hangs).await.1, 0) });
}

#[test]
fn a_drain_waits_for_a_send_to_be_settled() {
    paused(async {
        let (rig, took) = drain_with("send desk", Fault::Takes(3.5)).await;
        assert_eq!(
            (took, rig.store.memory.borrow().is_claimed("desk")),
            (2, false)
        );
    });
}

#[test]
fn a_drain_waits_for_a_snapshot_to_be_stored() {
    paused(async {
        let (rig, took) = drain_with("save a", Fault::Takes(3.5)).await;
        assert_eq!((took, rig.open_incidents("a")), (2, 1));
    });
}

#[test]
fn a_drain_ends_in_time_and_hands_over_when_a_send_hangs() {
    paused(async {
        let (rig, took) = drain_with("send desk", Fault::Hangs).await;
        assert_eq!((took, rig.probe.count("leave")), (6, 1));
    });
}

//! One destination's trouble stays its own.

use linewatch_core::delivery::Among;

use super::feeds::{TWO_ALERTS, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};

fn desk_and_phone() -> Rig {
    Rig::start([operator("a")])
        .with_subscriber("desk")
        .with_subscriber("phone")
}

#[test]
fn a_slow_destination_holds_up_neither_polling_nor_another() {
    paused(async {
        let rig = desk_and_phone();
        rig.probe.inject("send desk", Fault::Takes(100.0));
        wait(1).await;
        rig.feeds.set("a", TWO_ALERTS);
        wait(300).await;
        assert_eq!(rig.probe.times("send phone"), [0.0, 60.0]);
        assert_eq!(rig.probe.times("send desk"), [0.0, 100.0]);
    });
}

/// The phone is the last to be claimed. Gives when it heard of the alerts of 0 s and of 60 s.
async fn told_beside_hung(count: usize) -> Vec<f64> {
    let rig = Rig::start([operator("a")]);
    for number in 0..count {
        rig.store.subscribe(&format!("hung{number}"), "a");
    }
    let rig = rig.with_subscriber("phone");
    wait(59).await;
    rig.feeds.set("a", TWO_ALERTS);
    wait(10).await;
    rig.probe.times("send phone")
}

#[test]
fn destinations_that_hang_hold_up_another_briefly_at_first_and_then_not_at_all() {
    paused(async { assert_eq!(told_beside_hung(1100).await, [1.0, 60.0]) });
}

#[test]
fn the_retries_of_more_than_can_be_in_flight_leave_room_for_others() {
    paused(async {
        let times = told_beside_hung(4200).await;
        assert!(times[1] <= 61.0, "{times:?}");
    });
}

#[test]
fn a_delivery_that_panics_is_tried_again_with_backoff() {
    paused(async {
        let rig = desk_and_phone();
        // A retry with no pause would keep the clock from moving, and hang this test instead of
        // failing it.
        rig.probe.inject("backlog", Fault::Takes(0.001));
        rig.probe.inject("send desk", Fault::Panics);
        wait(20).await;
        assert_eq!(rig.probe.gaps("send desk"), [1.0, 2.0, 4.0, 8.0]);
        assert_eq!(rig.probe.times("send phone"), [0.0]);
    });
}

#[test]
fn a_claim_that_went_through_unnoticed_is_given_back() {
    paused(async {
        let rig = desk_and_phone();
        wait(50).await;
        {
            let mut memory = rig.store.memory.borrow_mut();
            let now = rig.probe.now();
            // Any change makes both due, and the first to be claimed is the desk.
            memory.set_timetable("a", Default::default());
            memory.announce(now);
            assert_eq!(memory.claim(1, Among::All, now)[0].destination.id, "desk");
        }
        rig.feeds.set("a", TWO_ALERTS);
        wait(40).await;
        assert_eq!(rig.probe.count("send desk"), 2);
    });
}

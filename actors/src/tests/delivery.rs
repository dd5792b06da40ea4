//! One destination's trouble stays its own.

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
            assert_eq!(memory.claim(1, now)[0].destination.id, "desk");
        }
        rig.feeds.set("a", TWO_ALERTS);
        wait(40).await;
        assert_eq!(rig.probe.count("send desk"), 2);
    });
}

//! One destination's trouble stays its own.

use super::feeds::TWO_ALERTS;
use super::probe::Fault;
use super::rig::{Rig, operators, paused, subscriber, wait};

fn desk_and_phone() -> Rig {
    Rig::start(&(operators(["a"], "") + &subscriber("desk", "a") + &subscriber("phone", "a")))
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
        // A retry with no pause would keep the clock from moving, and hang this test instead of failing it.
        rig.probe.inject("outlook", Fault::Takes(0.001));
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
        rig.store
            .tables
            .borrow_mut()
            .destinations
            .get_mut("desk")
            .unwrap()
            .is_claimed = true;
        rig.feeds.set("a", TWO_ALERTS);
        wait(40).await;
        assert_eq!(rig.probe.count("send desk"), 2);
    });
}

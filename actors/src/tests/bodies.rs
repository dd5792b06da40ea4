//! Bodies that drip or stall hold up no other feed, and stay within one budget.

use futures_util::FutureExt;
use jiff::SignedDuration;

use super::feeds::{Configured, Feed, MORE, operator};
use super::large_bodies::MIB;
use super::rig::{Rig, paused, wait};

/// Each way in which an operator comes to read a body.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Alerts,
    SharedAlerts,
    Page,
    Trips,
}

const KINDS: [Kind; 4] = [Kind::Alerts, Kind::SharedAlerts, Kind::Page, Kind::Trips];

/// Starts so many operators whose bodies of this kind are `bad`, and after them the `good` ones.
fn among(count: usize, kind: Kind, bad: Feed, good: &[(&str, Feed)]) -> Rig {
    let bad_operator = |id| Configured {
        expects_others: matches!(kind, Kind::SharedAlerts),
        has_timetable: matches!(kind, Kind::Trips),
        has_trip_feed: matches!(kind, Kind::Trips),
        ..operator(id)
    };
    let good_operators = good.iter().map(|(id, _)| operator(id));
    let rig = Rig::start((0..count).map(bad_operator).chain(good_operators));
    good.iter().for_each(|(id, feed)| rig.feeds.set(id, *feed));
    for id in (0..count).map(|id| id.to_string()) {
        match kind {
            Kind::Alerts | Kind::SharedAlerts => rig.feeds.set(&id, bad),
            Kind::Page => {
                rig.feeds.set(&id, Feed::Lists(&[MORE]));
                rig.feeds.set(&format!("page 1 of {id}"), bad);
            }
            Kind::Trips => {
                rig.feeds.set(&format!("trips of {id}"), bad);
                let until = rig.probe.now() + SignedDuration::from_hours(1);
                rig.store.demand.borrow_mut().insert(id, until);
            }
        }
    }
    rig
}

/// The seconds from each of its requests to the end of the body, which must have come.
fn waits(rig: &Rig, id: &str) -> Vec<f64> {
    let [asked, read] = ["fetch", "read"].map(|verb| rig.probe.times(&format!("{verb} {id}")));
    assert_eq!(asked.len(), read.len(), "{id}: {:?}", rig.health(id));
    let wait = |(asked, read): (&f64, f64)| ((read - asked) * 10.0).round() / 10.0;
    asked.iter().zip(read).map(wait).collect()
}

#[test]
fn a_body_that_takes_a_moment_waits_for_none_that_drip() {
    let cases = KINDS.map(|kind| (150, kind));
    for (count, kind) in cases.into_iter().chain([(1500, Kind::Alerts)]) {
        paused(async {
            let good = [("a", Feed::Large(1, 0.7)), ("b", Feed::Large(MIB, 0.7))];
            let rig = among(count, kind, Feed::Drips, &good).with_subscriber("desk");
            wait(70).await;
            assert_eq!(waits(&rig, "a"), [0.7; 2], "{kind:?}");
            assert_eq!(waits(&rig, "b"), [0.7; 2], "{kind:?}");
            assert!(rig.probe.times("send desk")[0] < 6.0);
        });
    }
}

#[test]
fn bodies_that_stall_stay_within_the_budget_and_good_ones_of_any_size_get_through() {
    for kind in KINDS {
        paused(async {
            let good = [
                ("small", Feed::Large(1, 0.7)),
                ("medium", Feed::Large(MIB, 0.7)),
                ("large", Feed::Large(30 * MIB, 4.8)),
            ];
            let rig = among(40, kind, Feed::StallsAfter(30 * MIB), &good);
            wait(110).await;
            let most = rig.feeds.in_flight.most();
            assert!((120 * MIB..200 * MIB).contains(&most), "{kind:?}: {most}");
            assert_eq!(waits(&rig, "small"), [0.7; 2], "{kind:?}");
            // Only at its first poll is a feed not known to be better than the others.
            for (id, first_within, then) in [("medium", 6.0, 0.7), ("large", 15.0, 4.8)] {
                let waits = waits(&rig, id);
                assert!(waits[0] <= first_within, "{kind:?}: {waits:?}");
                assert_eq!(waits[1..], [then], "{kind:?}");
            }
        });
    }
}

#[test]
fn a_feed_that_suddenly_grows_goes_before_those_that_have_stalled_before() {
    paused(async {
        let good = [("a", Feed::Large(1, 0.0))];
        let rig = among(40, Kind::Alerts, Feed::StallsAfter(3 * MIB), &good);
        wait(30).await;
        rig.feeds.set("a", Feed::Large(8 * MIB, 0.0));
        wait(100).await;
        assert_eq!(waits(&rig, "a"), [0.0; 3]);
    });
}

#[test]
fn good_bodies_beyond_the_budget_take_turns_and_none_times_out() {
    paused(async {
        let rig = among(20, Kind::Alerts, Feed::Large(20 * MIB, 9.6), &[]);
        wait(55).await;
        assert!(rig.feeds.in_flight.most() < 160 * MIB);
        for id in (0..20).map(|id| id.to_string()) {
            assert_eq!(rig.open_incidents(&id), 1);
            assert_eq!(rig.health(&id).failures, 0);
        }
    });
}

#[test]
fn a_body_that_stalls_is_broken_off_early_only_for_another_and_says_so() {
    const STALLED: &str = "the body stalled while other feeds needed its memory";
    const TIMED_OUT: &str = "timed out in the middle of the body";
    for count in [4, 7] {
        paused(async {
            let rig = among(count, Kind::Alerts, Feed::StallsAfter(3 * MIB), &[]);
            wait(30).await;
            let cause = |id: usize| rig.health(&id.to_string()).last_error.unwrap();
            let mut causes = Vec::from_iter((0..count).map(cause));
            causes.sort();
            assert_eq!(
                causes,
                [vec![STALLED; count - 4], vec![TIMED_OUT; 4]].concat()
            );
        });
    }
}

#[test]
fn packed_bodies_take_turns_to_be_unpacked_and_hold_up_no_plain_one() {
    paused(async {
        let rig = Rig::start([operator("a")]);
        let source = rig.feeds.settings(&operator("a")).source;
        let unpack = || rig.permits.for_parsing(&*source, b"packed").now_or_never();
        let mut under_way = vec![unpack().unwrap(), unpack().unwrap()];
        assert!(unpack().is_none());
        wait(1).await;
        assert_eq!(rig.open_incidents("a"), 1);
        under_way.pop();
        assert!(unpack().is_some());
    });
}

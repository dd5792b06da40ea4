//! Keeping the timetable fresh.

use std::time::Duration;

use linewatch_core::commute::{Destination, Leg, Spec, Subscription};
use linewatch_core::delivery::Bucket;
use linewatch_core::transit::{Network, Route};

use super::feeds::{Configured, Feed, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};

const DAY: u64 = 24 * 3600;
const HARBOUR: &str = "Harbour Line trains are late";
const ORCHARD: &str = "A fallen tree has closed the Orchard Line";

fn is_daily(seconds: f64) -> bool {
    (DAY - 2 * 3600..=DAY).contains(&(seconds as u64))
}

fn one_route(id: &str, name: &str) -> Network {
    let mut network = Network::default();
    network.routes.insert(
        id.into(),
        Route {
            long_name: name.into(),
            ..Route::default()
        },
    );
    network
}

fn with_harbour_line() -> Rig {
    let rig = Rig::start([Configured {
        has_timetable: true,
        ..operator("a")
    }]);
    rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
    rig
}

/// The feed gives no selectors, so an alert has a route only if the names in use found it in the
/// header.
fn routes_of(rig: &Rig, header: &str) -> Vec<String> {
    let memory = rig.store.memory.borrow();
    let alerts = memory
        .ledger("a")
        .unwrap()
        .incidents
        .values()
        .flat_map(|incident| &incident.alerts);
    let wanted = alerts.filter(|tracked| tracked.alert.header == header);
    wanted
        .flat_map(|tracked| tracked.alert.routes())
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_timetable_is_loaded_once_a_day_and_its_new_names_are_used() {
    paused(async {
        let rig = with_harbour_line();
        wait(10).await;
        rig.feeds.set_timetable(Ok(one_route("O", "Orchard Line")));
        wait(DAY).await;
        rig.feeds.set("a", Feed::Lists(&[ORCHARD]));
        wait(60).await;
        let gaps = rig.probe.gaps("timetable");
        assert!(matches!(gaps[..], [gap] if is_daily(gap)), "{gaps:?}");
        assert_eq!(routes_of(&rig, ORCHARD), ["O"]);
    });
}

#[test]
fn a_failed_refresh_keeps_the_old_names_and_is_tried_again_with_backoff() {
    paused(async {
        let rig = with_harbour_line();
        wait(10).await;
        rig.feeds.set_timetable(Err("HTTP 503".into()));
        while rig.probe.count("timetable") < 2 {
            wait(10).await;
        }
        rig.feeds.set("a", Feed::Lists(&[HARBOUR]));
        wait(60).await;
        assert_eq!(routes_of(&rig, HARBOUR), ["H"]);

        rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
        wait(3600).await;
        let gaps = rig.probe.gaps("timetable");
        assert!(is_daily(gaps[0]));
        assert_eq!(gaps[1..], [5.0, 10.0, 20.0, 40.0]);
    });
}

#[test]
fn riders_are_told_of_a_timetable_that_never_loads_and_of_its_coming() {
    paused(async {
        let rig = Rig::start([Configured {
            has_timetable: true,
            ..operator("a")
        }]);
        rig.feeds.set_timetable(Err("HTTP 404".into()));
        rig.feeds.set("a", Feed::Lists(&[]));
        let spec = Spec {
            legs: vec![Leg {
                routes: vec!["Harbour Line".into()],
                ..Leg::on("a")
            }],
            ..Spec::default()
        };
        rig.store.memory.borrow_mut().add_destination(Destination {
            id: "desk".into(),
            subscriptions: vec![Subscription::new("1", spec)],
            ..Destination::default()
        });
        wait(29 * 60).await;
        assert_eq!(rig.probe.count("send desk"), 0);
        wait(3600).await;
        assert_eq!(rig.probe.count("send desk"), 1);

        rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
        wait(3700).await;
        assert_eq!(rig.probe.count("send desk"), 2);
    });
}

#[test]
fn operators_with_one_origin_download_it_once_a_day_and_read_it_when_it_changes() {
    paused(async {
        let sharing = |id| Configured {
            has_timetable: true,
            shares_timetable: Some("country"),
            ..operator(id)
        };
        let rig = Rig::start(["a", "b"].map(sharing));
        rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
        let counts = || ["timetable", "reading"].map(|name| rig.probe.count(name));
        let all_have = |route: &str| {
            let world = rig.store.memory.borrow().world().clone();
            world
                .values()
                .all(|it| it.network.routes.contains_key(route))
        };
        wait(60).await;
        rig.reload(["a", "b", "c"].map(sharing)).await;
        wait(5).await;
        assert!(all_have("H"));
        wait(DAY).await;
        assert_eq!(counts(), [2, 1]);

        rig.feeds.set_timetable(Ok(one_route("O", "Orchard Line")));
        wait(DAY).await;
        assert!(all_have("O"));
        assert_eq!(counts(), [3, 2]);
    });
}

/// The alerts alone would spend all of the budget.
fn with_tight_budget(burst: u32) -> Rig {
    Rig::start([Configured {
        has_timetable: true,
        is_timetable_budgeted: true,
        budget: Some(Bucket::new("key", burst, Duration::from_secs(90))),
        ..operator("a")
    }])
}

#[test]
fn a_download_gets_its_turn_of_a_tight_budget_and_its_retries_leave_most_to_the_alerts() {
    for burst in [1, 6] {
        paused(async {
            let rig = with_tight_budget(burst);
            rig.feeds.set_timetable(Err("HTTP 500".into()));
            wait(300).await;
            assert!(rig.probe.count("timetable") >= 1);
            wait(3300).await;
            let [polls, downloads] = ["fetch a", "timetable"].map(|name| rig.probe.count(name));
            assert!(polls + downloads <= 40 + burst as usize);
            assert!(polls >= 35 && downloads >= 3, "{polls} and {downloads}");
        });
    }
}

fn with_timetables(count: usize) -> Rig {
    let with_timetable = |id| Configured {
        has_timetable: true,
        ..operator(id)
    };
    let rig = Rig::start((0..count).map(with_timetable));
    rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
    rig
}

#[test]
fn timetables_that_trickle_in_hold_up_another_only_for_moments_and_load_in_the_end() {
    for (count, within) in [(4, 3), (40, 21)] {
        paused(async move {
            let rig = with_timetables(count + 1);
            for id in 0..count {
                let download = format!("timetable of {id}");
                rig.probe.inject(&download, Fault::Takes(600.0));
            }
            wait(within).await;
            assert_eq!(rig.probe.count("reading"), 1);
            wait(600).await;
            assert_eq!(rig.probe.count("reading"), count + 1);
        });
    }
}

#[test]
fn downloads_do_not_pile_up_while_timetables_wait_to_be_read() {
    paused(async {
        let rig = with_timetables(40);
        rig.probe.inject("timetable", Fault::Takes(3.0));
        rig.probe.inject("reading", Fault::Hangs);
        wait(600).await;
        assert_eq!(rig.probe.count("timetable"), 8);
    });
}

//! Keeping the timetable fresh.

use linewatch_core::commute::{Destination, Leg, Spec, Subscription};
use linewatch_core::transit::{Network, Route};

use super::feeds::{Configured, Feed, operator};
use super::rig::{Rig, paused, wait};

const DAY: u64 = 24 * 3600;
const HARBOUR: &str = "Harbour Line trains are late";
const ORCHARD: &str = "A fallen tree has closed the Orchard Line";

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
        assert_eq!(rig.probe.times("timetable"), [0.0, DAY as f64]);
        assert_eq!(routes_of(&rig, ORCHARD), ["O"]);
    });
}

#[test]
fn a_failed_refresh_keeps_the_old_names_and_is_tried_again_with_backoff() {
    paused(async {
        let rig = with_harbour_line();
        wait(10).await;
        rig.feeds.set_timetable(Err("HTTP 503".into()));
        wait(DAY).await;
        rig.feeds.set("a", Feed::Lists(&[HARBOUR]));
        wait(60).await;
        assert_eq!(routes_of(&rig, HARBOUR), ["H"]);

        rig.feeds.set_timetable(Ok(one_route("H", "Harbour Line")));
        wait(3600).await;
        assert_eq!(
            rig.probe.gaps("timetable"),
            [DAY as f64, 5.0, 10.0, 20.0, 40.0]
        );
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

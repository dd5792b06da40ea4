//! Alerts with new ids, through `reconcile`.

use jiff::SignedDuration;

use super::vocabulary::Vocabulary;
use crate::fixtures::{alert, minute, snapshot};
use crate::incident::{Cause, Changes, Ending, EventKind, Ledger, Poll, reconcile};
use crate::transit::{Alert, Selector, Topic};

const FAULT: &str = "Red Line trains are 10 minutes late after a signal fault at Quay";
const RESUMED: &str = "Red Line service has resumed at Quay";

fn poll(ledger: &mut Ledger, at: i64, alerts: &[Alert]) -> Changes {
    let changes = reconcile(
        ledger,
        &snapshot(alerts),
        Poll {
            at: minute(at),
            interval: SignedDuration::from_mins(1),
        },
    );
    ledger.apply(&changes, minute(at));
    changes
}

fn after(polls: &[(i64, &[Alert])]) -> Ledger {
    let mut ledger = Ledger::new("metro");
    for (at, alerts) in polls {
        poll(&mut ledger, *at, alerts);
    }
    ledger
}

/// The second arrives ten minutes after the first, which stays listed.
fn in_turn(first: Alert, second: Alert) -> Ledger {
    after(&[
        (0, std::slice::from_ref(&first)),
        (10, &[first.clone(), second]),
    ])
}

fn joins(first: Alert, second: Alert) -> bool {
    in_turn(first, second).incidents.len() == 1
}

fn are_twins(first: Alert, second: Alert) -> bool {
    after(&[(0, &[first, second])]).incidents.len() == 1
}

fn ending(ledger: &Ledger, id: &str) -> Option<Ending> {
    let mut alerts = ledger
        .incidents
        .values()
        .flat_map(|incident| &incident.alerts);
    alerts
        .find(|tracked| tracked.alert.id == id)
        .unwrap()
        .ended
        .map(|ended| ended.how)
}

fn red(id: &str, header: &str) -> Alert {
    alert(id, header).on_route("red")
}

fn scoped(id: &str, header: &str, selector: Selector) -> Alert {
    alert(id, header).with_selectors(vec![selector])
}

fn one_way(id: &str, header: &str, direction: u8) -> Alert {
    scoped(id, header, Selector::route("red").in_direction(direction))
}

#[test]
fn the_same_words_for_another_route_are_a_twin_at_once_and_news_later() {
    let on = |route| alert(route, "Buses avoid Market Street during the parade").on_route(route);
    assert!(are_twins(on("5"), on("7")));
    assert!(!joins(on("5"), on("7")));
}

#[test]
fn generic_words_join_only_directions_of_one_route() {
    assert!(!are_twins(
        alert("a", "Detour").on_route("5"),
        alert("b", "Detour").on_route("7")
    ));
    for header in [
        "Stop Closure",
        "This stop is closed because of road works nearby",
    ] {
        assert!(!are_twins(
            scoped("a", header, Selector::stop("1")),
            scoped("b", header, Selector::stop("2"))
        ));
    }
    assert!(are_twins(
        one_way("a", "Detour", 0),
        one_way("b", "Detour", 1)
    ));
    let detour = |id, text: &str| Alert {
        description: Some(text.into()),
        ..red(id, "Detour")
    };
    assert!(!joins(
        detour("a", "Mill Lane is dug up for a new sewer"),
        detour("b", "A parade closes Market Street")
    ));
}

#[test]
fn a_longer_delay_is_an_update_and_another_station_is_news_in_any_script() {
    for (first, longer, elsewhere) in [
        (
            FAULT,
            FAULT.replace("10", "20-25"),
            FAULT.replace("Quay", "Mill Lane"),
        ),
        (
            "Minor delays at Quay today",
            "Severe delays at Quay today".into(),
            "Minor delays at Mill today".into(),
        ),
        (
            "Закъснение от 10 минути при спирка Кей",
            "Закъснение от 25 минути при спирка Кей".into(),
            "Закъснение от 10 минути при спирка Мост".into(),
        ),
        (
            "港町駅で信号故障のため10分遅れています",
            "港町駅で信号故障のため25分遅れています".into(),
            "山川駅で信号故障のため10分遅れています".into(),
        ),
    ] {
        assert!(joins(red("a", first), red("b", &longer)), "{longer}");
        assert!(!joins(red("a", first), red("b", &elsewhere)), "{elsewhere}");
    }
}

#[test]
fn other_dates_and_other_trips_are_news() {
    let work = |id, day: i64| {
        red(id, "No trains between Mill and Quay")
            .during(minute(day * 1440), minute(day * 1440 + 600))
    };
    assert!(joins(work("a", 5), work("b", 5)));
    assert!(!joins(work("a", 5), work("b", 12)) && !are_twins(work("a", 5), work("b", 12)));
    assert!(!joins(
        red("a", "The 7:15 from Quay is cancelled"),
        red("b", "The 8:15 from Quay is cancelled")
    ));
    let trip = |id: &str| scoped(id, FAULT, Selector::route("red").on_trip(id));
    assert!(!joins(trip("a"), trip("b")) && !are_twins(trip("a"), trip("b")));
}

#[test]
fn a_new_id_reopens_an_incident_for_thirty_minutes() {
    for (at, expected) in [(33, EventKind::Reopened), (34, EventKind::Opened)] {
        let mut ledger = after(&[(0, &[red("a", FAULT)]), (1, &[]), (2, &[]), (3, &[])]);
        assert_eq!(
            poll(&mut ledger, at, &[red("b", FAULT)]).events[0].kind(),
            expected
        );
    }
}

#[test]
fn an_all_clear_under_a_new_id_ends_the_alert() {
    for all_clear in [
        red("b", RESUMED),
        red("b", "Red Line service has resumed"),
        alert("b", RESUMED),
    ] {
        assert_eq!(
            ending(&in_turn(red("a", FAULT), all_clear), "a"),
            Some(Ending::Superseded)
        );
    }
}

#[test]
fn an_all_clear_ends_nothing_that_it_does_not_cover() {
    let closure = "Red Line: no trains between Quay and Mill";
    for (case, trouble, all_clear) in [
        ("route", red("a", FAULT).on_route("blue"), red("b", RESUMED)),
        (
            "route in words",
            red("a", FAULT).on_route("blue"),
            red("b", RESUMED).on_route("blue"),
        ),
        ("direction", red("a", FAULT), one_way("b", RESUMED, 0)),
        (
            "stop",
            red("a", FAULT),
            scoped(
                "b",
                RESUMED,
                Selector {
                    stop: Some("1".into()),
                    ..Selector::route("red")
                },
            ),
        ),
        (
            "direction in words",
            red("a", FAULT),
            red("b", "Red Line service has resumed northbound at Quay"),
        ),
        ("part of the way", red("a", closure), red("b", RESUMED)),
        (
            "another place",
            red("a", closure),
            red("b", "Red Line service has resumed between Quay and Park"),
        ),
        (
            "tomorrow",
            red("a", FAULT)
                .during(minute(0), minute(60))
                .during(minute(1440), minute(1500)),
            red("b", RESUMED),
        ),
    ] {
        assert_eq!(ending(&in_turn(trouble, all_clear), "a"), None, "{case}");
    }
}

#[test]
fn an_all_clear_that_fits_two_incidents_ends_neither() {
    let both = [
        red("a", "Red Line delays at Quay"),
        red("b", "Red Line delays at Mill"),
    ];
    let ledger = after(&[
        (0, &both),
        (
            1,
            &[
                both[0].clone(),
                both[1].clone(),
                red("c", "Red Line service has resumed"),
            ],
        ),
    ]);
    assert_eq!((ending(&ledger, "a"), ending(&ledger, "b")), (None, None));
}

#[test]
fn a_known_id_that_turns_into_an_all_clear_ends_only_the_twins_that_it_covers() {
    let same_way = one_way("b", FAULT, 0);
    let other_way = one_way("c", FAULT, 1);
    let ledger = after(&[
        (
            0,
            &[one_way("a", FAULT, 0), same_way.clone(), other_way.clone()],
        ),
        (5, &[one_way("a", RESUMED, 0), same_way, other_way]),
    ]);
    assert_eq!(
        (ending(&ledger, "b"), ending(&ledger, "c")),
        (Some(Ending::Superseded), None)
    );
}

#[test]
fn new_ids_for_an_alert_and_its_all_clear_do_not_reopen_the_incident() {
    let mut ledger = in_turn(red("a", FAULT), red("b", RESUMED));
    assert_eq!(
        poll(&mut ledger, 11, &[red("c", FAULT), red("d", RESUMED)]).events,
        []
    );
}

#[test]
fn an_id_that_returns_after_long_is_tracked_once() {
    let twins = [red("a", FAULT), red("b", FAULT)];
    let mut ledger = after(&[
        (0, &twins),
        (1, &twins[1..]),
        (2, &twins[1..]),
        (3, &twins[1..]),
    ]);
    let changes = poll(&mut ledger, 60, &twins);
    let ids: Vec<&str> = changes.incidents[0]
        .alerts
        .iter()
        .map(|tracked| tracked.alert.id.as_str())
        .collect();
    assert_eq!(
        (ids, changes.events[0].cause),
        (vec!["b", "a"], Cause::AlertJoined)
    );
}

#[test]
fn the_order_of_the_entries_changes_nothing() {
    let first = [
        red("a", FAULT),
        alert("b", FAULT).on_route("blue"),
        red("c", "Lift 2 at Mill is broken"),
    ];
    let second = [
        red("d", &FAULT.replace("10", "20")),
        red("e", &FAULT.replace("10", "30")),
        red("f", RESUMED),
    ];
    let reversed = |alerts: &[Alert]| alerts.iter().rev().cloned().collect::<Vec<_>>();
    let forward = after(&[(0, &first), (5, &second)]);
    let backward = after(&[(0, &reversed(&first)), (5, &reversed(&second))]);
    assert_eq!(
        (forward.incidents, forward.vocabulary),
        (backward.incidents, backward.vocabulary)
    );
}

#[test]
fn a_large_feed_of_like_alerts_keeps_its_incidents_when_every_id_changes() {
    let feed = |prefix: &str| -> Vec<Alert> {
        (0..5000)
            .map(|n| {
                red(
                    &format!("{prefix}{n}"),
                    &format!("Stop {n} is closed for road works"),
                )
            })
            .collect()
    };
    let ledger = after(&[(0, &feed("a")), (1, &feed("b"))]);
    assert_eq!(ledger.incidents.len(), 5000);
    for incident in ledger.incidents.values() {
        let alerts = incident.alerts.iter();
        let ids: Vec<&str> = alerts.flat_map(|tracked| tracked.ids()).collect();
        assert_eq!(ids, [ids[0], &ids[0].replace('a', "b")]);
    }

    let stored = serde_json::to_string(&ledger.vocabulary).unwrap();
    assert!(stored.len() < 70_000);
    assert_eq!(
        serde_json::from_str::<Vocabulary>(&stored).unwrap(),
        *ledger.vocabulary
    );
}

#[test]
fn a_poll_with_no_new_id_leaves_the_vocabulary_alone() {
    let mut ledger = after(&[(0, &[red("a", FAULT)])]);
    assert_eq!(poll(&mut ledger, 1, &[red("a", RESUMED)]).vocabulary, None);
}

#[test]
fn an_alert_may_move_from_a_line_to_a_branch_that_names_it() {
    let on_branch = |header: &str| alert("b", header).on_route("red-b");
    let named = FAULT.replace("Red Line", "Red Line B branch");
    assert!(joins(red("a", FAULT), on_branch(&named)));
    let on_line = red("a", "Trains are late after a signal fault at Quay");
    assert!(!joins(
        on_line,
        on_branch("Trains are late after a fault at Quay")
    ));
}

#[test]
fn a_stretch_may_grow_at_one_end() {
    let closed = |id, end| {
        red(
            id,
            &format!("No trains between Quay and {end} after a fire"),
        )
    };
    assert!(joins(closed("a", "Mill"), closed("b", "Heath")));
}

#[test]
fn with_no_selectors_the_same_words_for_another_line_are_news() {
    let closed = |line| {
        alert(
            line,
            &format!("{line} Line: no trains between Quay and Mill"),
        )
    };
    assert!(!joins(closed("Red"), closed("Blue")));
}

#[test]
fn other_trouble_on_the_same_line_is_news() {
    assert!(!joins(
        red("a", FAULT),
        red("b", "Red Line: police have closed Mill")
    ));
    assert!(!joins(
        red("a", FAULT),
        red(
            "b",
            "Red Line trains are 10 minutes late after a medical emergency at Mill"
        )
    ));
    let lift =
        red("b", "Red Line lifts are off after a fault at Quay").with_topic(Topic::Accessibility);
    assert!(!joins(
        red("a", "Red Line trains are off after a fault at Quay"),
        lift
    ));
}

//! An operator that has no timetable, or whose timetable does not load.

use insta::assert_snapshot;

use super::harness::*;
use crate::commute::OperatorView;
use crate::fixtures::alert;
use crate::simulation::Sent;
use crate::transit::{Alert, Selector, Timetable};

const RIDE: &str = "from = 'Birch'\nto = 'Dogwood'";

fn without_timetable(rows: &[(&str, Reader, &str)]) -> Timeline {
    let mut t = Timeline::of("Mon 2 Mar 08:00", rows);
    t.simulation
        .set_timetable("metro", Timetable::default(), t.now);
    t
}

fn never_loading(rows: &[(&str, Reader, &str)]) -> Timeline {
    let mut t = without_timetable(rows);
    t.simulation.store.note_timetable_not_loaded("metro", t.now);
    t
}

fn load(t: &mut Timeline) {
    let timetable = Timetable::new(network(), None);
    t.simulation.set_timetable("metro", timetable, t.now);
    t.run(1);
}

/// Each message as the minutes since 08:00, its destination and kind.
fn kinds(t: &mut Timeline) -> Vec<String> {
    let sent = std::mem::take(&mut t.sent);
    let line = |sent: &Sent| {
        let elapsed = sent.message.at.duration_since(at("Mon 2 Mar 08:00"));
        let kind = sent.message.kind.name();
        format!("{} {} {kind}", elapsed.as_mins(), sent.destination)
    };
    sent.iter().map(line).collect()
}

#[test]
fn only_those_who_need_the_timetable_are_told_that_it_is_missing_and_back() {
    let mut t = never_loading(&[
        ("admin", ADMIN, "routes = ['7']"),
        ("by-id", FLAT, RED),
        ("by-name", FLAT, "routes = ['Blue Line']"),
        ("everything", FLAT, ""),
        ("hook", WEBHOOK, RIDE),
        ("stop", FLAT, "stops = ['Ash']"),
    ]);
    t.lists(&[delay(10)]).run(1).received();
    t.until("Mon 2 Mar 10:00");
    load(&mut t);
    let mut notices = kinds(&mut t);
    notices.retain(|line| !line.ends_with("new"));
    assert_eq!(
        notices,
        [
            "5 admin feed-down",
            "30 by-name feed-down",
            "30 hook feed-down",
            "30 stop feed-down",
            "120 admin feed-recovered",
            "120 by-name feed-recovered",
            "120 hook feed-recovered",
            "120 stop feed-recovered",
        ]
    );
}

#[test]
fn a_timetable_that_is_only_slow_is_no_news() {
    let mut t = never_loading(&[("me", FLAT, RIDE)]);
    t.run(29);
    load(&mut t);
    assert_eq!(t.run(60).received(), "nothing");
}

#[test]
fn windows_wait_only_briefly_for_the_zone_of_a_timetable_that_never_loads() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED_MORNINGS);
    t.simulation.add_operator(OperatorView {
        id: "metro".into(),
        lacks_zone: true,
        ..OperatorView::default()
    });
    t.simulation.store.note_timetable_not_loaded("metro", t.now);
    t.lists(&[delay(10)]).run(60);
    assert_eq!(kinds(&mut t), ["5 me new"]);
}

#[test]
fn a_rider_hears_that_alerts_are_back_only_when_both_feed_and_timetable_are() {
    let mut t = never_loading(&[("me", FLAT, RIDE)]);
    t.run(60).fails().run(5).lists(&[]).run(5);
    t.fails().run(50).lists(&[]).run(60);
    load(&mut t);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:30 EST → me
      ⚠️ Metro: alerts unavailable
      Its timetable has been out of reach since 08:00 EST, so I cannot tell which alerts touch a ride, a stop or a route's name. For now, no news does not mean good service.
    Mon 2 Mar 09:40 EST → me
      ⚠️ Metro: alerts unavailable
      Its alerts have been out of reach since 09:10 EST. For now, no news does not mean good service.
    Mon 2 Mar 10:00 EST → me
      ⚠️ Metro: alerts unavailable
      Its timetable has been out of reach since 08:00 EST, so I cannot tell which alerts touch a ride, a stop or a route's name. For now, no news does not mean good service.
    Mon 2 Mar 11:00 EST → me
      ℹ️ Metro: alerts available again
      Its timetable is no longer missing.
    ");
}

#[test]
fn names_match_the_feeds_ids_and_words_as_loosely_as_a_timetables_names() {
    let is_told = |keys: &str, alert: Alert| {
        let mut t = without_timetable(&[("me", FLAT, keys)]);
        !t.lists(&[alert]).run(1).sent.is_empty()
    };
    let on = |route| alert("1", "Severe delays").on_route(route);
    let at_stop = |stop| alert("1", "Closed").with_selectors(vec![Selector::stop(stop)]);
    let saying = |header| Alert {
        scope_in_text: true,
        ..alert("1", header)
    };
    assert!(is_told("routes = ['central line']", on("central")));
    assert!(is_told("routes = ['Waterloo & City']", on("waterloo-city")));
    assert!(is_told("routes = ['bus 5']", on("5")));
    assert!(is_told("stops = ['Park St']", at_stop("park-street")));
    assert!(is_told(
        "routes = ['central line']",
        saying("Central: delays")
    ));
    assert!(is_told("routes = ['bus 5']", saying("Route 5 is diverted")));

    assert!(!is_told("routes = ['central line']", on("victoria")));
    assert!(!is_told("routes = ['bus 5']", on("15")));
    assert!(!is_told("stops = ['Park St']", at_stop("mill-street")));
    assert!(!is_told(
        "routes = ['bus 5']",
        saying("Delays of 5 minutes")
    ));
}

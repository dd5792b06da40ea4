//! Which alerts reach which subscriptions.

use insta::assert_snapshot;

use super::harness::*;
use crate::fixtures::alert;
use crate::transit::{Alert, Effect, Selector, Severity, Topic};

/// A line for each alert, with the subscriptions that are told of it.
fn who_is_told(subscriptions: &[(&str, &str)], alerts: Vec<Alert>) -> String {
    let rows: Vec<_> = subscriptions
        .iter()
        .map(|(id, keys)| (*id, SLACK, *keys))
        .collect();
    let line = |alert: Alert| {
        let mut t = Timeline::of("Mon 2 Mar 08:00", &rows);
        t.lists(std::slice::from_ref(&alert)).run(1);
        let told: Vec<&str> = t
            .sent
            .iter()
            .map(|sent| sent.destination.as_str())
            .collect();
        format!("{}: {}", alert.header, told.join(" "))
    };
    alerts.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn scoped(header: &str, selectors: &[Selector]) -> Alert {
    alert("a", header).with_selectors(selectors.to_vec())
}

#[test]
fn every_selector_shape_reaches_those_it_concerns() {
    let subscriptions = [
        ("all", ""),
        ("bus", "routes = ['7']"),
        ("cedar", "stops = ['Cedar']"),
        ("red", RED),
        ("red-only", "routes = ['Red']\noperator_wide = false"),
        ("ride", "from = 'Birch'\nto = 'Dogwood'"),
    ];
    let none = Selector::default;
    let in_text = |header| Alert {
        scope_in_text: true,
        ..alert("a", header)
    };
    let alerts = vec![
        scoped("no selector", &[]),
        scoped(
            "the bus agency",
            &[Selector {
                agency: Some("buses".into()),
                ..none()
            }],
        ),
        scoped(
            "every subway",
            &[Selector {
                route_type: Some(1),
                ..none()
            }],
        ),
        scoped("Red", &[Selector::route("Red")]),
        scoped("Red or 7", &[Selector::route("7"), Selector::route("Red")]),
        scoped("Red, outward", &[Selector::route("Red").in_direction(0)]),
        scoped("Red, back", &[Selector::route("Red").in_direction(1)]),
        scoped("Red at Cedar", &[stop_on("Red", "cedar")]),
        scoped("Red at Elm", &[stop_on("Red", "elm")]),
        scoped("Blue at Cedar", &[stop_on("Blue", "cedar")]),
        scoped(
            "Blue, and Cedar apart",
            &[Selector::route("Blue"), Selector::stop("cedar")],
        ),
        scoped("Ash", &[Selector::stop("ash")]),
        scoped(
            "buses at Ash",
            &[Selector {
                route_type: Some(3),
                ..Selector::stop("ash")
            }],
        ),
        scoped("a platform of Cedar", &[Selector::stop("cedar-1")]),
        scoped("a Red trip", &[none().on_trip("Red-out")]),
        scoped("an unknown trip", &[none().on_trip("x")]),
        scoped("an unknown route at Cedar", &[stop_on("Shuttle", "cedar")]),
        in_text("text that names Dogwood"),
        in_text("text that names nothing"),
    ];
    assert_snapshot!(who_is_told(&subscriptions, alerts), @"
    no selector: all bus cedar red ride
    the bus agency: all bus
    every subway: all cedar red red-only ride
    Red: all cedar red red-only ride
    Red or 7: all bus cedar red red-only ride
    Red, outward: all cedar red red-only ride
    Red, back: all cedar red red-only
    Red at Cedar: all cedar red red-only ride
    Red at Elm: all red red-only
    Blue at Cedar: all cedar
    Blue, and Cedar apart: all cedar
    Ash: all bus red red-only
    buses at Ash: all bus
    a platform of Cedar: all cedar red red-only ride
    a Red trip: all cedar red red-only ride
    an unknown trip: all
    an unknown route at Cedar: all cedar
    text that names Dogwood: all red red-only ride
    text that names nothing: all
    ");
}

#[test]
fn a_station_and_its_platforms_stand_for_each_other() {
    let subscriptions = [
        ("platform", "stops = ['cedar-1']"),
        ("station", "stops = ['cedar']"),
    ];
    let alerts = ["cedar", "cedar-1", "elm-1"].map(|id| scoped(id, &[Selector::stop(id)]));
    assert_snapshot!(who_is_told(&subscriptions, alerts.into()), @"
    cedar: platform station
    cedar-1: platform station
    elm-1:
    ");
}

#[test]
fn a_ride_knows_its_direction_and_the_stops_between() {
    let subscriptions = [
        ("back", "from = 'Dogwood'\nto = 'Birch'"),
        ("direction-1", "routes = ['Red']\ndirection = 1"),
        ("out", "from = 'Birch'\nto = 'Dogwood'"),
    ];
    let alerts = [("cedar", 0), ("cedar", 1), ("birch", 0), ("ash", 1)].map(|(stop, direction)| {
        scoped(
            &format!("{stop} {direction}"),
            &[stop_on("Red", stop).in_direction(direction)],
        )
    });
    assert_snapshot!(who_is_told(&subscriptions, alerts.into()), @"
    cedar 0: out
    cedar 1: back direction-1
    birch 0: out
    ash 1: direction-1
    ");
}

#[test]
fn thresholds_topics_and_excluded_words_filter() {
    let subscriptions = [
        ("all", ""),
        ("delays-up", "routes = ['Red']\nmin_effect = 'delays'"),
        ("no-game", "routes = ['Red']\nexclude = ['ball game']"),
        ("severe", "routes = ['Red']\nmin_severity = 'severe'"),
        (
            "step-free",
            "routes = ['Red']\naccessibility = true\nmin_effect = 'no-service'",
        ),
    ];
    let alerts = vec![
        red("a", Effect::Detour, "a mild detour").with_severity(Severity::Info),
        red("a", Effect::NoService, "a severe closure").with_severity(Severity::Severe),
        red("a", Effect::Unknown, "nothing stated"),
        red("a", Effect::Delays, "crowds after the Ball Game"),
        red("a", Effect::AccessibilityIssue, "an elevator").with_topic(Topic::Accessibility),
        red("a", Effect::Unknown, "a car park").with_topic(Topic::Parking),
    ];
    assert_snapshot!(who_is_told(&subscriptions, alerts), @"
    a mild detour: all no-game
    a severe closure: all delays-up no-game severe step-free
    nothing stated: all delays-up no-game severe step-free
    crowds after the Ball Game: all delays-up severe
    an elevator: all step-free
    a car park: all
    ");
}

#[test]
fn many_selectors_and_subscriptions_make_one_message() {
    let mut t = Timeline::of(
        "Mon 2 Mar 08:00",
        &[("me", SLACK, RED), ("me", SLACK, "stops = ['Cedar']")],
    );
    let alert = Alert {
        selectors: vec![
            stop_on("Blue", "cedar-1"),
            stop_on("Red", "cedar"),
            stop_on("Red", "elm"),
        ],
        description: Some("Police activity. Use bus 7 instead.".into()),
        url: Some("https://example.org/1".into()),
        ..red("a", Effect::NoService, "Police activity.")
    };
    assert_snapshot!(t.lists(&[alert]).run(5).received(), @"
    Mon 2 Mar 08:00 EST → me
      ⛔ Blue Line and Red Line: Stop not served
      Police activity.
      Use bus 7 instead.
      At Cedar and Elm · Metro
      https://example.org/1
    ");
}

#[test]
fn muting_one_incident_leaves_the_others() {
    let mut first = Timeline::new("Mon 2 Mar 08:00", RED);
    let id = first.lists(&[delay(10)]).run(1).sent[0]
        .message
        .incidents()
        .remove(0);
    let mut t = Timeline::new("Mon 2 Mar 08:00", &format!("{RED}\nmute = ['{id}']"));
    t.lists(&[delay(10)]).run(5);
    assert_snapshot!(t.why(), @"
    Not told: it is muted.
    • Metro: Red Line, at any time (America/New_York time) — it matches.
    ");
    t.lists(&[red("b", Effect::NoService, "Ash is flooded.")])
        .run(9);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:05 EST → me
      ⛔ Red Line: No service
      Ash is flooded.
      Metro
    ");
}

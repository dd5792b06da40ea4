//! What `why` and `preview` say.

use insta::assert_snapshot;

use super::harness::*;
use crate::message;
use crate::transit::{Alert, Effect, Selector, Severity, Topic};

fn why(subscription: &str, alert: Alert) -> String {
    Timeline::new("Mon 2 Mar 08:00", subscription)
        .lists(&[alert])
        .run(1)
        .why()
}

#[test]
fn why_names_the_rule_that_an_alert_fails() {
    let ride = "from = 'Birch'\nto = 'Dogwood'";
    let at = |selector| delay(10).with_selectors(vec![selector]);
    let answers = [
        why(
            ride,
            red("a", Effect::StopMoved, "Mind the works.")
                .with_selectors(vec![stop_on("Red", "ash")]),
        ),
        why(ride, at(Selector::route("Blue"))),
        why(ride, at(Selector::route("7"))),
        why(ride, at(Selector::route("Red").in_direction(1))),
        why("operator_wide = false", at(Selector::default())),
        why(RED, delay(10).with_topic(Topic::Accessibility)),
        why(
            RED,
            Alert {
                selectors: Vec::new(),
                scope_in_text: true,
                ..delay(10).with_header("Blue Line: delays of about 10 minutes.")
            },
        ),
        why("min_effect = 'no-service'", delay(10)),
        why(
            "min_severity = 'severe'",
            delay(10).with_severity(Severity::Info),
        ),
        why("exclude = ['signal']", delay(10)),
    ];
    assert_snapshot!(answers.join("\n"), @r#"
    Not told: it affects Ash, which is not on your ride.
    • Metro: from Birch to Dogwood, at any time (America/New_York time) — no match.
    Not told: it affects Blue Line, which is not on your ride.
    • Metro: from Birch to Dogwood, at any time (America/New_York time) — no match.
    Not told: it affects Route 7, which is not on your ride.
    • Metro: from Birch to Dogwood, at any time (America/New_York time) — no match.
    Not told: it affects the other direction.
    • Metro: from Birch to Dogwood, at any time (America/New_York time) — no match.
    Not told: it is for the whole operator, and such notices are turned off.
    • Metro: everything, at any time (America/New_York time), no operator-wide notices — no match.
    Not told: elevator and escalator notices are not turned on.
    • Metro: Red Line, at any time (America/New_York time) — no match.
    Not told: its text names none of your routes or stops.
    • Metro: Red Line, at any time (America/New_York time) — no match.
    It touches Blue Line.
      The feed does not say what is affected, and the text does: "Blue Line: delays of about 10 minutes"
    Not told: its effect, delays, is below your threshold.
    • Metro: everything, at any time (America/New_York time), no service or worse — no match.
    Not told: its severity is below your threshold.
    • Metro: everything, at any time (America/New_York time), severity severe or worse — no match.
    Not told: it says "signal", which you exclude.
    • Metro: everything, at any time (America/New_York time), except signal — no match.
    "#);
}

#[test]
fn why_says_what_a_matching_alert_waits_for() {
    let answers = [
        why("when = ['daily 17:00-18:00']", delay(10)),
        why("paused_until = '2026-03-09'", delay(10)),
        why(RED_MORNINGS, shuttles("Mon 2 Mar 22:00", "Tue 3 Mar 04:00")),
        why(RED, shuttles("Mon 2 Mar 22:00", "Tue 3 Mar 04:00")),
        why(RED, shuttles("Fri 6 Mar 22:00", "Sat 7 Mar 04:00")),
        why(RED_MORNINGS, shuttles("Tue 3 Mar 05:00", "Tue 3 Mar 12:00")),
        why(RED, delay(10)),
    ];
    let conclusions = answers.map(|answer| answer.lines().next().unwrap().to_owned());
    assert_snapshot!(conclusions.join("\n"), @"
    Not told: your window is closed, and next opens at 16:30 EST.
    Not told: alerts are paused until Mon 9 Mar 00:00 EDT.
    Not told: its impact does not fall in your present or next window.
    Not told: it is planned work, and waits for the last daily briefing before it, or its start.
    Not told: it is planned work, and waits for the last daily briefing before it, or its start.
    Last told at 08:00 EST; a reminder will follow when it reaches your ride.
    Last told at 08:00 EST; nothing worth a message has changed since.
    ");
}

#[test]
fn why_explains_a_held_all_clear_and_a_message_that_is_due() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[delay(10)]).poll();
    assert_snapshot!(t.why(), @"
    Due now: a first message is on its way.
    • Metro: Red Line, at any time (America/New_York time) — it matches.
    ");
    t.run(5)
        .lists(&[])
        .run(5)
        .lists(&[delay(10)])
        .run(5)
        .lists(&[])
        .run(5);
    assert_snapshot!(t.why(), @"
    Last told at 08:11 EST; the feed has lacked it for 5 polls, and it may come back, so the all-clear waits for 15 in a row.
    • Metro: Red Line, at any time (America/New_York time) — it matches.
    ");
}

#[test]
fn a_preview_outside_the_window_says_what_is_waiting() {
    let mut t = Timeline::new("Mon 2 Mar 12:00", RED_MORNINGS);
    let elsewhere = red("b", Effect::Detour, "Market Street is shut.")
        .with_selectors(vec![Selector::route("7")]);
    t.lists(&[
        delay(10),
        red("a", Effect::NoService, "Ash is flooded."),
        elsewhere,
    ])
    .run(1);
    let line = "2 matching alerts held back: \
        your window is closed, and next opens at Tue 3 Mar 07:00 EST.";
    assert_eq!(message::waiting(t.situation("me")), [line]);
}

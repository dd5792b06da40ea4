//! Who hears that an incident is over, when, and in which words.

use insta::assert_snapshot;

use super::harness::*;
use crate::commute::Kind;
use crate::transit::{Alert, Effect, Selector, Severity, Topic};

#[test]
fn all_clears_go_only_to_those_told() {
    let rows = [
        ("evening", SLACK, "when = ['daily 17:00-18:00']"),
        ("flat", FLAT, RED_MORNINGS),
        ("hook", WEBHOOK, RED),
        ("me", SLACK, RED_MORNINGS),
    ];
    let mut t = Timeline::of("Mon 2 Mar 09:00", &rows);
    t.lists(&[delay(10)])
        .until("Mon 2 Mar 10:15")
        .lists(&[])
        .until("Tue 3 Mar 12:00");
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 09:00 EST → flat
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 09:00 EST → hook
      "incident.new"
    Mon 2 Mar 09:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 10:17 EST → flat
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 10:17 EST
    Mon 2 Mar 10:17 EST → hook
      "incident.cleared"
    Mon 2 Mar 10:17 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 10:17 EST
    Mon 2 Mar 10:17 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 10:17 EST
    "#);
}

#[test]
fn a_missed_all_clear_is_sent_next_window_only_if_the_disruption_is_still_expected() {
    let mut t = Timeline::new("Mon 2 Mar 09:00", RED_MORNINGS);
    t.lists(&[delay(10), shuttles("Mon 2 Mar 05:00", "Fri 6 Mar 12:00")])
        .until("Mon 2 Mar 14:00")
        .received();
    assert_snapshot!(t.lists(&[]).until("Wed 4 Mar 12:00").received(), @"
    Mon 2 Mar 14:02 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Buses replace trains for track work.
      as of 14:02 EST
    Mon 2 Mar 14:02 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 14:02 EST
    Tue 3 Mar 07:00 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Buses replace trains for track work.
      as of 07:00 EST
    ");
}

#[test]
fn the_operators_own_all_clear_is_the_only_one() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    let resumed = delay(10).with_header("Regular service has resumed.");
    t.lists(&[delay(10)])
        .run(10)
        .lists(&[resumed])
        .run(10)
        .lists(&[])
        .run(60);
    assert_snapshot!(t.notified(), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:10 EST → me, in the thread
      ✅ Red Line: Service resumed
      Regular service has resumed.
      as of 08:10 EST
    ");
}

#[test]
fn a_cancelled_trip_and_work_that_ends_on_time_just_get_the_edit() {
    let mut t = Timeline::of(
        "Mon 2 Mar 08:00",
        &[("me", SLACK, RED), ("hook", WEBHOOK, RED)],
    );
    let selectors = vec![Selector::default().on_trip("Red-out")];
    let trip = red(
        "trip",
        Effect::NoService,
        "The 08:20 from Ash is cancelled.",
    )
    .with_selectors(selectors);
    let work = shuttles("Mon 2 Mar 05:00", "Mon 2 Mar 09:00");
    t.lists(&[trip, work.clone()])
        .run(30)
        .lists(&[work])
        .run(30)
        .lists(&[])
        .run(30);
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 08:00 EST → hook
      "incident.new"
    Mon 2 Mar 08:00 EST → hook
      "incident.new"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Trip cancelled
      The 08:20 from Ash is cancelled.
      Metro
    Mon 2 Mar 08:00 EST → me
      ⛔ Red Line: No service
      Buses replace trains for track work.
      Until 09:00 EST · Metro
    Mon 2 Mar 08:32 EST → hook
      "incident.cleared"
    Mon 2 Mar 08:32 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: The 08:20 from Ash is cancelled.
      as of 08:32 EST
    Mon 2 Mar 09:00 EST → hook
      "incident.cleared"
    Mon 2 Mar 09:00 EST → me, quiet edit
      ☑️ Red Line: Ended
      The announced time is over: Buses replace trains for track work.
      as of 09:00 EST
    "#);
}

#[test]
fn an_alert_narrowed_away_from_the_ride_is_over_for_that_rider() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", "from = 'Ash'\nto = 'Birch'");
    let narrowed = delay(10).with_selectors(vec![stop_on("Red", "elm").in_direction(1)]);
    t.lists(&[delay(10)])
        .run(10)
        .lists(&[narrowed])
        .run(10)
        .lists(&[])
        .run(10);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:15 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this for your ride: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:15 EST
    Mon 2 Mar 08:15 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this for your ride: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:15 EST
    Mon 2 Mar 08:22 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:22 EST
    ");
}

#[test]
fn an_alert_that_stops_matching_but_has_not_moved_is_followed_to_its_end() {
    let in_text = |header: &str| Alert {
        header: header.into(),
        selectors: vec![],
        scope_in_text: true,
        ..delay(10)
    };
    for (keys, first, second) in [
        (
            "stops = ['Ash']",
            in_text("Delay at Ash."),
            in_text("Major delays systemwide."),
        ),
        (
            "operator_wide = false",
            delay(10),
            delay(25).with_selectors(Vec::new()),
        ),
        ("exclude = ['25']", delay(10), delay(25)),
        (RED, delay(10), delay(25).with_topic(Topic::Accessibility)),
        (
            "min_effect = 'delays'",
            delay(10),
            delay(25).with_effect(Effect::Detour),
        ),
        (
            "min_severity = 'severe'",
            delay(10),
            delay(25).with_severity(Severity::Info),
        ),
    ] {
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, keys)]);
        t.lists(&[first])
            .run(5)
            .lists(&[second])
            .run(5)
            .lists(&[])
            .run(5);
        let kinds: Vec<Kind> = t.sent.iter().map(|sent| sent.message.kind).collect();
        assert_eq!(kinds, [Kind::New, Kind::Update, Kind::Cleared], "{keys}");
    }
}

#[test]
fn work_that_is_called_off_is_not_said_to_be_over() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED_MORNINGS);
    t.lists(&[shuttles("Tue 3 Mar 05:00", "Tue 3 Mar 12:00")])
        .run(10)
        .lists(&[])
        .run(10);
    assert_snapshot!(t.notified(), @"
    Mon 2 Mar 08:00 EST → me
      🗓️ Red Line: No service
      Buses replace trains for track work.
      Tue 3 Mar 05:00 to 12:00 EST · Metro
    Mon 2 Mar 08:12 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Buses replace trains for track work.
      Was planned: Tue 3 Mar 05:00 to 12:00 EST · as of 08:12 EST
    ");
}

#[test]
fn a_mended_elevator_is_not_resumed_service() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", "");
    let notice = |header| {
        red("a", Effect::Unknown, header)
            .on_route("7")
            .with_topic(Topic::Accessibility)
    };
    t.lists(&[notice("Ash: Elevator out of service.")])
        .run(5)
        .lists(&[notice("Ash: Elevator back in service.")])
        .run(5);
    assert_snapshot!(t.notified(), @"
    Mon 2 Mar 08:00 EST → me
      ℹ️ Route 7 and Red Line: Accessibility
      Ash: Elevator out of service.
      Metro
    Mon 2 Mar 08:05 EST → me, in the thread
      ✅ Route 7 and Red Line: Available again
      Ash: Elevator back in service.
      as of 08:05 EST
    ");
}

#[test]
fn work_that_ended_on_time_stays_over_when_it_reopens_on_another_line() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, RED)]);
    let work = shuttles("Mon 2 Mar 05:00", "Mon 2 Mar 09:00");
    let moved = Alert {
        selectors: vec![Selector::route("Blue")],
        periods: Vec::new(),
        ..work.clone()
    };
    t.lists(&[work]).until("Mon 2 Mar 09:10").received();
    assert_eq!(t.lists(&[moved]).run(5).received(), "nothing");
    assert_eq!(crate::commute::plan(t.situation("me")).messages, []);
}

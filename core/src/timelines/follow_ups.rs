//! Updates and all-clears.

use insta::assert_snapshot;

use super::stage::*;
use crate::commute::Kind;
use crate::transit::{Alert, Effect, Selector, Severity, Topic};

fn notified(t: &mut Timeline) -> String {
    t.sent.retain(|sent| sent.message.kind != Kind::Edit);
    t.received()
}

#[test]
fn updates_lead_with_what_changed() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", "");
    let advised = Alert {
        description: Some("Use bus 7 from Ash.".into()),
        ..delay(15)
    };
    let wider = advised.clone().on_route("Blue");
    let stopped = Alert {
        effect: Effect::NoService,
        header: "Trains are stopped at Cedar.".into(),
        ..wider.clone()
    };
    let timed = stopped
        .clone()
        .during(at("Mon 2 Mar 08:00"), at("Mon 2 Mar 11:00"));
    for alert in [
        delay(10),
        delay(25),
        delay(15),
        advised,
        wider,
        stopped,
        timed,
    ] {
        t.lists(&[alert]).run(10);
    }
    assert_snapshot!(notified(&mut t), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:10 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 25 min (was 10)
      Delays of about 25 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:20 EST → me, in the thread
      ⚠️ Update · Red Line: delays now 15 min (was 25)
      Delays of about 15 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:30 EST → me, in the thread
      ⚠️ Update · Red Line: Delays
      Use bus 7 from Ash.
      Delays of about 15 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:40 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: now also Blue Line
      Delays of about 15 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:50 EST → me, in the thread and the channel
      ⛔ Update · Blue Line and Red Line: now no service (was delays)
      Trains are stopped at Cedar.
      Use bus 7 from Ash.
      Metro
    Mon 2 Mar 09:00 EST → me, in the thread
      ⛔ Update · Blue Line and Red Line: now until 11:00 EST
      Trains are stopped at Cedar.
      Until 11:00 EST · Metro
    ");
}

#[test]
fn cosmetic_edits_and_a_sliding_end_notify_nobody() {
    let mut t = Timeline::of(
        "Mon 2 Mar 08:00",
        &[("me", SLACK, RED), ("hook", WEBHOOK, RED)],
    );
    let start = t.now;
    for header in [
        delay(10).header,
        delay(10).header.to_uppercase(),
        delay(10).header.replace('.', " !"),
    ] {
        let end = t.now + jiff::SignedDuration::from_secs(3617);
        t.lists(&[Alert {
            header,
            ..delay(10)
        }
        .during(start, end)])
            .run(2);
    }
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 08:00 EST → hook
      "incident.new"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    "#);
}

#[test]
fn an_alert_that_comes_and_goes_is_absorbed() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[delay(10)]).run(5).lists(&[]).run(2);
    for _ in 0..5 {
        t.lists(&[delay(10)]).run(5).lists(&[]).run(5);
    }
    assert_snapshot!(notified(t.run(60)), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:14 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:14 EST
    Mon 2 Mar 08:17 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: reported again
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 09:09 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 09:09 EST
    ");
}

#[test]
fn wording_that_swings_back_and_forth_is_absorbed() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    for _ in 0..8 {
        t.lists(&[delay(10)]).run(2).lists(&[delay(20)]).run(2);
    }
    assert_snapshot!(notified(t.lists(&[delay(10)]).run(60)), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:02 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 20 min (was 10)
      Delays of about 20 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:04 EST → me, in the thread
      ⚠️ Update · Red Line: delays now 10 min (was 20)
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:06 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 20 min (was 10)
      Delays of about 20 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:47 EST → me, in the thread
      ⚠️ Update · Red Line: delays now 10 min (was 20)
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    ");
}

#[test]
fn a_quiet_overnight_edit_keeps_the_mornings_news() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED_MORNINGS);
    t.lists(&[shuttles("Mon 2 Mar 05:00", "Tue 3 Mar 12:00")])
        .until("Tue 3 Mar 02:00");
    t.lists(&[shuttles("Mon 2 Mar 05:00", "Fri 6 Mar 12:00")])
        .until("Wed 4 Mar 12:00");
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:00 EST → me
      ⛔ Red Line: No service
      Buses replace trains for track work.
      Until Tue 3 Mar 12:00 EST · Metro
    Tue 3 Mar 02:00 EST → me, quiet edit
      ⛔ Red Line: No service
      Buses replace trains for track work.
      Until Fri 6 Mar 12:00 EST · Metro · as of 02:00 EST
    Tue 3 Mar 07:00 EST → me, in the thread and the channel
      ⛔ Update · Red Line: now until Fri 6 Mar 12:00 EST
      Buses replace trains for track work.
      Until Fri 6 Mar 12:00 EST · Metro
    ");
}

#[test]
fn all_clears_go_only_to_those_told() {
    let rows = [
        ("evening", SLACK, "when = ['daily 17:00-18:00']"),
        ("flat", FLAT, RED_MORNINGS),
        ("hook", WEBHOOK, RED),
        ("me", SLACK, RED_MORNINGS),
    ];
    let mut t = Timeline::of("Mon 2 Mar 09:00", &rows);
    assert_snapshot!(t.lists(&[delay(10)]).until("Mon 2 Mar 10:15").lists(&[]).until("Tue 3 Mar 12:00").received(), @r#"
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
    let resumed = Alert {
        header: "Regular service has resumed.".into(),
        ..delay(10)
    };
    t.lists(&[delay(10)])
        .run(10)
        .lists(&[resumed])
        .run(10)
        .lists(&[])
        .run(60);
    assert_snapshot!(notified(&mut t), @"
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
    let selectors = vec![Selector {
        trip: Some("Red-out".into()),
        ..Selector::default()
    }];
    let trip = Alert {
        selectors,
        ..red(
            "trip",
            Effect::NoService,
            "The 08:20 from Ash is cancelled.",
        )
    };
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
      ⛔ Red Line: Trip cancelled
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
    let narrowed = Alert {
        selectors: vec![stop_on("Red", "elm")],
        ..delay(10)
    };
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
    Mon 2 Mar 08:10 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this for your ride: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:10 EST
    Mon 2 Mar 08:10 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this for your ride: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:10 EST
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
            Alert {
                selectors: Vec::new(),
                ..delay(25)
            },
        ),
        ("exclude = ['25']", delay(10), delay(25)),
        (
            RED,
            delay(10),
            Alert {
                topic: Topic::Accessibility,
                ..delay(25)
            },
        ),
        (
            "min_effect = 'delays'",
            delay(10),
            Alert {
                effect: Effect::Detour,
                ..delay(25)
            },
        ),
        (
            "min_severity = 'severe'",
            delay(10),
            Alert {
                severity: Severity::Info,
                ..delay(25)
            },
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
    assert_snapshot!(notified(&mut t), @"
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
    let notice = |header| Alert {
        topic: Topic::Accessibility,
        ..red("a", Effect::Unknown, header).on_route("7")
    };
    t.lists(&[notice("Ash: Elevator out of service.")])
        .run(5)
        .lists(&[notice("Ash: Elevator back in service.")])
        .run(5);
    assert_snapshot!(notified(&mut t), @"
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

//! Bursts, the daily briefing, and nights.

use insta::assert_snapshot;

use super::harness::*;
use crate::fixtures::alert;
use crate::transit::{Alert, Effect, Period};

fn old(alert: Alert) -> Alert {
    Alert {
        periods: vec![Period {
            start: Some(at("Mon 5 Jan 08:00")),
            end: None,
        }],
        ..alert
    }
}

fn burst() -> Vec<Alert> {
    vec![
        delay(10),
        red("b", Effect::StopMoved, "Board at the far end of Birch."),
        old(red("c", Effect::NoService, "Elm is shut for rebuilding.")),
        old(red("d", Effect::Other, "Painting goes on until spring.")),
        old(red(
            "e",
            Effect::ModifiedService,
            "The winter timetable applies.",
        )),
    ]
}

#[test]
fn three_incidents_come_alone_and_a_webhook_is_never_briefed() {
    let count = |kind, alerts: &[Alert]| {
        Timeline::of("Mon 2 Mar 08:00", &[("me", kind, RED)])
            .lists(alerts)
            .run(1)
            .sent
            .len()
    };
    assert_eq!(
        [
            count(SLACK, &burst()[..3]),
            count(SLACK, &burst()[..4]),
            count(WEBHOOK, &burst())
        ],
        [3, 1, 5]
    );
}

#[test]
fn a_burst_is_one_briefing_whose_incidents_later_start_their_own_threads() {
    let mut t = Timeline::new("Mon 2 Mar 06:00", RED_MORNINGS);
    let mut alerts = burst();
    t.lists(&alerts).until("Mon 2 Mar 07:30");
    alerts[0] = delay(25);
    t.lists(&alerts)
        .until("Mon 2 Mar 08:00")
        .lists(&alerts[2..4])
        .until("Mon 2 Mar 09:00");
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 07:00 EST → me
      ⛔ Briefing: 5 service alerts
      ⛔ Red Line — Elm is shut for rebuilding.
      ⚠️ Red Line — Delays of about 10 minutes due to a signal problem at Cedar.
      ℹ️ Red Line — The winter timetable applies.
      ℹ️ Red Line — Board at the far end of Birch.
      ℹ️ Red Line — Painting goes on until spring.
      Metro
    Mon 2 Mar 07:30 EST → me
      ⚠️ Update · Red Line: delays now 25 min (was 10)
      Delays of about 25 minutes due to a signal problem at Cedar.
      Was: Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:02 EST → me
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Board at the far end of Birch.
      Still reported: Elm is shut for rebuilding.
      Still reported: Painting goes on until spring.
      as of 08:02 EST
    Mon 2 Mar 08:02 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 25 minutes due to a signal problem at Cedar.
      Still reported: Elm is shut for rebuilding.
      Still reported: Painting goes on until spring.
      as of 08:02 EST
    Mon 2 Mar 08:02 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 25 minutes due to a signal problem at Cedar.
      as of 08:02 EST
    ");
}

#[test]
fn a_long_briefing_names_every_incident_and_each_gets_its_all_clear() {
    let suspension = |number: u32| {
        let header = format!("Line L{number} is suspended.");
        let suspended = alert(&number.to_string(), &header).with_effect(Effect::NoService);
        old(suspended.on_route(&format!("L{number}")))
    };
    for (incidents, pages) in [(20, 1), (21, 2), (25, 2), (41, 3)] {
        let alerts: Vec<Alert> = (0..incidents).map(suspension).collect();
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, "")]);
        assert_eq!(t.lists(&alerts).run(5).sent.len(), pages);
        let received = t.received();
        let title = format!("Briefing: {incidents} service alerts");
        assert_eq!(received.matches(&title).count(), pages, "{received}");
        for alert in &alerts {
            assert!(received.contains(&alert.header), "{received}");
        }
        assert_eq!(t.lists(&[]).run(15).sent.len(), alerts.len());
    }
}

#[test]
fn one_alert_on_many_routes_names_them_all() {
    let strike = alert("1", "A strike stops trains.").with_effect(Effect::NoService);
    let routes = ["A", "B", "C", "D", "E", "F"];
    let strike = routes.into_iter().fold(strike, Alert::on_route);
    let mut t = Timeline::new("Mon 2 Mar 08:00", "");
    assert_snapshot!(t.lists(&[strike]).run(1).received(), @"
    Mon 2 Mar 08:00 EST → me
      ⛔ Routes A, B, C, D and 2 more: No service
      A strike stops trains.
      Routes: A, B, C, D, E, F.
      Metro
    ");
}

#[test]
fn planned_work_comes_in_the_daily_briefing_and_to_webhooks_at_once() {
    let mut t = Timeline::of(
        "Mon 2 Mar 09:00",
        &[("me", SLACK, RED), ("hook", WEBHOOK, RED)],
    );
    let painting = red(
        "p",
        Effect::StopMoved,
        "Platform 2 at Elm is being painted.",
    );
    let alerts = [
        shuttles("Tue 3 Mar 23:00", "Wed 4 Mar 05:00"),
        painting.during(at("Wed 4 Mar 10:00"), at("Wed 4 Mar 14:00")),
    ];
    assert_snapshot!(t.lists(&alerts).until("Thu 5 Mar 09:00").received(), @r#"
    Mon 2 Mar 09:00 EST → hook
      "incident.new"
    Mon 2 Mar 09:00 EST → hook
      "incident.new"
    Tue 3 Mar 16:00 EST → me
      🗓️ Planned work: 2 notices
      🗓️ Red Line — Buses replace trains for track work. (Tue 3 Mar 23:00 to Wed 4 Mar 05:00 EST)
      🗓️ Red Line — Platform 2 at Elm is being painted. (Wed 4 Mar 10:00 to 14:00 EST)
      Metro
    Wed 4 Mar 05:00 EST → hook
      "incident.cleared"
    Wed 4 Mar 14:00 EST → hook
      "incident.cleared"
    "#);
}

#[test]
fn tonights_work_that_missed_the_briefing_is_told_at_once() {
    let mut t = Timeline::new("Mon 2 Mar 18:00", RED);
    t.lists(&[shuttles("Tue 3 Mar 01:00", "Tue 3 Mar 05:00")])
        .until("Tue 3 Mar 09:00");
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 18:00 EST → me
      🗓️ Planned · Red Line: No service
      Buses replace trains for track work.
      Tue 3 Mar 01:00 to 05:00 EST · Metro
    ");
}

#[test]
fn night_work_that_is_reworded_and_finishes_early_wakes_nobody() {
    let mut t = Timeline::of("Mon 2 Mar 12:00", &[("me", FLAT, RED)]);
    let work = shuttles("Mon 2 Mar 23:00", "Tue 3 Mar 05:00");
    let reworded = Alert {
        description: Some("Buses stop on Main Street.".into()),
        ..work.clone()
    };
    t.lists(&[work])
        .until("Tue 3 Mar 01:00")
        .lists(&[reworded])
        .until("Tue 3 Mar 03:00");
    assert_snapshot!(t.lists(&[]).until("Tue 3 Mar 12:00").received(), @"
    Mon 2 Mar 16:00 EST → me
      🗓️ Planned · Red Line: No service
      Buses replace trains for track work.
      Mon 2 Mar 23:00 to Tue 3 Mar 05:00 EST · Metro
    ");
}

#[test]
fn night_work_that_overruns_is_told_in_the_morning() {
    let mut t = Timeline::of("Mon 2 Mar 12:00", &[("me", FLAT, RED)]);
    t.lists(&[shuttles("Mon 2 Mar 23:00", "Tue 3 Mar 05:00")])
        .until("Tue 3 Mar 03:00");
    t.lists(&[shuttles("Mon 2 Mar 23:00", "Tue 3 Mar 10:00")])
        .until("Tue 3 Mar 12:00");
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 16:00 EST → me
      🗓️ Planned · Red Line: No service
      Buses replace trains for track work.
      Mon 2 Mar 23:00 to Tue 3 Mar 05:00 EST · Metro
    Tue 3 Mar 06:00 EST → me
      ⛔ Update · Red Line: now until 10:00 EST
      Buses replace trains for track work.
      Until 10:00 EST · Metro
    ");
}

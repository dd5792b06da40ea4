//! A rider's train beside the operator's alerts and the message before leaving.

use insta::assert_snapshot;
use jiff::SignedDuration;

use super::harness::{Morning, THE_7_42};
use crate::commute::Kind;
use crate::fixtures::{alert, snapshot};
use crate::incident::Poll;
use crate::timelines::harness::WEBHOOK;
use crate::transit::{Alert, Effect, Selector};

fn cancellation() -> Alert {
    let trip = Selector::route("Red").on_trip("r742").on_date("2026-03-02");
    alert(
        "c",
        "The 7:42 from Elm is cancelled due to a crew shortage.",
    )
    .with_effect(Effect::NoService)
    .with_selectors(vec![trip])
}

fn monday() -> Morning {
    Morning::new("Mon 2 Mar 07:15", THE_7_42)
}

#[test]
fn a_cancellation_in_both_feeds_is_one_message_whichever_comes_first() {
    let mut update_first = monday();
    update_first
        .says("r742 cancelled")
        .run(2)
        .lists(&[cancellation()]);
    update_first.until("08:00").lists(&[]).until("10:00");
    assert_snapshot!(update_first.notified(), @"
    Mon 07:15
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:31 is on time, and the 7:57 gets you to Central at 8:29.
      as of 07:15 EST
    ");

    let mut together = monday();
    together.says("r742 cancelled").lists(&[cancellation()]);
    assert_eq!(
        together.until("10:00").notified(),
        monday().says("r742 cancelled").run(1).notified()
    );

    let mut alert_first = Morning::new("Mon 2 Mar 07:15", &format!("{THE_7_42}\nlate = 'off'"));
    alert_first.lists(&[cancellation()]).run(2);
    alert_first
        .edits(|spec| spec.late = None)
        .says("r742 cancelled");
    assert_snapshot!(alert_first.until("10:00").notified(), @"
    Mon 07:15
      ⚠️ Red Line: Trip cancelled
      The 7:42 from Elm is cancelled due to a crew shortage.
      Metro
    ");
}

#[test]
fn a_program_gets_both_events() {
    let mut t = Morning::of(
        "Mon 2 Mar 07:15",
        WEBHOOK,
        &format!("{THE_7_42}\nlate = '10m'"),
    );
    t.says("r742 cancelled").lists(&[cancellation()]).run(5);
    let kinds = Vec::from_iter(t.sent.iter().map(|sent| sent.message.kind));
    assert_eq!(kinds, [Kind::Trip, Kind::New]);
}

#[test]
fn a_train_that_an_alert_cancels_is_never_offered() {
    let trip = Selector::route("Red").on_trip("r757");
    let mut t = monday();
    t.lists(&[cancellation()
        .with_header("Train cancelled")
        .with_selectors(vec![trip])]);
    t.says("r742 cancelled").run(1);
    t.sent.retain(|sent| sent.message.kind == Kind::Trip);
    assert_snapshot!(t.received(), @"
    Mon 07:15
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:31 is on time, and the 8:15 gets you to Central at 8:47.
      as of 07:15 EST
    ");
}

#[test]
fn it_replies_in_the_thread_of_an_incident_on_the_ride() {
    let delays = alert("d", "Delays of about 20 minutes due to a signal problem.");
    let mut t = monday();
    t.lists(&[delays.on_route("Red").with_effect(Effect::Delays)]);
    t.until("07:33")
        .says("r742 +12")
        .run(3)
        .says("r742 +14")
        .run(2);
    assert_snapshot!(t.received(), @"
    Mon 07:15
      ⚠️ Red Line: Delays
      Delays of about 20 minutes due to a signal problem.
      Metro
    Mon 07:34, in the thread and the channel
      ⚠️ Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26.
      as of 07:34 EST
    Mon 07:36, quiet edit
      ⚠️ Elm to Central: Arriving 14 minutes late
      Your 7:42 from Elm is running 14 minutes late, and leaves at 7:56. It gets you to Central at 8:28.
      as of 07:36 EST
    ");
}

#[test]
fn the_message_before_leaving_has_the_train_and_what_it_says_is_not_repeated() {
    let keys = format!("{THE_7_42}\nreport_at = '07:00'");
    let day = |says| {
        Morning::new("Mon 2 Mar 06:50", &keys)
            .says(says)
            .until("10:00")
            .notified()
    };
    assert_snapshot!(day(""), @"
    Mon 07:00
      ✅ Elm to Central: No disruption is reported
      Your 7:42 from Elm is on time. It gets you to Central at 8:14.
    ");
    assert_snapshot!(day("r742 cancelled, r731 cancelled"), @"
    Mon 07:00
      ⛔ Elm to Central: Disrupted
      Your 7:42 from Elm is cancelled. The 7:57 gets you to Central at 8:29.
    ");
    assert_snapshot!(day("r missing"), @"
    Mon 07:00
      ✅ Elm to Central: No disruption is reported
      Your 7:42 from Elm has no live times. It gets you to Central at 8:14, by the timetable.
    ");
}

#[test]
fn trouble_that_the_message_before_leaving_told_gets_its_all_clear() {
    let mut t = Morning::new(
        "Mon 2 Mar 06:50",
        &format!("{THE_7_42}\nreport_at = '07:00'"),
    );
    t.says("r742 +12").until("07:05").says("").until("10:00");
    assert_snapshot!(t.notified(), @"
    Mon 07:00
      ⚠️ Elm to Central: Running, with some disruption
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
    Mon 07:13
      ✅ Elm to Central: Arriving on time after all
      Your 7:42 from Elm is on time. It gets you to Central at 8:14.
      as of 07:13 EST
    ");
}

#[test]
fn an_alert_waits_a_moment_for_the_message_that_says_what_to_take() {
    let told = |is_judged: bool| {
        let mut t = monday();
        t.run(1);
        let poll = Poll {
            at: t.now,
            interval: SignedDuration::from_mins(1),
        };
        t.simulation
            .poll("metro", Some(&snapshot(&[cancellation()])), poll);
        let next_judging = t.now + SignedDuration::from_secs(30);
        assert!(t.simulation.advance(next_judging).is_empty());
        if is_judged {
            t.simulation.poll_trips("metro", Vec::new(), next_judging);
        }
        let sent = t.simulation.advance(t.now + SignedDuration::from_mins(1));
        Vec::from_iter(sent.iter().map(|sent| sent.message.kind))
    };
    assert_eq!(told(true), [Kind::Trip]);
    assert_eq!(told(false), [Kind::New]);
}

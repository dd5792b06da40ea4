//! A feed that is down, and a Slack that is down.

use insta::assert_snapshot;
use jiff::SignedDuration;

use super::harness::*;
use crate::commute::{self, Kind, Message, Posted, Situation, Thread};
use crate::incident::Poll;
use crate::simulation::Sent;
use crate::transit::{Effect, Snapshot};

#[test]
fn a_failing_feed_is_told_once_to_admins_soon_and_to_riders_in_their_window() {
    let rows = [
        ("admin", ADMIN, "routes = ['7']"),
        ("always", SLACK, RED),
        ("evening", SLACK, "when = ['daily 17:00-18:00']"),
        ("hook", WEBHOOK, RED),
        ("me", SLACK, RED_MORNINGS),
    ];
    let mut t = Timeline::of("Mon 2 Mar 05:00", &rows);
    t.fails()
        .until("Mon 2 Mar 09:00")
        .lists(&[])
        .until("Tue 3 Mar 09:00");
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 05:05 EST → admin
      ⚠️ Metro: alerts unavailable
      Its alerts have been out of reach since 05:00 EST. For now, no news does not mean good service.
    Mon 2 Mar 05:30 EST → always
      ⚠️ Metro: alerts unavailable
      Its alerts have been out of reach since 05:00 EST. For now, no news does not mean good service.
    Mon 2 Mar 05:30 EST → hook
      "feed.down"
    Mon 2 Mar 07:00 EST → me
      ⚠️ Metro: alerts unavailable
      Its alerts have been out of reach since 05:00 EST. For now, no news does not mean good service.
    Mon 2 Mar 09:00 EST → admin
      ℹ️ Metro: alerts available again
      Its alerts can be read again.
    Mon 2 Mar 09:00 EST → always
      ℹ️ Metro: alerts available again
      Its alerts can be read again.
    Mon 2 Mar 09:00 EST → hook
      "feed.recovered"
    Mon 2 Mar 09:00 EST → me
      ℹ️ Metro: alerts available again
      Its alerts can be read again.
    "#);
}

#[test]
fn a_webhook_that_was_told_of_an_outage_hears_its_end_outside_its_window() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("hook", WEBHOOK, RED_MORNINGS)]);
    t.fails().until("Mon 2 Mar 14:00").lists(&[]).run(5);
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 08:30 EST → hook
      "feed.down"
    Mon 2 Mar 14:00 EST → hook
      "feed.recovered"
    "#);
}

#[test]
fn a_short_failure_says_nothing_and_clears_nothing() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[delay(10)]).run(1).received();
    assert_eq!(
        t.fails().run(29).lists(&[delay(10)]).run(60).received(),
        "nothing"
    );
}

/// Slack is down from 08:10 to 09:10, and each attempt leaves the threads as `failed` says.
/// Meanwhile one incident worsens twice, one ends, one begins, and one comes and goes.
fn after_an_hour_without_slack(failed: Option<fn(&Message) -> Vec<Thread>>) -> String {
    let flood = red("a", Effect::NoService, "Ash is flooded.");
    let fire = red("b", Effect::Detour, "Fire near Elm.");
    let swan = red("c", Effect::Delays, "A swan is on the track.");
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[delay(10), flood]).run(10).received();

    let mut destination = t.situation("me").destination.clone();
    for minute in 0..70 {
        let feed = if minute < 20 {
            [delay(20), swan.clone()]
        } else {
            [delay(40), fire.clone()]
        };
        t.lists(&feed).poll();
        let plan = commute::plan(Situation {
            destination: &destination,
            ..t.situation("me")
        });
        let mut threads = plan.notes;
        for message in plan.messages {
            if minute >= 60 {
                threads.extend(message.if_sent(Some(&Posted {
                    conversation: "me".into(),
                    id: t.sent.len().to_string(),
                })));
                t.sent.push(Sent {
                    destination: "me".into(),
                    message,
                });
            } else if let Some(failed) = failed.filter(|_| message.kind != Kind::Edit) {
                // Delivery stops at a failure, so it never gets to the edits, which come last.
                threads.extend(failed(&message));
            }
        }
        for thread in threads {
            destination.threads.insert(thread.incident.clone(), thread);
        }
    }
    t.received()
}

#[test]
fn after_an_hours_slack_outage_only_the_present_state_is_told() {
    let planned_late = after_an_hour_without_slack(None);
    assert_snapshot!(planned_late, @"
    Mon 2 Mar 09:10 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 40 min (was 10)
      Delays of about 40 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 09:10 EST → me
      ⚠️ Red Line: Detour
      Fire near Elm.
      Metro
    Mon 2 Mar 09:10 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Ash is flooded.
      Still reported: Delays of about 40 minutes due to a signal problem at Cedar.
      Still reported: Fire near Elm.
      as of 09:10 EST
    Mon 2 Mar 09:10 EST → me, quiet edit
      ⚠️ Red Line: Delays
      Delays of about 40 minutes due to a signal problem at Cedar.
      Metro · as of 09:10 EST
    Mon 2 Mar 09:10 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Ash is flooded.
      as of 09:10 EST
    ");
    assert_eq!(
        after_an_hour_without_slack(Some(Message::if_refused)),
        planned_late
    );
}

#[test]
fn what_may_have_arrived_in_an_outage_gets_its_all_clear() {
    assert_snapshot!(after_an_hour_without_slack(Some(Message::if_unknown)), @"
    Mon 2 Mar 09:10 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 40 min (was 10)
      Delays of about 40 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 09:10 EST → me
      ⚠️ Red Line: Detour
      Fire near Elm.
      Metro
    Mon 2 Mar 09:10 EST → me
      ☑️ Red Line: No longer reported
      Metro no longer reports this: A swan is on the track.
      Still reported: Delays of about 40 minutes due to a signal problem at Cedar.
      Still reported: Fire near Elm.
      as of 09:10 EST
    Mon 2 Mar 09:10 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Ash is flooded.
      Still reported: Delays of about 40 minutes due to a signal problem at Cedar.
      Still reported: Fire near Elm.
      as of 09:10 EST
    Mon 2 Mar 09:10 EST → me, quiet edit
      ⚠️ Red Line: Delays
      Delays of about 40 minutes due to a signal problem at Cedar.
      Metro · as of 09:10 EST
    Mon 2 Mar 09:10 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Ash is flooded.
      as of 09:10 EST
    ");
}

#[test]
fn a_frozen_feed_is_told_once_even_if_it_then_fails() {
    let mut t = Timeline::new("Mon 2 Mar 07:00", RED);
    for minutes in 0..300 {
        let now = at("Mon 2 Mar 07:00") + SignedDuration::from_mins(minutes);
        let is_frozen = (60..240).contains(&minutes);
        let snapshot = Snapshot {
            generated_at: Some(if is_frozen {
                at("Mon 2 Mar 08:00")
            } else {
                now
            }),
            ..Snapshot::default()
        };
        let answer = (!(150..200).contains(&minutes)).then_some(&snapshot);
        let poll = Poll {
            at: now,
            interval: SignedDuration::from_mins(1),
        };
        t.simulation.poll("metro", answer, poll);
        t.sent.extend(t.simulation.advance(now));
    }
    assert_snapshot!(t.received(), @r"
    Mon 2 Mar 09:01 EST → me
      ⚠️ Metro: alerts unavailable
      Its feed has not been updated since 08:00 EST, and seems stuck. For now, no news does not mean good service.
    Mon 2 Mar 11:00 EST → me
      ℹ️ Metro: alerts available again
      Its feed is being updated again.
    ");
}

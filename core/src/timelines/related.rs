//! Several alerts that are one incident.

use insta::assert_snapshot;

use super::harness::*;
use crate::message;
use crate::transit::{Alert, Selector};

fn copy(id: &str, route: &str, minutes: u32) -> Alert {
    Alert {
        id: id.into(),
        selectors: vec![Selector::route(route)],
        ..delay(minutes)
    }
}

#[test]
fn twins_are_one_message_and_one_on_another_line_does_not_hold_back_my_all_clear() {
    let mut t = Timeline::of(
        "Mon 2 Mar 08:00",
        &[
            ("both", FLAT, "routes = ['Red', 'Blue']"),
            ("red", FLAT, RED),
        ],
    );
    t.lists(&[copy("a", "Red", 10), copy("b", "Blue", 10)])
        .run(10);
    t.lists(&[copy("b", "Blue", 10)]).run(20).lists(&[]).run(10);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:00 EST → both
      ⚠️ Blue Line and Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:00 EST → red
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:12 EST → red
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:12 EST
    Mon 2 Mar 08:32 EST → both
      ☑️ Blue Line and Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 08:32 EST
    ");
}

#[test]
fn a_reissue_says_nothing_and_a_reworded_one_continues_the_thread() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[copy("a", "Red", 10)])
        .run(10)
        .lists(&[copy("b", "Red", 10)])
        .run(10);
    t.lists(&[copy("c", "Red", 25)]).run(10).lists(&[]).run(10);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:20 EST → me, in the thread and the channel
      ⚠️ Update · Red Line: delays now 25 min (was 10)
      Delays of about 25 minutes due to a signal problem at Cedar.
      Metro
    Mon 2 Mar 08:20 EST → me, quiet edit
      ⚠️ Red Line: Delays
      Delays of about 25 minutes due to a signal problem at Cedar.
      Metro · as of 08:20 EST
    Mon 2 Mar 08:32 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 25 minutes due to a signal problem at Cedar.
      as of 08:32 EST
    Mon 2 Mar 08:32 EST → me, quiet edit
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 25 minutes due to a signal problem at Cedar.
      as of 08:32 EST
    ");
}

#[test]
fn an_update_to_a_webhook_lists_the_other_headers_again() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("hook", WEBHOOK, RED)]);
    t.lists(&[copy("a", "Red", 10)])
        .run(10)
        .lists(&[copy("a", "Red", 10), copy("b", "Red", 25)])
        .run(1);
    let event: serde_json::Value =
        serde_json::from_str(&message::event(&t.sent[1].message)).unwrap();
    assert_eq!(event["type"], "incident.updated");
    assert_eq!(event["data"]["also"], serde_json::json!([delay(10).header]));
}

#[test]
fn the_stored_digest_of_a_first_message_stays_the_same_between_releases() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, RED)]);
    let timed =
        |id, minutes| copy(id, "Red", minutes).during(at("Mon 2 Mar 08:00"), at("Mon 2 Mar 12:00"));
    t.lists(&[timed("a", 10)])
        .run(10)
        .lists(&[timed("a", 10), timed("b", 25)])
        .run(10)
        .lists(&[])
        .run(5);
    let shown: Vec<u64> = t
        .sent
        .iter()
        .filter_map(|sent| sent.message.threads[0].after.shown)
        .collect();
    assert_eq!(
        shown,
        [
            14878395610578845266,
            5440185181757138463,
            16487539307640742196
        ]
    );
}

//! Which changes to a told incident notify, and how.

use insta::assert_snapshot;

use super::harness::*;
use crate::transit::{Alert, Effect};

#[test]
fn a_new_suspension_goes_before_the_updates_and_all_clears_of_the_same_poll() {
    let detour = |place: &str, via: &str| {
        red(
            place,
            Effect::Detour,
            &format!("Trains at {place} are diverted {via}."),
        )
    };
    let places = ["Ash", "Birch", "Cedar"];
    let mut t = Timeline::new("Mon 2 Mar 08:00", "");
    t.lists(&places.map(|place| detour(place, "to the loop")))
        .run(30);
    t.notified();

    let mut closed = detour("Cedar", "to the loop");
    closed.closed = true;
    let updated = ["Ash", "Birch"].map(|place| detour(place, "through the old yard"));
    let suspension = red("fire", Effect::NoService, "A fire has stopped all service.");
    t.lists(&[&updated[..], &[closed, suspension]].concat())
        .run(1);

    let told = t.notified();
    let position = |words| {
        told.find(words)
            .unwrap_or_else(|| panic!("{words}: {told}"))
    };
    assert!(position("A fire") < position("Update"), "{told}");
    assert!(
        told.rfind("Update") < Some(position("Alert closed")),
        "{told}"
    );
}

#[test]
fn updates_lead_with_what_changed() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", "");
    let advised = Alert {
        description: Some("Use bus 7 from Ash.".into()),
        ..delay(15)
    };
    let wider = advised.clone().on_route("Blue");
    let stopped = wider
        .clone()
        .with_effect(Effect::NoService)
        .with_header("Trains are stopped at Cedar.");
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
    assert_snapshot!(t.notified(), @"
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
        t.lists(&[delay(10).with_header(header).during(start, end)])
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
    assert_snapshot!(t.run(60).notified(), @"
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
    Mon 2 Mar 09:06 EST → me, in the thread
      ☑️ Red Line: No longer reported
      Metro no longer reports this: Delays of about 10 minutes due to a signal problem at Cedar.
      as of 09:06 EST
    ");
}

#[test]
fn wording_that_swings_back_and_forth_is_absorbed() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    for _ in 0..8 {
        t.lists(&[delay(10)]).run(2).lists(&[delay(20)]).run(2);
    }
    assert_snapshot!(t.lists(&[delay(10)]).run(60).notified(), @"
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
    Mon 2 Mar 08:42 EST → me, in the thread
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
fn text_that_an_upgrade_reads_better_is_one_quiet_edit() {
    let mut t = Timeline::of(
        "Mon 2 Mar 08:00",
        &[("me", SLACK, RED), ("hook", WEBHOOK, RED)],
    );
    let sent_as = |source, id, header| Alert {
        source,
        ..red(id, Effect::Delays, header)
    };
    let better = "Delays at Łódź. Buses leave from stand F.";
    t.lists(&[sent_as(1, "a", "Delays at £ód¼.")]).run(5);
    assert!(t.notified().contains("£ód¼"));

    t.lists(&[sent_as(1, "a", better)]).run(5);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:05 EST → me, quiet edit
      ⚠️ Red Line: Delays
      Delays at Łódź. Buses leave from stand F.
      Metro · as of 08:05 EST
    ");

    // The better text now counts as told: neither a new export nor a reissue makes it news.
    t.lists(&[sent_as(2, "a", better)]).run(5);
    t.lists(&[sent_as(3, "b", better)]).run(10);
    assert_eq!(t.notified(), "nothing");
}

//! Feeds that keep changing an alert while nothing changes for riders.

mod feeds;

use insta::assert_snapshot;
use jiff::SignedDuration;
use proptest::prelude::*;

use self::feeds::*;
use super::harness::*;
use crate::commute::{self, Kind, Story, Subject};
use crate::fixtures::{self, seeded};
use crate::incident::Poll;
use crate::transit::{Alert, Effect, Period, Snapshot};

const RIDE: &str = "from = 'Ash'\nto = 'Birch'";
const WINDOW: &str = "routes = ['Red']\nwhen = ['daily 07:00-13:00']";
const READERS: [(&str, Reader, &str); 6] = [
    ("me", SLACK, RED),
    ("ride", FLAT, RIDE),
    ("window", SLACK, WINDOW),
    ("all", FLAT, ""),
    ("hook", WEBHOOK, RED),
    ("hook-ride", WEBHOOK, RIDE),
];
fn kinds(t: &Timeline, reader: &str) -> Vec<Kind> {
    let own = t.sent.iter().filter(|sent| sent.destination == reader);
    own.map(|sent| sent.message.kind).collect()
}

fn count(t: &Timeline, reader: &str, is_counted: impl Fn(Kind) -> bool) -> usize {
    let kinds = kinds(t, reader).into_iter();
    kinds.filter(|kind| is_counted(*kind)).count()
}

fn stories<'t>(t: &'t Timeline, reader: &'t str) -> impl Iterator<Item = (Kind, &'t Story)> {
    let own = t.sent.iter().filter(move |sent| sent.destination == reader);
    own.filter_map(|sent| match &sent.message.subject {
        Subject::Incident { story, .. } => Some((sent.message.kind, &**story)),
        _ => None,
    })
}

fn last_notification<'t>(t: &'t Timeline, reader: &'t str) -> Option<&'t Story> {
    let notifications = stories(t, reader).filter(|(kind, _)| *kind != Kind::Edit);
    notifications.last().map(|(_, story)| story)
}

/// Checks what has been sent since the last call.
fn assert_calm(t: &mut Timeline, feed: &Feed, for_people: usize, for_programs: usize) {
    for (reader, ..) in READERS {
        let is_program = reader.starts_with("hook");
        let most = if is_program { for_programs } else { for_people };
        let context = format!("{reader} {feed:?} {:?}", kinds(t, reader));
        let notifications = count(t, reader, |kind| kind != Kind::Edit);
        assert!(notifications <= most, "{context}");
        let edits = count(t, reader, |kind| kind == Kind::Edit);
        assert!(edits <= most + 1, "{context}");
        let says_over = stories(t, reader).any(|(_, story)| story.ending.is_some());
        assert!(!says_over, "{context}");
        assert_eq!(commute::plan(t.situation(reader)).messages, [], "{context}");
    }
    t.sent.clear();
}

#[test]
fn churn_is_told_promptly_and_then_seldom_and_stays_one_alert() {
    for feed in simple_feeds() {
        let mut t = Timeline::of(START, &READERS);
        feed.play(&mut t, &trouble(), 2);
        for (reader, ..) in READERS {
            assert_eq!(kinds(&t, reader).first(), Some(&Kind::New), "{feed:?}");
        }
        feed.play(&mut t, &trouble(), 58);
        assert_calm(&mut t, &feed, 5, 8);
        feed.play(&mut t, &trouble(), 120);
        assert_calm(&mut t, &feed, 4, 4);
        let incidents = &t.situation("me").world["metro"].incidents;
        let alerts: Vec<usize> = incidents.values().map(|it| it.alerts.len()).collect();
        assert_eq!(alerts, [1], "{feed:?}");
    }
}

#[test]
fn a_real_change_gets_through_while_the_churn_goes_on() {
    let longer = trouble().with_header(HEADER.replace("10", "25"));
    let wider = longer
        .clone()
        .with_header(longer.header.replace("Birch", "Birch and Ash"));
    let stopped = wider.clone().with_effect(Effect::NoService);
    // A rider hears nothing from a server that puts the trouble on another route.
    for feed in simple_feeds().filter(|feed| feed.noises != [Noise::Routes]) {
        let mut t = Timeline::of(START, &READERS);
        feed.play(&mut t, &trouble(), 40);
        for change in [&longer, &wider, &stopped] {
            t.sent.clear();
            feed.play(&mut t, change, 1);
            for reader in ["me", "window", "hook"] {
                let story = last_notification(&t, reader).expect(reader);
                assert!(story.header.starts_with(&change.header), "{feed:?}");
            }
            feed.play(&mut t, change, 4);
            assert_calm(&mut t, &feed, 2, 2);
        }
        t.lists(&[]).run(3);
        for (reader, ..) in READERS {
            let all_clears = count(&t, reader, |kind| kind == Kind::Cleared);
            assert_eq!(all_clears, 1, "{reader} {feed:?}");
        }
    }
}

#[test]
fn new_advice_beside_a_clock_is_told_at_once() {
    let feed = Feed::of(Noise::ClockInDescription);
    let mut t = Timeline::new(START, RED);
    feed.play(&mut t, &trouble(), 20);
    assert_snapshot!(t.why(), @r#"
    Last told at 07:00 EST; only a clock in its text has moved, so the update waits until 07:29 EST, or longer if that goes on.
    • Metro: Red Line, at any time (America/New_York time) — it matches.
    It touches Red Line.
      A delay spreads along the route: "Red Line trains are delayed 10 minutes by a broken rail near Birch"
    "#);
    let mut advised = trouble();
    add_sentence(&mut advised, "Buses now run from Ash.");
    feed.play(&mut t, &advised, 5);
    assert_snapshot!(t.run(30).notified(), @"
    Mon 2 Mar 07:00 EST → me
      ⚠️ Red Line: Delays
      Red Line trains are delayed 10 minutes by a broken rail near Birch.
      Last updated 12:00.
      Metro
    Mon 2 Mar 07:20 EST → me, in the thread
      ⚠️ Update · Red Line: Delays
      Buses now run from Ash. Last updated 12:20.
      Red Line trains are delayed 10 minutes by a broken rail near Birch.
      Metro
    Mon 2 Mar 07:34 EST → me, in the thread
      ⚠️ Update · Red Line: Delays
      Buses now run from Ash. Last updated 12:24.
      Red Line trains are delayed 10 minutes by a broken rail near Birch.
      Metro
    ");
}

#[test]
fn of_two_effects_in_turn_the_rider_is_left_with_the_worse_until_the_milder_stands() {
    let mut t = Timeline::new(START, RED);
    let stopped = trouble().with_effect(Effect::NoService);
    for _ in 0..45 {
        t.lists(&[trouble()]).run(1);
        t.lists(std::slice::from_ref(&stopped)).run(1);
    }
    let effect = |t: &Timeline| last_notification(t, "me").unwrap().effect;
    assert_eq!(effect(&t), Effect::NoService);
    assert_eq!(count(&t, "me", |kind| kind == Kind::Update), 3);
    t.lists(&[trouble()]).run(11);
    assert_eq!(effect(&t), Effect::Delays);
}

#[test]
fn an_alert_that_one_server_lacks_ends_only_once_it_has_stayed_away() {
    let mut t = Timeline::of(START, &READERS);
    for polls_away in [1, 2, 5, 1, 8, 3, 4] {
        t.lists(&[trouble()]).run(2).lists(&[]).run(polls_away);
    }
    t.lists(&[trouble()]).run(1).lists(&[]).run(14);
    for (reader, ..) in READERS {
        assert_eq!(kinds(&t, reader), [Kind::New], "{reader}");
    }
    assert_eq!(kinds(t.run(1), "hook"), [Kind::New, Kind::Cleared]);
}

#[test]
fn an_alert_that_one_server_has_closed_gets_one_all_clear_and_then_none_until_both_have() {
    let closed = [Alert {
        closed: true,
        ..trouble()
    }];
    let mut t = Timeline::of(START, &[("me", FLAT, RED), ("hook", WEBHOOK, RED)]);
    for _ in 0..30 {
        t.lists(&[trouble()]).run(1).lists(&closed).run(1);
    }
    assert_snapshot!(t.why(), @r#"
    Last told at 07:02 EST; it seems to be over but may come back, so it must stay away until 08:09 EST.
    • Metro: Red Line, at any time (America/New_York time) — it matches.
    It touches Red Line.
      A delay spreads along the route: "Red Line trains are delayed 10 minutes by a broken rail near Birch"
    "#);
    let expected = [Kind::New, Kind::Cleared, Kind::Update, Kind::Cleared];
    assert_eq!(kinds(&t, "hook"), expected[..3]);
    t.run(10);
    assert_eq!(kinds(&t, "hook"), expected);
    assert_eq!(kinds(&t, "me"), expected);
}

#[test]
fn the_earlier_of_two_ends_that_take_turns_ends_nothing() {
    let until = |end| [trouble().during(at(START), at(end))];
    let mut t = Timeline::of(START, &READERS);
    for _ in 0..30 {
        t.lists(&until("Mon 2 Mar 07:20")).run(1);
        t.lists(&until("Mon 2 Mar 09:00")).run(1);
    }
    assert_calm(&mut t, &Feed::of(Noise::End), 5, 8);
}

#[test]
fn an_all_clear_with_a_clock_and_new_ids_is_told_once_and_stored_once() {
    let feed = Feed {
        has_new_ids: true,
        ..Feed::of(Noise::ClockInDescription)
    };
    let mut t = Timeline::new(START, RED);
    feed.play(&mut t, &trouble(), 20);
    let resumed = trouble().with_header("Red Line service has resumed near Birch.");
    feed.play(&mut t, &resumed, 20);
    t.sent.retain(|sent| sent.message.kind != Kind::Edit);
    assert_eq!(kinds(&t, "me"), [Kind::New, Kind::Cleared]);
    let incidents = &t.simulation.store.ledger("metro").unwrap().incidents;
    let alerts: Vec<usize> = incidents.values().map(|it| it.alerts.len()).collect();
    assert_eq!(alerts, [2]);
}

#[test]
fn a_start_that_has_passed_by_the_feeds_own_clock_is_told_at_once() {
    let mut t = Timeline::new(START, RED);
    let feed_time = t.now + SignedDuration::from_secs(90);
    let alert = Feed::of(Noise::StartOnAFastClock).serve(trouble(), t.now);
    let snapshot = Snapshot {
        generated_at: Some(feed_time),
        ..fixtures::snapshot(&[alert])
    };
    let poll = Poll {
        at: t.now,
        interval: SignedDuration::from_mins(1),
    };
    t.simulation.poll("metro", Some(&snapshot), poll);
    t.sent = t.simulation.advance(t.now);
    assert_eq!(last_notification(&t, "me").unwrap().start(), None);
}

#[test]
fn a_feed_that_keeps_each_issue_listed_makes_one_incident_of_bounded_size() {
    let feed = Feed {
        has_new_ids: true,
        ..Feed::of(Noise::ClockInHeader)
    };
    let mut t = Timeline::of(START, &READERS);
    let mut issues = Vec::new();
    for _ in 0..60 {
        issues.insert(0, feed.serve(trouble(), t.now));
        issues.truncate(4);
        t.lists(&issues).run(1);
    }
    assert_calm(&mut t, &feed, 5, 8);
    let incidents = &t.situation("me").world["metro"].incidents;
    let alerts: Vec<usize> = incidents.values().map(|it| it.alerts.len()).collect();
    assert_eq!(alerts, [11]);
}

#[test]
fn a_reminder_is_not_held_back_with_the_churn() {
    let feed = Feed::of(Noise::ClockInDescription);
    let mut t = Timeline::new(
        START,
        "when = ['daily 07:00-07:10', 'daily 07:20-08:00']\nlead = '0s'",
    );
    for _ in 0..25 {
        let mut work = feed.serve(trouble(), t.now);
        work.periods = vec![Period::between(
            at("Mon 2 Mar 07:30"),
            at("Mon 2 Mar 09:00"),
        )];
        t.lists(&[work]).run(1);
    }
    assert_eq!(count(&t, "me", |kind| kind == Kind::Reminder), 1);
}

fn any_feed() -> impl Strategy<Value = Feed> {
    let noises = prop::sample::subsequence(ALL.to_vec(), 1..=3);
    let turns = prop::collection::vec(1..=5i64, 1..12);
    (noises, any::<bool>(), turns).prop_map(|(noises, has_new_ids, turns)| Feed {
        noises,
        has_new_ids,
        turns,
    })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_churn_is_bounded_and_ends_on_the_last_state(feed in any_feed(), more in 0..60i64) {
        let mut t = Timeline::of(START, &READERS);
        feed.play(&mut t, &trouble(), 60);
        assert_calm(&mut t, &feed, 9, 16);
        feed.play(&mut t, &trouble(), 60 + more);
        let last = feed.serve(trouble(), t.now - SignedDuration::from_mins(1));
        assert_calm(&mut t, &feed, 5, 5);

        t.run(16);
        for reader in ["all", "me"] {
            let thread = t.situation(reader).destination.threads.values().next().unwrap();
            let told = thread.told.as_ref().unwrap();
            if reader == "me" && !last.routes().contains("Red") {
                prop_assert!(told.cleared);
            } else {
                prop_assert_eq!((told.wording, told.effect), (last.wording(), last.effect));
            }
        }
    }
}

//! Questions that a trip feed answers. Trains leave each end every 10 minutes, at 5 past and so on.

use std::sync::Arc;

use super::*;
use crate::commute::Verdict;
use crate::live::{Predictor, Published, Relationship, TripUpdate};

const WORK: &str = "ash to cross weekdays 8:05 and back 17:25";

fn seconds(time: &str) -> i32 {
    let (hours, minutes) = time.split_once(':').unwrap();
    (hours.parse::<i32>().unwrap() * 60 + minutes.parse::<i32>().unwrap()) * 60
}

/// Each update is a trip, its start, and its delay in minutes or `None` if it is cancelled.
fn chat_at(given: &[&str], local: &str, updates: &[(&str, &str, Option<i32>)]) -> Chat {
    let mut chat = Chat::after(given);
    chat.now = format!("2027-01-04T{local}+01").parse().unwrap();
    chat.poll("metro", &[]);
    let metro = chat.simulation.store.world()["metro"].clone();
    let schedule = chat.simulation.live_times()["metro"].schedule.clone();
    let mut predictor = Predictor::new(&metro.network, &schedule, &metro.zone, chat.now);
    for (trip_id, start, minutes) in updates {
        predictor.add(&TripUpdate {
            trip_id,
            start_time: Some(seconds(start)),
            relationship: minutes.map_or(Relationship::Cancelled, |_| Relationship::Scheduled),
            delay: minutes.map(|minutes| minutes * 60),
            ..TripUpdate::default()
        });
    }
    let published = Published {
        as_of: chat.now,
        predictions: Arc::new(predictor.finish().0),
    };
    chat.simulation
        .poll_trips("metro", vec![published], chat.now);
    chat
}

#[track_caller]
fn assert_answers(chat: &mut Chat, questions: &[&str], verdict: Verdict, words: &str) {
    for typed in questions {
        let reply = chat.say(typed);
        assert!(reply.main.contains(words), "{typed}: {}", reply.text());
        assert_eq!(reply.verdict, Some(verdict), "{typed}");
    }
}

#[test]
fn a_cancelled_train_is_never_clear_however_it_is_asked_about() {
    let mut chat = chat_at(&[WORK], "07:50", &[("Gold0", "8:05", None)]);
    let questions = [
        "status",
        "is my train ok?",
        "is my 8:05 late?",
        "is the 8:05 cancelled",
        "is the 8:05 from Ash on time?",
        "is the 8:05 from Ash to Cross late",
        "has my train left?",
        "what time will I arrive?",
        "what should I take instead?",
        "will I make my connection?",
    ];
    assert_answers(
        &mut chat,
        &questions,
        Verdict::Disrupted,
        "8:05 from Ash is cancelled",
    );
}

#[test]
fn a_time_with_no_am_or_pm_is_the_one_near_now() {
    let mut chat = chat_at(&[WORK], "17:10", &[("Gold1", "17:15", None)]);
    let questions = [
        "is my 5:25 late?",
        "is my 5:25 home late?",
        "is the 5:25 from Cross ok",
    ];
    assert_answers(
        &mut chat,
        &questions,
        Verdict::Disrupted,
        "17:25 from Cross is cancelled",
    );
}

#[test]
fn a_train_that_is_still_under_way_is_todays() {
    let late = ["8:05", "8:15", "8:25", "8:35"].map(|start| ("Gold0", start, Some(35)));
    let mut chat = chat_at(&[WORK], "08:42", &late);
    assert_answers(
        &mut chat,
        &["is my 8:05am late?"],
        Verdict::Disrupted,
        "running 35 minutes late",
    );
}

#[test]
fn a_connection_can_be_asked_about_by_its_own_time() {
    let given = ["ash to fort weekdays 8:05"];
    let mut chat = chat_at(&given, "07:50", &[("Silver0", "8:15", None)]);
    let questions = ["is the 8:25 from Cross on time?"];
    assert_answers(
        &mut chat,
        &questions,
        Verdict::Disrupted,
        "8:25 from Cross is cancelled",
    );
    assert_answers(
        &mut chat,
        &["status"],
        Verdict::Minor,
        "8:25 from Cross is cancelled",
    );
}

#[test]
fn a_train_with_no_destination_is_asked_for_it() {
    let mut chat = chat_at(&[], "07:50", &[("Gold0", "8:05", None)]);
    let reply = chat.say("is the 8:05 from Ash late?");
    assert_eq!(
        (reply.main.as_str(), reply.verdict),
        ("Where do you get off?", None)
    );
    assert_answers(
        &mut chat,
        &["Cross"],
        Verdict::Disrupted,
        "8:05 from Ash is cancelled",
    );
}

#[test]
fn next_trains_are_live_and_three_of_them_run() {
    let updates = [
        ("Gold0", "7:55", None),
        ("Gold0", "8:05", Some(3)),
        ("Gold0", "8:15", Some(0)),
    ];
    let mut chat = chat_at(&[WORK], "07:50", &updates);
    insta::assert_snapshot!(chat.say("next train").text(), @"
    Running, with some disruption.
    Ash to Cross:
    • 07:55 CET Gold, cancelled
    • 08:05 CET Gold, now 08:08, arrives 08:23
    • 08:15 CET Gold, leaves on time, arrives 08:30
    • 08:25 CET Gold, arrives 08:40 (no live times)
    The 7:55 from Ash is cancelled. The 8:05 (now 8:08) gets you to Cross at 8:23.
    The feed was read 0 seconds ago.
    ");
}

#[test]
fn why_speaks_of_the_train_too() {
    let mut chat = chat_at(&[WORK], "07:50", &[]);
    let reply = chat.say("why was I not told?");
    assert!(!reply.is_refusal);
    assert!(
        reply.main.contains("nothing is owed about its train"),
        "{}",
        reply.main
    );
}

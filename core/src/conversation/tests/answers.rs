//! Verdicts, the other answers, and the buttons under an alert.

use jiff::SignedDuration;

use super::*;
use crate::commute::Verdict;
use crate::conversation::{AlertButton, Input};
use crate::fixtures::alert;
use crate::transit::Effect;

/// Silver is delayed now, and Moor is closed from 07:00 to 12:00 tomorrow.
fn troubled(given: &[&str]) -> Chat {
    let mut chat = Chat::after(given);
    let delay = alert("delay", "Delays of 10 minutes").on_route("Silver");
    chat.poll("metro", &[delay.with_effect(Effect::Delays)]);
    let [start, end] = [25, 30].map(|hours| chat.now + SignedDuration::from_hours(hours));
    let closure = alert("closure", "No trains").on_route("Moor");
    chat.poll(
        "rail",
        &[closure.with_effect(Effect::NoService).during(start, end)],
    );
    chat
}

#[test]
fn a_verdict_is_for_the_ride_and_the_time_that_were_asked_about() {
    let mut chat = troubled(&["kirk to ash daily 8am and back 5pm"]);
    for (typed, verdict) in [
        ("is my train ok?", Some(Verdict::Clear)),
        ("stauts", Some(Verdict::Clear)),
        ("status silver", Some(Verdict::Minor)),
        ("is ash to fort ok", Some(Verdict::Minor)),
        ("status tomorrow", Some(Verdict::Disrupted)),
        ("how is the way home tomorrow?", Some(Verdict::Clear)),
        (
            "is the moor line running tomorrow at 3pm",
            Some(Verdict::Clear),
        ),
        ("any planned work?", Some(Verdict::Disrupted)),
        ("anything this weekend?", Some(Verdict::Clear)),
        ("status silver", Some(Verdict::Minor)),
        ("is it still slow?", Some(Verdict::Minor)),
        ("is gold ok tomorrow", Some(Verdict::Clear)),
        ("and the moor line?", Some(Verdict::Disrupted)),
        ("status purple", None),
        ("is the lodge line ok", None),
    ] {
        let reply = chat.say(typed);
        assert_eq!(reply.verdict, verdict, "{typed}: {}", reply.text());
        assert!(verdict.is_none_or(|it| reply.text().starts_with(it.label())));
    }
}

#[test]
fn clear_needs_a_fresh_feed_for_every_leg() {
    let mut chat = Chat::after(&["kirk to ash daily 8am"]);
    chat.health.get_mut("metro").unwrap().failing_since = Some(chat.now);
    assert_eq!(chat.say("status").verdict, Some(Verdict::Unknown));
    assert_eq!(chat.say("status moor").verdict, Some(Verdict::Clear));
    chat.health.get_mut("rail").unwrap().unreadable_entries = 1;
    assert_eq!(chat.say("status moor").verdict, Some(Verdict::Unknown));
}

#[test]
fn it_tells_the_next_trains_the_stops_and_what_happened() {
    let mut chat = troubled(&["elm to cross daily 8am"]);
    assert_says(
        &chat.say("when is the next train?"),
        &["some disruption", "06:05", "arrives 06:15"],
    );
    assert_says(
        &chat.say("next train from birch to ash"),
        &["Birch to Ash", "06:25"],
    );
    assert_says(
        &chat.say("what stops does the moor line have"),
        &["Kirk, Lodge, Times green north"],
    );
    chat.now += SignedDuration::from_hours(24);
    assert_says(
        &chat.say("what happened on my ride yesterday"),
        &["1 alert", "Delays of 10"],
    );
    assert_says(&chat.say("what happened last friday"), &["no record"]);
}

#[test]
fn why_finds_an_alert_by_its_words_or_its_line() {
    let mut chat = troubled(&["ash to birch daily 8am"]);
    for typed in [
        "why 10 minutes",
        "why didn't you tell me about the silver line?",
        "why",
    ] {
        assert_says(
            &chat.say(typed),
            &["Delays of 10 minutes", "not on your ride"],
        );
    }
    assert_says(&chat.say("why flooding"), &["no such alert"]);
}

#[test]
fn the_buttons_under_an_alert_change_only_the_commutes_that_it_touches() {
    let mut chat = troubled(&["follow gold", "follow silver"]);
    let incident = chat.simulation.store.world()["metro"]
        .incidents
        .keys()
        .next()
        .unwrap()
        .clone();
    for (button, change) in [
        (AlertButton::NotToday, "-2027-01-04"),
        (AlertButton::Fewer, "major"),
    ] {
        let undo = chat
            .send(&Input::OnAlert(button, incident.clone()))
            .undo
            .unwrap();
        assert_eq!(
            chat.summary(),
            format!("Gold at any time; Silver at any time {change}")
        );
        chat.send(&Input::Pressed(undo.value));
    }
    chat.send(&Input::OnAlert(AlertButton::Mute, incident));
    assert_eq!(chat.muted.len(), 1);
    chat.say("undo");
    assert_eq!(chat.muted.len(), 0);
}

#[test]
fn a_question_about_lifts_counts_lift_notices() {
    let mut chat = Chat::after(&[]);
    let lift = alert("lift", "The lift at Ash is out of service").on_route("Gold");
    chat.poll(
        "metro",
        &[lift.with_topic(crate::transit::Topic::Accessibility)],
    );
    assert_eq!(chat.say("is gold ok").verdict, Some(Verdict::Clear));
    assert_ne!(
        chat.say("is the lift at ash working").verdict,
        Some(Verdict::Clear)
    );
}

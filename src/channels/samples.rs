//! Cards and answers for the tests of every channel.

use linewatch_core::delivery::{Next, SendError};
use linewatch_core::message::{Card, Line, Links, Tone};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::http::Answer;

pub fn delay() -> Card {
    Card {
        tone: Tone::Warning,
        title: "Red Line: Delays".into(),
        paragraphs: vec!["Trains are up to 20 minutes late after a signal fault.".into()],
        facts: vec!["At Central".into(), "Until 09:30 EST".into()],
        links: links(Some("https://example.org/alerts/1".into())),
        ..Card::default()
    }
}

fn links(details: Option<String>) -> Links {
    Links {
        details,
        ..Links::default()
    }
}

/// Up to a full briefing, made of whatever grows most when it is encoded or escaped. Each line is
/// marked "⛔".
pub fn bulky_card() -> impl Strategy<Value = Card> {
    let lines = select(vec![0, 1, 8, 20, 20]);
    let filler = select(vec![
        "🚆", "駅", "&", "\"", "{", "<!here> ", "\u{1b}", "late ",
    ]);
    (lines, filler).prop_flat_map(|(lines, filler)| {
        let text = move |most: usize| (0..=most).prop_map(move |count| filler.repeat(count));
        let url = |length: usize| format!("https://example.org/{}", "&".repeat(length));
        let link = || proptest::option::of((0..2500usize).prop_map(url));
        let line = (text(80), text(400), link()).prop_map(|(title, text, link)| Line {
            tone: Tone::Severe,
            title,
            detail: text.clone(),
            text,
            links: links(link),
        });
        let paragraphs = vec(text(900), 0..6);
        let facts = vec(text(400), 0..6);
        let parts = (text(200), paragraphs, vec(line, lines), facts, link());
        parts.prop_map(|(title, paragraphs, lines, facts, link)| Card {
            title,
            paragraphs,
            lines,
            facts,
            links: links(link),
            ..Card::default()
        })
    })
}

pub fn answer(status: u16, body: &str) -> Answer {
    Answer {
        status: status.try_into().unwrap(),
        retry_after: None,
        body: body.into(),
    }
}

/// For a failure, what to do next and whether the message perhaps arrived.
pub fn class<T>(outcome: Result<T, SendError>) -> Option<(Next, bool)> {
    outcome
        .err()
        .map(|error| (error.next, error.perhaps_arrived))
}

//! What is offered for a sentence that was not understood: the nearest thing that would work.

use super::grammar::{self, Intent};
use super::question::Choice;
use super::read::{Cue, Item, Sentence, without_unknown};
use super::talk::{Stop, Talk};
use super::turn;
use crate::transit::text;

/// For each cue, a sentence with it that works.
const EXAMPLES: [(&[Cue], &str); 8] = [
    (
        &[Cue::Arrive],
        "Give the time at which you leave, as in \"weekdays at 7:45\".",
    ),
    (
        &[Cue::Direction, Cue::Outbound],
        "I cannot tell which way that is. Leave it out for both directions, or give your ride, as \
         in \"from STOP to STOP\".",
    ),
    (
        &[Cue::Level, Cue::Quieter, Cue::Louder],
        "Say just \"quieter\" or \"louder\". The levels are major, normal and everything, and hold at \
         all times.",
    ),
    (
        &[Cue::Off, Cue::Wfh, Cue::Pause, Cue::Skip],
        "For time off, say \"off tomorrow\", \"pause until Monday\" or \"I wfh Fridays\".",
    ),
    (
        &[Cue::Unsubscribe, Cue::Remove],
        "To remove a commute, say \"unsubscribe #1\".",
    ),
    (
        &[Cue::Report],
        "Say when, as in \"tell me every morning at 7:15\".",
    ),
    (
        &[Cue::Change, Cue::MakeIt, Cue::Moved],
        "For a change, say \"make it 8:15\" or \"I moved to\" and a stop.",
    ),
    (
        &[Cue::To, Cue::Subscribe, Cue::Follow],
        "A commute is written as \"STOP to STOP weekdays 8-9am and back 5-6pm\".",
    ),
];

pub fn advice(talk: Talk, sentence: &Sentence) -> String {
    let unknown = sentence.names().filter(|name| !name.is_known());
    let unknown =
        Vec::from_iter(unknown.map(|name| format!("\"{}\"", text::shorten(&name.text, 40))));
    let what = if unknown.is_empty() {
        "that".to_owned()
    } else {
        text::list(&unknown, 3)
    };
    let example = EXAMPLES.iter().find(|(cues, _)| sentence.has_any(cues));
    let refusal = format!("I did not understand {what}, so I have changed nothing.");
    match example {
        Some((_, example)) => format!("{refusal} {example}"),
        None if talk.speaker.is_guided => refusal,
        None => format!(
            "{refusal} Say {}help to see what I can do.",
            talk.speaker.prefix
        ),
    }
}

/// A sentence to offer in place of the one that was said.
pub fn correction(talk: Talk, text: &str) -> Choice {
    let is_an_opening = |words: &str| {
        let sentence = Sentence::read(words, talk.names());
        let opens = |it: &Item| it.is(Cue::Greeting) || matches!(it, Item::Operator(_));
        sentence.items.iter().all(opens)
    };
    match text.split_once(", ") {
        Some((opening, rest)) if talk.speaker.is_guided && is_an_opening(opening) => {
            Choice::saying(rest, text)
        }
        _ => Choice::sentence(text),
    }
}

/// The sentence without its unknown words, if that would work.
pub fn offer(talk: Talk, sentence: &Sentence) -> Option<Choice> {
    let works = |shorter: &String| {
        let intent = grammar::parse(&Sentence::read(shorter, talk.names()), talk.names());
        matches!(intent, Ok(Some(intent @ (Intent::Orders(_) | Intent::Ask(_) | Intent::Undo)))
            if !matches!(turn::apply(talk, &intent), Err(Stop::Refuse(..) | Stop::NoCommutes)))
    };
    // Without "Narnia", "Elm to Narnia" would be half a ride.
    let loses_a_stop = sentence.items.windows(2).any(|pair| {
        pair[0].is_any(&[Cue::To, Cue::From]) && pair[1].name().is_some_and(|it| !it.is_known())
    });
    // Without "purple", "is the purple line ok" would be about something else.
    let loses_its_subject = sentence.is_question && sentence.names().all(|it| !it.is_known());
    let shorter = without_unknown(sentence)
        .filter(|_| !loses_a_stop && !loses_its_subject)
        .filter(works);
    shorter
        .map(|it| correction(talk, &it))
        .or_else(|| status(sentence))
}

/// A question about the line that the sentence names, which can do no harm.
fn status(sentence: &Sentence) -> Option<Choice> {
    let known = Vec::from_iter(
        sentence
            .items
            .iter()
            .filter_map(Item::name)
            .filter(|it| it.is_known()),
    );
    match known[..] {
        _ if sentence.has_any(&[Cue::Subscribe, Cue::Follow]) => None,
        [] if sentence.is_question => Some(Choice::sentence("status")),
        [route] if route.is_only_a_route() => {
            Some(Choice::sentence(&format!("status {}", route.text)))
        }
        _ => None,
    }
}

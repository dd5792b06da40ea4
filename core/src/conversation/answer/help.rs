//! What linewatch says of itself.

use crate::commute::MAX_SUBSCRIPTIONS;
use crate::conversation::context::Speaker;
use crate::conversation::reply::Reply;
use crate::transit::text;

const LISTED_OPERATORS: usize = 40;

pub fn help(operators: &[(String, String)], speaker: &Speaker) -> Reply {
    let prefix = speaker.prefix;
    let examples = examples(operators, speaker);
    Reply::with_form(format!(
        "I tell you about the disruptions that touch your ride. Describe it in your own words:\n\
         {examples}\n\n\
         {prefix}is my train ok — or status, for now or \"tomorrow\", or for any line\n\
         {prefix}next train — or \"is my 7:42 late\"\n\
         {prefix}make it 8:15 — or \"I moved to Elm\", or \"I wfh Fridays\"\n\
         {prefix}I'm on the 7:57 — another train, for today only\n\
         {prefix}tell me if I'll be 5 minutes late — or \"don't tell me about my train\"\n\
         {prefix}off tomorrow — or pause until Monday, and resume\n\
         {prefix}quieter — or louder, or level major, normal or everything\n\
         {prefix}tell me every morning at 7:15 — a message also when all is well\n\
         {prefix}language French — the operator's words, where it offers them\n\
         {prefix}why — why you were or were not told; add words from the alert\n\
         {prefix}mute — and words from an alert, to hear no more of it\n\
         {prefix}list — and unsubscribe 2, undo, test, operators, forget me\n\n\
         In a direct message a commute is yours; in a channel it is the channel's. \
         Each can have {MAX_SUBSCRIPTIONS}."
    ))
}

pub fn examples(operators: &[(String, String)], speaker: &Speaker) -> String {
    let prefix = speaker.prefix;
    let operator = operators.first().map_or("OPERATOR", |(id, _)| id);
    format!(
        "{prefix}STOP to STOP weekdays 8-9am and back 5-6pm\n\
         {prefix}subscribe {operator} ROUTE weekdays 7:30-9:30"
    )
}

pub fn no_commutes(operators: &[(String, String)], speaker: &Speaker) -> Reply {
    let who = if speaker.is_personal {
        "You have"
    } else {
        "This channel has"
    };
    let examples = examples(operators, speaker);
    Reply::with_form(format!(
        "{who} no subscriptions yet. To add one:\n{examples}"
    ))
}

pub fn operators(operators: &[(String, String)], word: &str) -> Reply {
    let wanted = text::fold(word);
    let lines = operators.iter().map(|(id, name)| format!("{id} — {name}"));
    let mut lines = Vec::from_iter(lines.filter(|line| text::fold(line).contains(&wanted)));
    if lines.is_empty() {
        return Reply::new(format!(
            "I watch no operator with \"{word}\" in its name. Whoever runs linewatch can add one."
        ));
    }
    if lines.len() > LISTED_OPERATORS {
        let left_out = lines.len() - LISTED_OPERATORS;
        lines.truncate(LISTED_OPERATORS);
        lines.push(format!(
            "…and {left_out} more. Add a word to narrow it down."
        ));
    }
    Reply::new(lines.join("\n"))
}

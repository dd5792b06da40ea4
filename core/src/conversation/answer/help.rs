//! What linewatch says of itself.

use crate::commute::MAX_SUBSCRIPTIONS;
use crate::conversation::context::Offer;
use crate::conversation::reply::Reply;
use crate::transit::{Listing, text};

const LISTED_OPERATORS: usize = 40;

pub fn help(offer: Offer) -> Reply {
    let prefix = offer.speaker.prefix;
    let examples = examples(offer);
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

pub fn examples(offer: Offer) -> String {
    let prefix = offer.speaker.prefix;
    let operator = offer.operators.first().map_or("OPERATOR", |(id, _)| id);
    let elsewhere = offer
        .directory
        .map(|_| format!("{prefix}I take the tram in CITY\n"));
    let elsewhere = elsewhere.unwrap_or_default();
    format!(
        "{elsewhere}{prefix}STOP to STOP weekdays 8-9am and back 5-6pm\n\
         {prefix}subscribe {operator} ROUTE weekdays 7:30-9:30"
    )
}

pub fn no_commutes(offer: Offer) -> Reply {
    let who = if offer.speaker.is_personal {
        "You have"
    } else {
        "This channel has"
    };
    let examples = examples(offer);
    Reply::with_form(format!(
        "{who} no subscriptions yet. To add one:\n{examples}"
    ))
}

/// With no word, only those in view are listed: the catalog has hundreds.
pub fn operators(offer: Offer, word: &str) -> Reply {
    let operators = offer.operators;
    let wanted = text::fold(word);
    let lines = operators.iter().map(|(id, name)| format!("{id} — {name}"));
    let mut lines = Vec::from_iter(lines.filter(|line| text::fold(line).contains(&wanted)));
    if let Some(directory) = offer.directory {
        if wanted.is_empty() {
            lines.truncate(LISTED_OPERATORS);
            let (count, prefix) = (directory.listings().len(), offer.speaker.prefix);
            lines.push(format!(
                "I can follow any of {count} operators. To find yours, say {prefix}operators CITY."
            ));
            return Reply::new(lines.join("\n"));
        }
        let is_listed = |id: &str| {
            lines
                .iter()
                .any(|line| line.starts_with(&format!("{id} — ")))
        };
        let others = directory
            .search(word)
            .into_iter()
            .filter(|it| !is_listed(&it.id));
        let others = Vec::from_iter(others.map(listing_line));
        lines.extend(others);
    }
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

fn listing_line(listing: &Listing) -> String {
    let mut line = format!("{} — {}", listing.id, listing.name);
    line.extend(listing.cities.first().map(|city| format!(", {city}")));
    line.extend(
        listing
            .missing_key
            .as_ref()
            .map(|key| format!(" (needs {})", key.variable)),
    );
    line
}

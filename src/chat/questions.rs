//! `list`, `status`, `operators` and `help`, which only read.

use linewatch_core::transit::text;

use super::commutes::{managed_commutes, own_commutes};
use super::exchange::{Answer, Caller, Reply};
use crate::app::App;
use crate::store::MAX_SUBSCRIPTIONS;

const LISTED_OPERATORS: usize = 40;

pub async fn list(app: &App, caller: &Caller) -> Answer {
    let mut lines = Vec::new();
    for (number, commute) in (1..).zip(own_commutes(app, caller).await?) {
        lines.push(format!("{number}. {}", commute.description));
    }
    let managed = managed_commutes(app, caller).await?;
    if !managed.is_empty() {
        lines.push("Set up by whoever runs linewatch, and only they can change these:".into());
        lines.extend(managed.iter().map(|each| format!("• {}", each.description)));
    }
    if lines.is_empty() {
        return Ok(no_subscriptions(app, caller));
    }
    Ok(Reply::new(lines.join("\n")))
}

pub async fn status(app: &App, caller: &Caller) -> Answer {
    let mut commutes = own_commutes(app, caller).await?;
    commutes.extend(managed_commutes(app, caller).await?);
    if commutes.is_empty() {
        return Ok(no_subscriptions(app, caller));
    }
    let paragraphs: Vec<String> = commutes
        .iter()
        .map(|commute| format!("{}\n{}", commute.description, commute.status.join("\n")))
        .collect();
    Ok(Reply::new(paragraphs.join("\n\n")))
}

pub fn operators(app: &App, word: &str) -> Reply {
    let wanted = text::fold(word);
    let mut lines: Vec<String> = app
        .config()
        .operators
        .iter()
        .map(|operator| format!("{} — {}", operator.id, operator.name))
        .filter(|line| text::fold(line).contains(&wanted))
        .collect();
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

pub fn help(app: &App, caller: &Caller) -> Reply {
    let prefix = caller.prefix;
    let examples = examples(app, caller);
    Reply::with_form(format!(
        "I tell you about the disruptions that touch your ride.\n\n\
         {examples}\n\n\
         {prefix}list — the subscriptions here\n\
         {prefix}status — what is wrong on them now\n\
         {prefix}unsubscribe 2 — by its number in the list, or all\n\
         {prefix}pause until monday — and resume\n\
         {prefix}language fr — the operator's words in that language, where it offers them\n\
         {prefix}quieter — or louder, or level major, normal or everything\n\
         {prefix}why — why you were or were not told; add words from the alert\n\
         {prefix}mute — and words from an alert, to hear no more of it\n\
         {prefix}operators — those that I watch\n\n\
         In a direct message a subscription is yours; in a channel it is the channel's. \
         Each can have {MAX_SUBSCRIPTIONS}."
    ))
}

pub fn examples(app: &App, caller: &Caller) -> String {
    let prefix = caller.prefix;
    let config = app.config();
    let operator = config
        .operators
        .first()
        .map_or("OPERATOR", |first| &first.id);
    format!(
        "{prefix}subscribe {operator} ROUTE weekdays 7:30-9:30\n\
         {prefix}subscribe {operator} from STOP to STOP"
    )
}

pub fn no_subscriptions(app: &App, caller: &Caller) -> Reply {
    let who = if caller.is_personal {
        "You have"
    } else {
        "This channel has"
    };
    let examples = examples(app, caller);
    Reply::with_form(format!(
        "{who} no subscriptions yet. To add one:\n{examples}"
    ))
}

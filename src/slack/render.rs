//! Replies and the Home tab as Block Kit. Text goes only where Slack reads no markup, and is cut
//! to its limits. Pure.

use serde_json::{Value, json};

use crate::channels::slack::{self, button, length, plain_text};
use crate::chat::{Commute, Reply};
use crate::store::MAX_SUBSCRIPTIONS;

// The action ids of buttons.
pub const ADD: &str = "add";
pub const REMOVE: &str = "remove";

const MAX_TEXT: usize = 3_000;
/// Slack has refused a message whose blocks came to a little over 11,000 characters.
const MAX_SECTIONS_JSON: usize = 9_000;

/// With a title and a divider for each subscription, this keeps to the Home tab's 100 blocks.
const STATUS_SECTIONS: usize = 2;

/// Seen only by the person who asked.
pub fn ephemeral(reply: &Reply) -> Value {
    let mut message = message(reply);
    message["response_type"] = "ephemeral".into();
    message
}

pub fn message(reply: &Reply) -> Value {
    let text = reply.text();
    let mut blocks = sections(&text);
    blocks.extend(reply.offers_form.then(add_button));
    let mut message = notification(&text);
    message["blocks"] = blocks.into();
    message
}

/// The only message of ours that mentions anyone.
pub fn announcement(user: &str, change: &str) -> Value {
    let change = format!(" {}", cut(change, MAX_TEXT));
    let runs = [
        json!({"type": "user", "user_id": user}),
        json!({"type": "text", "text": change}),
    ];
    let mut message = notification(&change);
    let escaped = message["text"].as_str().unwrap_or_default();
    message["text"] = format!("<@{user}>{escaped}").into();
    let section = json!({"type": "rich_text_section", "elements": runs});
    message["blocks"] = json!([{"type": "rich_text", "elements": [section]}]);
    message
}

pub fn home(commutes: &[Commute]) -> Value {
    let mut blocks = vec![json!({"type": "header", "text": plain_text("My commutes")})];
    if commutes.is_empty() {
        blocks.push(section(
            "You have none yet. Add one, and I will tell you about the disruptions that touch it.",
        ));
    }
    for commute in commutes.iter().take(MAX_SUBSCRIPTIONS) {
        let mut title = section(&commute.description);
        title["accessory"] = button("Remove", REMOVE, &commute.id);
        blocks.push(title);
        let status = sections(&commute.status.join("\n"));
        blocks.extend(status.into_iter().take(STATUS_SECTIONS));
        blocks.push(json!({"type": "divider"}));
    }
    blocks.push(add_button());
    json!({"type": "home", "blocks": blocks})
}

fn section(text: &str) -> Value {
    json!({"type": "section", "text": plain_text(&cut(text, MAX_TEXT))})
}

/// As much of the text as one message takes, broken between lines.
pub fn sections(text: &str) -> Vec<Value> {
    let mut parts: Vec<String> = Vec::new();
    for line in cut_by(text, MAX_SECTIONS_JSON, length_in_json).split_inclusive('\n') {
        match parts.last_mut() {
            Some(part) if length(part) + length(line) <= MAX_TEXT => part.push_str(line),
            _ => parts.push(line.to_owned()),
        }
    }
    parts
        .iter()
        .map(|part| part.trim())
        .filter(|part| !part.is_empty())
        .map(section)
        .collect()
}

/// At most `limit` characters as Slack may count them.
pub fn cut(text: &str, limit: usize) -> String {
    cut_by(text, limit, char::len_utf16)
}

/// The text that a phone shows for a message.
fn notification(text: &str) -> Value {
    slack::message(&cut_by(text, MAX_TEXT, length_when_escaped))
}

fn length_when_escaped(character: char) -> usize {
    match character {
        '&' | '<' | '>' => "&amp;".len(),
        _ => character.len_utf16(),
    }
}

fn length_in_json(character: char) -> usize {
    match character {
        '"' | '\\' => 2,
        _ if character.is_control() => r"\u0000".len(),
        _ => character.len_utf16(),
    }
}

/// Cuts the text, with an ellipsis, so that the `cost` of its characters stays within `limit`.
fn cut_by(text: &str, limit: usize, cost: fn(char) -> usize) -> String {
    if text.chars().map(cost).sum::<usize>() <= limit {
        return text.to_owned();
    }
    let mut used = 0;
    let leaves_room = |c: &char| {
        used += cost(*c);
        used < limit
    };
    text.chars().take_while(leaves_room).chain(['…']).collect()
}

fn add_button() -> Value {
    json!({"type": "actions", "elements": [button("Add a commute", ADD, ADD)]})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_reply_full_of_markup_keeps_to_the_limits_and_pings_nobody() {
        for piece in ["<!channel> & \"🚇\"\n", "🚇", "\u{1}\n"] {
            let message = message(&Reply::new(piece.repeat(9_000)));
            let text = message["text"].as_str().unwrap();
            let blocks = &message["blocks"];

            assert!(length(text) <= 4_000 && !text.contains('<'));
            assert!(length(&blocks.to_string()) <= 10_000);
            for block in blocks.as_array().unwrap() {
                assert_eq!(block["text"]["type"], "plain_text");
                assert!((1..=3_000).contains(&length(block["text"]["text"].as_str().unwrap())));
            }
        }
    }
}

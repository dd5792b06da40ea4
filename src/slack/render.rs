//! Replies as Block Kit. Text goes only where Slack reads no markup, and is cut to its limits.
//! Pure.

use linewatch_core::conversation::{Button, Form, Reply};
use serde_json::{Value, json};

use crate::channels::slack::{self, button, length, plain_text};

// The action ids of buttons.
/// Opens the form. Its value is the form's fields in JSON, or anything else for an empty form.
pub const ADD: &str = "add";
/// Its value, like that of `REMOVE`, is a commute's id.
pub const EDIT: &str = "edit";
pub const REMOVE: &str = "remove";
/// A number follows it, since the buttons of one block need different ids.
const REPLY: &str = "reply-";

const MAX_TEXT: usize = 3_000;
/// Slack has refused a message whose blocks came to a little over 11,000 characters.
const MAX_BLOCKS_JSON: usize = 9_000;
const MAX_BUTTONS: usize = 12;
const MAX_BUTTON_LABEL: usize = 75;
const MAX_BUTTON_VALUE: usize = 2_000;

/// Seen only by the person who asked.
pub fn ephemeral(reply: &Reply) -> Value {
    let mut message = message(reply);
    message["response_type"] = "ephemeral".into();
    message
}

pub fn message(reply: &Reply) -> Value {
    let mut message = notification(&reply.text());
    message["blocks"] = blocks(reply).into();
    message
}

pub fn blocks(reply: &Reply) -> Vec<Value> {
    let buttons = reply.buttons().take(MAX_BUTTONS).enumerate();
    let mut buttons: Vec<Value> = buttons.map(reply_button).collect();
    buttons.extend(reply.form.as_ref().map(form_button));
    let actions = (!buttons.is_empty()).then(|| actions(buttons));

    let after_text = Vec::from_iter(links(reply).into_iter().chain(actions));

    let taken = after_text.iter().map(|it| length(&it.to_string())).sum();
    let room = MAX_BLOCKS_JSON.saturating_sub(taken).max(MAX_TEXT);
    let mut blocks = sections(&cut_by(&reply.text(), room, length_in_json));
    blocks.extend(after_text);
    blocks
}

/// Plain text has no links, and in rich text a label stays text.
fn links(reply: &Reply) -> Option<Value> {
    let line = |(label, url): (&str, &str)| {
        let link = json!({"type": "link", "url": url, "text": cut(label, MAX_BUTTON_LABEL)});
        let runs = [json!({"type": "text", "text": "Live page: "}), link];
        json!({"type": "rich_text_section", "elements": runs})
    };
    let lines = Vec::from_iter(reply.links().map(line));
    (!lines.is_empty()).then(|| json!({"type": "rich_text", "elements": lines}))
}

pub fn actions(buttons: Vec<Value>) -> Value {
    json!({"type": "actions", "elements": buttons})
}

fn reply_button((index, choice): (usize, &Button)) -> Value {
    let label = cut(&choice.label, MAX_BUTTON_LABEL);
    button(&label, &format!("{REPLY}{index}"), &choice.value)
}

pub fn is_reply_button(action: &str) -> bool {
    action.starts_with(REPLY)
}

pub fn form_button(form: &Form) -> Value {
    let blank = json!(Form::default());
    let mut fields = json!(form);
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|key, value| *value != blank[key]);
    }
    let value = fields.to_string();
    let fits = length(&value) <= MAX_BUTTON_VALUE;
    match &form.replaces {
        Some(_) if fits => button("Edit", ADD, &value),
        Some(id) => button("Edit", EDIT, id),
        None if fits && *form != Form::default() => button("Open the form", ADD, &value),
        None => button("Add a commute", ADD, ADD),
    }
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

pub fn section(text: &str) -> Value {
    json!({"type": "section", "text": plain_text(&cut(text, MAX_TEXT))})
}

/// As much of the text as one message takes, broken between lines.
pub fn sections(text: &str) -> Vec<Value> {
    let mut parts: Vec<String> = Vec::new();
    for line in cut_by(text, MAX_BLOCKS_JSON, length_in_json).split_inclusive('\n') {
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

    /// Slack keeps a button for as long as its message, and one that cannot be read opens blank.
    #[test]
    fn the_form_in_a_button_stays_the_same_between_releases() {
        let kept = json!({
            "replaces": "abc", "name": "work", "operator": "metro", "routes": ["Red"],
            "from": "Ash", "via": ["Cedar"], "to": "Elm", "when": "weekdays 7:42",
            "back": "weekdays 17:00", "skip": "holidays", "level": "major", "late": "5m",
            "language": "fr", "timezone": "Europe/Oslo", "accessibility": true,
        });
        let form: Form = serde_json::from_value(kept.clone()).unwrap();
        let button = form_button(&form);
        let value: Value = serde_json::from_str(button["value"].as_str().unwrap()).unwrap();
        assert_eq!(value, kept);
    }

    #[test]
    fn long_labels_are_cut_and_a_form_too_long_for_its_button_is_opened_by_its_id() {
        let choice = Button {
            label: "🚇".repeat(80),
            value: "1".into(),
        };
        let form = Form {
            replaces: Some("abc".into()),
            skip: "2027-01-04, ".repeat(200),
            ..Form::default()
        };
        let reply = Reply {
            choices: vec![choice; 2],
            form: Some(form),
            ..Reply::new("Which?")
        };
        let buttons = &blocks(&reply)[1]["elements"];

        assert!(length(buttons[0]["text"]["text"].as_str().unwrap()) <= 75);
        assert_ne!(buttons[0]["action_id"], buttons[1]["action_id"]);
        assert_eq!(buttons[2], button("Edit", EDIT, "abc"));
    }
}

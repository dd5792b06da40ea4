//! A card as a Slack message. Feed text goes only where Slack reads no markup: rich text runs and plain text.

use linewatch_core::message::Card;
use serde_json::{Value, json};

use crate::channels::fit::{self, INCIDENT_BUTTONS};

/// The limit for an edit, which any post may get.
const MAX_TEXT: usize = 4_000;
const MAX_TEXT_OBJECT: usize = 3_000;
/// Slack documents no limit on the blocks together, but has refused a little over 11,000 characters.
const MAX_BLOCKS: usize = 10_000;

/// The arguments that a post, an edit and an incoming webhook have in common.
pub fn render(card: &Card, plain: bool, has_buttons: bool) -> Value {
    fit::within(
        card,
        |card| {
            if plain {
                text_only(card)
            } else {
                with_blocks(card, has_buttons)
            }
        },
        fits,
    )
}

/// A link's preview would be taller than the alert. An edit takes no such arguments.
pub fn without_previews(mut message: Value) -> Value {
    message["unfurl_links"] = false.into();
    message["unfurl_media"] = false.into();
    message
}

fn text_only(card: &Card) -> Value {
    message(&card.to_string())
}

fn with_blocks(card: &Card, has_buttons: bool) -> Value {
    let mut blocks = vec![container(
        "rich_text",
        vec![container("rich_text_section", runs(card))],
    )];
    if !card.facts.is_empty() {
        blocks.push(container(
            "context",
            vec![plain_text(&card.facts.join(" · "))],
        ));
    }
    if let Some(incident) = card.incident.as_ref().filter(|_| has_buttons) {
        let buttons = INCIDENT_BUTTONS.map(|(label, action)| button(label, action, incident));
        blocks.push(container("actions", buttons.into()));
    }
    let mut message = message(&card.summary());
    message["blocks"] = blocks.into();
    message
}

/// `json!` would copy the elements.
fn container(kind: &str, elements: Vec<Value>) -> Value {
    Value::from_iter([
        ("type", Value::from(kind)),
        ("elements", Value::from(elements)),
    ])
}

pub fn plain_text(text: &str) -> Value {
    json!({"type": "plain_text", "text": text, "emoji": false})
}

pub fn button(label: &str, action: &str, value: &str) -> Value {
    json!({"type": "button", "text": plain_text(label), "action_id": action, "value": value})
}

/// A message of text alone, which pings nobody and holds no markup.
pub fn message(text: &str) -> Value {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    json!({"text": escaped, "mrkdwn": false, "parse": "none"})
}

fn runs(card: &Card) -> Vec<Value> {
    let normal = |text: String| json!({"type": "text", "text": text});
    let bold = |text: String| json!({"type": "text", "text": text, "style": {"bold": true}});
    let details = |url: &String| {
        [
            normal(" ".into()),
            json!({"type": "link", "url": url, "text": "Details"}),
        ]
    };

    let mut runs = vec![bold(card.heading())];
    for line in &card.lines {
        runs.push(bold(format!("\n{} {}", line.tone.symbol(), line.title)));
        runs.push(normal(format!(" — {}", line.text)));
        runs.extend(line.link.iter().flat_map(details));
    }
    runs.extend(
        card.paragraphs
            .iter()
            .map(|paragraph| normal(format!("\n{paragraph}"))),
    );
    runs.extend(card.link.iter().flat_map(details));
    runs
}

fn fits(message: &Value) -> bool {
    let text_of = |object: &Value| object["text"].as_str().map_or(0, length);
    let blocks = &message["blocks"];
    let facts = &blocks[1]["elements"][0];
    text_of(message) <= MAX_TEXT
        && text_of(facts) <= MAX_TEXT_OBJECT
        && length(&serde_json::to_string(blocks).unwrap_or_default()) <= MAX_BLOCKS
}

/// Slack's limits are in "characters". UTF-16 units are the strictest likely reading.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::channels::samples;

    #[test]
    fn a_card_in_block_kit() {
        insta::assert_snapshot!(
            "card",
            format!("{:#}", render(&samples::delay(), false, false))
        );
    }

    proptest! {
        #![proptest_config(linewatch_core::fixtures::seeded(48))]

        #[test]
        fn any_card_fits_with_every_line_and_no_mention(card in samples::bulky_card(), plain: bool) {
            let message = render(&card, plain, true);
            prop_assert!(fits(&message));
            prop_assert_eq!(message.to_string().matches('⛔').count(), card.lines.len());
            prop_assert!(!message["text"].to_string().contains('<'));
            prop_assert_eq!(message["blocks"].is_null(), plain);
        }
    }
}

//! A card as a Slack message. Feed text goes only where Slack reads no markup: rich text runs and
//! plain text.

use linewatch_core::message::Card;
use serde_json::{Value, json};

use crate::channels::buttons::INCIDENT_BUTTONS;
use crate::channels::fit;

/// Slack's limit for an edit. It applies to posts too, since any of them may be edited later.
const MAX_TEXT: usize = 4_000;
const MAX_TEXT_OBJECT: usize = 3_000;
/// Slack documents no limit on all blocks together, but has refused a little over 11,000.
const MAX_BLOCKS: usize = 10_000;

/// The arguments that a post, an edit and an incoming webhook have in common.
pub fn render(card: &Card, plain: bool, has_buttons: bool) -> Value {
    let render = |card: &Card| {
        if plain {
            message(&card.to_string())
        } else {
            with_blocks(card, has_buttons)
        }
    };
    fit::within(card, render, fits)
}

/// A link's preview would be taller than the alert. An edit takes no such arguments.
pub fn without_previews(mut message: Value) -> Value {
    message["unfurl_links"] = false.into();
    message["unfurl_media"] = false.into();
    message
}

fn with_blocks(card: &Card, has_buttons: bool) -> Value {
    let section = container("rich_text_section", runs(card));
    let mut blocks = vec![container("rich_text", vec![section])];
    if !card.facts.is_empty() {
        let facts = plain_text(&card.facts.join(" · "));
        blocks.push(container("context", vec![facts]));
    }
    if has_buttons && let Some(incident) = &card.incident {
        let buttons = INCIDENT_BUTTONS.map(|(label, action, _)| button(label, action, incident));
        blocks.push(container("actions", buttons.into()));
    }
    let mut message = message(&card.summary());
    message["blocks"] = blocks.into();
    message
}

/// Built without `json!`, which would copy the elements.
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
    let link = |(label, url): (&str, &str)| {
        [
            normal(" ".into()),
            json!({"type": "link", "url": url, "text": label}),
        ]
    };

    let mut runs = vec![bold(card.heading())];
    for line in &card.lines {
        runs.push(bold(format!("\n{} {}", line.tone.symbol(), line.title)));
        runs.push(normal(format!(" — {}", line.text_and_detail())));
        runs.extend(line.links.labelled().flat_map(link));
    }
    for paragraph in &card.paragraphs {
        runs.push(normal(format!("\n{paragraph}")));
    }
    let has_several = !card.links.in_text.is_empty();
    for [mut gap, link] in card.links.labelled().map(link) {
        if has_several {
            gap = normal("\n".into());
        }
        runs.extend([gap, link]);
    }
    runs
}

fn fits(message: &Value) -> bool {
    let text_length = |object: &Value| object["text"].as_str().map_or(0, length);
    let blocks = &message["blocks"];
    let facts = &blocks[1]["elements"][0];
    let blocks_json = serde_json::to_string(blocks).unwrap_or_default();
    text_length(message) <= MAX_TEXT
        && text_length(facts) <= MAX_TEXT_OBJECT
        && length(&blocks_json) <= MAX_BLOCKS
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
        fn any_card_fits_with_every_line_and_no_mention(
            card in samples::bulky_card(),
            plain: bool,
        ) {
            let message = render(&card, plain, true);
            prop_assert!(fits(&message));
            prop_assert_eq!(message.to_string().matches('⛔').count(), card.lines.len());
            prop_assert!(!message["text"].to_string().contains('<'));
            prop_assert_eq!(message["blocks"].is_null(), plain);
        }
    }
}

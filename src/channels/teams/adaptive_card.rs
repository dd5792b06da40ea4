//! A card as a Teams message. All text goes in text runs, where Teams reads no Markdown.

use linewatch_core::message::{Card, Line};
use linewatch_core::transit::text;
use serde_json::{Value, json};

use crate::channels::buttons::INCIDENT_BUTTONS;
use crate::channels::fit;

/// Teams allows 28 KB, counted after it has wrapped the card, and silently drops a larger one.
const MAX_BYTES: usize = 18_000;
/// Later versions fail in Workflows.
const VERSION: &str = "1.4";
const SUMMARY_CHARS: usize = 150;
/// With these, a reply and a form stay within the 40,000 UTF-16 units that a bot may send.
const REPLY_CHARS: usize = 7000;
const REPLY_LINES: usize = 120;

/// For a Workflows webhook. A flow posts nothing but cards, so even plain text is one.
pub fn render(card: &Card, plain: bool) -> Value {
    let render = |card: &Card| {
        if plain {
            message(card.to_string().lines().map(paragraph).collect())
        } else {
            rich(card, Vec::new())
        }
    };
    fit::within(card, render, fits)
}

/// Either a card or `text`. Given both, Teams would split the message and give no id for it.
pub fn render_for_bot(card: &Card, plain: bool) -> Value {
    let render = |card: &Card| {
        if plain {
            return json!({"type": "message", "textFormat": "plain", "text": card.to_string()});
        }
        let buttons = card.incident.as_deref().map(incident_buttons);
        with_summary(rich(card, buttons.unwrap_or_default()), &card.summary())
    };
    fit::within(card, render, fits)
}

/// The answer to a command: `reply` word for word, and then any other elements.
pub fn render_reply(reply: &str, elements: Vec<Value>) -> Value {
    let reply = text::shorten(reply, REPLY_CHARS);
    let mut lines: Vec<String> = reply.lines().map(fit::printable).collect();
    if lines.len() > REPLY_LINES {
        lines.truncate(REPLY_LINES);
        lines.push("…".to_owned());
    }
    lines.retain(|line| !line.is_empty());
    let mut body: Vec<Value> = lines.iter().map(|line| paragraph(line)).collect();
    body.extend(elements);
    with_summary(message(body), lines.first().map_or("", String::as_str))
}

/// The summary is the text that a phone shows.
fn with_summary(message: Value, summary: &str) -> Value {
    with(message, "summary", text::shorten(summary, SUMMARY_CHARS))
}

fn incident_buttons(incident: &str) -> Vec<Value> {
    let buttons =
        INCIDENT_BUTTONS.map(|(title, verb, _)| button(title, verb, json!({"incident": incident})));
    buttons.into()
}

/// Old clients fall back to `Action.Submit`, which has no verb of its own, so the data repeats it.
pub fn button(title: &str, verb: &str, data: Value) -> Value {
    let data = with(data, "verb", verb);
    let fallback = json!({"type": "Action.Submit", "title": title, "data": data});
    json!({
        "type": "Action.Execute",
        "title": title,
        "verb": verb,
        "data": data,
        "fallback": fallback,
    })
}

fn fits(message: &Value) -> bool {
    message.to_string().len() <= MAX_BYTES
}

fn rich(card: &Card, buttons: Vec<Value>) -> Value {
    let mut body = vec![block(vec![with(bold(&card.heading()), "size", "Medium")])];
    body.extend(card.lines.iter().map(briefing_line));
    let lines = card.paragraphs.iter().flat_map(|text| text.lines());
    body.extend(lines.map(paragraph));
    let in_text = card.links.labelled().take(card.links.in_text.len());
    body.extend(in_text.map(|labelled| block(vec![link(labelled)])));
    if !card.facts.is_empty() {
        let facts = with(run(&card.facts.join(" · ")), "isSubtle", true);
        body.push(block(vec![with(facts, "size", "Small")]));
    }
    let details = card.links.details.as_deref().map(open_url);
    let actions: Vec<Value> = details.into_iter().chain(buttons).collect();
    if !actions.is_empty() {
        body.push(json!({"type": "ActionSet", "actions": actions}));
    }
    message(body)
}

fn briefing_line(line: &Line) -> Value {
    let mut runs = vec![
        bold(&format!("{} {}", line.tone.symbol(), line.title)),
        run(&format!(" — {} ", line.text_and_detail())),
    ];
    for (index, labelled) in line.links.labelled().enumerate() {
        runs.extend((index > 0).then(|| run(" · ")));
        runs.push(link(labelled));
    }
    block(runs)
}

fn link((label, url): (&str, &str)) -> Value {
    let coloured = with(run(label), "color", "Accent");
    with(coloured, "selectAction", open_url(url))
}

fn message(body: Vec<Value>) -> Value {
    let card = json!({
        "type": "AdaptiveCard",
        "version": VERSION,
        "msteams": {"width": "Full"},
        "body": body,
    });
    let attachment = json!({
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": null,
        "content": card,
    });
    json!({"type": "message", "attachments": [attachment]})
}

fn paragraph(text: &str) -> Value {
    block(vec![run(text)])
}

fn block(runs: Vec<Value>) -> Value {
    json!({"type": "RichTextBlock", "spacing": "Small", "inlines": runs})
}

fn run(text: &str) -> Value {
    // Even a run expands {{DATE(..)}} and {{TIME(..)}}, unless a zero-width space parts the braces.
    json!({"type": "TextRun", "text": text.replace('{', "{\u{200b}")})
}

fn bold(text: &str) -> Value {
    with(run(text), "weight", "Bolder")
}

fn open_url(url: &str) -> Value {
    json!({"type": "Action.OpenUrl", "title": "Details", "url": url})
}

fn with(mut element: Value, key: &str, value: impl Into<Value>) -> Value {
    element[key] = value.into();
    element
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::channels::samples;

    #[test]
    fn a_card_as_an_adaptive_card() {
        insta::assert_snapshot!("card", format!("{:#}", render(&samples::delay(), false)));
    }

    #[test]
    fn the_longest_reply_leaves_room_for_a_form() {
        for line in ["{".repeat(57), "🚆".repeat(57), "x".into()] {
            let reply = render_reply(&format!("{line}\n").repeat(5000), Vec::new()).to_string();
            assert!(reply.encode_utf16().count() < 27_000 && reply.contains('…'));
        }
    }

    proptest! {
        #![proptest_config(linewatch_core::fixtures::seeded(48))]

        #[test]
        fn any_card_fits_with_every_line_and_nothing_to_expand(
            card in samples::bulky_card(),
            plain: bool,
        ) {
            prop_assert!(fits(&render_for_bot(&card, plain)));
            let request = render(&card, plain).to_string();
            prop_assert!(request.len() <= MAX_BYTES);
            prop_assert_eq!(request.matches('⛔').count(), card.lines.len());
            prop_assert_eq!(request.find("{{"), None);
            prop_assert_eq!(request.find(r#""text":"""#), None);
        }
    }
}

//! A card as a Teams message. All text goes in text runs, the one place where Teams reads no Markdown.

use serde_json::{Value, json};

use crate::channels::fit;
use crate::message::{Card, Line};

/// Teams allows 28 KB, counted after it has wrapped the card, and drops a larger one without telling us.
const MAX_BYTES: usize = 18_000;
/// Later versions fail in Workflows.
const VERSION: &str = "1.4";

pub fn render(card: &Card, plain: bool) -> Value {
    fit::within(card, if plain { text_only } else { rich }, |message| message.to_string().len() <= MAX_BYTES)
}

/// A flow posts nothing but cards, so even plain text is one.
fn text_only(card: &Card) -> Value {
    message(card.to_string().lines().map(|line| block(vec![run(line)])).collect())
}

fn rich(card: &Card) -> Value {
    let mut body = vec![block(vec![with(bold(&card.heading()), "size", "Medium")])];
    body.extend(card.lines.iter().map(briefing_line));
    body.extend(card.paragraphs.iter().map(|paragraph| block(vec![run(paragraph)])));
    if !card.facts.is_empty() {
        let facts = with(run(&card.facts.join(" · ")), "isSubtle", true);
        body.push(block(vec![with(facts, "size", "Small")]));
    }
    body.extend(card.link.iter().map(|url| json!({"type": "ActionSet", "actions": [open(url)]})));
    message(body)
}

fn briefing_line(line: &Line) -> Value {
    let mut runs = vec![bold(&format!("{} {}", line.tone.symbol(), line.title)), run(&format!(" — {} ", line.text))];
    runs.extend(line.link.iter().map(|url| with(with(run("Details"), "color", "Accent"), "selectAction", open(url))));
    block(runs)
}

fn message(body: Vec<Value>) -> Value {
    let card = json!({"type": "AdaptiveCard", "version": VERSION, "msteams": {"width": "Full"}, "body": body});
    let attachment =
        json!({"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card});
    json!({"type": "message", "attachments": [attachment]})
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

fn open(url: &str) -> Value {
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

    proptest! {
        #![proptest_config(crate::fixtures::seeded(48))]

        #[test]
        fn any_card_fits_with_every_line_and_nothing_to_expand(card in samples::bulky_card(), plain: bool) {
            let request = render(&card, plain).to_string();
            prop_assert!(request.len() <= MAX_BYTES);
            prop_assert_eq!(request.matches('⛔').count(), card.lines.len());
            prop_assert_eq!(request.find("{{"), None);
            prop_assert_eq!(request.find(r#""text":"""#), None);
        }
    }
}

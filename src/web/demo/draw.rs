//! Block Kit messages and Adaptive Cards as HTML, as far as linewatch uses them.

use maud::{Markup, html};
use serde_json::Value;

pub fn block_kit(message: &Value) -> Markup {
    html! {
        @if message["blocks"].is_null() {
            p { (html_escape::decode_html_entities(text(message))) }
        }
        @for block in items(&message["blocks"]) {
            @match block["type"].as_str() {
                Some("rich_text") => @for section in items(&block["elements"]) {
                    p { @for run in items(&section["elements"]) { (slack_run(run)) } }
                },
                Some("context") => p.subtle {
                    @for element in items(&block["elements"]) { (text(element)) }
                },
                _ => {},
            }
        }
    }
}

pub fn adaptive_card(message: &Value) -> Markup {
    html! {
        @for element in items(&message["attachments"][0]["content"]["body"]) {
            @match element["type"].as_str() {
                Some("RichTextBlock") => p {
                    @for run in items(&element["inlines"]) { (teams_run(run)) }
                },
                Some("ActionSet") => p.card-actions {
                    @for action in items(&element["actions"]) {
                        (link(&action["url"], action["title"].as_str().unwrap_or_default()))
                    }
                },
                _ => {},
            }
        }
    }
}

fn slack_run(run: &Value) -> Markup {
    html! {
        @if run["style"]["bold"] == true { strong { (text(run)) } }
        @else { (link(&run["url"], text(run))) }
    }
}

fn teams_run(run: &Value) -> Markup {
    html! {
        @if run["weight"] == "Bolder" { strong { (text(run)) } }
        @else if run["isSubtle"] == true { span.subtle { (text(run)) } }
        @else { (link(&run["selectAction"]["url"], text(run))) }
    }
}

/// Only the label, unless `url` is a web address.
fn link(url: &Value, label: &str) -> Markup {
    let is_web = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
    match url.as_str().filter(is_web) {
        Some(url) => html! { a href=(url) rel="noreferrer" { (label) } },
        None => html! { (label) },
    }
}

fn text(object: &Value) -> &str {
    object["text"].as_str().unwrap_or_default()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn markup_in_a_payload_stays_text_and_only_web_addresses_are_links() {
        let run =
            json!({"text": "<i>", "url": "javascript:x", "selectAction": {"url": "javascript:x"}});
        let slack = json!({"blocks": [{"type": "rich_text", "elements": [{"elements": [run]}]}]});
        let card = json!({"body": [{"type": "RichTextBlock", "inlines": [run]}]});
        let teams = json!({"attachments": [{"content": card}]});

        for drawn in [
            block_kit(&slack),
            block_kit(&json!({"text": "&lt;i&gt;"})),
            adaptive_card(&teams),
        ] {
            assert_eq!(drawn.into_string(), "<p>&lt;i&gt;</p>");
        }
    }
}

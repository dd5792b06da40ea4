//! What `/demo` shows.

use linewatch_core::conversation::Button;
use linewatch_core::transit::Zone;
use maud::{Markup, html};
use serde_json::Value;

use super::draw::{adaptive_card, block_kit};
use super::inbox::{Demo, Post, Thread};
use crate::web::Root;

const EXAMPLES: [&str; 6] = [
    "Ellery Central to Land's Edge every day",
    "is my train ok?",
    "off tomorrow",
    "quieter",
    "undo",
    "help",
];

pub fn body(root: &Root, demo: &Demo, zone: &Zone) -> Markup {
    let waiting = "The first alert is a few seconds away.";
    let slack = conversation("slack", &demo.slack.latest(4), block_kit, zone, waiting);
    let teams = conversation("teams", &demo.teams.latest(5), adaptive_card, zone, waiting);
    let waiting = "Answers and your own alerts arrive here.";
    let direct = conversation("direct", &demo.direct.latest(6), block_kit, zone, waiting);
    html! {
        div.demo {
            h1 { "Hear only about your own ride" }
            p.intro {
                "Three invented operators are having a bad morning. "
                "linewatch reads their feeds, sees " a href=(root.link("/")) { "every incident" }
                ", and tells this office about its three lines: "
                "Harbour Line, Coast Line and Crosstown Bus. "
                a href="#try" { "Add your own ride." }
                noscript { " " a href=(root.link("/demo")) { "Reload" } " for new messages." }
            }
            p #stopped role="alert" hidden {
                "The demo has stopped. Start it again with " code { "linewatch demo" } "."
            }
            div.panes {
                section.pane.slack {
                    h2 { "Slack " small { "a thread per incident" } }
                    (slack)
                }
                section.pane.teams {
                    h2 { "Teams " small { "a card per change" } }
                    (teams)
                }
                section.pane.slack #try {
                    h2 { "Try it " small { "your direct messages in Slack" } }
                    (command_box())
                    (direct)
                }
            }
            p.subtle {
                "These are the payloads that linewatch really sent, to stand-ins on this machine, "
                "with the latest on top. Slack and Teams draw them a little differently."
            }
        }
    }
}

/// A form with no `action` is posted to the page itself.
fn command_box() -> Markup {
    html! {
        form.command method="post" {
            label for="typed" { "Message" }
            input #typed name="text" maxlength="500" autocomplete="off"
                autocapitalize="none" placeholder="Where do you ride?";
            button { "Send" }
        }
        form.examples method="post" aria-label="Examples" {
            @for example in EXAMPLES { button name="text" value=(example) { (example) } }
        }
    }
}

fn buttons(buttons: &[Button]) -> Markup {
    html! {
        @for each in buttons {
            form.examples.choice method="post" {
                input type="hidden" name="pressed" value=(each.value);
                button name="text" value=(each.label) { (each.label) }
            }
        }
    }
}

fn conversation(
    id: &str,
    threads: &[Thread],
    draw: fn(&Value) -> Markup,
    zone: &Zone,
    if_empty: &str,
) -> Markup {
    let message = |post: &Post, is_edited: bool| {
        html! {
            div.sender {
                b { "linewatch" } " "
                span.subtle {
                    (zone.local(post.at).strftime("%H:%M:%S"))
                    @if is_edited { " (edited)" }
                }
            }
            (draw(&post.payload))
        }
    };
    html! {
        div.conversation id=(id) {
            @if threads.is_empty() { p.subtle { (if_empty) } }
            @for thread in threads {
                article.message {
                    @if let Some(exchange) = &thread.exchange { p { kbd { (exchange.typed) } } }
                    (message(&thread.first, thread.is_edited))
                    @if let Some(exchange) = &thread.exchange { (buttons(&exchange.buttons)) }
                    @for reply in &thread.replies { div.reply { (message(reply, false)) } }
                }
            }
        }
    }
}

//! How Slack reads a message or a view: the limits of Block Kit, what is shown, and who is pinged.

use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::inbox::{Message, objects_in};

const MAX_BLOCKS: usize = 50;
const MAX_VIEW_BLOCKS: usize = 100;
/// Slack does not document this one. It has been seen to refuse a little over 11,000 characters.
const MAX_SERIALISED_BLOCKS: usize = 11_000;
/// Slack's limit for an edit. Any message that we post may be edited later.
const MAX_TEXT: usize = 4_000;

const EXPLICIT_MENTIONS: [&str; 5] = ["<@", "<!here", "<!channel", "<!everyone", "<!subteam"];
const BARE_MENTIONS: [&str; 3] = ["@here", "@channel", "@everyone"];

/// Slack's error code, and the detail behind it.
pub type Invalid = (&'static str, String);

/// Reads the `text` and `blocks` of a post, an edit or an incoming webhook's request.
pub fn read(payload: &Value) -> Result<Message, Invalid> {
    // Slack takes blocks without text, but then a phone's notification says nothing.
    let text = payload["text"].as_str().unwrap_or_default();
    if text.trim().is_empty() {
        return Err(("no_text", "the top-level text is empty".to_owned()));
    }
    if length(text) > MAX_TEXT {
        return Err((
            "msg_too_long",
            format!("the top-level text has {} characters", length(text)),
        ));
    }
    let blocks = &payload["blocks"];
    if !blocks.is_null() {
        check_blocks(blocks, MAX_BLOCKS).map_err(|why| ("invalid_blocks", why))?;
    }
    if length(&blocks.to_string()) > MAX_SERIALISED_BLOCKS {
        return Err((
            "msg_blocks_too_long",
            "the blocks are too long in all".to_owned(),
        ));
    }

    if !blocks.is_null() {
        dump(&json!({"blocks": blocks}));
    }
    Ok(Message::for_people(
        shown(&json!([{"text": text}, blocks])),
        pings(payload),
        payload.clone(),
    ))
}

/// All the text in some blocks or a view.
pub fn shown(value: &Value) -> String {
    let texts: Vec<&str> = objects_in(value)
        .into_iter()
        .filter_map(|object| object["text"].as_str())
        .collect();
    texts
        .join("\n")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

/// `kind` is "modal" or "home".
pub fn check_view(view: &Value, kind: &str) -> Result<(), String> {
    if view["type"] != kind {
        return Err(format!("the view's type is {}, not {kind}", view["type"]));
    }
    check_blocks(&view["blocks"], MAX_VIEW_BLOCKS)?;
    if kind == "modal" {
        let has_input = objects_in(view)
            .iter()
            .any(|block| block["type"] == "input");
        for (key, is_required) in [("title", true), ("submit", has_input), ("close", false)] {
            if is_required || view.get(key).is_some() {
                check_plain_text(&view[key], 24).map_err(|why| format!("{key}: {why}"))?;
            }
        }
    }
    for (key, max) in [("private_metadata", 3_000), ("callback_id", 255)] {
        view.get(key)
            .filter(|value| *value != "")
            .map_or(Ok(()), |value| check_string(value, key, max))?;
    }
    dump(view);
    Ok(())
}

pub fn check_options(options: &Value, min: usize, max: usize) -> Result<(), String> {
    let options = list(options, "options", min, max)?;
    check_unique(options, "value")?;
    options.iter().try_for_each(|option| {
        check_text(&option["text"], 75)?;
        check_string(&option["value"], "an option's value", 150)
    })
}

/// Keeps what was accepted, for `.ci/checks/slack-sdk` to show to Slack's own code.
fn dump(accepted: &Value) {
    if let Some(folder) = env::var_os("LINEWATCH_SLACK_DUMP") {
        let text = accepted.to_string();
        let name = format!("{:016x}.json", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        fs::write(Path::new(&folder).join(name), text).unwrap();
    }
}

fn pings(payload: &Value) -> bool {
    let mentions = |text: &Value, links_names: bool| {
        let has_any = |forms: &[&str]| {
            text.as_str()
                .is_some_and(|text| forms.iter().any(|form| text.contains(form)))
        };
        has_any(&EXPLICIT_MENTIONS) || (links_names && has_any(&BARE_MENTIONS))
    };
    let links_names =
        payload["link_names"] == true || payload["link_names"] == 1 || payload["parse"] == "full";
    mentions(&payload["text"], links_names)
        || objects_in(&payload["blocks"])
            .into_iter()
            .any(|object| match object["type"].as_str() {
                Some("mrkdwn") => mentions(&object["text"], object["verbatim"] != true),
                Some("broadcast" | "user" | "usergroup") => true,
                _ => false,
            })
}

fn check_blocks(blocks: &Value, max: usize) -> Result<(), String> {
    let blocks = list(blocks, "blocks", 0, max)?;
    check_unique(blocks, "block_id")?;
    blocks.iter().try_for_each(check_block)
}

fn check_block(block: &Value) -> Result<(), String> {
    match block["type"].as_str() {
        Some("divider") => Ok(()),
        Some("header") => check_plain_text(&block["text"], 150),
        Some("section") => check_section(block),
        Some("context") => list(&block["elements"], "context elements", 1, 10)?
            .iter()
            .try_for_each(|element| check_text(element, 3_000)),
        Some("actions") => {
            let elements = list(&block["elements"], "actions", 1, 25)?;
            check_unique(elements, "action_id")?;
            elements.iter().try_for_each(check_element)
        }
        Some("input") => {
            check_plain_text(&block["label"], 2_000)?;
            block
                .get("hint")
                .map_or(Ok(()), |hint| check_plain_text(hint, 2_000))?;
            check_element(&block["element"])
        }
        Some("rich_text") => {
            list(&block["elements"], "rich text elements", 1, usize::MAX)?;
            let has_empty_run = objects_in(block)
                .iter()
                .any(|element| element["text"] == "");
            if has_empty_run {
                Err("rich text has an empty run".to_owned())
            } else {
                Ok(())
            }
        }
        _ => Err(format!("unknown block type {}", block["type"])),
    }
}

fn check_section(section: &Value) -> Result<(), String> {
    if !section["text"].is_null() || section["fields"].is_null() {
        check_text(&section["text"], 3_000)?;
    }
    if !section["fields"].is_null() {
        list(&section["fields"], "fields", 1, 10)?
            .iter()
            .try_for_each(|field| check_text(field, 2_000))?;
    }
    section.get("accessory").map_or(Ok(()), check_element)
}

fn check_element(element: &Value) -> Result<(), String> {
    match element["type"].as_str() {
        Some("button") => check_plain_text(&element["text"], 75)?,
        Some("static_select" | "multi_static_select") => check_choices(element, 100)?,
        Some("checkboxes" | "radio_buttons") => check_choices(element, 10)?,
        Some("external_select" | "multi_external_select" | "plain_text_input" | "timepicker") => {}
        _ => return Err(format!("unknown element type {}", element["type"])),
    }
    element
        .get("placeholder")
        .map_or(Ok(()), |placeholder| check_plain_text(placeholder, 150))?;
    if let Some(confirm) = element.get("confirm") {
        for (key, max) in [("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)] {
            check_text(&confirm[key], max)?;
        }
    }
    for (key, max) in [("action_id", 255), ("value", 2_000), ("url", 3_000)] {
        element
            .get(key)
            .map_or(Ok(()), |value| check_string(value, key, max))?;
    }
    Ok(())
}

fn check_choices(element: &Value, max: usize) -> Result<(), String> {
    check_options(&element["options"], 1, max)?;
    let listed = element["options"].as_array().unwrap();
    let mut initial = element["initial_options"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(element.get("initial_option"));
    initial
        .find(|option| !listed.contains(option))
        .map_or(Ok(()), |option| Err(format!("{option} is not listed")))
}

fn check_plain_text(object: &Value, max: usize) -> Result<(), String> {
    if object["type"] != "plain_text" {
        return Err(format!("{object} must be plain_text"));
    }
    check_text(object, max)
}

fn check_text(object: &Value, max: usize) -> Result<(), String> {
    let foreign_key = match object["type"].as_str() {
        Some("plain_text") => "verbatim",
        Some("mrkdwn") => "emoji",
        _ => return Err(format!("{object} is not a text object")),
    };
    if object.get(foreign_key).is_some() {
        return Err(format!("{} does not take {foreign_key}", object["type"]));
    }
    check_string(&object["text"], "text", max)
}

fn check_string(value: &Value, name: &str, max: usize) -> Result<(), String> {
    match value.as_str().map_or(0, length) {
        found if (1..=max).contains(&found) => Ok(()),
        found => Err(format!("{name} has {found} characters, not 1 to {max}")),
    }
}

fn check_unique(items: &[Value], key: &str) -> Result<(), String> {
    let mut seen = HashSet::new();
    for id in items.iter().filter_map(|item| item.get(key)) {
        check_string(id, key, 255)?;
        if !seen.insert(id.as_str()) {
            return Err(format!("{key} {id} is used twice"));
        }
    }
    Ok(())
}

fn list<'a>(value: &'a Value, name: &str, min: usize, max: usize) -> Result<&'a [Value], String> {
    match value.as_array() {
        Some(items) if (min..=max).contains(&items.len()) => Ok(items),
        _ => Err(format!("{name} must be a list of {min} to {max}")),
    }
}

/// Slack does not say what a character is, so this takes the strictest likely unit.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

#[test]
fn the_stand_in_notices_pings_and_broken_blocks() {
    let section = |text: Value| {
        read(&json!({"text": "Delays", "blocks": [{"type": "section", "text": text}]}))
    };

    let text_pings = |text: &str| read(&json!({"text": text})).unwrap().pings;
    let block_pings = |text: Value| section(text).unwrap().pings;

    assert!(text_pings("<!channel>"));
    assert!(!text_pings("&lt;!channel&gt; @here"));
    assert!(block_pings(json!({"type": "mrkdwn", "text": "@here"})));
    assert!(!block_pings(
        json!({"type": "mrkdwn", "text": "@here", "verbatim": true})
    ));
    assert!(!block_pings(
        json!({"type": "plain_text", "text": "<!channel>"})
    ));

    assert!(section(json!({"type": "plain_text", "text": ""})).is_err());
    assert!(section(json!({"type": "plain_text", "text": "x".repeat(3_001)})).is_err());
}

#[test]
fn the_stand_in_notices_broken_views() {
    let plain = |text: &str| json!({"type": "plain_text", "text": text});
    let select =
        json!({"type": "static_select", "options": [{"text": plain("Red"), "value": "red"}]});
    let input = json!({"type": "input", "label": plain("Route"), "element": select});
    let good = json!({
        "type": "modal", "title": plain("Subscribe"), "submit": plain("Save"), "blocks": [input],
    });
    assert_eq!(check_view(&good, "modal"), Ok(()));

    for (pointer, bad) in [
        ("/type", json!("home")),
        ("/title", plain(&"x".repeat(25))),
        ("/submit", Value::Null),
        ("/blocks/0/element/options", json!([])),
        ("/blocks/0/element/options/0/text", plain(&"x".repeat(76))),
    ] {
        let mut view = good.clone();
        *view.pointer_mut(pointer).unwrap() = bad;
        assert!(check_view(&view, "modal").is_err(), "{pointer}");
    }
}

//! A strict stand-in for a Teams Workflows webhook, and how Teams reads an Adaptive Card.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::SECRET;
use super::endpoint::Refusal;
use super::http::{Reply, Request};
use super::inbox::{Message, objects_in};
use super::rate_limit::RateLimit;
use super::webhook::Webhook;

const PATH: &str =
    "/powerautomate/automations/direct/workflows/0a1b2c/triggers/manual/paths/invoke";
/// The cap is 28 KB after Teams has wrapped the card, which a request of 24,453 bytes has been seen
/// to exceed.
const MAX_REQUEST_BYTES: usize = 24_000;
/// Later versions have been seen to fail in Workflows.
const VERSIONS: [&str; 5] = ["1.0", "1.1", "1.2", "1.3", "1.4"];

impl Webhook {
    pub fn teams() -> Self {
        let query = format!("api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={SECRET}");
        let mut limit = RateLimit::teams_flow();
        Self::start(
            "teams-webhook",
            &format!("{PATH}?{query}"),
            move |request, inbox| {
                if request.path != PATH || request.query != query {
                    return Err(Refusal::new(
                        error(401, "AuthorizationFailed"),
                        "not the flow's URL, byte for byte",
                    ));
                }
                if request.header("authorization").is_some() {
                    return Err(Refusal::new(
                        error(401, "AuthorizationFailed"),
                        "an open flow takes no Authorization",
                    ));
                }
                // Teams answers 202 once a run is queued. Whatever goes wrong from here on, the
                // sender is not told.
                let queued = Reply::status(202);
                let message =
                    read_request(request).map_err(|why| Refusal::new(queued.clone(), why))?;
                limit
                    .admit()
                    .map_err(|refusal| Refusal::new(queued.clone(), refusal.why))?;
                inbox.push(message);
                Ok(queued)
            },
        )
    }
}

pub fn error(status: u16, code: &str) -> Reply {
    Reply::status(status).json(&json!({"error": {"code": code, "message": "The request failed."}}))
}

fn read_request(request: &Request) -> Result<Message, String> {
    if request.body.len() > MAX_REQUEST_BYTES {
        return Err(format!("the request has {} bytes", request.body.len()));
    }
    let payload = request.json()?;
    let Some([attachment]) = payload["attachments"].as_array().map(Vec::as_slice) else {
        return Err("expected exactly one attachment".to_owned());
    };
    if payload["type"] != "message"
        || attachment["contentType"] != "application/vnd.microsoft.card.adaptive"
    {
        return Err("expected a message with an Adaptive Card".to_owned());
    }
    let card = &attachment["content"];
    if objects_in(card)
        .iter()
        .any(|element| element["type"] == "Action.Execute")
    {
        return Err("a flow has no bot to answer a button".to_owned());
    }
    let text = read_card(card)?;
    let pings = objects_in(&card["msteams"])
        .iter()
        .any(|entity| entity["type"] == "mention");
    Ok(Message::for_people(text, pings, payload))
}

/// Checks a card and returns the text that it shows. A card that passes is saved in
/// `$LINEWATCH_CARD_DUMP`, if that is set, for `.ci/checks/adaptive-cards`.
pub fn read_card(card: &Value) -> Result<String, String> {
    if card["type"] != "AdaptiveCard" || !VERSIONS.iter().any(|version| card["version"] == *version)
    {
        return Err("expected an AdaptiveCard of version 1.4 or lower".to_owned());
    }
    let mut lines = read_elements(&card["body"])?;
    if let Some(actions) = card.get("actions").filter(|actions| **actions != json!([])) {
        lines.extend(read_elements(actions)?);
    }
    if let Some(folder) = env::var_os("LINEWATCH_CARD_DUMP") {
        let name = format!("{:016x}.json", fastrand::u64(..));
        fs::write(Path::new(&folder).join(name), card.to_string()).unwrap();
    }
    Ok(lines.join("\n"))
}

fn read_elements(elements: &Value) -> Result<Vec<String>, String> {
    non_empty_list(elements)?.iter().map(read_element).collect()
}

fn read_element(element: &Value) -> Result<String, String> {
    let children = |key: &str, separator: &str| Ok(read_elements(&element[key])?.join(separator));
    match element["type"].as_str() {
        Some("TextBlock" | "TextRun") => string(element, "text"),
        Some("RichTextBlock") => children("inlines", ""),
        Some("Container" | "Column") => children("items", "\n"),
        Some("ColumnSet") => children("columns", "\n"),
        Some("ActionSet") => children("actions", "\n"),
        Some("FactSet") => non_empty_list(&element["facts"])?
            .iter()
            .map(|fact| {
                Ok(format!(
                    "{} {}\n",
                    string(fact, "title")?,
                    string(fact, "value")?
                ))
            })
            .collect(),
        Some("Action.OpenUrl") => match string(element, "url")?.split_once("://") {
            Some(("http" | "https", _)) => string(element, "title"),
            _ => Err(format!("{} is not a web link", element["url"])),
        },
        Some("Action.Execute") if element["fallback"]["type"] == "Action.Submit" => {
            string(element, "title")
        }
        Some("Input.Text" | "Input.ChoiceSet") => {
            string(element, "id").and(string(element, "label"))
        }
        Some("Input.Toggle") => string(element, "id").and(string(element, "title")),
        _ => Err(format!("unknown element type {}", element["type"])),
    }
}

fn non_empty_list(value: &Value) -> Result<&Vec<Value>, String> {
    value
        .as_array()
        .filter(|items| !items.is_empty())
        .ok_or_else(|| format!("{value} is not a list of elements"))
}

fn string(element: &Value, key: &str) -> Result<String, String> {
    let text = element[key].as_str().filter(|text| !text.is_empty());
    text.map(str::to_owned)
        .ok_or_else(|| format!("{element} has no {key}"))
}

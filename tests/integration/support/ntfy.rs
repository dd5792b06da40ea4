//! A strict stand-in for an ntfy server with one protected topic.

use serde_json::{Value, json};

use super::endpoint::Refusal;
use super::http::{Reply, Request};
use super::inbox::Message;
use super::rate_limit::RateLimit;
use super::webhook::Webhook;

pub const TOPIC: &str = "commute-s3cr3t";
pub const TOKEN: &str = "tk_s3cr3t";
const FIELDS: [&str; 6] = [
    "topic",
    "message",
    "title",
    "priority",
    "click",
    "sequence_id",
];

impl Webhook {
    pub fn ntfy() -> Self {
        let mut limit = RateLimit::ntfy_client();
        Self::start("ntfy", &format!("/{TOPIC}"), move |request, inbox| {
            if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) {
                return Err(Refusal::new(error(40301), "not the topic's token"));
            }
            let message = read(request).map_err(|why| Refusal::new(error(40000), why))?;
            limit.admit()?;
            inbox.push(message);
            Ok(Reply::status(200).json(&json!({"id": "hwQ2YpKdmg", "topic": TOPIC})))
        })
    }
}

/// It has no `Retry-After`, and names the topic, as a proxy's answer might.
pub fn error(code: u16) -> Reply {
    let body = json!({"code": code, "http": code / 100, "error": format!("not for {TOPIC}")});
    Reply::status(code / 100).json(&body)
}

fn read(request: &Request) -> Result<Message, String> {
    let payload = request.json()?;
    let text = |key| payload[key].as_str().unwrap_or_default();
    let is_id = |id: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        (1..=64).contains(&id.len()) && id.chars().all(is_allowed)
    };
    let mut keys = payload.as_object().into_iter().flat_map(|it| it.keys());
    let is_link = |link: &Value| link.as_str().is_some_and(|it| it.starts_with("http"));
    let rules = [
        (
            request.path == "/",
            "JSON is shown as text, except at the root",
        ),
        (request.body.len() < 8192, "the request is too large"),
        (
            keys.all(|key| FIELDS.contains(&key.as_str())),
            "an unknown field",
        ),
        (text("topic") == TOPIC, "another topic"),
        (
            (1..=4095).contains(&text("message").len()),
            "the message's length",
        ),
        (
            !text("title").contains(['\r', '\n']),
            "a title of two lines",
        ),
        (!text("title").contains("=?"), "the title would be decoded"),
        (
            matches!(payload["priority"].as_u64(), Some(1..=5)),
            "the priority",
        ),
        (is_id(text("sequence_id")), "the sequence_id"),
        (payload.get("click").is_none_or(is_link), "not a web link"),
    ];
    if let Some((_, why)) = rules.iter().find(|(is_kept, _)| !is_kept) {
        return Err((*why).to_owned());
    }
    let shown = format!("{}\n{}", text("title"), text("message"));
    Ok(Message {
        id: Some(text("sequence_id").to_owned()),
        ..Message::for_people(shown, false, payload.clone())
    })
}

//! What a request from Teams says: who, where, and what happened. Pure.

use std::sync::LazyLock;

use jiff::Timestamp;
use linewatch_core::conversation::Speaker;
use linewatch_core::transit::{Zone, text};
use regex::Regex;
use serde_json::Value;

use crate::chat::{Caller, event_time};
use crate::config::{SecretUrl, Target};
use crate::store::{Origin, Removed, StoredDestination};

const MAX_ID_BYTES: usize = 500;
const MAX_NAME_CHARS: usize = 80;

pub struct Activity {
    pub tenant: String,
    pub service_url: SecretUrl,
    /// The same on a retry.
    pub key: Option<String>,
    /// The chat, or the thread in a channel.
    pub answer_in: String,
    /// The sender's name, as others see it.
    pub sender_name: String,
    pub caller: Caller,
    pub event: Event,
    pub at: Timestamp,
    /// Whether Teams expects a body in our acknowledgement, as it does for a button.
    pub is_invoke: bool,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Typed(String),
    /// A card's data and inputs. A client can forge them, so they never decide who or where.
    Pressed(Value),
    Installed,
    /// With Teams' own word for it.
    Removed(Removed, &'static str),
    Restored(Removed),
    TeamGoneForGood,
    Other,
}

impl Activity {
    pub fn read(body: &Value, service_url: SecretUrl) -> Option<Self> {
        let conversation = &body["conversation"];
        let data = &body["channelData"];
        let event = event(body);
        let tenant = id(&conversation["tenantId"]).or(id(&data["tenant"]["id"]))?;
        let tenant = tenant.to_lowercase();

        // Whoever installs the bot in a team chooses the channel that it starts in.
        let chosen_channel = match event {
            Event::Installed => id(&data["settings"]["selectedChannel"]["id"]),
            _ => None,
        };
        let answer_in = chosen_channel.or(id(&conversation["id"]))?;
        // A thread's id is its channel's id, a semicolon and its first message's id.
        let without_thread = answer_in.split(';').next();
        let channel_or_chat = chosen_channel
            .or(id(&data["channel"]["id"]))
            .or(without_thread)?;
        let workspace = id(&data["team"]["id"]).unwrap_or(channel_or_chat);

        let is_personal = conversation["conversationType"] == "personal";
        let sender = id(&body["from"]["id"]).unwrap_or_default();
        let caller = Caller {
            destination: StoredDestination {
                id: format!("teams:{tenant}:{channel_or_chat}"),
                origin: Origin::Chat,
                workspace: Some(workspace.to_owned()),
                target: Target::Teams {
                    conversation: channel_or_chat.to_owned(),
                    service_url: Some(service_url.clone()),
                },
            },
            person: format!("teams:{tenant}:{sender}"),
            speaker: Speaker {
                is_personal,
                zone: timezone(body).filter(|_| is_personal),
                // Elsewhere the bot hears only messages that mention it.
                prefix: if is_personal { "" } else { "@linewatch " },
                is_guided: false,
            },
        };
        let stated = id(&body["timestamp"]).and_then(|it| it.parse().ok());
        Some(Self {
            at: event_time(stated, Timestamp::now()),
            key: id(&body["id"]).map(|activity| format!("teams {tenant} {answer_in} {activity}")),
            answer_in: answer_in.to_owned(),
            sender_name: text::shorten(
                id(&body["from"]["name"]).unwrap_or("Someone"),
                MAX_NAME_CHARS,
            ),
            is_invoke: body["type"] == "invoke",
            tenant,
            service_url,
            caller,
            event,
        })
    }
}

fn timezone(body: &Value) -> Option<Zone> {
    let zone = |name: &Value| id(name)?.parse().ok();
    let client = items(&body["entities"]).find(|entity| entity["type"] == "clientInfo");
    zone(&body["localTimezone"]).or_else(|| zone(&client?["timezone"]))
}

fn event(body: &Value) -> Event {
    match body["type"].as_str().unwrap_or_default() {
        "message" if body["value"].is_object() => Event::Pressed(body["value"].clone()),
        "message" => Event::Typed(command_text(body)),
        "invoke" if body["name"] == "adaptiveCard/action" => {
            Event::Pressed(body["value"]["action"]["data"].clone())
        }
        // An install also sends a `conversationUpdate`. Only this one gets the welcome.
        "installationUpdate" => match body["action"].as_str().unwrap_or_default() {
            "add" | "add-upgrade" => Event::Installed,
            "remove" | "remove-upgrade" => Event::Removed(Removed::App, "installationUpdate"),
            _ => Event::Other,
        },
        "conversationUpdate" => conversation_update(body),
        _ => Event::Other,
    }
}

fn conversation_update(body: &Value) -> Event {
    let data = &body["channelData"];
    let names_channel = id(&data["channel"]["id"]).is_some();
    let has_bot = |list: &str| items(&body[list]).any(|member| is_bot(member, body));
    match data["eventType"].as_str().unwrap_or_default() {
        "teamHardDeleted" => Event::TeamGoneForGood,
        "teamDeleted" => Event::Removed(Removed::Team, "teamDeleted"),
        "teamRestored" => Event::Restored(Removed::Team),
        "channelDeleted" if names_channel => Event::Removed(Removed::Channel, "channelDeleted"),
        "channelRestored" if names_channel => Event::Restored(Removed::Channel),
        _ if has_bot("membersRemoved") => Event::Removed(Removed::App, "membersRemoved"),
        _ if has_bot("membersAdded") => Event::Restored(Removed::App),
        _ => Event::Other,
    }
}

/// It stands for a message that the person quotes. What they type has its brackets escaped.
static QUOTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<quoted\b[^<>]*>(</quoted>)?\r?\n?").expect("the pattern is valid")
});

/// What the person typed, without what they quote and their mention of the bot.
fn command_text(body: &Value) -> String {
    let sent = body["text"].as_str().unwrap_or_default();
    let mut typed = QUOTE.replace_all(sent, " ").into_owned();
    for entity in items(&body["entities"]) {
        if entity["type"] == "mention"
            && is_bot(&entity["mentioned"], body)
            && let Some(mention) = id(&entity["text"])
        {
            typed = typed.replace(mention, " ");
        }
    }
    html_escape::decode_html_entities(&typed)
        .replace('\u{a0}', " ")
        .trim()
        .to_owned()
}

fn is_bot(account: &Value, body: &Value) -> bool {
    id(&account["id"]).is_some() && account["id"] == body["recipient"]["id"]
}

/// A short string that is fit to store.
fn id(value: &Value) -> Option<&str> {
    value
        .as_str()
        .filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains(char::is_control))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_mention_of_the_bot_is_stripped() {
        let mention = |id, text| json!({"type": "mention", "mentioned": {"id": id}, "text": text});
        let body = json!({
            "type": "message",
            "recipient": {"id": "28:bot"},
            "text": "<at>Trains</at>&nbsp;why\u{a0}A &amp; <at>Bo</at>\n",
            "entities": [mention("28:bot", "<at>Trains</at>"), mention("29:bo", "<at>Bo</at>")],
        });
        assert_eq!(event(&body), Event::Typed("why A & <at>Bo</at>".into()));
    }

    #[test]
    fn a_person_who_leaves_removes_nothing() {
        let leaves = |id| {
            event(&json!({
                "type": "conversationUpdate",
                "recipient": {"id": "28:bot"},
                "membersRemoved": [{"id": id}],
            }))
        };
        assert_eq!(leaves("29:bo"), Event::Other);
        assert!(matches!(leaves("28:bot"), Event::Removed(Removed::App, _)));
    }
}

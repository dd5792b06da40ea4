//! What a request from Teams says: who, where, and what happened. Pure.

use linewatch_core::transit::text;
use serde_json::Value;

use crate::chat::Caller;
use crate::config::{SecretUrl, Target};
use crate::store::{Origin, StoredDestination};

const MAX_ID_BYTES: usize = 500;

pub struct Activity {
    pub(super) tenant: String,
    pub(super) service_url: SecretUrl,
    /// The same on a retry.
    pub(super) key: Option<String>,
    /// The chat, or the thread in a channel.
    pub(super) answer_in: String,
    pub(super) person: String,
    pub(super) caller: Caller,
    pub(super) event: Event,
    pub(super) is_invoke: bool,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Typed(String),
    /// A card's data and inputs. The client can put anything in them, so they never say who or where.
    Pressed(Value),
    Installed,
    Removed,
    ChannelDeleted,
    Other,
}

impl Activity {
    pub(super) fn read(body: &Value, service_url: SecretUrl) -> Option<Self> {
        let (conversation, data, event) =
            (&body["conversation"], &body["channelData"], event(body));
        let tenant = id(&conversation["tenantId"])
            .or(id(&data["tenant"]["id"]))?
            .to_lowercase();
        let chosen =
            id(&data["settings"]["selectedChannel"]["id"]).filter(|_| event == Event::Installed);
        let answer_in = chosen.or(id(&conversation["id"]))?;
        let place = chosen
            .or(id(&data["channel"]["id"]))
            .or(answer_in.split(';').next())?;
        let is_personal = conversation["conversationType"] == "personal";
        let client_zone = items(&body["entities"]).find(|entity| entity["type"] == "clientInfo");
        let zones = [
            Some(&body["localTimezone"]),
            client_zone.map(|entity| &entity["timezone"]),
        ];
        let caller = Caller {
            place: StoredDestination {
                id: format!("teams:{tenant}:{place}"),
                origin: Origin::Chat,
                workspace: Some(id(&data["team"]["id"]).unwrap_or(place).to_owned()),
                target: Target::Teams {
                    conversation: place.to_owned(),
                    service_url: Some(service_url.clone()),
                },
            },
            is_personal,
            timezone: zones.into_iter().find_map(|zone| id(zone?)?.parse().ok()),
            // Elsewhere the bot hears only messages that mention it.
            prefix: if is_personal { "" } else { "@linewatch " },
        };
        Some(Self {
            key: id(&body["id"]).map(|activity| format!("teams {tenant} {answer_in} {activity}")),
            answer_in: answer_in.to_owned(),
            person: text::shorten(id(&body["from"]["name"]).unwrap_or("Someone"), 80),
            is_invoke: body["type"] == "invoke",
            tenant,
            service_url,
            caller,
            event,
        })
    }
}

fn event(body: &Value) -> Event {
    let word = |pointer| {
        body.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    match word("/type") {
        "message" if body["value"].is_object() => Event::Pressed(body["value"].clone()),
        "message" => Event::Typed(command_text(body)),
        "invoke" if word("/name") == "adaptiveCard/action" => {
            Event::Pressed(body["value"]["action"]["data"].clone())
        }
        // An install also sends a `conversationUpdate`, which is ignored so that there is one welcome.
        "installationUpdate" => match word("/action") {
            "add" | "add-upgrade" => Event::Installed,
            "remove" | "remove-upgrade" => Event::Removed,
            _ => Event::Other,
        },
        "conversationUpdate" => match word("/channelData/eventType") {
            "teamDeleted" | "teamHardDeleted" => Event::Removed,
            "channelDeleted" if id(&body["channelData"]["channel"]["id"]).is_some() => {
                Event::ChannelDeleted
            }
            _ if items(&body["membersRemoved"]).any(|member| is_bot(member, body)) => {
                Event::Removed
            }
            _ => Event::Other,
        },
        _ => Event::Other,
    }
}

fn command_text(body: &Value) -> String {
    let mentions = items(&body["entities"])
        .filter(|each| each["type"] == "mention" && is_bot(&each["mentioned"], body));
    let typed = body["text"].as_str().unwrap_or_default().to_owned();
    let rest = mentions
        .filter_map(|mention| id(&mention["text"]))
        .fold(typed, |rest, mention| rest.replace(mention, " "));
    html_escape::decode_html_entities(&rest)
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
            "type": "message", "recipient": {"id": "28:bot"}, "text": "<at>Trains</at>&nbsp;why\u{a0}A &amp; <at>Bo</at>\n",
            "entities": [mention("28:bot", "<at>Trains</at>"), mention("29:bo", "<at>Bo</at>")],
        });
        assert_eq!(event(&body), Event::Typed("why A & <at>Bo</at>".into()));
    }

    #[test]
    fn a_person_who_leaves_removes_nothing() {
        let leaves = |id| {
            event(
                &json!({"type": "conversationUpdate", "recipient": {"id": "28:bot"}, "membersRemoved": [{"id": id}]}),
            )
        };
        assert_eq!(
            [leaves("29:bo"), leaves("28:bot")],
            [Event::Other, Event::Removed]
        );
    }
}

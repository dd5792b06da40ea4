//! One workspace: its channels and people, and the methods that a bot's token calls on them.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::refuse;
use crate::support::block_kit;
use crate::support::endpoint::Refusal;
use crate::support::inbox::{Inbox, Message};
use crate::support::rate_limit::RateLimit;

pub struct Workspace {
    pub token: Option<String>,
    /// What OAuth granted. A token made by hand has every scope.
    pub scope: Option<String>,
    /// The error with which every call is refused, as after a removal or from a blocked address.
    pub refusal: Option<&'static str>,
    /// Its Enterprise Grid organisation.
    pub organisation: Option<String>,
    pub users: HashMap<String, User>,
    /// In order of arrival. Each has the id of the message that it replaced.
    pub edits: Vec<Message>,
    channels: HashMap<String, Channel>,
    edit_limit: RateLimit,
    serial: usize,
}

pub struct Channel {
    /// Messages and replies as first posted. Each has its `ts` for an id.
    pub inbox: Inbox,
    /// Messages from before the test began, which can be answered and edited.
    pub history: Vec<Message>,
    pub has_bot: bool,
    post_limit: RateLimit,
}

#[derive(Default)]
pub struct User {
    pub zone: Option<String>,
    pub modal: Option<Value>,
    pub home: Option<Value>,
    pub ephemerals: Vec<Message>,
}

/// The id of a person's conversation with the bot.
pub fn direct_channel(user: &str) -> String {
    user.replacen('U', "D", 1)
}

impl Workspace {
    pub fn new() -> Self {
        Self {
            token: None,
            scope: None,
            refusal: None,
            organisation: None,
            users: HashMap::new(),
            edits: Vec::new(),
            channels: HashMap::new(),
            edit_limit: RateLimit::slack_tier_3(),
            serial: 0,
        }
    }

    /// The first call creates it, with the bot in it.
    pub fn channel(&mut self, id: &str) -> &mut Channel {
        let inbox = Inbox::new(&format!("Slack {id}"));
        self.channels.entry(id.to_owned()).or_insert(Channel {
            inbox,
            history: Vec::new(),
            has_bot: true,
            post_limit: RateLimit::slack_posts(),
        })
    }

    /// The old id stops working, and the messages keep theirs.
    pub fn change_channel_id(&mut self, old: &str, new: &str) {
        let channel = self.channels.remove(old).unwrap();
        self.channels.insert(new.to_owned(), channel);
    }

    pub fn post_message(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        self.serial += 1;
        // The last zero is lost by a client that takes this for a number.
        let ts = format!("{}.{:05}0", Timestamp::now().as_second(), self.serial);
        let message = read_message(arguments)?;
        let id = text(&arguments["channel"]);
        let id = if self.users.contains_key(id) {
            direct_channel(id)
        } else {
            id.to_owned()
        };
        let channel = self.known_channel(&id)?;
        if !channel.has_bot {
            return Ok(json!({"error": "not_in_channel"}));
        }
        if let Some(thread_ts) = arguments.get("thread_ts") {
            let parent = channel.find(thread_ts)?;
            if parent.payload.get("thread_ts").is_some() {
                return Err(refuse(
                    "cannot_reply_to_message",
                    "thread_ts names a reply, not its parent",
                ));
            }
        }
        channel.post_limit.admit()?;
        channel.inbox.push(Message {
            id: Some(ts.clone()),
            ..message
        });
        Ok(json!({"channel": id, "ts": ts, "message": {"ts": ts, "text": arguments["text"]}}))
    }

    pub fn post_ephemeral(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let message = read_message(arguments)?;
        let id = text(&arguments["channel"]);
        if !self.users.contains_key(id) && !self.known_channel(id)?.has_bot {
            return Ok(json!({"error": "not_in_channel"}));
        }
        self.user(&arguments["user"])?.ephemerals.push(message);
        Ok(json!({"message_ts": "1800000000.000001"}))
    }

    pub fn update(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let message = read_message(arguments)?;
        let original = self
            .known_channel(text(&arguments["channel"]))?
            .find(&arguments["ts"])?;
        if arguments["reply_broadcast"] == true {
            return Err(refuse(
                "no_dual_broadcast_content_update",
                "an edit cannot also broadcast",
            ));
        }
        self.edit_limit.admit()?;
        self.edits.push(Message {
            id: original.id,
            ..message
        });
        Ok(json!({
            "channel": arguments["channel"], "ts": arguments["ts"], "text": arguments["text"],
        }))
    }

    pub fn user_info(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let mut user = json!({"id": arguments["user"], "deleted": false});
        if let Some(zone) = &self.user(&arguments["user"])?.zone {
            user["tz"] = json!(zone);
        }
        Ok(json!({"user": user}))
    }

    pub fn open_view(&mut self, user: &str, arguments: &Value) -> Result<Value, Refusal> {
        let view = self.accept_view(arguments, "modal", None)?;
        self.user(&json!(user))?.modal = Some(view.clone());
        Ok(json!({"view": view}))
    }

    pub fn update_view(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let view = self.accept_view(arguments, "modal", arguments.get("view_id"))?;
        let mut open = self
            .users
            .values_mut()
            .filter_map(|user| user.modal.as_mut());
        let Some(old) = open.find(|old| old["id"] == view["id"]) else {
            return Ok(json!({"error": "not_found"}));
        };
        if arguments
            .get("hash")
            .is_some_and(|hash| *hash != old["hash"])
        {
            return Ok(json!({"error": "hash_conflict"}));
        }
        *old = view.clone();
        Ok(json!({"view": view}))
    }

    pub fn publish_view(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let view = self.accept_view(arguments, "home", None)?;
        self.user(&arguments["user_id"])?.home = Some(view.clone());
        Ok(json!({"view": view}))
    }

    /// The `view` of a call or of an answer to a submission, with what Slack adds to it.
    pub fn accept_view(
        &mut self,
        arguments: &Value,
        kind: &str,
        id: Option<&Value>,
    ) -> Result<Value, Refusal> {
        let mut view = arguments["view"].clone();
        block_kit::check_view(&view, kind).map_err(|why| refuse("invalid_arguments", &why))?;
        self.serial += 1;
        view["id"] = id
            .cloned()
            .unwrap_or_else(|| json!(format!("V{:04}", self.serial)));
        view["hash"] = json!(format!("hash.{}", self.serial));
        Ok(view)
    }

    fn user(&mut self, id: &Value) -> Result<&mut User, Refusal> {
        self.users
            .get_mut(text(id))
            .ok_or_else(|| refuse("user_not_found", text(id)))
    }

    fn known_channel(&mut self, id: &str) -> Result<&mut Channel, Refusal> {
        self.channels
            .get_mut(id)
            .ok_or_else(|| refuse("channel_not_found", id))
    }
}

impl Channel {
    fn find(&self, ts: &Value) -> Result<Message, Refusal> {
        let mut posted = self.history.iter().cloned().chain(self.inbox.messages());
        let found = posted.find(|message| message.id.as_deref() == ts.as_str());
        found.ok_or_else(|| refuse("message_not_found", &format!("no message has ts {ts}")))
    }
}

pub fn read_message(arguments: &Value) -> Result<Message, Refusal> {
    if let Some(event_type) = arguments["metadata"]["event_type"].as_str()
        && !event_type
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    {
        return Err(refuse("invalid_metadata_schema", event_type));
    }
    block_kit::read(arguments).map_err(|(code, why)| refuse(code, &why))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

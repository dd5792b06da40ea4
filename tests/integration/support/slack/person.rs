//! Someone using Slack. They type and click only what they were shown, and Slack turns that into
//! requests.

use jiff::Timestamp;
use ring::hmac;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::workspace::{User, direct_channel, read_message};
use super::{Slack, Socket};
use crate::support::block_kit;
use crate::support::http::{self, Response};
use crate::support::inbox::{Inbox, Message, objects_in};
use crate::support::wait::eventually_some;

/// How Slack reaches the app.
#[derive(Clone)]
pub enum Transport<'a> {
    /// The app's request URL.
    Http(String),
    Socket(&'a Socket),
}

/// An HTTP request from Slack, which a test may spoil or repeat.
#[derive(Clone)]
pub struct Signed {
    pub body: String,
    pub timestamp: i64,
    pub signature: String,
    content_type: &'static str,
}

impl Signed {
    /// `kind` is the name that Socket Mode has for this payload.
    pub fn new(kind: &str, payload: &Value) -> Self {
        const FORM: &str = "application/x-www-form-urlencoded";
        let mut form = form_urlencoded::Serializer::new(String::new());
        let (content_type, body) = match kind {
            "events_api" => ("application/json", payload.to_string()),
            "interactive" => (
                FORM,
                form.append_pair("payload", &payload.to_string()).finish(),
            ),
            _ => {
                let fields = payload
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(name, value)| (name, value.as_str().unwrap()));
                (FORM, form.extend_pairs(fields).finish())
            }
        };
        Self {
            body,
            timestamp: 0,
            signature: String::new(),
            content_type,
        }
        .signed(&Slack::signing_secret(), 0)
    }

    pub fn signed(self, secret: &str, seconds_ago: i64) -> Self {
        let timestamp = Timestamp::now().as_second() - seconds_ago;
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let tag = hmac::sign(&key, format!("v0:{timestamp}:{}", self.body).as_bytes());
        let hex: String = tag
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        Self {
            timestamp,
            signature: format!("v0={hex}"),
            ..self
        }
    }

    pub fn send(&self, url: &str) -> Response {
        http::call(|client| {
            let request = client
                .post(url)
                .header("content-type", self.content_type)
                .body(self.body.clone());
            request
                .header("x-slack-request-timestamp", self.timestamp)
                .header("x-slack-signature", &self.signature)
        })
    }
}

impl Transport<'_> {
    /// Returns the app's immediate answer, which is null if it was empty.
    #[track_caller]
    pub fn deliver(&self, kind: &str, payload: &Value) -> Value {
        match self {
            Self::Socket(socket) => socket.deliver(kind, payload),
            Self::Http(url) => {
                let response = Signed::new(kind, payload).send(url);
                assert_eq!(response.status, 200, "{}", response.body);
                if response.body.is_empty() {
                    Value::Null
                } else {
                    serde_json::from_str(&response.body).unwrap()
                }
            }
        }
    }
}

#[derive(Clone)]
pub struct Person<'a> {
    slack: &'a Slack,
    pub(super) transport: Transport<'a>,
    pub(super) team: String,
    id: String,
    channel: String,
    /// Their own workspace, if they are a guest by Slack Connect.
    pub(super) own_team: Option<String>,
}

impl<'a> Person<'a> {
    /// A member of `team`, in their direct conversation with the bot.
    pub fn new(slack: &'a Slack, transport: Transport<'a>, team: &str, id: &str) -> Self {
        slack.add_member(team, id);
        Self {
            slack,
            transport,
            team: team.to_owned(),
            id: id.to_owned(),
            channel: direct_channel(id),
            own_team: None,
        }
    }

    pub fn in_channel(&self, channel: &str) -> Self {
        self.slack.app().workspace(&self.team).channel(channel);
        Self {
            channel: channel.to_owned(),
            ..self.clone()
        }
    }

    pub fn visiting_from(self, team: &str) -> Self {
        Self {
            own_team: Some(team.to_owned()),
            ..self
        }
    }

    pub fn living_in(self, zone: &str) -> Self {
        self.user(|user| user.zone = Some(zone.to_owned()));
        self
    }

    /// What the bot has posted where they are.
    pub fn inbox(&self) -> Inbox {
        self.slack.channel_in(&self.team, &self.channel)
    }

    /// Types `/commute` and this text, and returns the words of the reply.
    #[track_caller]
    pub fn say(&self, text: &str) -> String {
        self.send(&self.command(text)).text
    }

    /// The same for a command that has no reply in words.
    #[track_caller]
    pub fn submit(&self, text: &str) {
        self.transport
            .deliver("slash_commands", &self.command(text));
    }

    /// What Slack sends when they type `/commute` and this text.
    pub fn command(&self, text: &str) -> Value {
        let (trigger_id, response_url) = self.trigger_and_response_url();
        let channel_name = if self.is_in_direct_messages() {
            "directmessage"
        } else {
            "commuters"
        };
        let mut command = json!({
            "command": "/commute", "text": text, "team_id": self.team, "user_id": self.id,
            "channel_id": self.channel, "channel_name": channel_name,
            "api_app_id": "A0001", "trigger_id": trigger_id, "response_url": response_url,
        });
        if let Some(organisation) = &self.slack.app().workspace(&self.team).organisation {
            command["enterprise_id"] = json!(organisation);
        }
        command
    }

    /// Delivers a command, and waits for its reply in the answer or at its response URL.
    #[track_caller]
    pub fn send(&self, command: &Value) -> Message {
        let answer = self.transport.deliver("slash_commands", command);
        let reply = match answer.get("text") {
            Some(_) => read_message(&answer).unwrap_or_else(|refusal| panic!("{}", refusal.why)),
            None => self.wait_for_response(command),
        };
        assert_ne!(
            reply.payload["response_type"], "in_channel",
            "that would show everyone what was typed"
        );
        reply
    }

    #[track_caller]
    pub fn wait_for_response(&self, command: &Value) -> Message {
        eventually_some("the command is answered at its response URL", || {
            self.response_to(command)
        })
    }

    /// Writes to the bot, with a mention if they are in a channel, and returns the reply.
    #[track_caller]
    pub fn write(&self, text: &str) -> Message {
        self.reply_after(|| self.cause_event(self.message(text)))
    }

    /// The event that Slack sends when they write this to the bot.
    pub fn message(&self, text: &str) -> Value {
        let ts = self.slack.app().new_id("1800000000.00");
        let mut event = json!({"user": self.id, "channel": self.channel, "ts": ts});
        if self.is_in_direct_messages() {
            event["type"] = json!("message");
            event["channel_type"] = json!("im");
            event["text"] = json!(text);
        } else {
            event["type"] = json!("app_mention");
            event["text"] = json!(format!("<@UBOT> {text}"));
        }
        event
    }

    /// Presses a button under a reply in their direct messages, and returns the next reply.
    #[track_caller]
    pub fn answer(&self, message: &Message, label: &str) -> Message {
        self.reply_after(|| drop(self.press(message, label)))
    }

    #[track_caller]
    fn reply_after(&self, act: impl FnOnce()) -> Message {
        let replies = || {
            if self.is_in_direct_messages() {
                self.inbox().messages()
            } else {
                self.user(|user| user.ephemerals.clone())
            }
        };
        let seen = replies().len();
        act();
        eventually_some("the bot replies", || replies().get(seen).cloned())
    }

    fn is_in_direct_messages(&self) -> bool {
        self.channel.starts_with('D')
    }

    /// Presses a button of a message, and returns the words of the reply.
    #[track_caller]
    pub fn click(&self, message: &Message, label: &str) -> String {
        let seen = self.user(|user| user.ephemerals.len());
        let click = self.press(message, label);
        let reply = eventually_some("the click is answered", || {
            self.response_to(&click)
                .or_else(|| self.user(|user| user.ephemerals.get(seen).cloned()))
        });
        assert_ne!(
            reply.payload["replace_original"], true,
            "that would wipe out the message"
        );
        reply.text
    }

    /// The same without waiting. Returns what Slack sent.
    #[track_caller]
    pub fn press(&self, message: &Message, label: &str) -> Value {
        let mut click = self.interaction("block_actions");
        click["actions"] = json!([self.action(&message.payload, label)]);
        click["container"] =
            json!({"type": "message", "channel_id": self.channel, "message_ts": message.id});
        // Only a message that was posted has an id.
        click["container"]["is_ephemeral"] = json!(message.id.is_none());
        click["channel"] = json!({"id": self.channel});
        click["message"] = json!({"ts": message.id});
        click["response_url"] = json!(self.trigger_and_response_url().1);
        self.transport.deliver("interactive", &click);
        click
    }

    /// Opens the Home tab, and returns its words.
    #[track_caller]
    pub fn open_home(&self) -> String {
        self.user(|user| user.home = None);
        self.cause_event(json!({
            "type": "app_home_opened", "tab": "home",
            "user": self.id, "channel": direct_channel(&self.id),
        }));
        self.wait_for_home("")
    }

    #[track_caller]
    pub fn wait_for_home(&self, words: &str) -> String {
        eventually_some(&format!("the Home tab says {words:?}"), || {
            self.user(|user| user.home.as_ref().map(block_kit::shown))
                .filter(|shown| shown.contains(words))
        })
    }

    #[track_caller]
    pub fn press_at_home(&self, label: &str) {
        let home = self
            .user(|user| user.home.clone())
            .expect("the Home tab should be open");
        self.act_in_view(&home, self.action(&home, label));
    }

    #[track_caller]
    pub fn cause_event(&self, event: Value) {
        self.transport.deliver("events_api", &self.envelope(event));
    }

    /// A retry has the same one.
    pub fn envelope(&self, event: Value) -> Value {
        let id = self.slack.app().new_id("Ev");
        json!({
            "authorizations": [{"team_id": self.team, "user_id": "UBOT", "is_bot": true}],
            "type": "event_callback", "team_id": self.team, "api_app_id": "A0001", "event_id": id,
            "event_time": Timestamp::now().as_second(), "event": event,
        })
    }

    pub(super) fn act_in_view(&self, view: &Value, action: Value) {
        let mut payload = self.interaction("block_actions");
        payload["actions"] = json!([action]);
        payload["container"] = json!({"type": "view", "view_id": view["id"]});
        payload["view"] = view.clone();
        self.transport.deliver("interactive", &payload);
    }

    pub(super) fn interaction(&self, kind: &str) -> Value {
        let trigger_id = self.slack.app().new_trigger(&self.team, &self.id);
        json!({
            "type": kind, "team": {"id": self.team},
            "user": {"id": self.id, "team_id": self.team},
            "api_app_id": "A0001", "trigger_id": trigger_id,
        })
    }

    pub(super) fn user<T>(&self, look: impl FnOnce(&mut User) -> T) -> T {
        let mut app = self.slack.app();
        let users = &mut app.workspace(&self.team).users;
        look(users.get_mut(&self.id).unwrap())
    }

    #[track_caller]
    pub(super) fn action(&self, surface: &Value, label: &str) -> Value {
        let is_it = |element: &&Value| {
            element["type"] == "button" && block_kit::shown(&element["text"]).contains(label)
        };
        let mut blocks = surface["blocks"].as_array().into_iter().flatten();
        let found =
            blocks.find_map(|block| Some((block, objects_in(block).into_iter().find(is_it)?)));
        let Some((block, button)) = found else {
            panic!("there is no {label:?} button in {surface}")
        };
        let mut action = button.clone();
        action["block_id"] = block.get("block_id").cloned().unwrap_or(json!("auto"));
        action["action_ts"] = json!(self.slack.app().new_id("1800000000.00"));
        action
    }

    fn trigger_and_response_url(&self) -> (String, String) {
        let mut app = self.slack.app();
        (
            app.new_trigger(&self.team, &self.id),
            self.slack.url(&app.new_response_path()),
        )
    }

    fn response_to(&self, request: &Value) -> Option<Message> {
        let path = request["response_url"]
            .as_str()?
            .strip_prefix(&self.slack.url(""))?;
        self.slack.app().responses[path].first().cloned()
    }
}

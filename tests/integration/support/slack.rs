//! Strict stand-ins for Slack's Web API and its incoming webhooks.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::alert::Alert;
use super::endpoint::{Endpoint, Refusal};
use super::http::{Reply, Request};
use super::inbox::{Inbox, Message};
use super::rate_limit::RateLimit;
use super::wait::eventually;
use super::webhook::Webhook;
use super::{SECRET, block_kit};

/// One workspace. Faults and recorded requests are those of its [`Endpoint`].
pub struct Slack {
    endpoint: Endpoint,
    workspace: Arc<Mutex<Workspace>>,
}

struct Workspace {
    channels: HashMap<String, Channel>,
    /// In order of arrival. Each has the id of the message that it replaced.
    edits: Vec<Message>,
    edit_limit: RateLimit,
    posts_so_far: usize,
}

struct Channel {
    /// Messages and replies as first posted. Each has its `ts` for an id.
    inbox: Inbox,
    post_limit: RateLimit,
}

impl Slack {
    pub fn start() -> Self {
        let workspace = Arc::new(Mutex::new(Workspace {
            channels: HashMap::new(),
            edits: Vec::new(),
            edit_limit: RateLimit::slack_tier_3(),
            posts_so_far: 0,
        }));
        let shared = workspace.clone();
        let endpoint = Endpoint::start("Slack", move |request| shared.lock().unwrap().answer(request));
        Self { endpoint, workspace }
    }

    pub fn bot_token() -> String {
        format!("xoxb-{SECRET}")
    }

    /// How the Web API reports most failures: inside a 200.
    pub fn error(code: &str) -> Reply {
        Reply::status(200).json(&json!({"ok": false, "error": code}))
    }

    /// What is posted in a channel. The first call creates the channel, with the bot in it.
    pub fn channel(&self, id: &str) -> Inbox {
        let create = || Channel { inbox: Inbox::new(&format!("Slack {id}")), post_limit: RateLimit::slack_posts() };
        self.workspace.lock().unwrap().channels.entry(id.to_owned()).or_insert_with(create).inbox.clone()
    }

    pub fn edits(&self) -> Vec<Message> {
        self.workspace.lock().unwrap().edits.clone()
    }

    /// Waits until some message has been edited to show the alert's header.
    #[track_caller]
    pub fn wait_for_edit(&self, alert: &Alert) {
        eventually(&format!("a Slack message is edited to say {:?}", alert.header), || {
            self.edits().iter().any(|edit| edit.text.contains(&alert.header))
        });
    }
}

impl Deref for Slack {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Workspace {
    fn answer(&mut self, request: &Request) -> Result<Reply, Refusal> {
        match request.header("authorization") {
            None => return Err(refuse("not_authed", "no token")),
            Some(given) if given != format!("Bearer {}", Slack::bot_token()) => {
                return Err(refuse("invalid_auth", "not the bot's token"));
            }
            Some(_) => {}
        }
        let json_arguments = || request.json().map_err(|why| refuse("invalid_arguments", &why));
        let mut answer = match request.path.strip_prefix("/api/") {
            Some("chat.postMessage") => self.post_message(&json_arguments()?)?,
            Some("chat.update") => self.update(&json_arguments()?)?,
            _ => return Err(refuse("unknown_method", &request.path)),
        };
        answer["ok"] = true.into();
        Ok(Reply::status(200).json(&answer))
    }

    fn post_message(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        self.posts_so_far += 1;
        // The last zero is lost by a client that takes this for a number.
        let ts = format!("1800000000.{:05}0", self.posts_so_far);
        let message = read_message(arguments)?;
        let channel = self.channel(arguments)?;
        if let Some(thread_ts) = arguments.get("thread_ts") {
            let parent = channel.find(thread_ts)?;
            if parent.payload.get("thread_ts").is_some() {
                return Err(refuse("cannot_reply_to_message", "thread_ts names a reply, not its parent"));
            }
        }
        channel.post_limit.admit()?;
        channel.inbox.push(Message { id: Some(ts.clone()), ..message });
        Ok(json!({"channel": arguments["channel"], "ts": ts, "message": {"ts": ts, "text": arguments["text"]}}))
    }

    fn update(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let message = read_message(arguments)?;
        let original = self.channel(arguments)?.find(&arguments["ts"])?;
        if arguments["reply_broadcast"] == true {
            return Err(refuse("no_dual_broadcast_content_update", "an edit cannot also broadcast"));
        }
        self.edit_limit.admit()?;
        self.edits.push(Message { id: original.id, ..message });
        Ok(json!({"channel": arguments["channel"], "ts": arguments["ts"], "text": arguments["text"]}))
    }

    fn channel(&mut self, arguments: &Value) -> Result<&mut Channel, Refusal> {
        let id = arguments["channel"].as_str().unwrap_or_default();
        self.channels.get_mut(id).ok_or_else(|| refuse("channel_not_found", id))
    }
}

impl Channel {
    fn find(&self, ts: &Value) -> Result<Message, Refusal> {
        let found = self.inbox.messages().into_iter().find(|message| message.id.as_deref() == ts.as_str());
        found.ok_or_else(|| refuse("message_not_found", &format!("no message has ts {ts}")))
    }
}

fn read_message(arguments: &Value) -> Result<Message, Refusal> {
    if let Some(event_type) = arguments["metadata"]["event_type"].as_str()
        && !event_type.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    {
        return Err(refuse("invalid_metadata_schema", event_type));
    }
    block_kit::read(arguments).map_err(|(code, why)| refuse(code, &why))
}

fn refuse(code: &str, why: &str) -> Refusal {
    Refusal::new(Slack::error(code), format!("{code} ({why})"))
}

impl Webhook {
    /// A Slack incoming webhook. Its errors are plain text with a real status.
    pub fn slack() -> Self {
        let path = format!("/services/T0001/B0001/{SECRET}");
        let mut limit = RateLimit::slack_posts();
        Self::start("slack-webhook", &path.clone(), move |request, inbox| {
            if request.path != path {
                return Err(Refusal::new(Reply::status(404).text("no_service"), "not the webhook's URL"));
            }
            let invalid = |code, why| Refusal::new(Reply::status(400).text(code), why);
            let payload = request.json().map_err(|why| invalid("invalid_payload", why))?;
            let message = block_kit::read(&payload).map_err(|(code, why)| invalid(code, why))?;
            limit.admit()?;
            inbox.push(message);
            Ok(Reply::status(200).text("ok"))
        })
    }
}

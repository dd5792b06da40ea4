//! What Slack asks of us, read from the payload that HTTP and Socket Mode both carry. Pure.

use serde_json::Value;

use super::{form, render};
use crate::channels::slack::non_empty;

/// The events that the app subscribes to.
pub const EVENTS: [&str; 7] = [
    "message.im",
    "app_mention",
    "app_home_opened",
    "member_joined_channel",
    "channel_id_changed",
    "app_uninstalled",
    "tokens_revoked",
];
pub const MAX_REQUEST_BYTES: usize = 512 << 10;
const MAX_ID_BYTES: usize = 64;

pub struct Request {
    pub sender: Sender,
    pub kind: Kind,
    /// The same on a retry, and on no other request.
    pub key: String,
    /// The form or Home tab that the person was in, or null.
    pub view: Value,
    /// Slack's permission to open a form.
    pub trigger: String,
    pub reply_to: ReplyTo,
}

/// Where a reply goes if it is not in the acknowledgement. Nobody else sees it there.
pub enum ReplyTo {
    ResponseUrl(String),
    /// The person's direct messages with the app.
    Direct {
        thread: Option<String>,
    },
    /// An ephemeral message in the channel.
    Channel {
        id: String,
        thread: Option<String>,
    },
}

pub struct Sender {
    /// The workspace that installed the app, which in a shared channel need not be the person's.
    pub team: String,
    /// That workspace's Enterprise Grid organisation, if the request names it.
    pub organisation: Option<String>,
    pub user: String,
    /// None in a direct message and on the Home tab.
    pub channel: Option<String>,
}

pub enum Kind {
    Command(String),
    /// A direct message, or a mention in a channel.
    Message(String),
    Click {
        action: String,
        value: String,
    },
    /// Someone is typing in one of the form's menus.
    Search {
        field: String,
        typed: String,
    },
    /// The form was submitted.
    Submission,
    HomeOpened,
    /// Someone has joined a channel. `bot` is our own user, if Slack named it.
    MemberJoined {
        bot: Option<String>,
    },
}

impl Request {
    /// None for anything that we do not act on.
    pub fn read(payload: &Value) -> Option<Self> {
        if payload["type"] == "event_callback" || payload["event"].is_object() {
            Self::read_event(payload)
        } else {
            Self::read_interaction(payload)
        }
    }

    fn read_interaction(payload: &Value) -> Option<Self> {
        // Each type of payload has its own place for the same fact.
        let first_of = |paths: &[&str]| {
            paths
                .iter()
                .find_map(|path| non_empty(payload.pointer(path)?))
        };
        let view = &payload["view"];
        let kind = match payload["type"].as_str() {
            None if payload["command"].is_string() => {
                Kind::Command(unescape(payload["text"].as_str().unwrap_or_default()))
            }
            Some("block_actions") => Kind::Click {
                action: non_empty(&payload["actions"][0]["action_id"])?,
                value: first_of(&["/actions/0/value", "/actions/0/selected_option/value"])
                    .unwrap_or_default(),
            },
            Some("block_suggestion") => Kind::Search {
                field: non_empty(&payload["action_id"])?,
                typed: non_empty(&payload["value"]).unwrap_or_default(),
            },
            Some("view_submission") if view["callback_id"] == form::CALLBACK => Kind::Submission,
            _ => return None,
        };
        let team = first_of(&[
            "/view/app_installed_team_id",
            "/team_id",
            "/team/id",
            "/user/team_id",
        ])?;
        let user = first_of(&["/user_id", "/user/id"])?;
        let channel = first_of(&["/channel_id", "/channel/id", "/container/channel_id"])
            .or_else(|| form::Metadata::of(view).channel);
        // Only a command's is sure to be that of the installation.
        let organisation = non_empty(&payload["enterprise_id"]);
        let sender = Sender::new(team, organisation, user, channel)?;
        // A conversation in direct messages goes on there, since an ephemeral message is not kept.
        let continues_direct_messages = sender.channel.is_none()
            && payload["container"]["is_ephemeral"] != true
            && matches!(&kind, Kind::Click { action, .. } if render::is_reply_button(action));
        let reply_to = match non_empty(&payload["response_url"]) {
            Some(url) if !continues_direct_messages => ReplyTo::ResponseUrl(url),
            _ => ReplyTo::Direct {
                thread: first_of(&["/message/thread_ts"]),
            },
        };
        Some(Self {
            sender,
            kind,
            key: format!("slack request {payload}"),
            view: view.clone(),
            trigger: non_empty(&payload["trigger_id"]).unwrap_or_default(),
            reply_to,
        })
    }

    fn read_event(payload: &Value) -> Option<Self> {
        let event = &payload["event"];
        let bot = non_empty(&payload["authorizations"][0]["user_id"]);
        let kind = match event["type"].as_str()? {
            "message" if event["channel_type"] == "im" => read_message(event, bot.as_deref())?,
            "app_mention" => read_message(event, bot.as_deref())?,
            "app_home_opened" if event["tab"] == "home" => Kind::HomeOpened,
            "member_joined_channel" if bot.as_ref().is_none_or(|bot| event["user"] == *bot) => {
                Kind::MemberJoined { bot }
            }
            _ => return None,
        };
        let team = installed_workspace(payload)?;
        let organisation = non_empty(&payload["authorizations"][0]["enterprise_id"]);
        let user = non_empty(&event["user"])?;
        let channel = match kind {
            Kind::MemberJoined { .. } | Kind::Message(_) => Some(non_empty(&event["channel"])?),
            _ => None,
        };
        let id = non_empty(&payload["event_id"]).unwrap_or_else(|| payload.to_string());
        let sender = Sender::new(team, organisation, user, channel)?;
        let thread = non_empty(&event["thread_ts"]);
        let reply_to = match sender.channel.clone() {
            Some(id) => ReplyTo::Channel { id, thread },
            None => ReplyTo::Direct { thread },
        };
        Some(Self {
            sender,
            kind,
            key: format!("slack event {id}"),
            view: Value::Null,
            trigger: String::new(),
            reply_to,
        })
    }
}

/// In a shared channel, an event's `team_id` can be that of the other side.
pub fn installed_workspace(event: &Value) -> Option<String> {
    non_empty(&event["authorizations"][0]["team_id"]).or_else(|| non_empty(&event["team_id"]))
}

/// Only a person's new message counts. Our own replies come back as events too.
fn read_message(event: &Value, bot: Option<&str>) -> Option<Kind> {
    let is_set = |key: &&str| !event[*key].is_null();
    let is_our_own = bot.is_some_and(|bot| event["user"] == bot);
    if is_our_own || ["bot_id", "subtype", "edited"].iter().any(is_set) {
        return None;
    }
    let sent = without_mention(event["text"].as_str()?, bot);
    Some(Kind::Message(unescape(sent.trim())))
}

/// If Slack does not say who we are, the first mention is taken for ours.
fn without_mention(sent: &str, bot: Option<&str>) -> String {
    let mut parts = sent.split("<@");
    let mut rest = parts.next().unwrap_or_default().to_owned();
    for (index, part) in parts.enumerate() {
        let is_ours = |mention: &str| match bot {
            Some(bot) => mention.split('|').next() == Some(bot),
            None => index == 0,
        };
        match part.split_once('>') {
            Some((mention, after)) if is_ours(mention) => {
                rest += after.trim_start_matches([':', ',']);
            }
            _ => rest.extend(["<@", part]),
        }
    }
    rest
}

impl Sender {
    fn new(
        team: String,
        organisation: Option<String>,
        user: String,
        channel: Option<String>,
    ) -> Option<Self> {
        if !is_plain_id(&team) || !is_plain_id(&user) || !channel.as_deref().is_none_or(is_plain_id)
        {
            return None;
        }
        // The id of a direct message's conversation starts with D.
        let channel = channel.filter(|id| !id.starts_with('D'));
        Some(Self {
            team,
            organisation: organisation.filter(|id| is_plain_id(id)),
            user,
            channel,
        })
    }
}

/// Ids go into destination ids and mentions, so they must hold no markup or separators.
pub fn is_plain_id(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// What the person typed. Slack sends links and mentions as `<target|label>`, and escapes three
/// characters.
fn unescape(sent: &str) -> String {
    let mut typed = String::new();
    let mut rest = sent;
    while let Some((before, opened)) = rest.split_once('<')
        && let Some((link, after)) = opened.split_once('>')
    {
        typed += before;
        typed += match link.split_once('|') {
            Some((_, label)) if !label.is_empty() => label,
            _ => link,
        };
        rest = after;
    }
    typed += rest;
    typed
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slacks_escapes_are_undone_once() {
        assert_eq!(
            unescape("from 5th &amp; Main to <http://St.Paul|St.Paul>"),
            "from 5th & Main to St.Paul"
        );
        assert_eq!(unescape("&amp;lt; &lt;b&gt; <"), "&lt; <b> <");
    }

    #[test]
    fn only_our_own_mention_is_taken_out() {
        let sent = "<@UBOT>: why <@UANA> <@UBOT|linewatch>";
        assert_eq!(without_mention(sent, Some("UBOT")), " why <@UANA> ");
        assert_eq!(without_mention("<@U1> hi <@U2>", None), " hi <@U2>");
    }
}

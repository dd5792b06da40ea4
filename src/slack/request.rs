//! What Slack asks of us, read from the payload that both transports carry. Pure.

use serde_json::Value;

use super::form;
use super::payload::text;

pub struct Request {
    pub sender: Sender,
    pub ask: Ask,
    /// The same on a retry, and on no other request.
    pub key: String,
    pub trigger: String,
    pub response_url: Option<String>,
}

pub struct Sender {
    pub team: String,
    pub user: String,
    /// None in a direct message and on the Home tab.
    pub channel: Option<String>,
}

pub enum Ask {
    Command(String),
    Click {
        action: String,
        value: String,
        view: Value,
    },
    Options {
        action: String,
        typed: String,
        view: Value,
    },
    Submission {
        view: Value,
    },
    HomeOpened,
    /// Someone has joined a channel. `bot` is our own user, if Slack named it.
    Joined {
        bot: Option<String>,
    },
    Uninstalled,
}

impl Request {
    /// None for anything that we do not act on.
    pub fn read(payload: &Value) -> Option<Self> {
        if payload["type"] == "event_callback" || payload["event"].is_object() {
            return Self::event(payload);
        }
        let first = |paths: &[&str]| paths.iter().find_map(|path| text(payload.pointer(path)?));
        let view = payload["view"].clone();
        let channel = first(&["/channel_id", "/channel/id", "/container/channel_id"]);
        let channel = channel.or_else(|| form::Context::of(&view).channel);
        let ask = match payload["type"].as_str() {
            None if payload["command"].is_string() => {
                Ask::Command(unescape(payload["text"].as_str().unwrap_or("")))
            }
            Some("block_actions") => Ask::Click {
                action: first(&["/actions/0/action_id"])?,
                value: first(&["/actions/0/value", "/actions/0/selected_option/value"])
                    .unwrap_or_default(),
                view,
            },
            Some("block_suggestion") => Ask::Options {
                action: first(&["/action_id"])?,
                typed: first(&["/value"]).unwrap_or_default(),
                view,
            },
            Some("view_submission") if view["callback_id"] == form::CALLBACK => {
                Ask::Submission { view }
            }
            _ => return None,
        };
        let (team, user) = (
            first(&["/team_id", "/team/id", "/user/team_id"])?,
            first(&["/user_id", "/user/id"])?,
        );
        Some(Self {
            sender: Sender::new(team, user, channel)?,
            ask,
            key: format!("slack request {payload}"),
            trigger: first(&["/trigger_id"]).unwrap_or_default(),
            response_url: first(&["/response_url"]),
        })
    }

    fn event(payload: &Value) -> Option<Self> {
        let event = &payload["event"];
        let (ask, channel) = match event["type"].as_str()? {
            "app_home_opened" if event["tab"] == "home" => (Ask::HomeOpened, None),
            "member_joined_channel" => {
                let bot = text(&payload["authorizations"][0]["user_id"]);
                (Ask::Joined { bot }, Some(text(&event["channel"])?))
            }
            "app_uninstalled" => (Ask::Uninstalled, None),
            "tokens_revoked" if event["tokens"]["bot"][0].is_string() => (Ask::Uninstalled, None),
            _ => return None,
        };
        let user = if matches!(ask, Ask::Uninstalled) {
            String::new()
        } else {
            text(&event["user"])?
        };
        let id = text(&payload["event_id"]).unwrap_or_else(|| payload.to_string());
        let sender = Sender::new(text(&payload["team_id"])?, user, channel)?;
        Some(Self {
            sender,
            ask,
            key: format!("slack event {id}"),
            trigger: String::new(),
            response_url: None,
        })
    }
}

impl Sender {
    /// The ids go into destination ids and mentions, so they must be plain.
    fn new(team: String, user: String, channel: Option<String>) -> Option<Self> {
        let is_plain = |id: &String| {
            id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let are_plain = [&team, &user].into_iter().chain(&channel).all(is_plain);
        are_plain.then(|| Self {
            team,
            user,
            channel: channel.filter(|id| !id.starts_with('D')),
        })
    }
}

/// What the person typed, before Slack put links and mentions in angle brackets and escaped three characters.
fn unescape(sent: &str) -> String {
    let (mut typed, mut rest) = (String::new(), sent);
    while let Some((before, (inside, after))) = rest
        .split_once('<')
        .and_then(|(a, b)| Some((a, b.split_once('>')?)))
    {
        let label = inside
            .split_once('|')
            .map(|(_, label)| label)
            .filter(|label| !label.is_empty());
        typed.extend([before, label.unwrap_or(inside)]);
        rest = after;
    }
    (typed + rest)
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
    fn only_the_loss_of_the_bots_token_is_an_uninstall() {
        let revoked = |tokens| json!({"team_id": "T1", "event": {"type": "tokens_revoked", "tokens": tokens}});

        assert!(matches!(
            Request::read(&revoked(json!({"bot": ["U1"]}))).unwrap().ask,
            Ask::Uninstalled
        ));
        assert!(Request::read(&revoked(json!({"oauth": ["U2"], "bot": []}))).is_none());
    }
}

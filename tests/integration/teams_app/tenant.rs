//! A running service with the bot, and what people in Teams do to it.

use serde_json::{Value, json};

use super::connector::{APP_ID, Connector, Post, TENANT};
use super::signing;
use crate::support::http::{self, Response};
use crate::support::inbox::objects_in;
use crate::support::prelude::*;

/// It is also the id of the General channel.
pub const TEAM: &str = "19:general@thread.tacv2";

pub struct Tenant {
    pub service: Service,
    pub teams: Connector,
    pub feed: Feed,
    pub config: Config,
}

impl Tenant {
    pub fn start() -> Self {
        Self::start_with(Config::fresh())
    }

    pub fn start_with(config: Config) -> Self {
        let teams = Connector::start();
        let feed = Feed::start(&[]);
        let config = teams.configure(config).operator("metro", &feed);
        let service = Service::start(&config);
        service.wait_for_status("/readyz", 200);
        feed.wait_for_polls(2);
        Self {
            service,
            teams,
            feed,
            config,
        }
    }

    /// From Ada, in a personal chat (`a:`), a group chat (`@thread.v2`), or a channel or thread of
    /// the team.
    pub fn activity(&self, conversation: &str, fields: Value) -> Value {
        let mut activity = json!({
            "id": fastrand::u64(..).to_string(),
            "timestamp": jiff::Timestamp::now(),
            "channelId": "msteams",
            "serviceUrl": self.teams.service_url(),
            "from": {"id": "29:ada", "name": "Ada *L*"},
            "recipient": {"id": format!("28:{APP_ID}")},
            "conversation": {
                "id": conversation, "tenantId": TENANT, "conversationType": "personal",
            },
            "channelData": {"tenant": {"id": TENANT}},
        });
        if conversation.contains("@thread.tacv2") {
            activity["conversation"]["conversationType"] = json!("channel");
            activity["channelData"]["team"] = json!({"id": TEAM});
            activity["channelData"]["channel"] = json!({"id": conversation.split(';').next()});
        } else if conversation.ends_with("@thread.v2") {
            activity["conversation"]["conversationType"] = json!("groupChat");
        }
        activity
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        activity
    }

    pub fn message(&self, conversation: &str, text: &str) -> Value {
        let bot = json!({"id": format!("28:{APP_ID}")});
        let mention = json!({"type": "mention", "text": "<at>Trains</at>", "mentioned": bot});
        let text = format!("<at>Trains</at>&nbsp;{text}");
        let fields = json!({
            "type": "message", "text": text, "entities": [mention], "localTimezone": "Asia/Tokyo",
        });
        self.activity(conversation, fields)
    }

    pub fn post(&self, token: &str, activity: &Value) -> Response {
        let url = self.service.url("/teams/messages");
        http::call(|client| client.post(url).bearer_auth(token).json(activity))
    }

    #[track_caller]
    pub fn deliver(&self, activity: &Value) -> String {
        let response = self.post_signed(activity);
        assert_eq!(response.status, 200, "{}", response.body);
        response.body
    }

    pub fn post_signed(&self, activity: &Value) -> Response {
        let claims = signing::claims(&self.teams.service_url());
        self.post(&signing::token("RS256", "msteams", &claims), activity)
    }

    /// Types a command, and waits for an answer with these words.
    #[track_caller]
    pub fn ask(&self, conversation: &str, text: &str, words: &str) -> Post {
        self.deliver(&self.message(conversation, text));
        self.teams.wait_for(conversation, words)
    }

    #[track_caller]
    pub fn press(&self, conversation: &str, action: &Value) {
        let fields =
            json!({"type": "invoke", "name": "adaptiveCard/action", "value": {"action": action}});
        let answer: Value =
            serde_json::from_str(&self.deliver(&self.activity(conversation, fields))).unwrap();
        assert_eq!(answer["statusCode"], 200);
        assert_eq!(answer["type"], "application/vnd.microsoft.activity.message");
    }

    pub fn installation(&self, conversation: &str, action: &str) -> Value {
        self.activity(
            conversation,
            json!({"type": "installationUpdate", "action": action}),
        )
    }

    pub fn team_event(&self, channel: &str, event: &str) {
        let mut activity = self.activity(TEAM, json!({"type": "conversationUpdate"}));
        activity["channelData"]["eventType"] = json!(event);
        activity["channelData"]["channel"]["id"] = json!(channel);
        self.deliver(&activity);
    }

    /// `from` is a table, perhaps with a condition.
    pub fn count(&self, from: &str) -> i64 {
        let rows = sql(&self.config, &format!("SELECT count(*) FROM {from}"));
        rows[0].parse().unwrap()
    }

    /// But for what can still be undone.
    pub fn stored_rows(&self) -> i64 {
        [
            "destinations",
            "subscriptions",
            "threads",
            "mutes",
            "deliveries",
        ]
        .map(|table| self.count(table))
        .iter()
        .sum()
    }
}

pub fn button(post: &Post, title: &str) -> Value {
    let is_it = |element: &&Value| element["type"] == "Action.Execute" && element["title"] == title;
    objects_in(&post.activity)
        .into_iter()
        .find(is_it)
        .expect("the card should have that button")
        .clone()
}

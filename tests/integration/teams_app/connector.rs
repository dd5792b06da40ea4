//! A strict stand-in for Microsoft: the token endpoint, the signing keys and the Bot Connector.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::signing;
use crate::support::endpoint::{Endpoint, Refusal};
use crate::support::http::Request;
use crate::support::prelude::*;
use crate::support::teams::{error, read_card};

pub const APP_ID: &str = "0f8fad5b-d9cb-469f-a165-70867728950e";
pub const TENANT: &str = "7c9e6679-7425-40de-944b-e07fc1f90ae7";
const MAX_UTF16_UNITS: usize = 40_000;
/// Requests to one conversation, in so many seconds.
const LIMITS: [(usize, u64); 4] = [(7, 1), (8, 2), (60, 30), (1800, 3600)];

/// A message that was posted or edited.
#[derive(Clone, Debug)]
pub struct Post {
    pub conversation: String,
    pub id: String,
    pub is_edit: bool,
    pub text: String,
    pub activity: Value,
}

#[derive(Default)]
struct State {
    tokens_issued: usize,
    tokens_revoked: usize,
    posts: Vec<Post>,
    /// The conversations for which an administrator has blocked the app.
    blocked: Vec<String>,
    arrivals: HashMap<String, Vec<Instant>>,
}

pub struct Connector {
    endpoint: Endpoint,
    state: Arc<Mutex<State>>,
}

impl Connector {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let endpoint = Endpoint::start("teams", move |request| {
            shared.lock().unwrap().answer(request)
        });
        Self { endpoint, state }
    }

    pub fn service_url(&self) -> String {
        self.url("/amer/")
    }

    pub fn configure(&self, config: Config) -> Config {
        let login = self.url("/login");
        let openid = self.url("/openid");
        let service = self.service_url();
        let keys = format!(
            "app_id = {APP_ID:?}\napp_secret = \"${{TEAMS_SECRET}}\"\ntenant_id = {TENANT:?}\n\
             login_url = {login:?}\nopenid_url = {openid:?}\nservice_url = {service:?}"
        );
        config.env("TEAMS_SECRET", SECRET).table("[teams]", &keys)
    }

    pub fn posts(&self) -> Vec<Post> {
        self.state.lock().unwrap().posts.clone()
    }

    pub fn block_only(&self, conversations: &[&str]) {
        self.state.lock().unwrap().blocked =
            conversations.iter().map(|id| id.to_string()).collect();
    }

    pub fn tokens_issued(&self) -> usize {
        self.state.lock().unwrap().tokens_issued
    }

    pub fn revoke_tokens(&self) {
        let mut state = self.state.lock().unwrap();
        state.tokens_revoked = state.tokens_issued;
    }

    /// The first new message in `conversation` that has these words.
    #[track_caller]
    pub fn wait_for(&self, conversation: &str, words: &str) -> Post {
        self.wait_until(words, |post| {
            !post.is_edit && post.conversation == conversation && post.text.contains(words)
        })
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, is_it: impl Fn(&Post) -> bool) -> Post {
        eventually_some(&format!("Teams shows {what:?}"), || {
            self.posts().into_iter().find(&is_it)
        })
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Result<Reply, Refusal> {
        if let Some(path) = request.path.strip_prefix("/amer/v3/conversations/") {
            return self.activity(request, path);
        }
        if request.header("authorization").is_some() {
            return Err(Refusal::new(
                error(400, "BadArgument"),
                "a token is for the connector only",
            ));
        }
        let keys_url = format!("http://{}/keys", request.header("host").unwrap());
        let document = match request.path.as_str() {
            "/openid" => json!({"issuer": signing::ISSUER, "jwks_uri": keys_url}),
            "/keys" => signing::key_set(),
            path if path == format!("/login/{TENANT}/oauth2/v2.0/token") => {
                return self.token(request);
            }
            _ => return Err(Refusal::new(error(404, "NotFound"), "no such path")),
        };
        Ok(Reply::status(200).json(&document))
    }

    fn token(&mut self, request: &Request) -> Result<Reply, Refusal> {
        let form: HashMap<_, _> = url::form_urlencoded::parse(&request.body).collect();
        let field = |name: &str| form.get(name).map_or("", |value| value.as_ref());
        if [field("grant_type"), field("scope")]
            != [
                "client_credentials",
                "https://api.botframework.com/.default",
            ]
        {
            return Err(Refusal::new(Reply::status(400), "wrong grant or scope"));
        }
        if [field("client_id"), field("client_secret")] != [APP_ID, SECRET] {
            let echo = format!(
                "AADSTS7000215: {} is not the secret",
                field("client_secret")
            );
            return Ok(Reply::status(401)
                .json(&json!({"error": "invalid_client", "error_description": echo})));
        }
        self.tokens_issued += 1;
        let token = format!("{SECRET}-{}", self.tokens_issued);
        Ok(Reply::status(200)
            .json(&json!({"token_type": "Bearer", "expires_in": 3600, "access_token": token})))
    }

    fn activity(&mut self, request: &Request, path: &str) -> Result<Reply, Refusal> {
        let bad = |why: &str| Refusal::new(error(400, "BadArgument"), why);
        let serial = request
            .header("authorization")
            .and_then(|value| value.strip_prefix(&format!("Bearer {SECRET}-")));
        let serial: usize = serial
            .and_then(|serial| serial.parse().ok())
            .ok_or_else(|| bad("not a token of ours"))?;
        if serial <= self.tokens_revoked {
            return Ok(error(401, "BotNotRegistered"));
        }
        let (conversation, edited) = match (
            request.method.as_str(),
            &path.split('/').collect::<Vec<_>>()[..],
        ) {
            ("POST", &[conversation, "activities"]) => (conversation, None),
            ("PUT", &[conversation, "activities", id]) => (conversation, Some(id)),
            _ => return Err(bad("no such operation")),
        };
        let place = conversation.split(';').next().unwrap();
        if place != conversation && !place.ends_with("@thread.tacv2") {
            return Err(bad("only channels have threads"));
        }
        if !place.starts_with("19:") && !place.starts_with("a:") {
            return Ok(error(404, "ConversationNotFound"));
        }
        if self.blocked.iter().any(|id| id == place) {
            return Ok(error(403, "BotDisabledByAdmin"));
        }
        if edited.is_some_and(|id| {
            !self
                .posts
                .iter()
                .any(|post| post.id == id && post.conversation == conversation)
        }) {
            return Err(Refusal::new(
                error(404, "ActivityNotFoundInConversation"),
                "no such message",
            ));
        }
        if String::from_utf8_lossy(&request.body)
            .encode_utf16()
            .count()
            > MAX_UTF16_UNITS
        {
            return Err(Refusal::new(error(413, "MessageSizeTooBig"), "too large"));
        }
        if !self.admit(place) {
            return Ok(error(429, "Throttled").header("retry-after", "1"));
        }
        let activity: Value = serde_json::from_slice(&request.body).map_err(|_| bad("not JSON"))?;
        let text = match (
            activity["text"].as_str(),
            activity["attachments"].as_array().map(Vec::as_slice),
        ) {
            _ if activity["type"] != "message" => return Err(bad("not a message")),
            (Some(text), None) if activity["textFormat"] == "plain" => text.to_owned(),
            (_, None) => return Err(bad("text that would be read as Markdown")),
            (None, Some([card]))
                if card["contentType"] == "application/vnd.microsoft.card.adaptive" =>
            {
                read_card(&card["content"]).map_err(|why| bad(&why))?
            }
            _ => {
                return Err(Refusal::new(
                    Reply::status(202),
                    "it is split into several messages, and gets no id",
                ));
            }
        };
        let id = edited.map_or_else(|| (1000 + self.posts.len()).to_string(), str::to_owned);
        let reply =
            Reply::status(if edited.is_some() { 200 } else { 201 }).json(&json!({"id": id}));
        self.posts.push(Post {
            conversation: conversation.to_owned(),
            id,
            is_edit: edited.is_some(),
            text,
            activity,
        });
        Ok(reply)
    }

    fn admit(&mut self, place: &str) -> bool {
        let arrivals = self.arrivals.entry(place.to_owned()).or_default();
        let within = |seconds| {
            arrivals
                .iter()
                .filter(|at| at.elapsed() < Duration::from_secs(seconds))
                .count()
        };
        let has_room = LIMITS
            .into_iter()
            .all(|(most, seconds)| within(seconds) < most);
        arrivals.extend(has_room.then(Instant::now));
        has_room
    }
}

impl Deref for Connector {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Drop for Connector {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.posts()
                .iter()
                .for_each(|post| eprintln!("Teams has, in {}: {:?}", post.conversation, post.text));
        }
    }
}

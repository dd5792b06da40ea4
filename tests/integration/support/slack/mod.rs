//! Strict stand-ins for Slack: its Web API, OAuth, Socket Mode, incoming webhooks, and the people
//! who use it.

mod app;
mod form;
mod install;
mod person;
mod socket;
mod workspace;

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use self::app::{App, CLIENT_ID};

pub use self::install::Install;
pub use self::person::{Person, Signed, Transport};
pub use self::socket::Socket;
use self::workspace::direct_channel;
use super::alert::Alert;
use super::endpoint::{Endpoint, Refusal};
use super::http::Reply;
use super::inbox::{Inbox, Message};
use super::rate_limit::RateLimit;
use super::wait::eventually;
use super::webhook::Webhook;
use super::{SECRET, block_kit};

/// The workspace in which the app was installed by hand. `Slack::bot_token` is its token.
pub const HOME_TEAM: &str = "T0001";

/// Slack as one app sees it. Faults and recorded requests are those of its [`Endpoint`].
pub struct Slack {
    endpoint: Endpoint,
    app: Arc<Mutex<App>>,
}

impl Slack {
    pub fn start() -> Self {
        let app = Arc::new(Mutex::new(App::default()));
        app.lock().unwrap().workspace(HOME_TEAM).token = Some(Self::bot_token());
        let shared = app.clone();
        let endpoint = Endpoint::start("Slack", move |request| {
            shared.lock().unwrap().answer(request)
        });
        Self { endpoint, app }
    }

    pub fn bot_token() -> String {
        format!("xoxb-{SECRET}")
    }

    pub fn app_token() -> String {
        format!("xapp-{SECRET}")
    }

    pub fn signing_secret() -> String {
        format!("signing-{SECRET}")
    }

    pub fn client_secret() -> String {
        format!("client-{SECRET}")
    }

    /// The keys of `[slack]` for an app that was installed by hand in the home workspace.
    pub fn single_workspace_keys() -> String {
        format!(
            "bot_token = {:?}\nsigning_secret = {:?}",
            Self::bot_token(),
            Self::signing_secret()
        )
    }

    /// The keys of `[slack]` that turn on Add to Slack.
    pub fn oauth_keys(&self) -> String {
        format!(
            "client_id = {CLIENT_ID:?}\nclient_secret = {:?}\nauthorize_url = {:?}",
            Self::client_secret(),
            self.url("/authorize"),
        )
    }

    /// How the Web API reports most failures: inside a 200.
    pub fn error(code: &str) -> Reply {
        Reply::status(200).json(&json!({"ok": false, "error": code}))
    }

    /// What is posted in a channel of the home workspace. The first call creates the channel, with
    /// the bot in it.
    pub fn channel(&self, id: &str) -> Inbox {
        self.channel_in(HOME_TEAM, id)
    }

    pub fn channel_in(&self, team: &str, id: &str) -> Inbox {
        self.app().workspace(team).channel(id).inbox.clone()
    }

    /// Adds a person to `team`, with their direct conversation with the bot.
    pub fn add_member(&self, team: &str, id: &str) {
        let mut app = self.app();
        let workspace = app.workspace(team);
        workspace.users.entry(id.to_owned()).or_default();
        workspace.channel(&direct_channel(id));
    }

    /// Adds a message that the bot posted before the test began.
    pub fn add_to_history(&self, team: &str, channel: &str, ts: &str) {
        let message = Message {
            id: Some(ts.to_owned()),
            ..Message::for_people(String::new(), false, json!({}))
        };
        self.app()
            .workspace(team)
            .channel(channel)
            .history
            .push(message);
    }

    /// The token that `team` gave the app when it was installed.
    pub fn token_of(&self, team: &str) -> Option<String> {
        self.app().workspace(team).token.clone()
    }

    /// Accepts a token that `team` gave the app before the test began.
    pub fn set_token(&self, team: &str, token: &str) {
        self.app().workspace(team).token = Some(token.to_owned());
    }

    /// Invites the bot to a private channel of the home workspace, or removes it.
    pub fn set_membership(&self, channel: &str, has_bot: bool) {
        self.app().workspace(HOME_TEAM).channel(channel).has_bot = has_bot;
    }

    pub fn edits(&self) -> Vec<Message> {
        self.app()
            .workspaces
            .values()
            .flat_map(|workspace| workspace.edits.clone())
            .collect()
    }

    /// Waits until some message has been edited to show the alert's header.
    #[track_caller]
    pub fn wait_for_edit(&self, alert: &Alert) {
        eventually(
            &format!("a Slack message is edited to say {:?}", alert.header),
            || {
                self.edits()
                    .iter()
                    .any(|edit| edit.text.contains(&alert.header))
            },
        );
    }

    /// An administrator of `team` presses Allow on the page at `url`. Returns the query that Slack
    /// sends them back with.
    #[track_caller]
    pub fn allow(&self, team: &str, url: &str) -> String {
        assert!(
            url.starts_with(&self.url("/authorize?")),
            "{url} is not Slack's page"
        );
        self.app().allow(team, url)
    }

    /// The app is removed from `team`, so its token stops working.
    pub fn revoke(&self, team: &str) {
        self.refuse(team, Some("token_revoked"));
    }

    /// Every call with the token of `team` gets this error, until it is `None`.
    pub fn refuse(&self, team: &str, code: Option<&'static str>) {
        self.app().workspace(team).refusal = code;
    }

    /// Makes `teams` one Enterprise Grid organisation, in which all share `channel`.
    pub fn share_in_organisation(&self, teams: &[&str], channel: &str) -> Inbox {
        let inbox = self.channel_in(teams[0], channel);
        for team in teams {
            let mut app = self.app();
            app.workspace(team).organisation = Some("EACME".into());
            app.workspace(team).channel(channel).inbox = inbox.clone();
        }
        inbox
    }

    pub fn change_channel_id(&self, old: &str, new: &str) {
        self.app().workspace(HOME_TEAM).change_channel_id(old, new);
    }

    /// How many alerts and replies the app has tried to post.
    pub fn post_count(&self) -> usize {
        let requests = self.requests();
        let paths = requests.iter().map(|request| &request.path);
        paths
            .filter(|path| path.ends_with("chat.postMessage"))
            .count()
    }

    /// Switches Socket Mode on.
    pub fn open_socket(&self) -> Socket {
        let socket = Socket::start();
        self.app().tickets = Some(socket.tickets.clone());
        socket
    }

    fn app(&self) -> MutexGuard<'_, App> {
        self.app.lock().unwrap()
    }
}

impl Deref for Slack {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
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
                return Err(Refusal::new(
                    Reply::status(404).text("no_service"),
                    "not the webhook's URL",
                ));
            }
            let invalid = |code, why| Refusal::new(Reply::status(400).text(code), why);
            let payload = request
                .json()
                .map_err(|why| invalid("invalid_payload", why))?;
            let message = block_kit::read(&payload).map_err(|(code, why)| invalid(code, why))?;
            limit.admit()?;
            inbox.push(message);
            Ok(Reply::status(200).text("ok"))
        })
    }
}

//! The Slack app. Signed HTTP and Socket Mode both hand their payloads to `SlackApp::answer`.

mod actions;
mod dispatch;
mod form;
mod http;
mod oauth;
mod payload;
mod render;
mod request;
mod signature;
mod socket;
mod visit;

use std::sync::Arc;

use serde_json::Value;

pub use http::routes;
pub use signature::is_authentic;
pub use socket::run_socket_mode;
pub use visit::Memory;

use crate::app::App;
use crate::channels::slack::CallError;
use crate::chat::{DATABASE_APOLOGY, Reply};
use crate::store::StoreError;

/// `channels:read` and `groups:read` are what Slack asks for to tell us that the bot has been invited.
pub const SCOPES: [&str; 6] = [
    "commands",
    "chat:write",
    "chat:write.public",
    "users:read",
    "channels:read",
    "groups:read",
];
pub const EVENTS: [&str; 4] = [
    "app_home_opened",
    "member_joined_channel",
    "app_uninstalled",
    "tokens_revoked",
];
pub const MAX_REQUEST_BYTES: usize = 512 << 10;

#[derive(Clone)]
pub struct SlackApp {
    pub app: Arc<App>,
    pub memory: Arc<Memory>,
}

/// What the person is to be shown.
enum Outcome {
    Nothing,
    Reply(Reply),
    Options(Vec<Value>),
    /// Why a form was not accepted.
    Objection {
        field: &'static str,
        problem: String,
    },
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("the app is not installed in the workspace")]
    NotInstalled,
    #[error(transparent)]
    Database(#[from] StoreError),
    #[error("a call to Slack failed: {0}")]
    Slack(#[from] CallError),
}

impl Failure {
    fn log(&self) {
        tracing::warn!(error = %self, "a Slack request failed");
    }

    fn apology(&self) -> String {
        match self {
            Self::NotInstalled => {
                "I am not installed in this workspace. Ask an admin to add linewatch again.".into()
            }
            Self::Database(_) => DATABASE_APOLOGY.into(),
            Self::Slack(error) => {
                format!("Slack did not let me do that ({error}). Please try again.")
            }
        }
    }
}

//! Answers within Slack's three seconds. Work that takes longer goes on, and its outcome follows.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::actions::{Handler, Outcome};
use super::form::{self, FieldError};
use super::render;
use super::request::{Kind, Request};
use super::workspace::{Failure, LookupCache, Workspace};
use crate::app::App;
use crate::channels::slack::Methods;
use crate::chat::{DATABASE_APOLOGY, Reply, wait_for_database};

/// The third second is left for the network.
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct SlackApp {
    pub app: Arc<App>,
    pub cache: Arc<LookupCache>,
}

impl SlackApp {
    /// The body of the acknowledgement, if it has one. The payload must be known to be Slack's.
    pub async fn answer(&self, payload: &Value) -> Option<Value> {
        if payload["type"] == "url_verification" {
            return Some(json!({"challenge": payload["challenge"]}));
        }
        let request = Arc::new(Request::read(payload)?);
        let (sender, mut receiver) = oneshot::channel();
        self.app
            .tasks
            .spawn(self.clone().work(request.clone(), sender));
        let outcome = match timeout(ACKNOWLEDGE_WITHIN, &mut receiver).await {
            Ok(outcome) => outcome.ok(),
            Err(_) => {
                // Closing first means that an outcome sent at this moment is not lost: either we
                // get it here, or its sending fails and it follows as a message.
                receiver.close();
                receiver.try_recv().ok()
            }
        };
        acknowledgement(&request.kind, outcome.unwrap_or(Outcome::Nothing))
    }

    /// Acts on the request. An outcome that cannot go in the acknowledgement follows as a message.
    async fn work(self, request: Arc<Request>, to_acknowledgement: oneshot::Sender<Outcome>) {
        let outcome = self.act(&request).await.unwrap_or_else(|failure| {
            failure.log();
            apologise(&request.kind, &failure)
        });
        // Slack shows nothing from the acknowledgement of a click.
        let unsent = if matches!(request.kind, Kind::Click { .. }) {
            drop(to_acknowledgement);
            Some(outcome)
        } else {
            to_acknowledgement.send(outcome).err()
        };
        let reply = match unsent {
            Some(Outcome::Reply(reply)) => reply,
            Some(Outcome::FormRefused(error)) => {
                Reply::new(format!("That commute was not added. {}", error.problem))
            }
            _ => return,
        };
        if let Err(failure) = self.follow_up(&request, &reply).await {
            failure.log();
        }
    }

    async fn act(&self, request: &Arc<Request>) -> Result<Outcome, Failure> {
        if matches!(request.kind, Kind::Uninstalled) {
            self.forget_workspace(request).await?;
            return Ok(Outcome::Nothing);
        }
        let handler = Handler {
            app: self.app.clone(),
            workspace: self.workspace_of(request).await?,
            request: request.clone(),
        };
        handler.handle().await
    }

    async fn forget_workspace(&self, request: &Request) -> Result<(), Failure> {
        let db = &self.app.db;
        let workspace = &request.sender.team;
        if wait_for_database(|| db.is_first_request(&request.key)).await? {
            wait_for_database(|| db.forget_workspace(workspace)).await?;
            tracing::info!(workspace, "the Slack app was removed, and its data deleted");
        }
        Ok(())
    }

    /// A form and the Home tab have no response URL, so there the reply is a direct message.
    async fn follow_up(&self, request: &Request, reply: &Reply) -> Result<(), Failure> {
        if let Some(url) = &request.response_url {
            let mut message = render::ephemeral(reply);
            message["replace_original"] = false.into();
            let config = self.app.config();
            let methods = Methods::new(&self.app.client, &config.slack);
            methods.respond(url, &message).await?;
        } else {
            let workspace = self.workspace_of(request).await?;
            let message = render::message(reply);
            workspace.post(&request.sender.user, message).await?;
        }
        Ok(())
    }

    async fn workspace_of(&self, request: &Request) -> Result<Workspace, Failure> {
        Workspace::find(&self.app, &self.cache, &request.sender.team).await
    }
}

fn apologise(kind: &Kind, failure: &Failure) -> Outcome {
    let apology = match failure {
        Failure::NotInstalled => {
            "I am not installed in this workspace. Ask an admin to add linewatch again.".into()
        }
        Failure::Database(_) => DATABASE_APOLOGY.into(),
        Failure::Slack(error) => {
            format!("Slack did not let me do that ({error}). Please try again.")
        }
    };
    match kind {
        Kind::Submission => Outcome::FormRefused(FieldError::for_key(None, apology)),
        Kind::Command(_) | Kind::Click { .. } => Outcome::Reply(Reply::new(apology)),
        _ => Outcome::Nothing,
    }
}

fn acknowledgement(kind: &Kind, outcome: Outcome) -> Option<Value> {
    match (kind, outcome) {
        (_, Outcome::Options(choices)) => Some(json!({"options": form::options(&choices)})),
        (Kind::Search { .. }, _) => Some(json!({"options": []})),
        (Kind::Submission, Outcome::Reply(reply)) => Some(form::confirmation(&reply.text())),
        (_, Outcome::FormRefused(error)) => Some(form::refusal(&error)),
        (_, Outcome::Reply(reply)) => Some(render::ephemeral(&reply)),
        (_, Outcome::Nothing) => None,
    }
}

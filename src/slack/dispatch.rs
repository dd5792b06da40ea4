//! Answers within Slack's three seconds. Work that takes longer goes on, and its outcome follows.

use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::conversation::{Awaited, Reply};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::actions::{Handler, Outcome};
use super::form::{self, FieldError};
use super::render;
use super::request::{Kind, ReplyTo, Request};
use super::workspace::{Failure, LookupCache, Workspace};
use super::workspace_events::WorkspaceEvent;
use crate::app::App;
use crate::channels::slack::Methods;
use crate::chat::{ACKNOWLEDGE_WITHIN, DATABASE_APOLOGY, store_event, when_loaded};

pub enum Acknowledgement {
    Empty,
    Body(Value),
    /// The event is not stored yet, so Slack should send it again.
    Withheld,
}

#[derive(Clone)]
pub struct SlackApp {
    pub app: Arc<App>,
    pub cache: Arc<LookupCache>,
}

impl SlackApp {
    /// The payload must be known to be Slack's.
    pub async fn answer(&self, payload: &Value) -> Acknowledgement {
        if payload["type"] == "url_verification" {
            return Acknowledgement::Body(json!({"challenge": payload["challenge"]}));
        }
        let is_stored = if let Some(event) = WorkspaceEvent::read(payload, Timestamp::now()) {
            store_event(&self.app, async move |app| event.store(app).await).await
        } else if let Some(request) = Request::read(payload).map(Arc::new) {
            if !matches!(request.kind, Kind::MemberJoined { .. }) {
                let body = self.answer_person(request).await;
                return body.map_or(Acknowledgement::Empty, Acknowledgement::Body);
            }
            self.store_invitation(request).await
        } else {
            true
        };
        if is_stored {
            Acknowledgement::Empty
        } else {
            Acknowledgement::Withheld
        }
    }

    async fn store_invitation(&self, request: Arc<Request>) -> bool {
        let own = self.clone();
        let write = async move |_: &App| {
            match own.act(&request).await {
                Err(Failure::Database(error)) => return Err(error),
                Err(failure) => failure.log(),
                Ok(_) => {}
            }
            Ok(())
        };
        store_event(&self.app, write).await
    }

    /// The body of the acknowledgement, if it has one. A person hears of a failure in the reply.
    async fn answer_person(&self, request: Arc<Request>) -> Option<Value> {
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
        acknowledgement(&request, outcome.unwrap_or(Outcome::Nothing))
    }

    /// Acts on the request. An outcome that cannot go in the acknowledgement follows as a message.
    async fn work(self, request: Arc<Request>, to_acknowledgement: oneshot::Sender<Outcome>) {
        let outcome = self.act(&request).await.unwrap_or_else(|failure| {
            failure.log();
            apologise(&request.kind, &failure)
        });
        if let Outcome::Reply(reply) = &outcome
            && let Some(awaited) = reply.awaited.clone()
        {
            // It may take minutes, so a shutdown does not wait for it. The reply's button still works.
            let answer = self.clone().answer_when_loaded(request.clone(), awaited);
            actix_rt::spawn(async move { answer.await.map_err(|failure| failure.log()) });
        }
        // Slack shows nothing from the acknowledgement of a click or a message.
        let unsent = if matches!(request.kind, Kind::Click { .. } | Kind::Message(_)) {
            drop(to_acknowledgement);
            Some(outcome)
        } else {
            to_acknowledgement.send(outcome).err()
        };
        let reply = match unsent {
            Some(Outcome::Reply(reply)) => *reply,
            Some(Outcome::FormRefused(error)) => {
                Reply::new(format!("That commute was not saved. {}", error.problem))
            }
            _ => return,
        };
        if let Err(failure) = self.follow_up(&request, &reply).await {
            failure.log();
        }
    }

    async fn answer_when_loaded(
        self,
        request: Arc<Request>,
        mut awaited: Awaited,
    ) -> Result<(), Failure> {
        let handler = self.handler(&request).await?;
        while let Some(input) = when_loaded(&self.app, awaited).await {
            let reply = handler.converse(&input).await?;
            match reply.awaited {
                Some(next) => awaited = next,
                None if reply.is_expired => break,
                None => return self.follow_up(&request, &reply).await,
            }
        }
        Ok(())
    }

    async fn handler(&self, request: &Arc<Request>) -> Result<Handler, Failure> {
        Ok(Handler {
            app: self.app.clone(),
            workspace: self.workspace_of(request).await?,
            request: request.clone(),
        })
    }

    async fn act(&self, request: &Arc<Request>) -> Result<Outcome, Failure> {
        self.handler(request).await?.handle().await
    }

    async fn follow_up(&self, request: &Request, reply: &Reply) -> Result<(), Failure> {
        let user = &request.sender.user;
        match &request.reply_to {
            ReplyTo::ResponseUrl(url) => {
                let mut message = render::ephemeral(reply);
                message["replace_original"] = false.into();
                let config = self.app.config();
                let methods = Methods::new(&self.app.client, &config.slack);
                methods.respond(url, &message).await?;
            }
            ReplyTo::Direct { thread } => {
                let message = in_thread(reply, thread.as_deref());
                let workspace = self.workspace_of(request).await?;
                workspace.post(user, message).await?;
            }
            ReplyTo::Channel { id, thread } => {
                let mut message = in_thread(reply, thread.as_deref());
                message["channel"] = id.as_str().into();
                message["user"] = user.as_str().into();
                let workspace = self.workspace_of(request).await?;
                workspace.call("chat.postEphemeral", &message).await?;
            }
        }
        Ok(())
    }

    async fn workspace_of(&self, request: &Request) -> Result<Workspace, Failure> {
        Workspace::find(&self.app, &self.cache, &request.sender.team).await
    }
}

fn in_thread(reply: &Reply, thread: Option<&str>) -> Value {
    let mut message = render::message(reply);
    if let Some(thread) = thread {
        message["thread_ts"] = thread.into();
    }
    message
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
        Kind::Command(_) | Kind::Message(_) | Kind::Click { .. } => Reply::refusal(apology).into(),
        _ => Outcome::Nothing,
    }
}

fn acknowledgement(request: &Request, outcome: Outcome) -> Option<Value> {
    match (&request.kind, outcome) {
        (_, Outcome::Options(choices)) => Some(json!({"options": form::options(&choices)})),
        (Kind::Search { .. }, _) => Some(json!({"options": []})),
        (Kind::Submission, Outcome::Reply(reply)) => {
            let view = form::reply_view(&reply, request.sender.channel.clone());
            Some(json!({"response_action": "update", "view": view}))
        }
        (_, Outcome::FormRefused(error)) => Some(form::refusal(&error)),
        (_, Outcome::Reply(reply)) => Some(render::ephemeral(&reply)),
        (_, Outcome::Nothing) => None,
    }
}

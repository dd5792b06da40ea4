//! Answers within Slack's three seconds. Work that takes longer goes on, and its outcome follows.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::request::{Ask, Request};
use super::visit::Visit;
use super::{Failure, Outcome, SlackApp, form, render};
use crate::channels::slack::Methods;
use crate::chat::Reply;
use crate::store::StoreError;

/// The third second is left for the network.
const PATIENCE: Duration = Duration::from_secs(2);
const DATABASE_PAUSE: Duration = Duration::from_secs(2);

impl SlackApp {
    /// The body of the acknowledgement, if it has one. The payload must be known to come from Slack.
    pub async fn answer(&self, payload: &Value) -> Option<Value> {
        if payload["type"] == "url_verification" {
            return Some(json!({"challenge": payload["challenge"]}));
        }
        let request = Arc::new(Request::read(payload)?);
        let (in_time, mut answered) = oneshot::channel();
        self.app
            .tasks
            .spawn(self.clone().work(request.clone(), in_time));
        let outcome = timeout(PATIENCE, &mut answered)
            .await
            .ok()
            .and_then(Result::ok)
            .or_else(|| {
                // An outcome that came at the last moment is either here or refused, and never lost.
                answered.close();
                answered.try_recv().ok()
            });
        acknowledgement(&request.ask, outcome.unwrap_or(Outcome::Nothing))
    }

    async fn work(self, request: Arc<Request>, in_time: oneshot::Sender<Outcome>) {
        let outcome = self.act(&request).await.unwrap_or_else(|failure| {
            failure.log();
            match request.ask {
                Ask::Submission { .. } => Outcome::Objection {
                    field: form::OPERATOR,
                    problem: failure.apology(),
                },
                Ask::Command(_) | Ask::Click { .. } => Outcome::Reply(failure.apology().into()),
                _ => Outcome::Nothing,
            }
        });
        // Slack shows nothing from the acknowledgement of a click.
        let untold = if matches!(request.ask, Ask::Click { .. }) {
            drop(in_time);
            Some(outcome)
        } else {
            in_time.send(outcome).err()
        };
        let reply = match untold {
            Some(Outcome::Reply(reply)) => reply,
            Some(Outcome::Objection { problem, .. }) => {
                format!("That commute was not added. {problem}").into()
            }
            _ => return,
        };
        if let Err(failure) = self.follow_up(request, &reply).await {
            failure.log();
        }
    }

    async fn act(&self, request: &Arc<Request>) -> Result<Outcome, Failure> {
        if !matches!(request.ask, Ask::Uninstalled) {
            return Visit::begin(self, request.clone()).await?.act().await;
        }
        // Slack does not repeat what we have acknowledged, so this waits for the database.
        let db = &self.app.db;
        if patiently(|| db.is_first_request(&request.key)).await? {
            patiently(|| db.forget_workspace(&request.sender.team)).await?;
            tracing::info!(
                workspace = request.sender.team,
                "the Slack app was removed, and its data deleted"
            );
        }
        Ok(Outcome::Nothing)
    }

    /// A form and the Home tab have no response URL, so there the reply is a direct message.
    async fn follow_up(&self, request: Arc<Request>, reply: &Reply) -> Result<(), Failure> {
        let Some(url) = &request.response_url else {
            let visit = Visit::begin(self, request.clone()).await?;
            return Ok(visit
                .post(&request.sender.user, render::message(reply))
                .await?);
        };
        let mut message = render::ephemeral(reply);
        message["replace_original"] = false.into();
        Ok(Methods {
            client: &self.app.client,
            slack: &self.app.config().slack,
        }
        .respond(url, &message)
        .await?)
    }
}

fn acknowledgement(ask: &Ask, outcome: Outcome) -> Option<Value> {
    match (ask, outcome) {
        (_, Outcome::Options(options)) => Some(json!({"options": options})),
        (Ask::Options { .. }, _) => Some(json!({"options": []})),
        (Ask::Submission { .. }, Outcome::Reply(reply)) => Some(form::confirmation(&reply.text)),
        (_, Outcome::Objection { field, problem }) => Some(form::objection(field, &problem)),
        (_, Outcome::Reply(reply)) => Some(render::ephemeral(&reply)),
        (_, Outcome::Nothing) => None,
    }
}

async fn patiently<T, F: Future<Output = Result<T, StoreError>>>(
    attempt: impl Fn() -> F,
) -> Result<T, StoreError> {
    loop {
        match attempt().await {
            Err(StoreError::Unavailable(_)) => sleep(DATABASE_PAUSE).await,
            outcome => return outcome,
        }
    }
}

//! One person in one place: their workspace's token, their time zone, and the changes that they make.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::payload::text;
use super::request::Request;
use super::{Failure, SlackApp, render};
use crate::app::App;
use crate::channels::slack::{CallError, Methods, without_previews};
use crate::chat::{Caller, Command, Reply};
use crate::config::{Config, Installation, Secret, Target};
use crate::store::{Origin, StoredDestination};

const REMEMBERED_FOR: Duration = Duration::from_secs(300);
/// How long a deployment without OAuth looks for a token that is left from when it had it.
const LEFTOVER_WAIT: Duration = Duration::from_millis(500);
const LONGEST_THROTTLE: Duration = Duration::from_secs(60);
const INVITATION: &str =
    "I cannot post in this channel yet. Type /invite @linewatch here, and alerts will start.";

/// Slack's recent answers about people and tokens.
#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, (Instant, String)>>);

impl Memory {
    async fn recall(
        &self,
        key: String,
        ask: impl Future<Output = Result<Value, CallError>>,
        path: &str,
    ) -> Result<Option<String>, CallError> {
        let known = self.fresh().get(&key).map(|(_, known)| known.clone());
        if known.is_some() {
            return Ok(known);
        }
        let learnt = ask.await?.pointer(path).and_then(text);
        self.fresh()
            .extend(learnt.clone().map(|learnt| (key, (Instant::now(), learnt))));
        Ok(learnt)
    }

    fn fresh(&self) -> MutexGuard<'_, HashMap<String, (Instant, String)>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, (at, _)| at.elapsed() < REMEMBERED_FOR);
        entries
    }
}

#[derive(Clone)]
pub struct Visit {
    pub app: Arc<App>,
    pub config: Arc<Config>,
    pub request: Arc<Request>,
    pub caller: Caller,
    memory: Arc<Memory>,
    token: Secret,
}

impl Visit {
    pub async fn begin(slack_app: &SlackApp, request: Arc<Request>) -> Result<Self, Failure> {
        let (config, sender) = (slack_app.app.config(), &request.sender);
        let has_oauth = config.slack.client_id.is_some();
        let stored = slack_app.app.db.installation(&sender.team);
        let installation: Option<Installation> = if has_oauth {
            stored.await?
        } else {
            timeout(LEFTOVER_WAIT, stored)
                .await
                .ok()
                .and_then(|r| r.ok()?)
        };
        let token = installation
            .as_ref()
            .map(|installed| &installed.token)
            .or(config.slack.bot_token.as_ref());
        let token = token.ok_or(Failure::NotInstalled)?.clone();
        let must_check_token = has_oauth && installation.is_none();

        let channel = sender.channel.as_ref().unwrap_or(&sender.user).clone();
        let place = StoredDestination {
            id: format!("slack:{}:{channel}", sender.team),
            origin: Origin::Chat,
            workspace: Some(sender.team.clone()),
            target: Target::Slack {
                channel,
                installation,
            },
        };
        let caller = Caller {
            place,
            is_personal: sender.channel.is_none(),
            timezone: None,
            prefix: "/commute ",
        };
        let visit = Self {
            app: slack_app.app.clone(),
            config,
            request,
            caller,
            memory: slack_app.memory.clone(),
            token,
        };
        if must_check_token
            && visit.about_token("/team_id").await?.as_ref() != Some(&visit.request.sender.team)
        {
            return Err(Failure::NotInstalled);
        }
        Ok(visit)
    }

    pub async fn call(&self, method: &str, arguments: &Value) -> Result<(), CallError> {
        self.methods()
            .json(&self.token, method, arguments)
            .await
            .map(drop)
    }

    /// One field of what `auth.test` says.
    pub async fn about_token(&self, path: &str) -> Result<Option<String>, CallError> {
        self.about(&self.token, path).await
    }

    async fn about(&self, token: &Secret, path: &str) -> Result<Option<String>, CallError> {
        let (methods, key) = (self.methods(), format!("{path} {}", token.expose()));
        self.memory
            .recall(key, methods.form(Some(token), "auth.test", &[]), path)
            .await
    }

    /// The place to look for destinations in. The file's are found only with no installation, so that is left out
    /// in the workspace of the file's token.
    pub async fn place_to_search(&self) -> StoredDestination {
        let mut place = self.caller.place.clone();
        if let Target::Slack { installation, .. } = &mut place.target
            && installation.is_some()
            && let Some(file_token) = &self.config.slack.bot_token
        {
            match self.about(file_token, "/team_id").await {
                Ok(team) if team.as_ref() == Some(&self.request.sender.team) => {
                    *installation = None
                }
                Ok(_) => {}
                // A dead token in the file must not stop the other workspaces.
                Err(error) => {
                    tracing::warn!(%error, "Slack did not give the workspace of `bot_token`")
                }
            }
        }
        place
    }

    pub async fn is_retry(&self) -> Result<bool, Failure> {
        Ok(!self.app.db.is_first_request(&self.request.key).await?)
    }

    /// Carries out the command, and announces in a channel what it changed.
    pub async fn perform(&self, command: Command) -> Reply {
        let mut caller = self.caller.clone();
        if matches!(command, Command::Subscribe(_)) {
            caller.timezone = self.zone_name().await.and_then(|name| name.parse().ok());
        }
        if !matches!(
            command,
            Command::Help | Command::Form | Command::Operators(_)
        ) {
            caller.place = self.place_to_search().await;
        }
        let mut reply = self.app.perform(&caller, command).await;
        if let (Some(channel), Some(change)) = (&self.request.sender.channel, &reply.change) {
            let announcement = render::announcement(&self.request.sender.user, change);
            match self.post(channel, announcement).await {
                Err(error)
                    if matches!(error.cause.as_str(), "not_in_channel" | "channel_not_found") =>
                {
                    reply.text = format!("{}\n{INVITATION}", reply.text);
                }
                Err(error) => {
                    reply.text = format!(
                        "{}\nI could not announce it in this channel ({error}).",
                        reply.text
                    )
                }
                Ok(()) => {}
            }
        }
        reply
    }

    /// If Slack asks for a short wait, the message is sent once more after it, and nobody is kept waiting.
    pub async fn post(&self, channel: &str, mut message: Value) -> Result<(), CallError> {
        message["channel"] = channel.into();
        let message = without_previews(message);
        match self.call("chat.postMessage", &message).await {
            Err(CallError {
                retry_after: Some(wait),
                ..
            }) if wait <= LONGEST_THROTTLE => {
                let visit = self.clone();
                actix_rt::spawn(async move {
                    sleep(wait).await;
                    if let Err(error) = visit.call("chat.postMessage", &message).await {
                        tracing::warn!(%error, "a reply could not be posted to Slack");
                    }
                });
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Without one the operator's zone is used, and the reply names it.
    async fn zone_name(&self) -> Option<String> {
        let (methods, sender) = (self.methods(), &self.request.sender);
        let fields = [("user", sender.user.as_str())];
        let ask = methods.form(Some(&self.token), "users.info", &fields);
        let zone = self
            .memory
            .recall(
                format!("zone {} {}", sender.team, sender.user),
                ask,
                "/user/tz",
            )
            .await;
        zone.inspect_err(|error| tracing::warn!(%error, "Slack did not give a person's time zone"))
            .ok()?
    }

    fn methods(&self) -> Methods<'_> {
        Methods {
            client: &self.app.client,
            slack: &self.config.slack,
        }
    }
}

//! One Slack workspace: its token, and the calls that we make with it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use linewatch_actors::ports::StoreError;
use linewatch_core::transit::Zone;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use crate::app::App;
use crate::channels::slack::{CallError, Methods, non_empty, without_previews};
use crate::config::{Config, Installation, Secret};

const CACHE_LIFE: Duration = Duration::from_secs(300);
/// How long a deployment without OAuth looks for a token that was stored while it had OAuth.
const LEFTOVER_TOKEN_WAIT: Duration = Duration::from_millis(500);
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(60);

/// Why a request from Slack could not be served.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the app is not installed in the workspace")]
    NotInstalled,
    #[error(transparent)]
    Database(#[from] StoreError),
    #[error("a call to Slack failed: {0}")]
    Slack(#[from] CallError),
}

impl Failure {
    pub fn log(&self) {
        tracing::warn!(error = %self, "a Slack request failed");
    }
}

#[derive(Clone)]
pub struct Workspace {
    id: String,
    /// None if the workspace is served with the file's `bot_token`.
    pub installation: Option<Installation>,
    token: Secret,
    client: reqwest::Client,
    config: Arc<Config>,
    cache: Arc<LookupCache>,
}

impl Workspace {
    /// With the token that "Add to Slack" stored for it, or else with the file's.
    pub async fn find(app: &App, cache: &Arc<LookupCache>, id: &str) -> Result<Self, Failure> {
        let config = app.config();
        let has_oauth = config.slack.client_id.is_some();
        let stored = app.db.installation(id);
        let installation = if has_oauth {
            stored.await?
        } else {
            match timeout(LEFTOVER_TOKEN_WAIT, stored).await {
                Ok(Ok(leftover)) => leftover,
                _ => None,
            }
        };
        let token = match &installation {
            Some(installation) => installation.token.clone(),
            None => config
                .slack
                .bot_token
                .clone()
                .ok_or(Failure::NotInstalled)?,
        };
        let workspace = Self {
            id: id.to_owned(),
            installation,
            token,
            client: app.client.clone(),
            config,
            cache: cache.clone(),
        };
        // With OAuth any workspace may write to us, and the file's token belongs to just one.
        if has_oauth && workspace.installation.is_none() && !workspace.owns_file_token().await? {
            return Err(Failure::NotInstalled);
        }
        Ok(workspace)
    }

    pub async fn call(&self, method: &str, arguments: &Value) -> Result<(), CallError> {
        self.methods().json(&self.token, method, arguments).await?;
        Ok(())
    }

    /// If Slack asks for a short wait, the message is sent once more after it, in the background.
    pub async fn post(&self, channel: &str, mut message: Value) -> Result<(), CallError> {
        message["channel"] = channel.into();
        let message = without_previews(message);
        let Err(error) = self.call("chat.postMessage", &message).await else {
            return Ok(());
        };
        let wait = match error.retry_after() {
            Some(wait) if wait <= LONGEST_RETRY_WAIT => wait,
            _ => return Err(error),
        };
        let workspace = self.clone();
        actix_rt::spawn(async move {
            sleep(wait).await;
            if let Err(error) = workspace.call("chat.postMessage", &message).await {
                tracing::warn!(%error, "a reply could not be posted to Slack");
            }
        });
        Ok(())
    }

    /// Whether the file's `bot_token` belongs to this workspace.
    pub async fn owns_file_token(&self) -> Result<bool, CallError> {
        let Some(token) = &self.config.slack.bot_token else {
            return Ok(false);
        };
        let identity = self.look_up(token, "auth.test", &[]).await?;
        Ok(identity["team_id"] == self.id)
    }

    /// The id of our bot's user.
    pub async fn bot_user(&self) -> Result<Option<String>, CallError> {
        let identity = self.look_up(&self.token, "auth.test", &[]).await?;
        Ok(non_empty(&identity["user_id"]))
    }

    /// The zone in the person's profile.
    pub async fn zone_of(&self, user: &str) -> Option<Zone> {
        match self
            .look_up(&self.token, "users.info", &[("user", user)])
            .await
        {
            Ok(profile) => profile["user"]["tz"].as_str()?.parse().ok(),
            Err(error) => {
                tracing::warn!(%error, "Slack did not give a person's time zone");
                None
            }
        }
    }

    /// Calls a method that only reads, unless the same call was answered lately.
    async fn look_up(
        &self,
        token: &Secret,
        method: &str,
        fields: &[(&str, &str)],
    ) -> Result<Value, CallError> {
        let key = format!("{} {method} {fields:?}", token.expose());
        if let Some((_, answer)) = self.cache.fresh_entries().get(&key) {
            return Ok(answer.clone());
        }
        let answer = self.methods().form(Some(token), method, fields).await?;
        let entry = (Instant::now(), answer.clone());
        self.cache.fresh_entries().insert(key, entry);
        Ok(answer)
    }

    fn methods(&self) -> Methods<'_> {
        Methods::new(&self.client, &self.config.slack)
    }
}

/// Slack's recent answers about people and tokens, each with the time that it came.
#[derive(Default)]
pub struct LookupCache(Mutex<HashMap<String, (Instant, Value)>>);

impl LookupCache {
    fn fresh_entries(&self) -> MutexGuard<'_, HashMap<String, (Instant, Value)>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, (answered_at, _)| answered_at.elapsed() < CACHE_LIFE);
        entries
    }
}

//! Events about a workspace or a channel, and not from a person who waits for an answer. Slack
//! never repeats one that was acknowledged, so each is stored first.

use std::time::Duration;

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use serde_json::Value;
use tokio::time::timeout;

use super::request::{installed_workspace, is_plain_id};
use crate::app::App;
use crate::channels::slack::{CallError, Methods, non_empty};
use crate::chat::event_time;
use crate::store::Event;

/// It leaves time to store the event before it must be acknowledged.
const ASK_SLACK_WITHIN: Duration = Duration::from_secs(1);

pub struct WorkspaceEvent {
    workspace: String,
    event: Event,
    change: Change,
}

#[derive(Debug, PartialEq)]
enum Change {
    AppRemoved,
    ChannelMoved { old: String, new: String },
}

impl WorkspaceEvent {
    /// `None` for any other payload.
    pub fn read(payload: &Value, now: Timestamp) -> Option<Self> {
        let event = &payload["event"];
        let id = |key: &str| non_empty(&event[key]).filter(|id| is_plain_id(id));
        let (name, change) = match event["type"].as_str()? {
            "app_uninstalled" => ("app_uninstalled", Change::AppRemoved),
            "tokens_revoked" if event["tokens"]["bot"][0].is_string() => {
                ("tokens_revoked", Change::AppRemoved)
            }
            "channel_id_changed" => {
                let (old, new) = (id("old_channel_id")?, id("new_channel_id")?);
                ("channel_id_changed", Change::ChannelMoved { old, new })
            }
            _ => return None,
        };
        // The time is in whole seconds, and the event may have come at the end of that one.
        let second = payload["event_time"].as_i64();
        let stated = second.and_then(|it| Timestamp::from_second(it.saturating_add(1)).ok());
        let workspace = installed_workspace(payload).filter(|id| is_plain_id(id))?;
        let at = event_time(stated, now);
        let is_recent = stated.is_some_and(|stated| stated.min(now) == at);
        let key = match second {
            // One removal comes as two events, and a reinstall may come between them.
            Some(second) if change == Change::AppRemoved && is_recent => {
                Some(format!("slack removal {workspace} {second}"))
            }
            _ => non_empty(&payload["event_id"]).map(|id| format!("slack event {id}")),
        };
        Some(Self {
            workspace,
            event: Event { name, key, at },
            change,
        })
    }

    pub async fn store(&self, app: &App) -> Result<(), StoreError> {
        let (db, event) = (&app.db, &self.event);
        match &self.change {
            Change::ChannelMoved { old, new } => db.move_channel(old, new, event).await,
            Change::AppRemoved => {
                let owns_token = self.owns_bot_token(app).await?;
                let bot_token = owns_token.then(|| app.config().slack.hold_scope(None));
                db.retire_workspace(&self.workspace, bot_token.as_ref(), event)
                    .await
            }
        }
    }

    /// In doubt it does not. If the token is dead all the same, sending is held and tried again.
    async fn owns_bot_token(&self, app: &App) -> Result<bool, StoreError> {
        let config = app.config();
        let slack = &config.slack;
        let Some(token) = &slack.bot_token else {
            return Ok(false);
        };
        let has_oauth = slack.client_id.is_some();
        if has_oauth && let Some(known) = app.db.bot_workspace().await? {
            return Ok(known == self.workspace);
        }
        let methods = Methods::new(&app.client, slack);
        let asked = timeout(
            ASK_SLACK_WITHIN,
            methods.form(Some(token), "auth.test", &[]),
        );
        Ok(match asked.await {
            Ok(Ok(identity)) => identity["team_id"] == self.workspace,
            // Slack no longer says whose it was, but without OAuth there is only one workspace.
            Ok(Err(CallError::Code(_))) => !has_oauth,
            _ => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_loss_of_the_bots_token_is_a_removal() {
        let revoked = |tokens| {
            let event = json!({"type": "tokens_revoked", "tokens": tokens});
            WorkspaceEvent::read(&json!({"team_id": "T1", "event": event}), Timestamp::MIN)
        };

        let event = revoked(json!({"bot": ["U1"]})).unwrap();
        assert_eq!(event.change, Change::AppRemoved);
        assert!(revoked(json!({"oauth": ["U2"], "bot": []})).is_none());
    }
}

//! Finds out which workspace the file's `bot_token` belongs to. If that one has also added the app
//! by OAuth, its chat subscriptions and the file's destinations can post in the same channels.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use linewatch_actors::ports::StoreError;
use tokio::time::sleep;

use crate::app::App;
use crate::channels::slack::{Methods, non_empty};

const ASK_AGAIN_AFTER: Duration = Duration::from_secs(60);
/// Short, since the first messages follow the migration closely.
const DATABASE_RETRY: Duration = Duration::from_millis(100);

/// Asks at the start and after each reload.
pub async fn track_bot_workspace(app: Arc<App>) {
    let mut configs = app.configs.clone();
    loop {
        let outcome = look_up(&app).await;
        if let Err(error) = &outcome {
            tracing::warn!(%error, "Slack did not give the workspace of `bot_token`");
        }
        tokio::select! {
            Ok(()) = configs.changed() => {}
            () = sleep(ASK_AGAIN_AFTER), if outcome.is_err() => {}
            else => return,
        }
    }
}

async fn look_up(app: &App) -> anyhow::Result<()> {
    let config = app.config();
    let slack = &config.slack;
    let (Some(token), Some(_)) = (&slack.bot_token, &slack.client_id) else {
        return Ok(());
    };
    let methods = Methods::new(&app.client, slack);
    let identity = methods.form(Some(token), "auth.test", &[]).await?;
    let workspace = non_empty(&identity["team_id"]).context("its answer names none")?;
    loop {
        match app.db.set_bot_workspace(&workspace).await {
            Err(StoreError::NoSchema(_) | StoreError::Unavailable(_)) => {
                sleep(DATABASE_RETRY).await
            }
            outcome => return Ok(outcome?),
        }
    }
}

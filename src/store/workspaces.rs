//! Slack workspaces: their tokens, their removal and their return.

use jiff::Timestamp;
use linewatch_core::delivery::HoldScope;

use super::db::{Columns, Db, Param, Result, Session, column, text};
use super::requests::note_request;
use super::retirement::{self, Event, Removed};
use super::shared_recipients::regroup_all;
use super::{holds, organisations};
use crate::config::{Installation, Slack};

/// The holds on a workspace's own tokens.
const IN_WORKSPACE: &str = "(service, workspace) = ('slack', $1)";

impl Db {
    /// Also starts sending there again, if it was retired, held or suspended.
    pub async fn install(
        &self,
        installation: &Installation,
        organisation: Option<&str>,
    ) -> Result<()> {
        let workspace = &installation.workspace;
        let token = self.vault.encrypt(workspace, installation.token.expose())?;
        let mut session = self.begin().await?;
        let sql = "INSERT INTO installations (workspace, token, key_id, installed_at)
                   VALUES ($1, $2, $3, now())
                   ON CONFLICT (workspace) DO UPDATE SET token = $2, key_id = $3, installed_at = now()";
        let params: [&dyn Param; 3] = [workspace, &token, &self.vault.key_id()];
        session.execute(sql, &params).await?;
        if let Some(organisation) = organisation {
            organisations::note(&mut session, workspace, organisation).await?;
        }
        holds::end_where(&mut session, IN_WORKSPACE, &[workspace]).await?;
        restore(&mut session, Some(workspace)).await?;
        session.commit().await
    }

    pub async fn installation(&self, workspace: &str) -> Result<Option<Installation>> {
        let sql = "SELECT token FROM installations WHERE workspace = $1";
        let Some(row) = self.optional_row(sql, &[&workspace]).await? else {
            return Ok(None);
        };
        let token = self.vault.decrypt(workspace, text(&row, "token")?)?.into();
        Ok(Some(Installation {
            workspace: workspace.to_owned(),
            token,
        }))
    }

    /// Deletes its token, and retires its destinations. `bot_token` is the file's, if that is for
    /// this workspace. A token that we were given after the event is not the one that it is about.
    pub async fn retire_workspace(
        &self,
        workspace: &str,
        bot_token: Option<&HoldScope>,
        event: &Event,
    ) -> Result<()> {
        let mut session = self.begin().await?;
        if !note_request(&mut session, event.key.as_deref()).await? {
            return session.commit().await;
        }
        let sql = "SELECT
            EXISTS (SELECT FROM installations WHERE workspace = $1 AND installed_at > $3)
                AS is_reinstalled,
            EXISTS (SELECT FROM bot_tokens WHERE $2 AND first_used > $3)
                AS has_new_bot_token";
        let newer = session
            .row(sql, &[&workspace, &bot_token.is_some(), &event.at])
            .await?;
        let is_reinstalled: bool = newer.value("is_reinstalled")?;
        let has_new_bot_token: bool = newer.value("has_new_bot_token")?;

        if !is_reinstalled && !has_new_bot_token {
            let ids = lock(&mut session, Some(workspace)).await?;
            let ids = organisations::hand_over_shared(&mut session, workspace, ids).await?;
            retirement::retire(&mut session, &ids, Removed::App, event).await?;
        }
        if !is_reinstalled {
            forget_token(&mut session, workspace).await?;
        }
        if let Some(scope) = bot_token.filter(|_| !has_new_bot_token) {
            let cause = format!(
                "Slack says that the app was removed; install it again, and set `bot_token` to \
                 the new token ({})",
                event.name
            );
            holds::put(&mut session, scope, &cause, Timestamp::now(), None).await?;
        }
        session.commit().await
    }

    /// The Slack workspace in which the file's and the API's destinations post, if it is known.
    pub async fn bot_workspace(&self) -> Result<Option<String>> {
        let row = self.optional_row("TABLE bot_workspace", &[]).await?;
        row.map(|row| row.value("id")).transpose()
    }

    pub async fn set_bot_workspace(&self, workspace: &str) -> Result<()> {
        let mut session = self.begin().await?;
        super::balance::lock_cluster(&mut session).await?;
        let sql = "WITH former AS (DELETE FROM bot_workspace WHERE id <> $1)
                   INSERT INTO bot_workspace SELECT $1 EXCEPT TABLE bot_workspace RETURNING id";
        if !session.rows(sql, &[&workspace]).await?.is_empty() {
            restore(&mut session, Some(workspace)).await?;
            regroup_all(&mut session).await?;
        }
        session.commit().await
    }
}

/// Another `bot_token` ends the hold on the last one, and shows that the app is installed again.
pub(super) async fn declare_bot_token(session: &mut Session, slack: &Slack) -> Result<()> {
    let credential = slack.hold_scope(None).credential;
    let others = "(service, workspace) = ('slack', '') AND credential <> $1";
    let was_removed = holds::end_where(session, others, &[&credential]).await?;
    if slack.bot_token.is_none() {
        return Ok(());
    }
    let sql = "INSERT INTO bot_tokens VALUES ($1, now()) ON CONFLICT DO NOTHING RETURNING 1";
    let is_new = !session.rows(sql, &[&credential]).await?.is_empty();
    if !is_new && !was_removed {
        return Ok(());
    }
    // Without OAuth there is only one workspace.
    if slack.client_id.is_none() {
        return restore(session, None).await;
    }
    let known: Vec<String> = column(&session.rows("TABLE bot_workspace", &[]).await?, "id")?;
    for workspace in &known {
        restore(session, Some(workspace)).await?;
    }
    Ok(())
}

/// The Slack destinations that were made in one workspace's chats, or in any's.
async fn lock(session: &mut Session, workspace: Option<&str>) -> Result<Vec<String>> {
    let sql = "SELECT id FROM destinations
               WHERE kind = 'slack' AND workspace IS NOT NULL AND ($1 IS NULL OR workspace = $1)
               ORDER BY id FOR NO KEY UPDATE";
    column(&session.rows(sql, &[&workspace]).await?, "id")
}

async fn restore(session: &mut Session, workspace: Option<&str>) -> Result<()> {
    let ids = lock(session, workspace).await?;
    retirement::restore(session, &ids, Removed::App, None).await?;
    retirement::lift_suspensions(session, &ids).await
}

async fn forget_token(session: &mut Session, workspace: &str) -> Result<()> {
    let sql = "
        WITH conversations_gone AS (DELETE FROM conversations WHERE workspace = $1),
             buckets_gone AS (DELETE FROM buckets WHERE starts_with(key, 'slack ' || $1 || ' '))
        DELETE FROM installations WHERE workspace = $1";
    session.execute(sql, &[&workspace]).await?;
    holds::drop_where(session, IN_WORKSPACE, &[&workspace]).await
}

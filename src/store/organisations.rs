//! Slack's Enterprise Grid, where the workspaces of one organisation can share a channel. Such a
//! channel is one destination, under the workspace that came first.

use super::db::{Columns, Db, Result, Session, column};
use super::destinations::StoredDestination;
use super::retirement::{self, Removed};
use super::shared_recipients::{READ_BY_PEOPLE, regroup_shared};

pub(super) async fn note(session: &mut Session, workspace: &str, organisation: &str) -> Result<()> {
    let sql = "INSERT INTO organisations AS o VALUES ($1, $2)
               ON CONFLICT (workspace) DO UPDATE SET organisation = $2 WHERE o.organisation <> $2
               RETURNING 1";
    if session
        .rows(sql, &[&workspace, &organisation])
        .await?
        .is_empty()
    {
        return Ok(());
    }
    // Two of its workspaces may each have a destination for one channel already.
    let sql = "SELECT recipient FROM destinations WHERE workspace = $1";
    let recipients = column(&session.rows(sql, &[&workspace]).await?, "recipient")?;
    regroup_shared(session, recipients).await
}

/// When the app leaves a workspace, a channel that another one has used goes on with that one's
/// token. Gives the rest of `ids`.
pub(super) async fn hand_over_shared(
    session: &mut Session,
    leaving: &str,
    mut ids: Vec<String>,
) -> Result<Vec<String>> {
    let sql = "
        UPDATE destinations d SET workspace = heir.workspace, other_workspaces = other_workspaces || $1
        FROM installations heir
        WHERE d.id = ANY($2) AND heir.workspace = ANY(other_workspaces) AND heir.workspace <> $1
        RETURNING d.id";
    let handed_over: Vec<String> = column(&session.rows(sql, &[&leaving, &ids]).await?, "id")?;
    ids.retain(|id| !handed_over.contains(id));
    Ok(ids)
}

impl Db {
    /// Makes `channel` the destination that its organisation has for it, if there is one. Not every
    /// request names the organisation, so it is remembered from those that do.
    pub async fn find_shared_channel(
        &self,
        channel: &mut StoredDestination,
        organisation: Option<&str>,
    ) -> Result<()> {
        let Some(own) = channel.workspace.clone() else {
            return Ok(());
        };
        let mut session = self.begin().await?;
        if let Some(organisation) = organisation {
            note(&mut session, &own, organisation).await?;
        }
        let sql = format!(
            "SELECT id, workspace, retired_with IS NOT NULL AS is_retired
             FROM destinations JOIN organisations USING (workspace)
             WHERE recipient = $1 AND {READ_BY_PEOPLE}
               AND organisation = (SELECT organisation FROM organisations WHERE workspace = $2)
             ORDER BY id <> $3, id LIMIT 1"
        );
        let recipient = channel.target.recipient();
        let found = session.rows(&sql, &[&recipient, &own, &channel.id]).await?;
        if let Some(row) = found.first() {
            channel.id = row.value("id")?;
            let owner: String = row.value("workspace")?;
            if owner != own && row.value("is_retired")? {
                take_over(&mut session, &channel.id, &own).await?;
            } else if owner != own {
                add_user(&mut session, &channel.id, &own).await?;
                channel.workspace = Some(owner);
            }
        }
        session.commit().await
    }
}

async fn add_user(session: &mut Session, destination: &str, workspace: &str) -> Result<()> {
    let sql = "UPDATE destinations SET other_workspaces = other_workspaces || $2
               WHERE id = $1 AND ($2 = ANY(other_workspaces)) IS NOT TRUE";
    session.execute(sql, &[&destination, &workspace]).await
}

async fn take_over(session: &mut Session, destination: &str, workspace: &str) -> Result<()> {
    let sql = "UPDATE destinations SET workspace = $2 WHERE id = $1";
    session.execute(sql, &[&destination, &workspace]).await?;
    let ids = [destination.to_owned()];
    retirement::restore(session, &ids, Removed::App, None).await
}

//! A Slack channel that has a new id, as one gets when it is shared through Slack Connect.

use tokio_postgres::Row;

use super::destinations::carry_over;
use crate::config::Target;
use crate::store::db::{Columns, Db, Result, Session, column, text};
use crate::store::destinations::{Origin, StoredDestination};
use crate::store::requests::note_request;
use crate::store::retirement::{Event, lift_suspensions};
use crate::store::shared_recipients::{READ_BY_PEOPLE, regroup};
use crate::store::vault::PLAIN;

/// One that another sends for holds no threads, and the other may not move with it.
const COPY_THREADS: &str = "
    INSERT INTO threads (destination, incident, done, body)
    SELECT d.id, incident, done, body FROM destinations d JOIN threads ON destination = told_through
    WHERE d.id = ANY($1) ON CONFLICT DO NOTHING";

impl Db {
    /// Moves every destination that posts there, with its subscriptions and threads.
    pub async fn move_channel(&self, old: &str, new: &str, event: &Event) -> Result<()> {
        let [from, to] = [old, new].map(|channel| Target::Slack {
            channel: channel.to_owned(),
            installation: None,
        });
        let mut session = self.begin().await?;
        if old == new || !note_request(&mut session, event.key.as_deref()).await? {
            return session.commit().await;
        }
        let sql = format!(
            "SELECT id, origin, workspace FROM destinations WHERE recipient = $1 AND {READ_BY_PEOPLE}
             ORDER BY id FOR NO KEY UPDATE"
        );
        let rows = session.rows(&sql, &[&from.recipient()]).await?;
        let ids: Vec<String> = column(&rows, "id")?;
        session.execute(COPY_THREADS, &[&ids]).await?;
        lift_suspensions(&mut session, &ids).await?;
        let sql = "UPDATE destinations SET told_through = NULL WHERE id = ANY($1)";
        session.execute(sql, &[&ids]).await?;
        for (row, id) in rows.iter().zip(&ids) {
            match text(row, "origin")? {
                "chat" => self.move_chat(&mut session, row, new, &to).await?,
                "api" => retarget(&mut session, id, &to).await?,
                _ => redirect(&mut session, id, new).await?,
            }
        }
        regroup(&mut session, &from.recipient(), None).await?;
        regroup(&mut session, &to.recipient(), None).await?;
        session.commit().await
    }

    /// Its id ends with the channel's.
    async fn move_chat(
        &self,
        session: &mut Session,
        row: &Row,
        channel: &str,
        to: &Target,
    ) -> Result<()> {
        let old = text(row, "id")?;
        let (prefix, _) = old.rsplit_once(':').unwrap_or_default();
        let heir = StoredDestination {
            id: format!("{prefix}:{channel}"),
            origin: Origin::Chat,
            workspace: row.value("workspace")?,
            target: to.clone(),
        };
        self.put_destination(session, &heir).await?;
        let sql = "
            WITH questions_gone AS (DELETE FROM conversations WHERE destination = $1)
            UPDATE destinations heir SET
                other_workspaces = old.other_workspaces, retired_with = old.retired_with,
                retired_cause = old.retired_cause, presence_changed_at = old.presence_changed_at
            FROM destinations old WHERE old.id = $1 AND heir.id = $2";
        session.execute(sql, &[&old, &heir.id]).await?;
        carry_over(session, old, &heir.id, true).await
    }
}

async fn retarget(session: &mut Session, id: &str, to: &Target) -> Result<()> {
    let sql = "UPDATE destinations SET target = $2, address = $3, recipient = $3, due_at = now()
               WHERE id = $1";
    let target = format!("{PLAIN}{}", to.to_stored());
    session.execute(sql, &[&id, &target, &to.address()]).await
}

/// The file is not ours to change, so its destination goes by the old id until somebody does.
async fn redirect(session: &mut Session, id: &str, channel: &str) -> Result<()> {
    tracing::warn!("the channel of {id} has a new id; set its `channel` to \"{channel}\"");
    let sql = "UPDATE destinations SET moved_to = $2, due_at = now() WHERE id = $1";
    session.execute(sql, &[&id, &channel]).await
}

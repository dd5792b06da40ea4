//! A Slack channel that has a new id, as one gets when it is shared through Slack Connect.

use std::sync::Arc;

use tokio_postgres::Row;

use super::destinations::carry_over;
use crate::config::{Config, Target};
use crate::store::db::{Columns, Db, Param, Result, Session, column, text};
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

/// The files are not ours to change, so from now on they are read as naming the new id.
const NOTE_MOVE: &str = "
    WITH declared AS (UPDATE declarations SET leads_to = $4 WHERE leads_to = $3),
         earlier AS (UPDATE moved_channels SET new = $2 WHERE new = $1)
    INSERT INTO moved_channels VALUES ($1, $2) ON CONFLICT (old) DO UPDATE SET new = $2";

/// The configuration as it would be with each channel's present id.
pub async fn follow_moves(session: &mut Session, config: &Arc<Config>) -> Result<Arc<Config>> {
    let mut followed = config.clone();
    for row in session.rows("TABLE moved_channels", &[]).await? {
        let (old, new) = (text(&row, "old")?, text(&row, "new")?);
        for (index, destination) in config.destinations.iter().enumerate() {
            if matches!(&destination.target, Target::Slack { channel, .. } if channel == old) {
                warn_of_move(&destination.id, new);
                Arc::make_mut(&mut followed).destinations[index].target = in_channel(new);
            }
        }
    }
    Ok(followed)
}

fn in_channel(id: &str) -> Target {
    Target::Slack {
        channel: id.to_owned(),
        installation: None,
    }
}

fn warn_of_move(destination: &str, channel: &str) {
    tracing::warn!("the channel of {destination} has a new id; set its `channel` to \"{channel}\"");
}

impl Db {
    /// A target from the file, with its channel's present id.
    pub async fn follow_move(&self, target: &Target) -> Result<Target> {
        let sql = "SELECT new FROM moved_channels WHERE 'slack ' || old = $1";
        match self.optional_row(sql, &[&target.address()]).await? {
            Some(row) => Ok(in_channel(text(&row, "new")?)),
            None => Ok(target.clone()),
        }
    }

    /// Moves every destination that posts there, with its subscriptions and threads.
    pub async fn move_channel(&self, old: &str, new: &str, event: &Event) -> Result<()> {
        let [from, to] = [old, new].map(in_channel);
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
                origin => {
                    retarget(&mut session, id, &to).await?;
                    if origin == "file" {
                        warn_of_move(id, new);
                    }
                }
            }
        }
        let addresses: [&dyn Param; 4] = [&old, &new, &from.recipient(), &to.recipient()];
        session.execute(NOTE_MOVE, &addresses).await?;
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

/// This ends any claim, whose request to the old id may be about to fail.
async fn retarget(session: &mut Session, id: &str, to: &Target) -> Result<()> {
    let sql = "UPDATE destinations SET
                   target = CASE WHEN origin = 'api' THEN $2 END, address = $3, recipient = $3,
                   replica = NULL, epoch = epoch + 1, due_at = now()
               WHERE id = $1";
    let target = format!("{PLAIN}{}", to.to_stored());
    session.execute(sql, &[&id, &target, &to.address()]).await
}

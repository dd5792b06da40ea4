//! Destinations whose app, team or channel the service says was removed. Nothing is sent to them,
//! and what people set up is kept for a while, in case it comes back.
//!
//! Only those made in chat are ever deleted. A removal that we never hear of ends in a hold (Slack)
//! or a suspension (Teams), and deletes nothing.

use jiff::Timestamp;

use super::db::{Columns, Db, Param, Result, Session, column};
use super::destinations::StoredDestination;
use super::holds;
use super::requests::note_request;
use super::shared_recipients::{READ_BY_PEOPLE, regroup_shared};

pub const KEPT_FOR_DAYS: i32 = 14;

/// What was removed, or has come back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Removed {
    App,
    Team,
    Channel,
}

impl Removed {
    /// It is stored.
    fn name(self) -> &'static str {
        match self {
            Self::App => "app",
            Self::Team => "team",
            Self::Channel => "channel",
        }
    }

    /// The removals that are over when this is back. An app cannot be added to a deleted team.
    fn undone(self) -> Vec<&'static str> {
        match self {
            Self::App => vec![Self::App.name(), Self::Team.name()],
            other => vec![other.name()],
        }
    }

    fn cause(self, event: &Event) -> String {
        let what = match self {
            Self::App => "the app was removed",
            Self::Team => "the team was deleted",
            Self::Channel => "the channel was deleted",
        };
        format!("{what} ({})", event.name)
    }
}

/// What a chat service has told us.
#[derive(Clone, Debug)]
pub struct Event {
    /// The service's own word for it.
    pub name: &'static str,
    /// The same on a retry.
    pub key: Option<String>,
    pub at: Timestamp,
}

impl Db {
    /// Retires a Teams channel, or all that is in a team or chat.
    pub async fn retire(
        &self,
        place: &StoredDestination,
        what: Removed,
        event: &Event,
    ) -> Result<()> {
        let Some((mut session, ids)) = self.begin_event(place, what, event).await? else {
            return Ok(());
        };
        retire(&mut session, &ids, what, event).await?;
        session.commit().await
    }

    pub async fn restore(
        &self,
        place: &StoredDestination,
        what: Removed,
        event: &Event,
    ) -> Result<()> {
        let Some((mut session, ids)) = self.begin_event(place, what, event).await? else {
            return Ok(());
        };
        // An earlier removal may still be on its way to the database.
        let unchanged = unchanged_since(&mut session, &ids, Some(event.at)).await?;
        let sql = "UPDATE destinations SET presence_changed_at = $2
                   WHERE id = ANY($1) AND retired_with IS NULL";
        session.execute(sql, &[&unchanged, &event.at]).await?;
        restore(&mut session, &ids, what, Some(event.at)).await?;
        lift_suspensions(&mut session, &ids).await?;
        // One from the file or the API may be in this team without our knowing.
        let sql = "UPDATE destinations SET suspended = NULL, due_at = now()
                   WHERE kind = 'teams' AND origin <> 'chat' AND suspended IS NOT NULL AND $1";
        session.execute(sql, &[&(what != Removed::Channel)]).await?;
        session.commit().await
    }

    /// Locks the destinations that the event is about. `None` if it has been acted on already.
    async fn begin_event(
        &self,
        place: &StoredDestination,
        what: Removed,
        event: &Event,
    ) -> Result<Option<(Session, Vec<String>)>> {
        let mut session = self.begin().await?;
        if !note_request(&mut session, event.key.as_deref()).await? {
            session.commit().await?;
            return Ok(None);
        }
        let ids = lock_within(&mut session, place, what).await?;
        Ok(Some((session, ids)))
    }

    /// For a team that can never come back. Those of the file and the API are only retired.
    pub async fn delete_team(&self, place: &StoredDestination, event: &Event) -> Result<()> {
        let mut session = self.begin().await?;
        let ids = lock_within(&mut session, place, Removed::Team).await?;
        retire(&mut session, &ids, Removed::Team, event).await?;
        let sql = "DELETE FROM destinations WHERE id = ANY($1) AND origin = 'chat'";
        session.execute(sql, &[&ids]).await?;
        session.commit().await
    }

    /// A message from a Teams conversation shows that the bot is there and is not blocked, even if
    /// no event has said so.
    pub async fn note_heard_from(&self, place: &StoredDestination, at: Timestamp) -> Result<()> {
        let sql = format!(
            "SELECT FROM destinations WHERE (workspace = $1 OR (recipient = $2 AND {READ_BY_PEOPLE}))
               AND num_nonnulls(retired_with, suspended, held_by) > 0 LIMIT 1"
        );
        let params: [&dyn Param; 2] = [&place.workspace.as_deref(), &place.target.recipient()];
        if !self.has_rows(&sql, &params).await? {
            return Ok(());
        }
        let mut session = self.begin().await?;
        let team = lock_within(&mut session, place, Removed::App).await?;
        restore(&mut session, &team, Removed::App, Some(at)).await?;
        let here = lock_within(&mut session, place, Removed::Channel).await?;
        restore(&mut session, &here, Removed::Channel, Some(at)).await?;
        lift_suspensions(&mut session, &here).await?;
        for destination in &here {
            holds::end_hold_of(&mut session, destination).await?;
        }
        session.commit().await
    }
}

/// Those of the file and the API name no team, and are found by their channels.
async fn lock_within(
    session: &mut Session,
    place: &StoredDestination,
    what: Removed,
) -> Result<Vec<String>> {
    let workspace = place
        .workspace
        .as_deref()
        .filter(|_| what != Removed::Channel);
    let sql = format!(
        "SELECT id FROM destinations WHERE {READ_BY_PEOPLE} AND recipient = ANY(ARRAY(
             SELECT recipient FROM destinations WHERE workspace = $1 UNION SELECT $2))
         ORDER BY id FOR NO KEY UPDATE"
    );
    let recipient = place.target.recipient();
    column(&session.rows(&sql, &[&workspace, &recipient]).await?, "id")
}

/// Events come in any order, and one that is older than the last change of presence must not undo
/// it. One with no time is known to be the latest.
fn is_outdated(event_at: Option<Timestamp>, last_change: Option<Timestamp>) -> bool {
    event_at
        .zip(last_change)
        .is_some_and(|(event, change)| event < change)
}

/// Those of `ids` for which an event at `at` is not outdated. The caller has locked the rows.
async fn unchanged_since(
    session: &mut Session,
    ids: &[String],
    at: Option<Timestamp>,
) -> Result<Vec<String>> {
    let sql = "SELECT id, presence_changed_at FROM destinations WHERE id = ANY($1)";
    let mut unchanged = Vec::new();
    for row in session.rows(sql, &[&ids]).await? {
        if !is_outdated(at, row.value("presence_changed_at")?) {
            unchanged.push(row.value("id")?);
        }
    }
    Ok(unchanged)
}

/// One that is retired already keeps its cause and its time. The caller has locked the rows.
pub(super) async fn retire(
    session: &mut Session,
    ids: &[String],
    what: Removed,
    event: &Event,
) -> Result<()> {
    let ids = unchanged_since(session, ids, Some(event.at)).await?;
    let sql = "
        WITH retired AS (
            UPDATE destinations SET retired_with = $2, retired_cause = $3, presence_changed_at = $4
            WHERE id = ANY($1) AND retired_with IS NULL
            RETURNING id, recipient
        ), questions_gone AS (
            DELETE FROM conversations WHERE destination IN (SELECT id FROM retired)
        )
        SELECT recipient FROM retired";
    let cause = what.cause(event);
    let params: [&dyn Param; 4] = [&ids, &what.name(), &cause, &event.at];
    let recipients: Vec<String> = column(&session.rows(sql, &params).await?, "recipient")?;
    if !recipients.is_empty() {
        let count = recipients.len();
        tracing::info!(count, %cause, "destinations are retired, and kept for {KEPT_FOR_DAYS} days");
    }
    holds::drop_those_of_nobody(session).await?;
    regroup_shared(session, recipients).await
}

/// With no time `at`, it is known to come after the removal. The caller has locked the rows.
pub(super) async fn restore(
    session: &mut Session,
    ids: &[String],
    what: Removed,
    at: Option<Timestamp>,
) -> Result<()> {
    let ids = unchanged_since(session, ids, at).await?;
    let sql = "
        UPDATE destinations SET
            retired_with = NULL, retired_cause = NULL, presence_changed_at = $3,
            suspended = NULL, failures = 0, not_before = NULL, held_by = NULL, due_at = now()
        WHERE id = ANY($1) AND retired_with = ANY($2)
        RETURNING recipient";
    let restored = session.rows(sql, &[&ids, &what.undone(), &at]).await?;
    if !restored.is_empty() {
        tracing::info!(count = restored.len(), "retired destinations are restored");
    }
    regroup_shared(session, column(&restored, "recipient")?).await
}

/// Leaves any wait that the service asked for.
pub(super) async fn lift_suspensions(session: &mut Session, ids: &[String]) -> Result<()> {
    let sql = "UPDATE destinations SET suspended = NULL, due_at = now()
               WHERE id = ANY($1) AND suspended IS NOT NULL";
    session.execute(sql, &[&ids]).await
}

/// Their subscriptions, threads, mutes and deliveries go with them.
pub(super) async fn purge(session: &mut Session) -> Result<()> {
    let sql = "DELETE FROM destinations WHERE origin = 'chat' AND retired_with IS NOT NULL
                 AND presence_changed_at < now() - make_interval(days => $1)";
    session.execute(sql, &[&KEPT_FOR_DAYS]).await
}

#[cfg(test)]
mod tests {
    use linewatch_core::fixtures::minute;

    use super::*;

    #[test]
    fn only_an_event_from_before_the_last_change_is_outdated() {
        let at = |number| Some(minute(number));
        assert!(is_outdated(at(1), at(2)));
        assert!(!is_outdated(at(2), at(2)));
        assert!(!is_outdated(at(3), at(2)));
        assert!(!is_outdated(at(1), None));
        assert!(!is_outdated(None, at(2)));
    }
}

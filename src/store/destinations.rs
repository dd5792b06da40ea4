//! Destinations that were made in chat or by the API, and what can be done to any destination.

use linewatch_actors::ports::StoreError;
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, Session, column, text};
use super::handover;
use super::holds::{self, HOLD_CAUSE};
use super::requests::note_request;
use super::retirement::lift_suspensions;
use super::shared_recipients::{READ_BY_PEOPLE, regroup};
use super::vault::PLAIN;
use crate::config::{DestinationKind, Installation, Target};

/// The columns of `destinations` that `read_target` needs, beside `id`.
pub const TARGET: &str = "target, workspace,
    (SELECT token FROM installations i WHERE i.workspace = destinations.workspace) AS token";

pub const RESUME: &str = "UPDATE destinations
    SET suspended = NULL, not_before = NULL, failures = 0, due_at = now()
    WHERE id = $1 RETURNING id";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Chat,
    Api,
}

impl Origin {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Api => "api",
        }
    }
}

/// A destination that lives in the database and not in the file.
#[derive(Clone, Debug)]
pub struct StoredDestination {
    pub id: String,
    pub origin: Origin,
    /// The Slack workspace, or the Teams team or chat, whose removal retires it.
    pub workspace: Option<String>,
    pub target: Target,
}

/// What came of asking to resume a destination.
#[derive(Debug, PartialEq)]
pub enum Resumed {
    Yes,
    /// Only the service's word that the app or the place is back can help. With the cause.
    Retired(String),
    NoSuchDestination,
}

/// What a good test message did for a destination that was failing or suspended.
pub enum AfterTest {
    Resumed,
    StillSuspended,
}

impl StoredDestination {
    /// If so, it cannot be stored without an `encryption_key`.
    pub fn holds_secret(&self) -> bool {
        !DestinationKind::without_secrets().contains(&self.target.kind())
    }
}

impl Db {
    /// Adds it, or brings its target up to date and ends any suspension. False if the id belongs to
    /// another origin or address.
    pub(super) async fn put_destination(
        &self,
        session: &mut Session,
        new: &StoredDestination,
    ) -> Result<bool> {
        let keys = new.target.to_stored().to_string();
        let target = if new.holds_secret() {
            self.vault.encrypt(&new.id, &keys)?
        } else {
            format!("{PLAIN}{keys}")
        };
        let recipient = new.target.recipient();
        leave_former_recipient(session, new, &recipient).await?;
        let sql = "
            INSERT INTO destinations AS d
                (id, origin, workspace, target, kind, address, key_id, recipient, fingerprint)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '')
            ON CONFLICT (id) DO UPDATE
            SET target = $4, key_id = $7, recipient = $8, workspace = $3, suspended = NULL
            WHERE (d.origin, d.address) = ($2, $6) RETURNING id";
        let params: [&dyn Param; 8] = [
            &new.id,
            &new.origin.name(),
            &new.workspace.as_deref(),
            &target,
            &new.target.kind(),
            &new.target.address(),
            &self.vault.key_id(),
            &recipient,
        ];
        let is_put = !session.rows(sql, &params).await?.is_empty();
        regroup(session, &recipient, None).await?;
        Ok(is_put)
    }

    /// 0.1.0 stored no recipients, and only the program can read the URLs that the API was given.
    pub(super) async fn fill_in_recipients(&self, session: &mut Session) -> Result<()> {
        let sql = format!(
            "SELECT id, {TARGET} FROM destinations
             WHERE origin = 'api' AND recipient = kind AND kind <> 'console'"
        );
        let mut ids = Vec::new();
        let mut recipients = Vec::new();
        for row in session.rows(&sql, &[]).await? {
            if let Ok(target) = self.read_target(&row) {
                ids.push(row.value::<String>("id")?);
                recipients.push(target.recipient());
            }
        }
        let sql = "UPDATE destinations d SET recipient = new.recipient
                   FROM unnest($1, $2) AS new (id, recipient) WHERE d.id = new.id";
        session.execute(sql, &[&ids, &recipients]).await
    }

    pub(super) fn read_target(&self, row: &Row) -> Result<Target> {
        let keys = self.vault.decrypt(text(row, "id")?, text(row, "target")?)?;
        let mut installation = None;
        if let Some(encrypted) = row.value::<Option<String>>("token")? {
            let workspace: String = row.value("workspace")?;
            let token = self.vault.decrypt(&workspace, &encrypted)?.into();
            installation = Some(Installation { workspace, token });
        }
        let keys = serde_json::from_str(&keys).ok();
        let target = keys.and_then(|keys| Target::from_stored(keys, installation));
        target.ok_or_else(|| StoreError::Refused("a stored destination cannot be read".into()))
    }

    /// A retired one has none, since its workspace's token may be gone.
    pub async fn stored_target(&self, id: &str) -> Result<Option<Target>> {
        let sql = format!(
            "SELECT id, {TARGET}, CASE WHEN origin = 'chat' THEN retired_cause END AS retired
             FROM destinations WHERE id = $1 AND origin <> 'file'"
        );
        let Some(row) = self.optional_row(&sql, &[&id]).await? else {
            return Ok(None);
        };
        if let Some(cause) = row.value::<Option<String>>("retired")? {
            return Err(StoreError::Refused(format!("it is retired, since {cause}")));
        }
        self.read_target(&row).map(Some)
    }

    /// Every destination that posts where this one does: itself, and any from the file or the API.
    pub async fn destinations_at(&self, place: &StoredDestination) -> Result<Vec<String>> {
        // Those have no workspace of their own, and belong to the one that the file's token is for.
        let has_own_token = matches!(
            place.target,
            Target::Slack {
                installation: Some(_),
                ..
            }
        );
        let sql = format!(
            "SELECT id FROM destinations WHERE recipient = $2 AND {READ_BY_PEOPLE}
             AND (id = $1 OR (NOT $3 AND origin <> 'chat' AND alias_of IS NULL))
             ORDER BY id <> $1, id"
        );
        let recipient = place.target.recipient();
        column(
            &self
                .rows(&sql, &[&place.id, &recipient, &has_own_token])
                .await?,
            "id",
        )
    }

    /// When the bot has been invited to a Slack channel.
    pub async fn lift_suspensions_at(&self, place: &StoredDestination, key: &str) -> Result<()> {
        let ids = self.destinations_at(place).await?;
        let mut session = self.begin().await?;
        if note_request(&mut session, Some(key)).await? {
            lift_suspensions(&mut session, &ids).await?;
        }
        session.commit().await
    }

    /// Ends a suspension, a wait or a hold. Whoever runs the service knows best whether a channel
    /// of the file or the API is back.
    pub async fn resume(&self, destination: &str) -> Result<Resumed> {
        let mut session = self.begin().await?;
        let sql = "SELECT coalesce(
                       CASE WHEN origin = 'chat' THEN retired_cause END,
                       (SELECT cause FROM holds WHERE holds.id = held_by AND next_trial IS NULL)
                   ) AS removal FROM destinations WHERE id = $1";
        let resumed = match session.rows(sql, &[&destination]).await?.pop() {
            Some(row) => row
                .value::<Option<String>>("removal")?
                .map_or(Resumed::Yes, Resumed::Retired),
            None => Resumed::NoSuchDestination,
        };
        if resumed == Resumed::Yes {
            holds::end_hold_of(&mut session, destination).await?;
            let sql =
                "UPDATE destinations SET retired_with = NULL, retired_cause = NULL WHERE id = $1";
            session.execute(sql, &[&destination]).await?;
            session.execute(RESUME, &[&destination]).await?;
        }
        session.commit().await?;
        Ok(resumed)
    }

    /// Resumes a destination that has just accepted a test message, unless it is a webhook that
    /// asked for no more with a 410, which is all that suspends one. `None` if it was not failing.
    pub async fn resume_after_test(&self, destination: &str) -> Result<Option<AfterTest>> {
        let sql = format!(
            "SELECT suspended IS NOT NULL AND kind LIKE '%webhook' AS is_gone FROM destinations
             WHERE id = $1 AND (failures > 0 OR num_nonnulls(suspended, retired_with, {HOLD_CAUSE}) > 0)"
        );
        let Some(row) = self.optional_row(&sql, &[&destination]).await? else {
            return Ok(None);
        };
        if row.value("is_gone")? {
            return Ok(Some(AfterTest::StillSuspended));
        }
        let is_resumed = self.resume(destination).await? == Resumed::Yes;
        Ok(is_resumed.then_some(AfterTest::Resumed))
    }

    /// Deletes a stored destination with its subscriptions, threads, mutes and log. False if there
    /// was none.
    pub async fn forget_destination(&self, id: &str, origin: Origin) -> Result<bool> {
        let mut session = self.begin().await?;
        let was_there = forget(&mut session, id, origin).await?;
        let sql = "DELETE FROM conversations WHERE destination = $1";
        session.execute(sql, &[&id]).await?;
        session.commit().await?;
        Ok(was_there)
    }
}

/// This leaves its conversations, from which the removal of a last commute can be undone.
pub(super) async fn forget(session: &mut Session, id: &str, origin: Origin) -> Result<bool> {
    let sql = "SELECT recipient FROM destinations WHERE id = $1 AND origin = $2";
    let found = session.rows(sql, &[&id, &origin.name()]).await?.pop();
    if let Some(row) = &found {
        regroup(session, text(row, "recipient")?, Some(id)).await?;
    }
    let sql = "DELETE FROM destinations WHERE id = $1 AND origin = $2";
    session.execute(sql, &[&id, &origin.name()]).await?;
    Ok(found.is_some())
}

/// If the destination is getting another URL, what the old one was told no longer counts.
async fn leave_former_recipient(
    session: &mut Session,
    new: &StoredDestination,
    recipient: &str,
) -> Result<()> {
    let sql = "SELECT recipient FROM destinations
               WHERE (id, origin, address) = ($1, $2, $3) AND recipient NOT IN ($4, address)";
    let params: [&dyn Param; 4] = [
        &new.id,
        &new.origin.name(),
        &new.target.address(),
        &recipient,
    ];
    let Some(row) = session.rows(sql, &params).await?.pop() else {
        return Ok(());
    };
    handover::lock(session, vec![&new.id]).await?;
    regroup(session, text(&row, "recipient")?, Some(&new.id)).await?;
    handover::forget_threads(session, &new.id).await
}

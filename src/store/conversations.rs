//! One turn of a conversation as one transaction, so that turns in the same chat take effect one
//! after another, whichever replicas take them.

use std::sync::Arc;

use linewatch_core::commute::Subscription;
use linewatch_core::conversation::{self, Errand, Mute, Turn};
use linewatch_core::incident::Incident;
use tokio_postgres::types::Json;

use super::db::{Db, Param, Result, Session, column};
use super::destinations::{self, Origin, RESUME, StoredDestination};
use super::records;
use super::requests::note_request;
use super::subscriptions::{self, MARK_DUE};
use super::unreadable::{INCIDENT, read_or_start_afresh};

/// One person in one chat.
#[derive(Clone, Copy)]
pub struct Participant<'a> {
    pub place: &'a StoredDestination,
    pub person: &'a str,
    /// Whether it is their own chat with the bot.
    pub is_personal: bool,
}

/// What a turn can change.
pub struct Remembered {
    pub commutes: Vec<Subscription>,
    pub session: conversation::Session,
    pub muted: Vec<Arc<Incident>>,
}

/// No other turn starts in the chat until this is saved or released.
pub struct LockedConversation<'a> {
    pub remembered: Remembered,
    db: &'a Db,
    transaction: Session,
    participant: Participant<'a>,
    /// Every destination that posts in the chat.
    destinations: &'a [String],
}

impl Db {
    pub async fn lock_conversation<'a>(
        &'a self,
        participant: Participant<'a>,
        destinations: &'a [String],
    ) -> Result<LockedConversation<'a>> {
        let mut transaction = self.begin().await?;
        lock(&mut transaction, &participant.place.id).await?;
        let remembered = Remembered {
            commutes: self.commutes(&mut transaction, participant).await?,
            session: read_session(&mut transaction, participant).await?,
            muted: self.muted(&mut transaction, destinations).await?,
        };
        Ok(LockedConversation {
            remembered,
            db: self,
            transaction,
            participant,
            destinations,
        })
    }

    /// What any of the destinations has muted, open ones first, without what is suppressed.
    async fn muted(
        &self,
        transaction: &mut Session,
        destinations: &[String],
    ) -> Result<Vec<Arc<Incident>>> {
        let sql = format!(
            "SELECT {INCIDENT} FROM incidents
             WHERE id IN (SELECT incident FROM mutes WHERE destination = ANY($1))
               AND id NOT IN (TABLE suppressions)
             ORDER BY ended_at DESC NULLS FIRST, opened_at DESC"
        );
        let rows = transaction.rows(&sql, &[&destinations.to_vec()]).await?;
        self.read_incidents(rows).await
    }

    async fn commutes(
        &self,
        transaction: &mut Session,
        participant: Participant<'_>,
    ) -> Result<Vec<Subscription>> {
        let sql = "SELECT destination AS owner, id, body, resolved FROM subscriptions
                   WHERE destination = $1 AND origin <> 'file' ORDER BY created_at, id";
        let mut commutes = Vec::new();
        for row in transaction.rows(sql, &[&participant.place.id]).await? {
            commutes.extend(self.read_subscription(&row).await?);
        }
        Ok(commutes)
    }
}

/// The destination may have no row to lock yet.
async fn lock(transaction: &mut Session, destination: &str) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock(hashtext('linewatch conversation'), hashtext($1))";
    transaction.execute(sql, &[&destination]).await
}

async fn read_session(
    transaction: &mut Session,
    participant: Participant<'_>,
) -> Result<conversation::Session> {
    let destination = &participant.place.id;
    let sql = "SELECT body FROM conversations WHERE (destination, person) = ($1, $2)";
    let params: [&dyn Param; 2] = [destination, &participant.person];
    let row = transaction.rows(sql, &params).await?.pop();
    let session = row.and_then(|row| read_or_start_afresh(&row, "body", destination));
    Ok(session.unwrap_or_default())
}

impl LockedConversation<'_> {
    pub async fn release(self) -> Result<()> {
        self.transaction.commit().await
    }

    /// False, and nothing is saved, if the request with this key has been acted on before.
    pub async fn save(mut self, turn: &Turn, request: Option<&str>) -> Result<bool> {
        let is_first = note_request(&mut self.transaction, request).await?;
        if is_first {
            self.write(turn).await?;
        }
        self.transaction.commit().await?;
        Ok(is_first)
    }

    async fn write(&mut self, turn: &Turn) -> Result<()> {
        if turn.errand == Some(Errand::Forget) {
            return self.forget_person().await;
        }
        if let Some(commutes) = &turn.commutes {
            self.save_commutes(commutes).await?;
        }
        if let Some(mute) = &turn.mute {
            self.save_mute(mute).await?;
        }
        if turn.errand == Some(Errand::Resume) {
            let destination = &self.participant.place.id;
            self.transaction.execute(RESUME, &[destination]).await?;
        }
        self.note_owner().await?;
        self.save_session(&turn.session).await
    }

    async fn save_commutes(&mut self, commutes: &[Subscription]) -> Result<()> {
        let place = self.participant.place;
        let transaction = &mut self.transaction;
        if commutes.is_empty() {
            destinations::forget(transaction, &place.id, Origin::Chat).await?;
            return Ok(());
        }
        let before = &self.remembered.commutes;
        let lacks = |list: &[Subscription], id: &str| list.iter().all(|it| it.id != id);
        if commutes.iter().any(|commute| lacks(before, &commute.id)) {
            self.db.put_destination(transaction, place).await?;
        }
        transaction.execute(MARK_DUE, &[&place.id]).await?;

        let ids = before.iter().map(|commute| commute.id.as_str());
        let removed: Vec<&str> = ids.filter(|id| lacks(commutes, id)).collect();
        let sql = "DELETE FROM subscriptions WHERE destination = $1 AND id = ANY($2)";
        transaction.execute(sql, &[&place.id, &removed]).await?;

        // From the last, so that a restored one finds the one that it stood before.
        let mut next = None;
        for commute in commutes.iter().rev() {
            if !before.contains(commute) {
                subscriptions::write(transaction, commute, Origin::Chat, next).await?;
            }
            next = Some(commute.id.as_str());
        }
        Ok(())
    }

    async fn save_mute(&mut self, mute: &Mute) -> Result<()> {
        let change = if mute.is_muted {
            "INSERT INTO mutes SELECT d.id, i.id FROM destinations d, incidents i
             WHERE (d.id, i.id) = ($1, $2) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM mutes WHERE (destination, incident) = ($1, $2)"
        };
        let sql = format!("WITH changed AS ({change}) {MARK_DUE}");
        for destination in self.destinations {
            let params: [&dyn Param; 2] = [destination, &mute.incident];
            self.transaction.execute(&sql, &params).await?;
        }
        Ok(())
    }

    async fn note_owner(&mut self) -> Result<()> {
        let Participant { place, person, .. } = self.participant;
        if !self.participant.is_personal {
            return Ok(());
        }
        let sql = "UPDATE destinations SET person = $2 WHERE id = $1 AND person IS NULL";
        self.transaction.execute(sql, &[&place.id, &person]).await
    }

    async fn save_session(&mut self, session: &conversation::Session) -> Result<()> {
        let Participant { place, person, .. } = self.participant;
        let Some(expires_at) = session.expires_at() else {
            let sql = "DELETE FROM conversations WHERE (destination, person) = ($1, $2)";
            return self.transaction.execute(sql, &[&place.id, &person]).await;
        };
        let sql = "INSERT INTO conversations (destination, person, workspace, body, expires_at)
                   VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (destination, person) DO UPDATE SET body = $4, expires_at = $5";
        let params: [&dyn Param; 5] = [
            &place.id,
            &person,
            &place.workspace.as_deref(),
            &Json(records::wrap(session)),
            &expires_at,
        ];
        self.transaction.execute(sql, &params).await
    }

    /// A channel's commutes are the channel's, and stay.
    async fn forget_person(&mut self) -> Result<()> {
        self.note_owner().await?;
        let person = self.participant.person;
        let transaction = &mut self.transaction;
        let sql = "SELECT id FROM destinations WHERE person = $1 ORDER BY id";
        let own: Vec<String> = column(&transaction.rows(sql, &[&person]).await?, "id")?;
        for destination in &own {
            lock(transaction, destination).await?;
            destinations::forget(transaction, destination, Origin::Chat).await?;
        }
        let sql = "DELETE FROM conversations WHERE person = $1";
        transaction.execute(sql, &[&person]).await
    }
}

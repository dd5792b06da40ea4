//! Subscriptions and mutes that people change while the service runs. Each change marks its
//! destination as due.

use std::sync::Arc;

use jiff::civil::Date;
use linewatch_core::commute::{Level, Spec, Subscription};
use linewatch_core::incident::Incident;
use linewatch_core::transit::Language;
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result, Session, column, text};
use super::destinations::{Origin, StoredDestination};
use super::records;
use super::unreadable::{INCIDENT, read_or_start_afresh};

pub const MAX_SUBSCRIPTIONS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Added {
    New {
        id: String,
    },
    AlreadyThere {
        id: String,
    },
    /// The destination has `MAX_SUBSCRIPTIONS`.
    Full,
    NoDestination,
}

const MARK_DUE: &str = "UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
                        WHERE id = $1 RETURNING id";

pub fn new_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

impl Db {
    /// From a row with `owner`, `id`, `body` and `resolved`.
    pub(super) async fn read_subscription(&self, row: &Row) -> Result<Option<Subscription>> {
        let Some(spec) = self.read(row).await? else {
            return Ok(None);
        };
        let resolved = read_or_start_afresh(row, "resolved", text(row, "owner")?);
        Ok(Some(Subscription {
            id: row.value("id")?,
            spec,
            resolved: resolved.unwrap_or_default(),
        }))
    }

    /// With a place, its destination is made if need be.
    pub async fn subscribe(
        &self,
        spec: &Spec,
        origin: Origin,
        place: Option<&StoredDestination>,
    ) -> Result<Added> {
        let mut session = self.begin().await?;
        if let Some(place) = place {
            self.put_destination(&mut session, place).await?;
        }
        let added = add(&mut session, spec, origin).await?;
        session.commit().await?;
        Ok(added)
    }

    /// Oldest first, which is how people see them numbered.
    pub async fn subscriptions_of(&self, destination: &str) -> Result<Vec<Subscription>> {
        let sql = "SELECT destination AS owner, id, body, resolved FROM active_subscriptions
                   WHERE destination = $1 ORDER BY created_at, id";
        let mut subscriptions = Vec::new();
        for row in self.rows(sql, &[&destination]).await? {
            subscriptions.extend(self.read_subscription(&row).await?);
        }
        Ok(subscriptions)
    }

    pub async fn unsubscribe(&self, destination: &str, ids: Vec<&str>) -> Result<()> {
        let sql = format!(
            "WITH gone AS (
                 DELETE FROM subscriptions
                 WHERE destination = $1 AND id = ANY($2) AND origin <> 'file'
             ) {MARK_DUE}"
        );
        self.execute(&sql, &[&destination, &ids]).await
    }

    /// It is in no list, so it can only be named by its id. False if there is no such one.
    pub async fn delete_unreadable_subscription(&self, id: &str) -> Result<bool> {
        let sql = "DELETE FROM subscriptions WHERE id = $1 AND origin <> 'file'
                   AND id IN (SELECT id FROM unreadable_records WHERE kind = 'subscription')
                   RETURNING id";
        self.has_rows(sql, &[&id]).await
    }

    /// Sets the first day on which the destination's own subscriptions are told again.
    pub async fn pause(&self, destination: &str, until: Option<Date>) -> Result<()> {
        let mut session = self.begin().await?;
        // This also locks the destination, so that nobody else changes its subscriptions meanwhile.
        session.execute(MARK_DUE, &[&destination]).await?;
        let own = "SELECT id, body FROM subscriptions WHERE destination = $1 AND origin <> 'file'";
        for row in session.rows(own, &[&destination]).await? {
            // One that cannot be read tells nobody anything, and the next plan reports it.
            let Ok(Some(spec)) = row.record::<Spec>("body") else {
                continue;
            };
            let paused = Spec {
                paused_until: until,
                ..spec
            };
            let sql = "UPDATE subscriptions SET body = $2 WHERE id = $1";
            session
                .execute(sql, &[&text(&row, "id")?, &Json(records::wrap(&paused))])
                .await?;
        }
        session.commit().await
    }

    pub async fn set_language(&self, destination: &str, language: Option<&Language>) -> Result<()> {
        let change = |spec: &mut Spec| spec.language = language.cloned();
        self.change_subscriptions(destination, change).await
    }

    pub async fn set_level(&self, destination: &str, level: Level) -> Result<()> {
        let change = |spec: &mut Spec| spec.level = Some(level);
        self.change_subscriptions(destination, change).await
    }

    /// Changes the destination's own subscriptions, which keep their ids.
    async fn change_subscriptions(
        &self,
        destination: &str,
        change: impl Fn(&mut Spec),
    ) -> Result<()> {
        let mut session = self.begin().await?;
        // This also locks the destination, so that nobody else changes its subscriptions meanwhile.
        session.execute(MARK_DUE, &[&destination]).await?;
        let own = "SELECT id, body FROM subscriptions WHERE destination = $1 AND origin <> 'file'";
        for row in session.rows(own, &[&destination]).await? {
            let Ok(Some(mut spec)) = row.record::<Spec>("body") else {
                continue;
            };
            change(&mut spec);
            let unpaused = Spec {
                paused_until: None,
                ..spec.clone()
            };
            // If another already asks for the same, this one keeps the key that it has.
            let sql = "UPDATE subscriptions SET body = $2, content_key = CASE
                           WHEN EXISTS (SELECT FROM subscriptions
                                        WHERE destination = $3 AND content_key = $4)
                           THEN content_key ELSE $4 END
                       WHERE id = $1";
            let params: [&dyn Param; 4] = [
                &text(&row, "id")?,
                &Json(records::wrap(&spec)),
                &destination,
                &unpaused.content_key(),
            ];
            session.execute(sql, &params).await?;
        }
        session.commit().await
    }

    pub async fn set_muted(&self, destination: &str, incident: &str, is_muted: bool) -> Result<()> {
        let change = if is_muted {
            "INSERT INTO mutes VALUES ($1, $2) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM mutes WHERE (destination, incident) = ($1, $2)"
        };
        let sql = format!("WITH changed AS ({change}) {MARK_DUE}");
        self.execute(&sql, &[&destination, &incident]).await
    }

    /// What any of the destinations has muted, open ones first, without what is suppressed.
    pub async fn muted_incidents(&self, destinations: Vec<String>) -> Result<Vec<Arc<Incident>>> {
        let sql = format!(
            "SELECT {INCIDENT} FROM incidents
             WHERE id IN (SELECT incident FROM mutes WHERE destination = ANY($1))
               AND id NOT IN (TABLE suppressions)
             ORDER BY ended_at DESC NULLS FIRST, opened_at DESC"
        );
        let rows = self.rows(&sql, &[&destinations]).await?;
        self.read_incidents(rows).await
    }
}

async fn add(session: &mut Session, spec: &Spec, origin: Origin) -> Result<Added> {
    // This also locks the destination, so that two requests cannot both take the last place.
    if session
        .rows(MARK_DUE, &[&spec.destination])
        .await?
        .is_empty()
    {
        return Ok(Added::NoDestination);
    }
    let key = spec.content_key();
    let sql = "SELECT id, content_key, body FROM active_subscriptions WHERE destination = $1";
    let existing = session.rows(sql, &[&spec.destination]).await?;
    let keys: Vec<String> = column(&existing, "content_key")?;
    if let Some(index) = keys.iter().position(|other| *other == key) {
        let id = existing[index].value("id")?;
        if existing[index].record::<Spec>("body").is_ok() {
            return Ok(Added::AlreadyThere { id });
        }
        let mend = "UPDATE subscriptions SET body = $2 WHERE id = $1";
        session
            .execute(mend, &[&id, &Json(records::wrap(spec))])
            .await?;
        return Ok(Added::New { id });
    }
    if existing.len() >= MAX_SUBSCRIPTIONS {
        return Ok(Added::Full);
    }
    // A row with this key may be left from a file that no replica has any more.
    let sql = "INSERT INTO subscriptions (id, content_key, destination, operator, origin, body)
               VALUES ($1, $2, $3, $4, $5, $6)
               ON CONFLICT (destination, content_key) DO UPDATE SET origin = $5 RETURNING id";
    let params: [&dyn Param; 6] = [
        &new_id(),
        &key,
        &spec.destination,
        &spec.operator,
        &origin.name(),
        &Json(records::wrap(spec)),
    ];
    Ok(Added::New {
        id: session.row(sql, &params).await?.value("id")?,
    })
}

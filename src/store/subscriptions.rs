//! Subscriptions and mutes that people change while the service runs. Each change marks its destination due.

use std::sync::Arc;

use jiff::civil::Date;
use linewatch_core::commute::Subscription;
use linewatch_core::incident::Incident;
use tokio_postgres::types::Json;

use super::db::{Columns, Result, Session};
use super::{Db, Origin, StoredDestination};

pub const MAX_SUBSCRIPTIONS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    New,
    AlreadyThere,
    /// The destination has `MAX_SUBSCRIPTIONS`.
    Full,
    NoDestination,
}

const MARK_DUE: &str = "UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before)) WHERE id = $1 RETURNING id";

impl Db {
    /// With a place, its destination is made if need be.
    pub async fn subscribe(
        &self,
        new: &Subscription,
        origin: Origin,
        place: Option<&StoredDestination>,
    ) -> Result<Added> {
        let mut session = self.begin().await?;
        if let Some(place) = place {
            self.put_destination(&mut session, place).await?;
        }
        let added = add(&mut session, new, origin).await?;
        session.commit().await.map(|()| added)
    }

    /// Oldest first, which is how people see them numbered.
    pub async fn subscriptions_of(&self, destination: &str) -> Result<Vec<Subscription>> {
        let sql = "SELECT id, spec FROM active_subscriptions WHERE destination = $1 ORDER BY created_at, id";
        let rows = self.rows(sql, &[&destination]).await?;
        rows.iter()
            .map(|row| {
                Ok(Subscription {
                    id: row.value("id")?,
                    spec: row.json("spec")?,
                })
            })
            .collect()
    }

    pub async fn unsubscribe(&self, destination: &str, ids: Vec<&str>) -> Result<()> {
        let sql = format!(
            "WITH gone AS (DELETE FROM subscriptions WHERE destination = $1 AND id = ANY($2) AND origin <> 'file') {MARK_DUE}"
        );
        self.rows(&sql, &[&destination, &ids]).await.map(drop)
    }

    /// Sets the first day on which the destination's own subscriptions are told again.
    pub async fn pause(&self, destination: &str, until: Option<Date>) -> Result<()> {
        let sql = format!(
            "WITH paused AS (
                 UPDATE subscriptions SET spec = jsonb_strip_nulls(spec::jsonb || jsonb_build_object('paused_until', $2::text))
                 WHERE destination = $1 AND origin <> 'file'
             ) {MARK_DUE}"
        );
        self.rows(
            &sql,
            &[&destination, &until.map(|date| date.to_string()).as_deref()],
        )
        .await
        .map(drop)
    }

    pub async fn set_muted(&self, destination: &str, incident: &str, is_muted: bool) -> Result<()> {
        let change = if is_muted {
            "INSERT INTO mutes VALUES ($1, $2) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM mutes WHERE (destination, incident) = ($1, $2)"
        };
        self.rows(
            &format!("WITH changed AS ({change}) {MARK_DUE}"),
            &[&destination, &incident],
        )
        .await
        .map(drop)
    }

    /// What any of the destinations has muted, open ones first, without what is suppressed.
    pub async fn muted_incidents(&self, destinations: Vec<String>) -> Result<Vec<Arc<Incident>>> {
        let sql = "SELECT body FROM incidents
                   WHERE id IN (SELECT incident FROM mutes WHERE destination = ANY($1)) AND id NOT IN (TABLE suppressions)
                   ORDER BY ended_at DESC NULLS FIRST, opened_at DESC";
        let rows = self.rows(sql, &[&destinations]).await?;
        rows.iter().map(|row| row.json("body")).collect()
    }
}

async fn add(session: &mut Session, new: &Subscription, origin: Origin) -> Result<Added> {
    // This also locks the destination, so that two requests cannot both take the last place.
    if session
        .rows(MARK_DUE, &[&new.spec.destination])
        .await?
        .is_empty()
    {
        return Ok(Added::NoDestination);
    }
    let sql = "SELECT id FROM active_subscriptions WHERE destination = $1";
    let existing: Vec<String> =
        super::db::column(&session.rows(sql, &[&new.spec.destination]).await?, "id")?;
    if existing.contains(&new.id) {
        return Ok(Added::AlreadyThere);
    }
    if existing.len() >= MAX_SUBSCRIPTIONS {
        return Ok(Added::Full);
    }
    // A row with this id may be left from a file that no replica has any more.
    let sql = "INSERT INTO subscriptions (id, destination, operator, origin, spec) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (id) DO UPDATE SET origin = $4";
    session
        .rows(
            sql,
            &[
                &new.id,
                &new.spec.destination,
                &new.spec.operator,
                &origin.name(),
                &Json(&new.spec),
            ],
        )
        .await?;
    Ok(Added::New)
}

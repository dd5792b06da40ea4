//! Subscriptions that people change while the service runs. Each change marks its
//! destination as due.

use linewatch_core::commute::{MAX_SUBSCRIPTIONS, Spec, Subscription};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result, Session, text};
use super::destinations::Origin;
use super::records;
use super::unreadable::read_or_start_afresh;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Added {
    New {
        id: String,
    },
    /// The same commute was there, and now has the new keys.
    Updated {
        id: String,
    },
    /// A file declares the same commute.
    InFile,
    /// The destination has `MAX_SUBSCRIPTIONS`.
    Full,
    NoDestination,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edited {
    Done,
    /// It has been changed or deleted since it was read.
    Overtaken,
    /// It would become the same commute as this other one.
    Duplicates {
        id: String,
    },
}

/// It also locks the destination, so that nobody else changes its subscriptions meanwhile.
pub(super) const MARK_DUE: &str = "
    UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
    WHERE id = $1 RETURNING id";

/// A row of the destination that is being changed.
struct Existing {
    id: String,
    content_key: String,
    is_in_file: bool,
    /// `None` if it cannot be read.
    subscription: Option<Subscription>,
}

impl Existing {
    fn is_same_commute(&self, spec: &Spec) -> bool {
        let own = self.subscription.as_ref();
        own.is_some_and(|own| own.spec.is_same_commute(spec))
    }

    fn has_name(&self) -> bool {
        let own = self.subscription.as_ref();
        own.is_some_and(|own| own.spec.name.is_some())
    }
}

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

    pub async fn subscribe(&self, spec: &Spec, origin: Origin) -> Result<Added> {
        let mut session = self.begin().await?;
        let added = add(&mut session, spec, origin).await?;
        session.commit().await?;
        Ok(added)
    }

    /// `after` has the same destination as `before`.
    pub async fn edit_subscription(&self, id: &str, before: &Spec, after: &Spec) -> Result<Edited> {
        let mut session = self.begin().await?;
        let edited = edit(&mut session, id, before, after).await?;
        session.commit().await?;
        Ok(edited)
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
}

/// Adds it, or replaces the destination's one with that id, which keeps its origin. A new one is
/// listed just ahead of the subscription with the id `before`, or else last.
pub(super) async fn write(
    session: &mut Session,
    subscription: &Subscription,
    origin: Origin,
    before: Option<&str>,
) -> Result<()> {
    let sql = "
        INSERT INTO subscriptions AS s
            (id, destination, content_key, operator, other_operators, origin, body, resolved,
             created_at)
        VALUES (
            $1, $2,
            CASE WHEN EXISTS (SELECT FROM subscriptions
                              WHERE destination = $2 AND content_key = $3 AND id <> $1)
                 THEN $1 ELSE $3 END,
            $4, nullif($5, '{}'), $6, $7, $8,
            coalesce(
                (SELECT created_at - interval '1 microsecond' FROM subscriptions WHERE id = $9),
                clock_timestamp()))
        ON CONFLICT (id) DO UPDATE SET
            content_key = excluded.content_key, operator = excluded.operator,
            other_operators = excluded.other_operators, body = excluded.body,
            resolved = excluded.resolved, interest = '{*}'
        WHERE s.destination = excluded.destination AND s.origin <> 'file'";
    let Subscription { id, spec, resolved } = subscription;
    let resolved = (!resolved.is_empty()).then(|| Json(records::wrap(resolved)));
    let params: [&dyn Param; 9] = [
        id,
        &spec.destination,
        &spec.content_key(),
        &spec.home_operator(),
        &spec.other_operators(),
        &origin.name(),
        &Json(records::wrap(spec)),
        &resolved,
        &before,
    ];
    session.execute(sql, &params).await
}

/// Oldest first. `None` if there is no such destination.
async fn lock_and_read(session: &mut Session, destination: &str) -> Result<Option<Vec<Existing>>> {
    if session.rows(MARK_DUE, &[&destination]).await?.is_empty() {
        return Ok(None);
    }
    let sql = "SELECT id, content_key, body, resolved, EXISTS (
                   SELECT FROM declared d WHERE (d.kind, d.key) = ('subscription', content_key)
               ) AS is_in_file
               FROM active_subscriptions WHERE destination = $1 ORDER BY created_at, id";
    let mut existing = Vec::new();
    for row in session.rows(sql, &[&destination]).await? {
        let id: String = row.value("id")?;
        let subscription = row.record("body").ok().flatten().map(|spec| Subscription {
            id: id.clone(),
            spec,
            resolved: read_or_start_afresh(&row, "resolved", destination).unwrap_or_default(),
        });
        existing.push(Existing {
            id,
            content_key: row.value("content_key")?,
            is_in_file: row.value("is_in_file")?,
            subscription,
        });
    }
    Ok(Some(existing))
}

async fn add(session: &mut Session, spec: &Spec, origin: Origin) -> Result<Added> {
    let Some(existing) = lock_and_read(session, &spec.destination).await? else {
        return Ok(Added::NoDestination);
    };
    let key = spec.content_key();
    let same = existing
        .iter()
        .filter(|it| it.content_key == key || it.is_same_commute(spec));
    let closest =
        same.min_by_key(|it| (it.content_key != key, it.has_name() != spec.name.is_some()));
    let id = match closest {
        Some(row) if row.is_in_file => return Ok(Added::InFile),
        Some(Existing {
            subscription: Some(stored),
            ..
        }) => {
            if stored.spec != *spec {
                write(session, &stored.with_spec(spec.clone()), origin, None).await?;
            }
            let id = stored.id.clone();
            return Ok(Added::Updated { id });
        }
        // It cannot be read, and this mends it.
        Some(row) => row.id.clone(),
        None if existing.len() >= MAX_SUBSCRIPTIONS => return Ok(Added::Full),
        None => take_over_from_file(session, spec, origin)
            .await?
            .unwrap_or_else(new_id),
    };
    write(session, &Subscription::new(&id, spec.clone()), origin, None).await?;
    Ok(Added::New { id })
}

/// The id of a row with the same keys that is left from a file that no replica has any more.
async fn take_over_from_file(
    session: &mut Session,
    spec: &Spec,
    origin: Origin,
) -> Result<Option<String>> {
    let sql = "UPDATE subscriptions SET origin = $3
               WHERE destination = $1 AND content_key = $2 RETURNING id";
    let params: [&dyn Param; 3] = [&spec.destination, &spec.content_key(), &origin.name()];
    let row = session.rows(sql, &params).await?.pop();
    row.map(|row| row.value("id")).transpose()
}

async fn edit(session: &mut Session, id: &str, before: &Spec, after: &Spec) -> Result<Edited> {
    let existing = lock_and_read(session, &before.destination).await?;
    let existing = existing.unwrap_or_default();
    let own = existing.iter().find(|it| it.id == id && !it.is_in_file);
    let stored = own.and_then(|own| own.subscription.as_ref());
    let Some(stored) = stored.filter(|stored| stored.spec == *before) else {
        return Ok(Edited::Overtaken);
    };
    // Two that are the same already, as 0.1.0 allowed, can still be edited.
    let becomes_the_same =
        |it: &&Existing| it.id != id && it.is_same_commute(after) && !it.is_same_commute(before);
    if let Some(other) = existing.iter().find(becomes_the_same) {
        let id = other.id.clone();
        return Ok(Edited::Duplicates { id });
    }
    if before != after {
        write(session, &stored.with_spec(after.clone()), Origin::Api, None).await?;
    }
    Ok(Edited::Done)
}

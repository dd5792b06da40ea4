//! Writes the subscriptions of a file that are not stored yet.
//!
//! A row is active while any live replica's file holds its content key. An edit takes over the row
//! that it replaces, and so its id. If another replica's file still needs that row, the edit gets
//! a row of its own. Threads belong to the destination, so no incident is told again either way.

use std::collections::HashSet;

use linewatch_core::commute::{Spec, Subscription, predecessors};
use tokio_postgres::types::Json;

use super::db::{Columns, Param, Result, Session, text};
use super::declared_keys::CHUNK;
use super::unreadable::read_or_start_afresh;
use super::{records, subscriptions};

const FIND_NEW: &str = "
    SELECT place FROM unnest($1, $2) WITH ORDINALITY AS file (destination, key, place)
    WHERE (SELECT true FROM subscriptions
           WHERE destination = file.destination AND content_key = key) IS NULL";

/// The rows of the destinations `$1` that came from a file and are not in the file `$2`. Those of
/// the latest files come first, since older ones are only waiting to be pruned.
///
/// A replica other than `$3` counts until its row is removed, even if it has expired: it would go
/// on after a late heartbeat without declaring its file again.
const FORMER: &str = "
    SELECT id, destination, body, resolved, EXISTS (
               SELECT FROM declarations d JOIN replicas r USING (config)
               WHERE (kind, key) = ('subscription', content_key) AND r.id IS DISTINCT FROM $3
           ) AS is_needed
    FROM subscriptions
    WHERE destination = ANY($1) AND origin = 'file' AND NOT EXISTS (
        SELECT FROM declarations WHERE (kind, key, config) = ('subscription', content_key, $2))
    ORDER BY NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('subscription', content_key)),
             is_needed, created_at DESC";

/// The API may have stored the same content since `find_new`, and that row then serves.
const SAVE: &str = "
    INSERT INTO subscriptions
        (id, content_key, destination, operator, other_operators, body, resolved, origin)
    SELECT id, key, destination, operator, nullif(string_to_array(others, ' '), '{}'), body,
           resolved, 'file'
    FROM unnest($1, $2, $3, $4, $5, $6, $7)
        AS new (id, key, destination, operator, others, body, resolved)
    WHERE (SELECT true FROM subscriptions
           WHERE destination = new.destination AND content_key = key) IS NULL
    ON CONFLICT (id) DO UPDATE SET
        content_key = excluded.content_key, operator = excluded.operator,
        other_operators = excluded.other_operators, body = excluded.body,
        resolved = excluded.resolved, interest = '{*}'";

pub struct New<'a> {
    pub spec: &'a Spec,
    content_key: &'a str,
}

/// A subscription that an earlier or another file had.
struct Former {
    subscription: Subscription,
    /// Another live replica's file still has it.
    is_needed: bool,
}

/// Those whose content no row has, each once.
pub async fn find_new<'a>(
    session: &mut Session,
    specs: &'a [Spec],
    content_keys: &'a [String],
) -> Result<Vec<New<'a>>> {
    let mut new = Vec::new();
    let mut seen = HashSet::new();
    for (specs, keys) in specs.chunks(CHUNK).zip(content_keys.chunks(CHUNK)) {
        let destinations = Vec::from_iter(specs.iter().map(|spec| spec.destination.as_str()));
        for row in session.rows(FIND_NEW, &[&destinations, &keys]).await? {
            let index = row.value::<i64>("place")? as usize - 1;
            let spec = &specs[index];
            let content_key = keys[index].as_str();
            if seen.insert(content_key) {
                new.push(New { spec, content_key });
            }
        }
    }
    Ok(new)
}

/// The caller has declared the file under `digest`, and locked the destinations. `replica` is this
/// process's row, if it has one.
pub async fn write(
    session: &mut Session,
    new: &[New<'_>],
    digest: &str,
    replica: Option<i64>,
) -> Result<()> {
    for chunk in new.chunks(CHUNK) {
        let specs = Vec::from_iter(chunk.iter().map(|it| it.spec));
        let former = read_former(session, &specs, digest, replica).await?;
        let former_specs = Vec::from_iter(former.iter().map(|it| &it.subscription.spec));
        let mut rows = Vec::new();
        for (spec, index) in specs.iter().zip(predecessors(&former_specs, &specs)) {
            rows.push(successor(index.map(|index| &former[index]), spec));
        }
        let keys = Vec::from_iter(chunk.iter().map(|it| it.content_key));
        save(session, &rows, keys).await?;
    }
    Ok(())
}

fn successor(former: Option<&Former>, spec: &Spec) -> Subscription {
    let Some(former) = former else {
        return Subscription::new(subscriptions::new_id(), spec.clone());
    };
    let mut edited = former.subscription.with_spec(spec.clone());
    if former.is_needed {
        edited.id = subscriptions::new_id();
    }
    edited
}

async fn read_former(
    session: &mut Session,
    specs: &[&Spec],
    digest: &str,
    replica: Option<i64>,
) -> Result<Vec<Former>> {
    let destinations = Vec::from_iter(specs.iter().map(|spec| spec.destination.as_str()));
    let params: [&dyn Param; 3] = [&destinations, &digest, &replica];
    let mut former = Vec::new();
    for row in session.rows(FORMER, &params).await? {
        // Nothing can be known to be an edit of one that cannot be read.
        let Ok(Some(spec)) = row.record("body") else {
            continue;
        };
        let resolved = read_or_start_afresh(&row, "resolved", text(&row, "destination")?);
        let subscription = Subscription {
            id: row.value("id")?,
            spec,
            resolved: resolved.unwrap_or_default(),
        };
        former.push(Former {
            subscription,
            is_needed: row.value("is_needed")?,
        });
    }
    Ok(former)
}

async fn save(session: &mut Session, rows: &[Subscription], content_keys: Vec<&str>) -> Result<()> {
    let specs = || rows.iter().map(|row| &row.spec);
    let resolved = rows.iter().map(|row| &row.resolved);
    let resolved = resolved.map(|legs| (!legs.is_empty()).then(|| Json(records::wrap(legs))));
    let columns: [&dyn Param; 7] = [
        &Vec::from_iter(rows.iter().map(|row| row.id.as_str())),
        &content_keys,
        &Vec::from_iter(specs().map(|spec| spec.destination.as_str())),
        &Vec::from_iter(specs().map(Spec::home_operator)),
        // No id has a space.
        &Vec::from_iter(specs().map(|spec| spec.other_operators().join(" "))),
        &Vec::from_iter(specs().map(|spec| Some(Json(records::wrap(spec))))),
        &Vec::from_iter(resolved),
    ];
    session.execute(SAVE, &columns).await
}

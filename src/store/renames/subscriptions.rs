//! Gives subscriptions another operator or destination, and keeps their ids.

use linewatch_core::commute::Spec;
use tokio_postgres::types::Json;

use crate::store::db::{Columns, Result, Session, text};
use crate::store::records;

/// If the same subscription was made again under the new id, that one stays. It is then no longer
/// the file's alone, if the old one was not.
const SAVE: &str = "
    WITH new AS MATERIALIZED (
        SELECT new.*, old.origin, (
            SELECT id FROM subscriptions
            WHERE (destination, content_key) = (old.destination, new.key) AND id <> new.id) AS twin
        FROM unnest($1, $2, $3) AS new (id, key, body) JOIN subscriptions old ON old.id = new.id
    ), dropped AS (
        DELETE FROM subscriptions WHERE id IN (SELECT id FROM new WHERE twin IS NOT NULL)
    ), kept AS (
        UPDATE subscriptions s SET origin = new.origin FROM new
        WHERE s.id = new.twin AND s.origin = 'file'
    )
    UPDATE subscriptions s SET content_key = new.key, body = new.body
    FROM new WHERE s.id = new.id AND twin IS NULL";

/// `column` is `operator` or `destination`, and `field` finds the same in a subscription's body.
pub async fn rename(
    session: &mut Session,
    column: &str,
    field: fn(&mut Spec) -> &mut String,
    old: &str,
    new: &str,
) -> Result<()> {
    let sql = format!(
        "UPDATE subscriptions SET {column} = $2 WHERE {column} = $1
         RETURNING id, origin, content_key, body"
    );
    for rows in session.rows(&sql, &[&old, &new]).await?.chunks(2000) {
        let mut ids = Vec::new();
        let mut keys = Vec::new();
        let mut specs = Vec::new();
        for row in rows {
            // One that cannot be read tells nobody anything, and the next plan reports it.
            let Ok(Some(mut spec)) = row.record::<Spec>("body") else {
                continue;
            };
            // A key is of the content as it was added, and chat may have paused it since.
            let mut as_added = spec.clone();
            if text(row, "origin")? == "chat" {
                as_added.paused_until = None;
            }
            // A duplicate that was kept at the upgrade has a key that matches no other.
            let stored_key: String = row.value("content_key")?;
            let is_duplicate = stored_key == text(row, "id")?;
            *field(&mut as_added) = new.to_owned();
            *field(&mut spec) = new.to_owned();
            ids.push(text(row, "id")?);
            keys.push(if is_duplicate {
                stored_key
            } else {
                as_added.content_key()
            });
            specs.push(spec);
        }
        let wrap = |spec| Some(Json(records::wrap(spec)));
        let bodies: Vec<_> = specs.iter().map(wrap).collect();
        session.execute(SAVE, &[&ids, &keys, &bodies]).await?;
    }
    Ok(())
}

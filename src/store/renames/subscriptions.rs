//! Gives subscriptions another operator or destination, and keeps their ids.

use linewatch_core::commute::Spec;
use tokio_postgres::Row;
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
        FROM unnest($1, $2, $3, $4) AS new (id, key, body, others)
        JOIN subscriptions old ON old.id = new.id
    ), dropped AS (
        DELETE FROM subscriptions WHERE id IN (SELECT id FROM new WHERE twin IS NOT NULL)
    ), kept AS (
        UPDATE subscriptions s SET origin = new.origin FROM new
        WHERE s.id = new.twin AND s.origin = 'file'
    )
    UPDATE subscriptions s SET
        content_key = new.key, body = new.body,
        other_operators = nullif(string_to_array(new.others, ' '), '{}')
    FROM new WHERE s.id = new.id AND twin IS NULL";

pub async fn rename_destination(session: &mut Session, old: &str, new: &str) -> Result<()> {
    let sql = "UPDATE subscriptions SET destination = $2 WHERE destination = $1
               RETURNING id, content_key, body";
    let rows = session.rows(sql, &[&old, &new]).await?;
    rewrite(session, &rows, |spec| spec.destination = new.to_owned()).await
}

pub async fn rename_operator(session: &mut Session, old: &str, new: &str) -> Result<()> {
    // Whoever adds a subscription meanwhile must wait, and then find its renamed twin.
    let lock = "
        SELECT FROM destinations WHERE id IN (
            SELECT destination FROM subscriptions WHERE operator = $1 OR other_operators @> ARRAY[$1])
        ORDER BY id FOR NO KEY UPDATE";
    session.execute(lock, &[&old]).await?;
    let sql = "UPDATE subscriptions SET
                   operator = CASE WHEN operator = $1 THEN $2 ELSE operator END,
                   other_operators = array_replace(other_operators, $1, $2)
               WHERE operator = $1 OR other_operators @> ARRAY[$1]
               RETURNING id, content_key, body";
    let rows = session.rows(sql, &[&old, &new]).await?;
    let change = |spec: &mut Spec| {
        for leg in spec.legs.iter_mut().filter(|leg| leg.operator == old) {
            leg.operator = new.to_owned();
        }
    };
    rewrite(session, &rows, change).await
}

async fn rewrite(session: &mut Session, rows: &[Row], change: impl Fn(&mut Spec)) -> Result<()> {
    for rows in rows.chunks(2000) {
        let mut ids = Vec::new();
        let mut keys = Vec::new();
        let mut specs = Vec::new();
        for row in rows {
            // One that cannot be read tells nobody anything, and the next plan reports it.
            let Ok(Some(mut spec)) = row.record::<Spec>("body") else {
                continue;
            };
            change(&mut spec);
            let id = text(row, "id")?;
            // A duplicate has its id as its key, which matches no other.
            let is_duplicate = text(row, "content_key")? == id;
            ids.push(id);
            keys.push(if is_duplicate {
                id.to_owned()
            } else {
                spec.content_key()
            });
            specs.push(spec);
        }
        let wrap = |spec| Some(Json(records::wrap(spec)));
        let bodies: Vec<_> = specs.iter().map(wrap).collect();
        let others = Vec::from_iter(specs.iter().map(|spec| spec.other_operators().join(" ")));
        session
            .execute(SAVE, &[&ids, &keys, &bodies, &others])
            .await?;
    }
    Ok(())
}

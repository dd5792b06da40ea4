//! `renamed_from` on a destination.

use super::subscriptions;
use crate::config::Config;
use crate::store::db::{Columns, Result, Session};
use crate::store::handover;

/// Gives a row if there is something to carry over.
const NOTE_RENAME: &str = "
    WITH new AS (
        UPDATE destinations SET renamed_from = $1
        WHERE id = $2 AND renamed_from IS DISTINCT FROM $1 RETURNING address, recipient
    )
    SELECT old.recipient IN (new.recipient, new.address) AS has_same_recipient
    FROM new, destinations old WHERE old.id = $1 AND old.origin = 'file'";

/// The rows of the new ids are there already, and the file's subscriptions are not.
pub async fn rename_all(config: &Config, session: &mut Session) -> Result<()> {
    for destination in &config.destinations {
        if let Some(old) = &destination.renamed_from {
            rename(session, old, &destination.id).await?;
        }
    }
    Ok(())
}

async fn rename(session: &mut Session, old: &str, new: &str) -> Result<()> {
    let Some(row) = session.rows(NOTE_RENAME, &[&old, &new]).await?.pop() else {
        return Ok(());
    };
    carry_over(session, old, new, row.value("has_same_recipient")?).await
}

/// Gives `new` all that is stored with `old`, and deletes that.
pub(super) async fn carry_over(
    session: &mut Session,
    old: &str,
    new: &str,
    has_same_recipient: bool,
) -> Result<()> {
    handover::lock(session, vec![old, new]).await?;
    if has_same_recipient {
        handover::copy_waits(session, old, new).await?;
        handover::move_threads(session, old, new).await?;
    }
    handover::move_log(session, old, new).await?;
    subscriptions::rename_destination(session, old, new).await?;
    let sql = "
        WITH muted AS (
            INSERT INTO mutes (destination, incident)
            SELECT $2, incident FROM mutes WHERE destination = $1 ON CONFLICT DO NOTHING
        )
        DELETE FROM destinations WHERE id = $1";
    session.execute(sql, &[&old, &new]).await?;
    tracing::info!("the destination {old} is now {new}");
    Ok(())
}

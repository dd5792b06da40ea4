//! Moves what is stored with one destination to another. The caller has locked both rows.

use super::db::{Result, Session};

/// Locks rows in the order in which everyone does.
pub async fn lock(session: &mut Session, ids: Vec<&str>) -> Result<()> {
    let sql = "SELECT FROM destinations WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE";
    session.execute(sql, &[&ids]).await
}

/// Its threads and its message in flight. Where `heir` has its own, it keeps them.
pub async fn move_threads(session: &mut Session, former: &str, heir: &str) -> Result<()> {
    let sql = "
        WITH copied AS (
            INSERT INTO threads (destination, incident, done, body)
            SELECT $2, incident, done, body FROM threads WHERE destination = $1
            ON CONFLICT DO NOTHING
        )
        UPDATE destinations heir SET
            attempt = coalesce(heir.attempt, former.attempt),
            attempt_incidents = heir.attempt_incidents || former.attempt_incidents,
            doubted = heir.doubted || former.doubted,
            only_edits_doubted = (heir.doubted = '{}' OR heir.only_edits_doubted)
                AND (former.doubted = '{}' OR former.only_edits_doubted)
        FROM destinations former WHERE heir.id = $2 AND former.id = $1";
    session.execute(sql, &[&former, &heir]).await?;
    forget_threads(session, former).await
}

/// Leaves the destination as one that has been told nothing, and ends any claim on it.
pub async fn forget_threads(session: &mut Session, destination: &str) -> Result<()> {
    let sql = "
        WITH forgotten AS (DELETE FROM threads WHERE destination = $1)
        UPDATE destinations SET
            attempt = NULL, attempt_incidents = NULL, doubted = '{}',
            replica = NULL, epoch = epoch + 1, first_epoch = epoch + 1
        WHERE id = $1";
    session.execute(sql, &[&destination]).await
}

/// Its suspension, failures and waits, which hold only for the same URL and token.
pub async fn copy_waits(session: &mut Session, former: &str, heir: &str) -> Result<()> {
    let sql = "
        UPDATE destinations heir SET
            suspended = former.suspended, failures = former.failures, full_at = former.full_at,
            not_before = former.not_before, due_at = greatest(now(), former.not_before)
        FROM destinations former
        WHERE heir.id = $2 AND former.id = $1 AND heir.fingerprint = former.fingerprint";
    session.execute(sql, &[&former, &heir]).await
}

/// Its log of deliveries, which is keyed by epoch and so goes after the heir's own. This ends any
/// claim on the heir.
pub async fn move_log(session: &mut Session, former: &str, heir: &str) -> Result<()> {
    let sql = "
        WITH moved AS (
            UPDATE deliveries
            SET destination = $2, epoch = epoch + (SELECT epoch + 1 FROM destinations WHERE id = $2)
            WHERE destination = $1
        )
        UPDATE destinations SET
            epoch = epoch + (SELECT epoch + 1 FROM destinations WHERE id = $1),
            replica = NULL, due_at = greatest(now(), not_before)
        WHERE id = $2";
    session.execute(sql, &[&former, &heir]).await
}

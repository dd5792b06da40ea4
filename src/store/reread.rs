//! Forgets the failures to read a record that this release can read.
//!
//! Another release may have noted them. Left alone, they would last until the record changed, and
//! pruning would delete a good incident.

use linewatch_core::commute::{Spec, Thread};
use linewatch_core::incident::Incident;
use linewatch_core::transit::{Network, Schedule};

use super::db::{Columns, Db, Param, Result, text};
use super::records::Record;
use super::timetable_bodies::{decode, decode_schedule, off_thread};

/// A plan that lacked a subscription set no timer for it. It may have been mended by hand too.
const PLAN_AGAIN: &str = "
    UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
    WHERE id IN (SELECT owner FROM read_failures WHERE kind = 'subscription')";

pub async fn forget_false_failures(db: &Db) -> Result<()> {
    db.execute(PLAN_AGAIN, &[]).await?;
    let forget = "DELETE FROM read_failures WHERE (kind, owner, id, checksum) = ($1, $2, $3, $4)";
    for failure in db.rows("TABLE unreadable_records", &[]).await? {
        let kind = text(&failure, "kind")?;
        let owner = text(&failure, "owner")?;
        let id = text(&failure, "id")?;
        let checksum: i32 = failure.value("checksum")?;
        if can_read(db, kind, owner, id).await? {
            db.execute(forget, &[&kind, &owner, &id, &checksum]).await?;
        }
    }
    Ok(())
}

async fn can_read(db: &Db, kind: &str, owner: &str, id: &str) -> Result<bool> {
    match kind {
        Incident::KIND => {
            let sql = "SELECT body FROM incidents WHERE id = $1";
            can_read_json::<Incident>(db, sql, &[&id]).await
        }
        Spec::KIND => {
            let sql = "SELECT body FROM subscriptions WHERE id = $1";
            can_read_json::<Spec>(db, sql, &[&id]).await
        }
        Thread::KIND => {
            let sql = "SELECT body FROM threads WHERE destination = $1 AND incident = $2";
            can_read_json::<Thread>(db, sql, &[&owner, &id]).await
        }
        Network::KIND => {
            let sql = "SELECT version, network AS body FROM networks WHERE digest = $1";
            can_read_bytes(db, sql, id, |version, body| decode(version, body).is_ok()).await
        }
        Schedule::KIND => {
            let sql = "SELECT version, schedule AS body FROM schedules WHERE digest = $1";
            let decodes = |version, body: &[u8]| decode_schedule(version, body).is_ok();
            can_read_bytes(db, sql, id, decodes).await
        }
        _ => Ok(false),
    }
}

async fn can_read_json<T: Record>(db: &Db, sql: &str, key: &[&dyn Param]) -> Result<bool> {
    let row = db.optional_row(sql, key).await?;
    Ok(row.is_some_and(|row| row.record::<T>("body").is_ok()))
}

async fn can_read_bytes(
    db: &Db,
    sql: &str,
    digest: &str,
    decodes: fn(i32, &[u8]) -> bool,
) -> Result<bool> {
    let Some(row) = db.optional_row(sql, &[&digest]).await? else {
        return Ok(false);
    };
    let version = row.value("version")?;
    let body: Vec<u8> = row.value("body")?;
    off_thread(move || decodes(version, &body)).await
}

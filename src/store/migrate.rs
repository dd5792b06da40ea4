//! Brings the schema up to date, under a lock, in one transaction.

use std::time::Duration;

use super::db::{Columns, Result};
use super::{Db, StoreError};

struct Migration {
    sql: &'static str,
    /// A release whose last migration is at least this one can still use the database.
    oldest_reader: i32,
}

/// Append only: a released migration is never edited.
const MIGRATIONS: [Migration; 1] = [Migration {
    sql: include_str!("migrations/0001_first_schema.sql"),
    oldest_reader: 1,
}];

pub(super) const KNOWN_VERSION: i32 = MIGRATIONS.len() as i32;

const PREPARE: &str = "
    SET LOCAL client_min_messages = warning;
    SELECT pg_advisory_xact_lock(hashtext('linewatch migrations'));
    CREATE TABLE IF NOT EXISTS migrations (
        version integer PRIMARY KEY, oldest_reader integer NOT NULL, applied_at timestamptz NOT NULL DEFAULT now())";

impl Db {
    pub async fn migrate(&self) -> Result<()> {
        let mut session = self.begin_allowing(Duration::from_secs(600)).await?;
        session.script(PREPARE).await?;
        let rows = session
            .rows(
                "SELECT version, oldest_reader FROM migrations ORDER BY version",
                &[],
            )
            .await?;
        for row in &rows {
            let needed: i32 = row.value("oldest_reader")?;
            if needed > KNOWN_VERSION {
                return Err(StoreError::Refused(format!(
                    "its schema needs a linewatch that knows version {needed}, and this one knows only {KNOWN_VERSION}; upgrade"
                )));
            }
        }
        for (version, migration) in (1i32..).zip(MIGRATIONS).skip(rows.len()) {
            session.script(migration.sql).await?;
            let sql = "INSERT INTO migrations (version, oldest_reader) VALUES ($1, $2)";
            session
                .rows(sql, &[&version, &migration.oldest_reader])
                .await?;
        }
        self.install_routines(&mut session).await?;
        session.commit().await
    }
}

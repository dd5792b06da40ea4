//! Brings the schema up to date, under a lock, in one transaction.

use std::time::Duration;

use super::db::{Columns, Result};
use super::{Db, StoreError};

/// Append only: a released migration is never edited.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/0001_first_schema.sql")];

impl Db {
    pub async fn migrate(&self) -> Result<()> {
        let mut session = self.begin_allowing(Duration::from_secs(600)).await?;
        session
            .script(
                "SET LOCAL client_min_messages = warning;
                 SELECT pg_advisory_xact_lock(hashtext('linewatch migrations'));
                 CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now())",
            )
            .await?;
        let rows = session.rows("SELECT coalesce(max(version), 0) AS version FROM migrations", &[]).await?;
        let applied: i32 = rows.first().map_or(Ok(0), |row| row.value("version"))?;
        if applied as usize > MIGRATIONS.len() {
            let known = MIGRATIONS.len();
            return Err(StoreError::Refused(format!(
                "its schema is version {applied}, and this linewatch knows only {known}; upgrade"
            )));
        }
        for (version, sql) in (1i32..).zip(MIGRATIONS).skip(applied as usize) {
            session.script(sql).await?;
            session.rows("INSERT INTO migrations (version) VALUES ($1)", &[&version]).await?;
        }
        session.commit().await
    }
}

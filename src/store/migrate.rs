//! Brings the schema and the stored secrets up to date, under a lock, in one transaction.

use std::collections::HashSet;
use std::time::Duration;

use linewatch_actors::ports::StoreError;
use linewatch_core::commute::Spec;

use super::db::{Columns, Db, Result, Session, column};
use super::{privileges, zones};

struct Migration {
    scripts: &'static [&'static str],
    /// A release whose last migration is at least this one can still use the database.
    oldest_reader: i32,
}

/// Append only: a released migration is never edited.
const MIGRATIONS: [Migration; 2] = [
    Migration {
        scripts: &[include_str!("migrations/0001_first_schema.sql")],
        oldest_reader: 1,
    },
    Migration {
        scripts: &[
            include_str!("migrations/0002_locks.sql"),
            include_str!("migrations/0002_timetables.sql"),
            include_str!("migrations/0002_operators.sql"),
            include_str!("migrations/0002_destinations.sql"),
            include_str!("migrations/0002_subscriptions.sql"),
            include_str!("migrations/0002_trips.sql"),
            include_str!("migrations/0002_replicas.sql"),
            include_str!("migrations/0002_routines.sql"),
        ],
        oldest_reader: 2,
    },
];

pub const KNOWN_VERSION: i32 = MIGRATIONS.len() as i32;

const PREPARE: &str = "
    SET LOCAL client_min_messages = warning;
    SET LOCAL enable_seqscan = on;
    SELECT pg_advisory_xact_lock(hashtext('linewatch migrations'));
    CREATE TABLE IF NOT EXISTS migrations (
        version integer PRIMARY KEY,
        oldest_reader integer NOT NULL,
        applied_at timestamptz NOT NULL DEFAULT now())";

impl Db {
    pub(super) async fn migrate(&self) -> Result<()> {
        let mut session = self.begin_allowing(Duration::from_secs(600)).await?;
        session.script(PREPARE).await?;
        let applied = session
            .rows("SELECT oldest_reader FROM migrations", &[])
            .await?;
        let needed = column(&applied, "oldest_reader")?
            .into_iter()
            .max()
            .unwrap_or(0);
        if needed > KNOWN_VERSION {
            return Err(StoreError::Refused(format!(
                "its schema needs a linewatch that knows version {needed}, and this one knows \
                 only {KNOWN_VERSION}; upgrade"
            )));
        }
        for (version, migration) in (1i32..).zip(MIGRATIONS).skip(applied.len()) {
            for script in migration.scripts {
                session.script(script).await?;
            }
            let sql = "INSERT INTO migrations (version, oldest_reader) VALUES ($1, $2)";
            session
                .execute(sql, &[&version, &migration.oldest_reader])
                .await?;
        }
        if applied.len() == 1 {
            zones::keep_utc(&mut session).await?;
        }
        if applied.len() < MIGRATIONS.len() {
            fill_in_content_keys(&mut session).await?;
        }
        let mut scripts = vec![PREPARE];
        scripts.extend(MIGRATIONS.iter().flat_map(|it| it.scripts));
        let has_migrated = applied.len() < MIGRATIONS.len();
        privileges::close_to_others(&mut session, &scripts, has_migrated).await?;
        // In the same transaction, so that a start with the wrong key leaves the format as it was.
        self.encrypt_stored_secrets(&mut session).await?;
        session.commit().await
    }
}

/// Only Rust can work a key out. A file's subscriptions keep their ids by being found under it.
async fn fill_in_content_keys(session: &mut Session) -> Result<()> {
    let unkeyed = "SELECT id, body FROM subscriptions
                   WHERE content_key IS NULL AND id > $1 ORDER BY id LIMIT 2000";
    let save = "UPDATE subscriptions s SET content_key = new.key
                FROM unnest($1, $2) AS new (id, key) WHERE s.id = new.id";
    let mut taken = HashSet::new();
    let mut after = String::new();
    loop {
        let rows = session.rows(unkeyed, &[&after]).await?;
        let ids: Vec<String> = column(&rows, "id")?;
        let Some(last) = ids.last() else {
            return Ok(());
        };
        after.clone_from(last);
        let mut keys = Vec::new();
        for (row, id) in rows.iter().zip(&ids) {
            let spec = row.record::<Spec>("body").ok().flatten();
            // A duplicate, or a row that cannot be read, is kept under a key that matches no other.
            let key = spec
                .map(|spec| spec.content_key())
                .filter(|key| taken.insert(key.clone()));
            keys.push(key.unwrap_or_else(|| id.clone()));
        }
        session.execute(save, &[&ids, &keys]).await?;
    }
}

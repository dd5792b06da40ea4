//! Which operators of the catalog run. One does while a leg names it or a question has lately asked
//! for it.
//!
//! A file declares as `catalog` the entries whose keys its process holds. While one is in demand,
//! each such file also declares it as an `operator`, and all else treats it as one of the file's.
//!
//! Each replica looks for what to start or stop every two leases, and at least once a minute.

use linewatch_core::conversation::{NotStarted, STARTS_IN_AN_HOUR};
use xxhash_rust::xxh3::xxh3_128;

use super::balance::{lock_cluster, rebalance};
use super::db::{Columns, Db, Result, Session, column};
use super::declare::write_operators;
use crate::config::Config;

const PROLONG: &str = "
    UPDATE operator_demand SET until = now() + interval '1 hour'
    WHERE operator = $1 AND until > now() AND ('operator', operator) IN (TABLE declared)
    RETURNING 1";

/// Whether the file of some live replica has the operator `$1`, and not by its catalog.
const IS_IN_A_FILE: &str = "
    SELECT FROM live_declarations file WHERE (kind, key) = ('operator', $1) AND NOT EXISTS (
        SELECT FROM declarations WHERE (kind, key, config) = ('catalog', $1, file.config))";

const COUNTS: &str = "
    SELECT count(*) FILTER (WHERE until > now()) AS running,
           count(*) FILTER (WHERE started_by = $2 AND started_at > now() - interval '1 hour') AS own
    FROM operator_demand WHERE operator <> $1";

const ASK: &str = "
    INSERT INTO operator_demand VALUES ($1, now() + interval '1 hour', $2, now())
    ON CONFLICT (operator) DO UPDATE SET
        until = excluded.until, started_by = excluded.started_by, started_at = excluded.started_at";

const IS_FOLLOWED: &str = "(
    EXISTS (SELECT FROM subscriptions WHERE operator = key AND origin <> 'file') OR
    EXISTS (SELECT FROM subscriptions WHERE other_operators @> ARRAY[key] AND origin <> 'file'))";

/// An operator that a leg names is prolonged every few minutes, and so stops at most an hour after
/// the last one goes. Who started one is kept only as long as it counts against their limit.
const RENEW: &str = "
    INSERT INTO operator_demand (operator, until)
    SELECT key, now() + interval '1 hour'
    FROM (SELECT DISTINCT key FROM declared WHERE kind = 'catalog') entry
    WHERE {IS_FOLLOWED} AND key NOT IN (
        SELECT operator FROM operator_demand WHERE until > now() + interval '55 minutes')
    ON CONFLICT (operator) DO UPDATE SET until = excluded.until;
    DELETE FROM operator_demand WHERE until <= now();
    UPDATE operator_demand SET started_by = NULL
    WHERE started_by IS NOT NULL AND started_at < now() - interval '1 hour'";

/// The entries that are in demand, and that no live file has as its own.
const TO_RUN: &str = "
    SELECT operator FROM operator_demand WHERE until > now() AND NOT EXISTS (
        SELECT FROM live_declarations file WHERE (kind, key) = ('operator', operator) AND NOT EXISTS (
            SELECT FROM declarations WHERE (kind, key, config) = ('catalog', operator, file.config)))";

/// Those that some file declares because of its catalog.
const RUNNING: &str = "
    SELECT key FROM declarations running JOIN declarations entry USING (key, config)
    WHERE (running.kind, entry.kind) = ('operator', 'catalog')";

/// What was open when it last ran is long out of date, and nobody has a thread about it. Its feeds
/// have not been failing meanwhile: they were idle.
const START_AFRESH: &str = "
    WITH idle AS MATERIALIZED (
        SELECT key FROM unnest($1) key WHERE NOT {IS_FOLLOWED}
    ), erased AS (
        DELETE FROM incidents WHERE operator IN (TABLE idle) AND gone_at IS NULL
    ), reread AS (
        UPDATE operators SET version = version + 1, erased_at_version = version + 1,
                             timetable_failing_since = NULL, timetable_error = NULL
        WHERE id IN (TABLE idle)
    )
    UPDATE feeds SET health = NULL, clock = NULL, next_poll = NULL, failing_since = NULL,
                     frozen_since = NULL
    WHERE operator IN (TABLE idle)";

fn with_is_followed(sql: &str) -> String {
    sql.replace("{IS_FOLLOWED}", IS_FOLLOWED)
}

impl Db {
    /// Has an operator of the catalog run for the next hour at least. Starting one counts against
    /// the limit of `person`.
    pub async fn ask_for_operator(
        &self,
        config: &Config,
        id: &str,
        person: Option<&str>,
    ) -> Result<std::result::Result<(), NotStarted>> {
        if let Err(why) = config.runnable(id) {
            return Ok(Err(why));
        }
        if self.has_rows(PROLONG, &[&id]).await? || self.has_rows(IS_IN_A_FILE, &[&id]).await? {
            return Ok(Ok(()));
        }
        let person = person.map(|it| format!("{:032x}", xxh3_128(it.as_bytes())));
        let person = person.as_deref();
        let mut session = self.begin().await?;
        lock_cluster(&mut session).await?;
        let counts = session.row(COUNTS, &[&id, &person]).await?;
        let most = config.catalog.max_running;
        if counts.value::<i64>("own")? >= STARTS_IN_AN_HOUR as i64 {
            session.commit().await?;
            return Ok(Err(NotStarted::TooManyStarts));
        }
        if counts.value::<i64>("running")? >= most as i64 {
            session.commit().await?;
            return Ok(Err(NotStarted::TooManyRunning(most)));
        }
        session.execute(ASK, &[&id, &person]).await?;
        if declare_wanted(&mut session, config).await? {
            rebalance(&mut session).await?;
        }
        session.commit().await?;
        Ok(Ok(()))
    }
}

/// Starts what legs name, and stops what nobody wants. The caller holds the cluster's lock, and
/// rebalances if this says that anything has changed.
pub async fn tend(session: &mut Session, config: &Config) -> Result<bool> {
    session.script(&with_is_followed(RENEW)).await?;
    declare_wanted(session, config).await
}

/// After a start or a reload, an entry may say otherwise than its row.
pub async fn rewrite_running(session: &mut Session, config: &Config) -> Result<()> {
    let running: Vec<String> = column(&session.rows(TO_RUN, &[]).await?, "operator")?;
    let operators = Vec::from_iter(running.iter().filter_map(|id| config.runnable(id).ok()));
    write_operators(&operators, session).await
}

async fn declare_wanted(session: &mut Session, config: &Config) -> Result<bool> {
    let stop = format!(
        "DELETE FROM declarations running USING declarations entry
         WHERE running.kind = 'operator'
           AND (entry.kind, entry.key, entry.config) = ('catalog', running.key, running.config)
           AND running.key NOT IN ({TO_RUN})
         RETURNING 1"
    );
    let has_stopped = !session.rows(&stop, &[]).await?.is_empty();

    // One that this process has no key for is started by a replica that has.
    let undeclared = format!("{TO_RUN} AND operator NOT IN ({RUNNING})");
    let new: Vec<String> = column(&session.rows(&undeclared, &[]).await?, "operator")?;
    let operators = Vec::from_iter(new.iter().filter_map(|id| config.runnable(id).ok()));
    let started = Vec::from_iter(operators.iter().map(|it| it.id.as_str()));
    if !started.is_empty() {
        write_operators(&operators, session).await?;
        session
            .execute(&with_is_followed(START_AFRESH), &[&started])
            .await?;
    }
    let declare = format!(
        "INSERT INTO declarations (config, kind, key)
         SELECT config, 'operator', key FROM declarations
         WHERE kind = 'catalog' AND key IN ({TO_RUN})
           AND (key = ANY($1) OR key IN ({RUNNING}))
         ON CONFLICT DO NOTHING RETURNING 1"
    );
    let has_started = !session.rows(&declare, &[&started]).await?.is_empty();
    Ok(has_stopped || has_started)
}

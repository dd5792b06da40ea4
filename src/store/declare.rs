//! Writes what a configuration file declares. Its secrets stay in the process.
//!
//! Only what differs is written, and only the destinations that this concerns are planned again. So
//! a release that changes what is owed must come with a migration that announces every operator.

use std::collections::HashMap;
use std::sync::Arc;

use linewatch_actors::ports::{Channel, OperatorSettings};
use serde_json::json;
use tokio_postgres::types::Json;

use super::db::{Param, Result, Session, column};
use super::declared_keys::{CHUNK, DeclaredKeys, fingerprint};
use super::{aliases, clashes, file_subscriptions, renames, workspaces};
use crate::config::{Config, DestinationConfig, OperatorConfig, Target};

/// The subscriptions that a plan made with another file, past or present, had or lacked. Every file
/// has an operator or the catalog.
const NOT_IN_EVERY_FILE: &str = "
    SELECT key FROM declarations WHERE kind = 'subscription' GROUP BY key HAVING count(*) < (
        SELECT count(DISTINCT config) FROM declarations WHERE kind IN ('operator', 'catalog'))";

/// The destinations `$2`, those of the subscriptions with the content keys `$1`, and the admins, who
/// have no timers for an operator that nobody polled. One that is due already is locked too, so that
/// nobody plans it until the file is declared.
///
/// The changed destinations were locked earlier, so this can deadlock with a delivery. Both retry.
const MARK_DUE: &str = "
    WITH locked AS MATERIALIZED (
        SELECT id, due_at <= now() AS is_due FROM destinations
        WHERE id = ANY($2 || ARRAY(
            SELECT destination FROM subscriptions WHERE content_key = ANY($1)
            UNION ALL SELECT id FROM destinations WHERE admin))
        ORDER BY id FOR NO KEY UPDATE)
    UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
    WHERE id = ANY(ARRAY(SELECT id FROM locked WHERE is_due IS NOT TRUE))";

/// Makes what the actors need in order to work on a leased operator or a claimed destination.
pub trait Connect {
    fn operator(&self, operator: &Arc<OperatorConfig>) -> OperatorSettings;

    fn channel(
        &self,
        config: &Arc<Config>,
        destination: String,
        target: Target,
    ) -> Box<dyn Channel>;
}

pub struct Declaration {
    pub config: Arc<Config>,
    /// Of the keys that the file holds, so that replicas with the same file share one set of rows.
    pub digest: String,
    /// Some of its destinations began as aliases.
    pub has_aliases: bool,
    /// By id, the index of each destination in `config`.
    destinations: HashMap<String, usize>,
}

impl Declaration {
    pub fn target(&self, destination: &str) -> Option<&Target> {
        let index = *self.destinations.get(destination)?;
        Some(&self.config.destinations.get(index)?.target)
    }

    /// The caller holds the cluster's lock. `previous` is what this process declared before, and
    /// `replica` its row, if it still has one.
    pub async fn write(
        as_loaded: Arc<Config>,
        previous: Option<&Config>,
        replica: Option<i64>,
        session: &mut Session,
    ) -> Result<Self> {
        let config = renames::channels::follow_moves(session, &as_loaded).await?;
        let keys = DeclaredKeys::of(&config);
        clashes::check_renames(session, &config, previous).await?;
        renames::operators::rename_all(&config, session).await?;
        write_operators(&config.operators, session).await?;
        renames::operators::note_as_done(&config, session).await?;
        write_destinations(&config, session).await?;
        // Only now can the API no longer take one of the ids. A clash rolls everything back.
        clashes::check(session, &config, previous).await?;
        renames::destinations::rename_all(&config, session).await?;
        workspaces::declare_bot_token(session, &config.slack).await?;

        let digest = keys.digest();
        keys.write(session, &digest).await?;
        write_subscriptions(&config, &keys, &digest, replica, session).await?;
        let has_aliases = aliases::declare(session, &digest).await?;
        let unused = "DELETE FROM declarations
                      WHERE config <> $1 AND config NOT IN (SELECT config FROM replicas)";
        session.execute(unused, &[&digest]).await?;

        let ids = config.destinations.iter().map(|each| each.id.clone());
        Ok(Self {
            destinations: ids.zip(0..).collect(),
            digest,
            has_aliases,
            config: as_loaded,
        })
    }
}

pub async fn write_operators(
    operators: &[Arc<OperatorConfig>],
    session: &mut Session,
) -> Result<()> {
    let sql = "
        WITH new AS (
            SELECT * FROM json_to_recordset($1)
                AS new (id text, name text, timezone text, has_timetable boolean, trip_feeds integer,
                        fetches text[], has_agencies boolean, first_feed integer)
        ), written AS (
            INSERT INTO operators AS o
                (id, name, timezone, has_timetable, trip_feeds, fetches, has_agencies)
            SELECT id, name, timezone, has_timetable, trip_feeds, fetches, has_agencies FROM new
            ON CONFLICT (id) DO UPDATE SET
                name = excluded.name, timezone = excluded.timezone,
                has_timetable = excluded.has_timetable, trip_feeds = excluded.trip_feeds,
                fetches = excluded.fetches, has_agencies = excluded.has_agencies,
                unannounced = '{*}',
                timetable_error =
                    CASE WHEN o.has_timetable AND excluded.has_timetable THEN o.timetable_error END,
                timetable_failing_since = CASE
                    WHEN o.has_timetable = excluded.has_timetable THEN o.timetable_failing_since
                    WHEN o.has_timetable THEN now() END
            WHERE (o.name, o.timezone, o.has_timetable, o.trip_feeds) IS DISTINCT FROM
                (excluded.name, excluded.timezone, excluded.has_timetable, excluded.trip_feeds)
                OR (o.fetches, o.has_agencies) <> (excluded.fetches, excluded.has_agencies)
        )
        INSERT INTO feeds (operator, id) SELECT id, first_feed FROM new
        WHERE NOT EXISTS (SELECT FROM feeds WHERE operator = new.id) ON CONFLICT DO NOTHING";
    let row = |operator: &Arc<OperatorConfig>| {
        json!({
            "id": operator.id,
            "name": operator.name,
            "timezone": operator.reading.timezone,
            "has_timetable": !operator.gtfs.is_empty(),
            "trip_feeds": operator.trip_updates.len(),
            "fetches": operator.fetch_keys(),
            "has_agencies": !operator.agencies.is_empty(),
            // Its owner lists the rest.
            "first_feed": operator.feed_ids().first(),
        })
    };
    for chunk in operators.chunks(CHUNK) {
        let rows = Vec::from_iter(chunk.iter().map(row));
        session.execute(sql, &[&Json(rows)]).await?;
    }
    Ok(())
}

/// Each that is new or has changed becomes due. One with a new token is no longer suspended or
/// waiting. A new recipient is written as an alias, which has been told nothing.
async fn write_destinations(config: &Config, session: &mut Session) -> Result<()> {
    let sql = "
        WITH new AS (
            SELECT *, (
                SELECT id FROM destinations
                WHERE id = file.id AND recipient NOT IN (file.recipient, file.address)) AS alias_of
            FROM unnest($1, $2, $3, $4, $5, $6, $7)
                AS file (id, alias, kind, address, recipient, fingerprint, admin)
            WHERE (SELECT (recipient, fingerprint, admin, missing_since IS NULL)
                        = (file.recipient, file.fingerprint, file.admin, true)
                   FROM destinations WHERE id = file.id) IS NOT TRUE
        )
        INSERT INTO destinations AS d
            (id, alias_of, origin, kind, address, recipient, fingerprint, admin, due_at)
        SELECT CASE WHEN alias_of IS NULL THEN id ELSE alias END,
               alias_of, 'file', kind, address, recipient, fingerprint, admin, now()
        FROM new
        ON CONFLICT (id) DO UPDATE SET
            recipient = excluded.recipient, admin = excluded.admin, missing_since = NULL,
            fingerprint = excluded.fingerprint,
            suspended = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.suspended END,
            not_before = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END,
            due_at = least(d.due_at, greatest(
                now(), CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END))";
    // In the order in which everyone locks them.
    let mut sorted: Vec<&DestinationConfig> = config.destinations.iter().collect();
    sorted.sort_by_key(|destination| &destination.id);
    for chunk in sorted.chunks(CHUNK) {
        let targets = || chunk.iter().map(|each| &each.target);
        let ids = Vec::from_iter(chunk.iter().map(|each| each.id.as_str()));
        let recipients = Vec::from_iter(targets().map(Target::recipient));
        let aliases = ids.iter().zip(&recipients);
        let aliases = Vec::from_iter(aliases.map(|(id, to)| aliases::id_for(id, to)));
        let columns: [&dyn Param; 7] = [
            &ids,
            &aliases,
            &Vec::from_iter(targets().map(Target::kind)),
            &Vec::from_iter(targets().map(Target::address)),
            &recipients,
            &Vec::from_iter(targets().map(|target| fingerprint(target, config))),
            &Vec::from_iter(chunk.iter().map(|each| each.admin)),
        ];
        session.execute(sql, &columns).await?;
    }
    Ok(())
}

/// Destinations are marked first, since they are locked before their subscriptions everywhere.
async fn write_subscriptions(
    config: &Config,
    keys: &DeclaredKeys,
    digest: &str,
    replica: Option<i64>,
    session: &mut Session,
) -> Result<()> {
    let content_keys = &keys.subscriptions.keys;
    let new = file_subscriptions::find_new(session, &config.subscriptions, content_keys).await?;
    let gaining = Vec::from_iter(new.iter().map(|it| it.spec.destination.as_str()));
    let differing: Vec<String> = column(&session.rows(NOT_IN_EVERY_FILE, &[]).await?, "key")?;
    session.execute(MARK_DUE, &[&differing, &gaining]).await?;
    file_subscriptions::write(session, &new, digest, replica).await?;
    // The routines may hold plans for a table of a few rows, which would now take seconds a call.
    if new.len() >= CHUNK {
        session.script("ANALYZE destinations").await?;
    }
    Ok(())
}

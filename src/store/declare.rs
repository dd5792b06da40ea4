//! Writes what a configuration file declares. Its secrets stay in the process.

use std::collections::HashMap;
use std::sync::Arc;

use linewatch_actors::ports::{Channel, OperatorSettings};
use linewatch_core::commute::Spec;
use serde_json::{Value, json};
use tokio_postgres::types::Json;

use super::db::{Result, Session};
use super::declared_keys::{DeclaredKeys, fingerprint};
use super::{aliases, clashes, records, renames, subscriptions, workspaces};
use crate::config::{Config, DestinationConfig, OperatorConfig, Target};

const CHUNK: usize = 2000;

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

    /// The caller holds the cluster's lock. `previous` is what this process declared before.
    pub async fn write(
        as_loaded: Arc<Config>,
        previous: Option<&Config>,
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
        write_subscriptions(&config, &keys.subscriptions.keys, session).await?;

        workspaces::declare_bot_token(session, &config.slack).await?;

        let digest = keys.digest();
        keys.write(session, &digest).await?;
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
    in_chunks(session, sql, operators.iter().map(row)).await
}

/// Each becomes due, since its subscriptions may be new. One with a new token is no longer
/// suspended or waiting. A new recipient is written as an alias, which has been told nothing.
async fn write_destinations(config: &Config, session: &mut Session) -> Result<()> {
    let sql = "
        WITH new AS (
            SELECT *, (
                SELECT id FROM destinations
                WHERE id = file.id AND recipient NOT IN (file.recipient, file.address)) AS alias_of
            FROM json_to_recordset($1) AS file (
                id text, alias text, kind text, address text, recipient text, fingerprint text,
                admin boolean)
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
    let row = |each: &DestinationConfig| {
        let recipient = each.target.recipient();
        json!({
            "id": each.id,
            "alias": aliases::id_for(&each.id, &recipient),
            "recipient": recipient,
            "kind": each.target.kind(),
            "address": each.target.address(),
            "fingerprint": fingerprint(&each.target, config),
            "admin": each.admin,
        })
    };
    in_chunks(session, sql, sorted.into_iter().map(row)).await
}

/// One whose content is stored already keeps its id.
async fn write_subscriptions(
    config: &Config,
    content_keys: &[String],
    session: &mut Session,
) -> Result<()> {
    let sql = "
        INSERT INTO subscriptions
            (id, content_key, destination, operator, other_operators, body, origin)
        SELECT id, key, destination, operator, nullif(string_to_array(others, ' '), '{}'), body,
               'file'
        FROM unnest($1, $2, $3, $4, $5, $6) AS new (id, key, destination, operator, others, body)
        ON CONFLICT (destination, content_key) DO NOTHING";
    for (specs, keys) in config
        .subscriptions
        .chunks(CHUNK)
        .zip(content_keys.chunks(CHUNK))
    {
        let ids: Vec<String> = specs.iter().map(|_| subscriptions::new_id()).collect();
        let destinations: Vec<&str> = specs.iter().map(|spec| spec.destination.as_str()).collect();
        let operators: Vec<&str> = specs.iter().map(Spec::home_operator).collect();
        // No id has a space.
        let others = Vec::from_iter(specs.iter().map(|spec| spec.other_operators().join(" ")));
        let bodies: Vec<_> = specs
            .iter()
            .map(|spec| Some(Json(records::wrap(spec))))
            .collect();
        session
            .execute(
                sql,
                &[&ids, &keys, &destinations, &operators, &others, &bodies],
            )
            .await?;
    }
    Ok(())
}

async fn in_chunks(
    session: &mut Session,
    sql: &str,
    mut rows: impl Iterator<Item = Value>,
) -> Result<()> {
    loop {
        let chunk: Vec<Value> = rows.by_ref().take(CHUNK).collect();
        if chunk.is_empty() {
            return Ok(());
        }
        session.execute(sql, &[&Json(chunk)]).await?;
    }
}

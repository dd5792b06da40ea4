//! Writes what a configuration file declares. Its secrets stay in the process.

use std::collections::HashMap;
use std::sync::Arc;

use linewatch_actors::ports::{Channel, OperatorSettings};
use serde_json::{Value, json};
use tokio_postgres::types::Json;
use xxhash_rust::xxh3::xxh3_128;

use super::db::{Result, Session};
use super::{records, subscriptions};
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
    /// By id, the index of each destination in `config`.
    destinations: HashMap<String, usize>,
}

/// The keys of one kind in `declarations`.
type Keys = (&'static str, Vec<String>);

impl Declaration {
    pub fn target(&self, destination: &str) -> Option<&Target> {
        let index = *self.destinations.get(destination)?;
        Some(&self.config.destinations.get(index)?.target)
    }

    /// The caller holds the cluster's lock.
    pub async fn write(config: Arc<Config>, session: &mut Session) -> Result<Self> {
        let content_keys: Vec<String> = config
            .subscriptions
            .iter()
            .map(|spec| spec.content_key())
            .collect();
        write_operators(&config, session).await?;
        write_destinations(&config, session).await?;
        write_subscriptions(&config, &content_keys, session).await?;

        let all_keys = keys(&config, content_keys);
        let digest = digest(&json!(all_keys).to_string());
        for (kind, keys) in all_keys {
            let sql = "INSERT INTO declarations SELECT $1, $2, unnest($3) ON CONFLICT DO NOTHING";
            session.execute(sql, &[&digest, &kind, &keys]).await?;
        }
        let unused = "DELETE FROM declarations
                      WHERE config <> $1 AND config NOT IN (SELECT config FROM replicas)";
        session.execute(unused, &[&digest]).await?;

        let ids = config.destinations.iter().map(|each| each.id.clone());
        Ok(Self {
            destinations: ids.zip(0..).collect(),
            digest,
            config,
        })
    }
}

async fn write_operators(config: &Config, session: &mut Session) -> Result<()> {
    let sql = "
        WITH new AS (
            SELECT * FROM json_to_recordset($1)
                AS new (id text, name text, timezone text, has_timetable boolean)
        ), written AS (
            INSERT INTO operators AS o (id, name, timezone, has_timetable) TABLE new
            ON CONFLICT (id) DO UPDATE SET
                name = excluded.name, timezone = excluded.timezone,
                has_timetable = excluded.has_timetable, unannounced = '{*}'
            WHERE (o.name, o.timezone, o.has_timetable)
                IS DISTINCT FROM (excluded.name, excluded.timezone, excluded.has_timetable)
        )
        INSERT INTO feeds (operator, id) SELECT id, 0 FROM new ON CONFLICT DO NOTHING";
    let row = |operator: &Arc<OperatorConfig>| {
        json!({
            "id": operator.id,
            "name": operator.name,
            "timezone": operator.reading.timezone,
            "has_timetable": operator.gtfs.is_some(),
        })
    };
    in_chunks(session, sql, config.operators.iter().map(row)).await
}

/// Each becomes due, since its subscriptions may be new. One with a new URL or token is no longer
/// suspended or waiting, and one with a new address has been told nothing.
async fn write_destinations(config: &Config, session: &mut Session) -> Result<()> {
    let sql = "
        WITH new AS (
            SELECT * FROM json_to_recordset($1)
                AS new (id text, kind text, address text, fingerprint text, admin boolean)
        ), moved AS (
            DELETE FROM threads USING destinations d JOIN new USING (id)
            WHERE destination = d.id AND d.address <> new.address
        )
        INSERT INTO destinations AS d (id, origin, kind, address, fingerprint, admin, due_at)
        SELECT id, 'file', kind, address, fingerprint, admin, now() FROM new
        ON CONFLICT (id) DO UPDATE SET
            origin = 'file', target = NULL, kind = excluded.kind, address = excluded.address,
            admin = excluded.admin, fingerprint = excluded.fingerprint,
            attempt = CASE WHEN d.address = excluded.address THEN d.attempt END,
            suspended = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.suspended END,
            not_before = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END,
            due_at = least(d.due_at, greatest(
                now(), CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END))";
    // In the order in which everyone locks them.
    let mut sorted: Vec<&DestinationConfig> = config.destinations.iter().collect();
    sorted.sort_by_key(|destination| &destination.id);
    let row = |each: &DestinationConfig| {
        json!({
            "id": each.id,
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
        INSERT INTO subscriptions (id, content_key, destination, operator, body, origin)
        SELECT *, 'file' FROM unnest($1, $2, $3, $4, $5)
        ON CONFLICT (destination, content_key) DO NOTHING";
    for (specs, keys) in config
        .subscriptions
        .chunks(CHUNK)
        .zip(content_keys.chunks(CHUNK))
    {
        let ids: Vec<String> = specs.iter().map(|_| subscriptions::new_id()).collect();
        let destinations: Vec<&str> = specs.iter().map(|spec| spec.destination.as_str()).collect();
        let operators: Vec<&str> = specs.iter().map(|spec| spec.operator.as_str()).collect();
        let bodies: Vec<_> = specs
            .iter()
            .map(|spec| Some(Json(records::wrap(spec))))
            .collect();
        session
            .execute(sql, &[&ids, &keys, &destinations, &operators, &bodies])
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

fn keys(config: &Config, content_keys: Vec<String>) -> [Keys; 4] {
    let mut channels = Vec::new();
    if config.slack.can_send() {
        channels.push("slack".to_owned());
    }
    if config.teams.is_some() {
        channels.push("teams".to_owned());
    }
    [
        ("channel", channels),
        (
            "operator",
            config
                .operators
                .iter()
                .map(|each| each.id.clone())
                .collect(),
        ),
        (
            "destination",
            config
                .destinations
                .iter()
                .map(|each| each.id.clone())
                .collect(),
        ),
        ("subscription", content_keys),
    ]
}

fn fingerprint(target: &Target, config: &Config) -> String {
    let credential = match target {
        Target::Slack { .. } => config
            .slack
            .bot_token
            .as_ref()
            .map_or("", |token| token.expose()),
        Target::SlackWebhook { url }
        | Target::TeamsWebhook { url }
        | Target::Webhook { url, .. } => url.expose().as_str(),
        Target::Teams { .. } => config
            .teams
            .as_ref()
            .map_or("", |teams| teams.app_secret.expose()),
        Target::Console => "",
    };
    // Short enough to give nothing away, and long enough to notice a change.
    digest(&format!("{} {credential}", target.address()))[..8].to_owned()
}

fn digest(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

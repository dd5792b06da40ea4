//! Writes what a configuration file declares. Its secrets stay in the process.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio_postgres::types::Json;
use xxhash_rust::xxh3::xxh3_128;

use super::db::{Result, Session};
use crate::config::{Config, DestinationConfig, Target};

const CHUNK: usize = 2000;

/// Held while declarations, replicas or the owners of operators change.
pub(super) const LOCK: &str = "SELECT pg_advisory_xact_lock(hashtext('linewatch cluster'))";
pub(super) const TRY_LOCK: &str =
    "SELECT pg_try_advisory_xact_lock(hashtext('linewatch cluster')) AS locked";

pub(super) struct Declaration {
    pub config: Arc<Config>,
    /// Of the ids that the file holds, so that replicas with the same file share one set of rows.
    pub digest: String,
    /// By id, the place of each destination in `config`.
    places: HashMap<String, usize>,
}

impl Declaration {
    pub fn new(config: Arc<Config>) -> Self {
        let places = config
            .destinations
            .iter()
            .map(|each| each.id.clone())
            .zip(0..)
            .collect();
        Self {
            digest: digest(&json!(keys(&config)).to_string()),
            places,
            config,
        }
    }

    pub fn target(&self, destination: &str) -> Option<&Target> {
        Some(
            &self
                .config
                .destinations
                .get(*self.places.get(destination)?)?
                .target,
        )
    }

    pub async fn write(&self, session: &mut Session) -> Result<()> {
        let config = &self.config;
        let operator = |operator: &Arc<crate::config::OperatorConfig>| {
            json!({"id": operator.id, "name": operator.name, "timezone": operator.reading.timezone,
                   "has_gtfs": operator.gtfs.is_some()})
        };
        in_chunks(session, OPERATORS, config.operators.iter().map(operator)).await?;

        let mut destinations: Vec<&DestinationConfig> = config.destinations.iter().collect();
        destinations.sort_by_key(|destination| &destination.id);
        let destination = |each: &DestinationConfig| {
            json!({"id": each.id, "kind": each.target.kind(), "address": each.target.address(),
                   "fingerprint": fingerprint(&each.target, config), "admin": each.admin})
        };
        in_chunks(
            session,
            DESTINATIONS,
            destinations.into_iter().map(destination),
        )
        .await?;
        in_chunks(
            session,
            SUBSCRIPTIONS,
            config.subscriptions.iter().map(|each| json!(each)),
        )
        .await?;

        for (kind, keys) in keys(config) {
            let sql = "INSERT INTO declarations SELECT $1, $2, unnest($3) ON CONFLICT DO NOTHING";
            session.rows(sql, &[&self.digest, &kind, &keys]).await?;
        }
        let unused = "DELETE FROM declarations WHERE config <> $1 AND config NOT IN (SELECT config FROM replicas)";
        session.rows(unused, &[&self.digest]).await.map(drop)
    }
}

const OPERATORS: &str = "
    INSERT INTO operators AS o (id, name, timezone, has_gtfs)
    SELECT * FROM json_to_recordset($1) AS new (id text, name text, timezone text, has_gtfs boolean)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, timezone = excluded.timezone, has_gtfs = excluded.has_gtfs,
        unannounced = '{*}'
    WHERE (o.name, o.timezone, o.has_gtfs) IS DISTINCT FROM (excluded.name, excluded.timezone, excluded.has_gtfs)";

/// Each becomes due, since its subscriptions may be new. One with a new URL or token gets a fresh start.
const DESTINATIONS: &str = "
    WITH new AS (
        SELECT * FROM json_to_recordset($1) AS new (id text, kind text, address text, fingerprint text, admin boolean)
    ), moved AS (
        DELETE FROM threads USING destinations d JOIN new USING (id) WHERE destination = d.id AND d.address <> new.address
    )
    INSERT INTO destinations AS d (id, origin, kind, address, fingerprint, admin, due_at)
    SELECT id, 'file', kind, address, fingerprint, admin, now() FROM new
    ON CONFLICT (id) DO UPDATE SET
        origin = 'file', target = NULL, kind = excluded.kind, address = excluded.address, admin = excluded.admin,
        fingerprint = excluded.fingerprint,
        attempt = CASE WHEN d.address = excluded.address THEN d.attempt END,
        suspended = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.suspended END,
        not_before = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END,
        due_at = least(d.due_at, greatest(now(), CASE WHEN d.fingerprint = excluded.fingerprint THEN d.not_before END))";

const SUBSCRIPTIONS: &str = "
    INSERT INTO subscriptions (id, destination, operator, origin, spec)
    SELECT id, spec->>'destination', spec->>'operator', 'file', spec FROM json_to_recordset($1) AS new (id text, spec json)
    ON CONFLICT DO NOTHING";

async fn in_chunks(
    session: &mut Session,
    sql: &str,
    rows: impl Iterator<Item = Value>,
) -> Result<()> {
    let mut rows = rows.peekable();
    while rows.peek().is_some() {
        session
            .rows(sql, &[&Json(Vec::from_iter(rows.by_ref().take(CHUNK)))])
            .await?;
    }
    Ok(())
}

fn keys(config: &Config) -> [(&'static str, Vec<&str>); 4] {
    let channels = [
        config.slack.can_send().then_some("slack"),
        config.teams.as_ref().map(|_| "teams"),
    ];
    [
        ("channel", channels.into_iter().flatten().collect()),
        (
            "operator",
            config
                .operators
                .iter()
                .map(|each| each.id.as_str())
                .collect(),
        ),
        (
            "destination",
            config
                .destinations
                .iter()
                .map(|each| each.id.as_str())
                .collect(),
        ),
        (
            "subscription",
            config
                .subscriptions
                .iter()
                .map(|each| each.id.as_str())
                .collect(),
        ),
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

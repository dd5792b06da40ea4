//! Marking destinations due, and claiming them. A destination has one owner at a time, so its messages keep their order.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::db::{Columns, Result};
use super::destinations::TARGET;
use super::{Attempt, Db, Replica};
use crate::commute::{Destination, World};
use crate::config::{Config, Target};

#[derive(Clone, Debug)]
pub struct Claim {
    pub destination: Destination,
    pub target: Target,
    pub epoch: i64,
    pub due_at: Option<Timestamp>,
    /// When its own token bucket is full again.
    pub full_at: Option<Timestamp>,
    pub failures: u32,
    pub attempt: Option<Attempt>,
    pub doubted: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Batch {
    pub claims: Vec<Claim>,
    pub world: Arc<World>,
    /// The configuration that the targets came from.
    pub config: Arc<Config>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub next_due: Option<Timestamp>,
    pub has_unannounced: bool,
}

/// The destinations that are waiting for a replica whose configuration is `$1`.
const WAITING: &str = "
    destinations d WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL
    AND CASE WHEN origin = 'file' THEN (SELECT true FROM declarations WHERE (kind, key, config) = ('destination', d.id, $1))
             WHEN d.kind IN ('slack', 'teams') THEN (SELECT true FROM declarations WHERE (kind, key, config) = ('channel', d.kind, $1))
             ELSE true END";

impl Db {
    /// Marks as due the destinations that unannounced changes could concern, and says whether there were any.
    pub async fn announce(&self, now: Timestamp) -> Result<bool> {
        let sql = "
            WITH pending AS MATERIALIZED (
                SELECT id, unannounced FROM operators WHERE unannounced <> '{}' FOR NO KEY UPDATE SKIP LOCKED
            ), announced AS (
                UPDATE operators SET unannounced = '{}' WHERE id = ANY(ARRAY(SELECT id FROM pending))
            ), concerned AS (
                SELECT destination FROM subscriptions s JOIN pending ON s.operator = pending.id
                WHERE '*' = ANY(unannounced) OR interest && unannounced OR interest = '{*}'
                UNION ALL SELECT id FROM destinations WHERE admin AND EXISTS (TABLE pending)
            ), marked AS (
                UPDATE destinations SET due_at = least(due_at, greatest($1, not_before)), priority = 0 WHERE id = ANY(ARRAY(
                    SELECT id FROM destinations WHERE id = ANY(ARRAY(TABLE concerned)) ORDER BY id FOR NO KEY UPDATE))
                RETURNING 1
            )
            TABLE marked LIMIT 1";
        Ok(!self.rows(sql, &[&now]).await?.is_empty())
    }
}

impl Replica {
    pub async fn outlook(&self) -> Result<Outlook> {
        let sql = format!(
            "SELECT (SELECT min(due_at) FROM (VALUES (0), (1)) AS each (level),
                     LATERAL (SELECT due_at FROM {WAITING} AND priority = level ORDER BY due_at LIMIT 1) earliest) AS next_due,
                    EXISTS (SELECT FROM operators WHERE unannounced <> '{{}}') AS has_unannounced"
        );
        let rows = self.db.rows(&sql, &[&self.membership()?.1.digest]).await?;
        rows.first().map_or(Ok(Outlook::default()), |row| {
            Ok(Outlook { next_due: row.value("next_due")?, has_unannounced: row.value("has_unannounced")? })
        })
    }

    /// After an error, some destinations may be claimed all the same: see `release_strays`.
    pub async fn claim(&self, limit: usize, now: Timestamp) -> Result<Batch> {
        let (id, declaration) = self.membership()?;
        let sql = format!(
            "WITH chosen AS MATERIALIZED (
                 SELECT id AS chosen_id, due_at AS was_due FROM {WAITING} AND priority IN (0, 1) AND due_at <= $3
                 ORDER BY priority, due_at LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
             )
             UPDATE destinations SET replica = $2, epoch = epoch + 1, step = 0, due_at = NULL, priority = 1
             FROM chosen WHERE id = chosen_id AND EXISTS (SELECT FROM replicas WHERE id = $2 FOR KEY SHARE)
             RETURNING id, was_due, full_at, epoch, admin, failures, coalesce(attempt, 'null') AS attempt, doubted, {TARGET}"
        );
        let mut claims = HashMap::new();
        for row in self.db.rows(&sql, &[&declaration.digest, &id, &now, &(limit as i64)]).await? {
            let id: String = row.value("id")?;
            let target = match declaration.destinations.get(&id) {
                Some(declared) => declared.target.clone(),
                None => match self.db.read_target(&row) {
                    Ok(target) => target,
                    Err(error) => {
                        tracing::error!(destination = id, %error, "the destination is suspended");
                        let sql = "UPDATE destinations SET replica = NULL, suspended = $2 WHERE id = $1";
                        self.db.rows(sql, &[&id, &error.to_string()]).await?;
                        continue;
                    }
                },
            };
            let destination = Destination {
                id: id.clone(),
                audience: target.audience(),
                admin: row.value("admin")?,
                ..Destination::default()
            };
            let (epoch, failures) = (row.value("epoch")?, row.value::<i32>("failures")? as u32);
            let claim = Claim {
                destination,
                target,
                epoch,
                full_at: row.value("full_at")?,
                due_at: row.value("was_due")?,
                failures,
                attempt: row.json("attempt")?,
                doubted: row.value("doubted")?,
            };
            claims.insert(id, claim);
        }
        if claims.is_empty() {
            return Ok(Batch::default());
        }
        let destinations = claims.values_mut().map(|claim| &mut claim.destination).collect();
        let world = self.db.load_situations(destinations, &self.world).await?;
        Ok(Batch { claims: claims.into_values().collect(), world: Arc::new(world), config: declaration.config.clone() })
    }

    /// Gives back what this replica has claimed and nobody here is working on.
    pub async fn release_strays(&self, working_on: Vec<String>) -> Result<()> {
        let sql = "UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
                   WHERE replica = $1 AND id <> ALL($2)";
        self.db.rows(sql, &[&self.membership()?.0, &working_on]).await.map(drop)
    }
}

//! Marking destinations due, and claiming them. A destination has one owner at a time, so its messages keep their order.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::{Destination, World};
use tokio_postgres::Row;

use super::db::{Columns, Result};
use super::declare::Declaration;
use super::destinations::TARGET;
use super::routines::ANNOUNCE;
use super::{Attempt, Db, Replica, StoreError};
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

/// How long a destination that this replica cannot read is left alone. A newer one, or one with the key, may do better.
const UNREADABLE_FOR: SignedDuration = SignedDuration::from_secs(30);

/// The destinations that are waiting for a replica whose configuration is `$1`.
const WAITING: &str = "
    destinations d WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL
    AND CASE WHEN origin = 'file' THEN (SELECT true FROM declarations WHERE (kind, key, config) = ('destination', d.id, $1))
             WHEN d.kind IN ('slack', 'teams') THEN (SELECT true FROM declarations WHERE (kind, key, config) = ('channel', d.kind, $1))
             ELSE true END";

impl Db {
    /// Marks as due the destinations that unannounced changes could concern, and says whether there were any.
    pub async fn announce(&self, now: Timestamp) -> Result<bool> {
        self.call(&ANNOUNCE, &[&now]).await?.value("result")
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
            Ok(Outlook {
                next_due: row.value("next_due")?,
                has_unannounced: row.value("has_unannounced")?,
            })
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
             UPDATE destinations SET replica = $2, epoch = epoch + 1, step = 0, due_at = NULL, priority = 1, unreadable = NULL
             FROM chosen WHERE id = chosen_id AND EXISTS (SELECT FROM replicas WHERE id = $2 FOR KEY SHARE)
             RETURNING id, was_due, full_at, epoch, admin, failures, attempt, doubted, {TARGET}"
        );
        let (mut claims, mut unreadable) = (Vec::new(), HashMap::new());
        for row in self
            .db
            .rows(&sql, &[&declaration.digest, &id, &now, &(limit as i64)])
            .await?
        {
            match self.read_claim(&row, &declaration) {
                Ok(claim) => claims.push(claim),
                Err(error) => drop(unreadable.insert(row.value("id")?, error)),
            }
        }
        let mut world = World::new();
        if !claims.is_empty() {
            let with_doubts = claims.iter().filter(|claim| !claim.doubted.is_empty());
            let with_doubts = with_doubts
                .map(|claim| claim.destination.id.clone())
                .collect();
            let destinations = claims
                .iter_mut()
                .map(|claim| &mut claim.destination)
                .collect();
            world = self
                .db
                .load_situations(destinations, with_doubts, &self.world, &mut unreadable)
                .await?;
        }
        claims.retain(|claim| !unreadable.contains_key(&claim.destination.id));
        self.set_aside(unreadable, id, now + UNREADABLE_FOR).await?;
        Ok(Batch {
            claims,
            world: Arc::new(world),
            config: declaration.config.clone(),
        })
    }

    fn read_claim(&self, row: &Row, declaration: &Declaration) -> Result<Claim> {
        let id: String = row.value("id")?;
        let target = match declaration.target(&id) {
            Some(declared) => declared.clone(),
            None => self.db.read_target(row)?,
        };
        let attempt = row
            .value::<Option<String>>("attempt")?
            .as_deref()
            .map(serde_json::from_str)
            .transpose();
        let attempt = attempt.map_err(|error| StoreError::Refused(format!("attempt: {error}")))?;
        let mut destination = Destination {
            id,
            audience: target.audience(),
            admin: row.value("admin")?,
            ..Destination::default()
        };
        if let Some(Attempt::Card(in_doubt)) = &attempt {
            destination.threads.extend(
                in_doubt
                    .iter()
                    .map(|thread| (thread.incident.clone(), thread.clone())),
            );
        }
        Ok(Claim {
            destination,
            target,
            epoch: row.value("epoch")?,
            full_at: row.value("full_at")?,
            due_at: row.value("was_due")?,
            failures: row.value::<i32>("failures")? as u32,
            attempt,
            doubted: row.value("doubted")?,
        })
    }

    /// Counts a failure for each, so that it shows, and holds up nobody else.
    async fn set_aside(
        &self,
        unreadable: HashMap<String, StoreError>,
        replica: i64,
        until: Timestamp,
    ) -> Result<()> {
        for (destination, error) in unreadable {
            tracing::error!(destination, %error, "the destination cannot be read; trying again in {UNREADABLE_FOR:#}");
            let sql = "UPDATE destinations SET replica = NULL, failures = failures + 1, due_at = $3, not_before = $3,
                       unreadable = $4 WHERE id = $1 AND replica = $2";
            self.db
                .rows(sql, &[&destination, &replica, &until, &error.to_string()])
                .await?;
        }
        Ok(())
    }

    /// Gives back what this replica has claimed and nobody here is working on.
    pub async fn release_strays(&self, working_on: Vec<String>) -> Result<()> {
        let sql = "UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
                   WHERE replica = $1 AND id <> ALL($2)";
        self.db
            .rows(sql, &[&self.membership()?.0, &working_on])
            .await
            .map(drop)
    }
}

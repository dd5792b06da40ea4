//! How each operator's polls are going. Written in batches.

use std::collections::{HashMap, VecDeque};

use jiff::{SignedDuration, Timestamp};
use linewatch_core::transit::{FROZEN_AFTER, text};
use serde::{Deserialize, Serialize};
use tokio_postgres::types::Json;

use super::db::{Columns, Result};
use super::{Db, Lease};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    pub last_good_poll: Option<Timestamp>,
    pub next_poll: Option<Timestamp>,
    /// The feed asked not to be called before then.
    pub retry_after: Option<Timestamp>,
    /// Failed polls in a row.
    pub failures: u32,
    pub failing_since: Option<Timestamp>,
    pub last_error: Option<String>,
    /// The feed's own clock, as of its last good poll.
    pub feed_time: Option<Timestamp>,
    pub restarts: u32,
    /// The start, milliseconds taken and success of the latest polls, oldest first.
    pub recent: VecDeque<(Timestamp, u32, bool)>,
}

/// Whether an operator's silence can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Healthy,
    /// It has not been polled yet.
    Waiting,
    Failing,
    /// Its own clock has stopped.
    Frozen,
    /// Its next poll is long overdue, so no replica is watching it.
    Stale,
}

const OVERDUE: SignedDuration = SignedDuration::from_mins(3);

impl Health {
    pub fn condition(&self, now: Timestamp) -> Condition {
        let feed_age = self
            .last_good_poll
            .zip(self.feed_time)
            .map(|(polled, stamped)| polled.duration_since(stamped));
        match self.last_good_poll {
            _ if self.failing_since.is_some() => Condition::Failing,
            None => Condition::Waiting,
            _ if self
                .next_poll
                .is_none_or(|next| now.duration_since(next) > OVERDUE) =>
            {
                Condition::Stale
            }
            _ if feed_age.is_some_and(|age| age > FROZEN_AFTER) => Condition::Frozen,
            _ => Condition::Healthy,
        }
    }

    /// The condition in words that follow "The feed".
    pub fn describe(&self, now: Timestamp) -> String {
        let since = |at: Option<Timestamp>| text::rough(now.duration_since(at.unwrap_or(now)));
        match self.condition(now) {
            Condition::Healthy => format!("was read {} ago", since(self.last_good_poll)),
            Condition::Waiting => "has not been read yet".to_owned(),
            Condition::Failing => format!("has been failing for {}", since(self.failing_since)),
            Condition::Frozen => {
                format!(
                    "has not changed its timestamp for {}, and may be frozen",
                    since(self.feed_time)
                )
            }
            Condition::Stale => format!("has not been polled for {}", since(self.last_good_poll)),
        }
    }
}

impl Db {
    /// By operator id.
    pub async fn health_of(&self, operators: Vec<String>) -> Result<HashMap<String, Health>> {
        let rows = self
            .rows(
                "SELECT id, health FROM operators WHERE id = ANY($1)",
                &[&operators],
            )
            .await?;
        rows.iter()
            .map(|row| Ok((row.value("id")?, row.json("health")?)))
            .collect()
    }

    pub async fn save_health(&self, reports: &[(Lease, Health)]) -> Result<()> {
        let sql = "
            UPDATE operators o SET health = new.health, failing_since = new.failing_since,
                unannounced = CASE WHEN o.failing_since IS DISTINCT FROM new.failing_since THEN '{*}' ELSE o.unannounced END
            FROM unnest($1, $2, $3, $4) AS new (id, epoch, failing_since, health) WHERE (o.id, o.epoch) = (new.id, new.epoch)";
        for chunk in reports.chunks(500) {
            let (ids, epochs): (Vec<&str>, Vec<i64>) = chunk
                .iter()
                .map(|(lease, _)| (lease.operator.as_str(), lease.epoch))
                .unzip();
            let (failing, healths): (Vec<_>, Vec<_>) = chunk
                .iter()
                .map(|(_, health)| (health.failing_since, Some(Json(health))))
                .unzip();
            self.rows(sql, &[&ids, &epochs, &failing, &healths]).await?;
        }
        Ok(())
    }
}

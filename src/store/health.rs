//! How each operator's polls are going. Written in batches.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_postgres::types::Json;

use super::db::Result;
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

impl Db {
    pub async fn save_health(&self, reports: &[(Lease, Health)]) -> Result<()> {
        let row = |(lease, health): &(Lease, Health)| json!({"id": lease.operator, "epoch": lease.epoch, "failing_since": health.failing_since, "health": health});
        let sql = "
            UPDATE operators o SET health = new.health, failing_since = new.failing_since,
                unannounced = o.unannounced OR o.failing_since IS DISTINCT FROM new.failing_since
            FROM json_populate_recordset(NULL::operators, $1) AS new WHERE (o.id, o.epoch) = (new.id, new.epoch)";
        for chunk in reports.chunks(500) {
            self.rows(sql, &[&Json(chunk.iter().map(row).collect::<Vec<_>>())]).await?;
        }
        Ok(())
    }
}

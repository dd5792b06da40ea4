//! What the public board reads beyond the cached open incidents.

use std::collections::HashSet;

use jiff::Timestamp;
use linewatch_core::incident::Incident;
use linewatch_core::message::HistoryLine;

use super::db::{Columns, Db, Result, column};

/// An incident, open or not, with its history.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub incident: Incident,
    /// The latest events, newest first. Of a run of churn, only the last is kept.
    pub events: Vec<HistoryLine>,
}

const TIMELINE: &str = "
    SELECT operator AS owner, id, body, (
        SELECT coalesce(json_agg(latest ORDER BY revision DESC), '[]') FROM (
            SELECT * FROM incident_events WHERE incident = $1 ORDER BY revision DESC LIMIT 100
        ) latest) AS events
    FROM incidents
    WHERE id = $1 AND NOT is_withheld(incidents)
      AND NOT EXISTS (SELECT FROM suppressions WHERE incident = $1)";

impl Db {
    /// The ids of suppressed incidents.
    pub async fn hidden_incidents(&self) -> Result<HashSet<String>> {
        let rows = self.rows("SELECT incident FROM suppressions", &[]).await?;
        Ok(column(&rows, "incident")?.into_iter().collect())
    }

    /// When the last of the operator's incidents ended, if one has in the last minutes.
    pub async fn last_end(&self, operator: &str) -> Result<Option<Timestamp>> {
        let sql = "SELECT max(ended_at) AS at FROM incidents
                   WHERE operator = $1 AND (gone_at IS NULL OR gone_at > now() - interval '5 minutes')";
        self.row(sql, &[&operator]).await?.value("at")
    }

    /// `None` if it is unknown or suppressed.
    pub async fn public_timeline(&self, incident: &str) -> Result<Option<Timeline>> {
        let Some(row) = self.optional_row(TIMELINE, &[&incident]).await? else {
            return Ok(None);
        };
        let events = row.json("events")?;
        Ok(self
            .read(&row)
            .await?
            .map(|incident| Timeline { incident, events }))
    }
}

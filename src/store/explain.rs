//! Looking into one destination or incident, to answer a person's question.

use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::{Destination, World};
use linewatch_core::incident::Incident;

use super::db::{Columns, Db, Result, text};
use super::holds::HOLD_CAUSE;
use super::unreadable::INCIDENT;
use crate::config::DestinationKind;

/// What a plan for one destination would be made from.
pub struct Case {
    pub destination: Destination,
    pub world: World,
    /// Why it is sent nothing, if it is suspended, held or retired.
    pub suspended: Option<String>,
}

/// The range lets the primary key find it.
const BY_ID: &str = "length($1) >= 4 AND starts_with(id, lower($1))
                     AND id >= lower($1) AND id < lower($1) || 'zzzzzzzzz'";
const BY_ALERT: &str = "$1 = ANY(alert_ids)";
const BY_WORDS: &str = "EXISTS (SELECT FROM incident_events
                        WHERE incident = incidents.id AND strpos(lower(header), lower($1)) > 0)";

impl Db {
    /// The incident and its thread are in the case even if they are long over. For a destination
    /// that another sends for, the case is that other one's.
    pub async fn load_case(
        &self,
        id: &str,
        incident: Option<&Arc<Incident>>,
    ) -> Result<Option<Case>> {
        let incident_id = incident.map_or("", |it| &it.id);
        let sql = format!(
            "SELECT kind, admin, coalesce(retired_cause, suspended, {HOLD_CAUSE}) AS suspended,
                    d.id AS owner, $2 AS id, body
             FROM destinations d LEFT JOIN threads ON destination = d.id AND incident = $2
             WHERE d.id = (
                 SELECT coalesce(CASE WHEN suspended IS NULL THEN told_through END, id)
                 FROM destinations WHERE id = $1)"
        );
        let Some(row) = self.optional_row(&sql, &[&id, &incident_id]).await? else {
            return Ok(None);
        };
        let mut destination = Destination {
            id: row.value("owner")?,
            audience: DestinationKind::audience_of(text(&row, "kind")?),
            admin: row.value("admin")?,
            ..Destination::default()
        };
        if let Some(thread) = self.read(&row).await? {
            destination.threads.insert(incident_id.to_owned(), thread);
        }
        let with_doubts = vec![destination.id.clone()];
        let mut world = self
            .load_situations(vec![&mut destination], with_doubts)
            .await?;
        if let Some(incident) = incident
            && let Some(view) = world.get_mut(&incident.operator)
        {
            let incidents = &mut Arc::make_mut(view).incidents;
            incidents
                .entry(incident.id.clone())
                .or_insert_with(|| incident.clone());
        }
        Ok(Some(Case {
            destination,
            world,
            suspended: row.value("suspended")?,
        }))
    }

    /// The latest first, without what is suppressed.
    pub async fn incidents_ended_since(
        &self,
        operators: Vec<String>,
        since: Timestamp,
    ) -> Result<Vec<Arc<Incident>>> {
        let sql = format!(
            "SELECT {INCIDENT} FROM incidents
             WHERE operator = ANY($1) AND (gone_at IS NULL OR gone_at >= $2) AND ended_at >= $2
               AND id NOT IN (TABLE suppressions) AND NOT is_withheld(incidents)
             ORDER BY ended_at DESC LIMIT 5000"
        );
        let rows = self.rows(&sql, &[&operators, &since]).await?;
        self.read_incidents(rows).await
    }

    /// By the start of its id, else by an alert's id, else by words in a header. Open ones hide
    /// ended ones. With `operators` it answers their riders, and leaves out what is suppressed.
    pub async fn find_incidents(
        &self,
        typed: &str,
        operators: Option<Vec<String>>,
    ) -> Result<Vec<Arc<Incident>>> {
        // Searching every retained incident is slow, so those still in a feed are tried first.
        let searches = [
            ("true", BY_ID),
            ("gone_at IS NULL", BY_ALERT),
            ("gone_at IS NULL", BY_WORDS),
            ("gone_at IS NOT NULL", BY_ALERT),
            ("gone_at IS NOT NULL", BY_WORDS),
        ];
        let typed = typed.replace('\0', "");
        let searches_all = operators.is_none();
        let operators = operators.unwrap_or_default();
        for (scope, condition) in searches {
            let sql = format!(
                "SELECT {INCIDENT} FROM incidents
                 WHERE ($2 OR (operator = ANY($3) AND id NOT IN (TABLE suppressions)))
                   AND NOT is_withheld(incidents) AND {scope} AND {condition}
                 ORDER BY ended_at DESC NULLS FIRST, opened_at DESC LIMIT 8"
            );
            let rows = self
                .rows(&sql, &[&typed.trim(), &searches_all, &operators])
                .await?;
            let mut found = self.read_incidents(rows).await?;
            if let Some(is_open) = found.first().map(|first| first.ended_at.is_none()) {
                found.retain(|incident| incident.ended_at.is_none() == is_open);
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }
}

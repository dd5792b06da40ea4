//! Looking into one destination or incident, to answer a person's question.

use std::collections::HashMap;
use std::sync::Arc;

use linewatch_core::commute::{Audience, Destination, World};
use linewatch_core::incident::Incident;

use super::db::{Columns, Result};
use super::{Db, WorldCache};

/// What a plan for one destination would be made from.
pub struct Case {
    pub destination: Destination,
    pub world: World,
    pub suspended: Option<String>,
}

const BY_ID: &str = "length($1) >= 4 AND id >= lower($1) AND id < lower($1) || 'zzzzzzzzz' AND starts_with(id, lower($1))";
const BY_ALERT: &str =
    "EXISTS (SELECT FROM json_array_elements(body->'alerts') a WHERE a->'alert'->>'id' = $1)";
const BY_WORDS: &str = "EXISTS (SELECT FROM incident_events WHERE incident = incidents.id AND strpos(lower(header), lower($1)) > 0)";

impl Db {
    /// With an incident, that one is in the case even if it is long over.
    pub async fn load_case(
        &self,
        id: &str,
        incident: Option<&Arc<Incident>>,
        cache: &WorldCache,
    ) -> Result<Option<Case>> {
        let sql = "SELECT kind, admin, suspended,
                          coalesce((SELECT body FROM threads WHERE (destination, incident) = ($1, $2)), 'null') AS thread
                   FROM destinations WHERE id = $1";
        let rows = self
            .rows(sql, &[&id, &incident.map(|incident| incident.id.as_str())])
            .await?;
        let Some(row) = rows.first() else {
            return Ok(None);
        };
        let audience = Audience::of(&row.value::<String>("kind")?);
        let mut destination = Destination {
            id: id.to_owned(),
            audience,
            admin: row.value("admin")?,
            ..Destination::default()
        };
        let mut unreadable = HashMap::new();
        let mut world = self
            .load_situations(
                vec![&mut destination],
                vec![id.to_owned()],
                cache,
                &mut unreadable,
            )
            .await?;
        unreadable.into_values().next().map_or(Ok(()), Err)?;
        if let Some(incident) = incident {
            destination.threads.extend(
                row.json::<Option<_>>("thread")?
                    .map(|thread| (incident.id.clone(), thread)),
            );
            if let Some(view) = world.get_mut(&incident.operator) {
                Arc::make_mut(view)
                    .incidents
                    .entry(incident.id.clone())
                    .or_insert_with(|| incident.clone());
            }
        }
        Ok(Some(Case {
            destination,
            world,
            suspended: row.value("suspended")?,
        }))
    }

    /// By the start of its id, else by an alert's id, else by words in a header. Open ones hide ended ones.
    /// With `operators` it answers their riders, and leaves out what is suppressed.
    pub async fn find_incidents(
        &self,
        typed: &str,
        operators: Option<Vec<String>>,
    ) -> Result<Vec<Arc<Incident>>> {
        // Reading every retained incident is slow, so those still in a feed are tried first.
        let attempts = [
            ("true", BY_ID),
            ("gone_at IS NULL", BY_ALERT),
            ("gone_at IS NULL", BY_WORDS),
            ("gone_at IS NOT NULL", BY_ALERT),
            ("gone_at IS NOT NULL", BY_WORDS),
        ];
        let (typed, is_any, operators) = (
            typed.replace('\0', ""),
            operators.is_none(),
            operators.unwrap_or_default(),
        );
        for (scope, condition) in attempts {
            let sql = format!(
                "SELECT body FROM incidents
                 WHERE ($2 OR (operator = ANY($3) AND id NOT IN (TABLE suppressions))) AND {scope} AND {condition}
                 ORDER BY ended_at DESC NULLS FIRST, opened_at DESC LIMIT 8"
            );
            let rows = self
                .rows(&sql, &[&typed.trim(), &is_any, &operators])
                .await?;
            let mut found: Vec<Arc<Incident>> = rows
                .iter()
                .map(|row| row.json("body"))
                .collect::<Result<_>>()?;
            if let Some(is_open) = found.first().map(|first| first.ended_at.is_none()) {
                found.retain(|incident| incident.ended_at.is_none() == is_open);
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }
}

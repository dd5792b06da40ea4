//! The health of each operator's feed.

use std::collections::HashMap;

use linewatch_actors::ports::Lease;
use linewatch_core::polling::Health;
use linewatch_core::transit::{ServiceDays, Zone};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Result};
use super::predictions::{TRIP_POLLS, read_trip_polls};
use super::records;
use super::unreadable::read_or_start_afresh;

/// Each operator, as `o`, with the feed at its `url`.
pub const WITH_MAIN_FEED: &str = "operators o JOIN feeds f ON f.operator = o.id AND f.id = 0";
/// What `read_health` needs of those.
pub const HEALTH: &str = "o.id, f.health, f.next_poll, f.failing_since";

/// While no replica runs, the files of the last ones say what should be watched.
pub const WATCHED: &str = "
    SELECT kind, key FROM declarations
    WHERE config IN (SELECT config FROM replicas) OR NOT EXISTS (TABLE replicas)";

/// What `read_shown_health` needs.
pub fn shown_health() -> String {
    format!(
        "{HEALTH}, {TRIP_POLLS},
         o.timetable_error, ('operator', o.id) NOT IN ({WATCHED}) AS is_unwatched,
         o.has_timetable AND (o.timetable IS NULL OR o.id IN (
             SELECT owner FROM unreadable_records WHERE kind = 'timetable')) AS lacks_timetable,
         coalesce((SELECT ARRAY[first_day, last_day, coalesce(t.timezone, 'UTC')] FROM timetables t
                   WHERE o.has_timetable AND digest = o.timetable AND last_day IS NOT NULL), '{{}}')
             AS timetable_days"
    )
}

/// The operator's row is locked first, as in `save_changes`. Riders may be owed a message when a
/// feed begins or ceases to fail, or to be frozen.
const SAVE_HEALTH: &str = "
    WITH owned AS MATERIALIZED (
        SELECT new.*, (f.failing_since, f.frozen_since)
            IS DISTINCT FROM (new.failing_since, new.frozen_since) AS is_news
        FROM unnest($1, $2, $3, $4, $5, $6)
            AS new (id, epoch, next_poll, failing_since, frozen_since, health)
        JOIN operators o ON (o.id, o.epoch) = (new.id, new.epoch)
        JOIN feeds f ON f.operator = o.id AND f.id = 0
        FOR NO KEY UPDATE OF o
    ), announced AS (
        UPDATE operators SET unannounced = '{*}' WHERE id IN (SELECT id FROM owned WHERE is_news)
    )
    UPDATE feeds f
    SET next_poll = owned.next_poll, failing_since = owned.failing_since,
        frozen_since = owned.frozen_since, health = owned.health
    FROM owned WHERE f.operator = owned.id AND f.id = 0";

pub fn read_health(row: &Row) -> Result<Health> {
    let operator: String = row.value("id")?;
    Ok(Health {
        next_poll: row.value("next_poll")?,
        failing_since: row.value("failing_since")?,
        ..read_or_start_afresh(row, "health", &operator).unwrap_or_default()
    })
}

/// The feed's health, with all else that decides whether its operator's silence can be believed.
pub fn read_shown_health(row: &Row) -> Result<Health> {
    Ok(Health {
        is_unwatched: row.value("is_unwatched")?,
        lacks_timetable: row.value("lacks_timetable")?,
        timetable_error: row.value("timetable_error")?,
        timetable_days: timetable_days(&row.value::<Vec<String>>("timetable_days")?),
        trip_polls: read_trip_polls(row)?,
        ..read_health(row)?
    })
}

fn timetable_days(columns: &[String]) -> Option<(ServiceDays, Zone)> {
    let [first, last, zone] = columns else {
        return None;
    };
    let days = ServiceDays {
        first: first.parse().ok()?,
        last: last.parse().ok()?,
    };
    Some((days, zone.parse().unwrap_or_default()))
}

pub async fn save_health(db: &Db, reports: &[(Lease, Health)]) -> Result<()> {
    for chunk in reports.chunks(500) {
        let leases = || chunk.iter().map(|(lease, _)| lease);
        let healths = || chunk.iter().map(|(_, health)| health);
        let ids: Vec<&str> = leases().map(|lease| lease.operator.as_str()).collect();
        let epochs: Vec<i64> = leases().map(|lease| lease.epoch).collect();
        let next_polls: Vec<_> = healths().map(|health| health.next_poll).collect();
        let failing: Vec<_> = healths().map(|health| health.failing_since).collect();
        let frozen: Vec<_> = healths().map(Health::frozen_since).collect();
        let bodies: Vec<_> = healths()
            .map(|health| Some(Json(records::wrap(health))))
            .collect();
        db.execute(
            SAVE_HEALTH,
            &[&ids, &epochs, &next_polls, &failing, &frozen, &bodies],
        )
        .await?;
    }
    Ok(())
}

impl Db {
    /// By operator id.
    pub async fn health_of(&self, operators: Vec<String>) -> Result<HashMap<String, Health>> {
        let health = shown_health();
        let sql = format!("SELECT {health} FROM {WITH_MAIN_FEED} WHERE o.id = ANY($1)");
        let rows = self.rows(&sql, &[&operators]).await?;
        rows.iter()
            .map(|row| Ok((row.value("id")?, read_shown_health(row)?)))
            .collect()
    }
}

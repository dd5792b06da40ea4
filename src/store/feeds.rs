//! The health of each operator's feeds.

use std::collections::HashMap;

use jiff::Timestamp;
use linewatch_actors::ports::{HealthReport, Lease};
use linewatch_core::polling::Health;
use linewatch_core::transit::{FeedId, ServiceDays, Zone};
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Result, text};
use super::predictions::{TRIP_POLLS, read_trip_polls};
use super::records;
use super::unreadable::read_or_start_afresh;

/// Each operator, as `o`, with a row for each of its feeds. Order them by `f.position` last.
pub const WITH_FEEDS: &str = "operators o JOIN feeds f ON f.operator = o.id";
/// What `read_health` needs of those.
pub const HEALTH: &str = "o.id, f.id AS feed, f.health, f.next_poll, f.failing_since";

/// While no replica runs, the files of the last ones say what should be watched.
pub const WATCHED: &str = "
    SELECT kind, key FROM declarations
    WHERE config IN (SELECT config FROM replicas) OR NOT EXISTS (TABLE replicas)";

const OWN_NETWORK: &str = "FROM networks n WHERE o.has_timetable AND digest = o.network";

/// What `read_shown_health` needs.
pub fn shown_health() -> String {
    format!(
        "{HEALTH}, {TRIP_POLLS},
         (SELECT write_error FROM replicas WHERE id = o.replica) AS write_error,
         (SELECT write_error_since FROM replicas WHERE id = o.replica) AS write_error_since,
         o.timetable_error, ('operator', o.id) NOT IN ({WATCHED}) AS is_unwatched,
         o.has_timetable AND (o.network IS NULL OR o.id IN (
             SELECT owner FROM unreadable_records WHERE kind = 'timetable')) AS lacks_timetable,
         (SELECT first_day {OWN_NETWORK}) AS first_day,
         (SELECT last_day {OWN_NETWORK}) AS last_day,
         (SELECT n.timezone {OWN_NETWORK}) AS timetable_zone"
    )
}

/// The operator's row is locked first, as in `save_changes`. Riders may be owed a message when a
/// feed begins or ceases to fail, or to be frozen.
const SAVE_HEALTH: &str = "
    WITH owned AS MATERIALIZED (
        SELECT new.*, (f.failing_since, f.frozen_since)
            IS DISTINCT FROM (new.failing_since, new.frozen_since) AS is_news
        FROM unnest($1, $2, $3, $4, $5, $6, $7)
            AS new (id, epoch, feed, next_poll, failing_since, frozen_since, health)
        JOIN operators o ON (o.id, o.epoch) = (new.id, new.epoch)
        JOIN feeds f ON f.operator = o.id AND f.id = new.feed
        FOR NO KEY UPDATE OF o
    ), announced AS (
        UPDATE operators SET unannounced = '{*}' WHERE id IN (SELECT id FROM owned WHERE is_news)
    )
    UPDATE feeds f
    SET next_poll = owned.next_poll, failing_since = owned.failing_since,
        frozen_since = owned.frozen_since, health = owned.health
    FROM owned WHERE f.operator = owned.id AND f.id = owned.feed";

/// A new feed fails if one that it replaces did, so that riders hear that alerts are back only after
/// a good poll.
const LIST_FEEDS: &str = "
    WITH owned AS (
        UPDATE operators SET unannounced = '{*}' WHERE (id, epoch) = ($1, $2) RETURNING id
    ), former AS (
        DELETE FROM feeds WHERE operator IN (TABLE owned) AND id <> ALL($3)
        RETURNING least(failing_since, frozen_since) AS since
    )
    INSERT INTO feeds (operator, id, position, failing_since)
    SELECT owned.id, feed, place, (SELECT min(since) FROM former)
    FROM owned, unnest($3) WITH ORDINALITY AS new (feed, place)
    ON CONFLICT (operator, id) DO UPDATE SET position = excluded.position";

/// Makes the operator's rows those of `feeds`. Only its owner does this, since during a rollout the
/// replicas' files differ.
pub async fn list_feeds(db: &Db, lease: &Lease, feeds: &[FeedId]) -> Result<()> {
    let ids = Vec::from_iter(feeds.iter().map(|id| id.0));
    db.execute(LIST_FEEDS, &[&lease.operator, &lease.epoch, &ids])
        .await
}

/// The rows of each operator, which are next to each other.
pub fn by_operator(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| text(a, "id").ok() == text(b, "id").ok())
}

pub fn read_health(row: &Row) -> Result<(FeedId, Health)> {
    let operator: String = row.value("id")?;
    let health = Health {
        next_poll: row.value("next_poll")?,
        failing_since: row.value("failing_since")?,
        ..read_or_start_afresh(row, "health", &operator).unwrap_or_default()
    };
    Ok((FeedId(row.value("feed")?), health))
}

/// The health of one operator's feeds, with all else that decides whether its silence can be
/// believed. `rows` is not empty.
pub fn read_shown_health(rows: &[Row]) -> Result<Health> {
    let mut feeds: Vec<_> = rows.iter().map(read_health).collect::<Result<_>>()?;
    let row = &rows[0];
    // Whatever the feeds say now would not be stored, so their silence cannot be believed.
    if let Some(error) = row.value::<Option<String>>("write_error")? {
        for (_, health) in &mut feeds {
            health.failing_since = health.failing_since.or(row.value("write_error_since")?);
            health.last_error = Some("the database refuses writes".to_owned());
            health.write_error = Some(error.clone());
        }
    }
    Ok(Health {
        is_unwatched: row.value("is_unwatched")?,
        lacks_timetable: row.value("lacks_timetable")?,
        timetable_error: row.value("timetable_error")?,
        timetable_days: timetable_days(row)?,
        trip_polls: read_trip_polls(row)?,
        ..Health::of_operator(feeds, Timestamp::now())
    })
}

fn timetable_days(row: &Row) -> Result<Option<(ServiceDays, Zone)>> {
    let (Some(first), Some(last)) = (row.value("first_day")?, row.value("last_day")?) else {
        return Ok(None);
    };
    let zone: Option<String> = row.value("timetable_zone")?;
    let zone = zone.and_then(|name| name.parse().ok()).unwrap_or(Zone::UTC);
    Ok(Some((ServiceDays { first, last }, zone)))
}

pub async fn save_health(db: &Db, reports: &[HealthReport]) -> Result<()> {
    for chunk in reports.chunks(500) {
        let leases = || chunk.iter().map(|report| &report.lease);
        let healths = || chunk.iter().map(|report| &report.health);
        let ids: Vec<&str> = leases().map(|lease| lease.operator.as_str()).collect();
        let epochs: Vec<i64> = leases().map(|lease| lease.epoch).collect();
        let feeds: Vec<i32> = chunk.iter().map(|report| report.feed.0).collect();
        let next_polls: Vec<_> = healths().map(|health| health.next_poll).collect();
        let failing: Vec<_> = healths().map(|health| health.failing_since).collect();
        let frozen: Vec<_> = healths().map(Health::frozen_since).collect();
        let bodies: Vec<_> = healths()
            .map(|health| Some(Json(records::wrap(health))))
            .collect();
        db.execute(
            SAVE_HEALTH,
            &[
                &ids,
                &epochs,
                &feeds,
                &next_polls,
                &failing,
                &frozen,
                &bodies,
            ],
        )
        .await?;
    }
    Ok(())
}

impl Db {
    /// By operator id.
    pub async fn health_of(&self, operators: Vec<String>) -> Result<HashMap<String, Health>> {
        let health = shown_health();
        let sql = format!(
            "SELECT {health} FROM {WITH_FEEDS} WHERE o.id = ANY($1) ORDER BY o.id, f.position"
        );
        let rows = self.rows(&sql, &[&operators]).await?;
        by_operator(&rows)
            .map(|own| Ok((own[0].value("id")?, read_shown_health(own)?)))
            .collect()
    }
}

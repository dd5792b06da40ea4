//! Deletes what is old, so that the database does not grow for ever.

use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::incident::REOPEN_WITHIN;

use super::Db;
use super::db::Columns;
use super::db::Result;
use super::declare::TRY_LOCK;

const BATCH: i64 = 5000;

/// An incident goes once it can neither reopen nor be owed to anyone who is still being sent to.
const INCIDENTS: &str = r#"
    DELETE FROM incidents WHERE id IN (
        SELECT id FROM incidents WHERE gone_at < least($1, now() - make_interval(secs => $3)) AND id NOT IN (
            SELECT incident FROM threads JOIN destinations d ON d.id = destination
            WHERE NOT done AND (d.due_at IS NOT NULL OR d.replica IS NOT NULL) AND d.suspended IS NULL
            -- A first message that is still in flight has no thread yet.
            UNION ALL SELECT (regexp_matches(attempt, '"incident":"([^"]+)"', 'g'))[1] COLLATE "C" FROM destinations
            WHERE attempt IS NOT NULL AND suspended IS NULL)
        LIMIT $2)
    RETURNING 1"#;

/// A notice can stay open, and be edited daily, for years. It keeps its first and its latest line.
const HISTORY: &str = "
    DELETE FROM incident_events WHERE ctid = ANY(ARRAY(
        SELECT e.ctid FROM incidents JOIN incident_events e ON e.incident = id
        WHERE opened_at < $1 AND gone_at IS NULL AND at < $1 AND revision > 1
        AND EXISTS (SELECT FROM incident_events later WHERE later.incident = id AND later.revision > e.revision)
        LIMIT $2))
    RETURNING 1";

const DELIVERIES: &str = "DELETE FROM deliveries WHERE ctid = ANY(ARRAY(SELECT ctid FROM deliveries WHERE at < $1 LIMIT $2)) RETURNING 1";

/// What no file has declared for the whole time, and what belonged to it.
const LEFTOVERS: &str = "
    WITH operators_gone AS (
        DELETE FROM operators o WHERE replica IS NULL AND coalesce((health->>'next_poll')::timestamptz < $1, true)
            AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('operator', o.id)) RETURNING id
    ), incidents_gone AS (DELETE FROM incidents WHERE operator IN (TABLE operators_gone)
    ), networks_gone AS (DELETE FROM networks WHERE operator IN (TABLE operators_gone)
    ), subscriptions_gone AS (
        DELETE FROM subscriptions s WHERE origin = 'file'
            AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('subscription', s.id))
    ), requests_gone AS (DELETE FROM seen_requests WHERE at < now() - interval '2 days'
    ), buckets_gone AS (DELETE FROM buckets WHERE greatest(full_at, held_until) < now() - interval '1 day')
    DELETE FROM threads t
    WHERE CASE WHEN incident LIKE 'feed:%' THEN done ELSE NOT EXISTS (SELECT FROM incidents WHERE id = t.incident) END";

const DESTINATIONS: &str = "
    DELETE FROM destinations d WHERE origin = 'file'
        AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('destination', d.id))
        AND NOT EXISTS (SELECT FROM threads WHERE destination = d.id)
        AND NOT EXISTS (SELECT FROM deliveries WHERE destination = d.id)";

impl Db {
    /// Deletes one batch of what ended before `before`, and says whether there is more.
    pub async fn prune(&self, before: Timestamp) -> Result<bool> {
        let mut session = self.begin_allowing(Duration::from_secs(60)).await?;
        // The same lock as declaring, so that nothing is pruned while a new replica declares it.
        if !session
            .rows(TRY_LOCK, &[])
            .await?
            .first()
            .map_or(Ok(false), |row| row.value("locked"))?
        {
            return Ok(false);
        }
        let incidents = session
            .rows(INCIDENTS, &[&before, &BATCH, &REOPEN_WITHIN.as_secs_f64()])
            .await?
            .len();
        let deliveries = session.rows(DELIVERIES, &[&before, &BATCH]).await?.len();
        let history = session.rows(HISTORY, &[&before, &BATCH]).await?.len();
        let has_more = incidents.max(deliveries).max(history) as i64 == BATCH;
        if !has_more {
            session.rows(LEFTOVERS, &[&before]).await?;
            session.rows(DESTINATIONS, &[]).await?;
        }
        session.commit().await.map(|()| has_more)
    }
}

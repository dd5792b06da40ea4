//! Deletes what is old, so that the database does not grow for ever.
//!
//! It runs hourly. However short `retention` is, an incident stays while its feed lists it.

use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::incident::REOPEN_WITHIN;

use super::balance::try_lock_cluster;
use super::db::{Db, Result};
use super::{holds, reread, retirement};

const BATCH: i64 = 5000;

/// An incident goes once it can neither reopen nor be owed to anyone who is still being sent to.
const INCIDENTS: &str = "
    DELETE FROM incidents WHERE id IN (
        SELECT id FROM incidents
        WHERE gone_at < least($1, now() - make_interval(secs => $3)) AND id NOT IN (
            SELECT incident FROM threads JOIN destinations d ON d.id = destination
            WHERE NOT done AND (d.due_at IS NOT NULL OR d.replica IS NOT NULL)
              AND d.suspended IS NULL
            UNION ALL
            SELECT unnest(attempt_incidents) COLLATE \"C\" FROM destinations
            WHERE attempt IS NOT NULL AND suspended IS NULL)
        LIMIT $2)
    RETURNING 1";

/// A notice can stay open, and be edited daily, for years. It keeps its first and its latest line.
const HISTORY: &str = "
    DELETE FROM incident_events WHERE ctid = ANY(ARRAY(
        SELECT e.ctid FROM incidents JOIN incident_events e ON e.incident = id
        WHERE opened_at < $1 AND gone_at IS NULL AND at < $1 AND revision > 1 AND EXISTS (
            SELECT FROM incident_events later
            WHERE later.incident = id AND later.revision > e.revision)
        LIMIT $2))
    RETURNING 1";

const DELIVERIES: &str = "
    DELETE FROM deliveries
    WHERE ctid = ANY(ARRAY(SELECT ctid FROM deliveries WHERE at < $1 LIMIT $2))
    RETURNING 1";

/// Operators that no file has declared, and nobody has polled, since `$1`. One that is still
/// followed stays, so that it goes on showing as unwatched.
const OPERATORS: &str = "
    WITH gone AS (
        DELETE FROM operators o
        WHERE replica IS NULL
          AND NOT EXISTS (SELECT FROM feeds WHERE operator = o.id AND next_poll >= $1)
          AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('operator', o.id))
          AND NOT EXISTS (
              SELECT FROM subscriptions
              WHERE (operator = o.id OR other_operators @> ARRAY[o.id]) AND origin <> 'file')
        RETURNING id
    )
    DELETE FROM incidents WHERE operator IN (TABLE gone)";

/// Nobody can end an incident that cannot be read. It is kept as long as one that has ended.
const UNREADABLE_INCIDENTS: &str = "
    DELETE FROM incidents
    WHERE id IN (SELECT id FROM unreadable_records WHERE kind = 'incident' AND failed_at < $1)";

/// Starts the time for which a destination that has left the file is kept. While no replica runs,
/// the last files still count.
const NOTE_MISSING: &str = "
    DELETE FROM declarations WHERE config NOT IN (SELECT config FROM replicas)
        AND EXISTS (TABLE replicas);
    UPDATE destinations SET missing_since = now() WHERE id IN (
        SELECT id FROM destinations d WHERE origin = 'file' AND missing_since IS NULL
          AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('destination', d.id))
        FOR NO KEY UPDATE SKIP LOCKED)";

/// Their subscriptions, threads, mutes and deliveries go with them.
const DESTINATIONS: &str = "
    DELETE FROM destinations d WHERE missing_since < $1
      AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key) = ('destination', d.id))";

/// What nothing refers to any more. The order matters, since each may free more for the next.
///
/// `Thread` lists the keys of notices. One of another form stays, since it may be a later release's.
const LEFTOVERS: &str = "
    DELETE FROM incidents WHERE audience_unknown AND is_withheld(incidents);
    DELETE FROM timetable_sources WHERE greatest(due_at, claimed_at) < now() - interval '7 days';
    DELETE FROM timetable_copies c USING timetable_sources s
    WHERE s.id = c.source AND s.loader IS NULL AND array_position(s.digests, c.digest) IS NULL;
    DELETE FROM timetable_readings r USING timetable_sources s
    WHERE s.id = r.source AND r.read_from <> s.content
      AND NOT EXISTS (SELECT FROM operators WHERE network = r.network);
    DELETE FROM networks WHERE digest IN (
        SELECT digest FROM networks
        WHERE digest NOT IN (SELECT network FROM operators WHERE network IS NOT NULL)
          AND digest NOT IN (SELECT network FROM timetable_readings WHERE network IS NOT NULL)
        FOR UPDATE SKIP LOCKED);
    DELETE FROM schedules WHERE digest IN (
        SELECT digest FROM schedules
        WHERE digest NOT IN (SELECT schedule FROM operators WHERE schedule IS NOT NULL)
          AND digest NOT IN (SELECT schedule FROM timetable_readings WHERE schedule IS NOT NULL)
        FOR UPDATE SKIP LOCKED);
    DELETE FROM subscriptions s WHERE origin = 'file'
        AND destination NOT IN (SELECT id FROM destinations WHERE missing_since IS NOT NULL)
        AND NOT EXISTS (SELECT FROM declarations
                        WHERE (kind, key) = ('subscription', s.content_key));
    DELETE FROM threads t WHERE CASE
        WHEN incident LIKE 'feed:%' OR incident LIKE 'hold:%' THEN done
        WHEN incident LIKE 'lapse:%' THEN substr(incident, 7) NOT IN (SELECT id FROM operators)
        WHEN incident LIKE 'report:%' THEN
            NOT EXISTS (SELECT FROM subscriptions WHERE id = substr(t.incident, 8))
        WHEN incident ~ '^trip:[^:]+:[0-9]{1,12}$' THEN
            to_timestamp(split_part(incident, ':', 3)::bigint) < now() - interval '2 days'
        WHEN incident LIKE 'names:%' THEN
            NOT EXISTS (SELECT FROM subscriptions WHERE destination = t.destination)
            AND destination NOT IN (
                SELECT coalesce(told_through, id) FROM destinations
                WHERE alias_of IS NOT NULL OR told_through IS NOT NULL)
        WHEN incident NOT LIKE '%:%' THEN NOT EXISTS (SELECT FROM incidents WHERE id = t.incident)
        ELSE false END;
    DELETE FROM read_failures WHERE checksum IS DISTINCT FROM record_checksum(kind, owner, id);
    DELETE FROM rides WHERE at < now() - interval '2 days';
    DELETE FROM trip_demand WHERE until < now();
    DELETE FROM predictions WHERE greatest(polled_at, retry_after) < now() - interval '1 day';
    DELETE FROM conversations WHERE expires_at < now();
    DELETE FROM organisations o WHERE workspace NOT IN (SELECT workspace FROM installations)
        AND NOT EXISTS (
            SELECT FROM destinations WHERE workspace = o.workspace OR o.workspace = ANY(other_workspaces));
    DELETE FROM seen_requests WHERE at < now() - interval '2 days';
    DELETE FROM buckets WHERE greatest(full_at, paused_until) < now() - interval '1 day'";

/// Deletes one batch of what ended before `before`, and says whether there is more.
pub async fn one_batch(db: &Db, before: Timestamp) -> Result<bool> {
    reread::forget_false_failures(db).await?;
    let mut session = db.begin_allowing(Duration::from_secs(60)).await?;
    // Declaring takes the same lock, so nothing is pruned while a new replica declares it.
    if !try_lock_cluster(&mut session).await? {
        return Ok(false);
    }
    let reopen_within = REOPEN_WITHIN.as_secs_f64();
    let deleted = [
        session
            .rows(INCIDENTS, &[&before, &BATCH, &reopen_within])
            .await?
            .len(),
        session.rows(DELIVERIES, &[&before, &BATCH]).await?.len(),
        session.rows(HISTORY, &[&before, &BATCH]).await?.len(),
    ];
    let has_more = deleted.contains(&(BATCH as usize));
    if !has_more {
        session.script(NOTE_MISSING).await?;
        session.execute(DESTINATIONS, &[&before]).await?;
        session.execute(OPERATORS, &[&before]).await?;
        session.execute(UNREADABLE_INCIDENTS, &[&before]).await?;
        retirement::purge(&mut session).await?;
        holds::drop_those_of_nobody(&mut session).await?;
        session.script(LEFTOVERS).await?;
    }
    session.commit().await?;
    Ok(has_more)
}

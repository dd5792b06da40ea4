//! `renamed_from` on an operator.

use std::collections::HashMap;
use std::sync::Arc;

use linewatch_core::commute::Thread;
use linewatch_core::delivery::Attempt;
use linewatch_core::incident::Incident;
use tokio_postgres::types::Json;

use super::subscriptions;
use crate::config::Config;
use crate::store::db::{Columns, Result, Session, text};
use crate::store::records;

const CHUNK: usize = 500;

/// The notices whose threads have an operator's id in their keys. `Thread` lists them all.
const NOTICES: [&str; 3] = ["feed", "lapse", "names"];

const IS_TO_DO: &str = "
    SELECT FROM operators WHERE id = $1
    AND NOT EXISTS (SELECT FROM operators WHERE id = $2 AND renamed_from = $1) FOR UPDATE";

/// The incidents that the new id has opened for alerts that the old one had.
const OPENED_AGAIN: &str = "
    SELECT DISTINCT ON (old.id) old.id AS old, new.id AS new
    FROM incidents old JOIN incidents new ON new.operator = $2 AND new.alert_ids && old.alert_ids
    WHERE old.operator = $1 AND old.gone_at IS NULL ORDER BY old.id, new.opened_at DESC";

/// Each takes the old id and the new. Raising the epoch and the version makes every replica read
/// the operator afresh.
const MOVE_OPERATOR: [&str; 4] = [
    "UPDATE operators SET id = $2
     WHERE id = $1 AND NOT EXISTS (SELECT FROM operators WHERE id = $2)",
    "UPDATE operators new SET
         network = old.network, schedule = old.schedule,
         timetable_digest = old.timetable_digest
     FROM operators old WHERE old.id = $1 AND new.id = $2 AND new.network IS NULL",
    "UPDATE operators new
     SET seen_routes = ARRAY(SELECT DISTINCT unnest(new.seen_routes || old.seen_routes))
     FROM operators old WHERE old.id = $1 AND new.id = $2",
    "WITH merged AS (DELETE FROM operators WHERE id = $1)
     UPDATE operators SET
         epoch = epoch + 1, version = version + 1, erased_at_version = version + 1,
         unannounced = '{*}'
     WHERE id = $2",
];

struct Rename<'a> {
    old: &'a str,
    new: &'a str,
    /// By the id of an incident that is dropped, the one that takes its place.
    successors: HashMap<String, String>,
}

/// It comes before the file's operators are written.
pub async fn rename_all(config: &Config, session: &mut Session) -> Result<()> {
    for operator in &config.operators {
        if let Some(old) = &operator.renamed_from
            && !session
                .rows(IS_TO_DO, &[old, &operator.id])
                .await?
                .is_empty()
        {
            rename(session, old, &operator.id).await?;
        }
    }
    Ok(())
}

/// It comes after the file's operators are written.
pub async fn note_as_done(config: &Config, session: &mut Session) -> Result<()> {
    let sql = "UPDATE operators SET renamed_from = $1 WHERE id = $2";
    for operator in &config.operators {
        if let Some(old) = &operator.renamed_from {
            session.execute(sql, &[old, &operator.id]).await?;
        }
    }
    Ok(())
}

async fn rename(session: &mut Session, old: &str, new: &str) -> Result<()> {
    for sql in MOVE_OPERATOR {
        session.execute(sql, &[&old, &new]).await?;
    }
    let sql = "UPDATE replicas SET roster = roster + 1";
    session.execute(sql, &[]).await?;
    let mut successors = HashMap::new();
    for row in session.rows(OPENED_AGAIN, &[&old, &new]).await? {
        successors.insert(row.value("old")?, row.value("new")?);
    }
    let rename = Rename {
        old,
        new,
        successors,
    };
    rename.rewrite_log(session).await?;
    rename.rewrite_attempts(session).await?;
    rename.rewrite_threads(session).await?;
    rename.drop_succeeded_incidents(session).await?;
    rename.rewrite_incidents(session).await?;
    subscriptions::rename_operator(session, old, new).await?;
    tracing::info!("the operator {old} is now {new}");
    Ok(())
}

impl Rename<'_> {
    fn old_notice_keys(&self) -> Vec<String> {
        Vec::from(NOTICES.map(|notice| format!("{notice}:{}", self.old)))
    }

    fn apply_to(&self, thread: &mut Thread) {
        if thread.operator != self.old {
            return;
        }
        thread.operator = self.new.to_owned();
        if let Some((notice, about)) = thread.incident.split_once(':')
            && NOTICES.contains(&notice)
            && about == self.old
        {
            thread.incident = format!("{notice}:{}", self.new);
        } else if let Some(successor) = self.successors.get(&thread.incident) {
            thread.incident.clone_from(successor);
        }
    }

    async fn rewrite_log(&self, session: &mut Session) -> Result<()> {
        let sql = "UPDATE deliveries
                   SET incidents = ARRAY[split_part(incidents[1], ':', 1) || ':' || $2]
                   WHERE incidents[1] = ANY($1)";
        session
            .execute(sql, &[&self.old_notice_keys(), &self.new])
            .await
    }

    /// An event that waits to be accepted keeps its id and its body.
    async fn rewrite_attempts(&self, session: &mut Session) -> Result<()> {
        let sql = "SELECT id, attempt FROM destinations WHERE attempt IS NOT NULL
                   ORDER BY id FOR NO KEY UPDATE";
        for row in session.rows(sql, &[]).await? {
            let Ok(Some(mut attempt)) = row.record::<Attempt>("attempt") else {
                continue;
            };
            let threads = match &mut attempt {
                Attempt::Event(event) => &mut Arc::make_mut(event).threads[..],
                Attempt::Card(threads) => Arc::make_mut(threads),
            };
            threads.iter_mut().for_each(|thread| self.apply_to(thread));
            let incidents: Vec<String> = threads.iter().map(|it| it.incident.clone()).collect();
            let body = Json(records::wrap(&attempt));
            let sql =
                "UPDATE destinations SET attempt = $2::text, attempt_incidents = $3 WHERE id = $1";
            session
                .execute(sql, &[&text(&row, "id")?, &body, &incidents])
                .await?;
        }
        Ok(())
    }

    /// A destination that was told under both ids keeps its later thread.
    async fn rewrite_threads(&self, session: &mut Session) -> Result<()> {
        let take = "DELETE FROM threads
                    WHERE incident = ANY($2)
                       OR incident IN (SELECT id FROM incidents WHERE operator = $1)
                       OR incident IN (SELECT 'report:' || id FROM subscriptions WHERE operator = $1)
                    RETURNING destination, body";
        let put = "INSERT INTO threads (destination, incident, done, body)
                   SELECT * FROM unnest($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let taken = session
            .rows(take, &[&self.old, &self.old_notice_keys()])
            .await?;
        for rows in taken.chunks(CHUNK) {
            let mut destinations = Vec::new();
            let mut threads = Vec::new();
            for row in rows {
                // One that cannot be read counts as never told, with or without its row.
                if let Ok(Some(mut thread)) = row.record::<Thread>("body") {
                    self.apply_to(&mut thread);
                    destinations.push(text(row, "destination")?);
                    threads.push(thread);
                }
            }
            let incidents: Vec<&str> = threads.iter().map(|it| it.incident.as_str()).collect();
            let dones: Vec<bool> = threads.iter().map(|thread| thread.done).collect();
            let wrap = |thread| Some(Json(records::wrap(thread)));
            let bodies: Vec<_> = threads.iter().map(wrap).collect();
            session
                .execute(put, &[&destinations, &incidents, &dones, &bodies])
                .await?;
        }
        Ok(())
    }

    async fn drop_succeeded_incidents(&self, session: &mut Session) -> Result<()> {
        let sql = "
            WITH muted AS (
                INSERT INTO mutes (destination, incident)
                SELECT destination, $2 FROM mutes WHERE incident = $1 ON CONFLICT DO NOTHING
            ), suppressed AS (
                INSERT INTO suppressions SELECT $2 FROM suppressions WHERE incident = $1
                ON CONFLICT DO NOTHING
            )
            DELETE FROM incidents WHERE id = $1";
        for (dropped, successor) in &self.successors {
            session.execute(sql, &[dropped, successor]).await?;
        }
        Ok(())
    }

    async fn rewrite_incidents(&self, session: &mut Session) -> Result<()> {
        let take = "UPDATE incidents
                    SET operator = $2, version = (SELECT version FROM operators WHERE id = $2)
                    WHERE id IN (SELECT id FROM incidents WHERE operator = $1 LIMIT $3)
                    RETURNING body";
        let put = "UPDATE incidents i SET body = new.body
                   FROM unnest($1, $2) AS new (id, body) WHERE i.id = new.id";
        loop {
            let limit = CHUNK as i64;
            let rows = session.rows(take, &[&self.old, &self.new, &limit]).await?;
            if rows.is_empty() {
                return Ok(());
            }
            let readable = rows.iter().filter_map(|row| row.record("body").ok()?);
            let mut incidents: Vec<Incident> = readable.collect();
            for incident in &mut incidents {
                incident.operator = self.new.to_owned();
            }
            let ids: Vec<&str> = incidents.iter().map(|it| it.id.as_str()).collect();
            let wrap = |incident| Some(Json(records::wrap(incident)));
            let bodies: Vec<_> = incidents.iter().map(wrap).collect();
            session.execute(put, &[&ids, &bodies]).await?;
        }
    }
}

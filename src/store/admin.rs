//! What the API lists and changes. Most rows come as JSON objects, so that the API can read them
//! into its own types.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::commute::Spec;
use linewatch_core::incident::Incident;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, column};
use super::destinations::StoredDestination;
use super::holds::HOLD_CAUSE;
use super::records::Record;
use super::unreadable::INCIDENT;

/// A place in a list. Every list runs from the latest time to the earliest, and then by key.
#[derive(Clone, Debug)]
pub struct Position {
    pub at: Timestamp,
    pub key: String,
}

#[derive(Debug)]
pub struct Slice {
    pub after: Option<Position>,
    pub rows: usize,
}

impl Slice {
    pub const FIRST: Self = Self {
        after: None,
        rows: 1,
    };
}

pub struct ListedSubscription {
    pub id: String,
    /// `file`, `api` or `chat`.
    pub origin: String,
    pub created_at: Timestamp,
    pub spec: Spec,
}

type Rows<T> = Result<Vec<(Position, T)>>;

/// The row of a destination that has left the file stays, in case it returns.
const IS_IN_USE: &str = "(origin <> 'file' OR ('destination', id) IN (TABLE declared))";
const IS_PUBLIC: &str = "id NOT IN (TABLE suppressions) AND NOT is_withheld(incidents)
                         AND ('operator', operator) IN (TABLE declared)";

fn position(row: &Row) -> Result<Position> {
    Ok(Position {
        at: row.value("at")?,
        key: row.value("key")?,
    })
}

impl Db {
    /// `source` gives `at` and `key`, and its parameters start at `$4`. `columns` are worked out
    /// only for the slice.
    async fn slice(
        &self,
        columns: &str,
        source: &str,
        own: &[&dyn Param],
        slice: &Slice,
    ) -> Result<Vec<Row>> {
        let sql = format!(
            "SELECT at, key, {columns} FROM (
                 SELECT * FROM ({source}) source
                 WHERE $1 IS NULL OR (at <= $1 AND (at < $1 OR key > $2))
                 ORDER BY at DESC, key LIMIT $3
             ) listed ORDER BY at DESC, key"
        );
        let at = slice.after.as_ref().map(|after| after.at);
        let key = slice.after.as_ref().map(|after| after.key.as_str());
        let paging: [&dyn Param; 3] = [&at, &key, &(slice.rows as i64)];
        self.rows(&sql, &[&paging, own].concat()).await
    }

    /// `item` is an expression that gives each row as JSON.
    async fn list<T: DeserializeOwned>(
        &self,
        item: &str,
        source: &str,
        own: &[&dyn Param],
        slice: &Slice,
    ) -> Rows<T> {
        let rows = self
            .slice(&format!("{item} AS item"), source, own, slice)
            .await?;
        rows.iter()
            .map(|row| Ok((position(row)?, row.json("item")?)))
            .collect()
    }

    /// A short page would read as the last, so records that cannot be read are made up for.
    async fn list_records<T: Record>(
        &self,
        columns: &str,
        source: &str,
        own: &[&dyn Param],
        slice: &Slice,
    ) -> Result<Vec<(Row, T)>> {
        let mut records = Vec::new();
        let mut rest = Slice {
            after: slice.after.clone(),
            rows: slice.rows,
        };
        loop {
            let rows = self.slice(columns, source, own, &rest).await?;
            let is_last = rows.len() < rest.rows;
            rest.after = rows.last().map(position).transpose()?;
            for row in rows {
                if let Some(record) = self.read(&row).await? {
                    records.push((row, record));
                }
            }
            rest.rows = slice.rows - records.len();
            if is_last || rest.rows == 0 {
                return Ok(records);
            }
        }
    }

    pub async fn watched_operators(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT key FROM declared WHERE kind = 'operator'";
        column(&self.rows(sql, &[]).await?, "key")
    }

    /// Leaves out those that are suppressed, or whose operator is no longer watched.
    pub async fn list_incidents(
        &self,
        operator: Option<&str>,
        open: bool,
        ended: bool,
        slice: &Slice,
    ) -> Rows<Incident> {
        let state = match (open, ended) {
            (true, true) => "true",
            // An open incident is never gone. Saying so lets the index on `gone_at` be used.
            (true, false) => "gone_at IS NULL AND ended_at IS NULL",
            (false, true) => "ended_at IS NOT NULL",
            (false, false) => "false",
        };
        let source = format!(
            "SELECT opened_at AS at, id AS key, operator, id, body FROM incidents
             WHERE ($4 IS NULL OR operator = $4) AND {state} AND {IS_PUBLIC}"
        );
        let records = self
            .list_records(INCIDENT, &source, &[&operator], slice)
            .await?;
        records
            .into_iter()
            .map(|(row, incident)| Ok((position(&row)?, incident)))
            .collect()
    }

    pub async fn incident_by_id(
        &self,
        id: &str,
        even_if_hidden: bool,
    ) -> Result<Option<Arc<Incident>>> {
        let sql =
            format!("SELECT {INCIDENT} FROM incidents WHERE id = $1 AND ($2 OR ({IS_PUBLIC}))");
        let rows = self.rows(&sql, &[&id, &even_if_hidden]).await?;
        Ok(self.read_incidents(rows).await?.pop())
    }

    /// Oldest first.
    pub async fn list_events<T: DeserializeOwned>(&self, incident: &str) -> Result<Vec<T>> {
        let sql = "SELECT to_json(e) AS event FROM incident_events e
                   WHERE incident = $1 ORDER BY revision";
        let rows = self.rows(sql, &[&incident]).await?;
        rows.iter().map(|row| row.json("event")).collect()
    }

    pub async fn list_suppressions<T: DeserializeOwned>(&self, slice: &Slice) -> Rows<T> {
        let source = "
            SELECT opened_at AS at, id AS key, incident, operator, coalesce((
                SELECT header FROM incident_events WHERE incident = id
                ORDER BY revision DESC LIMIT 1), '') AS header
            FROM suppressions JOIN incidents ON id = incident";
        self.list("to_json(listed)", source, &[], slice).await
    }

    /// How many of each operator's open incidents are suppressed.
    pub async fn open_suppressions(&self) -> Result<HashMap<String, i64>> {
        let sql = "SELECT operator, count(*) FROM suppressions JOIN incidents ON id = incident
                   WHERE ended_at IS NULL GROUP BY operator";
        let rows = self.rows(sql, &[]).await?;
        rows.iter()
            .map(|row| Ok((row.value("operator")?, row.value("count")?)))
            .collect()
    }

    /// Marks the operator's subscribers as due. False if there is no such incident.
    pub async fn set_suppressed(&self, incident: &str, is_suppressed: bool) -> Result<bool> {
        let sql = "
            WITH found AS (SELECT id, operator FROM incidents WHERE id = $1 FOR KEY SHARE),
            added AS (INSERT INTO suppressions SELECT id FROM found WHERE $2
                      ON CONFLICT DO NOTHING),
            removed AS (DELETE FROM suppressions WHERE incident = $1 AND NOT $2),
            marked AS (
                UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
                WHERE id IN (
                    SELECT id FROM destinations WHERE id IN (
                        SELECT destination FROM active_subscriptions s JOIN found f
                            ON s.operator = f.operator OR other_operators @> ARRAY[f.operator])
                    ORDER BY id FOR NO KEY UPDATE)
            )
            TABLE found";
        self.has_rows(sql, &[&incident, &is_suppressed]).await
    }

    pub async fn list_destinations<T: DeserializeOwned>(
        &self,
        id: Option<&str>,
        slice: &Slice,
    ) -> Rows<T> {
        let source = format!(
            "SELECT timestamptz 'epoch' AS at, id AS key, id, kind, origin, failures,
                 CASE WHEN kind IN ('slack', 'teams') THEN substr(address, length(kind) + 2) END
                     AS channel,
                 CASE WHEN kind NOT IN ('slack', 'teams', address)
                      THEN substr(address, length(kind) + 2) END AS to,
                 CASE WHEN retired_with IS NOT NULL THEN 'retired'
                      WHEN suspended IS NOT NULL THEN 'suspended'
                      WHEN {HOLD_CAUSE} IS NOT NULL THEN 'held'
                      WHEN failures > 0 THEN 'failing'
                      ELSE 'active' END AS state,
                 CASE WHEN not_before > now() THEN not_before END AS retry_at,
                 coalesce(retired_cause, suspended, {HOLD_CAUSE}, unreadable,
                          CASE WHEN failures > 0 THEN (
                     SELECT detail FROM deliveries WHERE destination = id
                     ORDER BY epoch DESC, step DESC LIMIT 1) END) AS last_error
             FROM destinations WHERE ($4 IS NULL OR id = $4) AND alias_of IS NULL AND {IS_IN_USE}"
        );
        self.list("to_json(listed)", &source, &[&id], slice).await
    }

    /// False if its id is in use. One that has left the file gives up its id, unless subscriptions
    /// from the API are waiting for it to return.
    pub async fn create_destination(&self, new: &StoredDestination) -> Result<bool> {
        let mut session = self.begin().await?;
        let lock = "SELECT pg_advisory_xact_lock(hashtext('linewatch destination ' || $1))";
        session.execute(lock, &[&new.id]).await?;
        let delete_unused = format!(
            "DELETE FROM destinations WHERE id = $1 AND NOT {IS_IN_USE} AND NOT EXISTS (
                 SELECT FROM subscriptions WHERE destination = $1 AND origin <> 'file')"
        );
        session.execute(&delete_unused, &[&new.id]).await?;
        let same_id = session
            .rows("SELECT FROM destinations WHERE id = $1", &[&new.id])
            .await?;
        let is_created = same_id.is_empty() && self.put_destination(&mut session, new).await?;
        session.commit().await?;
        Ok(is_created)
    }

    /// False if the one with its id has another origin, kind or channel.
    pub async fn replace_destination(&self, new: &StoredDestination) -> Result<bool> {
        let mut session = self.begin().await?;
        let is_replaced = self.put_destination(&mut session, new).await?;
        session.commit().await?;
        Ok(is_replaced)
    }

    /// One that a file holds counts as the file's, wherever it was first made.
    pub async fn list_subscriptions(
        &self,
        id: Option<&str>,
        destination: Option<&str>,
        operator: Option<&str>,
        slice: &Slice,
    ) -> Rows<ListedSubscription> {
        let columns = "destination AS owner, id, body, CASE
            WHEN EXISTS (SELECT FROM declared d
                         WHERE (d.kind, d.key) = ('subscription', content_key))
            THEN 'file' ELSE origin END AS origin";
        let source = "SELECT created_at AS at, id AS key, * FROM active_subscriptions
                      WHERE ($4 IS NULL OR id = $4) AND ($5 IS NULL OR destination = $5)
                        AND ($6 IS NULL OR operator = $6 OR other_operators @> ARRAY[$6])";
        let filters: [&dyn Param; 3] = [&id, &destination, &operator];
        let mut listed = Vec::new();
        for (row, spec) in self
            .list_records::<Spec>(columns, source, &filters, slice)
            .await?
        {
            let position = position(&row)?;
            let item = ListedSubscription {
                id: position.key.clone(),
                origin: row.value("origin")?,
                created_at: position.at,
                spec,
            };
            listed.push((position, item));
        }
        Ok(listed)
    }

    pub async fn list_deliveries<T: DeserializeOwned>(
        &self,
        destination: Option<&str>,
        incident: Option<&str>,
        slice: &Slice,
    ) -> Rows<T> {
        // A notice is logged under its thread's key, such as `feed:metro`, or `report:` and a
        // subscription's id. No incident's id has a colon.
        let source = "SELECT *, concat_ws(' ', destination, epoch, step) AS key FROM deliveries
                      WHERE ($4 IS NULL OR destination = $4)
                        AND ($5 IS NULL OR ($5 = ANY(incidents) AND $5 NOT LIKE '%:%'))";
        let item = "json_build_object(
            'at', at, 'destination', destination, 'kind', kind, 'outcome', outcome,
            'detail', detail,
            'operator', CASE
                WHEN kind IN ('feed-down', 'feed-recovered', 'names-missing', 'timetable-lapsed')
                THEN substring(incidents[1] FROM ':(.*)$') END,
            'incidents', CASE WHEN incidents[1] LIKE '%:%' THEN '{}' ELSE incidents END)";
        self.list(item, source, &[&destination, &incident], slice)
            .await
    }
}

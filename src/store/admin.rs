//! What the API lists and changes. Most rows come as JSON objects, so that the API can read them into its own types.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::incident::Incident;
use serde::de::DeserializeOwned;

use super::db::{Columns, Param, Result, column};
use super::{Db, StoredDestination};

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

type Rows<T> = Result<Vec<(Position, T)>>;

/// The row of a destination that has left the file stays, in case it returns.
const IS_IN_USE: &str = "(origin <> 'file' OR ('destination', id) IN (TABLE declared))";
const IS_PUBLIC: &str =
    "id NOT IN (TABLE suppressions) AND ('operator', operator) IN (TABLE declared)";

impl Db {
    /// `source` gives `at` and `key`, and its parameters start at `$4`. `item` is worked out only for the slice.
    async fn list<T: DeserializeOwned>(
        &self,
        item: &str,
        source: &str,
        own: &[&dyn Param],
        slice: &Slice,
    ) -> Rows<T> {
        let sql = format!(
            "SELECT at, key, {item} AS item FROM (
                 SELECT * FROM ({source}) source WHERE $1 IS NULL OR (at <= $1 AND (at < $1 OR key > $2))
                 ORDER BY at DESC, key LIMIT $3
             ) listed ORDER BY at DESC, key"
        );
        let (at, key) = slice
            .after
            .as_ref()
            .map(|after| (after.at, after.key.as_str()))
            .unzip();
        let rows = self
            .rows(
                &sql,
                &[&[&at as &dyn Param, &key, &(slice.rows as i64)], own].concat(),
            )
            .await?;
        rows.iter()
            .map(|row| {
                Ok((
                    Position {
                        at: row.value("at")?,
                        key: row.value("key")?,
                    },
                    row.json("item")?,
                ))
            })
            .collect()
    }

    pub async fn watched_operators(&self) -> Result<Vec<String>> {
        column(
            &self
                .rows(
                    "SELECT DISTINCT key FROM declared WHERE kind = 'operator'",
                    &[],
                )
                .await?,
            "key",
        )
    }

    /// Leaves out those that are suppressed, or whose operator is no longer watched.
    pub async fn list_incidents(
        &self,
        operator: Option<&str>,
        open: bool,
        ended: bool,
        slice: &Slice,
    ) -> Rows<Incident> {
        // An open incident is never gone. Saying so lets the index on `gone_at` pass over the retained ones.
        let state = match (open, ended) {
            (true, true) => "true",
            (true, false) => "gone_at IS NULL AND ended_at IS NULL",
            (false, true) => "ended_at IS NOT NULL",
            (false, false) => "false",
        };
        let source = format!(
            "SELECT opened_at AS at, id AS key, body FROM incidents
             WHERE ($4 IS NULL OR operator = $4) AND {state} AND {IS_PUBLIC}"
        );
        self.list("body", &source, &[&operator], slice).await
    }

    pub async fn incident_by_id(
        &self,
        id: &str,
        even_if_hidden: bool,
    ) -> Result<Option<Arc<Incident>>> {
        let sql = format!("SELECT body FROM incidents WHERE id = $1 AND ($2 OR ({IS_PUBLIC}))");
        self.rows(&sql, &[&id, &even_if_hidden])
            .await?
            .first()
            .map(|row| row.json("body"))
            .transpose()
    }

    /// Oldest first.
    pub async fn list_events<T: DeserializeOwned>(&self, incident: &str) -> Result<Vec<T>> {
        let sql = "SELECT to_json(e) AS event FROM incident_events e WHERE incident = $1 ORDER BY revision";
        self.rows(sql, &[&incident])
            .await?
            .iter()
            .map(|row| row.json("event"))
            .collect()
    }

    pub async fn list_suppressions<T: DeserializeOwned>(&self, slice: &Slice) -> Rows<T> {
        let source = "
            SELECT opened_at AS at, id AS key, incident, operator,
                   coalesce((SELECT header FROM incident_events WHERE incident = id ORDER BY revision DESC LIMIT 1), '') AS header
            FROM suppressions JOIN incidents ON id = incident";
        self.list("to_json(listed)", source, &[], slice).await
    }

    /// How many of each operator's open incidents are suppressed.
    pub async fn open_suppressions(&self) -> Result<HashMap<String, i64>> {
        let sql = "SELECT operator, count(*) FROM suppressions JOIN incidents ON id = incident WHERE ended_at IS NULL GROUP BY 1";
        self.rows(sql, &[])
            .await?
            .iter()
            .map(|row| Ok((row.value("operator")?, row.value("count")?)))
            .collect()
    }

    /// Marks the operator's subscribers due. False if there is no such incident.
    pub async fn set_suppressed(&self, incident: &str, is_suppressed: bool) -> Result<bool> {
        let sql = "
            WITH found AS (SELECT id, operator FROM incidents WHERE id = $1 FOR KEY SHARE),
            added AS (INSERT INTO suppressions SELECT id FROM found WHERE $2 ON CONFLICT DO NOTHING),
            removed AS (DELETE FROM suppressions WHERE incident = $1 AND NOT $2),
            marked AS (
                UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before)) WHERE id IN (
                    SELECT id FROM destinations
                    WHERE id IN (SELECT destination FROM active_subscriptions JOIN found USING (operator))
                    ORDER BY id FOR NO KEY UPDATE
                )
            )
            TABLE found";
        Ok(!self
            .rows(sql, &[&incident, &is_suppressed])
            .await?
            .is_empty())
    }

    pub async fn list_destinations<T: DeserializeOwned>(
        &self,
        id: Option<&str>,
        slice: &Slice,
    ) -> Rows<T> {
        let source = format!(
            "SELECT timestamptz 'epoch' AS at, id AS key, id, kind, origin, failures,
                    CASE WHEN kind IN ('slack', 'teams') THEN substr(address, length(kind) + 2) END AS channel,
                    CASE WHEN suspended IS NOT NULL THEN 'suspended' WHEN failures > 0 THEN 'failing' ELSE 'active' END AS state,
                    CASE WHEN not_before > now() THEN not_before END AS retry_at,
                    coalesce(suspended, unreadable, CASE WHEN failures > 0 THEN
                        (SELECT detail FROM deliveries WHERE destination = id ORDER BY epoch DESC, step DESC LIMIT 1)
                    END) AS last_error
             FROM destinations WHERE ($4 IS NULL OR id = $4) AND {IS_IN_USE}"
        );
        self.list("to_json(listed)", &source, &[&id], slice).await
    }

    /// False if its id is in use. One that has left the file gives its id up, and passes nothing on.
    pub async fn create_destination(&self, new: &StoredDestination) -> Result<bool> {
        let mut session = self.begin().await?;
        session
            .rows(
                "SELECT pg_advisory_xact_lock(hashtext('linewatch destination ' || $1))",
                &[&new.id],
            )
            .await?;
        session
            .rows(
                &format!("DELETE FROM destinations WHERE id = $1 AND NOT {IS_IN_USE}"),
                &[&new.id],
            )
            .await?;
        let is_free = session
            .rows("SELECT FROM destinations WHERE id = $1", &[&new.id])
            .await?
            .is_empty();
        let is_created = is_free && self.put_destination(&mut session, new).await?;
        session.commit().await.map(|()| is_created)
    }

    /// False if the one with its id has another origin, kind or channel.
    pub async fn replace_destination(&self, new: &StoredDestination) -> Result<bool> {
        let mut session = self.begin().await?;
        let is_replaced = self.put_destination(&mut session, new).await?;
        session.commit().await.map(|()| is_replaced)
    }

    /// One that a file holds counts as the file's, wherever it was first made.
    pub async fn list_subscriptions<T: DeserializeOwned>(
        &self,
        id: Option<&str>,
        destination: Option<&str>,
        operator: Option<&str>,
        slice: &Slice,
    ) -> Rows<T> {
        let item = "(spec::jsonb || jsonb_build_object('id', id, 'created_at', at, 'origin', CASE WHEN EXISTS
                     (SELECT FROM declared d WHERE d.kind = 'subscription' AND d.key = id) THEN 'file' ELSE origin END))::json";
        let source = "SELECT created_at AS at, id AS key, id, origin, spec FROM active_subscriptions
                      WHERE ($4 IS NULL OR id = $4) AND ($5 IS NULL OR destination = $5) AND ($6 IS NULL OR operator = $6)";
        self.list(item, source, &[&id, &destination, &operator], slice)
            .await
    }

    pub async fn list_deliveries<T: DeserializeOwned>(
        &self,
        destination: Option<&str>,
        incident: Option<&str>,
        slice: &Slice,
    ) -> Rows<T> {
        let source = "SELECT *, concat_ws(' ', destination, epoch, step) AS key FROM deliveries
                      WHERE ($4 IS NULL OR destination = $4)
                      AND ($5 IS NULL OR ($5 = ANY(incidents) AND $5 NOT LIKE 'feed:%'))";
        // A notice about a feed is logged under its thread's key, which is no incident's id.
        let item = "json_build_object('at', at, 'destination', destination, 'kind', kind, 'outcome', outcome,
                    'detail', detail, 'operator', substring(incidents[1] FROM '^feed:(.*)$'),
                    'incidents', CASE WHEN incidents[1] LIKE 'feed:%' THEN ARRAY[]::text[] ELSE incidents END)";
        self.list(item, source, &[&destination, &incident], slice)
            .await
    }
}

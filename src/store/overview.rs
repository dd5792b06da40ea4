//! The health of the whole cluster, for the board, the metrics and `linewatch status`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use linewatch_core::commute::{Subscription, Way};
use linewatch_core::message;
use linewatch_core::polling::Health;
use tokio_postgres::Row;

use super::db::{Columns, Db, Result};
use super::feeds::{WATCHED, WITH_FEEDS, by_operator, read_shown_health, shown_health};
use super::holds::HoldStatus;

#[derive(Clone, Debug)]
pub struct OperatorStatus {
    pub id: String,
    pub name: String,
    pub health: Health,
    pub open_incidents: i64,
    pub replica: Option<i64>,
}

/// Whether messages are getting out. Cheap enough for every scrape.
#[derive(Clone, Debug)]
pub struct Totals {
    pub replicas: i64,
    /// Waiting for a replica right now, and not for a window or a retry.
    pub due: i64,
    pub due_since: Option<Timestamp>,
    pub failing: i64,
    pub suspended: i64,
    /// Those that are owed something, and wait for a hold to end.
    pub held: i64,
    pub retired: i64,
    pub unreadable_records: i64,
}

/// How sending has gone lately. It names destinations, so it is not for public pages.
#[derive(Clone, Debug)]
pub struct SendReport {
    pub sent_last_hour: i64,
    pub failed_last_hour: i64,
    /// The worst of the failing, suspended and retired ones.
    pub troubled: Vec<Trouble>,
    pub holds: Vec<HoldStatus>,
}

#[derive(Clone, Debug)]
pub struct Trouble {
    pub id: String,
    pub kind: TroubleKind,
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum TroubleKind {
    /// So many times in a row.
    Failed(i32),
    Suspended,
    Retired {
        since: Timestamp,
    },
}

/// A name in a subscription that is not known to stand for anything.
pub struct NameProblem {
    pub destination: String,
    pub operator: String,
    pub problem: String,
}

impl Db {
    /// By name. One that no file has is there for as long as a subscription follows it. Nothing
    /// keeps its incidents up to date, so none counts as open.
    pub async fn operator_statuses(&self) -> Result<Vec<OperatorStatus>> {
        let health = shown_health();
        let sql = format!(
            "SELECT {health}, name, replica,
                    (SELECT count(*) FROM incidents
                     WHERE operator = o.id AND gone_at IS NULL AND ended_at IS NULL AND id NOT IN (
                         SELECT id FROM unreadable_records WHERE kind = 'incident')) AS open
             FROM {WITH_FEEDS}
             WHERE ('operator', o.id) IN ({WATCHED}) OR (
                 SELECT true FROM subscriptions
                 WHERE (operator = o.id OR other_operators @> ARRAY[o.id]) AND origin <> 'file'
                 LIMIT 1)
             ORDER BY lower(name), o.id, f.position"
        );
        let status = |own: &[Row]| {
            let health = read_shown_health(own)?;
            let row = &own[0];
            let open = row.value("open")?;
            Ok(OperatorStatus {
                id: row.value("id")?,
                name: row.value("name")?,
                open_incidents: if health.is_unwatched { 0 } else { open },
                health,
                replica: row.value("replica")?,
            })
        };
        let rows = self.rows(&sql, &[]).await?;
        by_operator(&rows).map(status).collect()
    }

    /// Those of the file's and the API's subscriptions. People mend their own in chat.
    pub async fn name_problems(&self) -> Result<Vec<NameProblem>> {
        let sql = format!(
            "SELECT destination AS owner, id, body, resolved FROM subscriptions
             WHERE origin = 'api' OR ('subscription', content_key) IN ({WATCHED})
             ORDER BY destination, created_at"
        );
        let mut subscriptions = Vec::new();
        for row in self.rows(&sql, &[]).await? {
            subscriptions.extend(self.read_subscription(&row).await?);
        }
        let mut by_operator: BTreeMap<&String, Vec<_>> = BTreeMap::new();
        for subscription in &subscriptions {
            for (index, leg) in subscription.spec.legs.iter().enumerate() {
                let legs = by_operator.entry(&leg.operator).or_default();
                legs.push((subscription, index));
            }
        }
        let mut problems = Vec::new();
        // One operator at a time, since all their timetables may not fit in memory.
        for (operator, legs) in by_operator {
            let world = self.load_world(vec![operator.clone()]).await?;
            let Some(view) = world.get(operator) else {
                continue;
            };
            for (Subscription { spec, resolved, .. }, index) in legs {
                let resolved = resolved.get(index).cloned().unwrap_or_default();
                let filter = view.filter(&spec.legs[index], Way::Out, resolved);
                for problem in message::name_problems(&filter) {
                    problems.push(NameProblem {
                        destination: spec.destination.clone(),
                        operator: operator.clone(),
                        problem,
                    });
                }
            }
        }
        Ok(problems)
    }

    pub async fn totals(&self) -> Result<Totals> {
        let sql = format!(
            "SELECT count(*) FILTER (WHERE due_at <= now() AND state = 'active') AS due,
                    min(due_at) FILTER (WHERE due_at <= now() AND state = 'active') AS due_since,
                    count(*) FILTER (WHERE failures > 0 AND state = 'active') AS failing,
                    count(*) FILTER (WHERE state = 'suspended') AS suspended,
                    count(*) FILTER (WHERE state = 'held' AND (due_at <= now() OR replica IS NOT NULL))
                        AS held,
                    count(*) FILTER (WHERE state = 'retired') AS retired,
                    (SELECT count(*) FROM replicas WHERE expires_at > now()) AS replicas,
                    (SELECT count(*) FROM unreadable_records) AS unreadable_records
             FROM destinations, LATERAL (
                 SELECT CASE WHEN retired_with IS NOT NULL THEN 'retired'
                             WHEN suspended IS NOT NULL THEN 'suspended'
                             WHEN held_by IN (SELECT id FROM holds) THEN 'held'
                             ELSE 'active' END) AS own (state)
             WHERE (failures > 0 OR state <> 'active' OR due_at <= now())
               AND (origin <> 'file' OR ('destination', id) IN ({WATCHED}))"
        );
        let row = self.row(&sql, &[]).await?;
        Ok(Totals {
            replicas: row.value("replicas")?,
            due: row.value("due")?,
            due_since: row.value("due_since")?,
            failing: row.value("failing")?,
            suspended: row.value("suspended")?,
            held: row.value("held")?,
            retired: row.value("retired")?,
            unreadable_records: row.value("unreadable_records")?,
        })
    }

    pub async fn send_report(&self) -> Result<SendReport> {
        let sql = "SELECT count(*) FILTER (WHERE outcome = 'sent') AS sent,
                          count(*) FILTER (WHERE outcome <> 'sent') AS failed
                   FROM deliveries WHERE at > now() - interval '1 hour'";
        let counts = self.row(sql, &[]).await?;
        let sql = format!(
            "SELECT id, suspended IS NOT NULL AS is_suspended, failures,
                    CASE WHEN retired_with IS NOT NULL THEN presence_changed_at END AS retired_at,
                    coalesce(retired_cause, suspended, unreadable, (
                        SELECT detail FROM deliveries WHERE destination = id
                        ORDER BY epoch DESC, step DESC LIMIT 1)) AS cause
             FROM destinations
             WHERE (failures > 0 OR suspended IS NOT NULL OR retired_with IS NOT NULL)
               AND (origin <> 'file' OR ('destination', id) IN ({WATCHED}))
             ORDER BY retired_with NULLS FIRST, is_suspended DESC, failures DESC, id LIMIT 20"
        );
        let trouble = |row: &Row| {
            let kind = match row.value("retired_at")? {
                Some(since) => TroubleKind::Retired { since },
                None if row.value("is_suspended")? => TroubleKind::Suspended,
                None => TroubleKind::Failed(row.value("failures")?),
            };
            Ok(Trouble {
                id: row.value("id")?,
                kind,
                cause: row.value("cause")?,
            })
        };
        Ok(SendReport {
            sent_last_hour: counts.value("sent")?,
            failed_last_hour: counts.value("failed")?,
            holds: self.holds().await?,
            troubled: self
                .rows(&sql, &[])
                .await?
                .iter()
                .map(trouble)
                .collect::<Result<_>>()?,
        })
    }
}

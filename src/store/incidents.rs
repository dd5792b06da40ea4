//! An operator's ledger: loading it, and storing what a snapshot changed.
//!
//! After a restore from a backup, the next snapshot is compared with the restored ledger. So an
//! unchanged incident is not told again, a changed or ended one is told in its thread, and one that
//! began since is told as new, under a new id. `revision` goes back, and may then stand for another
//! text.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::{HealthReport, Incidents, Lease, StoreError, VersionedLedger};
use linewatch_core::incident::{Changes, Incident, Ledger, REOPEN_WITHIN};
use linewatch_core::message::HistoryLine;
use linewatch_core::transit::FeedId;
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Param, Result, call_sql};
use super::records::{self, Envelope};
use super::unreadable::{INCIDENT, read_or_start_afresh};
use super::{feeds, prune, staff_only};

/// Incidents in one statement. A connection's buffers keep the size of the largest that it has
/// sent.
const CHUNK: usize = 32;

#[async_trait(?Send)]
impl Incidents for Db {
    async fn load_ledger(&self, lease: &Lease, now: Timestamp) -> Result<VersionedLedger> {
        let operator = &lease.operator;
        // The version is read first. If a write slips in after it, the next save is refused.
        let sql = "SELECT version, vocabulary, seen_routes, f.id AS feed, clock
                   FROM operators o JOIN feeds f ON f.operator = o.id
                   WHERE o.id = $1 AND epoch = $2";
        let feeds = self.rows(sql, &[operator, &lease.epoch]).await?;
        let first = feeds.first().ok_or(StoreError::Fenced)?;
        let mut ledger = Ledger::new(operator);
        ledger.vocabulary =
            Arc::new(read_or_start_afresh(first, "vocabulary", operator).unwrap_or_default());
        ledger.seen_routes = BTreeSet::from_iter(first.value::<Vec<String>>("seen_routes")?);
        for feed in &feeds {
            let clock = read_or_start_afresh(feed, "clock", operator).unwrap_or_default();
            ledger.clocks.insert(FeedId(feed.value("feed")?), clock);
        }
        let sql = format!(
            "SELECT {INCIDENT} FROM incidents
             WHERE operator = $1 AND (gone_at IS NULL OR gone_at >= $2)"
        );
        let rows = self.rows(&sql, &[operator, &(now - REOPEN_WITHIN)]).await?;
        for incident in self.read_incidents(rows).await? {
            ledger.incidents.insert(incident.id.clone(), incident);
        }
        Ok(VersionedLedger {
            ledger,
            version: first.value("version")?,
        })
    }

    async fn save_changes(
        &self,
        lease: &Lease,
        version: i64,
        changes: &Changes,
        interests: &[String],
    ) -> Result<bool> {
        let (early, last) = changes
            .incidents
            .split_at(changes.incidents.len().saturating_sub(CHUNK));
        let last = IncidentColumns::new(last);
        let events: Vec<HistoryLine> = changes.events.iter().map(HistoryLine::from).collect();
        let new_routes = changes.new_routes.iter().map(String::as_str);
        // PostgreSQL's text cannot hold a NUL.
        let new_routes: Vec<&str> = new_routes
            .filter(|id| changes.keeps_new_routes && !id.contains('\0'))
            .collect();
        let of_the_poll: [&dyn Param; 10] = [
            &self.lock_ms(),
            &lease.operator,
            &version,
            &lease.epoch,
            &changes.feed.0,
            &Json(records::wrap(&changes.clock)),
            &changes.vocabulary.as_deref().map(records::wrap).map(Json),
            &new_routes,
            &interests,
            &Json(events),
        ];
        let params = [&of_the_poll[..], &last.params()].concat();
        let unless_fenced = |row: Row| {
            row.value::<Option<bool>>("result")?
                .ok_or(StoreError::Fenced)
        };
        if early.is_empty() && changes.erased.is_empty() {
            return unless_fenced(self.call("save_changes", &params).await?);
        }

        // Too much for one statement. If the last is fenced, the others are rolled back with it.
        let mut session = self.begin().await?;
        let lock = "SELECT FROM operators WHERE id = $1 FOR NO KEY UPDATE";
        session.execute(lock, &[&lease.operator]).await?;
        if !changes.erased.is_empty() {
            staff_only::erase(&mut session, &lease.operator, &changes.erased).await?;
        }
        for chunk in early.chunks(CHUNK) {
            let owner: [&dyn Param; 2] = [&lease.operator, &(version + 1)];
            let columns = IncidentColumns::new(chunk);
            let params = [&owner[..], &columns.params()].concat();
            session
                .execute(&call_sql("save_incidents", &params), &params)
                .await?;
        }
        let saved = session
            .row(&call_sql("save_changes", &params), &params)
            .await?;
        let is_followed = unless_fenced(saved)?;
        session.commit().await?;
        Ok(is_followed)
    }

    async fn save_health(&self, reports: &[HealthReport]) -> Result<()> {
        feeds::save_health(self, reports).await
    }

    async fn prune(&self, before: Timestamp) -> Result<bool> {
        prune::one_batch(self, before).await
    }
}

/// The arrays that the routine `save_incidents` takes.
#[derive(Default)]
struct IncidentColumns<'a> {
    ids: Vec<&'a str>,
    opened: Vec<Option<Timestamp>>,
    ended: Vec<Option<Timestamp>>,
    gone: Vec<Option<Timestamp>>,
    alert_id_lines: Vec<String>,
    bodies: Vec<Option<Json<Envelope<'a, Incident>>>>,
}

impl<'a> IncidentColumns<'a> {
    fn new(incidents: &'a [Arc<Incident>]) -> Self {
        let mut columns = Self::default();
        for incident in incidents {
            let alert_ids: Vec<&str> = incident.alerts.iter().flat_map(|it| it.ids()).collect();
            columns.ids.push(&incident.id);
            columns.opened.push(Some(incident.opened_at));
            columns.ended.push(incident.ended_at);
            columns.gone.push(incident.gone_at());
            // PostgreSQL's text cannot hold a NUL.
            columns
                .alert_id_lines
                .push(alert_ids.join("\n").replace('\0', " "));
            columns.bodies.push(Some(Json(records::wrap(incident))));
        }
        columns
    }

    fn params(&self) -> [&dyn Param; 6] {
        [
            &self.ids,
            &self.opened,
            &self.ended,
            &self.gone,
            &self.alert_id_lines,
            &self.bodies,
        ]
    }
}

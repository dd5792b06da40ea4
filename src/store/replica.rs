//! This process as one of a cluster: its heartbeat, and the operators that it owns.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use linewatch_actors::ports::{
    Grant, Lease, Leases, OperatorSettings, StoreError, heartbeat_period,
};
use linewatch_core::polling::Health;
use linewatch_core::transit::FeedId;
use tokio::sync::watch;
use tokio_postgres::Row;

use super::balance::{announce_unowned, lock_cluster, rebalance, try_lock_cluster};
use super::db::{Columns, Db, Param, Result, Session, column};
use super::declare::{Connect, Declaration};
use super::feeds::{HEALTH, WITH_FEEDS, by_operator, list_feeds, read_health};
use super::migrate::KNOWN_VERSION;
use super::renames;
use super::shared_recipients::{regroup_all, regroup_linked};
use super::{aliases, demand};
use crate::config::{Config, OperatorConfig};

pub struct Replica {
    pub(super) db: Db,
    pub(super) connect: Box<dyn Connect>,
    /// A connection of its own, so that a heartbeat never queues behind other work.
    heartbeat_db: Db,
    configs: watch::Receiver<Arc<Config>>,
    /// No other process can be using the database, so any replica in it has died.
    is_alone: bool,
    membership: RefCell<Option<Rc<Membership>>>,
    /// A reloaded configuration that clashes with what is stored, and is not tried again.
    refused: RefCell<Weak<Config>>,
    heartbeat_failed_at: Cell<Option<Instant>>,
    cannot_write: Cell<bool>,
    demand_tended_at: Cell<Instant>,
    /// The value of our row's `roster` when we last gave out leases. It rises when they change.
    roster: Cell<Option<i64>>,
    /// By operator.
    granted: RefCell<HashMap<String, Granted>>,
}

/// The settings that were last given out, and what they were made from.
struct Granted {
    config: Arc<OperatorConfig>,
    settings: Arc<OperatorSettings>,
}

pub struct Membership {
    /// Of our row in `replicas`.
    pub id: i64,
    pub declaration: Declaration,
}

struct Heartbeat {
    roster: i64,
    sees_expired_replicas: bool,
}

#[async_trait(?Send)]
impl Leases for Replica {
    async fn renew(&self) -> Result<Option<Vec<Grant>>> {
        let mut config = self.configs.borrow().clone();
        let Ok(member) = self.membership() else {
            self.db.migrate().await?;
            self.join(config, None).await?;
            return self.grants(None).await;
        };
        if self.refused.borrow().ptr_eq(&Arc::downgrade(&config)) {
            config = member.declaration.config.clone();
        }
        let heartbeat = self.heartbeat(member.id).await;
        if heartbeat.is_err() {
            self.heartbeat_failed_at.set(Some(Instant::now()));
        }
        let Some(heartbeat) = heartbeat? else {
            // The database may have been upgraded or restored meanwhile.
            if let Err(error) = self.db.migrate().await {
                self.membership.take();
                return Err(error);
            }
            tracing::warn!("this replica was taken for dead, and joins again");
            self.join(config, None).await?;
            return self.grants(None).await;
        };
        // After an outage every heartbeat is late, so the others get one lease to send theirs.
        let failed_at = self.heartbeat_failed_at.get();
        let outage_is_over = failed_at.is_none_or(|at| at.elapsed() > self.db.lease);
        if member.declaration.has_aliases {
            let take_over = self.take_over_ids(&member.declaration.digest);
            self.with_heartbeats(member.id, take_over).await?;
        }
        if config.catalog.on_demand && self.demand_tended_at.get().elapsed() >= self.tend_every() {
            self.with_heartbeats(member.id, self.tend_demand(&config))
                .await?;
        }
        if !Arc::ptr_eq(&member.declaration.config, &config) {
            self.with_heartbeats(member.id, self.reload(config, member.id))
                .await?;
        } else if heartbeat.sees_expired_replicas && outage_is_over {
            self.with_heartbeats(member.id, self.remove_expired(member.id))
                .await?;
        } else if self.roster.get() == Some(heartbeat.roster) {
            return Ok(None);
        }
        let declaration = &self.membership()?.declaration;
        if renames::has_lost_an_id(&self.db, &declaration.digest).await? {
            tracing::warn!("a file that renamed this one's ids has gone, so they start afresh");
            let join = self.join(declaration.config.clone(), Some(member.id));
            self.with_heartbeats(member.id, join).await?;
        }
        self.grants(Some(heartbeat.roster)).await
    }

    async fn hand_over_operators(&self) -> Result<()> {
        let mut session = self.db.begin().await?;
        lock_cluster(&mut session).await?;
        // No file has this digest, so no operator can stay here or come back.
        let sql = "UPDATE replicas SET config = 'draining'
                   WHERE id = $1 AND EXISTS (SELECT FROM replicas WHERE id <> $1)";
        session.execute(sql, &[&self.membership()?.id]).await?;
        rebalance(&mut session).await?;
        session.commit().await
    }

    async fn leave(&self) -> Result<()> {
        let Some(member) = self.membership.take() else {
            return Ok(());
        };
        let mut session = self.db.begin().await?;
        lock_cluster(&mut session).await?;
        remove_replicas(&mut session, "id = $1", member.id).await?;
        regroup_linked(&mut session).await?;
        rebalance(&mut session).await?;
        session.commit().await
    }
}

impl Replica {
    pub fn new(
        db: Db,
        configs: watch::Receiver<Arc<Config>>,
        connect: Box<dyn Connect>,
        is_alone: bool,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            heartbeat_db: db.with_own_connection()?,
            db,
            connect,
            configs,
            is_alone,
            membership: RefCell::default(),
            refused: RefCell::default(),
            heartbeat_failed_at: Cell::default(),
            cannot_write: Cell::default(),
            demand_tended_at: Cell::new(Instant::now()),
            roster: Cell::default(),
            granted: RefCell::default(),
        })
    }

    pub(super) fn membership(&self) -> Result<Rc<Membership>> {
        let membership = self.membership.borrow().clone();
        membership.ok_or_else(|| StoreError::Unavailable("this replica has not joined yet".into()))
    }

    /// It takes one heartbeat to notice that a replica has died, and one for its successor to hear
    /// of its new leases. Both must fit in the lease.
    fn seconds_to_live(&self) -> f64 {
        (self.db.lease - 2 * heartbeat_period(self.db.lease)).as_secs_f64()
    }

    /// `None` if our row has been removed, or the schema is now too new for us.
    async fn heartbeat(&self, id: i64) -> Result<Option<Heartbeat>> {
        let sql = "
            UPDATE replicas SET expires_at = clock_timestamp() + make_interval(secs => $2),
                                write_error = $4, write_error_since = $5
            WHERE id = $1 AND NOT EXISTS (SELECT FROM migrations WHERE oldest_reader > $3)
            RETURNING roster,
                EXISTS (SELECT FROM replicas WHERE id <> $1 AND expires_at < now())
                    AS sees_expired";
        let seconds = self.seconds_to_live();
        let error = self.db.write_error();
        let message = error.as_ref().map(|it| it.message.as_str());
        self.log_write_error(message);
        let since = error.as_ref().map(|it| it.since);
        let params: [&dyn Param; 5] = [&id, &seconds, &KNOWN_VERSION, &message, &since];
        let Some(row) = self.heartbeat_db.optional_row(sql, &params).await? else {
            return Ok(None);
        };
        Ok(Some(Heartbeat {
            roster: row.value("roster")?,
            sees_expired_replicas: row.value("sees_expired")?,
        }))
    }

    /// Once when it begins, and once when it ends.
    fn log_write_error(&self, cause: Option<&str>) {
        match (self.cannot_write.replace(cause.is_some()), cause) {
            (false, Some(cause)) => tracing::error!(
                %cause,
                "the database refuses writes, so alerts wait; trying again until it takes them"
            ),
            (true, None) => tracing::info!("the database no longer refuses writes"),
            _ => {}
        }
    }

    /// For work that may take longer than the lease.
    async fn with_heartbeats(&self, id: i64, work: impl Future<Output = Result<()>>) -> Result<()> {
        let heartbeats = async {
            loop {
                tokio::time::sleep(heartbeat_period(self.db.lease)).await;
                let _ = self.heartbeat(id).await;
            }
        };
        tokio::select! {
            outcome = work => outcome,
            never = heartbeats => never,
        }
    }

    /// Declares the configuration, as a new replica or as the one with `known_id`.
    async fn join(&self, config: Arc<Config>, known_id: Option<i64>) -> Result<()> {
        self.roster.set(None);
        let mut session = self.db.begin_allowing(Duration::from_secs(60)).await?;
        lock_cluster(&mut session).await?;
        if self.is_alone && known_id.is_none() {
            remove_replicas(&mut session, "id <> $1", 0).await?;
        }
        let member = self.membership().ok();
        let previous = member.as_ref().map(|member| &*member.declaration.config);
        let declaration = Declaration::write(config, previous, known_id, &mut session).await?;
        let expiry = "clock_timestamp() + make_interval(secs => $2)";
        let sql = match known_id {
            None => format!(
                "INSERT INTO replicas (config, expires_at) SELECT $1, {expiry} RETURNING id"
            ),
            Some(_) => format!(
                "UPDATE replicas SET config = $1, expires_at = {expiry} WHERE id = $3 RETURNING id"
            ),
        };
        let seconds = self.seconds_to_live();
        let rows = session
            .rows(
                &sql,
                &[&declaration.digest, &seconds, &known_id.unwrap_or_default()],
            )
            .await?;
        let id = rows.first().ok_or(StoreError::Fenced)?.value("id")?;
        self.db.fill_in_recipients(&mut session).await?;
        aliases::take_over(&mut session, &declaration.digest).await?;
        regroup_all(&mut session).await?;
        demand::tend(&mut session, &declaration.config).await?;
        demand::rewrite_running(&mut session, &declaration.config).await?;
        rebalance(&mut session).await?;
        announce_unowned(&mut session, id).await?;
        session.commit().await?;
        self.demand_tended_at.set(Instant::now());
        self.membership
            .replace(Some(Rc::new(Membership { id, declaration })));
        Ok(())
    }

    async fn reload(&self, config: Arc<Config>, id: i64) -> Result<()> {
        match self.join(config.clone(), Some(id)).await {
            Err(StoreError::Misconfigured(error)) => {
                tracing::error!(%error, "keeping the previous configuration");
                self.refused.replace(Arc::downgrade(&config));
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// A rollout ends when the last replica with the old file goes, and then its ids are free.
    async fn take_over_ids(&self, config: &str) -> Result<()> {
        if !self.heartbeat_db.has_alias_to_take_over(config).await? {
            return Ok(());
        }
        let mut session = self.db.begin().await?;
        if try_lock_cluster(&mut session).await? {
            aliases::take_over(&mut session, config).await?;
            regroup_all(&mut session).await?;
        }
        session.commit().await
    }

    fn tend_every(&self) -> Duration {
        (self.db.lease * 2).min(Duration::from_secs(60))
    }

    async fn tend_demand(&self, config: &Config) -> Result<()> {
        self.demand_tended_at.set(Instant::now());
        let mut session = self.db.begin().await?;
        if try_lock_cluster(&mut session).await? && demand::tend(&mut session, config).await? {
            rebalance(&mut session).await?;
        }
        session.commit().await
    }

    async fn remove_expired(&self, own_id: i64) -> Result<()> {
        let mut session = self.db.begin().await?;
        // Whoever holds the lock may be doing just this. If not, the next heartbeat tries again.
        if try_lock_cluster(&mut session).await? {
            remove_replicas(&mut session, "id <> $1 AND expires_at < now()", own_id).await?;
            regroup_linked(&mut session).await?;
            rebalance(&mut session).await?;
        }
        session.commit().await
    }

    /// `roster` was read before the leases are, so a change in between is seen at the next
    /// heartbeat.
    async fn grants(&self, roster: Option<i64>) -> Result<Option<Vec<Grant>>> {
        let member = self.membership()?;
        let sql = format!(
            "SELECT {HEALTH}, epoch, poll_requests,
                    o.id IN (SELECT operator FROM trip_demand WHERE until > now()) AS trips_asked
             FROM {WITH_FEEDS} WHERE replica = $1 ORDER BY o.id, f.position"
        );
        let rows = self.heartbeat_db.rows(&sql, &[&member.id]).await?;
        let operators = member.declaration.config.operators.iter();
        let configs: HashMap<&String, _> = operators.map(|each| (&each.id, each)).collect();
        let mut grants = Vec::new();
        for own in by_operator(&rows) {
            let row = &own[0];
            let operator: String = row.value("id")?;
            let on_demand = || member.declaration.config.on_demand(&operator)?.ok();
            if let Some(config) = configs.get(&operator).copied().cloned().or_else(on_demand) {
                let epoch = row.value("epoch")?;
                let lease = Lease { operator, epoch };
                grants.push(Grant {
                    health: self.health_of_feeds(&lease, &config, own).await?,
                    lease,
                    settings: self.settings_of(&config),
                    poll_requests: row.value("poll_requests")?,
                    trips_are_asked_for: row.value("trips_asked")?,
                });
            }
        }
        let leased = HashSet::<&String>::from_iter(grants.iter().map(|it| &it.lease.operator));
        self.granted
            .borrow_mut()
            .retain(|id, _| leased.contains(id));
        self.roster.set(roster);
        Ok(Some(grants))
    }

    /// First makes the operator's `rows` of feeds those of its configuration.
    async fn health_of_feeds(
        &self,
        lease: &Lease,
        config: &OperatorConfig,
        rows: &[Row],
    ) -> Result<BTreeMap<FeedId, Health>> {
        let stored: Vec<_> = rows.iter().map(read_health).collect::<Result<_>>()?;
        let ids = config.feed_ids();
        if stored.iter().map(|(id, _)| id).eq(&ids) {
            return Ok(stored.into_iter().collect());
        }
        list_feeds(&self.heartbeat_db, lease, &ids).await?;
        let sql = format!("SELECT {HEALTH} FROM {WITH_FEEDS} WHERE o.id = $1");
        let rows = self.heartbeat_db.rows(&sql, &[&lease.operator]).await?;
        rows.iter().map(read_health).collect()
    }

    /// The same `Arc` as last time if nothing has changed, so that the operator is not restarted.
    fn settings_of(&self, config: &Arc<OperatorConfig>) -> Arc<OperatorSettings> {
        let mut granted = self.granted.borrow_mut();
        if let Some(last) = granted
            .get(&config.id)
            .filter(|last| last.config == *config)
        {
            return last.settings.clone();
        }
        let settings = Arc::new(self.connect.operator(config));
        granted.insert(
            config.id.clone(),
            Granted {
                config: config.clone(),
                settings: settings.clone(),
            },
        );
        settings
    }
}

/// Frees their destinations in a second statement, which sees any claim that the first waited for.
async fn remove_replicas(session: &mut Session, condition: &str, id: i64) -> Result<()> {
    let sql = format!("DELETE FROM replicas WHERE {condition} RETURNING id");
    let removed: Vec<i64> = column(&session.rows(&sql, &[&id]).await?, "id")?;
    let sql = "
        UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
        WHERE id IN (SELECT id FROM destinations WHERE replica = ANY($1)
                     ORDER BY id FOR NO KEY UPDATE)";
    session.execute(sql, &[&removed]).await?;
    // The others may have to declare again what a removed replica's file had renamed.
    session
        .execute("UPDATE replicas SET roster = roster + 1", &[])
        .await
}

impl Db {
    /// Has the operator's owner poll it at its next heartbeat. False if nobody owns it.
    pub async fn request_poll(&self, operator: &str) -> Result<bool> {
        let sql = "
            WITH asked AS (
                UPDATE operators SET poll_requests = poll_requests + 1 WHERE id = $1
                RETURNING replica
            )
            UPDATE replicas SET roster = roster + 1 WHERE id IN (TABLE asked) RETURNING id";
        self.has_rows(sql, &[&operator]).await
    }
}

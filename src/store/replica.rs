//! This process as one of a cluster: its heartbeat, and the operators that it owns.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::db::{Columns, Result, Session, column};
use super::declare::Declaration;
use super::world::WorldCache;
use super::{Db, Health, StoreError};
use crate::config::Config;

/// The right to write one operator's incidents. It is void once the epoch has moved on.
#[derive(Clone, Debug, PartialEq)]
pub struct Lease {
    pub operator: String,
    pub epoch: i64,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub lease: Lease,
    /// As the last owner left it.
    pub health: Health,
}

pub struct Replica {
    pub db: Db,
    heartbeat: Db,
    /// No other process can be using the database, so whatever is in it has been left behind.
    is_alone: bool,
    membership: RefCell<Option<(i64, Rc<Declaration>)>>,
    failed_at: Cell<Option<Instant>>,
    /// Our leases may differ from the last list that we gave out.
    has_moved: Cell<bool>,
    pub(super) world: WorldCache,
}

impl Replica {
    pub fn new(db: Db, is_alone: bool) -> anyhow::Result<Self> {
        Ok(Self {
            heartbeat: db.dedicated()?,
            db,
            is_alone,
            membership: RefCell::default(),
            failed_at: Cell::default(),
            has_moved: Cell::default(),
            world: WorldCache::default(),
        })
    }

    pub(super) fn membership(&self) -> Result<(i64, Rc<Declaration>)> {
        self.membership
            .borrow()
            .clone()
            .ok_or_else(|| StoreError::Unavailable("this replica has not joined yet".into()))
    }

    /// Joins if need be, and beats once. Returns all of our leases whenever they may have changed.
    pub async fn renew(&self, config: &Arc<Config>) -> Result<Option<Vec<Grant>>> {
        let outcome = self.try_renew(config).await;
        if outcome.is_err() && self.membership().is_ok() {
            self.failed_at.set(Some(Instant::now()));
        }
        outcome
    }

    async fn try_renew(&self, config: &Arc<Config>) -> Result<Option<Vec<Grant>>> {
        let mut has_chores = true;
        if let Ok((id, declaration)) = self.membership() {
            let rows = self.heartbeat.rows(BEAT, &[&id, &self.db.lease.as_secs_f64()]).await?;
            match rows.first() {
                None => {
                    tracing::warn!("this replica was taken for dead, and joins again");
                    self.join(config, None).await?;
                }
                Some(_) if !Arc::ptr_eq(&declaration.config, config) => self.redeclare(config, id).await?,
                Some(row) => has_chores = row.value("has_chores")?,
            }
        } else {
            self.db.migrate().await?;
            self.join(config, None).await?;
        }
        if has_chores {
            self.has_moved.set(true);
            self.take_up_slack().await?;
        }
        if !self.has_moved.get() {
            return Ok(None);
        }
        let grants = self.grants().await?;
        self.has_moved.set(false);
        Ok(Some(grants))
    }

    /// A large file takes a while to write, and the heart must go on beating meanwhile.
    async fn redeclare(&self, config: &Arc<Config>, id: i64) -> Result<()> {
        let beat = async {
            loop {
                tokio::time::sleep(self.db.lease / 5).await;
                let _ = self.heartbeat.rows(BEAT, &[&id, &self.db.lease.as_secs_f64()]).await;
            }
        };
        tokio::select! {
            outcome = self.join(config, Some(id)) => outcome,
            never = beat => never,
        }
    }

    async fn join(&self, config: &Arc<Config>, known_id: Option<i64>) -> Result<()> {
        self.has_moved.set(true);
        let declaration = Declaration::new(config.clone());
        let lease = self.db.lease.as_secs_f64();
        let mut session = self.db.begin_allowing(Duration::from_secs(60)).await?;
        if self.is_alone && known_id.is_none() {
            let rows = session.rows("DELETE FROM replicas RETURNING id", &[]).await?;
            free_what_was_held(&mut session, column(&rows, "id")?).await?;
        }
        declaration.write(&mut session).await?;
        let rows = match known_id {
            None => session.rows(JOIN, &[&declaration.digest, &lease]).await?,
            Some(id) => session.rows(REDECLARE, &[&declaration.digest, &lease, &id]).await?,
        };
        let id = rows.first().ok_or(StoreError::Fenced)?.value("id")?;
        session.commit().await?;
        self.membership.replace(Some((id, Rc::new(declaration))));
        Ok(())
    }

    /// Buries dead replicas, and takes the operators that nobody owns.
    async fn take_up_slack(&self) -> Result<()> {
        let (id, declaration) = self.membership()?;
        let mut session = self.heartbeat.begin().await?;
        // After an outage every heartbeat is late. The others get one lease to show that they are alive.
        if self.failed_at.get().is_none_or(|at| at.elapsed() > self.db.lease) {
            let rows = session.rows(BURY, &[&id]).await?;
            free_what_was_held(&mut session, column(&rows, "id")?).await?;
        }
        session.rows(ADOPT, &[&id, &declaration.digest]).await?;
        session.commit().await
    }

    async fn grants(&self) -> Result<Vec<Grant>> {
        let sql = "SELECT id, epoch, health FROM operators WHERE replica = $1 ORDER BY id";
        let rows = self.heartbeat.rows(sql, &[&self.membership()?.0]).await?;
        let grant = |row: &tokio_postgres::Row| {
            Ok(Grant {
                lease: Lease { operator: row.value("id")?, epoch: row.value("epoch")? },
                health: row.json("health")?,
            })
        };
        rows.iter().map(grant).collect()
    }

    /// Hands everything over at once, so that nobody waits out the lease.
    pub async fn leave(&self) -> Result<()> {
        let Some((id, _)) = self.membership.take() else {
            return Ok(());
        };
        let mut session = self.db.begin().await?;
        session.rows("DELETE FROM replicas WHERE id = $1", &[&id]).await?;
        free_what_was_held(&mut session, vec![id]).await?;
        session.commit().await
    }
}

async fn free_what_was_held(session: &mut Session, replicas: Vec<i64>) -> Result<()> {
    if replicas.is_empty() {
        return Ok(());
    }
    let sql = "
        WITH freed AS (UPDATE operators SET replica = NULL, epoch = epoch + 1 WHERE replica = ANY($1))
        UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
        WHERE id IN (SELECT id FROM destinations WHERE replica = ANY($1) ORDER BY id FOR NO KEY UPDATE)";
    session.rows(sql, &[&replicas]).await.map(drop)
}

const BEAT: &str = "
    UPDATE replicas me SET expires_at = now() + make_interval(secs => $2) WHERE id = $1
    RETURNING EXISTS (SELECT FROM replicas WHERE id <> $1 AND expires_at < now())
           OR EXISTS (SELECT FROM operators o JOIN declarations ON (kind, key, config) = ('operator', o.id, me.config)
                      WHERE o.replica IS NULL) AS has_chores";

const JOIN: &str =
    "INSERT INTO replicas (config, expires_at) VALUES ($1, clock_timestamp() + make_interval(secs => $2)) RETURNING id";

const REDECLARE: &str = "
    WITH dropped AS (
        UPDATE operators o SET replica = NULL, epoch = epoch + 1
        WHERE replica = $3 AND NOT EXISTS (SELECT FROM declarations WHERE (kind, key, config) = ('operator', o.id, $1))
    )
    UPDATE replicas SET config = $1, expires_at = clock_timestamp() + make_interval(secs => $2) WHERE id = $3 RETURNING id";

const BURY: &str = "
    DELETE FROM replicas
    WHERE id IN (SELECT id FROM replicas WHERE id <> $1 AND expires_at < now() FOR UPDATE SKIP LOCKED) RETURNING id";

/// The lock on our own row keeps a burial from slipping in between.
const ADOPT: &str = "
    UPDATE operators SET replica = $1, epoch = epoch + 1
    WHERE EXISTS (SELECT FROM replicas WHERE id = $1 FOR KEY SHARE) AND id IN (
        SELECT id FROM operators o JOIN declarations ON (kind, key, config) = ('operator', o.id, $2)
        WHERE replica IS NULL FOR NO KEY UPDATE OF o SKIP LOCKED)";

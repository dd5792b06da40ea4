//! This process as one of a cluster: its heartbeat, and the operators that it owns.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::balance::rebalance;
use super::db::{Columns, Result, Session};
use super::declare::{Declaration, LOCK, TRY_LOCK};
use super::migrate::KNOWN_VERSION;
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
    /// Rises each time that an administrator asks for a poll.
    pub poll_requests: i64,
}

pub fn beat_period(lease: Duration) -> Duration {
    (lease / 6).min(Duration::from_secs(2))
}

pub struct Replica {
    pub db: Db,
    heartbeat: Db,
    /// No other process can be using the database, so whatever is in it has been left behind.
    is_alone: bool,
    membership: RefCell<Option<(i64, Rc<Declaration>)>>,
    failed_at: Cell<Option<Instant>>,
    /// The roster that we last gave out leases for.
    roster: Cell<Option<i64>>,
    pub(super) world: WorldCache,
}

struct Beat {
    roster: i64,
    sees_dead: bool,
}

impl Replica {
    pub fn new(db: Db, is_alone: bool) -> anyhow::Result<Self> {
        Ok(Self {
            heartbeat: db.dedicated()?,
            db,
            is_alone,
            membership: RefCell::default(),
            failed_at: Cell::default(),
            roster: Cell::default(),
            world: WorldCache::default(),
        })
    }

    pub(super) fn membership(&self) -> Result<(i64, Rc<Declaration>)> {
        self.membership
            .borrow()
            .clone()
            .ok_or_else(|| StoreError::Unavailable("this replica has not joined yet".into()))
    }

    /// Joins if need be, and beats. Returns all of our leases whenever they may have changed.
    pub async fn renew(&self, config: &Arc<Config>) -> Result<Option<Vec<Grant>>> {
        let Ok((id, declaration)) = self.membership() else {
            self.db.migrate().await?;
            self.join(config, None).await?;
            return self.grants(None).await;
        };
        let Some(beat) = self
            .beat(id)
            .await
            .inspect_err(|_| self.failed_at.set(Some(Instant::now())))?
        else {
            // The database may have been upgraded or restored meanwhile.
            if let Err(error) = self.db.migrate().await {
                self.membership.take();
                return Err(error);
            }
            tracing::warn!("this replica was taken for dead, and joins again");
            self.join(config, None).await?;
            return self.grants(None).await;
        };
        // After an outage every heartbeat is late. The others get one lease to show that they are alive.
        let may_bury = self
            .failed_at
            .get()
            .is_none_or(|at| at.elapsed() > self.db.lease);
        if !Arc::ptr_eq(&declaration.config, config) {
            self.while_beating(id, self.join(config, Some(id))).await?;
        } else if beat.sees_dead && may_bury {
            self.while_beating(id, self.bury(id)).await?;
        } else if self.roster.get() == Some(beat.roster) {
            return Ok(None);
        }
        self.grants(Some(beat.roster)).await
    }

    /// It takes one beat to notice a death and one to hear of the inheritance, and both must fit in the lease.
    fn seconds_to_live(&self) -> f64 {
        (self.db.lease - 2 * beat_period(self.db.lease)).as_secs_f64()
    }

    /// `None` if we have been buried, or the schema has left us behind.
    async fn beat(&self, id: i64) -> Result<Option<Beat>> {
        let sql = "UPDATE replicas SET expires_at = clock_timestamp() + make_interval(secs => $2)
                   WHERE id = $1 AND NOT EXISTS (SELECT FROM migrations WHERE oldest_reader > $3)
                   RETURNING roster, EXISTS (SELECT FROM replicas WHERE id <> $1 AND expires_at < now()) AS sees_dead";
        let rows = self
            .heartbeat
            .rows(sql, &[&id, &self.seconds_to_live(), &KNOWN_VERSION])
            .await?;
        rows.first()
            .map(|row| {
                Ok(Beat {
                    roster: row.value("roster")?,
                    sees_dead: row.value("sees_dead")?,
                })
            })
            .transpose()
    }

    async fn while_beating(&self, id: i64, work: impl Future<Output = Result<()>>) -> Result<()> {
        let beats = async {
            loop {
                tokio::time::sleep(beat_period(self.db.lease)).await;
                let _ = self.beat(id).await;
            }
        };
        tokio::select! {
            outcome = work => outcome,
            never = beats => never,
        }
    }

    async fn join(&self, config: &Arc<Config>, known_id: Option<i64>) -> Result<()> {
        self.roster.set(None);
        let declaration = Declaration::new(config.clone());
        let mut session = self.db.begin_allowing(Duration::from_secs(60)).await?;
        session.script(LOCK).await?;
        if self.is_alone && known_id.is_none() {
            remove_replicas(&mut session, "id <> $1", 0).await?;
        }
        declaration.write(&mut session).await?;
        let sql = match known_id {
            None => {
                "INSERT INTO replicas (config, expires_at) SELECT $1, clock_timestamp() + make_interval(secs => $2) RETURNING id"
            }
            Some(_) => {
                "UPDATE replicas SET config = $1, expires_at = clock_timestamp() + make_interval(secs => $2) WHERE id = $3 RETURNING id"
            }
        };
        let rows = session
            .rows(
                sql,
                &[
                    &declaration.digest,
                    &self.seconds_to_live(),
                    &known_id.unwrap_or_default(),
                ],
            )
            .await?;
        let id = rows.first().ok_or(StoreError::Fenced)?.value("id")?;
        rebalance(&mut session).await?;
        session.commit().await?;
        self.membership.replace(Some((id, Rc::new(declaration))));
        Ok(())
    }

    async fn bury(&self, id: i64) -> Result<()> {
        let mut session = self.db.begin().await?;
        // Whoever holds the lock may be doing just this. If not, the next beat comes back to it.
        if session
            .rows(TRY_LOCK, &[])
            .await?
            .first()
            .map_or(Ok(false), |row| row.value("locked"))?
        {
            remove_replicas(&mut session, "id <> $1 AND expires_at < now()", id).await?;
            rebalance(&mut session).await?;
        }
        session.commit().await
    }

    /// Gives the operators to the other replicas, and keeps the claims whose requests are still in flight.
    pub async fn stand_down(&self) -> Result<()> {
        let mut session = self.db.begin().await?;
        session.script(LOCK).await?;
        // No file has this digest, so no operator can stay here or come back.
        let sql = "UPDATE replicas SET config = 'draining' WHERE id = $1 AND EXISTS (SELECT FROM replicas WHERE id <> $1)";
        session.rows(sql, &[&self.membership()?.0]).await?;
        rebalance(&mut session).await?;
        session.commit().await
    }

    /// Hands everything over at once, so that nobody waits out the lease.
    pub async fn leave(&self) -> Result<()> {
        let Some((id, _)) = self.membership.take() else {
            return Ok(());
        };
        let mut session = self.db.begin().await?;
        session.script(LOCK).await?;
        remove_replicas(&mut session, "id = $1", id).await?;
        rebalance(&mut session).await?;
        session.commit().await
    }

    /// `roster` was read before the leases are, so a change in between is seen again at the next beat.
    async fn grants(&self, roster: Option<i64>) -> Result<Option<Vec<Grant>>> {
        let sql =
            "SELECT id, epoch, health, poll_requests FROM operators WHERE replica = $1 ORDER BY id";
        let rows = self.heartbeat.rows(sql, &[&self.membership()?.0]).await?;
        let grant = |row: &tokio_postgres::Row| {
            let lease = Lease {
                operator: row.value("id")?,
                epoch: row.value("epoch")?,
            };
            Ok(Grant {
                lease,
                health: row.json("health")?,
                poll_requests: row.value("poll_requests")?,
            })
        };
        let grants = rows.iter().map(grant).collect::<Result<_>>()?;
        self.roster.set(roster);
        Ok(Some(grants))
    }
}

/// Frees their destinations in a statement of its own, which sees any claim that the deletion had to wait for.
async fn remove_replicas(session: &mut Session, condition: &str, id: i64) -> Result<()> {
    let removed = session
        .rows(
            &format!("DELETE FROM replicas WHERE {condition} RETURNING id"),
            &[&id],
        )
        .await?;
    let sql = "UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
               WHERE id IN (SELECT id FROM destinations WHERE replica = ANY($1) ORDER BY id FOR NO KEY UPDATE)";
    session
        .rows(sql, &[&super::db::column::<i64>(&removed, "id")?])
        .await
        .map(drop)
}

impl Db {
    /// Has the operator's owner poll it at its next heartbeat. False if nobody owns it.
    pub async fn request_poll(&self, operator: &str) -> Result<bool> {
        let sql =
            "WITH asked AS (UPDATE operators SET poll_requests = poll_requests + 1 WHERE id = $1 RETURNING replica)
                   UPDATE replicas SET roster = roster + 1 WHERE id IN (TABLE asked) RETURNING id";
        Ok(!self.rows(sql, &[&operator]).await?.is_empty())
    }
}

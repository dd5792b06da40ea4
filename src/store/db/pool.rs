//! The pool, and statements with timeouts that are shorter than the lease, so that a frozen replica
//! blocks nobody.

use std::sync::Arc;
use std::time::Duration;

use deadpool::Runtime;
use deadpool::managed::{Pool, PoolError, QueueMode};
use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use tokio_postgres::Row;

use super::hosts::Hosts;
use super::options::Variables;
use super::session::{Session, only_row};
use super::settings::Settings;
use super::values::{Columns, Param, Result};
use super::write_errors::{WriteError, WriteErrors};
use crate::config::Secret;
use crate::store::cache::Cache;
use crate::store::vault::Vault;

const POOL_SIZE: usize = 12;
/// How long we wait for an answer after the server's own timeout should have ended a statement.
const ANSWER_WITHIN: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Db {
    pool: Pool<Hosts>,
    write_errors: Arc<WriteErrors>,
    pub(in crate::store) lease: Duration,
    pub(in crate::store) vault: Vault,
    pub(in crate::store) cache: Arc<Cache>,
}

fn pool(hosts: Hosts, size: usize) -> anyhow::Result<Pool<Hosts>> {
    let timeout = Some(hosts.time_for_all());
    let pool = Pool::builder(hosts)
        .max_size(size)
        // The connection that was used last has the plans and the warm caches.
        .queue_mode(QueueMode::Lifo)
        .runtime(Runtime::Tokio1)
        .wait_timeout(timeout);
    Ok(pool.build()?)
}

/// Calls one of the schema's routines. Its answer is in the column `result`.
pub fn call_sql(routine: &str, params: &[&dyn Param]) -> String {
    let placeholders: Vec<String> = (1..=params.len())
        .map(|number| format!("${number}"))
        .collect();
    format!("SELECT {routine}({}) AS result", placeholders.join(", "))
}

impl Db {
    /// Goes by `url` alone. Connects to nothing yet: the database may be down.
    pub fn new(url: &Secret, lease: Duration, vault: Vault) -> anyhow::Result<Self> {
        Self::with_variables(url, &|_| None, lease, vault)
    }

    /// libpq's `variables` give what `url` leaves out.
    pub fn with_variables(
        url: &Secret,
        variables: Variables,
        lease: Duration,
        vault: Vault,
    ) -> anyhow::Result<Self> {
        let settings = Settings::read(url.expose(), variables)?;
        let default_timeout = lease.clamp(Duration::from_secs(2), Duration::from_secs(10));
        Ok(Self {
            pool: pool(Hosts::new(settings, default_timeout), POOL_SIZE)?,
            lease,
            vault,
            cache: Arc::default(),
            write_errors: Arc::default(),
        })
    }

    pub(in crate::store) fn with_own_connection(&self) -> anyhow::Result<Self> {
        Ok(Self {
            pool: pool(self.pool.manager().clone(), 1)?,
            ..self.clone()
        })
    }

    /// Connections in use, connections idle, and tasks waiting for one.
    pub fn pool_use(&self) -> (usize, usize, usize) {
        let status = self.pool.status();
        (
            status.size.saturating_sub(status.available),
            status.available,
            status.waiting,
        )
    }

    /// Fails for a server that takes no writes, since it is of no more use than none.
    /// Why this process's writes are being refused, if they are.
    pub fn write_error(&self) -> Option<WriteError> {
        self.write_errors.current(Timestamp::now())
    }

    pub async fn ping(&self) -> Result<()> {
        let sql = "SELECT current_setting('transaction_read_only')::boolean AS is_read_only";
        if self.row(sql, &[]).await?.value("is_read_only")? {
            return Err(StoreError::Unavailable("it is read-only".into()));
        }
        Ok(())
    }

    /// For a statement that is a transaction of its own.
    fn statement_timeout(&self) -> Duration {
        (self.lease * 3 / 4).max(Duration::from_secs(3))
    }

    /// The lock timeout that each routine takes as its first parameter.
    pub(in crate::store) fn lock_ms(&self) -> String {
        (self.statement_timeout() / 2).as_millis().to_string()
    }

    /// One statement in a transaction of its own.
    pub(in crate::store) async fn rows(
        &self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<Vec<Row>> {
        let timeout = self.statement_timeout();
        let mut session = self.session(timeout).await?;
        session
            .rows_in_one_round_trip(&self.begin_sql(timeout), sql, params)
            .await
    }

    pub(in crate::store) async fn row(&self, sql: &str, params: &[&dyn Param]) -> Result<Row> {
        only_row(self.rows(sql, params).await?)
    }

    pub(in crate::store) async fn optional_row(
        &self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<Option<Row>> {
        Ok(self.rows(sql, params).await?.pop())
    }

    pub(in crate::store) async fn has_rows(
        &self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<bool> {
        Ok(!self.rows(sql, params).await?.is_empty())
    }

    pub(in crate::store) async fn execute(&self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.rows(sql, params).await.map(drop)
    }

    /// A call is one message with a short answer, and commits with no further word from us. So it
    /// holds no lock if we freeze, and needs none of the timeouts of a transaction.
    pub(in crate::store) async fn call(&self, routine: &str, params: &[&dyn Param]) -> Result<Row> {
        let mut session = self.session(self.statement_timeout()).await?;
        session.row(&call_sql(routine, params), params).await
    }

    pub(in crate::store) async fn begin(&self) -> Result<Session> {
        self.begin_allowing(self.lease * 3 / 4).await
    }

    /// A transaction in which each statement may take as long as `timeout`.
    pub(in crate::store) async fn begin_allowing(&self, timeout: Duration) -> Result<Session> {
        let mut session = self.session(timeout).await?;
        session.begin(&self.begin_sql(timeout)).await?;
        Ok(session)
    }

    /// The settings are local to the transaction, which PgBouncer needs.
    ///
    /// Our tables fill and empty faster than they are analysed, and on stale statistics the planner
    /// reads whole tables for a few rows. Every frequent statement has an index, so it must use it.
    fn begin_sql(&self, timeout: Duration) -> String {
        let statement = timeout.as_millis();
        let lock = statement / 2;
        let idle = (self.lease * 2 / 3).as_millis();
        format!(
            "BEGIN; SET LOCAL lock_timeout = {lock}; SET LOCAL statement_timeout = {statement};
             SET LOCAL idle_in_transaction_session_timeout = {idle};
             SET LOCAL enable_seqscan = off; SET LOCAL jit = off"
        )
    }

    async fn session(&self, statement_timeout: Duration) -> Result<Session> {
        // Boxed, or every future that makes a query would carry the pool's own.
        let client = Box::pin(self.pool.get())
            .await
            .map_err(|error| match error {
                PoolError::Backend(error) => StoreError::Unavailable(error.to_string()),
                _ => StoreError::Unavailable("no connection could be had in time".into()),
            })?;
        let answer_within = statement_timeout + ANSWER_WITHIN;
        Ok(Session::new(
            client,
            answer_within,
            self.write_errors.clone(),
        ))
    }
}

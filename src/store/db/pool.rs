//! The pool, and statements with timeouts that are shorter than the lease, so that a frozen replica
//! blocks nobody.

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::{Manager, Pool, PoolError, QueueMode, Runtime};
use linewatch_actors::ports::StoreError;
use tokio_postgres::Row;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::session::{Session, only_row};
use super::tls;
use super::values::{Param, Result, store_error};
use crate::config::Secret;
use crate::store::cache::Cache;
use crate::store::vault::Vault;

const POOL_SIZE: usize = 12;
/// How long we wait for an answer after the server's own timeout should have ended a statement.
const ANSWER_WITHIN: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Db {
    pool: Pool,
    settings: tokio_postgres::Config,
    tls: MakeRustlsConnect,
    pub(in crate::store) lease: Duration,
    pub(in crate::store) vault: Vault,
    pub(in crate::store) cache: Arc<Cache>,
}

fn pool(
    settings: &tokio_postgres::Config,
    tls: &MakeRustlsConnect,
    lease: Duration,
    size: usize,
) -> anyhow::Result<Pool> {
    let timeout = Some(lease.clamp(Duration::from_secs(2), Duration::from_secs(10)));
    let pool = Pool::builder(Manager::new(settings.clone(), tls.clone()))
        .max_size(size)
        // The connection that was used last has the plans and the warm caches.
        .queue_mode(QueueMode::Lifo)
        .runtime(Runtime::Tokio1)
        .wait_timeout(timeout)
        .create_timeout(timeout);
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
    /// Connects to nothing yet: the database may be down.
    pub fn new(url: &Secret, lease: Duration, vault: Vault) -> anyhow::Result<Self> {
        let (mut settings, tls) = tls::read_url(url.expose())?;
        settings.application_name("linewatch");
        let tls = MakeRustlsConnect::new(tls);
        let pool = pool(&settings, &tls, lease, POOL_SIZE)?;
        Ok(Self {
            pool,
            settings,
            tls,
            lease,
            vault,
            cache: Arc::default(),
        })
    }

    pub(in crate::store) fn with_own_connection(&self) -> anyhow::Result<Self> {
        Ok(Self {
            pool: pool(&self.settings, &self.tls, self.lease, 1)?,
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

    pub async fn ping(&self) -> Result<()> {
        self.execute("SELECT 1", &[]).await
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
        let client = self.pool.get().await.map_err(|error| match error {
            PoolError::Backend(error) => StoreError::Unavailable(store_error(&error).to_string()),
            _ => StoreError::Unavailable("no connection could be had in time".into()),
        })?;
        Ok(Session::new(client, statement_timeout + ANSWER_WITHIN))
    }
}

//! The pool, and sessions that cannot hang or leave a transaction behind.

mod tls;
mod values;

use std::time::Duration;

use deadpool_postgres::{Manager, Object, Pool, QueueMode, Runtime};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(super) use self::values::{Columns, Param, column};
use super::Vault;
use crate::config::Secret;

const POOL_SIZE: usize = 12;
/// Beyond the server's own timeout.
const ANSWER_WITHIN: Duration = Duration::from_secs(2);

fn lone_statement_timeout(lease: Duration) -> Duration {
    (lease * 3 / 4).max(Duration::from_secs(3))
}

pub(super) fn lock_timeout(lease: Duration) -> Duration {
    lone_statement_timeout(lease) / 2
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    /// Waiting may mend it.
    #[error("{0}")]
    Unavailable(String),
    /// Trying the same again would not.
    #[error("the database refused: {0}")]
    Refused(String),
    /// The server listens before the first migration has made the tables.
    #[error("the database is not set up: {0}")]
    NoSchema(String),
    #[error("another replica has taken over")]
    Fenced,
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(answer) = error.as_db_error() else {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            return Self::Unavailable(format!("{error}{}", cause.unwrap_or_default()));
        };
        if *answer.code() == SqlState::UNDEFINED_TABLE {
            return Self::NoSchema(answer.message().to_owned());
        }
        // Bad data, a broken constraint, bad SQL or a limit of PostgreSQL's own.
        let is_final = ["22", "23", "42", "54"]
            .iter()
            .any(|class| answer.code().code().starts_with(class));
        let message = answer.message().to_owned();
        if is_final {
            Self::Refused(message)
        } else {
            Self::Unavailable(message)
        }
    }
}

pub(super) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Db {
    pool: Pool,
    settings: tokio_postgres::Config,
    tls: MakeRustlsConnect,
    pub(super) lease: Duration,
    pub(super) vault: Vault,
}

impl Db {
    /// Connects to nothing yet: the database may be down.
    pub fn new(url: &Secret, lease: Duration, vault: Vault) -> anyhow::Result<Self> {
        let (mut settings, tls) = tls::read_url(url.expose())?;
        settings.application_name("linewatch");
        Ok(Self {
            vault,
            ..Self::with_pool(settings, MakeRustlsConnect::new(tls), lease, POOL_SIZE)?
        })
    }

    /// A pool of one, so that a heartbeat never queues behind other work.
    pub(super) fn dedicated(&self) -> anyhow::Result<Self> {
        Self::with_pool(self.settings.clone(), self.tls.clone(), self.lease, 1)
    }

    fn with_pool(
        settings: tokio_postgres::Config,
        tls: MakeRustlsConnect,
        lease: Duration,
        size: usize,
    ) -> anyhow::Result<Self> {
        let manager = Manager::new(settings.clone(), tls.clone());
        let patience = Some(lease.clamp(Duration::from_secs(2), Duration::from_secs(10)));
        // The connection that was used last has the plans and the warm caches.
        let pool = Pool::builder(manager)
            .max_size(size)
            .queue_mode(QueueMode::Lifo)
            .runtime(Runtime::Tokio1);
        Ok(Self {
            pool: pool
                .wait_timeout(patience)
                .create_timeout(patience)
                .build()?,
            settings,
            tls,
            lease,
            vault: Vault::default(),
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
        self.rows("SELECT 1", &[]).await.map(drop)
    }

    /// One statement in a transaction of its own. BEGIN and COMMIT are sent with it, so it takes one round trip.
    pub(super) async fn rows(&self, sql: &str, params: &[&dyn Param]) -> Result<Vec<Row>> {
        let (begin, mut session) = self.prepare(lone_statement_timeout(self.lease)).await?;
        let typed: Vec<_> = params.iter().map(|param| param.typed()).collect();
        let all = async |client: &Object| {
            let (begun, rows, committed) = tokio::join!(biased; client.batch_execute(&begin), client.query_typed(sql, &typed), client.batch_execute("COMMIT"));
            begun.and(rows).and_then(|rows| committed.map(|()| rows))
        };
        session.guarded(all).await
    }

    /// For a statement with a short answer that sets its own lock timeout. It is one message, and commits with no further
    /// word from us, so it needs no other timeout to survive our freezing.
    pub(super) async fn row_in_one_go(&self, sql: &str, params: &[&dyn Param]) -> Result<Row> {
        let mut session = self
            .session(lone_statement_timeout(self.lease) + ANSWER_WITHIN)
            .await?;
        session
            .rows(sql, params)
            .await?
            .pop()
            .ok_or_else(|| StoreError::Refused("no answer".into()))
    }

    /// Every timeout is shorter than the lease, so that a frozen replica blocks nobody.
    pub(super) async fn begin(&self) -> Result<Session> {
        self.begin_allowing(self.lease * 3 / 4).await
    }

    pub(super) async fn begin_allowing(&self, statement: Duration) -> Result<Session> {
        let (begin, mut session) = self.prepare(statement).await?;
        session.in_transaction = true;
        session.script(&begin).await?;
        Ok(session)
    }

    /// A session, and the script that begins a transaction on it. The settings are local, which PgBouncer needs.
    ///
    /// Our tables fill and empty faster than they are analysed, and on stale statistics the planner reads whole tables
    /// for a few rows. Every frequent statement has an index, so it is told to use it.
    async fn prepare(&self, statement: Duration) -> Result<(String, Session)> {
        let (lock, idle) = (
            (statement / 2).as_millis(),
            (self.lease * 2 / 3).as_millis(),
        );
        let begin = format!(
            "BEGIN; SET LOCAL lock_timeout = {lock}; SET LOCAL statement_timeout = {};
             SET LOCAL idle_in_transaction_session_timeout = {idle}; SET LOCAL enable_seqscan = off; SET LOCAL jit = off",
            statement.as_millis()
        );
        Ok((begin, self.session(statement + ANSWER_WITHIN).await?))
    }

    async fn session(&self, patience: Duration) -> Result<Session> {
        let client = self.pool.get().await.map_err(|error| match error {
            deadpool_postgres::PoolError::Backend(error) => {
                StoreError::Unavailable(StoreError::from(error).to_string())
            }
            _ => StoreError::Unavailable("no connection could be had in time".into()),
        })?;
        Ok(Session {
            client: Some(client),
            patience,
            in_transaction: false,
            in_statement: false,
        })
    }
}

pub(super) struct Session {
    client: Option<Object>,
    patience: Duration,
    in_transaction: bool,
    in_statement: bool,
}

impl Session {
    /// Statements are unnamed, which takes one round trip and works through PgBouncer in transaction mode.
    pub async fn rows(&mut self, sql: &str, params: &[&dyn Param]) -> Result<Vec<Row>> {
        let typed: Vec<(&(dyn ToSql + Sync), Type)> =
            params.iter().map(|param| param.typed()).collect();
        self.guarded(async |client| client.query_typed(sql, &typed).await)
            .await
    }

    pub async fn script(&mut self, sql: &str) -> Result<()> {
        self.guarded(async |client| client.batch_execute(sql).await)
            .await
    }

    pub async fn commit(mut self) -> Result<()> {
        self.script("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    async fn guarded<T>(
        &mut self,
        run: impl AsyncFnOnce(&Object) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let silent = || StoreError::Unavailable("it did not answer in time".into());
        self.in_statement = true;
        let answer =
            tokio::time::timeout(self.patience, run(self.client.as_ref().ok_or_else(silent)?))
                .await;
        let answer = answer.map_err(|_| silent())??;
        self.in_statement = false;
        Ok(answer)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Closing the connection rolls back, and keeps a dead one out of the pool.
        if self.in_transaction || self.in_statement {
            drop(self.client.take().map(Object::take));
        }
    }
}

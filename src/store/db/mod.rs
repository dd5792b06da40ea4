//! The pool, and sessions that cannot hang or leave a transaction behind.

mod tls;

use std::time::Duration;

use deadpool_postgres::{Manager, Object, Pool, Runtime};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSqlOwned, Json, ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Vault;
use crate::config::Secret;

const POOL_SIZE: usize = 12;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    /// Waiting may mend it.
    #[error("{0}")]
    Unavailable(String),
    /// Trying the same again would not.
    #[error("the database refused: {0}")]
    Refused(String),
    #[error("another replica has taken over")]
    Fenced,
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(answer) = error.as_db_error() else {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            return Self::Unavailable(format!("{error}{}", cause.unwrap_or_default()));
        };
        // Bad data, a broken constraint, bad SQL or a limit of PostgreSQL's own.
        let is_final = ["22", "23", "42", "54"].iter().any(|class| answer.code().code().starts_with(class));
        let message = answer.message().to_owned();
        if is_final { Self::Refused(message) } else { Self::Unavailable(message) }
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
        Ok(Self { vault, ..Self::with_pool(settings, MakeRustlsConnect::new(tls), lease, POOL_SIZE)? })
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
        let pool = Pool::builder(manager).max_size(size).runtime(Runtime::Tokio1);
        Ok(Self {
            pool: pool.wait_timeout(patience).create_timeout(patience).build()?,
            settings,
            tls,
            lease,
            vault: Vault::default(),
        })
    }

    /// Connections in use, connections idle, and tasks waiting for one.
    pub fn pool_use(&self) -> (usize, usize, usize) {
        let status = self.pool.status();
        (status.size.saturating_sub(status.available), status.available, status.waiting)
    }

    pub async fn ping(&self) -> Result<()> {
        self.rows("SELECT 1", &[]).await.map(drop)
    }

    /// One statement in a transaction of its own. BEGIN and COMMIT are sent with it, so it takes one round trip.
    pub(super) async fn rows(&self, sql: &str, params: &[&dyn Param]) -> Result<Vec<Row>> {
        let (begin, mut session) = self.prepare((self.lease * 3 / 4).max(Duration::from_secs(3))).await?;
        let typed: Vec<_> = params.iter().map(|param| param.typed()).collect();
        let all = async |client: &Object| {
            let (begun, rows, committed) = tokio::join!(biased; client.batch_execute(&begin), client.query_typed(sql, &typed), client.batch_execute("COMMIT"));
            begun.and(rows).and_then(|rows| committed.map(|()| rows))
        };
        session.guarded(all).await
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
        let (lock, idle) = ((statement / 2).as_millis(), (self.lease * 2 / 3).as_millis());
        let begin = format!(
            "BEGIN; SET LOCAL lock_timeout = {lock}; SET LOCAL statement_timeout = {};
             SET LOCAL idle_in_transaction_session_timeout = {idle}; SET LOCAL enable_seqscan = off; SET LOCAL jit = off",
            statement.as_millis()
        );
        Ok((begin, self.session(statement + Duration::from_secs(2)).await?))
    }

    async fn session(&self, patience: Duration) -> Result<Session> {
        let client = self.pool.get().await.map_err(|error| match error {
            deadpool_postgres::PoolError::Backend(error) => {
                StoreError::Unavailable(StoreError::from(error).to_string())
            }
            _ => StoreError::Unavailable("no connection could be had in time".into()),
        })?;
        Ok(Session { client: Some(client), patience, in_transaction: false, in_statement: false })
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
        let typed: Vec<(&(dyn ToSql + Sync), Type)> = params.iter().map(|param| param.typed()).collect();
        self.guarded(async |client| client.query_typed(sql, &typed).await).await
    }

    pub async fn script(&mut self, sql: &str) -> Result<()> {
        self.guarded(async |client| client.batch_execute(sql).await).await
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
        let answer = tokio::time::timeout(self.patience, run(self.client.as_ref().ok_or_else(silent)?)).await;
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

/// A value whose SQL type is known without asking the server.
pub(super) trait Param: Sync {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type);
}

macro_rules! params {
    ($($rust:ty => $sql:ident),* $(,)?) => {$(
        impl Param for $rust {
            fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
                (self, Type::$sql)
            }
        }
    )*};
}

params! {
    bool => BOOL, i32 => INT4, i64 => INT8, f64 => FLOAT8, &str => TEXT, String => TEXT, Option<&str> => TEXT,
    Timestamp => TIMESTAMPTZ, Option<Timestamp> => TIMESTAMPTZ, Vec<&str> => TEXT_ARRAY, Vec<String> => TEXT_ARRAY,
    Vec<i64> => INT8_ARRAY, Vec<u8> => BYTEA,
}

impl<T: Serialize + std::fmt::Debug + Sync> Param for Json<T> {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
        (self, Type::JSON)
    }
}

impl<T: Serialize + std::fmt::Debug + Sync> Param for Option<Json<T>> {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
        (self, Type::JSON)
    }
}

pub(super) trait Columns {
    fn value<T: FromSqlOwned>(&self, column: &str) -> Result<T>;

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        self.value::<Json<T>>(column).map(|json| json.0)
    }
}

impl Columns for Row {
    fn value<T: FromSqlOwned>(&self, column: &str) -> Result<T> {
        self.try_get(column).map_err(|error| StoreError::Refused(format!("{column}: {}", StoreError::from(error))))
    }
}

/// One column of every row.
pub(super) fn column<T: FromSqlOwned>(rows: &[Row], name: &str) -> Result<Vec<T>> {
    rows.iter().map(|row| row.value(name)).collect()
}

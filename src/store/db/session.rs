//! A connection that cannot hang, or go back to the pool with a transaction open.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Row};

use super::hosts::Hosts;
use super::values::{Param, Result, store_error};
use super::write_errors::WriteErrors;

type Object = deadpool::managed::Object<Hosts>;

pub struct Session {
    /// `None` only while the session is being dropped.
    client: Option<Object>,
    answer_within: Duration,
    write_errors: Arc<WriteErrors>,
    in_transaction: bool,
    in_statement: bool,
}

pub fn only_row(mut rows: Vec<Row>) -> Result<Row> {
    rows.pop()
        .ok_or_else(|| StoreError::Refused("no answer".into()))
}

impl Session {
    pub(super) fn new(
        client: Object,
        answer_within: Duration,
        write_errors: Arc<WriteErrors>,
    ) -> Self {
        Self {
            client: Some(client),
            answer_within,
            write_errors,
            in_transaction: false,
            in_statement: false,
        }
    }

    pub(super) async fn begin(&mut self, begin_sql: &str) -> Result<()> {
        self.in_transaction = true;
        self.script(begin_sql).await
    }

    /// Statements are unnamed, which takes one round trip and works through PgBouncer.
    pub async fn rows(&mut self, sql: &str, params: &[&dyn Param]) -> Result<Vec<Row>> {
        let typed: Vec<_> = params.iter().map(|param| param.typed()).collect();
        self.within_time(async |client| client.query_typed(sql, &typed).await)
            .await
    }

    /// Sends `BEGIN`, the statement and `COMMIT` together.
    pub(super) async fn rows_in_one_round_trip(
        &mut self,
        begin_sql: &str,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<Vec<Row>> {
        let typed: Vec<_> = params.iter().map(|param| param.typed()).collect();
        self.within_time(async |client| {
            let (begun, rows, committed) = tokio::join!(
                biased;
                client.batch_execute(begin_sql),
                client.query_typed(sql, &typed),
                client.batch_execute("COMMIT")
            );
            begun?;
            let rows = rows?;
            committed?;
            Ok(rows)
        })
        .await
    }

    pub async fn row(&mut self, sql: &str, params: &[&dyn Param]) -> Result<Row> {
        only_row(self.rows(sql, params).await?)
    }

    pub async fn execute(&mut self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.rows(sql, params).await.map(drop)
    }

    pub async fn script(&mut self, sql: &str) -> Result<()> {
        self.within_time(async |client| client.batch_execute(sql).await)
            .await
    }

    pub async fn commit(mut self) -> Result<()> {
        self.script("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    async fn within_time<T>(
        &mut self,
        run: impl AsyncFnOnce(&Client) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let no_answer = || StoreError::Unavailable("it did not answer in time".into());
        let pooled = self.client.as_ref().ok_or_else(no_answer)?;
        self.in_statement = true;
        let answer = tokio::time::timeout(self.answer_within, run(pooled.client())).await;
        let is_server_lost = match &answer {
            Ok(Ok(_)) => false,
            Ok(Err(error)) => suggests_failover(error),
            Err(_) => true,
        };
        if let Ok(Err(error)) = &answer
            && let Some(refusal) = error.as_db_error()
        {
            let code = refusal.code().code();
            self.write_errors
                .note(code, refusal.message(), Timestamp::now());
        }
        if is_server_lost {
            pooled.report_server_lost();
        }
        let answer = answer
            .map_err(|_| no_answer())?
            .map_err(|error| store_error(&error))?;
        self.in_statement = false;
        Ok(answer)
    }
}

fn suggests_failover(error: &tokio_postgres::Error) -> bool {
    let codes = [
        SqlState::READ_ONLY_SQL_TRANSACTION,
        SqlState::ADMIN_SHUTDOWN,
    ];
    error.is_closed() || error.code().is_some_and(|code| codes.contains(code))
}

impl Drop for Session {
    fn drop(&mut self) {
        // Closing the connection rolls back, and keeps a dead one out of the pool.
        if self.in_transaction || self.in_statement {
            drop(self.client.take().map(Object::take));
        }
    }
}

//! One attempt to log in to one address of one host.

use std::net::IpAddr;

use anyhow::{Result, anyhow};
use tokio::task::JoinHandle;
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, NoTls, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::{Host, Settings};
use super::values::describe;

const ROLE: &str = "
    SELECT pg_is_in_recovery(), current_setting('transaction_read_only')::boolean";

/// Dropping it closes the socket, even if the server has stopped answering.
pub struct Connection {
    pub client: Client,
    task: JoinHandle<()>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Writable,
    /// Not a standby, but its transactions are read-only.
    ReadOnly,
    Standby,
}

pub struct Login {
    pub connection: Connection,
    pub role: Role,
    /// TLS was optional, and the server has it but lets us in only without it.
    pub gave_up_tls: bool,
}

/// `address` is `None` for a socket.
pub async fn dial(settings: &Settings, host: &Host, address: Option<IpAddr>) -> Result<Login> {
    let mut config = settings.login.clone();
    config.host(&host.name).port(host.port);
    config.ssl_mode(SslMode::Disable);
    if let Some(address) = address {
        config.hostaddr(address);
    }
    let Some(tls) = settings.tls.as_ref().filter(|_| address.is_some()) else {
        return open(&config, NoTls).await.map_err(in_words);
    };

    let mut encrypted = config.clone();
    encrypted.ssl_mode(if tls.is_required {
        SslMode::Require
    } else {
        SslMode::Prefer
    });
    if tls.is_direct {
        encrypted.ssl_negotiation(SslNegotiation::Direct);
    }
    match open(&encrypted, MakeRustlsConnect::new(tls.client_config()?)).await {
        Err(error) if !tls.is_required && is_refused_by_rule(&error) => {
            let mut login = open(&config, NoTls).await.map_err(|_| in_words(error))?;
            login.gave_up_tls = true;
            Ok(login)
        }
        outcome => outcome.map_err(in_words),
    }
}

/// By `pg_hba.conf`, whose rules may differ with and without TLS.
fn is_refused_by_rule(error: &tokio_postgres::Error) -> bool {
    error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}

fn in_words(error: tokio_postgres::Error) -> anyhow::Error {
    anyhow!(describe(&error))
}

async fn open<T>(config: &Config, tls: T) -> Result<Login, tokio_postgres::Error>
where
    T: MakeTlsConnect<Socket>,
    T::Stream: Send + 'static,
{
    let (client, driver) = config.connect(tls).await?;
    let task = tokio::spawn(async move {
        if let Err(error) = driver.await {
            tracing::debug!(error = describe(&error), "a database connection ended");
        }
    });
    let connection = Connection { client, task };
    let row = connection.client.query_typed_one(ROLE, &[]).await?;
    let role = match (row.try_get(0)?, row.try_get(1)?) {
        (true, _) => Role::Standby,
        (false, true) => Role::ReadOnly,
        (false, false) => Role::Writable,
    };
    Ok(Login {
        connection,
        role,
        gave_up_tls: false,
    })
}

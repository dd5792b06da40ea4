//! Finds the database: the configured one, or else a private server.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use crate::config::{Config, ConfigError, Secret};
use crate::private_postgres::{self, PrivateServer};
use crate::store::{Db, Vault};

/// For the service, which starts the private server if there is to be one.
pub async fn start(config: &Config) -> anyhow::Result<(Db, Option<PrivateServer>)> {
    if let Some(url) = &config.database.url {
        return Ok((open(url, config)?, None));
    }
    let folder = data_dir(config)?;
    tracing::info!(
        "no database URL is set, so a private PostgreSQL runs in {}",
        folder.display()
    );
    let server = tokio::task::spawn_blocking(move || PrivateServer::start(&folder)).await??;
    Ok((open(&server.url().into(), config)?, Some(server)))
}

/// For commands that look into a running service's database.
pub fn attach(config: &Config) -> anyhow::Result<Db> {
    if let Some(url) = &config.database.url {
        return open(url, config);
    }
    let folder = data_dir(config)?;
    let url = private_postgres::running_url(&folder).with_context(|| {
        format!(
            "the private database in {} is not running; start `linewatch run` first",
            folder.display()
        )
    })?;
    open(&url.into(), config)
}

pub fn open(url: &Secret, config: &Config) -> anyhow::Result<Db> {
    let vault = Vault::new(
        config.database.encryption_key.as_ref(),
        config.database.previous_encryption_key.as_ref(),
    );
    let db = Db::new(url, config.cluster.lease.get(), vault);
    Ok(db.map_err(|error| ConfigError(format!("database.url: {error:#}")))?)
}

/// For commands that do their main work without the database, and so wait only briefly for it.
pub async fn ask_briefly<T>(config: &Config, question: impl AsyncFnOnce(&Db) -> T) -> Option<T> {
    let db = attach(config).ok()?;
    let ping = tokio::time::timeout(Duration::from_secs(3), db.ping());
    ping.await.ok()?.ok()?;
    Some(question(&db).await)
}

/// The error for an id that the database does not have.
pub fn no_destination(id: &str) -> ConfigError {
    ConfigError(format!("there is no destination \"{id}\""))
}

fn data_dir(config: &Config) -> anyhow::Result<PathBuf> {
    match &config.database.data_dir {
        Some(folder) => Ok(folder.clone()),
        None => private_postgres::default_data_dir(),
    }
}

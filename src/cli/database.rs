//! Finds the database: the configured one, or else a private server.

use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::default_folders::DefaultFolders;
use crate::config::{Config, ConfigError, Secret};
use crate::private_postgres::{self, PrivateServer};
use crate::store::{Db, Likeness, Vault};

/// For the service, which starts the private server if there is to be one.
pub async fn start(config: &Config) -> anyhow::Result<(Db, Option<PrivateServer>)> {
    if let Some(url) = &config.database.url {
        return Ok((open(url, config)?, None));
    }
    let folder = choose_folder(config).await?;
    tracing::info!(
        "no database URL is set, so a private PostgreSQL runs in {}",
        folder.display()
    );
    let server = start_server(folder).await?;
    Ok((open_private(server.url(), config)?, Some(server)))
}

/// For commands that look into a running service's database.
pub fn attach(config: &Config) -> anyhow::Result<Db> {
    if let Some(url) = &config.database.url {
        return open(url, config);
    }
    let folder = known_folder(config)?.with_context(|| {
        let file = config.file.path.display();
        format!("the private database of {file} is not running; start `linewatch run` first")
    })?;
    let url = private_postgres::running_url(&folder).with_context(|| {
        format!(
            "the private database in {} is not running; start `linewatch run` first",
            folder.display()
        )
    })?;
    open_private(url, config)
}

/// The configured database, with libpq's variables for what its URL leaves out.
fn open(url: &Secret, config: &Config) -> anyhow::Result<Db> {
    let variables = |name: &str| std::env::var(name).ok();
    let db = Db::with_variables(url, &variables, config.cluster.lease.get(), vault(config));
    Ok(db.map_err(|error| ConfigError(format!("database.url: {error:#}")))?)
}

/// Refuses a URL that cannot be honoured. It does not connect.
pub fn check_url(config: &Config) -> anyhow::Result<()> {
    match &config.database.url {
        Some(url) => open(url, config).map(drop),
        None => Ok(()),
    }
}

fn open_private(url: String, config: &Config) -> anyhow::Result<Db> {
    Db::new(&url.into(), config.cluster.lease.get(), vault(config))
}

fn vault(config: &Config) -> Vault {
    Vault::new(
        config.database.encryption_key.as_ref(),
        config.database.previous_encryption_key.as_ref(),
    )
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

/// Where the private database is. `None` if the file sets no `data_dir` and has never been run.
pub fn known_folder(config: &Config) -> anyhow::Result<Option<PathBuf>> {
    match &config.database.data_dir {
        Some(folder) => Ok(Some(folder.clone())),
        None => Ok(DefaultFolders::for_file(config)?.own()),
    }
}

/// Keeps the note in the file's default folder up to date, so that it is found if the file moves.
pub fn note_reload(config: &Config) {
    if config.database.url.is_none()
        && config.database.data_dir.is_none()
        && let Ok(folders) = DefaultFolders::for_file(config)
        && let Some(folder) = folders.own()
        && let Err(error) = folders.take(&folder)
    {
        tracing::warn!("{error:#}");
    }
}

async fn choose_folder(config: &Config) -> anyhow::Result<PathBuf> {
    if let Some(folder) = &config.database.data_dir {
        // A file that names the default folder must not lose it to one that names none.
        if let Ok(folders) = DefaultFolders::for_file(config)
            && path::absolute(folder).is_ok_and(|folder| folder == folders.root)
            && !folders.root_has_owner()
        {
            folders.take(folder)?;
        }
        return Ok(folder.clone());
    }
    let folders = DefaultFolders::for_file(config)?;
    let _lock = folders.lock()?;
    let folder = match folders.own() {
        Some(own) => own,
        None if !folders.root_has_owner() && is_empty_or_ours(&folders.root, config).await? => {
            folders.root.clone()
        }
        None => folders.unused(),
    };
    folders.take(&folder)?;
    Ok(folder)
}

/// Whether a folder with no note of its owner is empty, or was filled from this file by 0.1.0.
async fn is_empty_or_ours(folder: &Path, config: &Config) -> anyhow::Result<bool> {
    if !private_postgres::has_data(folder) {
        return Ok(true);
    }
    let mut server = None;
    let url = match private_postgres::running_url(folder) {
        Some(url) => url,
        None => server.insert(start_server(folder.to_owned()).await?).url(),
    };
    let advice = format!("if it is this file's, set data_dir = {folder:?} under [database]");
    match open_private(url, config)?.likeness_to(config).await? {
        Likeness::SameFile => Ok(true),
        Likeness::AnotherFile => {
            tracing::warn!(
                "the default data folder is another file's, and is left alone; {advice}"
            );
            Ok(false)
        }
        Likeness::Unsure => Err(ConfigError(format!(
            "the default data folder was filled from a file that is like {}, but not the same; \
             {advice}, and if not, set data_dir to a new folder",
            config.file.path.display()
        ))
        .into()),
    }
}

async fn start_server(folder: PathBuf) -> anyhow::Result<PrivateServer> {
    tokio::task::spawn_blocking(move || PrivateServer::start(&folder)).await?
}

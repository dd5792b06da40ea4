//! Reads the configuration again on SIGHUP and when its file changes.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::sleep;

use super::zones;
use crate::app::App;
use crate::config::{self, Config};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub struct Watcher {
    file: Option<PathBuf>,
    hangup: Signal,
    loaded: Option<FileVersion>,
    /// The file that `[catalog]` names, and its version as it was loaded.
    catalog: Option<(PathBuf, Option<FileVersion>)>,
}

/// A file's inode, size and time of change, in seconds and nanoseconds.
type FileVersion = (u64, u64, i64, i64);

/// Follows symbolic links, so that it also changes when Kubernetes swaps a ConfigMap's link.
fn version_of(file: &Path) -> Option<FileVersion> {
    let meta = std::fs::metadata(file).ok()?;
    Some((meta.ino(), meta.size(), meta.ctime(), meta.ctime_nsec()))
}

impl Watcher {
    pub fn new(file: Option<&Path>) -> std::io::Result<Self> {
        Ok(Self {
            file: file.map(Path::to_owned),
            hangup: signal(SignalKind::hangup())?,
            loaded: file.and_then(version_of),
            catalog: None,
        })
    }

    fn watch_catalog(&mut self, config: &Config) {
        let file = config.catalog.file.as_ref();
        self.catalog = file.map(|path| (path.clone(), version_of(path)));
    }

    /// The next good configuration. What only a restart can change is kept from the running one.
    pub async fn next(&mut self, app: &App) -> Config {
        let Some(file) = self.file.clone() else {
            return std::future::pending().await;
        };
        let running = app.config();
        if self.catalog.as_ref().map(|(path, _)| path) != running.catalog.file.as_ref() {
            self.watch_catalog(&running);
        }
        loop {
            tokio::select! {
                _ = self.hangup.recv() => {}
                () = changed(&file, self.loaded) => {}
                () = catalog_changed(&self.catalog) => {}
            }
            self.watch_catalog(&running);
            self.loaded = version_of(&file);
            match load(file.clone()).await {
                Ok(config) if lacks_key_for_oauth(&config, &running) => tracing::error!(
                    "Add to Slack needs `encryption_key`, which takes effect only at a restart; \
                     keeping the previous configuration"
                ),
                Ok(config) => match app.db.find_clash(&config, &running).await {
                    Some(error) => tracing::error!(%error, "keeping the previous configuration"),
                    None => return keep_fixed_settings(config, &running),
                },
                Err(error) => {
                    tracing::error!(
                        %error,
                        "the configuration is not valid; keeping the previous configuration"
                    );
                }
            }
        }
    }
}

async fn load(file: PathBuf) -> anyhow::Result<Config> {
    let config = tokio::task::spawn_blocking(move || config::load(&file)).await??;
    zones::check_on_disk(&config).await?;
    Ok(config)
}

/// Waits until the file has changed and then stayed the same for one check, so that a half-written
/// file is not read.
async fn changed(file: &Path, loaded: Option<FileVersion>) {
    let mut seen = loaded;
    loop {
        sleep(CHECK_INTERVAL).await;
        let previous = std::mem::replace(&mut seen, version_of(file));
        if seen != loaded && seen == previous {
            return;
        }
    }
}

async fn catalog_changed(catalog: &Option<(PathBuf, Option<FileVersion>)>) {
    match catalog {
        Some((file, loaded)) => changed(file, *loaded).await,
        None => std::future::pending().await,
    }
}

fn lacks_key_for_oauth(new: &Config, running: &Config) -> bool {
    new.slack.client_id.is_some() && running.database.encryption_key.is_none()
}

fn keep_fixed_settings(mut config: Config, running: &Config) -> Config {
    let needs_restart = config.server.listen != running.server.listen
        || config.database != running.database
        || config.cluster != running.cluster;
    if needs_restart {
        tracing::warn!(
            "changes to `listen`, [database] and [cluster] take effect at the next start"
        );
    }
    config.server.listen = running.server.listen;
    config.database = running.database.clone();
    config.cluster = running.cluster.clone();
    for warning in config.warnings() {
        tracing::warn!("{warning}");
    }
    tracing::info!("configuration reloaded");
    config
}

//! A private PostgreSQL server, for when no database URL is given.
//!
//! It runs from the machine's own binaries, listens only on a Unix socket, keeps its data between runs and never
//! outlives this process. Everything here blocks.
//!
//! The tests include this folder by path, so it imports nothing from the rest of the crate.

mod account;
mod binaries;
mod keeper;
mod lock;
mod log;
mod process;
mod server;
mod socket;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::unistd::geteuid;

use self::keeper::Keeper;
use self::lock::FolderLock;
use self::server::Server;

/// Where linewatch keeps its data unless told otherwise: a folder in the user's state folder.
pub fn default_data_dir() -> Result<PathBuf> {
    if let Some(state_home) = env::var_os("XDG_STATE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
    {
        return Ok(state_home.join("linewatch"));
    }
    if geteuid().is_root() && !process::can_reach_through_closed_folders() {
        return Ok(PathBuf::from("/var/lib/linewatch"));
    }
    let home = env::home_dir()
        .filter(|path| path.is_absolute())
        .context("cannot find a home folder to keep data in; set data_dir under [database], or XDG_STATE_HOME")?;
    let state_home = if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".local/state"
    };
    Ok(home.join(state_home).join("linewatch"))
}

/// The URL of the cluster that a live linewatch process runs in `data_dir`, if there is one.
pub fn running_url(data_dir: &Path) -> Option<String> {
    lock::published_url(data_dir)
}

/// A running server, restarted if it dies. Dropping it stops the server, and blocks for at most 1.5 s.
pub struct PrivateCluster {
    url: String,
    // Fields drop in order: the server must stop before the folder is free for the next process.
    _keeper: Keeper,
    _lock: FolderLock,
}

impl PrivateCluster {
    /// Starts the cluster in `data_dir`, creating it on first use, and returns once it accepts connections.
    pub fn start(data_dir: &Path) -> Result<Self> {
        let real_data_dir = fs::create_dir_all(data_dir)
            .and_then(|()| data_dir.canonicalize())
            .with_context(|| format!("cannot create the data folder {}", data_dir.display()))?;
        let lock = FolderLock::acquire(&real_data_dir)?;

        let server = Server::prepare(&real_data_dir)?;
        let process = server.start()?;
        let url = server.url();
        let keeper = Keeper::watch(server, process)?;

        lock.publish_url(&url)?;
        tracing::info!(data_dir = %real_data_dir.display(), "started a private PostgreSQL server");
        Ok(Self {
            url,
            _keeper: keeper,
            _lock: lock,
        })
    }

    /// The connection URL of the database `postgres`. It holds no secret, and is the same on every run.
    pub fn url(&self) -> String {
        self.url.clone()
    }
}

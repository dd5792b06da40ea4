//! A private PostgreSQL server, for when no database URL is given.
//!
//! It runs from the machine's own binaries, listens only on a Unix socket, keeps its data between
//! runs and never outlives this process. Everything here blocks.
//!
//! `data_dir` is linewatch's own folder. `pgdata` is the one inside it with PostgreSQL's files.

mod account;
mod binaries;
mod lock;
mod log;
mod process;
mod server;
mod socket;
mod watchdog;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::unistd::geteuid;

pub use self::binaries::NotInstalled;
use self::lock::FolderLock;
pub use self::lock::running_url;
use self::server::Server;
use self::watchdog::Watchdog;

/// Where linewatch keeps its data unless told otherwise: a folder in the user's state folder.
pub fn default_data_dir() -> Result<PathBuf> {
    if let Some(state_home) = env::var_os("XDG_STATE_HOME").map(PathBuf::from)
        && state_home.is_absolute()
    {
        return Ok(state_home.join("linewatch"));
    }
    if geteuid().is_root() && !process::can_reach_through_closed_folders() {
        return Ok(PathBuf::from("/var/lib/linewatch"));
    }
    let home = env::home_dir().filter(|path| path.is_absolute()).context(
        "cannot find a home folder to keep data in; \
         set data_dir under [database], or XDG_STATE_HOME",
    )?;
    let state_home = if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".local/state"
    };
    Ok(home.join(state_home).join("linewatch"))
}

/// Whether a server has ever run in `data_dir`.
pub fn has_data(data_dir: &Path) -> bool {
    data_dir.join(server::PGDATA).exists()
}

/// A running server, restarted if it dies. Dropping it stops the server, which takes up to 1.5 s.
pub struct PrivateServer {
    url: String,
    // Fields drop in order: the server must stop before the folder is free for the next process.
    _watchdog: Watchdog,
    _lock: FolderLock,
}

impl PrivateServer {
    /// Starts the server, creating its data on first use, and returns once it accepts connections.
    pub fn start(data_dir: &Path) -> Result<Self> {
        let real_data_dir = fs::create_dir_all(data_dir)
            .and_then(|()| data_dir.canonicalize())
            .with_context(|| format!("cannot create the data folder {}", data_dir.display()))?;
        let lock = FolderLock::acquire(&real_data_dir)?;

        let server = Server::prepare(&real_data_dir)?;
        let process = server.start()?;
        let url = server.url();
        let watchdog = Watchdog::watch(server, process)?;

        lock.publish_url(&url)?;
        tracing::info!(data_dir = %real_data_dir.display(), "started a private PostgreSQL server");
        Ok(Self {
            url,
            _watchdog: watchdog,
            _lock: lock,
        })
    }

    /// The URL of the database `postgres`. It holds no secret, and is the same on every run.
    pub fn url(&self) -> String {
        self.url.clone()
    }
}

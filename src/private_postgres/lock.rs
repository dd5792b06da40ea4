//! Allows one linewatch process to each data folder. The lock file also holds the server's URL,
//! for other commands to read.
//!
//! The kernel releases these locks when their holders die, so none is ever stale.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg, OFlag};

const FILE_NAME: &str = "postgres.lock";

/// The lock is also held for a moment by `running_url`, and by a process that was just killed.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

pub struct FolderLock(Flock<File>);

impl FolderLock {
    pub fn acquire(data_dir: &Path) -> Result<Self> {
        let file =
            open_exclusively(&data_dir.join(FILE_NAME), LOCK_TIMEOUT)?.with_context(|| {
                format!(
                    "another linewatch is using {}; stop it, choose another data_dir, \
                 or set DATABASE_URL so that both share one database",
                    data_dir.display()
                )
            })?;
        file.set_len(0)
            .context("cannot clear the data folder's lock file")?;
        Ok(Self(file))
    }

    pub fn publish_url(&self, url: &str) -> Result<()> {
        self.0
            .write_all_at(url.as_bytes(), 0)
            .context("cannot write the data folder's lock file")
    }
}

/// The URL of the server that a live linewatch process runs in `data_dir`, if there is one.
pub fn running_url(data_dir: &Path) -> Option<String> {
    let file = File::open(data_dir.join(FILE_NAME)).ok()?;
    let Err((held, Errno::EWOULDBLOCK)) = Flock::lock(file, FlockArg::LockSharedNonblock) else {
        return None;
    };
    io::read_to_string(held).ok().filter(|url| !url.is_empty())
}

/// Opens a private file for appending, and locks it.
/// `None` if another process still holds the lock after `timeout`.
pub fn open_exclusively(path: &Path, timeout: Duration) -> Result<Option<Flock<File>>> {
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(OFlag::O_NOFOLLOW.bits())
        .open(path)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let deadline = Instant::now() + timeout;
    loop {
        match Flock::lock(file, FlockArg::LockExclusiveNonblock) {
            Ok(locked) => return Ok(Some(locked)),
            Err((_, Errno::EWOULDBLOCK)) if Instant::now() >= deadline => return Ok(None),
            Err((unlocked, Errno::EWOULDBLOCK)) => file = unlocked,
            Err((_, errno)) => {
                return Err(errno).with_context(|| format!("cannot lock {}", path.display()));
            }
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

//! One linewatch process per data folder. The lock file also tells other processes where the server is.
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

/// Outlasts a look by `published_url`, and the exit of a process that has just been killed.
const PATIENCE: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

pub struct FolderLock(Flock<File>);

impl FolderLock {
    pub fn acquire(data_dir: &Path) -> Result<Self> {
        let file = open_exclusively(&data_dir.join(FILE_NAME), PATIENCE)?.with_context(|| {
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

/// What the lock's holder has published, if anyone holds it.
pub fn published_url(data_dir: &Path) -> Option<String> {
    let file = File::open(data_dir.join(FILE_NAME)).ok()?;
    let Err((held, Errno::EWOULDBLOCK)) = Flock::lock(file, FlockArg::LockSharedNonblock) else {
        return None;
    };
    io::read_to_string(held).ok().filter(|url| !url.is_empty())
}

/// Opens a private file for appending, and locks it. `None` if someone else still holds it after `patience`.
pub fn open_exclusively(path: &Path, patience: Duration) -> Result<Option<Flock<File>>> {
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(OFlag::O_NOFOLLOW.bits())
        .open(path)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let deadline = Instant::now() + patience;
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

//! The folder that holds the server's Unix socket. Its permissions are the only access control.
//!
//! It lies in `/tmp` because a socket's path must fit in about 100 bytes, and the server's account
//! must be able to reach it.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::account::Account;

/// Only names the socket: no TCP port is opened. It is the default of every client.
pub const PORT: u16 = 5432;

pub struct SocketDir {
    path: PathBuf,
    account: Account,
}

impl SocketDir {
    /// The same folder for the same data on every run, so that a URL stays good across restarts.
    pub fn for_data_dir(data_dir: &Path, account: Account) -> Self {
        let digest = fnv1a(data_dir.as_os_str().as_bytes());
        Self {
            path: PathBuf::from(format!("/tmp/linewatch-{}-{digest:016x}", account.uid)),
            account,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates the folder if need be. Anyone can guess its name, so one that exists is checked.
    pub fn ensure_private(&self) -> Result<()> {
        if let Err(error) = self.account.create_private_dir(&self.path)
            && error.kind() != ErrorKind::AlreadyExists
        {
            return Err(error).with_context(|| {
                format!("cannot create the socket folder {}", self.path.display())
            });
        }
        ensure!(
            self.is_private(),
            "{} should be a folder that only user {} can enter; remove it and try again",
            self.path.display(),
            self.account.uid
        );
        Ok(())
    }

    pub fn has_listener(&self) -> bool {
        UnixStream::connect(self.path.join(format!(".s.PGSQL.{PORT}"))).is_ok()
    }

    pub fn remove_stale_lock(&self) {
        let _ = fs::remove_file(self.path.join(format!(".s.PGSQL.{PORT}.lock")));
    }

    fn is_private(&self) -> bool {
        fs::symlink_metadata(&self.path).is_ok_and(|found| {
            found.is_dir() && found.uid() == self.account.uid && found.mode() & 0o077 == 0
        })
    }
}

impl Drop for SocketDir {
    fn drop(&mut self) {
        // This fails, and leaves the folder, while a server still has its socket there.
        let _ = fs::remove_dir(&self.path);
    }
}

/// The standard library's hashers may change from one Rust release to the next.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

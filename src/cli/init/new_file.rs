//! Creates the file, and never touches one that is there.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::config::ConfigError;

/// It may hold a webhook's URL or a password.
const OWNER_ONLY: u32 = 0o600;

/// Refuses before the first question what would fail after the last.
pub fn check(path: &Path) -> Result<(), ConfigError> {
    let name = path.display();
    // A link counts even if it leads nowhere.
    if fs::symlink_metadata(path).is_ok() {
        return Err(ConfigError(format!(
            "{name} already exists, and init never overwrites a file; \
             edit it, or name another with --config"
        )));
    }
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    match tempfile::tempfile_in(folder) {
        Ok(_) => Ok(()),
        Err(error) => Err(ConfigError(format!(
            "cannot create {name} in the folder {}: {}",
            folder.display(),
            error.kind()
        ))),
    }
}

pub fn create(path: &Path, text: &str) -> io::Result<()> {
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(OWNER_ONLY)
        .open(path)?;
    let written = file.write_all(text.as_bytes());
    written.and_then(|()| file.sync_all()).inspect_err(|_| {
        // Half a file would make the next attempt refuse.
        let _ = fs::remove_file(path);
    })
}

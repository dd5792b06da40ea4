//! Finds the machine's PostgreSQL server binaries, which most packages keep off the PATH.

use std::cmp::Reverse;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::account::Account;

/// Where packages put one folder per version, and how its name starts. Each has a `bin` inside.
const VERSIONED_FOLDERS: [(&str, &str); 8] = [
    ("/usr/lib/postgresql", ""),                          // Debian, Ubuntu
    ("/usr", "pgsql-"),                                   // Fedora and Red Hat, from postgresql.org
    ("/usr/lib64/pgsql", "postgresql-"),                  // Fedora's previous version
    ("/usr/lib", "postgresql"),                           // openSUSE
    ("/opt/homebrew/opt", "postgresql"),                  // Homebrew on Apple silicon
    ("/usr/local/opt", "postgresql"),                     // Homebrew on Intel
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),     // Homebrew on Linux
    ("/Applications/Postgres.app/Contents/Versions", ""), // Postgres.app
];

/// Fedora's own package, and a build from source.
const PLAIN_FOLDERS: [&str; 2] = ["/usr/bin", "/usr/local/pgsql/bin"];

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot find the PostgreSQL server; {}, or set DATABASE_URL to use a server elsewhere",
    Self::REMEDY
)]
pub struct NotInstalled;

impl NotInstalled {
    pub const REMEDY: &str = "install it (`apt install postgresql`, \
                              `dnf install postgresql-server` or `brew install postgresql@17`)";
}

pub struct Binaries {
    pub initdb: PathBuf,
    pub postgres: PathBuf,
    major_version: u32,
}

/// Finds binaries that `account` can run, and that can read any data in the folder `pgdata`.
pub fn find(account: Account, pgdata: &Path) -> Result<Binaries> {
    let mut installed = candidate_folders().filter_map(|folder| inspect(&folder, account));
    let version_file = fs::read_to_string(pgdata.join("PG_VERSION")).unwrap_or_default();
    let Some(needed) = first_number(&version_file) else {
        return Ok(installed.next().ok_or(NotInstalled)?);
    };
    let matching = installed.find(|binaries| binaries.major_version == needed);
    matching.with_context(|| {
        format!(
            "the data in {} needs PostgreSQL {needed}, which is not installed; install that \
             version, move the folder away to start afresh, or set DATABASE_URL",
            pgdata.display()
        )
    })
}

/// Best first: what the user chose, then the newest. Each source is searched only when needed.
fn candidate_folders() -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path: Vec<PathBuf> = env::split_paths(&path).collect();
    let from_pg_config = std::iter::once_with(pg_config_folder).flatten();
    let versioned = VERSIONED_FOLDERS
        .into_iter()
        .flat_map(|(parent, prefix)| newest_first(parent, prefix));
    on_path
        .into_iter()
        .chain(from_pg_config)
        .chain(versioned)
        .chain(PLAIN_FOLDERS.map(PathBuf::from))
        .filter(|folder| folder.is_absolute())
}

fn pg_config_folder() -> Option<PathBuf> {
    let output = Command::new("pg_config").arg("--bindir").output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim()))
}

fn newest_first(parent: &str, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.starts_with(prefix))
        .collect();
    names.sort_by_key(|name| Reverse(first_number(name)));
    names
        .iter()
        .map(|name| Path::new(parent).join(name).join("bin"))
        .collect()
}

/// The binaries in `folder`. Running them as `account` rules out a copy that only root can reach.
fn inspect(folder: &Path, account: Account) -> Option<Binaries> {
    let initdb = folder.join("initdb");
    if !initdb.is_file() {
        return None;
    }
    let postgres = folder.join("postgres");
    let output = account.command(&postgres).arg("--version").output().ok()?;
    Some(Binaries {
        initdb,
        postgres,
        major_version: first_number(&String::from_utf8_lossy(&output.stdout))?,
    })
}

fn first_number(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

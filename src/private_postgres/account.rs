//! The user that PostgreSQL runs as: ourselves, unless we are root, which it refuses.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use nix::unistd::{Uid, User, getegid, geteuid};

/// All that PostgreSQL inherits. The rest of our environment holds secrets, and `PG*` settings
/// meant for other servers.
const INHERITED_VARIABLES: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];

#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    gid: u32,
}

impl Account {
    /// The account for the server whose files are, or will be, in the folder `pgdata`.
    pub fn for_data(pgdata: &Path) -> Result<Self> {
        let account = Self::choose(pgdata)?;
        account.check_owns(pgdata)?;
        Ok(account)
    }

    fn choose(pgdata: &Path) -> Result<Self> {
        if !geteuid().is_root() {
            return Ok(Self {
                uid: geteuid().as_raw(),
                gid: getegid().as_raw(),
            });
        }
        // Data made as `nobody` must stay usable after a `postgres` user appears.
        if let Ok(existing) = fs::metadata(pgdata)
            && existing.uid() != 0
        {
            return Ok(Self {
                uid: existing.uid(),
                gid: existing.gid(),
            });
        }
        let user = ["postgres", "nobody"]
            .into_iter()
            .find_map(|name| User::from_name(name).ok().flatten())
            .context(
                "PostgreSQL cannot run as root, and there is no `postgres` or `nobody` user; \
                 run linewatch as another user, or set DATABASE_URL",
            )?;
        Ok(Self {
            uid: user.uid.as_raw(),
            gid: user.gid.as_raw(),
        })
    }

    /// A copy belongs to whoever made it, and PostgreSQL's own error does not say so.
    fn check_owns(self, pgdata: &Path) -> Result<()> {
        // The files may have been copied into a folder that has the right owner.
        for path in [pgdata.to_owned(), pgdata.join("global")] {
            let Ok(found) = fs::metadata(&path) else {
                continue;
            };
            if found.uid() != self.uid {
                let owner = name_of(found.uid()).unwrap_or(format!("user {}", found.uid()));
                let new_owner = match name_of(self.uid) {
                    Some(name) => format!("{name}:"),
                    None => format!("{}:{}", self.uid, self.gid),
                };
                bail!(
                    "{} belongs to {owner}, so PostgreSQL cannot use it; \
                     as root, run `chown -R {new_owner} {pgdata:?}`",
                    path.display()
                );
            }
        }
        Ok(())
    }

    pub fn is_another_user(self) -> bool {
        self.uid != geteuid().as_raw()
    }

    /// A command that runs as this account, in a clean environment.
    pub fn command(self, program: impl AsRef<OsStr>) -> Command {
        let inherited = INHERITED_VARIABLES
            .into_iter()
            .filter_map(|name| Some((name, env::var_os(name)?)));
        let mut command = Command::new(program);
        // Our own working folder may be closed to the account.
        command
            .current_dir("/")
            .env_clear()
            .envs(inherited)
            .env("LC_ALL", "C")
            .env("TZ", "UTC");
        if self.is_another_user() {
            command.uid(self.uid).gid(self.gid);
        }
        command
    }

    /// Makes a new folder that only this account can enter.
    pub fn create_private_dir(self, path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).create(path)?;
        if self.is_another_user() {
            lchown(path, Some(self.uid), Some(self.gid))?;
        }
        Ok(())
    }
}

fn name_of(uid: u32) -> Option<String> {
    Some(User::from_uid(Uid::from_raw(uid)).ok()??.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_of_another_user_is_refused_with_the_command_that_mends_it() {
        let folder = tempfile::tempdir().unwrap();
        let pgdata = folder.path();
        let account = |uid| Account { uid, gid: 7 };
        account(geteuid().as_raw()).check_owns(pgdata).unwrap();

        let other = account(3_999_999);
        other.check_owns(&pgdata.join("not made yet")).unwrap();
        let error = other.check_owns(pgdata).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("{} belongs to ", pgdata.display())),
            "{error}"
        );
        assert!(
            error.ends_with(&format!("`chown -R 3999999:7 {pgdata:?}`")),
            "{error}"
        );
    }

    #[test]
    fn data_that_we_copied_is_of_use_unless_we_are_root() {
        let folder = tempfile::tempdir().unwrap();
        let is_refused = Account::for_data(folder.path()).is_err();
        assert_eq!(is_refused, geteuid().is_root());
    }
}

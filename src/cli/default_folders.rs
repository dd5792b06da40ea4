//! The data folders of files that set no `data_dir`. Each file has its own, with a note of its
//! owner in it. The first file has the default folder itself, and later ones a folder inside it.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;
use crate::private_postgres;

const NOTE: &str = "owner.json";
const LOCK: &str = "owner.lock";
const LATER_FILES: &str = "files";

/// A configuration file, as it was when it was last read.
#[derive(Serialize, Deserialize)]
struct Owner {
    path: String,
    /// With symbolic links followed. A link may come to lead to a new version of the same file.
    real_path: String,
    /// Of its text, to know it again after it has been moved.
    digest: String,
}

impl Owner {
    fn of(config: &Config) -> Result<Self> {
        let path = path::absolute(&config.file.path)?;
        let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
        Ok(Self {
            path: path.display().to_string(),
            real_path: real_path.display().to_string(),
            digest: format!("{:016x}", config.file.digest),
        })
    }

    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(NOTE)).ok()?).ok()
    }

    fn is_gone(&self) -> bool {
        !Path::new(&self.path).exists() && !Path::new(&self.real_path).exists()
    }
}

pub struct DefaultFolders {
    pub root: PathBuf,
    file: Owner,
}

impl DefaultFolders {
    pub fn for_file(config: &Config) -> Result<Self> {
        Ok(Self {
            root: private_postgres::default_data_dir()?,
            file: Owner::of(config)?,
        })
    }

    /// While the result lives, no other process chooses a folder.
    pub fn lock(&self) -> Result<File> {
        let file = fs::create_dir_all(&self.root).and_then(|()| File::create(self.root.join(LOCK)));
        let locked = file.and_then(|file| file.lock().map(|()| file));
        locked.with_context(|| format!("cannot create the data folder {}", self.root.display()))
    }

    fn owned(&self) -> Vec<(PathBuf, Owner)> {
        let later = fs::read_dir(self.root.join(LATER_FILES));
        let later = later.into_iter().flatten().flatten();
        let mut folders = vec![self.root.clone()];
        folders.extend(later.map(|entry| entry.path()));
        let with_owner = |folder: PathBuf| Owner::read(&folder).map(|owner| (folder, owner));
        folders.into_iter().filter_map(with_owner).collect()
    }

    /// The folder that this file has used before.
    pub fn own(&self) -> Option<PathBuf> {
        let owned = self.owned();
        let find = |fits: &dyn Fn(&Owner) -> bool| owned.iter().find(|(_, owner)| fits(owner));
        let found = find(&|owner| owner.real_path == self.file.real_path)
            .or_else(|| find(&|owner| owner.path == self.file.path))
            .or_else(|| find(&|owner| owner.digest == self.file.digest && owner.is_gone()));
        found.map(|(folder, _)| folder.clone())
    }

    pub fn root_has_owner(&self) -> bool {
        Owner::read(&self.root).is_some()
    }

    /// A folder for a file that has none yet, and cannot have the default folder itself.
    pub fn unused(&self) -> PathBuf {
        for (folder, owner) in self.owned().iter().filter(|(_, owner)| owner.is_gone()) {
            tracing::warn!(
                "this file starts with an empty database; if it is {}, moved and edited, set \
                 data_dir = {folder:?} under [database] to keep its data",
                owner.path
            );
        }
        let Owner {
            real_path, digest, ..
        } = &self.file;
        let name = xxh3_64(format!("{real_path} {digest}").as_bytes());
        self.root.join(LATER_FILES).join(format!("{name:016x}"))
    }

    /// Notes in `folder` that it is this file's.
    pub fn take(&self, folder: &Path) -> Result<()> {
        let note = serde_json::to_string_pretty(&self.file)? + "\n";
        let draft = folder.join(format!("{NOTE}.new"));
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&draft, note))
            .and_then(|()| fs::rename(&draft, folder.join(NOTE)))
            .with_context(|| format!("cannot write in the data folder {}", folder.display()))
    }
}

//! Finds the tables of a GTFS in a zip or a folder.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::error::{ScheduleError, at_most};
use super::table::Table;

const MAX_FILES: usize = 10_000;
/// Timetables shrink some twenty times. A zip bomb shrinks a thousand times.
const MAX_RATIO: u64 = 200;
const MIB: u64 = 1 << 20;

pub struct Archive {
    files: Files,
    /// In lower case, in the order of `files`.
    names: Vec<String>,
    /// The folder that holds the tables, with its last slash.
    root: String,
}

enum Files {
    Zip(ZipArchive<BufReader<File>>),
    Folder(Vec<PathBuf>),
}

impl Archive {
    pub fn at(path: &Path) -> Result<Self, ScheduleError> {
        if !path.is_dir() {
            return Self::zip(File::open(path)?);
        }
        let mut paths = children(path)?;
        let nested: Vec<_> = paths
            .iter()
            .flat_map(|child| children(child).unwrap_or_default())
            .take(MAX_FILES)
            .collect();
        paths.extend(nested);
        let names = paths.iter().map(|file| {
            file.strip_prefix(path)
                .unwrap_or(file)
                .to_string_lossy()
                .to_lowercase()
        });
        Self::new(names.collect(), Files::Folder(paths))
    }

    pub fn zip(mut file: File) -> Result<Self, ScheduleError> {
        let mut start = Vec::new();
        file.rewind()?;
        file.by_ref().take(256).read_to_end(&mut start)?;
        match String::from_utf8_lossy(&start)
            .trim_start_matches('\u{feff}')
            .trim_start()
            .as_bytes()
        {
            [b'P', b'K', ..] => {}
            [] => return Err(ScheduleError::WrongKind("empty")),
            [b'<', ..] => return Err(ScheduleError::WrongKind("an HTML or XML page")),
            [b'{' | b'[', ..] => return Err(ScheduleError::WrongKind("JSON")),
            _ => return Err(ScheduleError::WrongKind("some other file")),
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|_| ScheduleError::Damaged)?;
        at_most(MAX_FILES, zip.len(), "files")?;
        let names = zip
            .file_names()
            .map(|name| name.unwrap_or_default().to_lowercase().replace('\\', "/"))
            .collect();
        Self::new(names, Files::Zip(zip))
    }

    fn new(names: Vec<String>, files: Files) -> Result<Self, ScheduleError> {
        let roots = names.iter().filter_map(|name| {
            name.strip_suffix("routes.txt")
                .or(name.strip_suffix("stops.txt"))
        });
        let roots = roots
            .filter(|root| (root.is_empty() || root.ends_with('/')) && !root.contains("__macosx/"));
        let root = roots
            .min_by_key(|root| (root.len(), *root))
            .ok_or(ScheduleError::NoTables)?
            .to_owned();
        Ok(Self { files, names, root })
    }

    /// `None` if the table is absent or blank.
    pub fn table(
        &mut self,
        name: &'static str,
        max_mib: u64,
    ) -> Result<Option<Table<'_>>, ScheduleError> {
        let Some(index) = self
            .names
            .iter()
            .position(|path| path.strip_prefix(&self.root) == Some(name))
        else {
            return Ok(None);
        };
        let refuse = |problem: String| ScheduleError::Table(name, problem);
        let (size, bytes): (u64, Box<dyn Read + '_>) = match &mut self.files {
            Files::Folder(paths) => {
                let file = File::open(&paths[index])
                    .map_err(|error| refuse(format!("cannot be opened: {error}")))?;
                (file.metadata()?.len(), Box::new(file))
            }
            Files::Zip(zip) => {
                let file = zip
                    .by_index(index)
                    .map_err(|error| refuse(format!("cannot be unpacked: {error}")))?;
                if file.size()
                    > file
                        .compressed_size()
                        .saturating_mul(MAX_RATIO)
                        .max(4 * MIB)
                {
                    return Err(refuse(format!(
                        "unpacks to over {MAX_RATIO} times its size, as a zip bomb does"
                    )));
                }
                (file.size(), Box::new(file))
            }
        };
        if size > max_mib * MIB {
            return Err(refuse(format!("is larger than {max_mib} MiB")));
        }
        Table::open(name, bytes, size)
    }
}

fn children(folder: &Path) -> Result<Vec<PathBuf>, ScheduleError> {
    Ok(fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.path())
        .take(MAX_FILES)
        .collect())
}

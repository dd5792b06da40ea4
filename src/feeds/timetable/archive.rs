//! Finds the tables of a timetable in a zip or a folder.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::error::{TimetableError, at_most};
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
    pub fn at(path: &Path) -> Result<Self, TimetableError> {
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

    pub fn zip(mut file: File) -> Result<Self, TimetableError> {
        let mut start = Vec::new();
        file.rewind()?;
        file.by_ref().take(256).read_to_end(&mut start)?;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        match start.trim_ascii_start() {
            [b'P', b'K', ..] => {}
            [] => return Err(TimetableError::WrongKind("empty")),
            [b'<', ..] => return Err(TimetableError::WrongKind("an HTML or XML page")),
            [b'{' | b'[', ..] => return Err(TimetableError::WrongKind("JSON")),
            _ => return Err(TimetableError::WrongKind("some other file")),
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|_| TimetableError::Damaged)?;
        at_most(MAX_FILES, zip.len(), "files")?;
        let names = zip
            .file_names()
            .map(|name| name.unwrap_or_default().to_lowercase().replace('\\', "/"))
            .collect();
        Self::new(names, Files::Zip(zip))
    }

    fn new(names: Vec<String>, files: Files) -> Result<Self, TimetableError> {
        let roots = names.iter().filter_map(|name| {
            name.strip_suffix("routes.txt")
                .or(name.strip_suffix("stops.txt"))
        });
        let roots = roots
            .filter(|root| (root.is_empty() || root.ends_with('/')) && !root.contains("__macosx/"));
        let root = roots
            .min_by_key(|root| (root.len(), *root))
            .ok_or(TimetableError::NoTables)?
            .to_owned();
        Ok(Self { files, names, root })
    }

    /// `None` if the table is absent or blank.
    pub fn table(
        &mut self,
        name: &'static str,
        max_mib: u64,
    ) -> Result<Option<Table<'_>>, TimetableError> {
        let is_wanted = |path: &String| path.strip_prefix(&self.root) == Some(name);
        let Some(index) = self.names.iter().position(is_wanted) else {
            return Ok(None);
        };
        let refuse = |problem: String| TimetableError::Table(name, problem);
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
                let largest_plausible = file.compressed_size().saturating_mul(MAX_RATIO);
                if file.size() > largest_plausible.max(4 * MIB) {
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

fn children(folder: &Path) -> Result<Vec<PathBuf>, TimetableError> {
    Ok(fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.path())
        .take(MAX_FILES)
        .collect())
}

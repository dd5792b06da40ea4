//! Finds the tables of a timetable in a zip or a folder.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use linewatch_actors::ports::ArchiveBytes;
use zip::ZipArchive;

use super::error::{TimetableError, at_most};
use super::table::Table;

const MAX_FILES: usize = 10_000;
/// Timetables shrink some twenty times. A zip bomb shrinks a thousand times.
pub const MAX_RATIO: u64 = 200;
pub const MIB: u64 = 1 << 20;

/// Each table that is read, and its largest size in MiB.
const TABLES: [(&str, u64); 9] = [
    ("agency.txt", 16),
    ("routes.txt", 64),
    ("stops.txt", 256),
    ("trips.txt", 512),
    ("stop_times.txt", 4096),
    ("calendar.txt", 256),
    ("calendar_dates.txt", 256),
    ("frequencies.txt", 256),
    ("transfers.txt", 512),
];

pub struct Archive {
    /// Of the zip. `None` for a folder.
    pub size: Option<u64>,
    files: Files,
    /// In lower case, in the order of `files`.
    names: Vec<String>,
    /// The folder that holds the tables, with its last slash. `None` if there are none.
    root: Option<String>,
}

enum Files {
    Zip(ZipArchive<BufReader<ArchiveBytes>>),
    Folder(Vec<PathBuf>),
}

impl Archive {
    pub fn at(path: &Path) -> Result<Self, TimetableError> {
        if !path.is_dir() {
            return Self::zip(Box::new(File::open(path)?));
        }
        let paths = files_of_folder(path)?;
        let names = paths.iter().map(|file| {
            file.strip_prefix(path)
                .unwrap_or(file)
                .to_string_lossy()
                .to_lowercase()
        });
        Ok(Self::new(names.collect(), Files::Folder(paths), None))
    }

    pub fn zip(mut file: ArchiveBytes) -> Result<Self, TimetableError> {
        let mut start = Vec::new();
        let size = file.seek(SeekFrom::End(0))?;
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
        Ok(Self::new(names, Files::Zip(zip), Some(size)))
    }

    fn new(names: Vec<String>, files: Files, size: Option<u64>) -> Self {
        let roots = names.iter().filter_map(|name| {
            name.strip_suffix("routes.txt")
                .or(name.strip_suffix("stops.txt"))
        });
        let roots = roots
            .filter(|root| (root.is_empty() || root.ends_with('/')) && !root.contains("__macosx/"));
        let root = roots
            .min_by_key(|root| (root.len(), *root))
            .map(str::to_owned);
        Self {
            size,
            files,
            names,
            root,
        }
    }

    pub fn has_tables(&self) -> bool {
        self.root.is_some()
    }

    /// The indexes of the zips in it, in the order of their names.
    pub fn zips(&self) -> Vec<usize> {
        let is_zip = |index: &usize| {
            let name = &self.names[*index];
            let is_from_macos = |part: &str| part == "__macosx" || part.starts_with("._");
            name.ends_with(".zip") && !name.split('/').any(is_from_macos)
        };
        let mut zips = Vec::from_iter((0..self.names.len()).filter(is_zip));
        zips.sort_by_key(|index| &self.names[*index]);
        zips
    }

    /// How many bytes its tables unpack to.
    pub fn size_of_tables(&mut self) -> Result<u64, TimetableError> {
        let mut total = 0;
        for (name, max_mib) in TABLES {
            if let Some(index) = self.index_of(name) {
                total += self.file(index, name, max_mib)?.0;
            }
        }
        Ok(total)
    }

    /// `None` if the table is absent or blank.
    pub fn table(&mut self, name: &'static str) -> Result<Option<Table<'_>>, TimetableError> {
        let known = TABLES.into_iter().find(|(known, _)| *known == name);
        let Some((index, (_, max_mib))) = self.index_of(name).zip(known) else {
            return Ok(None);
        };
        let (size, bytes) = self.file(index, name, max_mib)?;
        Table::open(name, bytes, size)
    }

    fn index_of(&self, table: &str) -> Option<usize> {
        let root = self.root.as_ref()?;
        let is_wanted = |path: &String| path.strip_prefix(root) == Some(table);
        self.names.iter().position(is_wanted)
    }

    /// The size that a file declares, and its bytes. Errors call it `name`.
    pub fn file(
        &mut self,
        index: usize,
        name: &'static str,
        max_mib: u64,
    ) -> Result<(u64, Box<dyn Read + '_>), TimetableError> {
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
                    return Err(TimetableError::ZipBomb(name, MAX_RATIO));
                }
                (file.size(), Box::new(file))
            }
        };
        if size > max_mib * MIB {
            return Err(TimetableError::TooLarge(name, max_mib));
        }
        Ok((size, bytes))
    }
}

/// What is in it and in its subfolders, in order.
pub fn files_of_folder(folder: &Path) -> Result<Vec<PathBuf>, TimetableError> {
    let mut paths = children(folder)?;
    let nested: Vec<_> = paths
        .iter()
        .flat_map(|child| children(child).unwrap_or_default())
        .take(MAX_FILES)
        .collect();
    paths.extend(nested);
    paths.sort();
    Ok(paths)
}

fn children(folder: &Path) -> Result<Vec<PathBuf>, TimetableError> {
    Ok(fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.path())
        .take(MAX_FILES)
        .collect())
}

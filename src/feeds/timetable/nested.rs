//! Takes the archives out of an archive that has no tables of its own.

use std::io::{self, Read};

use super::archive::{Archive, MAX_RATIO, MIB};
use super::error::{TimetableError, at_most};

const MAX_ARCHIVES: usize = 100;
const MAX_DEPTH: usize = 3;
/// For all the inner archives together, since they are put on disk.
const MAX_MIB: u64 = 2048;
const INNER: &str = "an archive in it";

/// The archive itself if it has tables, and else those in it that do.
pub fn with_tables(outer: Archive) -> Result<Vec<Archive>, TimetableError> {
    if outer.has_tables() {
        return Ok(vec![outer]);
    }
    let plausible = |size: u64| size.saturating_mul(MAX_RATIO).max(4 * MIB);
    let mut search = Search {
        largest_plausible: outer.size.map_or(u64::MAX, plausible),
        ..Search::default()
    };
    search.look_in(outer, 1)?;
    if search.found.is_empty() {
        return Err(TimetableError::NoTables);
    }
    Ok(search.found)
}

#[derive(Default)]
struct Search {
    found: Vec<Archive>,
    opened: usize,
    archive_bytes: u64,
    table_bytes: u64,
    /// For everything together, since the ratios of the levels multiply.
    largest_plausible: u64,
}

impl Search {
    fn look_in(&mut self, mut outer: Archive, depth: usize) -> Result<(), TimetableError> {
        for index in outer.zips() {
            at_most(MAX_DEPTH, depth, "levels of archives within archives")?;
            self.opened += 1;
            at_most(MAX_ARCHIVES, self.opened, "archives")?;
            let mut inner = self.take_out(&mut outer, index)?;
            if inner.has_tables() {
                self.table_bytes += inner.size_of_tables()?;
                self.check_sizes()?;
                self.found.push(inner);
            } else {
                self.look_in(inner, depth + 1)?;
            }
        }
        Ok(())
    }

    fn take_out(&mut self, outer: &mut Archive, index: usize) -> Result<Archive, TimetableError> {
        let (size, bytes) = outer.file(index, INNER, MAX_MIB)?;
        self.archive_bytes += size;
        self.check_sizes()?;
        let refuse = |problem| TimetableError::Table(INNER, problem);
        let mut file = tempfile::tempfile()?;
        match io::copy(&mut bytes.take(size + 1), &mut file) {
            Ok(copied) if copied == size => {}
            Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error.into()),
            _ => return Err(refuse("is cut off or damaged".to_owned())),
        }
        Archive::zip(Box::new(file)).map_err(|error| refuse(format!("cannot be read: {error}")))
    }

    fn check_sizes(&self) -> Result<(), TimetableError> {
        if self.archive_bytes + self.table_bytes > self.largest_plausible {
            return Err(TimetableError::ZipBomb("it", MAX_RATIO));
        }
        if self.archive_bytes > MAX_MIB * MIB {
            return Err(TimetableError::TooLarge("the sum of its archives", MAX_MIB));
        }
        Ok(())
    }
}

//! Reads one GTFS table a row at a time, as clean text.

use std::borrow::Cow;
use std::io::{self, Read};

use csv::ByteRecord;

use super::ScheduleError;

const MAX_ROW_BYTES: usize = 1 << 20;

pub struct Table<'a> {
    name: &'static str,
    reader: csv::Reader<Bounded<'a>>,
    headings: Vec<String>,
    row: ByteRecord,
}

/// A column that the table lacks reads as empty.
pub type Column = Option<usize>;

impl<'a> Table<'a> {
    /// `None` if there is not even a heading.
    pub fn open(
        name: &'static str,
        bytes: Box<dyn Read + 'a>,
        size: u64,
    ) -> Result<Option<Self>, ScheduleError> {
        let bounded = Bounded {
            bytes,
            left: size,
            row_bytes: 0,
        };
        let reader = csv::ReaderBuilder::new()
            .flexible(true)
            .has_headers(false)
            .from_reader(bounded);
        let mut table = Self {
            name,
            reader,
            headings: Vec::new(),
            row: ByteRecord::new(),
        };
        while table.headings.iter().all(String::is_empty) {
            if !table.advance()? {
                return Ok(None);
            }
            table.headings = table
                .row
                .iter()
                .map(|heading| clean(heading).to_lowercase())
                .collect();
        }
        if table.row.as_slice().starts_with(b"\xff\xfe")
            || table.row.as_slice().starts_with(b"\xfe\xff")
        {
            return Err(table.refuse("is UTF-16, and GTFS must be UTF-8".to_owned()));
        }
        Ok(Some(table))
    }

    pub fn column(&self, heading: &str) -> Column {
        self.headings.iter().position(|found| found == heading)
    }

    pub fn required(&self, heading: &str) -> Result<Column, ScheduleError> {
        let missing = || {
            self.refuse(format!(
                "has no {heading} among the comma-separated headings of its first line"
            ))
        };
        self.column(heading).ok_or_else(missing).map(Some)
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool, ScheduleError> {
        self.reader.get_mut().row_bytes = 0;
        let has_row = self.reader.read_byte_record(&mut self.row);
        let has_row = has_row.map_err(|error| self.refuse(format!("cannot be read: {error}")))?;
        // An open quote swallows the rest of the file into one last field.
        let is_swallowed =
            |last: &[u8]| last.contains(&b'\n') && self.row.len() < self.headings.len();
        if has_row && self.row.iter().next_back().is_some_and(is_swallowed) {
            let line = self.row.position().map_or(0, csv::Position::line);
            return Err(self.refuse(format!("has a quote on line {line} that is never closed")));
        }
        Ok(has_row)
    }

    pub fn get(&self, column: Column) -> Cow<'_, str> {
        clean(
            column
                .and_then(|index| self.row.get(index))
                .unwrap_or_default(),
        )
    }

    /// `None` for an empty field.
    pub fn text(&self, column: Column) -> Option<String> {
        Some(self.get(column).into_owned()).filter(|text| !text.is_empty())
    }

    fn refuse(&self, problem: String) -> ScheduleError {
        ScheduleError::Table(self.name, problem)
    }
}

fn clean(field: &[u8]) -> Cow<'_, str> {
    let text = match str::from_utf8(field) {
        Ok(text) if field.iter().all(|byte| matches!(byte, b'#'..=b'~')) => {
            return Cow::Borrowed(text);
        }
        Ok(text) => one_line(text),
        // What a spreadsheet saves when it is not told to use UTF-8.
        Err(_) => one_line(
            &encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(field)
                .0,
        ),
    };
    // After a stray space, the CSV reader takes quotes for text.
    let quoted = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'));
    Cow::Owned(quoted.map(|inner| inner.trim().to_owned()).unwrap_or(text))
}

/// Stops a row that never ends, and a zip that lies about a file's size.
struct Bounded<'a> {
    bytes: Box<dyn Read + 'a>,
    left: u64,
    row_bytes: usize,
}

impl Read for Bounded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MAX_ROW_BYTES {
            return Err(io::Error::other("a row is longer than 1 MiB"));
        }
        let count = self.bytes.read(buffer)?;
        self.row_bytes += count;
        self.left = self
            .left
            .checked_sub(count as u64)
            .ok_or_else(|| io::Error::other("it is longer than declared"))?;
        Ok(count)
    }
}

/// PostgreSQL refuses NUL in JSON, and a terminal obeys escapes and changes of writing direction.
fn one_line(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
    };
    text.replace(is_hidden, "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

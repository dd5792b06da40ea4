//! Reads one GTFS table a row at a time, as clean text.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};

use csv::ByteRecord;
use linewatch_core::message;
use linewatch_core::transit::schedule::BadRow;

use super::error::TimetableError;
use crate::feeds::normal::one_line;

const MAX_ROW_BYTES: usize = 1 << 20;

pub struct Table<'a> {
    name: &'static str,
    reader: csv::Reader<Bounded<'a>>,
    headings: Vec<String>,
    row: ByteRecord,
    /// A row is skipped unless each of these columns has one of its ids.
    kept: Vec<(usize, &'a HashSet<String>)>,
    /// By column, the ids that are read as others.
    renamed: Vec<(usize, &'a HashMap<String, String>)>,
    /// The rows of this table in all archives so far.
    rows_in_all: Option<&'a Cell<usize>>,
}

/// A column that the table lacks reads as empty.
pub type Column = Option<usize>;

impl<'a> Table<'a> {
    /// `None` if there is not even a heading.
    pub fn open(
        name: &'static str,
        bytes: Box<dyn Read + 'a>,
        size: u64,
    ) -> Result<Option<Self>, TimetableError> {
        let bounded = Bounded {
            bytes,
            left: size,
            row_bytes: 0,
        };
        let reader = csv::ReaderBuilder::new()
            .flexible(true)
            .has_headers(false)
            .buffer_capacity(1 << 16)
            .from_reader(bounded);
        let mut table = Self {
            name,
            reader,
            headings: Vec::new(),
            row: ByteRecord::new(),
            kept: Vec::new(),
            renamed: Vec::new(),
            rows_in_all: None,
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
        if matches!(table.row.as_slice(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(table.refuse("is UTF-16, and GTFS must be UTF-8".to_owned()));
        }
        Ok(Some(table))
    }

    pub fn column(&self, heading: &str) -> Column {
        self.headings.iter().position(|found| found == heading)
    }

    pub fn required(&self, heading: &str) -> Result<Column, TimetableError> {
        let missing = || self.refuse_for_lack_of(heading);
        self.column(heading).ok_or_else(missing).map(Some)
    }

    pub fn refuse_for_lack_of(&self, heading: &str) -> TimetableError {
        self.refuse(message::missing_heading(heading))
    }

    /// For a table whose headings cannot be read, whatever separates its fields.
    pub fn count_rows_of_data(mut self) -> Result<usize, TimetableError> {
        // No heading has a digit, so such a table starts with data.
        let starts_with_data = self.row.as_slice().iter().any(u8::is_ascii_digit);
        let mut rows = usize::from(starts_with_data);
        while self.advance()? {
            let has_data = self.row.as_slice().iter().any(u8::is_ascii_alphanumeric);
            rows += usize::from(has_data);
        }
        Ok(rows)
    }

    /// Skips the rows that have another id under `heading`. They count against no limit.
    pub fn keep_only(&mut self, heading: &str, ids: &'a HashSet<String>) {
        self.kept.extend(self.column(heading).map(|it| (it, ids)));
    }

    pub fn rename(&mut self, heading: &str, new_ids: &'a HashMap<String, String>) {
        let column = self.column(heading).filter(|_| !new_ids.is_empty());
        self.renamed.extend(column.map(|it| (it, new_ids)));
    }

    /// Has the limit of `each_row` hold for all the tables that are given `rows`.
    pub fn count_in(&mut self, rows: &'a Cell<usize>) {
        self.rows_in_all = Some(rows);
    }

    fn is_kept(&self) -> bool {
        let mut kept = self.kept.iter();
        kept.all(|(column, ids)| ids.contains(&*self.get(Some(*column))))
    }

    fn rename_ids(&mut self) {
        for (column, new_ids) in &self.renamed {
            if let Some(id) = new_ids.get(&*self.get(Some(*column))) {
                let fields = self.row.iter().enumerate();
                let field = |(index, old)| if index == *column { id.as_bytes() } else { old };
                self.row = fields.map(field).collect();
            }
        }
    }

    /// Moves to the next row, if there is one.
    fn advance(&mut self) -> Result<bool, TimetableError> {
        self.reader.get_mut().row_bytes = 0;
        let has_row = self.reader.read_byte_record(&mut self.row);
        let has_row = has_row.map_err(|error| self.refuse(format!("cannot be read: {error}")))?;
        // After a quote that is never closed, the rest of the file reads as one last field.
        let is_short = has_row && self.row.len() < self.headings.len();
        if is_short
            && self
                .row
                .iter()
                .next_back()
                .is_some_and(|last| last.contains(&b'\n'))
        {
            let line = self.row.position().map_or(0, csv::Position::line);
            return Err(self.refuse(format!("has a quote on line {line} that is never closed")));
        }
        Ok(has_row)
    }

    /// Reads up to `limit` rows of `what`, and gives how many of them were bad.
    pub fn each_row(
        mut self,
        limit: usize,
        what: &'static str,
        mut read: impl FnMut(&Self) -> Result<(), BadRow>,
    ) -> Result<usize, TimetableError> {
        let own_rows = Cell::new(0);
        let rows = self.rows_in_all.unwrap_or(&own_rows);
        let mut bad_rows = 0;
        while self.advance()? {
            if !self.is_kept() {
                continue;
            }
            self.rename_ids();
            rows.set(rows.get() + 1);
            if rows.get() > limit {
                return Err(TimetableError::TooMany(limit, what));
            }
            if read(&self).is_err() && !self.is_blank_or_headings() {
                bad_rows += 1;
            }
        }
        Ok(bad_rows)
    }

    /// Spreadsheets leave blank rows, and files that were joined together repeat their headings.
    fn is_blank_or_headings(&self) -> bool {
        let mut fields = self.row.iter().map(clean).zip(&self.headings);
        fields.all(|(field, heading)| field.is_empty() || field.eq_ignore_ascii_case(heading))
    }

    /// The field as the file has it, with nothing cleaned.
    pub fn raw(&self, column: Column) -> &[u8] {
        match column {
            Some(index) => self.row.get(index).unwrap_or_default(),
            None => &[],
        }
    }

    /// As `read(&self.get(column))`. Cleaning millions of fields is slow, and few need it.
    pub fn read<T>(&self, column: Column, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let field = self.raw(column);
        if field.is_empty() {
            return None;
        }
        if let Ok(text) = str::from_utf8(field)
            && let Some(value) = read(text)
        {
            return Some(value);
        }
        read(&clean(field))
    }

    pub fn number(&self, column: Column) -> Option<u32> {
        if let [digit @ b'0'..=b'9'] = self.raw(column) {
            return Some(u32::from(digit - b'0'));
        }
        // A column with gaps is often saved with decimals: `1.0`.
        let with_decimals = |text: &str| text.strip_suffix(".0")?.parse().ok();
        self.read(column, |text| {
            text.parse().ok().or_else(|| with_decimals(text))
        })
    }

    /// GTFS writes 1 for yes and 2 for no.
    pub fn yes_or_no(&self, column: Column) -> Option<bool> {
        match self.number(column)? {
            1 => Some(true),
            2 => Some(false),
            _ => None,
        }
    }

    pub fn get(&self, column: Column) -> Cow<'_, str> {
        clean(self.raw(column))
    }

    /// `None` for an empty field.
    pub fn text(&self, column: Column) -> Option<String> {
        Some(self.get(column).into_owned()).filter(|text| !text.is_empty())
    }

    fn refuse(&self, problem: String) -> TimetableError {
        TimetableError::Table(self.name, problem)
    }
}

/// GTFS is UTF-8.
fn clean(field: &[u8]) -> Cow<'_, str> {
    // Most fields are ids and times, with no space, quote or hidden character to take out.
    if field.iter().all(|byte| matches!(byte, b'#'..=b'~'))
        && let Ok(text) = str::from_utf8(field)
    {
        return Cow::Borrowed(text);
    }
    let text = one_line(&String::from_utf8_lossy(field));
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

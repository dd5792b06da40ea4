//! Checks the headings of the tables that a timetable may leave out.

use super::archive::Archive;
use super::error::TimetableError;
use super::table::Table;
use super::trips::WEEKDAYS;

/// A heading that a table lacks, and how many rows need it.
pub struct Missing {
    pub heading: &'static str,
    pub rows: usize,
}

/// Fails if the timetable would have trips on the wrong days or at the wrong times. It is still of
/// use without its agencies or its transfers, so what those lack is only returned.
pub fn check(archive: &mut Archive, name: &'static str) -> Result<Option<Missing>, TimetableError> {
    let Some(table) = archive.table(name)? else {
        return Ok(None);
    };
    let mut needed = needed(name, &table).into_iter();
    let Some(heading) = needed.find(|heading| table.column(heading).is_none()) else {
        return Ok(None);
    };
    let refusal = table.refuse_for_lack_of(heading);
    let rows = table.count_rows_of_data()?;
    if rows > 0 && !["agency.txt", "transfers.txt"].contains(&name) {
        return Err(refusal);
    }
    Ok(Some(Missing { heading, rows }))
}

/// The readers of the other tables ask for their own headings, even if there are no rows.
fn needed(name: &str, table: &Table) -> Vec<&'static str> {
    match name {
        "agency.txt" => vec!["agency_timezone"],
        "calendar.txt" => [&["service_id", "start_date", "end_date"], &WEEKDAYS[..]].concat(),
        "calendar_dates.txt" => vec!["service_id", "date", "exception_type"],
        "frequencies.txt" => vec!["trip_id", "start_time", "end_time", "headway_secs"],
        // Rules for single trips need no stops.
        "transfers.txt" if table.column("from_trip_id").is_none() => {
            vec!["from_stop_id", "to_stop_id"]
        }
        _ => Vec::new(),
    }
}

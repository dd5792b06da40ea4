//! Reads the times that feeds write as text.

use jiff::fmt::{rfc2822, temporal::Pieces};
use jiff::{Timestamp, civil};
use linewatch_core::transit::Zone;

/// POSIX seconds, from ISO 8601, RFC 2822 or .NET's `/Date(1700000000000-0700)/`.
///
/// A time with no offset is in `zone`, and unknown without one. One before 1970 gives `None` too:
/// .NET's "not set" is year 1.
pub fn parse(text: &str, zone: Option<&Zone>) -> Option<u64> {
    let text = text.trim();
    let instant = dot_net(text)
        .or_else(|| iso_8601(text, zone))
        .or_else(|| rfc_2822(text, zone))?;
    u64::try_from(instant.as_second()).ok()
}

/// Whether it is a time that only the lack of a zone keeps `read` from placing.
pub fn lacks_zone(zone: Option<&Zone>, read: impl Fn(Option<&Zone>) -> Option<u64>) -> bool {
    zone.is_none() && read(None).is_none() && read(Some(&Zone::UTC)).is_some()
}

/// The milliseconds are UTC, whatever offset follows them.
fn dot_net(text: &str) -> Option<Timestamp> {
    let milliseconds = text.strip_prefix("/Date(")?.split(['+', '-', ')']).next()?;
    Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()
}

fn iso_8601(text: &str, zone: Option<&Zone>) -> Option<Timestamp> {
    // XML Schema allows the end of a day to be written so.
    if text.contains("T24:00:00") {
        let start_of_day = text.replace("T24:00:00", "T00:00:00");
        let pieces = Pieces::parse(&start_of_day).ok()?;
        return placed(&pieces, pieces.date().tomorrow().ok()?, zone);
    }
    let pieces = Pieces::parse(text).ok()?;
    placed(&pieces, pieces.date(), zone)
}

fn placed(pieces: &Pieces, date: civil::Date, zone: Option<&Zone>) -> Option<Timestamp> {
    let local = date.to_datetime(pieces.time().unwrap_or(civil::Time::midnight()));
    match pieces.to_numeric_offset() {
        Some(offset) => offset.to_timestamp(local).ok(),
        None => zone?.first_instant(local),
    }
}

/// The weekday is skipped, since feeds get it wrong or translate it.
fn rfc_2822(text: &str, zone: Option<&Zone>) -> Option<Timestamp> {
    let dated = text
        .split_once(',')
        .map_or(text, |(_, rest)| rest.trim_start());
    let zoneless = || civil::DateTime::strptime("%d %b %Y %H:%M:%S", dated).ok();
    rfc2822::DateTimeParser::new()
        .parse_timestamp(dated)
        .ok()
        .or_else(|| zone?.first_instant(zoneless()?))
}

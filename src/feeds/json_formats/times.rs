//! Times in JSON, as POSIX seconds.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime;
use linewatch_core::transit::Zone;

use crate::config::Reading;
use crate::feeds::local_time;
use crate::feeds::normal::Span;

/// Stands for a time that cannot be read. Like any absurd time, it is left open with a warning.
pub const UNREADABLE: u64 = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Start,
    /// A bare date includes that day.
    End,
}

/// The configured zone, or else the one that the format's operator is in.
pub fn zone(reading: &Reading, home: &str) -> Option<Zone> {
    reading.timezone.clone().or_else(|| home.parse().ok())
}

pub fn span(start: Option<String>, end: Option<String>, zone: Option<&Zone>) -> Span {
    let read =
        |text: Option<String>, bound| Some(parse(&text?, bound, &[], zone).unwrap_or(UNREADABLE));
    Span {
        start: read(start, Bound::Start),
        end: read(end, Bound::End),
    }
}

/// Tries the patterns, and then the spellings that need none.
pub fn parse(text: &str, bound: Bound, patterns: &[String], zone: Option<&Zone>) -> Option<u64> {
    if let Some(time) = patterns
        .iter()
        .find_map(|pattern| by_pattern(text, bound, pattern, zone))
    {
        return Some(time);
    }
    // A shorter number is a date such as 20260131.
    let since_epoch = text
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 1e8 || *number <= 0.0);
    match since_epoch {
        Some(number) => Some(number as u64),
        None if text.len() <= "2026-01-31".len() => of_day(text.parse().ok()?, bound, zone),
        None => local_time::parse(text, zone),
    }
}

fn by_pattern(text: &str, bound: Bound, pattern: &str, zone: Option<&Zone>) -> Option<u64> {
    let parts = strtime::parse(pattern, text).ok()?;
    if parts.hour().is_none() {
        return of_day(parts.to_date().ok()?, bound, zone);
    }
    let time = parts
        .to_timestamp()
        .ok()
        .or_else(|| zone?.first_instant(parts.to_datetime().ok()?))?;
    Some(time.as_second().try_into().unwrap_or(UNREADABLE))
}

fn of_day(day: Date, bound: Bound, zone: Option<&Zone>) -> Option<u64> {
    let day = if bound == Bound::End {
        day.tomorrow().ok()?
    } else {
        day
    };
    let midnight = zone?.first_instant(day.to_datetime(Time::midnight()))?;
    Some(midnight.as_second().try_into().unwrap_or(UNREADABLE))
}

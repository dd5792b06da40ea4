//! Time zones and durations as people write them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime, civil};
use serde::{Deserialize, Serialize};

use super::text;

/// From 1980 to 2080, in POSIX seconds. Feeds write "always" and "never" as times outside it.
pub const PLAUSIBLE_SECONDS: Range<i64> = 315_532_800..3_471_292_800;

/// An IANA time zone, written by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone(TimeZone);

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    pub fn local(&self, at: Timestamp) -> ZonedDateTime {
        at.to_zoned_datetime(self.0.clone())
    }

    /// A skipped local time moves forward, and a repeated one is the earlier.
    pub fn first_instant(&self, local: civil::DateTime) -> Option<Timestamp> {
        self.0.to_ambiguous_timestamp(local).compatible().ok()
    }

    /// A skipped local time moves forward, and a repeated one is the later.
    pub fn last_instant(&self, local: civil::DateTime) -> Option<Timestamp> {
        self.0.to_ambiguous_timestamp(local).later().ok()
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        TimeZone::get(name.trim()).map(Self).map_err(|_| {
            let known: Vec<String> = jiff::tz::db()
                .available()
                .map(|name| name.to_string())
                .collect();
            let hint = text::did_you_mean(name, known.iter().map(String::as_str));
            format!("\"{name}\" is not a time zone such as \"Europe/Paris\"{hint}")
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.iana_name().unwrap_or("UTC"))
    }
}

/// A length of time such as "60s", "30m" or "14d": never negative, and at most ten years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "WrittenLength", into = "String")]
pub struct Length(SignedDuration);

impl Length {
    pub const fn seconds(seconds: i64) -> Self {
        Self(SignedDuration::from_secs(seconds))
    }

    pub fn signed(self) -> SignedDuration {
        self.0
    }

    pub fn get(self) -> Duration {
        self.0.unsigned_abs()
    }
}

impl FromStr for Length {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let span: Option<Span> = written.trim().to_lowercase().parse().ok();
        let length =
            span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        match length {
            Some(length) if !length.is_negative() && length.as_hours() <= 24 * 3660 => {
                Ok(Self(length))
            }
            _ => Err(format!(
                "\"{written}\" is not a length of time such as \"60s\", \"30m\" or \"14d\""
            )),
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a length of time such as \"60s\"")]
enum WrittenLength {
    Text(String),
    Number(f64),
}

impl TryFrom<WrittenLength> for Length {
    type Error = String;

    fn try_from(written: WrittenLength) -> Result<Self, String> {
        match written {
            WrittenLength::Text(text) => text.parse(),
            WrittenLength::Number(number) => Err(format!(
                "{number} has no unit; write \"{number}s\" or \"{number}m\""
            )),
        }
    }
}

impl From<Length> for String {
    fn from(length: Length) -> Self {
        length.to_string()
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.to_string()
    }
}

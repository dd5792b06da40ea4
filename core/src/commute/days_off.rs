//! Days off, and the end of a pause.

use std::fmt;

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::subscription::Spec;
use super::time_of_day;
use crate::transit::Zone;

/// No zone is further ahead of UTC.
const LARGEST_OFFSET: SignedDuration = SignedDuration::from_hours(14);
const EXAMPLE: &str = "write \"2027-01-05\", \"2027-02-01..2027-02-07\" or \"holidays\"";
const NOT_AN_END: &str = "it must be a date; write \"2027-01-11\" or \"2027-01-11T14:30\"";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum DaysOff {
    /// Both are included.
    Between(Date, Date),
    /// The weekdays on which the first leg's operator runs a weekend's service.
    Holidays,
}

impl TryFrom<String> for DaysOff {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let lower = typed.trim().to_lowercase();
        if matches!(lower.as_str(), "holidays" | "holiday") {
            return Ok(Self::Holidays);
        }
        let separators = ["..", " to ", " - ", "–"];
        let ends = separators.iter().find_map(|it| lower.split_once(it));
        let (first, last) = ends.unwrap_or((&lower, &lower));
        let date = |written: &str| {
            let unreadable = |_| format!("\"{}\" is not a date; {EXAMPLE}", written.trim());
            written.trim().parse::<Date>().map_err(unreadable)
        };
        match (date(first)?, date(last)?) {
            (first, last) if first <= last => Ok(Self::Between(first, last)),
            _ => Err(format!("\"{typed}\" ends before it starts")),
        }
    }
}

impl From<DaysOff> for String {
    fn from(days: DaysOff) -> Self {
        match days {
            DaysOff::Holidays => "holidays".to_owned(),
            DaysOff::Between(first, last) if first == last => first.to_string(),
            DaysOff::Between(first, last) => format!("{first}..{last}"),
        }
    }
}

/// The local time from which a subscription is told again. It is written as a date if it is the
/// start of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PauseEnd(pub DateTime);

impl PauseEnd {
    /// `None` if it is at a time of day.
    pub fn whole_day(self) -> Option<Date> {
        (self.0.time() == Time::midnight()).then(|| self.0.date())
    }

    /// With no zone, when that time first comes anywhere, so that nothing after it is missed.
    pub fn instant(self, zone: Option<&Zone>) -> Option<Timestamp> {
        match zone {
            Some(zone) => zone.first_instant(self.0),
            None => (Zone::UTC.first_instant(self.0)?.checked_sub(LARGEST_OFFSET)).ok(),
        }
    }
}

impl TryFrom<String> for PauseEnd {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let with_short_hour = || {
            let (day, time) = typed.split_once(['T', 't', ' '])?;
            let day: Date = day.parse().ok()?;
            Some(day.to_datetime(time_of_day::parse(time)?))
        };
        let local = typed.parse().ok().or_else(with_short_hour);
        local.map(Self).ok_or(NOT_AN_END)
    }
}

impl From<DateTime> for PauseEnd {
    fn from(local: DateTime) -> Self {
        Self(local)
    }
}

impl From<Date> for PauseEnd {
    fn from(day: Date) -> Self {
        Self(day.to_datetime(Time::midnight()))
    }
}

impl fmt::Display for PauseEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole_day() {
            Some(day) => write!(f, "{day}"),
            None => write!(f, "{}", self.0.strftime("%Y-%m-%dT%H:%M")),
        }
    }
}

impl From<PauseEnd> for String {
    fn from(end: PauseEnd) -> Self {
        end.to_string()
    }
}

impl Spec {
    pub fn drop_days_off_before(&mut self, today: Date) {
        let is_over = |days: &DaysOff| matches!(days, DaysOff::Between(_, last) if *last < today);
        self.skip.retain(|days| !is_over(days));
    }
}

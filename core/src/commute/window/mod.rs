//! One weekly or dated stretch of local time in which a subscription wants to be told.

mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use crate::transit::Zone;

pub const DAY_NAMES: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Window {
    pub days: Days,
    pub times: Times,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Days {
    Weekly(Week),
    Dated(Date),
}

/// From Monday to Sunday.
pub type Week = [bool; 7];

pub const DAILY: Week = [true; 7];
pub const WEEKDAYS: Week = [true, true, true, true, true, false, false];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Times {
    /// An end at or before the start is on the next day, so midnight to midnight is the whole day.
    Between(Time, Time),
    /// The departure nearest to it.
    At(Time),
}

impl Window {
    pub const ALWAYS: Self = Self {
        days: Days::Weekly(DAILY),
        times: Times::ALL_DAY,
    };

    /// `None` for a weekly one.
    pub fn date(&self) -> Option<Date> {
        match self.days {
            Days::Dated(date) => Some(date),
            Days::Weekly(_) => None,
        }
    }

    pub fn is_always(&self) -> bool {
        self.times.is_all_day() && self.days == Days::Weekly(DAILY)
    }

    /// Whether it will never be open again, which only a dated one can be.
    pub fn is_over(&self, zone: &Zone, now: Timestamp) -> bool {
        let has_ended = |date| self.times.on(date, zone).is_none_or(|(_, end)| end <= now);
        self.date().is_some_and(has_ended)
    }
}

impl Days {
    pub fn contains(self, day: Date) -> bool {
        match self {
            Self::Weekly(week) => week[day.weekday().to_monday_zero_offset() as usize],
            Self::Dated(date) => date == day,
        }
    }
}

impl Times {
    pub const ALL_DAY: Self = Self::Between(Time::midnight(), Time::midnight());

    pub fn is_all_day(self) -> bool {
        matches!(self, Self::Between(start, end) if start == end)
    }

    pub fn start(self) -> Time {
        let (Self::Between(start, _) | Self::At(start)) = self;
        start
    }

    /// Its start and its end.
    pub fn on(self, date: Date, zone: &Zone) -> Option<(Timestamp, Timestamp)> {
        let start = zone.first_instant(date.to_datetime(self.start()))?;
        let Self::Between(opens, closes) = self else {
            return Some((start, start));
        };
        let last_date = if closes <= opens {
            date.tomorrow().ok()?
        } else {
            date
        };
        let end = zone.last_instant(last_date.to_datetime(closes))?;
        (start < end).then_some((start, end))
    }
}

impl fmt::Display for Days {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Dated(date) => write!(f, "{date}"),
            Self::Weekly(DAILY) => f.write_str("daily"),
            Self::Weekly(WEEKDAYS) => f.write_str("mon-fri"),
            Self::Weekly(days) => {
                let chosen = (0..7).filter(|day| days[*day]);
                let names: Vec<&str> = chosen.map(|day| &DAY_NAMES[day][..3]).collect();
                f.write_str(&names.join(","))
            }
        }
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.start().strftime("%H:%M"))?;
        match self {
            Self::Between(_, end) => write!(f, "-{}", end.strftime("%H:%M")),
            Self::At(_) => Ok(()),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.times.is_all_day() {
            return write!(f, "{}", self.days);
        }
        write!(f, "{} {}", self.days, self.times)
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

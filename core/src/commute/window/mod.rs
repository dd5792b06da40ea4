//! One weekly or dated stretch of local time in which a subscription wants to be told.

mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::transit::{Period, Zone};

const DAY_NAMES: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Window {
    days: Days,
    /// An end at or before the start is on the next day, so midnight to midnight is the whole day.
    start: Time,
    end: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Days {
    /// From Monday to Sunday.
    Weekly([bool; 7]),
    Dated(Date),
}

impl Window {
    pub fn is_all_day(&self) -> bool {
        self.start == self.end
    }

    /// `None` for a weekly one.
    pub fn date(&self) -> Option<Date> {
        match self.days {
            Days::Dated(date) => Some(date),
            Days::Weekly(_) => None,
        }
    }

    pub fn is_always(&self) -> bool {
        self.is_all_day() && self.days == Days::Weekly([true; 7])
    }

    /// Whether it will never be open again, which only a dated one can be.
    pub fn is_over(&self, zone: &Zone, now: Timestamp) -> bool {
        let Days::Dated(date) = self.days else {
            return false;
        };
        self.on(date, zone)
            .is_none_or(|period| period.has_ended(now))
    }

    /// Its occurrences around `now`: any that is open or has just closed, and at least the next.
    pub fn occurrences(&self, zone: &Zone, now: Timestamp) -> Vec<Period> {
        let dates: Vec<Date> = match self.days {
            Days::Dated(date) => vec![date],
            Days::Weekly(days) => {
                let today = zone.local(now).date();
                let nearby =
                    (-2..=8).filter_map(|offset: i32| today.checked_add(offset.days()).ok());
                nearby
                    .filter(|date| days[date.weekday().to_monday_zero_offset() as usize])
                    .collect()
            }
        };
        dates
            .into_iter()
            .filter_map(|date| self.on(date, zone))
            .collect()
    }

    fn on(&self, date: Date, zone: &Zone) -> Option<Period> {
        let last_date = if self.end <= self.start {
            date.tomorrow().ok()?
        } else {
            date
        };
        let start = zone.first_instant(date.to_datetime(self.start))?;
        let end = zone.last_instant(last_date.to_datetime(self.end))?;
        (start < end).then(|| Period::between(start, end))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.days {
            Days::Dated(date) => write!(f, "{date}")?,
            Days::Weekly([true, true, true, true, true, true, true]) => f.write_str("daily")?,
            Days::Weekly([true, true, true, true, true, false, false]) => f.write_str("mon-fri")?,
            Days::Weekly(days) => {
                let chosen = (0..7).filter(|day| days[*day]);
                let names: Vec<&str> = chosen.map(|day| &DAY_NAMES[day][..3]).collect();
                f.write_str(&names.join(","))?;
            }
        }
        if self.is_all_day() {
            return Ok(());
        }
        let start = self.start.strftime("%H:%M");
        let end = self.end.strftime("%H:%M");
        write!(f, " {start}-{end}")
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

//! Service days: which days a trip runs on, and what its times count from.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::time::Zone;

/// No trip lasts a month, so a later time is a mistake.
const MAX_HOURS: u16 = 31 * 24;

/// The instant that a service day's times count from: noon less 12 hours. That is midnight, except
/// on the days when the clocks change.
pub fn service_day_start(day: Date, zone: &Zone) -> Option<Timestamp> {
    let noon = zone.first_instant(day.at(12, 0, 0, 0))?;
    noon.checked_sub(SignedDuration::from_hours(12)).ok()
}

/// Reads `20270104` or `2027-01-04`.
pub fn parse_service_date(written: &str) -> Option<Date> {
    written.trim().parse().ok()
}

/// Reads `8:05:00`, `25:10:30` or `08:05`, as seconds of the service day.
pub fn parse_service_time(written: &str) -> Option<i32> {
    let (hours, rest) = written.split_at_checked(written.bytes().position(|it| it == b':')?)?;
    let (minutes, seconds) = match *rest.as_bytes() {
        [b':', tens, ones] => (below_sixty(tens, ones)?, 0),
        [b':', a, b, b':', c, d] => (below_sixty(a, b)?, below_sixty(c, d)?),
        _ => return None,
    };
    let hours: u16 = hours.parse().ok().filter(|hours| *hours <= MAX_HOURS)?;
    Some(i32::from(hours) * 3600 + minutes * 60 + seconds)
}

fn below_sixty(tens: u8, ones: u8) -> Option<i32> {
    let is_sound = matches!((tens, ones), (b'0'..=b'5', b'0'..=b'9'));
    is_sound.then(|| i32::from((tens - b'0') * 10 + (ones - b'0')))
}

/// A row of calendar.txt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weekly {
    /// From Monday.
    pub weekdays: [bool; 7],
    pub first: Date,
    pub last: Date,
}

impl Weekly {
    pub(super) fn includes(&self, day: Date) -> bool {
        let weekday = day.weekday().to_monday_zero_offset() as usize;
        self.weekdays[weekday] && (self.first..=self.last).contains(&day)
    }
}

/// The days of one `service_id`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    pub weekly: Vec<Weekly>,
    /// From calendar_dates.txt: whether it runs on that day, whatever `weekly` says.
    pub exceptions: BTreeMap<Date, bool>,
}

impl Calendar {
    /// A service that neither table lists is taken to run, since nothing says that it does not.
    pub fn runs_on(&self, day: Date) -> bool {
        let is_unlisted = self.weekly.is_empty() && self.exceptions.is_empty();
        let by_weekday = is_unlisted || self.weekly.iter().any(|weekly| weekly.includes(day));
        self.exceptions.get(&day).copied().unwrap_or(by_weekday)
    }

    /// Days that are only taken away do not define a service: they refer to a row of calendar.txt.
    pub(super) fn is_defined(&self) -> bool {
        !self.weekly.is_empty() || self.exceptions.values().any(|runs| *runs)
    }

    /// `None` if it names no day on which it runs.
    pub fn days(&self) -> Option<ServiceDays> {
        let added = self.exceptions.iter().filter(|(_, runs)| **runs);
        let mut days: Vec<Date> = added.map(|(day, _)| *day).collect();
        for weekly in self.weekly.iter().filter(|it| it.weekdays.contains(&true)) {
            days.extend([weekly.first, weekly.last]);
        }
        Some(ServiceDays {
            first: *days.iter().min()?,
            last: *days.iter().max()?,
        })
    }

    /// One that lists only dates may stand for a single day, so it counts as one.
    pub fn days_a_week(&self) -> u32 {
        let count = |weekly: &Weekly| weekly.weekdays.iter().filter(|runs| **runs).count();
        let is_unlisted = self.weekly.is_empty() && self.exceptions.is_empty();
        let otherwise = if is_unlisted { 7 } else { 1 };
        self.weekly.iter().map(count).max().unwrap_or(otherwise) as u32
    }

    /// Runs on the days of both.
    pub fn union(&self, other: &Self) -> Self {
        if *self == Self::default() || *other == Self::default() {
            return Self::default();
        }
        let days = self.exceptions.keys().chain(other.exceptions.keys());
        let runs = |day: &Date| (*day, self.runs_on(*day) || other.runs_on(*day));
        let more = other.weekly.iter().filter(|it| !self.weekly.contains(it));
        Self {
            weekly: self.weekly.iter().chain(more).cloned().collect(),
            exceptions: days.map(runs).collect(),
        }
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.weekly) + 12 * self.exceptions.len()
    }
}

/// The first and the last day that the calendars of a timetable's trips cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServiceDays {
    pub first: Date,
    pub last: Date,
}

/// Why a timetable says nothing about a day. That is never a sign that nothing runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "cause", rename_all = "kebab-case")]
pub enum Lapse {
    NotBegun {
        #[serde(rename = "first_day")]
        first: Date,
    },
    RunOut {
        #[serde(rename = "last_day")]
        last: Date,
    },
}

impl ServiceDays {
    pub fn lapse_on(self, day: Date) -> Option<Lapse> {
        if day > self.last {
            Some(Lapse::RunOut { last: self.last })
        } else {
            (day < self.first).then_some(Lapse::NotBegun { first: self.first })
        }
    }

    /// `zone` is the operator's.
    pub fn lapse_at(self, now: Timestamp, zone: &Zone) -> Option<Lapse> {
        self.lapse_on(zone.local(now).date())
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }
}

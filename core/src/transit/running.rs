//! When trips run along a pattern. It is small enough for the network, so no plan waits for a
//! schedule to know it.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::calendar::{Calendar, Weekly};
use super::footprint;

/// Departures that are no further apart than this make one spell.
pub const LONGEST_GAP_MINUTES: u16 = 30;

/// A spell in which trips follow each other along some of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "StoredSpell", into = "StoredSpell")]
pub struct Spell {
    /// The indexes of the trips' first and last stations.
    pub calls: [u32; 2],
    /// An index into `Network::calendars`.
    pub calendar: u32,
    /// When the first and the last of them leave, in minutes of the service day.
    pub minutes: [u16; 2],
}

/// A large network has tens of thousands, so they are stored without names.
type StoredSpell = ([u32; 2], u32, [u16; 2]);

impl From<StoredSpell> for Spell {
    fn from((calls, calendar, minutes): StoredSpell) -> Self {
        Self {
            calls,
            calendar,
            minutes,
        }
    }
}

impl From<Spell> for StoredSpell {
    fn from(spell: Spell) -> Self {
        (spell.calls, spell.calendar, spell.minutes)
    }
}

impl Spell {
    /// Sorts them, and joins those that follow each other closely.
    pub fn merge(spells: &mut Vec<Self>) {
        spells.sort_unstable();
        spells.dedup_by(|later, earlier| {
            let is_alike = (later.calls, later.calendar) == (earlier.calls, earlier.calendar);
            let gap = later.minutes[0].saturating_sub(earlier.minutes[1]);
            let follows = is_alike && gap <= LONGEST_GAP_MINUTES;
            if follows {
                earlier.minutes[1] = earlier.minutes[1].max(later.minutes[1]);
            }
            follows
        });
        spells.shrink_to_fit();
    }
}

/// A `Calendar` with its exceptions as bits, since some list every day of a year.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunningDays {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    weekly: Vec<Weekly>,
    /// In order: a month, the days added in it, and the days removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    months: Vec<(i32, u32, u32)>,
}

impl RunningDays {
    pub(super) fn memory(&self) -> usize {
        footprint::list(&self.weekly) + footprint::list(&self.months)
    }

    pub fn of(calendar: &Calendar) -> Self {
        let mut months: Vec<(i32, u32, u32)> = Vec::new();
        for (day, runs) in &calendar.exceptions {
            let (month, bit) = month_and_bit(*day);
            let (added, removed) = if *runs { (bit, 0) } else { (0, bit) };
            match months.last_mut().filter(|last| last.0 == month) {
                Some(last) => *last = (month, last.1 | added, last.2 | removed),
                None => months.push((month, added, removed)),
            }
        }
        Self {
            weekly: calendar.weekly.clone(),
            months,
        }
    }

    /// As `Calendar::runs_on`.
    pub fn includes(&self, day: Date) -> bool {
        let (month, bit) = month_and_bit(day);
        let found = self.months.binary_search_by_key(&month, |it| it.0);
        let (_, added, removed) = found.map_or((month, 0, 0), |index| self.months[index]);
        let is_unlisted = self.weekly.is_empty() && self.months.is_empty();
        let is_usual = is_unlisted || self.weekly.iter().any(|weekly| weekly.includes(day));
        added & bit != 0 || (is_usual && removed & bit == 0)
    }
}

fn month_and_bit(day: Date) -> (i32, u32) {
    let month = i32::from(day.year()) * 100 + i32::from(day.month());
    (month, 1 << day.day())
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::fixtures::seeded(64))]

        #[test]
        fn running_days_are_those_of_the_calendar(
            weekdays in prop::option::of(any::<[bool; 7]>()),
            exceptions in prop::collection::btree_map(0..100, any::<bool>(), 0..30),
        ) {
            let day = |offset: i32| jiff::civil::date(2026, 12, 1) + offset.days();
            let weekly = weekdays.map(|weekdays| Weekly { weekdays, first: day(10), last: day(80) });
            let calendar = Calendar {
                weekly: Vec::from_iter(weekly),
                exceptions: exceptions.into_iter().map(|(at, runs)| (day(at), runs)).collect(),
            };
            let days = RunningDays::of(&calendar);
            for day in (-5..105).map(day) {
                prop_assert_eq!(days.includes(day), calendar.runs_on(day), "{}", day);
            }
        }
    }
}

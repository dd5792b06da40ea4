//! When somebody travels: a subscription's windows, out and back, less its days off.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::days_off::DaysOff;
use super::subscription::Spec;
use super::window::{Days, Times, Window};
use crate::transit::{Period, Zone};

/// How far ahead the next day of travel is looked for.
const MOST_DAYS: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Out,
    Back,
}

/// One window on one day, as it was typed. A single time starts and ends at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occurrence {
    pub way: Way,
    /// The day of the way out.
    pub day: Date,
    pub times: Times,
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Occurrence {
    pub fn period(self) -> Period {
        Period::between(self.start, self.end)
    }

    /// Zero for a time within it.
    pub fn distance_to(self, at: Timestamp) -> SignedDuration {
        at.duration_since(at.clamp(self.start, self.end)).abs()
    }
}

#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub spec: &'a Spec,
    pub zone: &'a Zone,
    pub holidays: &'a BTreeSet<Date>,
}

impl Routine<'_> {
    pub fn is_off(self, day: Date) -> bool {
        self.spec.skip.iter().any(|days| match *days {
            DaysOff::Between(first, last) => (first..=last).contains(&day),
            DaysOff::Holidays => self.holidays.contains(&day),
        })
    }

    /// When the days off end, if `now` is in one.
    pub fn end_of_days_off(self, now: Timestamp) -> Option<Timestamp> {
        let today = Some(self.zone.local(now).date()).filter(|day| self.is_off(*day))?;
        let mut days = today.series(1.day()).take(MOST_DAYS);
        let next = days.find(|day| !self.is_off(*day));
        let next = next.unwrap_or(today.saturating_add((MOST_DAYS as i32).days()));
        self.zone.first_instant(next.at(0, 0, 0, 0))
    }

    /// In order. With no windows, it is the whole day.
    pub fn on(self, day: Date) -> Vec<Occurrence> {
        let usual = self.usual_on(day);
        let mut found = Vec::from_iter(usual.into_iter().map(|it| self.as_taken(it)));
        found.sort_by_key(|occurrence| occurrence.start);
        found
    }

    /// As `on`, whatever trains are taken that day.
    pub fn usual_on(self, day: Date) -> Vec<Occurrence> {
        let always = [Window::ALWAYS];
        let out = Some(&self.spec.when[..]).filter(|windows| !windows.is_empty());
        let out = out.unwrap_or(&always).iter().map(|it| (Way::Out, it));
        let back = self.spec.back.iter().map(|it| (Way::Back, it));
        let on_day = |(way, window)| self.occurrence(way, window, day);
        out.chain(back).filter_map(on_day).collect()
    }

    /// The train that is taken in its place, if there is one.
    fn as_taken(self, usual: Occurrence) -> Occurrence {
        let trains = self.spec.taking.iter();
        let mut of_the_day = trains.rev().filter(|train| train.day == usual.day);
        let taken = of_the_day.find_map(|train| {
            let all = self.usual_on(usual.day);
            let (index, taken) = train.among(&all, self.zone)?;
            (all[index] == usual).then_some(taken)
        });
        taken.unwrap_or(usual)
    }

    /// Any that is open at `at` or has just closed, a week's more, and at least the next.
    pub fn around(self, way: Way, at: Timestamp) -> Vec<Occurrence> {
        let today = self.zone.local(at).date();
        let in_a_week = today.saturating_add(8.days());
        let mut found = Vec::new();
        for window in self.spec.windows(way) {
            if let Days::Dated(day) = window.days {
                found.extend(
                    self.occurrence(way, window, day)
                        .map(|it| self.as_taken(it)),
                );
                continue;
            }
            let mut has_next = false;
            for day in today
                .saturating_sub(3.days())
                .series(1.day())
                .take(MOST_DAYS)
            {
                if has_next && day > in_a_week {
                    break;
                }
                let occurrence = self
                    .occurrence(way, window, day)
                    .map(|it| self.as_taken(it));
                has_next |= occurrence.is_some_and(|it| it.start > at);
                found.extend(occurrence);
            }
        }
        found
    }

    fn occurrence(self, way: Way, window: &Window, day: Date) -> Option<Occurrence> {
        if !window.days.contains(day) || self.is_off(day) {
            return None;
        }
        let out = self.spec.when.iter().filter(|it| it.days.contains(day));
        let first_out = out.map(|it| it.times.start()).min();
        let is_next_day = way == Way::Back && Some(window.times.start()) < first_out;
        let date = if is_next_day {
            day.tomorrow().ok()?
        } else {
            day
        };
        let (start, end) = window.times.on(date, self.zone)?;
        Some(Occurrence {
            way,
            day,
            times: window.times,
            start,
            end,
        })
    }
}

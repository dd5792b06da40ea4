//! Cuts an alert's periods down to the days of the week on which it holds.

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};
use linewatch_core::transit::{Period, Zone};

/// Of more periods than this, none is cut.
const MAX_PERIODS: usize = 1_000;

#[derive(Debug)]
pub struct Repetition {
    /// From Monday on.
    pub weekdays: [bool; 7],
    pub zone: Zone,
    /// The feed's own.
    pub clock: Option<Timestamp>,
}

impl Repetition {
    /// `periods` are sorted and disjoint, and none means always. They stay as they are if they
    /// have none of the days, since one of the two statements is then wrong.
    pub fn within(&self, periods: Vec<Period>) -> Vec<Period> {
        let always = periods.is_empty().then_some(&Period::ALWAYS);
        let mut kept = Vec::new();
        for period in periods.iter().chain(always) {
            kept.extend(self.days_within(*period).unwrap_or_else(|| vec![*period]));
            if kept.len() > MAX_PERIODS {
                return periods;
            }
        }
        kept.retain(|period| *period != Period::ALWAYS);
        if kept.is_empty() { periods } else { kept }
    }

    /// A period may have no end, so days are listed for this year and the next, and what is later
    /// stays whole. Whole years keep the list the same from one poll to the next.
    fn days_within(&self, period: Period) -> Option<Vec<Period>> {
        let year = self.date(period.start.max(self.clock)?).year();
        let first = Date::new(year, 1, 1).ok()?.checked_sub(1.week()).ok()?;
        let horizon = Date::new(year.checked_add(2)?, 1, 1).ok()?;
        if period.has_ended(self.midnight(first)?) {
            return None;
        }
        let first = period
            .start
            .map_or(first, |start| first.max(self.date(start)));

        let mut days = Vec::new();
        let mut day = first;
        while day < horizon && !period.has_ended(self.midnight(day)?) {
            let next = day.tomorrow().ok()?;
            if self.weekdays[day.weekday().to_monday_zero_offset() as usize] {
                let end = self.midnight(next)?;
                days.push(Period {
                    start: period.start.max(self.midnight(day)),
                    end: Some(period.end.map_or(end, |own| own.min(end))),
                });
            }
            day = next;
        }
        let horizon = self.midnight(horizon)?;
        days.extend((!period.has_ended(horizon)).then_some(Period {
            start: Some(horizon),
            end: period.end,
        }));
        Some(Period::merged(days))
    }

    fn date(&self, at: Timestamp) -> Date {
        self.zone.local(at).date()
    }

    fn midnight(&self, day: Date) -> Option<Timestamp> {
        self.zone.first_instant(day.to_datetime(Time::midnight()))
    }
}

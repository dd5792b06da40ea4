//! Which service day an update is about.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::placing::Placed;
use crate::transit::{Call, Zone, service_day_start};

/// A run that is further than this from an update's times is that of another day.
const HALF_A_DAY: i64 = 12 * 3600;

/// A service day, and the POSIX time that its times count from.
type Day = (Date, i64);

pub(super) struct Days {
    zone: Zone,
    now: i64,
    /// Those whose trips may be under way.
    near: Vec<Day>,
}

impl Days {
    pub fn around(now: Timestamp, zone: &Zone) -> Self {
        let today = zone.local(now).date();
        let dates = (-2..=1).filter_map(|offset: i32| today.checked_add(offset.days()).ok());
        let with_start = |date| Some((date, service_day_start(date, zone)?.as_second()));
        Self {
            zone: zone.clone(),
            now: now.as_second(),
            near: dates.filter_map(with_start).collect(),
        }
    }

    fn day(&self, date: Date) -> Option<Day> {
        let known = self.near.iter().copied().find(|(own, _)| *own == date);
        known.or_else(|| Some((date, service_day_start(date, &self.zone)?.as_second())))
    }

    /// The day of an update's run. `shift` is how much later than `calls` it runs.
    pub fn of_run(
        &self,
        stated: Option<Date>,
        placed: &[Placed],
        calls: &[Call],
        shift: i32,
        runs_on: impl Fn(Date) -> bool,
    ) -> Option<Day> {
        let first = i64::from(calls.first()?.departure) + i64::from(shift);
        let implied_start = implied_start(placed, calls).map(|start| start - i64::from(shift));
        let mut running = self.near.iter().copied().filter(|(date, _)| runs_on(*date));
        let stated = stated.and_then(|date| self.day(date));
        let if_it_runs = |day: Day| runs_on(day.0).then_some(day);

        // Some feeds give the calendar's date after midnight.
        match (stated, implied_start) {
            (stated, Some(implied)) => {
                let fits_times = |(_, start): &Day| (implied - start).abs() <= HALF_A_DAY;
                match stated.filter(fits_times) {
                    Some(own) => if_it_runs(own),
                    None => running.find(fits_times).or_else(|| if_it_runs(stated?)),
                }
            }
            (Some(own), None) => if_it_runs(own).or_else(|| {
                let eve = own.0.yesterday().ok().filter(|_| first >= 2 * HALF_A_DAY)?;
                if_it_runs(self.day(eve)?)
            }),
            (None, None) => {
                running.min_by_key(|(_, start)| self.distance(start + i64::from(shift), calls))
            }
        }
    }

    /// In seconds, from now to a run whose times count from `origin`. Negative if it is under way.
    pub fn distance(&self, origin: i64, calls: &[Call]) -> Option<i64> {
        let until_start = origin + i64::from(calls.first()?.departure) - self.now;
        let since_end = self.now - origin - i64::from(calls.last()?.arrival);
        Some(until_start.max(since_end))
    }
}

/// The start of the service day, if the first stop with a time were on time.
fn implied_start(placed: &[Placed], calls: &[Call]) -> Option<i64> {
    placed.iter().find_map(|Placed { call, stop }| {
        let time = stop.arrival.known_time().or(stop.departure.known_time())?;
        Some(time - i64::from(calls[*call].arrival))
    })
}

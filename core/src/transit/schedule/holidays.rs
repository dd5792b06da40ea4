//! Finds the weekdays on which a timetable runs a weekend's service.

use std::collections::{BTreeSet, HashMap};

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::model::Schedule;
use super::patterns::runs_a_day;
use crate::transit::calendar::ServiceDays;

/// Bounds the work for a timetable that lists every one of its days.
const MOST_DAYS: usize = 500;
/// Two days have the same service if their numbers of trips differ by less than this share.
const SAME_SERVICE: f64 = 0.12;

/// It goes by the number of trips, since a holiday's service often has ids of its own.
pub fn find(schedule: &Schedule, covered: Option<ServiceDays>) -> BTreeSet<Date> {
    let mut trips = vec![0.0; schedule.calendars.len()];
    for (record, trip) in schedule.trips.iter().zip(schedule.trips()) {
        trips[record.calendar as usize] += f64::from(runs_a_day(trip));
    }
    let mut counted: HashMap<Date, f64> = HashMap::new();
    let mut trips_on = |day: Date| {
        let calendars = schedule.calendars.iter().zip(&trips);
        let running = calendars.filter(|(calendar, _)| calendar.runs_on(day));
        let count = || running.map(|(_, trips)| trips).sum();
        *counted.entry(day).or_insert_with(count)
    };
    let is_covered = |day: &Date| covered.is_some_and(|days| days.lapse_on(*day).is_none());
    let mut holidays = BTreeSet::new();
    for day in unusual_weekdays(schedule).into_iter().rev().take(MOST_DAYS) {
        let nearby = (-7..=7).filter_map(|offset: i32| day.checked_add(offset.days()).ok());
        let nearby = nearby.filter(is_covered);
        let (weekends, weekdays): (Vec<Date>, Vec<Date>) = nearby.partition(|it| is_weekend(*it));
        let mut usual: Vec<f64> = weekdays.into_iter().map(&mut trips_on).collect();
        usual.sort_by(f64::total_cmp);
        let own = trips_on(day);
        let is_like = |other: f64| (own - other).abs() <= SAME_SERVICE * other;
        let is_less = usual
            .get(usual.len() / 2)
            .is_some_and(|it| own < *it && !is_like(*it));
        if is_less && weekends.into_iter().map(&mut trips_on).any(is_like) {
            holidays.insert(day);
        }
    }
    holidays
}

/// Those that a calendar names, as an exception or as the first or last of its days.
fn unusual_weekdays(schedule: &Schedule) -> BTreeSet<Date> {
    let mut days = BTreeSet::new();
    for calendar in &schedule.calendars {
        days.extend(calendar.exceptions.keys());
        days.extend(calendar.weekly.iter().flat_map(|it| [it.first, it.last]));
    }
    days.retain(|day| !is_weekend(*day));
    days
}

fn is_weekend(day: Date) -> bool {
    matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

//! Moves a commute's times to other days, and compares times.

use jiff::civil::Date;

use crate::commute::{Days, DaysOff, Spec, Times, Window};
use crate::conversation::resolve::windows::{joined, minutes_between};

/// A new time that is this close to an old one is taken to replace it.
const NEAR_MINUTES: i64 = 3 * 60;

pub fn is_near(own: Times, other: Times) -> bool {
    minutes_apart(own, other) <= NEAR_MINUTES
}

pub fn minutes_apart(own: Times, other: Times) -> i64 {
    let forward = minutes_between(own.start(), other.start());
    forward.min(24 * 60 - forward)
}

/// Skips those of the dates on which the commute is made.
pub fn skip(spec: &mut Spec, dates: &[Date]) {
    let is_made =
        |date: &&Date| spec.when.is_empty() || spec.when.iter().any(|it| it.days.contains(**date));
    let days = Vec::from_iter(
        dates
            .iter()
            .filter(is_made)
            .map(|date| DaysOff::Between(*date, *date)),
    );
    spec.skip.extend(days);
    spec.skip.sort();
    spec.skip.dedup();
}

/// The same commute on these dates alone. A day with no times gets those of the first that has some.
pub fn on_dates(spec: &Spec, dates: &[Date]) -> Spec {
    let days = Vec::from_iter(dates.iter().map(|date| Days::Dated(*date)));
    let out = if spec.when.is_empty() {
        &[Window::ALWAYS][..]
    } else {
        &spec.when
    };
    let mut taking = spec.taking.clone();
    taking.retain(|train| dates.contains(&train.day));
    Spec {
        taking,
        name: None,
        when: on_days(out, &days),
        back: on_days(&spec.back, &days),
        skip: Vec::new(),
        paused_until: None,
        ..spec.clone()
    }
}

/// The way back, on the days of another way out.
pub fn on_days_of(back: &[Window], out: &[Window]) -> Vec<Window> {
    let days = out.iter().flat_map(|window| single_days(window.days));
    on_days(back, &Vec::from_iter(days))
}

/// `days` are single days.
pub fn on_days(windows: &[Window], days: &[Days]) -> Vec<Window> {
    let mut moved = Vec::new();
    for day in days {
        let has_it = |window: &&Window| match *day {
            Days::Dated(date) => window.days.contains(date),
            weekly => single_days(window.days).contains(&weekly),
        };
        let model = windows.iter().find(has_it).or(windows.first());
        let is_own = windows.iter().any(|it| has_it(&it));
        let own = windows.iter().filter(|it| match is_own {
            true => has_it(it),
            false => Some(it.days) == model.map(|model| model.days),
        });
        moved.extend(own.map(|window| Window {
            days: *day,
            ..*window
        }));
    }
    joined(moved)
}

pub fn single_days(days: Days) -> Vec<Days> {
    let Days::Weekly(week) = days else {
        return vec![days];
    };
    let alone = |day: usize| Days::Weekly(std::array::from_fn(|it| it == day));
    (0..7).filter(|day| week[*day]).map(alone).collect()
}

//! The times that a question is about.

use jiff::civil::{Date, Time, time};
use jiff::{SignedDuration, ToSpan};

use crate::commute::{DaysOff, Occurrence, Rider, Spec, Times};
use crate::conversation::grammar::{DaySet, Moment};
use crate::conversation::read::{Day, Half, Pick};
use crate::conversation::resolve::{dates, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;
use crate::transit::{Period, text};

const MOST_DAYS: usize = 62;
const MORNING: Times = Times::Between(time(4, 0, 0, 0), time(12, 0, 0, 0));
const LATER: Times = Times::Between(time(12, 0, 0, 0), Time::midnight());

/// A moment with its days and its time of day worked out.
pub struct Asked {
    /// Empty for now.
    pub days: Vec<Date>,
    pub times: Option<Times>,
    pub moment: Moment,
    /// Whether the rides that are over count too.
    pub is_past: bool,
    /// "Tue 5 Jan 09:00", or blank for now.
    pub label: String,
}

impl Asked {
    pub fn new(talk: Talk, moment: &Moment, spec: &Spec) -> Outcome<Self> {
        let today = talk.today(spec);
        let dated = |set: &DaySet| match *set {
            DaySet::Weekly(week) => {
                let days = (0..7).filter(|day| week[*day]);
                days.map(|day| DaySet::Day(Day::Weekday(day, Pick::This)))
                    .collect()
            }
            other => vec![other.as_dated()],
        };
        let mut spans = dates::any(
            talk,
            &Vec::from_iter(moment.days.iter().flat_map(dated)),
            today,
        )?;
        let read = |hours| windows::read_alone(talk, hours, moment.half, true);
        let times = moment.hours.map(read).transpose()?;
        let part = times.or(moment.half.map(part_of_day));
        if spans.is_empty() && (part.is_some() || moment.way.is_some()) {
            let zone = &talk.context.zone_of(spec).cloned().unwrap_or_default();
            let ends = part.and_then(|it| it.on(today, zone));
            let has_passed =
                ends.is_some_and(|(_, end)| end + SignedDuration::from_mins(30) < talk.now);
            spans.push([today.saturating_add(i32::from(has_passed).days()); 2]);
        }
        if spans
            .iter()
            .any(|[first, last]| (*last - *first).get_days() as usize > MOST_DAYS)
        {
            return Err(Stop::refuse("Ask about two months at most."));
        }
        let labels = spans
            .iter()
            .map(|[first, last]| message::days_off(DaysOff::Between(*first, *last)));
        let mut label = text::list(&Vec::from_iter(labels), 7);
        label.extend(part.map(|times| format!(" {times}")));
        label.extend(
            moment
                .in_minutes
                .map(|minutes| format!("in {minutes} minutes")),
        );
        Ok(Self {
            days: dates::days_in(&spans),
            times,
            moment: moment.clone(),
            is_past: false,
            label,
        })
    }

    /// On a day of travel they are the rider's own times, unless the question gave some.
    pub fn periods(&self, rider: &Rider) -> Vec<Period> {
        if self.days.is_empty() {
            let later = SignedDuration::from_mins(self.moment.in_minutes.unwrap_or(0));
            let next = rider.hours.and_then(|it| it.open.or(it.next));
            let next = next.filter(|_| self.moment.is_next);
            return [Period::at(rider.now + later)]
                .into_iter()
                .chain(next)
                .collect();
        }
        let part = self.times.or(self.moment.half.map(part_of_day));
        let is_meant = |it: &Occurrence| {
            self.moment.way.is_none_or(|way| way == it.way)
                && self
                    .moment
                    .half
                    .is_none_or(|half| half == windows::half_of(it.times))
                && (self.is_past || rider.watched_during(*it).end > Some(rider.now))
                && !it.times.is_all_day()
        };
        let mut periods = Vec::new();
        for day in &self.days {
            let routine = rider.routine.filter(|_| self.times.is_none());
            let mut travels = routine.map(|it| it.on(*day)).unwrap_or_default();
            travels.retain(is_meant);
            if travels.is_empty() {
                let ends = part.unwrap_or(Times::ALL_DAY).on(*day, rider.zone);
                periods.extend(ends.map(|(start, end)| match start == end {
                    true => Period::between(start, end + SignedDuration::from_mins(30)),
                    false => Period::between(start, end),
                }));
            }
            let own = travels.into_iter().filter(|it| it.way == rider.way);
            periods.extend(own.map(|it| rider.watched_during(it)));
        }
        periods
    }
}

fn part_of_day(half: Half) -> Times {
    if half == Half::Am { MORNING } else { LATER }
}

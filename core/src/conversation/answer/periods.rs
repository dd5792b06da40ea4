//! The times that a question is about.

use jiff::civil::{Date, Time, time};
use jiff::{SignedDuration, ToSpan};

use crate::commute::{DaysOff, Occurrence, Rider, Spec, Subscription, Times, Way};
use crate::conversation::grammar::{DaySet, Moment};
use crate::conversation::read::{Day, Half, Hours, Pick};
use crate::conversation::resolve::{dates, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;
use crate::transit::{Period, text};

const MOST_DAYS: usize = 62;
/// A single time is asked about until the ride from then has been over for this long.
const AFTER_A_TIME: SignedDuration = SignedDuration::from_mins(30);
/// "My 5:25" is the reading that is this near to one of the rider's own times, or else to now.
const NEAR_MINUTES: i64 = 180;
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
        let read = |hours| match nearest_reading(talk, hours, moment, spec) {
            Some(times) => Ok(times),
            None => windows::read_alone(talk, hours, moment.half, true),
        };
        let times = moment.hours.map(read).transpose()?;
        let part = times.or(moment.half.map(part_of_day));
        if spans.is_empty() && (part.is_some() || moment.way.is_some()) {
            let zone = &talk.context.zone_of(spec).cloned().unwrap_or_default();
            let ends = part.and_then(|it| it.on(today, zone));
            let has_passed =
                ends.is_some_and(|(_, end)| end + ride_time(talk, spec) + AFTER_A_TIME < talk.now);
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
                    true => Period::between(start, end + rider.until_ridden() + AFTER_A_TIME),
                    false => Period::between(start, end),
                }));
            }
            let own = travels.into_iter().filter(|it| it.way == rider.way);
            periods.extend(own.map(|it| rider.watched_during(it)));
        }
        periods
    }
}

fn nearest_reading(talk: Talk, hours: Hours, moment: &Moment, spec: &Spec) -> Option<Times> {
    let readings = Some(hours.readings()).filter(|it| it.len() > 1 && moment.half.is_none())?;
    let ways = [Way::Out, Way::Back].into_iter();
    let ways = ways.filter(|way| moment.way.is_none_or(|asked| asked == *way));
    let own = ways.flat_map(|way| spec.windows(way)).map(|it| it.times);
    let own = Vec::from_iter(own.filter(|it| !it.is_all_day()).map(Times::start));
    let now = talk.context.zone_of(spec)?.local(talk.now).time();
    let now = Vec::from_iter(moment.days.is_empty().then_some(now));
    let distance = |times: &Times, others: &[Time]| {
        let minutes = others
            .iter()
            .map(|it| it.duration_until(times.start()).as_mins().abs());
        minutes.min().filter(|minutes| *minutes <= NEAR_MINUTES)
    };
    // A rider out at 7 and back at 18 has both readings of "the 6:30" near their own times.
    let rank = |times: &Times| {
        let distances = [distance(times, &now), distance(times, &own)];
        distances.map(|it| it.unwrap_or(i64::MAX))
    };
    let best = readings.into_iter().min_by_key(rank)?;
    (rank(&best) != [i64::MAX; 2]).then_some(best)
}

/// Of all its legs. Nothing for a line or a stop.
fn ride_time(talk: Talk, spec: &Spec) -> SignedDuration {
    let subject = Subscription::new("", spec.clone());
    let riders = Rider::all_of(&subject, talk.world, talk.now);
    riders
        .iter()
        .map(Rider::until_ridden)
        .max()
        .unwrap_or_default()
}

fn part_of_day(half: Half) -> Times {
    if half == Half::Am { MORNING } else { LATER }
}

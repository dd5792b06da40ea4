//! The dates that "tomorrow", "this Friday" and "the 9th" stand for.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::commute::DaysOff;
use crate::conversation::grammar::DaySet;
use crate::conversation::read::{Day, Pick};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;

/// The first day and the last.
pub type Span = [Date; 2];

/// A date with no year that passed this recently is more likely a slip than next year's.
const JUST_PASSED_DAYS: i32 = 30;

pub fn days_in(spans: &[Span]) -> Vec<Date> {
    let days = |[first, last]: Span| first.series(1.day()).take_while(move |day| *day <= last);
    let mut all: Vec<Date> = spans.iter().copied().flat_map(days).collect();
    all.sort();
    all.dedup();
    all
}

/// None is over. In "next Tuesday and Wednesday", the second follows the first.
pub fn coming(talk: Talk, sets: &[DaySet], today: Date) -> Outcome<Vec<Span>> {
    let spans = any(talk, sets, today)?;
    let from_today = |[first, last]: Span| match last < today {
        true => Err(Stop::refuse(format!(
            "That is in the past: {last}. Check the date and its year."
        ))),
        false => Ok([first.max(today), last]),
    };
    spans.into_iter().map(from_today).collect()
}

pub fn any(talk: Talk, sets: &[DaySet], today: Date) -> Outcome<Vec<Span>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut counted_from = today;
    for set in sets {
        let span = match *set {
            DaySet::Weekly(_) => {
                return Err(Stop::refuse("Give dates or days of the week, not both."));
            }
            DaySet::Day(Day::Weekday(weekday, Pick::Bare)) if sets.len() > 1 => {
                [on_or_after(counted_from, weekday); 2]
            }
            DaySet::Day(day) => choose(talk, readings(day, today))?,
            DaySet::Range([first, last]) => {
                let [start, _] = choose(talk, readings(first, today))?;
                [start, end_from(talk, last, start, today)?[1]]
            }
        };
        if span[1] < span[0] {
            return Err(Stop::refuse("Those days end before they start."));
        }
        if matches!(set, DaySet::Day(Day::Weekday(_, Pick::Next))) {
            counted_from = span[0];
        }
        spans.push(span);
    }
    Ok(spans)
}

/// The day that ends something which starts on `start`: "to Friday" is the first such day after it.
pub fn end_from(talk: Talk, day: Day, start: Date, today: Date) -> Outcome<Span> {
    let counted_from = match day {
        Day::Weekday(weekday, Pick::Bare | Pick::This) => {
            return Ok([on_or_after(start.saturating_add(1.day()), weekday); 2]);
        }
        Day::OfMonth { .. } | Day::Weekend(Pick::Bare) => start,
        _ => today,
    };
    choose(talk, readings(day, counted_from))
}

fn choose(talk: Talk, mut spans: Vec<Span>) -> Outcome<Span> {
    spans.dedup();
    if spans.is_empty() {
        return Err(Stop::refuse(
            "I cannot find that date. Give it as 2027-01-09, with its year.",
        ));
    }
    let label = |span: Span| (message::days_off(DaysOff::Between(span[0], span[1])), span);
    talk.pick("Which do you mean?", spans.into_iter().map(label).collect())
}

fn readings(day: Day, today: Date) -> Vec<Span> {
    let after = |date: Date, days: i32| date.saturating_add(days.days());
    let monday = after(today, -i32::from(today.weekday().to_monday_zero_offset()));
    let in_week =
        |week: i32, first: i32, last: i32| [first, last].map(|it| after(monday, week * 7 + it));
    let week_of = |pick| match pick {
        Pick::Bare | Pick::This => 0,
        Pick::Next => 1,
        Pick::Last => -1,
    };
    match day {
        Day::Offset(days) => vec![[after(today, days); 2]],
        Day::Weekday(weekday, pick) => {
            let coming = [on_or_after(today, weekday); 2];
            let after_today = [on_or_after(after(today, 1), weekday); 2];
            match pick {
                Pick::This => vec![coming],
                Pick::Bare => vec![coming, after_today],
                Pick::Next => vec![after_today, in_week(1, weekday as i32, weekday as i32)],
                Pick::Last => vec![[on_or_after(after(today, -7), weekday); 2]],
            }
        }
        Day::InWeek(day, pick) => vec![in_week(week_of(pick), day as i32, day as i32)],
        Day::Week(pick) => vec![in_week(week_of(pick), 0, 6)],
        Day::Weekend(Pick::Next) if today < after(monday, 5) => {
            vec![in_week(0, 5, 6), in_week(1, 5, 6)]
        }
        Day::Weekend(pick) => vec![in_week(week_of(pick), 5, 6)],
        Day::Month(pick) => {
            let date = today.saturating_add(week_of(pick).months());
            vec![[date.first_of_month(), date.last_of_month()]]
        }
        Day::OfMonth { day, month, year } => {
            Vec::from_iter(of_month(day, month, year, today).map(|date| [date; 2]))
        }
    }
}

fn of_month(day: i8, month: Option<i8>, year: Option<i16>, today: Date) -> Option<Date> {
    let Some(month) = month else {
        return today
            .series(1.day())
            .take(63)
            .find(|date| date.day() == day);
    };
    if let Some(year) = year {
        return Date::new(year, month, day).ok();
    }
    let earliest = today.saturating_sub(JUST_PASSED_DAYS.days());
    let years = today.year() - 1..=today.year() + 1;
    let mut dates = years.filter_map(|year| Date::new(year, month, day).ok());
    dates.find(|date| *date >= earliest)
}

fn on_or_after(date: Date, weekday: usize) -> Date {
    let own = i32::from(date.weekday().to_monday_zero_offset());
    date.saturating_add((weekday as i32 - own).rem_euclid(7).days())
}

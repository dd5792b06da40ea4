//! Days and lengths of time as people type them: "tmrw", "this friday", "3 jan", "two weeks".

use super::clock::number_at;
use super::token::{Shape, Text};
use crate::commute::{DAILY, DAY_NAMES, WEEKDAYS, Week};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKENDS: Week = [false, false, false, false, false, true, true];

/// One or more days, whose dates depend on today's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// So many days from today.
    Offset(i32),
    /// From 0 for Monday.
    Weekday(usize, Pick),
    /// That day of this week, or of the next or the last.
    InWeek(usize, Pick),
    OfMonth {
        day: i8,
        month: Option<i8>,
        year: Option<i16>,
    },
    Week(Pick),
    Weekend(Pick),
    Month(Pick),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// "Friday" may be the next one, or every one.
    Bare,
    This,
    Next,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Minutes(i64),
    Days(i64),
    Months(i64),
}

impl Day {
    pub fn is_today(self) -> bool {
        self == Self::Offset(0)
    }

    pub fn is_past(self) -> bool {
        use Pick::Last;
        matches!(
            self,
            Self::Offset(..0)
                | Self::Weekday(_, Last)
                | Self::InWeek(_, Last)
                | Self::Week(Last)
                | Self::Weekend(Last)
                | Self::Month(Last)
        )
    }

    /// The days of the week that it is, if it may be meant for every week.
    pub fn as_weekly(self) -> Option<Week> {
        match self {
            Self::Weekday(day, Pick::Bare) => Some(std::array::from_fn(|it| it == day)),
            Self::Weekend(Pick::Bare) => Some(WEEKENDS),
            _ => None,
        }
    }

    /// The same for "mon-thu". A range may run past Sunday.
    pub fn range_as_weekly(first: Self, last: Self) -> Option<Week> {
        let (Self::Weekday(first, Pick::Bare), Self::Weekday(last, Pick::Bare)) = (first, last)
        else {
            return None;
        };
        let after_first = |day: usize| (day + 7 - first) % 7;
        Some(std::array::from_fn(|it| {
            after_first(it) <= after_first(last)
        }))
    }
}

/// The words for days, to correct spelling by.
pub fn words() -> impl Iterator<Item = &'static str> {
    let others = [
        "weekdays", "weekends", "weekend", "daily", "today", "tomorrow", "week",
    ];
    let plurals = [
        "mondays",
        "tuesdays",
        "wednesdays",
        "thursdays",
        "fridays",
        "saturdays",
    ];
    let all = DAY_NAMES.into_iter().chain(MONTHS).chain(others);
    all.chain(plurals).chain(["sundays"])
}

fn weekday(word: &str) -> Option<usize> {
    let word = if word == "weds" { "wed" } else { word };
    let fits = |name: &&str| (3..=5).contains(&word.len()) && name.starts_with(word);
    let is_whole = |name: &&str| *name == word;
    let position = DAY_NAMES.iter().position(|it| is_whole(it) || fits(it));
    position.filter(|_| !matches!(word, "sund" | "mond" | "satur"))
}

fn month(word: &str) -> Option<i8> {
    let fits =
        |name: &&str| *name == word || (matches!(word.len(), 3 | 4) && name.starts_with(word));
    MONTHS.iter().position(fits).map(|index| index as i8 + 1)
}

/// Days of every week, and the index after them.
pub fn weekly_at(text: &Text, index: usize) -> Option<(Week, usize)> {
    let words = [0, 1, 2].map(|offset| text.word(index + offset));
    let (week, count) = match words {
        ["m", "-", "f"] | ["during" | "in", "the", "week"] => (WEEKDAYS, 3),
        ["7" | "seven", "days", "a"] => (DAILY, 4),
        ["all", "the", "time"] => (DAILY, 3),
        [
            "work" | "working" | "business" | "week" | "school",
            "days" | "day",
            _,
        ] => (WEEKDAYS, 2),
        ["every" | "each", "day", _] | ["any", "time" | "day", _] | ["all", "week", _] => {
            (DAILY, 2)
        }
        [
            "weekdays" | "weekday" | "wkdays" | "workdays" | "workday" | "weeknights",
            ..,
        ] => (WEEKDAYS, 1),
        ["daily" | "everyday" | "anytime", ..] => (DAILY, 1),
        ["weekends", ..] => (WEEKENDS, 1),
        ["mwf", ..] => ([true, false, true, false, true, false, false], 1),
        [word, ..] => {
            let singular = word.strip_suffix('s').filter(|_| weekday(word).is_none())?;
            (Day::Weekday(weekday(singular)?, Pick::Bare).as_weekly()?, 1)
        }
    };
    Some((week, (index + count).min(text.tokens.len())))
}

pub fn day_at(text: &Text, index: usize) -> Option<(Day, usize)> {
    let words = [0, 1, 2, 3].map(|offset| text.word(index + offset));
    let (day, count) = match words {
        ["day", "after", "tomorrow" | "tmrw", _] => (Day::Offset(2), 3),
        ["rest", "of", "the" | "this", "week"] => (Day::Week(Pick::This), 4),
        ["rest", "of", "the" | "this", "month"] => (Day::Month(Pick::This), 4),
        ["rest", "of", "the", "day"] => (Day::Offset(0), 4),
        ["rest", "of", "today", _] | ["for", "the", "day", _] => (Day::Offset(0), 3),
        ["for", "the", "week", _] => (Day::Week(Pick::This), 3),
        ["all", "this" | "next", ..] => return day_at(text, index + 1),
        ["this", "coming", ..] => return picked(text, index + 2, Pick::This),
        ["this", "morning" | "afternoon" | "evening", ..] => (Day::Offset(0), 1),
        ["last", "night", ..] => (Day::Offset(-1), 1),
        ["this" | "coming", ..] => return picked(text, index + 1, Pick::This),
        ["next", ..] => return picked(text, index + 1, Pick::Next),
        ["last", ..] => return picked(text, index + 1, Pick::Last),
        ["today" | "todays" | "tonight" | "tonite" | "2day", ..] => (Day::Offset(0), 1),
        [
            "tomorrow" | "tomorrows" | "tmrw" | "tmr" | "tmw" | "tmro" | "tomoz" | "tomo",
            ..,
        ] => (Day::Offset(1), 1),
        ["yesterday", ..] => (Day::Offset(-1), 1),
        _ => return picked(text, index, Pick::Bare).or_else(|| date_at(text, index)),
    };
    Some((day, index + count))
}

fn picked(text: &Text, index: usize, pick: Pick) -> Option<(Day, usize)> {
    let day = match text.word(index) {
        "weekend" | "wknd" => Day::Weekend(pick),
        "week" | "wk" if pick != Pick::Bare => Day::Week(pick),
        "month" if pick != Pick::Bare => Day::Month(pick),
        word => Day::Weekday(weekday(word)?, pick),
    };
    Some((day, index + 1))
}

/// A day of the month, whether it is written as an ordinal, and the index after it.
fn day_of_month(text: &Text, index: usize) -> Option<(i8, bool, usize)> {
    let day = text.word(index).parse().ok();
    let day = day.filter(|day| (1..=31).contains(day))?;
    let is_ordinal =
        text.is_glued(index + 1) && matches!(text.word(index + 1), "st" | "nd" | "rd" | "th");
    Some((day, is_ordinal, index + 1 + usize::from(is_ordinal)))
}

fn date_at(text: &Text, index: usize) -> Option<(Day, usize)> {
    if text.is(index, Shape::IsoDate) {
        let mut parts = text.word(index).split('-');
        let year = parts.next()?.parse().ok();
        let month = parts.next()?.parse().ok();
        let day = parts.next()?.parse().ok()?;
        return Some((Day::OfMonth { day, month, year }, index + 1));
    }
    let (day, month, next) = match month(text.word(index)) {
        Some(month) => {
            let skipped = usize::from(text.word(index + 1) == "the");
            let (day, _, next) = day_of_month(text, index + 1 + skipped)?;
            (day, Some(month), next)
        }
        None => {
            let (day, is_ordinal, next) = day_of_month(text, index)?;
            let after_of = next + usize::from(text.word(next) == "of");
            match month(text.word(after_of)) {
                Some(month) => (day, Some(month), after_of + 1),
                None if is_ordinal => (day, None, next),
                None => return None,
            }
        }
    };
    let year = text.word(next).parse().ok();
    let year = year.filter(|year| (2025..2060).contains(year) && month.is_some());
    Some((
        Day::OfMonth { day, month, year },
        next + usize::from(year.is_some()),
    ))
}

/// "mon-thu", "3 jan to 7 jan", "3-7 jan" or "jan 3-7".
pub fn range_at(text: &Text, index: usize) -> Option<([Day; 2], usize)> {
    let bare_number = |index| {
        let (day, _, next) = day_of_month(text, index)?;
        let (month, year) = (None, None);
        Some((Day::OfMonth { day, month, year }, next))
    };
    let first = day_at(text, index);
    let (mut start, join) = first.or_else(|| bare_number(index))?;
    let follows_between = index > 0 && text.word(index - 1) == "between";
    let is_joined = text.is(join, Shape::Dash)
        || matches!(text.word(join), "to" | "through" | "thru")
        || (follows_between && text.word(join) == "and");
    let second = join + 1 + usize::from(text.word(join + 1) == "the");
    let has_month = matches!(start, Day::OfMonth { month: Some(_), .. });
    let is_a_time = matches!(text.word(second + 1), "am" | "pm");
    let last = day_at(text, second);
    let (mut end, next) =
        last.or_else(|| bare_number(second).filter(|_| has_month && !is_a_time))?;
    match (&mut start, &mut end) {
        (
            Day::OfMonth { day, month, .. },
            Day::OfMonth {
                day: last,
                month: other,
                ..
            },
        ) if *day <= *last => (*month, *other) = (month.or(*other), other.or(*month)),
        _ if first.is_none() => return None,
        _ => {}
    }
    is_joined.then_some(([start, end], next))
}

pub fn length_at(text: &Text, index: usize) -> Option<(Length, usize)> {
    let words = [0, 1, 2, 3, 4].map(|offset| text.word(index + offset));
    let (count, unit) = match words {
        ["an", "hour", "and", "a", "half"] => return Some((Length::Minutes(90), index + 5)),
        ["quarter", "of", "an", "hour", _] => return Some((Length::Minutes(15), index + 4)),
        ["half", "an", "hour", ..] => return Some((Length::Minutes(30), index + 3)),
        ["half", "hour", ..] => return Some((Length::Minutes(30), index + 2)),
        ["couple", "of", ..] => (2, index + 2),
        ["couple", ..] => (2, index + 1),
        ["a" | "an", "day", "off", ..] => return None,
        ["a" | "an", ..] => (1, index + 1),
        ["the", "next", "hour", ..] => (1, index + 2),
        ["fifteen", ..] => (15, index + 1),
        ["twenty", ..] => (20, index + 1),
        ["thirty", ..] => (30, index + 1),
        ["next", ..] => return length_at(text, index + 1),
        _ => (number_at(text, index)?, index + 1),
    };
    let length = match text.word(unit) {
        "minute" | "minutes" | "min" | "mins" => Length::Minutes(count),
        "hour" | "hours" | "hr" | "hrs" => Length::Minutes(count * 60),
        "m" if text.is_glued(unit) => Length::Minutes(count),
        "h" if text.is_glued(unit) => Length::Minutes(count * 60),
        "d" if text.is_glued(unit) => Length::Days(count),
        "w" if text.is_glued(unit) => Length::Days(count * 7),
        "day" | "days" => Length::Days(count),
        "week" | "weeks" | "wk" | "wks" => Length::Days(count * 7),
        "fortnight" => Length::Days(count * 14),
        "month" | "months" => Length::Months(count),
        _ => return None,
    };
    Some((length, unit + 1))
}

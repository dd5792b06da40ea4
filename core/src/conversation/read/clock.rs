//! Times of day as people type them: "7:42", "half 7", "8-9am".

use jiff::civil::Time;

use super::token::{Shape, Text};
use crate::commute::Times;

const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
/// No range that lacks an am or a pm is read as longer.
const LONGEST_GUESSED_MINUTES: i64 = 12 * 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Half {
    Am,
    Pm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    hour: i64,
    /// It is negative in "quarter to 8".
    minutes: Option<i64>,
    half: Option<Half>,
    is_24_hour: bool,
}

/// A time, or a range of times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hours {
    start: Clock,
    end: Option<Clock>,
    /// "7:42 to 8:15" may also be a change from one time to another.
    pub is_joined_by_to: bool,
}

/// In digits or as a word.
pub fn number_at(text: &Text, index: usize) -> Option<i64> {
    let word = text.word(index);
    let spelt = NUMBERS.iter().position(|it| *it == word);
    let in_digits = text.is(index, Shape::Number).then(|| word.parse().ok());
    let number = in_digits.flatten().filter(|number| *number < 100_000);
    number.or(spelt.map(|index| index as i64 + 1))
}

/// The hours that start at a token, and the index after them. A bare number is not one unless
/// `expects_a_time`: it may be a bus.
pub fn hours_at(
    text: &Text,
    index: usize,
    expects_a_time: bool,
    starts_a_name: impl Fn(usize) -> bool,
) -> Option<(Hours, usize)> {
    let (start, next) = clock_at(text, index)?;
    let follows_between = index > 0 && text.word(index - 1) == "between";
    let is_joined_by_to = text.word(next) == "to";
    let is_joined = is_joined_by_to
        || text.is(next, Shape::Dash)
        || matches!(text.word(next), "till" | "til" | "until")
        || (follows_between && text.word(next) == "and");
    let end = clock_at(text, next + 1).filter(|(end, after)| {
        // In "change 3 to 6-7pm", the range is the last two.
        let starts_a_range = text.is(*after, Shape::Dash) && clock_at(text, after + 1).is_some();
        let is_a_time = end.is_certain() || (end.hour <= 24 && !starts_a_name(next + 1));
        is_joined && is_a_time && start.hour <= 24 && !starts_a_range
    });
    let hours = Hours {
        start,
        end: end.map(|(end, _)| end),
        is_joined_by_to,
    };
    let is_a_time = start.is_certain() || end.is_some() || (expects_a_time && start.hour <= 24);
    is_a_time.then_some((hours, end.map_or(next, |(_, after)| after)))
}

fn clock_at(text: &Text, index: usize) -> Option<(Clock, usize)> {
    let (mut clock, mut next) = in_words(text, index).or_else(|| in_digits(text, index))?;
    let half = match text.word(next) {
        "am" => Some(Half::Am),
        "pm" => Some(Half::Pm),
        "a" if text.is_glued(next) => Some(Half::Am),
        "p" if text.is_glued(next) => Some(Half::Pm),
        _ => None,
    };
    if half.is_some() {
        clock.half = half;
        clock.is_24_hour = false;
        next += 1;
    } else if matches!(text.word(next), "oclock" | "ish") {
        clock.minutes.get_or_insert(0);
        next += 1;
    }
    Some((clock, next))
}

fn in_digits(text: &Text, index: usize) -> Option<(Clock, usize)> {
    let word = text.word(index);
    let has_half = matches!(text.word(index + 1), "am" | "pm");
    let before = |places: usize| index.checked_sub(places).map_or("", |at| text.word(at));
    let is_paired =
        |dash: &str, other: &str| dash == "-" && other.len() > 2 && other.parse::<u16>().is_ok();
    let is_in_a_range =
        is_paired(text.word(index + 1), text.word(index + 2)) || is_paired(before(1), before(2));
    let is_a_year = before(1) == "in";
    let is_compact =
        (word.len() == 4 && !is_a_year) || (word.len() == 3 && (has_half || is_in_a_range));
    let (hour, minutes) = if text.is(index, Shape::Clock) {
        word.split_once([':', '.', 'h'])?
    } else if text.is(index, Shape::Number) && is_compact {
        word.split_at(word.len() - 2)
    } else {
        (word, "")
    };
    let number = match minutes {
        "" => number_at(text, index)?,
        _ => hour.parse().ok()?,
    };
    let spoken = match text.word(index + 1) {
        "fifteen" => Some(15),
        "thirty" => Some(30),
        _ => None,
    };
    let clock = Clock {
        hour: number,
        minutes: minutes.parse().ok().or(spoken),
        half: None,
        is_24_hour: hour.starts_with('0') || number > 12,
    };
    let is_sound = clock.hour <= 24 && clock.minutes < Some(60);
    let next = index + 1 + usize::from(spoken.is_some());
    (is_sound || !text.is(index, Shape::Number)).then_some((clock, next))
}

fn in_words(text: &Text, index: usize) -> Option<(Clock, usize)> {
    let at = |hour, minutes, half, next| {
        let clock = Clock {
            hour,
            minutes: Some(minutes),
            half,
            is_24_hour: hour > 12,
        };
        Some((clock, next))
    };
    let hour = |offset| number_at(text, index + offset);
    let minutes = match text.word(index) {
        "noon" | "midday" => return at(12, 0, Some(Half::Pm), index + 1),
        "midnight" => return at(12, 0, Some(Half::Am), index + 1),
        "half" if hour(1).is_some() => return at(hour(1)?, 30, None, index + 2),
        "half" => 30,
        "quarter" => 15,
        "twenty" => 20,
        _ => hour(0)?,
    };
    match text.word(index + 1) {
        "past" | "after" => at(hour(2)?, minutes, None, index + 3),
        "to" | "of" if matches!(text.word(index), "quarter" | "twenty") => {
            at(hour(2)?, -minutes, None, index + 3)
        }
        // "Ten to eleven" is left as a range.
        "to" if matches!(text.word(index), "five" | "ten") && hour(2)? != minutes + 1 => {
            at(hour(2)?, -minutes, None, index + 3)
        }
        _ => None,
    }
}

impl Clock {
    fn is_certain(self) -> bool {
        self.minutes.is_some() || self.half.is_some()
    }

    /// None if it is no time of day, and two if it could be morning or evening.
    fn readings(self, is_24_hour: bool) -> Vec<Time> {
        let hours = match (self.hour, self.half) {
            _ if self.minutes > Some(59) => Vec::new(),
            (1..=12, Some(Half::Am)) => vec![self.hour % 12],
            (1..=12, Some(Half::Pm)) => vec![self.hour % 12 + 12],
            (13..=23, Some(Half::Pm)) => vec![self.hour],
            (0..=24, None) if is_24_hour => vec![self.hour % 24],
            (1..=12, None) => vec![self.hour, (self.hour + 12) % 24],
            _ => Vec::new(),
        };
        let minutes = |hour: i64| hour * 60 + self.minutes.unwrap_or(0);
        let time =
            |hour| Time::midnight().wrapping_add(jiff::SignedDuration::from_mins(minutes(hour)));
        hours.into_iter().map(time).collect()
    }
}

impl Hours {
    /// A number that turned out to be a time, as in "make it 8".
    pub fn of_number(number: i64) -> Self {
        let (hour, minutes) = match number {
            100.. => (number / 100, Some(number % 100)),
            _ => (number, None),
        };
        let start = Clock {
            hour,
            minutes,
            half: None,
            is_24_hour: hour > 12,
        };
        Self {
            start,
            end: None,
            is_joined_by_to: false,
        }
    }

    /// A single time that lacks an am or a pm gets this one.
    pub fn in_half(mut self, half: Option<Half>) -> Self {
        if self.end.is_none() && !self.start.is_24_hour {
            self.start.half = self.start.half.or(half);
        }
        self
    }

    /// Whether it is written as a timetable would, which is on the 24-hour clock.
    pub fn has_minutes(self) -> bool {
        self.start.minutes.is_some() || self.end.is_some_and(|end| end.minutes.is_some())
    }

    /// The two times of "7:42 to 8:15", each by itself.
    pub fn ends(self) -> Option<[Self; 2]> {
        let alone = |start| Self {
            start,
            end: None,
            is_joined_by_to: false,
        };
        Some([alone(self.start), alone(self.end?)])
    }

    /// All that it could mean. The one on the 24-hour clock comes first.
    pub fn readings(self) -> Vec<Times> {
        let Some(end) = self.end else {
            let times = self.start.readings(self.start.is_24_hour);
            return times.into_iter().map(Times::At).collect();
        };
        let is_24_hour = self.start.is_24_hour || end.is_24_hour;
        let starts = self.start.readings(is_24_hour);
        let ends = end.readings(is_24_hour);
        let is_a_guess = starts.len() > 1 || ends.len() > 1;
        // "10 to 8" is more likely 7:50 than most of a day.
        let may_be_minutes = self.is_joined_by_to
            && !self.start.is_certain()
            && matches!(self.start.hour, 5 | 10 | 20);
        let longest = match may_be_minutes {
            true => LONGEST_GUESSED_MINUTES / 2,
            false => LONGEST_GUESSED_MINUTES,
        };
        let length =
            |start: Time, end: Time| end.duration_since(start).as_mins().rem_euclid(24 * 60);
        let with_end = |start: &Time| {
            let ends = ends.iter().filter(|it| *it != start || end.hour == 24);
            let end = *ends.min_by_key(|end| length(*start, **end))?;
            let is_likely = !is_a_guess || length(*start, end) <= longest;
            is_likely.then_some(Times::Between(*start, end))
        };
        starts.iter().filter_map(with_end).collect()
    }
}

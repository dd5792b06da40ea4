//! Reads a window as people type it, and refuses to guess.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::{Captures, Regex};

use super::{DAILY, DAY_NAMES, Days, Times, Window};
use crate::transit::text;

const EXAMPLE: &str =
    "write it like \"mon-fri 07:00-09:30\", \"weekdays 7:42\" or \"2027-01-09 10:00-14:00\"";

const CLOCK: &str = r"([0-9]{1,2})(?:[:.h]([0-9]{2}))? ?(am|pm)?";

static HOURS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?:^|[ ,:])(?:from )?{CLOCK} ?- ?{CLOCK}(?:$|[ ,])");
    Regex::new(&pattern).expect("the pattern is valid")
});
static ONE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?:^|[ ,])(?:at )?{CLOCK}(?:$|[ ,])")).expect("the pattern is valid")
});

impl FromStr for Window {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        read(&normalise(typed)).map_err(|why| format!("\"{}\": {why}", typed.trim()))
    }
}

impl TryFrom<String> for Window {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        read_stored(&typed).map_or_else(|| typed.parse(), Ok)
    }
}

/// Reads exactly what `Display` writes. It is quick, since every plan reads its windows, and it
/// accepts times that would be ambiguous if a person had typed them.
fn read_stored(written: &str) -> Option<Window> {
    let (days, hours) = written.split_once(' ')?;
    let times = match hours.split_once('-') {
        Some((start, end)) => Times::Between(start.parse().ok()?, end.parse().ok()?),
        None => Times::At(hours.parse().ok()?),
    };
    let window = Window {
        days: read_listed_days(days).ok()?,
        times,
    };
    (window.to_string() == written).then_some(window)
}

fn normalise(typed: &str) -> String {
    let lower = typed.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    let mut text = words.join(" ").replace(['–', '—', '‑', '−'], "-");
    let spellings = [
        (" to ", "-"),
        (" until ", "-"),
        (" through ", "-"),
        ("a.m.", "am"),
        ("p.m.", "pm"),
        ("noon", "12pm"),
        ("midnight", "12am"),
        ("every day", "daily"),
        ("all day", ""),
    ];
    for (from, to) in spellings {
        text = text.replace(from, to);
    }
    text
}

fn read(normalised: &str) -> Result<Window, String> {
    let (times, rest) = if let Some(found) = HOURS.captures(normalised) {
        let (start, end) = read_hours(Clock::of(&found, 1), Clock::of(&found, 4))?;
        (Times::Between(start, end), HOURS.replace(normalised, " "))
    } else if let Some(found) = ONE_TIME.captures(normalised) {
        let time = read_one_time(Clock::of(&found, 1))?;
        (Times::At(time), ONE_TIME.replace(normalised, " "))
    } else {
        let days = read_days(normalised)?;
        let times = Times::ALL_DAY;
        return Ok(Window { days, times });
    };
    let days = match rest.trim() {
        "" => Days::Weekly(DAILY),
        rest => read_days(rest)?,
    };
    Ok(Window { days, times })
}

fn read_one_time(clock: Clock) -> Result<Time, String> {
    if clock.half.is_none() && clock.minute.is_none() {
        return Err(format!("{} needs minutes, or am or pm", clock.hour));
    }
    clock.time(clock.half)
}

/// A time of day as typed.
#[derive(Clone, Copy)]
struct Clock<'a> {
    hour: &'a str,
    minute: Option<&'a str>,
    /// "am" or "pm".
    half: Option<&'a str>,
}

impl<'a> Clock<'a> {
    /// From the three groups of `CLOCK`, of which `first` is the first.
    fn of(found: &Captures<'a>, first: usize) -> Self {
        let part = |offset: usize| found.get(first + offset).map(|part| part.as_str());
        Self {
            hour: part(0).unwrap_or_default(),
            minute: part(1),
            half: part(2),
        }
    }

    fn number(self) -> i8 {
        self.hour.parse().unwrap_or(i8::MAX)
    }

    fn is_24_hour(self) -> bool {
        self.half.is_none() && (self.hour.starts_with('0') || self.number() > 12)
    }

    fn time(self, half: Option<&str>) -> Result<Time, String> {
        let minute = self.minute.map_or(Ok(0), str::parse).unwrap_or(i8::MAX);
        let hour = match (self.number(), half) {
            (24, None) if minute == 0 => 0,
            (hour, None) => hour,
            (hour @ 1..=12, Some(half)) => hour % 12 + if half == "pm" { 12 } else { 0 },
            (hour, Some(half)) => return Err(format!("{hour}{half} is not a time of day")),
        };
        Time::new(hour, minute, 0, 0)
            .map_err(|_| format!("{}:{minute:02} is not a time of day", self.hour))
    }
}

fn read_hours(from: Clock, to: Clock) -> Result<(Time, Time), String> {
    // In "5-7pm", the 5 takes its "pm" from the 7.
    let read_time = |own: Clock, other: Clock| {
        let shared_half = other.half.filter(|_| !own.is_24_hour());
        own.time(own.half.or(shared_half))
    };
    let start = read_time(from, to)?;
    let end = read_time(to, from)?;

    let lacks_half = |clock: Clock| clock.half.is_none() && !clock.is_24_hour();
    let is_bare_hour = |clock: Clock| lacks_half(clock) && clock.minute.is_none();
    // "9:00-5:00" is more likely an office day than twenty hours, and "11-1pm" is not from 11pm.
    let may_be_daytime =
        (lacks_half(from) && !to.is_24_hour()) || (lacks_half(to) && from.number() <= 12);
    if (is_bare_hour(from) && is_bare_hour(to)) || (end < start && may_be_daytime) {
        let why =
            "it could be morning or evening; add am and pm, or use 24-hour times such as 17:00";
        return Err(why.to_owned());
    }
    if start == end && to.number() != 24 {
        return Err(
            "it starts and ends at the same time; for the whole day, leave the times out"
                .to_owned(),
        );
    }
    Ok((start, end))
}

fn read_days(typed: &str) -> Result<Days, String> {
    let Some((listed, excepted)) = typed.split_once("except") else {
        return read_listed_days(typed);
    };
    let listed = if listed.trim_matches([' ', ',']).is_empty() {
        "daily"
    } else {
        listed
    };
    let excepted = read_listed_days(&excepted.replace("except", " "))?;
    let (Days::Weekly(mut days), Days::Weekly(excepted)) = (read_listed_days(listed)?, excepted)
    else {
        return Err("\"except\" works with days of the week, not dates".to_owned());
    };
    for day in (0..7).filter(|day| excepted[*day]) {
        // Excepting a day that is not listed was probably meant for another window.
        if !days[day] {
            let name = DAY_NAMES[day];
            return Err(format!("{name} is not one of the days before \"except\""));
        }
        days[day] = false;
    }
    if days.contains(&true) {
        Ok(Days::Weekly(days))
    } else {
        Err("\"except\" leaves no day".to_owned())
    }
}

fn read_listed_days(typed: &str) -> Result<Days, String> {
    let joined = typed.replace(" - ", "-");
    let words: Vec<&str> = joined
        .split([' ', ',', '&', '+'])
        .filter(|word| !["", "and", "on", "every"].contains(word))
        .map(|word| word.trim_end_matches([':', '.']))
        .collect();
    match words.as_slice() {
        [] => return Err(format!("it names no days or times; {EXAMPLE}")),
        [only] if looks_like_iso_date(only) => {
            let date: Date = only.parse().map_err(|_| format!("{only} is not a date"))?;
            return Ok(Days::Dated(date));
        }
        _ => {}
    }
    let mut days = [false; 7];
    for word in words {
        let (first, last) = match word {
            "daily" | "everyday" => (0, 6),
            "weekdays" | "weekday" | "workdays" => (0, 4),
            "weekends" | "weekend" => (5, 6),
            _ if word.contains(|c: char| c.is_ascii_digit()) => return Err(explain_digits(word)),
            _ => {
                let (first, last) = word.split_once('-').unwrap_or((word, word));
                (read_day(first)?, read_day(last)?)
            }
        };
        // A range may run past Sunday, as "sat-mon" does.
        let length = (last + 7 - first) % 7;
        for day in first..=first + length {
            days[day % 7] = true;
        }
    }
    Ok(Days::Weekly(days))
}

fn looks_like_iso_date(word: &str) -> bool {
    word.len() == 10 && word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains(['/', '.'])
}

fn explain_digits(word: &str) -> String {
    if word.contains('/') || word.matches('.').count() == 2 {
        format!("{word} could be day-first or month-first; write dates as 2027-01-09")
    } else {
        format!("a window has days or one date, and one start and end; {EXAMPLE}")
    }
}

fn read_day(word: &str) -> Result<usize, String> {
    let stem = word
        .strip_suffix('s')
        .filter(|stem| stem.len() >= 3)
        .unwrap_or(word);
    let fits: Vec<usize> = (0..7)
        .filter(|day| !stem.is_empty() && DAY_NAMES[*day].starts_with(stem))
        .collect();
    match fits.as_slice() {
        [only] => Ok(*only),
        [one, other] => Err(format!(
            "\"{word}\" could be {} or {}",
            DAY_NAMES[*one], DAY_NAMES[*other]
        )),
        _ => {
            let groups = ["weekdays", "weekends", "daily"];
            let mut hint = text::did_you_mean(word, DAY_NAMES.into_iter().chain(groups));
            if hint.is_empty() {
                hint = format!("; {EXAMPLE}");
            }
            Err(format!("\"{word}\" is not a day{hint}"))
        }
    }
}

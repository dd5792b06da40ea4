//! Reads a window as people type it, and refuses to guess.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex_lite::Regex;

use super::{DAY_NAMES, Days, Window};
use crate::transit::text;

const EXAMPLE: &str =
    "write it like \"mon-fri 07:00-09:30\", \"weekdays 7am-9am\" or \"2027-01-09 10:00-14:00\"";

static HOURS: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(\d{1,2})(?:[:.h](\d\d))? ?(am|pm)?";
    Regex::new(&format!(
        r"(?:^|[ ,:])(?:from )?{clock} ?- ?{clock}(?:$|[ ,])"
    ))
    .expect("the pattern is valid")
});

impl FromStr for Window {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        read(&tidy(typed)).map_err(|why| format!("\"{}\": {why}", typed.trim()))
    }
}

/// Reads exactly what `Display` writes, which every plan does. It is quick, and finds no time ambiguous.
pub(super) fn canonical(written: &str) -> Option<Window> {
    let (days, hours) = written.split_once(' ')?;
    let (start, end) = hours.split_once('-')?;
    let window = Window {
        days: read_listed_days(days).ok()?,
        start: start.parse().ok()?,
        end: end.parse().ok()?,
    };
    (window.to_string() == written).then_some(window)
}

fn tidy(typed: &str) -> String {
    let spaced = typed
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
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
    spellings.iter().fold(
        spaced.replace(['–', '—', '‑', '−'], "-"),
        |text, (from, to)| text.replace(from, to),
    )
}

fn read(tidied: &str) -> Result<Window, String> {
    let Some(hours) = HOURS.captures(tidied) else {
        return Ok(Window {
            days: read_days(tidied)?,
            start: Time::midnight(),
            end: Time::midnight(),
        });
    };
    let clock = |first: usize| {
        let part = |offset: usize| hours.get(first + offset).map(|part| part.as_str());
        Clock {
            hour: part(0).unwrap_or_default(),
            minute: part(1),
            half: part(2),
        }
    };
    let (start, end) = read_hours(clock(1), clock(4))?;
    let rest = HOURS.replace(tidied, " ");
    let days = if rest.trim().is_empty() {
        Days::Weekly([true; 7])
    } else {
        read_days(&rest)?
    };
    Ok(Window { days, start, end })
}

#[derive(Clone, Copy)]
struct Clock<'a> {
    hour: &'a str,
    minute: Option<&'a str>,
    half: Option<&'a str>,
}

impl Clock<'_> {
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
    let ambiguous = || {
        "it could be morning or evening; add am and pm, or use 24-hour times such as 17:00"
            .to_owned()
    };
    let borrowed = |own: Clock, other: Clock| {
        own.half
            .or(other.half.filter(|_| !own.is_24_hour()))
            .map(str::to_owned)
    };
    let start = from.time(borrowed(from, to).as_deref())?;
    let end = to.time(borrowed(to, from).as_deref())?;

    let is_plain = |clock: Clock| clock.half.is_none() && !clock.is_24_hour();
    let bare_hours = is_plain(from) && is_plain(to) && from.minute.is_none() && to.minute.is_none();
    // "9:00-5:00" is more likely an office day than twenty hours, and "11-1pm" does not start at 11pm.
    let doubtful_night =
        end < start && (is_plain(from) && !to.is_24_hour() || is_plain(to) && from.number() <= 12);
    if bare_hours || doubtful_night {
        return Err(ambiguous());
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
        // Then the exception was meant for some other window.
        if !std::mem::take(&mut days[day]) {
            return Err(format!(
                "{} is not one of the days before \"except\"",
                DAY_NAMES[day]
            ));
        }
    }
    if days.contains(&true) {
        Ok(Days::Weekly(days))
    } else {
        Err("\"except\" leaves no day".to_owned())
    }
}

fn read_listed_days(typed: &str) -> Result<Days, String> {
    let joined = typed.replace(" - ", "-");
    let words = joined
        .split([' ', ',', '&', '+'])
        .filter(|word| !["", "and", "on", "every"].contains(word));
    let words: Vec<&str> = words
        .map(|word| word.trim_end_matches([':', '.']))
        .collect();
    match words.as_slice() {
        [] => return Err(format!("it names no days or times; {EXAMPLE}")),
        [only]
            if only.len() == 10
                && only.starts_with(|c: char| c.is_ascii_digit())
                && !only.contains(['/', '.']) =>
        {
            return only
                .parse::<Date>()
                .map(Days::Dated)
                .map_err(|_| format!("{only} is not a date"));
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
        (first..=first + (last + 7 - first) % 7).for_each(|day| days[day % 7] = true);
    }
    Ok(Days::Weekly(days))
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
            let known = DAY_NAMES
                .into_iter()
                .chain(["weekdays", "weekends", "daily"]);
            let hint = text::did_you_mean(word, known);
            Err(format!(
                "\"{word}\" is not a day{}",
                if hint.is_empty() {
                    format!("; {EXAMPLE}")
                } else {
                    hint
                }
            ))
        }
    }
}

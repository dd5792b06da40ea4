//! Finds the days and times among the words of a command.

use std::ops::Range;

use crate::commute::Window;

use super::token::{Token, is_one_of, joined};

const DAYS: [&str; 13] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "weekday",
    "weekend",
    "workday",
    "daily",
    "everyday",
    "every",
];
const SHORT_DAYS: [&str; 10] = [
    "mon", "tue", "tues", "wed", "thu", "thur", "thurs", "fri", "sat", "sun",
];
const JOINERS: [&str; 12] = [
    "at", "and", ",", "to", "from", "on", "-", "–", "until", "through", "&", "except",
];
const TIME_WORDS: [&str; 8] = ["am", "pm", "a.m.", "p.m.", "noon", "midnight", "day", "all"];

/// Removes the words that say when, and reads them.
pub fn take_windows(tokens: &mut Vec<Token>) -> Result<Vec<Window>, String> {
    refuse_relative_days(tokens)?;
    let vague = tokens
        .iter()
        .find(|token| is_one_of(token, &["mornings", "afternoons", "evenings", "nights"]));
    let last = tokens.last().filter(|token| {
        is_one_of(
            token,
            &["morning", "afternoon", "evening", "hour", "hours", "peak"],
        )
    });
    if vague.or(last).is_some() {
        return Err("Give the times of your ride by the clock, \
             as in \"weekdays 7am-9am\" or \"mon-fri 17:00-18:30\"."
            .into());
    }
    let span = window_span(tokens).unwrap_or_default();
    let when: Vec<Token> = tokens.drain(span).filter(|token| !token.is("at")).collect();
    if tokens.iter().any(|token| token.is("except")) {
        return Err("\"except\" takes days of the week, next to the times, \
             as in \"weekdays 7am-9am except friday\"."
            .into());
    }
    windows(&when)
}

/// Which day they mean depends on a zone, and that is not known until after the command is read.
fn refuse_relative_days(tokens: &[Token]) -> Result<(), String> {
    match tokens
        .iter()
        .find(|token| is_one_of(token, &["today", "tonight", "tomorrow"]))
    {
        Some(day) => Err(format!(
            "In place of \"{}\", give the date, as in \"YYYY-MM-DD 8am-9am\".",
            day.text
        )),
        None => Ok(()),
    }
}

/// Whether a word can stand among days and times.
pub fn may_say_when(token: &Token) -> bool {
    is_day(token)
        || is_time(token)
        || token.text.parse::<u8>().is_ok()
        || is_one_of(token, &JOINERS)
}

fn is_day(token: &Token) -> bool {
    let word = token.text.to_lowercase();
    // A misspelt day counts, so that it is pointed out and not taken for a route.
    let is_one = |word: &str| {
        let stem = word.trim_end_matches(['.', ':']);
        let is_near = |day: &&str| {
            strsim::damerau_levenshtein(day, stem.trim_end_matches('s'))
                <= usize::from(day.len() > 5)
        };
        SHORT_DAYS.contains(&stem) || DAYS.iter().any(is_near)
    };
    let is_date = word.len() >= 8
        && word.chars().all(|c| c.is_ascii_digit() || "-/".contains(c))
        && word.matches(['-', '/']).count() == 2;
    !token.is_quoted && (is_date || word == "m-f" || word.split(['-', '–']).all(is_one))
}

/// A time or a range of times. A bare number is not one: it may be a bus.
fn is_time(token: &Token) -> bool {
    let word = token.text.to_lowercase();
    let bare = word
        .replace("am", "")
        .replace("pm", "")
        .replace("noon", "12:00");
    let is_made_of_time = bare
        .chars()
        .all(|c| c.is_ascii_digit() || ":.-–".contains(c));
    !token.is_quoted
        && bare.starts_with(|c: char| c.is_ascii_digit())
        && is_made_of_time
        && word.parse::<u32>().is_err()
}

fn window_span(tokens: &[Token]) -> Option<Range<usize>> {
    let is_number = |at: usize| tokens[at].text.parse::<u8>().is_ok();
    let opens = |at: usize| {
        let is_followed_by = |by: usize, words: &[&str]| {
            tokens
                .get(at + by)
                .is_some_and(|next| is_one_of(next, words))
        };
        let ends_in_a_time =
            tokens.get(at + 2).is_some_and(is_time) || is_followed_by(3, &TIME_WORDS[..4]);
        let starts_a_range = is_followed_by(1, &["to", "-", "–"]) && ends_in_a_time;
        let is_hour = is_number(at) && (is_followed_by(1, &TIME_WORDS[..4]) || starts_a_range);
        // "Sun Valley" is a stop.
        let starts_a_name =
            at > 0 && is_one_of(&tokens[at - 1], &["from", "to", "at"]) && is_day(&tokens[at]);
        (is_day(&tokens[at]) || is_time(&tokens[at]) || is_hour || tokens[at].is("except"))
            && !starts_a_name
    };
    let start = (0..tokens.len()).find(|at| opens(*at))?;
    let is_part = |at: usize| {
        is_day(&tokens[at])
            || is_time(&tokens[at])
            || is_number(at)
            || is_one_of(&tokens[at], &TIME_WORDS)
    };
    let run =
        (start..tokens.len()).take_while(|at| is_part(*at) || is_one_of(&tokens[*at], &JOINERS));
    let end = run.filter(|at| is_part(*at)).last()? + 1;
    let has_introduction = start > 0 && is_one_of(&tokens[start - 1], &["on", "from"]);
    Some(start - usize::from(has_introduction)..end)
}

/// "weekdays 7:30-9:30 and 16:30-18:30, sat 10:00-12:00" is three windows. Times alone keep the
/// days before them.
fn groups(tokens: &[Token]) -> Vec<Vec<Token>> {
    let has_digits = |part: &[Token]| {
        part.iter()
            .any(|token| !is_day(token) && token.text.contains(|c: char| c.is_ascii_digit()))
    };
    let exception_in = |part: &[Token]| part.iter().position(|token| token.is("except"));
    let mut groups: Vec<Vec<Token>> = Vec::new();
    // An exception holds for all the groups that share the latest days.
    let mut first_sharing = 0;
    for part in tokens
        .split(|token| is_one_of(token, &["and", ",", "&"]))
        .filter(|part| !part.is_empty())
    {
        let adds_to_exception = !has_digits(part)
            && groups
                .last()
                .is_some_and(|last| exception_in(last).is_some());
        let own_length = if adds_to_exception {
            0
        } else {
            exception_in(part).unwrap_or(part.len())
        };
        let (own, exception) = part.split_at(own_length);
        match groups.last_mut() {
            Some(_) if own.is_empty() => {}
            Some(last) if !has_digits(last) || (!has_digits(part) && !is_day(&last[0])) => {
                last.extend_from_slice(own)
            }
            Some(last) if !own.iter().any(is_day) => {
                let group = [days_of(last), own.to_vec()].concat();
                groups.push(group);
            }
            _ => {
                first_sharing = groups.len();
                groups.push(own.to_vec());
            }
        }
        groups[first_sharing..]
            .iter_mut()
            .for_each(|group| group.extend_from_slice(exception));
    }
    groups
}

/// The words of a window that give its days.
fn days_of(group: &[Token]) -> Vec<Token> {
    let joins_days = |at: usize| {
        let is_between_days =
            at > 0 && is_day(&group[at - 1]) && group.get(at + 1).is_some_and(is_day);
        is_between_days && is_one_of(&group[at], &JOINERS)
    };
    let is_kept = |at: &usize| {
        is_day(&group[*at]) || is_one_of(&group[*at], &["day", "except"]) || joins_days(*at)
    };
    (0..group.len())
        .filter(is_kept)
        .map(|at| group[at].clone())
        .collect()
}

pub fn windows(tokens: &[Token]) -> Result<Vec<Window>, String> {
    refuse_relative_days(tokens)?;
    let groups = groups(tokens);
    // "4:30-6:30" is seldom before dawn, and "8:00-9:00 and 6:00-7:00" is a ride there and back.
    let mut before: Option<(Option<u8>, Vec<&Token>)> = None;
    for group in &groups {
        let hour = plain_hour(group);
        let days: Vec<&Token> = group.iter().filter(|token| is_day(token)).collect();
        let goes_back =
            before.is_some_and(|(earlier, same_days)| same_days == days && hour < earlier);
        if hour.is_some_and(|hour| hour <= 5 || goes_back) {
            return Err(format!(
                "\"{}\" could be morning or evening; add am or pm, or use 24-hour times.",
                joined(group)
            ));
        }
        before = Some((hour, days));
    }
    groups
        .iter()
        .map(|group| {
            joined(group)
                .parse()
                .map_err(|why| format!("I cannot read the times {why}"))
        })
        .collect()
}

/// The hour that a window starts at, if it is typed with no am, pm or leading zero.
fn plain_hour(group: &[Token]) -> Option<u8> {
    let has_half =
        |token: &Token| !is_day(token) && token.text.contains(['m', 'M']) && !token.is("from");
    let (hour, _) = group
        .iter()
        .find(|token| is_time(token) && !is_day(token))?
        .text
        .split_once([':', '.'])?;
    let mut numbers = group
        .iter()
        .filter(|token| !is_day(token))
        .flat_map(|token| token.text.split(['-', '–']));
    let has_24_hour_time = numbers.any(|time| {
        time.split([':', '.'])
            .next()
            .and_then(|hour| hour.parse::<u8>().ok())
            > Some(12)
    });
    hour.parse()
        .ok()
        .filter(|_| !hour.starts_with('0') && !has_24_hour_time && !group.iter().any(has_half))
}

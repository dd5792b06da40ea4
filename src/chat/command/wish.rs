//! `subscribe OPERATOR [ROUTES] [from STOP to STOP] [at STOPS] [WINDOWS] [in ZONE] [with elevators]`

use std::ops::Range;

use super::{Token, joined};
use crate::commute::Window;
use crate::transit::{Zone, text};

const DAYS: [&str; 13] = [
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "weekday", "weekend", "workday", "daily",
    "everyday", "every",
];
const SHORT_DAYS: [&str; 10] = ["mon", "tue", "tues", "wed", "thu", "thur", "thurs", "fri", "sat", "sun"];
const JOINERS: [&str; 10] = ["and", ",", "to", "from", "on", "-", "–", "until", "through", "&"];
const TIME_WORDS: [&str; 8] = ["am", "pm", "a.m.", "p.m.", "noon", "midnight", "day", "all"];

/// A subscription as it was asked for, with names not yet looked up. The forms fill one in too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wish {
    /// An id.
    pub operator: String,
    /// Each may turn out to be a route, several routes or a stop.
    pub routes: Vec<String>,
    pub stops: Vec<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub when: Vec<Window>,
    pub timezone: Option<Zone>,
    pub accessibility: bool,
}

impl Wish {
    pub(super) fn parse(tokens: &[Token], operators: &[(&str, &str)]) -> Result<Self, String> {
        let tokens = if tokens[0].is("to") { &tokens[1..] } else { tokens };
        let (operator, length) = operator(tokens, operators)?;
        let mut rest = tokens[length..].to_vec();
        let mut wish = Self { operator, ..Self::default() };

        let asks_for_lifts = |token: &Token| ["elevators", "lifts", "accessibility"].iter().any(|word| token.is(word));
        wish.accessibility = take(&mut rest, "with", asks_for_lifts).is_some();
        wish.timezone = take(&mut rest, "in", looks_like_zone).map(|name| name.parse()).transpose()?;
        if let Some(span) = window_span(&rest) {
            wish.when = windows(&rest[span.clone()])?;
            rest.drain(span);
        }
        let mut take_from = |word: &str| {
            let tail = rest.split_off(rest.iter().position(|token| token.is(word))?);
            Some(tail[1..].to_vec())
        };
        if let Some(ride) = take_from("from") {
            let mut ends = ride.splitn(2, |token| token.is("to")).map(phrase).filter(|name| !name.is_empty());
            (wish.from, wish.to) = (ends.next(), ends.next());
        }
        wish.stops = take_from("at").map(|stops| phrases(&stops)).unwrap_or_default();
        // "Ashby to Embarcadero" is a ride too.
        if let Some(to) = take_from("to").filter(|_| wish.from.is_none()) {
            (wish.from, wish.to) = (Some(phrase(&std::mem::take(&mut rest))), Some(phrase(&to)));
        }
        wish.routes = phrases(&rest);
        let names_a_ride = wish.from.is_some() || tokens.iter().any(|token| token.is("from")) && wish.when.is_empty();
        if names_a_ride && [&wish.from, &wish.to].iter().any(|end| end.as_ref().is_none_or(String::is_empty)) {
            return Err("A ride needs both ends, as in \"from Central to Harbour\".".into());
        }
        Ok(wish)
    }

    /// Reads a form's "when" field, which may be blank.
    pub fn read_windows(typed: &str) -> Result<Vec<Window>, String> {
        let tokens = super::tokens(&text::shorten(typed, super::MAX_CHARS));
        if tokens.is_empty() { Ok(Vec::new()) } else { windows(&tokens) }
    }
}

/// The operator that the first words name, and how many words that took. With only one, it may be left out.
fn operator(tokens: &[Token], operators: &[(&str, &str)]) -> Result<(String, usize), String> {
    for length in (1..=tokens.len().min(6)).rev() {
        let typed = text::fold(&joined(&tokens[..length]));
        if let Some((id, _)) = operators.iter().find(|(id, name)| text::fold(id) == typed || text::fold(name) == typed) {
            return Ok((id.to_string(), length));
        }
    }
    let typed = tokens.first().map_or("", |token| token.text.as_str());
    let hint = text::did_you_mean(typed, operators.iter().map(|(id, _)| *id));
    match operators {
        [(only, _)] if hint.is_empty() => Ok((only.to_string(), 0)),
        _ if hint.is_empty() => Err(format!("I do not watch an operator \"{typed}\". Say \"operators\" to see those that I do.")),
        _ => Err(format!("I do not watch an operator \"{typed}\"{hint}")),
    }
}

/// Removes the token that `is_wanted`, and the word that introduces it.
fn take(tokens: &mut Vec<Token>, introduction: &str, is_wanted: impl Fn(&Token) -> bool) -> Option<String> {
    let at = tokens.iter().position(is_wanted)?;
    let start = if at > 0 && tokens[at - 1].is(introduction) { at - 1 } else { at };
    tokens.drain(start..=at).next_back().map(|token| token.text)
}

fn looks_like_zone(token: &Token) -> bool {
    let areas = ["africa", "america", "asia", "atlantic", "australia", "europe", "indian", "pacific", "us", "etc"];
    let area = token.text.split_once('/').map(|(area, _)| area.to_lowercase());
    token.is("utc") || (!token.is_quoted && area.is_some_and(|area| areas.contains(&area.as_str())))
}

fn is_day(token: &Token) -> bool {
    let word = token.text.to_lowercase();
    // A misspelt day counts, so that it is pointed out and not taken for a route.
    let is_one = |word: &str| {
        let stem = word.trim_end_matches(['.', ':']);
        let is_near = |day: &&str| strsim::damerau_levenshtein(day, stem.trim_end_matches('s')) <= usize::from(day.len() > 5);
        SHORT_DAYS.contains(&stem) || DAYS.iter().any(is_near)
    };
    let is_date = word.len() >= 8 && word.chars().all(|c| c.is_ascii_digit() || "-/".contains(c)) && word.matches(['-', '/']).count() == 2;
    !token.is_quoted && (is_date || word.split(['-', '–']).all(is_one))
}

/// A time or a range of times. A bare number is not one: it may be a bus.
fn is_time(token: &Token) -> bool {
    let word = token.text.to_lowercase();
    let bare = word.replace("am", "").replace("pm", "").replace("noon", "12:00");
    let is_made_of_time = bare.chars().all(|c| c.is_ascii_digit() || ":.-–".contains(c));
    !token.is_quoted && bare.starts_with(|c: char| c.is_ascii_digit()) && is_made_of_time && word.parse::<u32>().is_err()
}

fn is_one_of(token: &Token, words: &[&str]) -> bool {
    words.iter().any(|word| token.is(word))
}

fn window_span(tokens: &[Token]) -> Option<Range<usize>> {
    let is_number = |at: usize| tokens[at].text.parse::<u8>().is_ok();
    let opens = |at: usize| {
        let is_hour = is_number(at) && tokens.get(at + 1).is_some_and(|next| is_one_of(next, &TIME_WORDS[..4]));
        // "Sun Valley" is a stop.
        let starts_a_name = at > 0 && is_one_of(&tokens[at - 1], &["from", "to", "at"]) && is_day(&tokens[at]);
        (is_day(&tokens[at]) || is_time(&tokens[at]) || is_hour) && !starts_a_name
    };
    let start = (0..tokens.len()).find(|at| opens(*at))?;
    let is_part = |at: usize| is_day(&tokens[at]) || is_time(&tokens[at]) || is_number(at) || is_one_of(&tokens[at], &TIME_WORDS);
    let run = (start..tokens.len()).take_while(|at| is_part(*at) || is_one_of(&tokens[*at], &JOINERS));
    let end = run.filter(|at| is_part(*at)).last()? + 1;
    let has_introduction = start > 0 && is_one_of(&tokens[start - 1], &["on", "from"]);
    Some(start - usize::from(has_introduction)..end)
}

/// "weekdays 7:30-9:30 and 16:30-18:30, sat 10:00-12:00" is three windows. Times alone keep the days before them.
fn windows(tokens: &[Token]) -> Result<Vec<Window>, String> {
    let has_digits = |part: &[Token]| part.iter().any(|token| !is_day(token) && token.text.contains(|c: char| c.is_ascii_digit()));
    let mut groups: Vec<Vec<Token>> = Vec::new();
    for part in tokens.split(|token| is_one_of(token, &["and", ",", "&"])).filter(|part| !part.is_empty()) {
        match groups.last_mut() {
            Some(last) if !has_digits(last) || (!has_digits(part) && !is_day(&last[0])) => last.extend_from_slice(part),
            Some(last) if !part.iter().any(is_day) => {
                let names_days = |token: &&Token| is_day(token) || token.is("day");
                let group = last.iter().filter(names_days).chain(part).cloned().collect();
                groups.push(group);
            }
            _ => groups.push(part.to_vec()),
        }
    }
    groups.iter().map(|group| joined(group).parse().map_err(|why| format!("I cannot read the times {why}"))).collect()
}

fn phrase(tokens: &[Token]) -> String {
    joined(tokens).trim_matches([' ', ',']).to_owned()
}

fn phrases(tokens: &[Token]) -> Vec<String> {
    let parts = tokens.split(|token| is_one_of(token, &["and", ","]));
    let names = parts.flat_map(|part| part.chunk_by(|a, b| !a.is_quoted && !b.is_quoted)).map(phrase);
    names.filter(|name| !name.is_empty()).collect()
}

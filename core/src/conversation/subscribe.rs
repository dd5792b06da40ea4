//! ```text
//! subscribe OPERATOR [ROUTES] [from STOP to STOP] [at STOPS] [WINDOWS] [in ZONE] [with elevators]
//! ```

use crate::commute::Window;
use crate::transit::{Zone, text};

use super::times::{may_say_when, take_windows, windows};
use super::token::{MAX_CHARS, Token, is_one_of, joined, tokens};

/// A subscription as it was asked for, with names not yet looked up. The forms fill one in too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubscribeRequest {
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

impl SubscribeRequest {
    pub(super) fn parse(tokens: &[Token], operators: &[(&str, &str)]) -> Result<Self, String> {
        let tokens = if tokens[0].is("to") {
            &tokens[1..]
        } else {
            tokens
        };
        let (operator, length) = operator(tokens, operators)?;
        let mut rest = tokens[length..].to_vec();
        let mut request = Self {
            operator,
            ..Self::default()
        };

        let way_back = way_back(&rest);
        rest.truncate(way_back.unwrap_or(rest.len()));
        let asks_for_lifts = |token: &Token| {
            ["elevators", "lifts", "accessibility"]
                .iter()
                .any(|word| token.is(word))
        };
        request.accessibility = take(&mut rest, "with", asks_for_lifts).is_some();
        request.timezone = take(&mut rest, "in", looks_like_zone)
            .map(|name| name.parse())
            .transpose()?;
        request.when = take_windows(&mut rest)?;
        refuse_city(&rest)?;
        if rest.iter().any(|token| token.is("between")) {
            return Err(
                "Write a ride as \"from Central to Harbour\", and its times as \"7am-9am\".".into(),
            );
        }
        // "from Davis to Porter on the Red Line" names its route last.
        let to = rest
            .iter()
            .position(|token| token.is("to"))
            .unwrap_or(rest.len());
        let on_the = rest[to..].windows(2).position(|pair| {
            pair[0].is("on") && is_one_of(&pair[1], &["the", "route", "bus", "line"])
        });
        let ridden = on_the
            .map(|at| phrases(&rest.split_off(to + at)[1..]))
            .unwrap_or_default();
        let mut take_from = |word: &str| {
            let tail = rest.split_off(rest.iter().position(|token| token.is(word))?);
            Some(tail[1..].to_vec())
        };
        if let Some(ride) = take_from("from") {
            let mut ends = ride
                .splitn(2, |token| token.is("to"))
                .map(phrase)
                .filter(|name| !name.is_empty());
            request.from = ends.next();
            request.to = ends.next();
        }
        request.stops = take_from("at")
            .map(|stops| phrases(&stops))
            .unwrap_or_default();
        // "Ashby to Embarcadero" is a ride too.
        if let Some(to) = take_from("to").filter(|_| request.from.is_none()) {
            request.from = Some(phrase(&std::mem::take(&mut rest)));
            request.to = Some(phrase(&to));
        }
        request.routes = [phrases(&rest), ridden].concat();
        if way_back.is_some() {
            return Err(request.advice_on_the_way_back());
        }
        let names_a_ride = request.from.is_some()
            || tokens.iter().any(|token| token.is("from")) && request.when.is_empty();
        if names_a_ride
            && [&request.from, &request.to]
                .iter()
                .any(|end| end.as_ref().is_none_or(String::is_empty))
        {
            return Err("A ride needs both ends, as in \"from Central to Harbour\".".into());
        }
        Ok(request)
    }

    fn advice_on_the_way_back(&self) -> String {
        let operator = &self.operator;
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => format!(
                "A ride goes one way. Say \"subscribe {operator} from {from} to {to}\" and then \
                 \"subscribe {operator} from {to} to {from}\", each followed by its own times."
            ),
            _ => "Routes and stops cover both directions. Leave out \"and back\", \
                  and give the times of both rides, as in \"weekdays 7am-9am and 5pm-7pm\"."
                .to_owned(),
        }
    }

    /// Reads a form's "when" field, which may be blank.
    pub fn read_windows(typed: &str) -> Result<Vec<Window>, String> {
        let tokens = tokens(&text::shorten(typed, MAX_CHARS));
        if tokens.is_empty() {
            Ok(Vec::new())
        } else {
            windows(&tokens)
        }
    }
}

/// The operator that the first words name, and how many words that took. With only one, it may be
/// left out.
fn operator(tokens: &[Token], operators: &[(&str, &str)]) -> Result<(String, usize), String> {
    for length in (1..=tokens.len().min(6)).rev() {
        let typed = text::fold(&joined(&tokens[..length]));
        if let Some((id, _)) = operators
            .iter()
            .find(|(id, name)| text::fold(id) == typed || text::fold(name) == typed)
        {
            return Ok((id.to_string(), length));
        }
    }
    let typed = tokens.first().map_or("", |token| token.text.as_str());
    let hint = text::did_you_mean(typed, operators.iter().map(|(id, _)| *id));
    match operators {
        [(only, _)] if hint.is_empty() => Ok((only.to_string(), 0)),
        _ if hint.is_empty() => Err(format!(
            "I do not watch an operator \"{typed}\". Name the operator first; \
             say \"operators\" to see them."
        )),
        _ => Err(format!("I do not watch an operator \"{typed}\"{hint}")),
    }
}

/// Where "and back" starts. "and Back Bay" names a stop.
fn way_back(tokens: &[Token]) -> Option<usize> {
    (1..tokens.len()).find_map(|at| {
        let is_said = is_one_of(&tokens[at - 1], &["and", ",", "&"]) && tokens[at].is("back");
        let ends_there = tokens
            .get(at + 1)
            .is_none_or(|next| may_say_when(next) || is_one_of(next, &["again", "home"]));
        (is_said && ends_there).then_some(at - 1)
    })
}

/// Removes the token that `is_wanted`, and the word that introduces it.
fn take(
    tokens: &mut Vec<Token>,
    introduction: &str,
    is_wanted: impl Fn(&Token) -> bool,
) -> Option<String> {
    let at = tokens.iter().position(is_wanted)?;
    let start = if at > 0 && tokens[at - 1].is(introduction) {
        at - 1
    } else {
        at
    };
    tokens.drain(start..=at).next_back().map(|token| token.text)
}

fn looks_like_zone(token: &Token) -> bool {
    let areas = [
        "africa",
        "america",
        "asia",
        "atlantic",
        "australia",
        "europe",
        "indian",
        "pacific",
        "us",
        "etc",
    ];
    let area = token
        .text
        .split_once('/')
        .map(|(area, _)| area.to_lowercase());
    token.is("utc") || (!token.is_quoted && area.is_some_and(|area| areas.contains(&area.as_str())))
}

/// "in Oslo" would otherwise become part of a name.
fn refuse_city(tokens: &[Token]) -> Result<(), String> {
    let Some(at) = tokens.iter().rposition(|token| token.is("in")) else {
        return Ok(());
    };
    let ending = format!(
        "/{}",
        phrase(&tokens[at + 1..]).replace(' ', "_").to_lowercase()
    );
    let zones = jiff::tz::db().available().map(|name| name.to_string());
    match zones
        .filter(|name| name.to_lowercase().ends_with(&ending))
        .min_by_key(String::len)
    {
        Some(zone) => Err(format!(
            "For a time zone, say \"in {zone}\". If that is part of a name, put the name in quotes."
        )),
        None => Ok(()),
    }
}

fn phrase(tokens: &[Token]) -> String {
    joined(tokens).trim_matches([' ', ',']).to_owned()
}

fn phrases(tokens: &[Token]) -> Vec<String> {
    let parts = tokens.split(|token| is_one_of(token, &["and", ","]));
    let names = parts
        .flat_map(|part| part.chunk_by(|a, b| !a.is_quoted && !b.is_quoted))
        .map(phrase);
    names.filter(|name| !name.is_empty()).collect()
}

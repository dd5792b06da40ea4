//! Meanings that are spread over several tokens: "Elm-bound", "no [F]" and "fahren ... nicht".

use std::ops::Range;

use super::vocabulary::{Compass, Cue, Heading, Mark, Token, Trouble};

/// How many tokens may stand between a verb and its "not".
const NOT_CARRIES: usize = 24;

/// Each with its span in the line.
pub type Tokens<'a> = Vec<(Token<'a>, Range<usize>)>;

pub fn join<'a>(tokens: Tokens<'a>, line: &'a str) -> Tokens<'a> {
    with_denials(with_headings(tokens, line))
}

/// Joins "towards" or "bound" with its name, which is then no place.
fn with_headings<'a>(tokens: Tokens<'a>, line: &'a str) -> Tokens<'a> {
    let is_a_name = |token: &Token| matches!(token, Token::Station(_) | Token::Name);
    let is_a_vehicle = |token: &Token| match token {
        Token::Mark(mark) => mark.is_a_kind_of_route(),
        token => matches!(token, Token::Routes(_)),
    };
    let towards = |name: Token<'a>, span: Range<usize>| {
        let station = match name {
            Token::Station(station) => Some(station),
            _ => None,
        };
        let name = &line[span.clone()];
        (Token::Heading(Heading::Towards { station, name }), span)
    };
    let mut joined: Tokens = Vec::new();
    let mut rest = tokens.into_iter().peekable();
    while let Some((token, span)) = rest.next() {
        let vehicle_follows = rest.peek().is_some_and(|(next, _)| is_a_vehicle(next));
        let heading = |heading| (Token::Heading(heading), span.clone());
        let next = match token {
            Token::Mark(Mark::Compass(compass)) => heading(Heading::Compass(compass)),
            Token::Mark(Mark::Inbound) => heading(Heading::Inbound),
            Token::Mark(Mark::Outbound) => heading(Heading::Outbound),
            Token::Mark(Mark::Uptown) if vehicle_follows => {
                heading(Heading::Compass(Compass::North))
            }
            Token::Mark(Mark::Downtown) if vehicle_follows => heading(Heading::Downtown),
            Token::Mark(Mark::Towards) => match rest.next_if(|(next, _)| is_a_name(next)) {
                Some((name, span)) => towards(name, span),
                None => (Token::Other, span),
            },
            // "Towards Elm and Ash".
            Token::Mark(Mark::And) if follows_a_heading(&joined) => {
                match rest.next_if(|(next, _)| is_a_name(next)) {
                    Some((name, span)) => towards(name, span),
                    None => (token, span),
                }
            }
            Token::Mark(Mark::Bound) => match joined.pop_if(|(last, _)| is_a_name(last)) {
                Some((name, mut span)) => {
                    // A name that nothing knows may have several words.
                    while let Some((_, word)) = joined.pop_if(|(last, _)| *last == Token::Name) {
                        span.start = word.start;
                    }
                    towards(name, span)
                }
                None => (Token::Other, span),
            },
            token => (token, span),
        };
        joined.push(next);
    }
    joined
}

fn follows_a_heading(before: &Tokens) -> bool {
    let last = before.last().map(|(token, _)| token);
    matches!(last, Some(Token::Heading(Heading::Towards { .. })))
}

/// "No [F] between A and B" has no word for the service, and in German and Dutch the "not" can
/// come long after its verb.
fn with_denials(tokens: Tokens) -> Tokens {
    let mut result = Vec::new();
    for (index, (token, span)) in tokens.iter().enumerate() {
        let later = || tokens[index + 1..].iter().map(|(token, _)| token);
        let is_denied = || {
            let mut clause = later()
                .take(NOT_CARRIES)
                .take_while(|next| **next != Token::Mark(Mark::Break));
            clause.any(|next| *next == Token::Mark(Mark::Not))
        };
        let trouble = |trouble| (Token::Cue(Cue::Trouble(trouble)), span.clone());
        match token {
            Token::Cue(Cue::Runs) if is_denied() => result.push(trouble(Trouble::Suspended)),
            Token::Cue(Cue::Calls) if is_denied() => result.push(trouble(Trouble::Skipped)),
            Token::Mark(Mark::No) => {
                let subject = later()
                    .take(2)
                    .find(|next| !matches!(next, Token::Heading(_)));
                let has_cue = matches!(result.last(), Some((Token::Cue(_), _)));
                if matches!(subject, Some(Token::Routes(_))) && !has_cue {
                    result.push(trouble(Trouble::Suspended));
                }
                result.push((token.clone(), span.clone()));
            }
            _ => result.push((token.clone(), span.clone())),
        }
    }
    result
}

//! The places that one clause names: stretches, and single stations.

use super::clauses::Clause;
use super::vocabulary::{Mark, Token};
use crate::transit::Spelling;

/// How many unknown words may stand between a mark and the name that it leads to.
const MARK_CARRIES: usize = 3;

#[derive(Debug, Default)]
pub struct Places<'a> {
    pub stretches: Vec<Stretch<'a>>,
    /// Each with the word before its list, if that is "at", "from", "to" or "via".
    pub stations: Vec<(Option<Mark>, &'a Spelling)>,
    /// It may name more than these: there is an unknown name in a list, or "beyond".
    pub is_incomplete: bool,
}

/// Two stations or more, as in "between A and B or C".
#[derive(Debug)]
pub struct Stretch<'a> {
    pub stations: Vec<&'a Spelling>,
    /// "From A to B", and not "between A and B".
    pub is_in_order: bool,
}

/// Stations that follow each other, and the word before the first.
#[derive(Default)]
struct List<'a> {
    opener: Option<Mark>,
    stations: Vec<&'a Spelling>,
    has_to: bool,
}

pub fn places<'a>(clause: &Clause<'a>) -> Places<'a> {
    let mut places = Places::default();
    let mut list = List::default();
    // The last joining word, and how many unknown words have come since.
    let mut pending: Option<(Mark, usize)> = None;
    for (index, token) in clause.tokens.iter().enumerate() {
        let mark = pending.map(|(mark, _)| mark);
        match token {
            Token::Station(station) => {
                let opens_a_list = matches!(
                    mark,
                    Some(Mark::Between | Mark::From | Mark::At | Mark::Via)
                );
                if opens_a_list || mark == Some(Mark::Break) {
                    places.add(std::mem::take(&mut list));
                }
                if list.stations.is_empty() {
                    list.opener = mark.filter(|mark| opens_a_list || *mark == Mark::To);
                    places.is_incomplete |= continues_an_unknown_list(&clause.tokens[..index]);
                } else {
                    list.has_to |= mark == Some(Mark::To);
                }
                places.is_incomplete |= mark == Some(Mark::Beyond);
                list.stations.push(station);
                pending = None;
            }
            Token::Name => {
                let is_in_list = !list.stations.is_empty();
                places.is_incomplete |= match mark {
                    Some(Mark::Between | Mark::From | Mark::Beyond) => true,
                    Some(Mark::And | Mark::Comma) => is_in_list,
                    Some(Mark::To) => is_in_list && list.opener != Some(Mark::At),
                    _ => false,
                };
                pending = None;
            }
            Token::Mark(Mark::Except) => places.is_incomplete = true,
            // In "between the stations of A and B", "of" is no "from".
            Token::Mark(Mark::From | Mark::At | Mark::No)
                if matches!(
                    mark,
                    Some(Mark::Between | Mark::To | Mark::Beyond | Mark::At)
                ) || (mark == Some(Mark::And)
                    && list.opener == Some(Mark::Between)
                    && list.stations.len() == 1) => {}
            Token::Mark(
                next @ (Mark::Between
                | Mark::From
                | Mark::To
                | Mark::At
                | Mark::Via
                | Mark::And
                | Mark::Comma
                | Mark::Break
                | Mark::Beyond),
            ) => pending = Some((*next, 0)),
            Token::Mark(Mark::Unit) => pending = None,
            Token::Mark(Mark::StopNoun) => {}
            _ => {
                let longer = pending.map(|(mark, since)| (mark, since + 1));
                pending = longer.filter(|(_, since)| *since <= MARK_CARRIES);
            }
        }
    }
    places.add(list);
    places
}

/// As in "Foo and Elm are closed", where Foo is not known.
fn continues_an_unknown_list(before: &[Token]) -> bool {
    matches!(
        before,
        [
            ..,
            Token::Name,
            Token::Mark(Mark::And | Mark::Comma | Mark::To)
        ] | [
            Token::Other,
            Token::Mark(Mark::And | Mark::Comma | Mark::To)
        ]
    )
}

impl<'a> Places<'a> {
    fn add(&mut self, list: List<'a>) {
        let is_between = list.opener == Some(Mark::Between);
        if list.stations.len() >= 2 && (is_between || list.has_to) {
            self.stretches.push(Stretch {
                stations: list.stations,
                is_in_order: list.opener == Some(Mark::From),
            });
        } else {
            self.is_incomplete |= is_between;
            let with_opener = list.stations.into_iter().map(|each| (list.opener, each));
            self.stations.extend(with_opener);
        }
    }
}
